version: 1
define:
  - &matmul {op: matmul, cross: pairwise}
  - &pairs [{ta: f16, tb: f32}, {ta: f32, tb: f16}, {ta: bf16, tb: f32}, {ta: f32, tb: bf16}]
cases:
  - <<: *matmul
    name: matmul/mixed
    about: The operands have different dtypes, as ggml's weights and activations do, and the result is f32. Catches one read as the other.
    tier: smoke
    matrix:
      dtypes: [{ta: f16, tb: f32}, {ta: f32, tb: f16}, {ta: bf16, tb: f32}, {ta: f32, tb: bf16}, {ta: f16, tb: bf16}]
    inputs: {a: {shape: [5, 37], dtype: $ta}, b: {shape: [37, 9], dtype: $tb}}

  - <<: *matmul
    name: matmul/mixed-shapes
    about: Mixed dtypes on exact values, for vectors, ragged tiles and grouped heads. Catches tails, and a stride in the other's bytes.
    matrix:
      dtypes: *pairs
      sizes:
        - {a: [1, 4099], b: [17, 4099]}
        - {a: [33, 257], b: [257]}
        - {a: [65, 129], b: [9, 129]}
        - {a: [32, 256], b: [64, 256]}
        - {a: [2, 6, 3, 80], b: [2, 2, 33, 80]}
        - {a: [3, 0], b: [5, 0]}
    inputs: {a: {shape: $a, dtype: $ta, fill: {exact: 3}}, b: {shape: $b, dtype: $tb, fill: {exact: 3}}}
    attrs: {transpose_b: true, broadcast: group}

  - <<: *matmul
    name: matmul/mixed-views
    about: One of two mixed operands is strided or misaligned. Catches a conversion that takes its source to be contiguous.
    tags: [strided]
    matrix:
      dtypes: [{ta: f16, tb: f32}, {ta: f32, tb: bf16}]
      views: [{va: interleaved, vb: null, offset: 0}, {va: null, vb: interleaved, offset: 0}, {va: padded, vb: null, offset: 0},
              {va: null, vb: pitched, offset: 0}, {va: null, vb: null, offset: 1}]
    inputs:
      a: {shape: [2, 3, 8, 64], dtype: $ta, view: $va, offset: $offset}
      b: {shape: [2, 3, 16, 64], dtype: $tb, view: $vb, offset: $offset}
    attrs: {transpose_b: true}

  - <<: *matmul
    name: matmul/mixed-sums
    about: Long positive sums, which pass f16's largest value. Catches an accumulator or a result in 16 bits.
    matrix: {dtypes: *pairs}
    inputs: {a: {shape: [4, 8192], dtype: $ta, fill: {uniform: [0, 8]}}, b: {shape: [8192, 8], dtype: $tb, fill: {uniform: [0, 8]}}}

  - <<: *matmul
    name: matmul/mixed-range
    about: The f32 operand has values that f16 cannot hold, and the result is finite. A kernel that converts it first overflows.
    tags: [convention, mixed_range]
    matrix:
      sides:
        - {label: a, a: &wide {shape: [16, 16], dtype: f32, fill: {normal: [0, 50000]}}, b: &narrow {shape: [16, 16], dtype: f16}}
        - {label: b, a: *narrow, b: *wide}
    inputs: {a: $a, b: $b}
