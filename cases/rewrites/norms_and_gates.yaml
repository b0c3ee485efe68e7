# Graphs that a compiler replaces with a fused norm or gate, and others that differ from them in one place.
version: 1
define:
  - &graph {tags: [rewrites], dtype: f32, outputs: [y]}
  - &cube {shape: [8, 8, 8]}
  - &row {shape: [8]}
cases:
  - <<: *graph
    name: rewrites/norm-then-affine
    about: A norm, a product and a sum, which are its weight and bias only if they run along its axis and come in that order.
    matrix:
      norm: [rms_norm, layer_norm]
      change:
        - &affine {label: none, reads: [x], weight: [8], bias: [8], op: mul, scaled: [t, weight], op2: add, outputs: [y]}
        - {<<: *affine, label: weight-first, scaled: [weight, t]}
        - {<<: *affine, label: scalar-weight, weight: [1]}
        - {<<: *affine, label: weight-by-row, weight: [8, 1]}
        - {<<: *affine, label: weight-by-sample, weight: [8, 1, 8]}
        - {<<: *affine, label: enlarging-weight, weight: [2, 1, 1, 8], scaled: [weight, t]}
        - {<<: *affine, label: bias-by-row, bias: [8, 1]}
        - {<<: *affine, label: residual, bias: [8, 8, 8]}
        - {<<: *affine, label: own-weight-too, reads: [x, weight]}
        - {<<: *affine, label: divided, op: div}
        - {<<: *affine, label: sum-first, op: add, op2: mul}
        - {<<: *affine, label: norm-returned, outputs: [y, t]}
    inputs: {x: *cube, weight: {shape: $weight, fill: {uniform: [0.5, 2]}}, bias: {shape: $bias}}
    graph:
      - {name: norm, op: $norm, inputs: $reads, outputs: [t], attrs: {eps: 0.125}}
      - {name: scale, op: $op, inputs: $scaled, outputs: [u]}
      - {name: shift, op: $op2, inputs: [u, bias], outputs: [y]}
    outputs: $outputs

  - <<: *graph
    name: rewrites/residual-then-norm
    about: Two sums and a norm, which fuse as a bias and a residual. Catches other broadcasts, a lost eps, or a sum that is needed again.
    matrix:
      norm: [rms_norm, layer_norm]
      change:
        - &skip {label: none, x: [8, 8, 8], skip: [8, 8, 8], bias: [8], op: add, adds: [t, skip], outputs: [y]}
        - {<<: *skip, label: matrix, x: [8, 8], skip: [8, 8]}
        - {<<: *skip, label: shared-by-samples, skip: [1, 8, 8]}
        - {<<: *skip, label: shared-by-tokens, skip: [8, 1, 8]}
        - {<<: *skip, label: one-for-a-token, skip: [8, 8, 1]}
        - {<<: *skip, label: enlarging, x: [1, 8, 8]}
        - {<<: *skip, label: bias-by-row, bias: [8, 1]}
        - {<<: *skip, label: product, op: mul}
        - {<<: *skip, label: sum-returned, outputs: [y, u]}
        - {<<: *skip, label: first-sum-returned, adds: [skip, t], outputs: [y, t]}
    inputs: {x: {shape: $x}, skip: {shape: $skip}, bias: {shape: $bias}, weight: *row}
    graph:
      - {name: shift, op: add, inputs: [x, bias], outputs: [t]}
      - {name: residual, op: $op, inputs: $adds, outputs: [u]}
      - {name: norm, op: $norm, inputs: [u, weight], outputs: [y], attrs: {eps: 0.125}}
    outputs: $outputs

  - <<: *graph
    name: rewrites/centre-then-norm
    about: x less its mean, and an rms_norm. That is a layer_norm only for a mean of x over the last axis, which is kept and subtracted.
    matrix:
      change:
        - &centre {label: none, op: mean, of: x, attrs: {dim: [-1], keepdim: true}, sign: -1, z: null, outputs: [y]}
        - {<<: *centre, label: other-axis, attrs: {dim: [1], keepdim: true}}
        - {<<: *centre, label: two-axes, attrs: {dim: [1, 2], keepdim: true}}
        - {<<: *centre, label: axis-dropped, attrs: {dim: [-1]}}
        - {<<: *centre, label: maximum, op: max}
        - {<<: *centre, label: other-tensor, of: z, z: *cube}
        - {<<: *centre, label: added, sign: 1}
        - {<<: *centre, label: mean-returned, outputs: [y, m]}
    inputs: {x: *cube, z: $z, scale: {shape: [], values: [$sign]}, weight: *row}
    graph:
      - {name: centre, op: $op, inputs: [$of], outputs: [m], attrs: $attrs}
      - {name: negate, op: mul, inputs: [m, scale], outputs: [n]}
      - {name: shift, op: add, inputs: [x, n], outputs: [t]}
      - {name: norm, op: rms_norm, inputs: [t, weight], outputs: [y]}
    outputs: $outputs

  - <<: *graph
    name: rewrites/mean-square
    about: x over its mean square has the outline of an rms_norm, but no root. Catches a match that skips steps, or ignores where eps goes.
    matrix:
      eps: [{label: on-the-mean, shifted: m, averaged: s, divisor: e}, {label: on-the-squares, shifted: s, averaged: e, divisor: m}]
      dim: [[-1], [1]]
    inputs: {x: *cube, bias: {shape: [], values: [0.125]}, weight: *row}
    graph:
      - {name: square, op: mul, inputs: [x, x], outputs: [s]}
      - {name: average, op: mean, inputs: [$averaged], outputs: [m], attrs: {dim: $dim, keepdim: true}}
      - {name: shift, op: add, inputs: [$shifted, bias], outputs: [e]}
      - {name: divide, op: div, inputs: [x, $divisor], outputs: [t]}
      - {name: scale, op: mul, inputs: [t, weight], outputs: [y]}

  - <<: *graph
    name: rewrites/sigmoid-gates
    about: x times the sigmoid of a multiple of x, as in SiLU and quick GELU. Catches a match that ignores the factor or the operands.
    matrix:
      change:
        - &silu {label: silu, scale: {shape: [], values: [1]}, kind: sigmoid, op: mul, reads: [x, g], z: null, outputs: [y]}
        - {<<: *silu, label: quick-gelu, scale: {shape: [], values: [1.702]}, reads: [g, x]}
        - {<<: *silu, label: negative, scale: {shape: [], values: [-1]}}
        - {<<: *silu, label: vector, scale: *row}
        - {<<: *silu, label: higher-rank, scale: {shape: [1, 1, 1], values: [1.702]}}
        - {<<: *silu, label: scaled-twice, scale: {shape: [], values: [1.702]}, reads: [t, g]}
        - {<<: *silu, label: other-tensor, reads: [z, g], z: {shape: [8, 8]}}
        - {<<: *silu, label: tanh, kind: tanh}
        - {<<: *silu, label: divided, op: div}
        - {<<: *silu, label: gate-returned, outputs: [y, g]}
    inputs: {x: {shape: [8, 8]}, z: $z, scale: $scale}
    graph:
      - {name: scale, op: mul, inputs: [x, scale], outputs: [t]}
      - {name: gate, op: activation, inputs: [t], outputs: [g], attrs: {kind: $kind}}
      - {name: last, op: $op, inputs: $reads, outputs: [y]}
    outputs: $outputs

  - <<: *graph
    name: rewrites/gelu-written-out
    about: GELU's tanh form in single steps, with one constant or operand changed. Catches a match on the operators alone.
    matrix:
      change:
        - &gelu {label: none, cubic: 0.044715, slope: 0.7978845608, one: 1, half: 0.5, cubed: x, gated: x, outputs: [y]}
        - {<<: *gelu, label: cubic, cubic: 0.04}
        - {<<: *gelu, label: slope, slope: 0.8}
        - {<<: *gelu, label: one, one: 2}
        - {<<: *gelu, label: half, half: 0.25}
        - {<<: *gelu, label: fourth-power, cubed: square}
        - {<<: *gelu, label: other-gated, gated: inner}
        - {<<: *gelu, label: tanh-returned, outputs: [y, t]}
    inputs:
      x: {shape: [8, 8]}
      scale_cubic: {shape: [], values: [$cubic]}
      scale_slope: {shape: [], values: [$slope]}
      scale_half: {shape: [], values: [$half]}
      bias: {shape: [], values: [$one]}
    graph:
      - {name: n1, op: mul, inputs: [x, x], outputs: [square]}
      - {name: n2, op: mul, inputs: [square, $cubed], outputs: [cube]}
      - {name: n3, op: mul, inputs: [cube, scale_cubic], outputs: [term]}
      - {name: n4, op: add, inputs: [x, term], outputs: [inner]}
      - {name: n5, op: mul, inputs: [inner, scale_slope], outputs: [angle]}
      - {name: n6, op: activation, inputs: [angle], outputs: [t], attrs: {kind: tanh}}
      - {name: n7, op: add, inputs: [t, bias], outputs: [gate]}
      - {name: n8, op: mul, inputs: [$gated, scale_half], outputs: [halved]}
      - {name: n9, op: mul, inputs: [halved, gate], outputs: [y]}
    outputs: $outputs

  - <<: *graph
    name: rewrites/split-gates
    about: One half of a tensor gates the other, as in SwiGLU. Catches a match that ignores which half, which axis or which activation.
    matrix:
      change:
        - &glu {label: none, cut: {dim: -1, size: 4}, gate: a, kind: silu, op: mul, reads: [g, b], outputs: [y]}
        - {<<: *glu, label: second-half-gates, gate: b, reads: [a, g]}
        - {<<: *glu, label: same-half, reads: [g, a], outputs: [y, b]}
        - {<<: *glu, label: other-axis, cut: {dim: 0, size: 4}}
        - {<<: *glu, label: one-column-gates, cut: {dim: -1, sizes: [1, 7]}}
        - {<<: *glu, label: gelu, kind: gelu}
        - {<<: *glu, label: sigmoid, kind: sigmoid}
        - {<<: *glu, label: added, op: add}
        - {<<: *glu, label: gate-returned, outputs: [y, g]}
    inputs: {x: {shape: [8, 8]}}
    graph:
      - {name: cut, op: split, inputs: [x], outputs: [a, b], attrs: $cut}
      - {name: gate, op: activation, inputs: [$gate], outputs: [g], attrs: {kind: $kind}}
      - {name: last, op: $op, inputs: $reads, outputs: [y]}
    outputs: $outputs
