# paged_attention has a kernel for each group size, head dim and cache dtype. Each has to get the same edges right.
version: 1
define:
  - &paged {op: paged_attention, tags: [decode]}
  - &sized
    q: {shape: [$b, $h, $d], fill: $of_q}
    k_cache: {shape: [$pages, 16, 1, $d], dtype: $cache, fill: $of_k}
    v_cache: {shape: [$pages, 16, 1, $d], dtype: $cache, fill: {normal: [0.5, 1]}}
    block_table: {shape: [$b, $most], dtype: s32, fill: {permutation: [0, $pages]}}
    lengths: {shape: [$b], dtype: s32, values: $lengths}
  - &usual {of_q: normal, of_k: normal}
  - &two {b: 2, h: 4, most: 5, pages: 10, lengths: [70, 3], cache: null}
cases:
  - <<: *paged
    name: paged_attention/page-counts
    about: Every count of pages from 1 to 18, for each group size and cache dtype. Catches a loop unrolled over pages that fails at one count.
    tags: [decode, gqa, fp8]
    tier: huge
    dtype: bf16
    matrix:
      h: [1, 2, 4, 8, 16, 32]
      cache: [bf16, f8e4m3]
      batch:
        - {<<: *usual, label: last-partial, b: 18, d: 16, most: 18, pages: 324,
           lengths: [5, 23, 41, 59, 77, 95, 97, 115, 133, 151, 169, 187, 205, 223, 225, 243, 261, 279]}
        - {<<: *usual, label: last-full, b: 18, d: 16, most: 18, pages: 324,
           lengths: [16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 272, 288]}
    inputs: *sized

  - <<: *paged
    name: paged_attention/empty-head-dims
    about: A sequence with no keys, at each head dim that has a kernel of its own. Catches an early exit that one of them lacks.
    tags: [decode, empty, convention, masked_row]
    dtype: [f16, bf16]
    cross: pairwise
    matrix: {d: [64, 80, 128, 192, 256], batch: [{<<: [*usual, *two], label: one-empty, most: 2, pages: 4, lengths: [0, 21]}]}
    inputs: *sized

  - <<: *paged
    name: paged_attention/shifted-f16
    about: Scores past the range of exp in f16, on a partial page. Catches a probability in f16 before the maximum is taken off.
    dtype: f16
    matrix:
      scores: [{<<: *two, label: low, d: 16, of_q: &twos {normal: [2, 0.3]}, of_k: {normal: [-2, 0.5]}},
               {<<: *two, label: high, d: 16, of_q: *twos, of_k: {normal: [2, 0.5]}}]
    inputs: *sized

  - <<: *paged
    name: paged_attention/unlike-neighbours
    about: The maxima of the heads in a group are hundreds apart. Catches a maximum from another head.
    dtype: f32
    matrix: {heads: [{<<: *two, label: 32, h: 32, d: 16, of_q: {normal: [0, 10]}, of_k: {normal: [10, 0.1]}}]}
    inputs: *sized

  - <<: *paged
    name: paged_attention/masked-blocks
    about: A window hides thousands of keys. Catches NaN from a partition that sees none, whatever its size.
    dtype: f16
    matrix: {keys: [{<<: *usual, label: 9000, b: 1, h: 2, d: 16, most: 563, pages: 563, lengths: [9000], cache: null}]}
    inputs: *sized
    attrs: {window_left: 40}

  - <<: *paged
    name: paged_attention/f64
    about: f64, also with scores past the range of its exponential. Catches a scale, a maximum or a sum that is held in f32.
    dtype: f64
    matrix:
      scores: [{<<: [*usual, *two], label: usual, d: 19}, {<<: *two, label: high, d: 19, of_q: &high {normal: [15, 0.1]}, of_k: *high}]
    inputs: *sized
