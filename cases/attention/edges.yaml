# The edges that every attention kernel has to get right for itself. A case merges an operator's call with a kind of test.
version: 1
define:
  - &q {shape: [1, 2, $sq, $d], fill: $of_q}
  - &k {shape: [1, 1, $sk, $d], fill: $of_k}
  - &v {shape: [1, 1, $sk, $d]}
  - &forward {op: attention, inputs: {q: *q, k: *k, v: *v}}
  - &backward {op: attention_backward, tags: [training], inputs: {dout: {shape: [1, 2, $sq, $d]}, q: *q, k: *k, v: *v}}
  - &packed
    q: {shape: [$sq, 2, $d], fill: $of_q}
    k: {shape: [$sk, 1, $d], fill: $of_k}
    v: {shape: [$sk, 1, $d]}
    q_starts: {shape: [2], dtype: s32, values: [0, $sq]}
    k_starts: {shape: [2], dtype: s32, values: [0, $sk]}
  - &varlen {op: varlen_attention, tags: [prefill], inputs: *packed}
  - &usual {of_q: normal, of_k: normal}

  - &windows
    about: A left window, with more queries than keys. Catches an open or wide right side that is cut to the number of keys.
    dtype: [f16, f32]
    cross: pairwise
    matrix:
      size: [{<<: *usual, label: 20x6, sq: 20, sk: 6, d: 16}, {<<: *usual, label: 150x70, sq: 150, sk: 70, d: 16}]
      window: [{left: 2, right: -1}, {left: 0, right: 90}]
    attrs: {window_left: $left, window_right: $right}
  - &head-dims [64, 80, 128, 192, 256]
  - &nothing
    about: No queries or no keys, at each head dim that has a kernel of its own. Catches an early exit that one of them lacks.
    dtype: [f16, bf16]
    cross: pairwise
    matrix: {d: *head-dims, size: [{<<: *usual, label: no-queries, sq: 0, sk: 5}, {<<: *usual, label: no-keys, sq: 5, sk: 0}]}
  - &shifted
    about: Scores past the range of exp in f16, on a ragged tile. Catches a probability in f16 for the padding, or before the maximum is taken off.
    dtype: f16
    matrix:
      scores: [{label: low, of_q: &twos {normal: [2, 0.3]}, of_k: {normal: [-2, 0.5]}}, {label: high, of_q: *twos, of_k: {normal: [2, 0.5]}}]
      size: [{sq: 4, sk: 3, d: 16}, {sq: 9, sk: 7, d: 16}]
  - &neighbours
    about: The maxima of neighbouring rows are hundreds apart. Catches a maximum or an lse from another row.
    dtype: f32
    matrix: {size: [{label: 70x20, sq: 70, sk: 20, d: 16, of_q: {normal: [0, 10]}, of_k: {normal: [10, 0.1]}}]}
  - &hidden
    about: A window hides thousands of keys. Catches NaN from a block or split that sees none, whatever its size.
    dtype: f16
    matrix: {size: [{<<: *usual, label: 2x9000, sq: 2, sk: 9000, d: 8}]}
    attrs: {causal: bottom_right, window_left: 40}
  - &between
    about: Lengths between the powers of two that the other cases leave out. Catches a kernel that serves one range of sizes.
    dtype: f32
    matrix: {size: [{<<: *usual, label: 12x400, sq: 12, sk: 400, d: 48}, {<<: *usual, label: 3x3000, sq: 3, sk: 3000, d: 8},
                    {<<: *usual, label: 400x24, sq: 400, sk: 24, d: 8}, {<<: *usual, label: 700x5, sq: 700, sk: 5, d: 8}]}
  - &f64
    about: f64, also with scores past the range of its exponential. Catches a scale, a maximum or a sum that is held in f32.
    dtype: f64
    matrix:
      scores: [{<<: *usual, label: usual}, {label: high, of_q: {normal: [15, 0.1]}, of_k: {normal: [15, 0.1]}}]
      size: [{sq: 9, sk: 37, d: 19}]
    attrs: {causal: bottom_right}
cases:
  - {<<: [*windows, *forward], name: attention/window-more-queries}
  - {<<: [*nothing, *forward], name: attention/empty-head-dims, tags: [empty, convention, masked_row], attrs: {window_left: 8}}
  - {<<: [*shifted, *forward], name: attention/lse-shifted-f16, attrs: {lse: true}}
  - {<<: [*neighbours, *forward], name: attention/unlike-neighbours, attrs: {lse: true}}
  - {<<: [*hidden, *forward], name: attention/masked-blocks}
  - {<<: [*between, *forward], name: attention/middle-sizes, attrs: {lse: true}}
  - {<<: [*f64, *forward], name: attention/f64}

  - {<<: [*windows, *varlen], name: varlen_attention/window-more-queries}
  - <<: [*nothing, *varlen]
    name: varlen_attention/empty-head-dims
    tags: [prefill, empty, convention, masked_row]
    matrix: {d: *head-dims, size: [{<<: *usual, label: one-of-each, sq: 7, sk: 12}]}
    inputs:
      <<: *packed
      q_starts: {shape: [4], dtype: s32, values: [0, 3, 3, 7]}
      k_starts: {shape: [4], dtype: s32, values: [0, 0, 5, 12]}
  - {<<: [*neighbours, *varlen], name: varlen_attention/unlike-neighbours}
  - {<<: [*hidden, *varlen], name: varlen_attention/masked-blocks}
  - {<<: [*between, *varlen], name: varlen_attention/middle-sizes}
  - {<<: [*f64, *varlen], name: varlen_attention/f64}

  - {<<: [*windows, *backward], name: attention_backward/window-more-queries}
  - {<<: [*nothing, *backward], name: attention_backward/empty-head-dims, tags: [training, empty]}
  - {<<: [*shifted, *backward], name: attention_backward/shifted-f16}
  - {<<: [*neighbours, *backward], name: attention_backward/unlike-neighbours}
  - {<<: [*hidden, *backward], name: attention_backward/masked-blocks}
  - {<<: [*between, *backward], name: attention_backward/middle-sizes}
  - {<<: [*f64, *backward], name: attention_backward/f64}

  - &square
    <<: *backward
    name: attention_backward/square
    about: Every length equals the head dim, so that an operand in the wrong place still fits. Catches a swapped or transposed one.
    dtype: f32
    matrix: {size: [{<<: *usual, label: '16', sq: 16, sk: 16, d: 16}]}
    inputs: {dout: &square-heads {shape: [1, 2, 16, 16]}, q: *square-heads, k: *square-heads, v: *square-heads}
  - {<<: [*varlen, *square], name: varlen_attention/square}
