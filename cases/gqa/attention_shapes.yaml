# attention on contiguous, aligned inputs, which is where a backend takes its fast paths.
version: 1
define:
  - &plain
    op: attention
    dtype: [f16, bf16, f32]
    cross: pairwise
    inputs: &qkv
      q: {shape: [1, $h, $sq, $d]}
      k: {shape: [1, $g, $sk, $d]}
      v: {shape: [1, $g, $sk, $d]}
    attrs: {causal: $causal}
  - &edges [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 513]
  - &causal [none, top_left, bottom_right]
  - &few-heads [{h: 1, g: 1}, {h: 2, g: 1}]
cases:
  - <<: *plain
    name: attention/key-edges
    about: Key lengths just below, at and above each tile size. Catches a last partial tile of keys that is dropped or not masked.
    tier: smoke
    matrix: {sk: *edges, sq: [1, 6, 16], d: [8, 32], heads: *few-heads}
    attrs: {}

  - <<: *plain
    name: attention/query-edges
    about: Query lengths just below, at and above each tile size. Catches a last partial tile of queries that is skipped or overrun.
    matrix: {sq: *edges, sk: [9, 32], d: [8, 16], heads: *few-heads, causal: [none, top_left]}

  - <<: *plain
    name: attention/self
    about: Equal query and key lengths around each tile size. Catches causal masking errors in the tiles on the diagonal.
    matrix: {sq: [1, 2, 7, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 257], causal: *causal, d: [8, 16]}
    inputs: {q: &self {shape: [1, 1, $sq, $d]}, k: *self, v: *self}

  - <<: *plain
    name: attention/head-sizes
    about: Head dims from 1 to 512. Catches a bug in the kernel for one head dim, or padding that changes the scores or the scale.
    matrix:
      d: [1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 40, 48, 63, 64, 65, 72, 80, 96, 112, 127, 128, 129, 160, 192,
          255, 256, 257, 512]
      lengths: [{sq: 1, sk: 37}, {sq: 9, sk: 20}, {sq: 17, sk: 17}]
      heads: *few-heads
      causal: [none, bottom_right]

  - <<: *plain
    name: attention/head-sizes-on-whole-tiles
    about: Common head dims on 64 or more queries and keys, to reach the fast paths and have enough rows to measure rounding bias.
    matrix:
      d: [32, 64, 80, 96, 128, 256]
      lengths: [{sq: 64, sk: 64, h: 1, g: 1}, {sq: 66, sk: 131, h: 1, g: 1}]
      causal: [none, bottom_right]

  - <<: *plain
    name: attention/value-sizes
    about: v has a different head dim from q and k. Catches kernels that mix up the two, in indexing or in the default scale.
    matrix:
      sizes: [{d: 8, dv: 1}, {d: 1, dv: 8}, {d: 16, dv: 33}, {d: 33, dv: 16}, {d: 32, dv: 64}, {d: 64, dv: 32},
              {d: 64, dv: 65}, {d: 64, dv: 128}, {d: 192, dv: 128}, {d: 8, dv: 257}, {d: 576, dv: 512},
              {d: 1025, dv: 4}, {d: 4, dv: 1025}]
      lengths: [{sq: 1, sk: 35}, {sq: 7, sk: 10}]
      causal: [none, bottom_right]
    inputs: {q: {shape: [1, 2, $sq, $d]}, k: {shape: [1, 2, $sk, $d]}, v: {shape: [1, 2, $sk, $dv]}}

  - <<: *plain
    name: attention/groups
    about: MHA, MQA and GQA head counts. Query head h must read KV head h / (query_heads / kv_heads). Catches h % kv_heads and the like.
    tags: [gqa]
    matrix:
      heads: [{h: 3, g: 3}, {h: 4, g: 1}, {h: 7, g: 1}, {h: 4, g: 2}, {h: 6, g: 2}, {h: 6, g: 3}, {h: 8, g: 2},
              {h: 10, g: 2}, {h: 12, g: 2}, {h: 14, g: 2}, {h: 15, g: 3}, {h: 16, g: 2}, {h: 32, g: 8}, {h: 32, g: 2},
              {h: 71, g: 1}, {h: 66, g: 2}]
      lengths: [{sq: 1, sk: 19}, {sq: 3, sk: 8}, {sq: 6, sk: 6}]
      causal: *causal
      n: [1, 2]
      d: [8, 16]
    inputs: {q: {shape: [$n, $h, $sq, $d]}, k: &kv {shape: [$n, $g, $sk, $d]}, v: *kv}

  - <<: *plain
    name: attention/long
    about: Thousands of keys or queries, or hundreds of batches, with other sizes tiny. Catches work that is assumed to fit one block.
    matrix:
      size:
        - {label: 1025-keys, q: [1, 2, 3, 8], kv: [1, 1, 1025, 8]}
        - {label: 2048-keys, q: [2, 1, 1, 16], kv: [2, 1, 2048, 16]}
        - {label: 4099-keys, q: [1, 1, 2, 8], kv: [1, 1, 4099, 8]}
        - {label: 1025-queries, q: [1, 2, 1025, 4], kv: [1, 1, 5, 4]}
        - {label: 4099-queries, q: [1, 1, 4099, 4], kv: [1, 1, 3, 4]}
        - {label: 300-batches, q: [300, 1, 2, 4], kv: [300, 1, 3, 4]}
    inputs: {q: {shape: $q}, k: {shape: $kv}, v: {shape: $kv}}
    attrs: {}

  - <<: *plain
    name: attention/past-65535
    about: More than 65,535 batches, queries or keys. Catches launches that exceed the grid's y or z limit, and 16-bit indices.
    dtype: $type
    matrix:
      size:
        - {label: batches, type: f16, q: [65537, 1, 1, 8], kv: [65537, 1, 2, 8]}
        - {label: queries, type: f32, q: [1, 1, 65537, 8], kv: [1, 1, 2, 8]}
        - {label: keys, type: f32, q: [1, 1, 1, 4], kv: [1, 1, 65537, 4]}
    inputs: {q: {shape: $q}, k: {shape: $kv}, v: {shape: $kv}}
    attrs: {}

  - <<: *plain
    name: attention/empty
    about: The batch, query heads, query length or head dim of v is 0. The output must be empty with the right shape, and nothing may crash.
    tags: [empty]
    tier: smoke
    matrix:
      zero:
        - {label: batch, q: [0, 4, 3, 8], k: [0, 2, 5, 8], v: [0, 2, 5, 6]}
        - {label: heads, q: [2, 0, 3, 8], k: [2, 1, 5, 8], v: [2, 1, 5, 6]}
        - {label: queries, q: [2, 4, 0, 8], k: [2, 2, 5, 8], v: [2, 2, 5, 6]}
        - {label: queries-and-keys, q: [2, 4, 0, 8], k: [2, 2, 0, 8], v: [2, 2, 0, 6]}
        - {label: value-size, q: [2, 4, 3, 8], k: [2, 2, 5, 8], v: [2, 2, 5, 0]}
      causal: [none, bottom_right]
    inputs: {q: {shape: $q}, k: {shape: $k}, v: {shape: $v}}
