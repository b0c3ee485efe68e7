version: 1
define:
  - &floats [bf16, f16, f32]
  - &rows {rows: 32, n: 128}
  - &kinds [silu, gelu, gelu_tanh, gelu_quick, relu, tanh, sigmoid, softplus]
  - &x {shape: $shape}
  - &ranks [{label: 2, shape: [$rows, $n]}, {label: 1, shape: [$n]}, {label: 4, shape: [2, $rows, 2, $n]}, {label: 6, shape: [2, 1, $rows, 1, 2, $n]}]
  - &broadcasts
    - {label: none, a: [$rows, $n], b: [$rows, $n]}
    - {label: row, b: [$n]}
    - {label: column, b: [$rows, 1]}
    - {label: scalar, b: []}
    - {label: row-first, a: [1, $n]}
    - {label: scalar-first, a: []}
    - {label: outer, a: [$rows, 1], b: [1, $n]}
    - {label: images, a: [2, $rows, 2, $n], b: [2, $rows, 2, $n]}
    - {label: channels, a: [2, $rows, 2, $n], b: [$rows, 1, 1]}
    - {label: batch, a: [3, $rows, $n], b: [1, $rows, $n]}
    - {label: middle, a: [3, $rows, $n], b: [3, 1, $n]}
    - {label: alternate, a: [2, 1, $rows, 1, $n], b: [1, 3, 1, 2, $n]}
    - {label: rank-8, a: &eight [2, 1, 2, 2, 1, 2, 1, $n], b: *eight}
    - {label: rank-7-outer, a: [2, 2, 1, 2, 1, 2, $n], b: [2, 1, 1, 2, 1, 2, $n]}
    - {label: rank-8-outer, a: [2, 1, 1, 2, 1, 2, 1, $n], b: [2, 2, 2, 2, 1, 2, 1, $n]}
    - {label: rank-8-inner, a: *eight, b: [2, 1, 2, 1, 2, 2, 2, 1]}
    - {label: smaller-of-higher-rank, b: [1, 1, $n]}
    - {label: smaller-first-of-higher-rank, a: [1, 1, $rows, 1]}
    - {label: one-of-higher-rank, b: [1, 1, 1]}
  - &over_a [{label: none, in_place: null}, {label: a, in_place: {0: a}}, {label: b, in_place: {0: b}}]
  - &over_x [{label: none, in_place: null}, {label: x, in_place: {0: x}}]
  - &vectors {about: Tensors whose rows are whole numbers of vectors., dtype: *floats}
  - &binary
    <<: *vectors
    vary: {sizes: *rows, options: {broadcast: *broadcasts, in_place: *over_a}}
    in_place: $in_place
    inputs: {a: {shape: $a}, b: {shape: $b}}
  - &activation {<<: *vectors, vary: {sizes: *rows, options: {kind: *kinds, rank: *ranks}}, attrs: {kind: $kind}}
  - &gated {<<: *activation, vary: {sizes: {rows: 16, d: 128, n: 2 * d}, options: {kind: *kinds}}}
cases:
  - {<<: *binary, name: add/typical, op: add}
  - {<<: *binary, name: mul/typical, op: mul}
  - {<<: *binary, name: div/typical, op: div, inputs: {a: {shape: $a}, b: {shape: $b, fill: {uniform: [0.25, 4]}}}}
  - <<: *binary
    name: where/typical
    op: where
    in_place: null
    vary:
      sizes: *rows
      options:
        broadcast: *broadcasts
        condition: [{label: a, condition: $a}, {label: b, condition: $b}, {label: row, condition: [$n]}, {label: scalar, condition: []}]
    inputs: {condition: {shape: $condition, dtype: bool}, a: {shape: $a}, b: {shape: $b}}

  - <<: *activation
    name: activation/typical
    op: activation
    vary: {sizes: *rows, options: {kind: *kinds, rank: *ranks, in_place: *over_x}}
    inputs: {x: *x}
    in_place: $in_place

  - {<<: *activation, name: activation_backward/typical, op: activation_backward, inputs: {dy: *x, x: *x}}
  - {<<: *gated, name: act_and_mul/typical, op: act_and_mul, inputs: {x: {shape: [$rows, $n]}}}
  - <<: *gated
    name: act_and_mul_backward/typical
    op: act_and_mul_backward
    inputs: {dy: {shape: [$rows, $d]}, x: {shape: [$rows, $n]}}

  - <<: *vectors
    name: cast/typical
    op: cast
    vary: {sizes: *rows, options: {to: [f8e4m3, f8e5m2, f16, bf16, f32, s8, u8, s32], rank: *ranks}}
    inputs: {x: *x}
    attrs: {dtype: $to}

inconclusive:
  - activation_backward/typical@dtype=bf16,rows=512,n=48,kind=tanh,all=shifted
  - activation_backward/typical@dtype=f16,kind=sigmoid,x=shifted
