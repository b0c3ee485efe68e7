# add, mul, div and where.
version: 1
define:
  - &arithmetic {op: $op, dtype: [f16, bf16, f32], cross: pairwise}
  - &ops [add, mul, div]
  - &divisor {uniform: [0.25, 4]}
  - &views [contiguous, transposed, padded, stepped, broadcast_first]
cases:
  - <<: *arithmetic
    name: arithmetic/shapes
    about: add, mul and div with odd lengths and every kind of broadcast. Catches dropped vector tails and wrong broadcast indexing.
    tier: smoke
    matrix:
      op: *ops
      shapes: [{a: [], b: []}, {a: [7], b: [7]}, {a: [1024], b: [1024]}, {a: [2051], b: [2051]}, {a: [5, 33], b: []},
               {a: [], b: [5, 33]}, {a: [8, 8], b: [8]}, {a: [8, 8], b: [8, 1]}, {a: [8, 1], b: [1, 8]},
               {a: [5], b: [2, 3, 5]}, {a: [2, 1, 5], b: [2, 3, 5]}, {a: [2, 3, 4, 5], b: [2, 1, 1, 5]},
               {a: [2, 1, 2, 1, 2, 1, 2, 3], b: [3, 1, 2, 1, 2, 1, 3]}, {a: [65539, 1], b: [2]}, {a: [0, 4], b: [1, 4]}]
    inputs: {a: {shape: $a}, b: {shape: $b, fill: *divisor}}

  - <<: *arithmetic
    name: arithmetic/views
    about: add, mul and div where each operand has its own strides and offset. Catches kernels that assume dense, aligned inputs.
    tags: [strided]
    matrix: {op: *ops, a_view: *views, b_view: *views, a_offset: [0, 1], b_offset: [0, 1], b: [[3, 8, 16], [8, 1]]}
    inputs:
      a: {shape: [3, 8, 16], view: $a_view, offset: $a_offset}
      b: {shape: $b, view: $b_view, offset: $b_offset, fill: *divisor}

  - <<: *arithmetic
    name: arithmetic/lone-elements
    about: A one-element operand starts partway into its buffer. Catches a scalar fast path that drops the offset.
    tags: [strided]
    matrix: {op: *ops, shapes: [{a: [3, 9], b: []}, {a: [3, 9], b: [1, 1]}, {a: [], b: [3, 9]}, {a: [1], b: [3, 9]}]}
    inputs: {a: {shape: $a, offset: 3}, b: {shape: $b, offset: 5, fill: *divisor}}

  - <<: *arithmetic
    name: arithmetic/special-values
    about: add, mul and div on zeros, infinities and NaN must follow IEEE 754. Catches fast-math shortcuts.
    matrix: {op: *ops}
    inputs: {a: &special {shape: [400], fill: {choice: [0, -0.0, 1, -3, .inf, -.inf, .nan]}}, b: *special}

  - <<: *arithmetic
    name: arithmetic/f16-range
    about: add, mul and div with results that are subnormal or overflow in f16. Catches flush-to-zero and saturation.
    dtype: f16
    matrix:
      op: *ops
      values: [{label: subnormal, of_a: tiny, of_b: {choice: [3e-5, -5e-5, 0.5, 2]}},
               {label: both-subnormal, of_a: {normal: [0, 1e-5]}, of_b: {choice: [2e-6, -7e-6, 1e-5]}},
               {label: overflow, of_a: {uniform: [-65000, 65000]}, of_b: {choice: [0.5, 2, 40000]}}]
    inputs: {a: {shape: [400], fill: $of_a}, b: {shape: [400], fill: $of_b}}

  - <<: *arithmetic
    name: arithmetic/invalid
    about: The shapes of a and b do not broadcast, so the backend must reject the call.
    tags: [invalid]
    tier: smoke
    dtype: f32
    matrix: {op: *ops, b: [[4], [2, 6], [6, 4]]}
    inputs: {a: {shape: [4, 6]}, b: {shape: $b}}
    expect: {error: true}

  - name: where/shapes
    about: All three operands broadcast, and the chosen value must keep its bits. Catches bad indexing, and selecting by multiplication.
    op: where
    tier: smoke
    dtype: [f16, bf16, f32, s8, s32]
    cross: pairwise
    matrix:
      shapes: [{c: [2051], a: [2051], b: [2051]}, {c: [8, 8], a: [8, 8], b: []}, {c: [8, 8], a: [], b: [8]},
               {c: [16, 1], a: [1, 16], b: [16, 16]}, {c: [2, 1, 1, 19], a: [2, 3, 5, 19], b: [1]},
               {c: [3, 5, 7], a: [7], b: [5, 1]}, {c: [0, 3], a: [1, 3], b: []}]
      fill: [bits, special]
      offset: [0, 3]
    inputs:
      condition: {shape: $c, dtype: bool}
      a: {shape: $a, offset: $offset, fill: $fill}
      b: {shape: $b, offset: $offset, fill: $fill}

  - name: where/views
    about: The condition, a and b each have their own strides. Catches a kernel that assumes dense inputs or shared strides.
    tags: [strided]
    op: where
    dtype: [f16, f32, u8]
    cross: pairwise
    matrix: {c_view: *views, a_view: *views, b_view: *views, offset: [0, 1]}
    inputs:
      condition: {shape: [3, 8, 16], dtype: bool, view: $c_view, offset: $offset}
      a: {shape: [3, 8, 16], view: $a_view, fill: bits}
      b: {shape: [3, 8, 16], view: $b_view, offset: $offset, fill: bits}

  - name: where/invalid
    about: The shapes of the condition, a and b do not broadcast, so the backend must reject the call.
    tags: [invalid]
    tier: smoke
    op: where
    dtype: f32
    matrix: {shapes: [{c: [4], a: [4, 6], b: [6]}, {c: [4, 6], a: [2, 6], b: []}, {c: [4, 1], a: [6], b: [5]}]}
    inputs: {condition: {shape: $c, dtype: bool}, a: {shape: $a}, b: {shape: $b}}
    expect: {error: true}
