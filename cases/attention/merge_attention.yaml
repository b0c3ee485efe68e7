version: 1
define:
  - &merge {op: merge_attention, tags: [decode], dtype: [f16, bf16, f32], cross: pairwise}
  - &plain
    out_a: &out {shape: [7, 3, 32]}
    lse_a: &lse {shape: [7, 3], dtype: f32, fill: {normal: [3, 2]}}
    out_b: *out
    lse_b: *lse
  - &sized
    out_a: &rows {shape: [$t, $h, $d]}
    lse_a: &sums {<<: *lse, shape: [$t, $h]}
    out_b: *rows
    lse_b: *sums
  - &named {out_a: $out_a, lse_a: $lse_a, out_b: $out_b, lse_b: $lse_b}
  - &none {constant: -.inf}
cases:
  - <<: *merge
    name: merge_attention/parts
    about: Two parts of like weight. Catches swapped weights, base 2, and an lse read with heads first.
    tier: smoke
    matrix: {size: [{t: 5, h: 3, d: 64}, {t: 4, h: 4, d: 8}]}
    inputs: *sized

  - <<: *merge
    name: merge_attention/empty-parts
    about: One part, the other or both have an lse of -inf and an output of NaN. Catches 0 * NaN, and -inf minus -inf.
    tags: [decode, convention, empty_lse]
    tier: smoke
    matrix:
      empty: [{label: rows, a: [[0, 3]], b: [[2, 5]]}, {label: heads, a: [all, 1], b: [[4, 7], [1, 3]]}, {label: a, a: [all], b: [6, 2]}]
    inputs: {<<: *plain, lse_a: {<<: *lse, overwrite: {at: $a, fill: *none}}, lse_b: {<<: *lse, overwrite: {at: $b, fill: *none}}}

  - <<: *merge
    name: merge_attention/empty-head-dims
    about: Empty parts at each head dim that has a kernel of its own, and among many tokens. Catches a test for -inf that one of them lacks.
    tags: [decode, convention, empty_lse]
    dtype: bf16
    matrix: {size: [{t: 5, h: 2, d: 64}, {t: 5, h: 2, d: 80}, {t: 5, h: 2, d: 128}, {t: 5, h: 2, d: 256}, {t: 5, h: 2, d: 512}, {t: 701, h: 16, d: 8}]}
    inputs: {<<: *sized, lse_a: {<<: *sums, overwrite: {at: [[0, 2]], fill: *none}}, lse_b: {<<: *sums, overwrite: {at: [[1, 3]], fill: *none}}}

  - <<: *merge
    name: merge_attention/f64
    about: f64 outputs, with each lse in f32. Catches an element size that is assumed.
    dtype: f64
    inputs: *plain

  - <<: *merge
    name: merge_attention/sizes
    about: Real and odd head dims, many heads, and over 65,535 tokens. Catches a vector width that is assumed, and grid limits.
    matrix:
      size: [{t: 1, h: 1, d: 1}, {t: 3, h: 5, d: 7}, {t: 9, h: 2, d: 20}, {t: 33, h: 7, d: 80}, {t: 5, h: 3, d: 96},
             {t: 1, h: 128, d: 128}, {t: 129, h: 1, d: 192}, {t: 2, h: 71, d: 256}, {t: 3, h: 16, d: 512},
             {t: 2, h: 2, d: 1030}, {t: 65539, h: 1, d: 2}]
    inputs: *sized

  - <<: *merge
    name: merge_attention/empty
    about: No tokens or no heads. Catches a launch with an empty grid.
    tags: [decode, empty]
    dtype: f16
    matrix: {size: [{t: 0, h: 3, d: 8}, {t: 3, h: 0, d: 8}]}
    inputs: *sized

  - <<: *merge
    name: merge_attention/magnitudes
    about: Each lse is far from zero or from the other, or they tie. Catches a missing maximum, a floor under it, and an lse in 16 bits.
    matrix:
      lse:
        - {label: high, a: {normal: [300, 2]}, b: {normal: [300, 2]}}
        - {label: low, a: {normal: [-300, 2]}, b: {normal: [-300, 2]}}
        - {label: very-low, a: {normal: [-70000, 2]}, b: {normal: [-70000, 2]}}
        - {label: apart, a: {normal: [0, 100]}, b: {normal: [0, 100]}}
        - {label: b-slight, a: {normal: [8, 2]}, b: {normal: [0, 1]}}
        - {label: ties, a: {choice: [0, 1]}, b: {choice: [0, 1]}}
    inputs: {<<: *plain, lse_a: {<<: *lse, fill: $a}, lse_b: {<<: *lse, fill: $b}}

  - <<: *merge
    name: merge_attention/large-outputs
    about: Outputs near the top of f16's range. Catches a sum in f16 before the division.
    inputs: {<<: *plain, out_a: &large {<<: *out, fill: {uniform: [40000, 60000]}}, out_b: *large}

  - <<: *merge
    name: merge_attention/views
    about: One input is strided or misaligned. Catches one part's strides used for the other, or for the output.
    tags: [decode, strided]
    dtype: [f16, f32]
    matrix:
      strided:
        - {<<: *plain, label: a-pitched, out_a: {<<: *out, view: pitched}}
        - {<<: *plain, label: b-pitched, out_b: {<<: *out, view: pitched}}
        - {<<: *plain, label: a-head-major, out_a: {<<: *out, view: interleaved}}
        - {<<: *plain, label: b-gapped, out_b: {<<: *out, view: gapped}}
        - {<<: *plain, label: a-stepped, out_a: {<<: *out, view: stepped}}
        - {<<: *plain, label: a-offset, out_a: {<<: *out, offset: 1}}
        - {<<: *plain, label: b-offset, out_b: {<<: *out, offset: 1}}
        - {<<: *plain, label: lse_a-heads-first, lse_a: {<<: *lse, view: transposed}}
        - {<<: *plain, label: lse_b-padded, lse_b: {<<: *lse, view: padded}}
    inputs: *named

  - <<: *merge
    name: merge_attention/in-place
    about: The results replace the first part. Catches an lse that is written while other threads of its row still need it.
    matrix: {size: [{t: 7, h: 3, d: 32}, {t: 9, h: 5, d: 520}]}
    inputs: *sized
    in_place: {0: out_a, 1: lse_a}

  - <<: *merge
    name: merge_attention/invalid
    about: The shapes do not fit together, so the backend must reject the call.
    tags: [invalid]
    tier: smoke
    dtype: f16
    matrix:
      fault:
        - {<<: *plain, label: tokens-of-b, out_b: {shape: [6, 3, 32]}}
        - {<<: *plain, label: head-dim-of-b, out_b: {shape: [7, 3, 16]}}
        - {<<: *plain, label: lse_a-heads-first, lse_a: {<<: *lse, shape: [3, 7]}}
        - {<<: *plain, label: heads-of-lse_b, lse_b: {<<: *lse, shape: [7, 2]}}
    inputs: *named
    expect: {error: true}
