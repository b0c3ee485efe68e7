# Chains of elementwise steps, which a compiler simplifies, fuses into one loop, or runs in place.
version: 1
define:
  - &graph {tags: [rewrites], dtype: f32, outputs: [y]}
  - &whole {shape: [4, 4], fill: {exact: 9}}
  - &powers {choice: [-4, -2, -0.5, 0.25, 0.5, 2, 4]}
  - &first {name: first, op: $op, inputs: $reads, outputs: [t]}
  - &second {name: second, op: $op2, inputs: $reads2, outputs: [y]}
cases:
  - <<: *graph
    name: rewrites/two-constants
    about: Two steps with a constant each. Catches constants that are merged by the wrong rule, or operands of a division swapped.
    matrix:
      first:
        - {label: add, op: add, reads: [x, scale]}
        - {label: mul, op: mul, reads: [scale, x]}
        - {label: div, op: div, reads: [x, scale]}
        - {label: divisor, op: div, reads: [scale, x]}
      second:
        - {label: add, op2: add, reads2: [bias, t]}
        - {label: mul, op2: mul, reads2: [t, bias]}
        - {label: div, op2: div, reads2: [t, bias]}
        - {label: divisor, op2: div, reads2: [bias, t]}
      shapes: [{scale: [], bias: []}, {scale: [4], bias: [4, 1]}]
    inputs:
      x: {shape: [4, 4], fill: {choice: [-16, -8, 8, 16, 32]}}
      scale: {shape: $scale, fill: *powers}
      bias: {shape: $bias, fill: *powers}
    graph: [*first, *second]

  - <<: *graph
    name: rewrites/neutral-constants
    about: A step with a constant 0 or 1. It may go only on the right side, if every element is that, and if the shape stays.
    matrix:
      step:
        - {label: plus-0, op: add, reads: [x, scale], value: 0, near: 0.001}
        - {label: times-1, op: mul, reads: [scale, x], value: 1, near: 1.00001}
        - {label: times-0, op: mul, reads: [x, scale], value: 0, near: 0.001}
        - {label: over-1, op: div, reads: [x, scale], value: 1, near: -1}
        - {label: 1-over, op: div, reads: [scale, x], value: 1, near: 2}
      constant:
        - {label: scalar, scale: {shape: [], fill: {constant: $value}}}
        - {label: higher-rank, scale: {shape: [1, 1, 1], fill: {constant: $value}}}
        - {label: enlarging, scale: {shape: [3, 1, 4], fill: {constant: $value}}}
        - {label: all-but-the-last, scale: {shape: [4], values: [$value, $value, $value, 2]}}
        - {label: nearly, scale: {shape: [], fill: {constant: $near}}}
    inputs: {x: *whole, scale: $scale, w: *whole}
    graph: [*first, {<<: *second, op: mul, inputs: [t, w]}]

  - <<: *graph
    name: rewrites/identities-of-real-numbers
    about: Steps that cancel for real numbers, on zeros, infinities and NaN. Catches x * 0 made 0, or x / x made 1.
    dtype: [f32, f16]
    matrix:
      steps:
        - {label: times-0, op: mul, reads: [x, scale], scale: 0, op2: add, reads2: [t, scale]}
        - {label: 0-over, op: div, reads: [scale, x], scale: 0, op2: add, reads2: [t, scale]}
        - {label: over-itself, op: div, reads: [x, x], scale: 2, op2: mul, reads2: [t, scale]}
        - {label: minus-itself, op: mul, reads: [x, scale], scale: -1, op2: add, reads2: [x, t]}
        - {label: times-and-over, op: mul, reads: [scale, x], scale: 2, op2: div, reads2: [t, x]}
    inputs: {x: {shape: [8], values: [1, -2, 0, .inf, 4, -.inf, .nan, 0.5]}, scale: {shape: [], values: [$scale]}}
    graph: [*first, *second]

  - <<: *graph
    name: rewrites/activation-pairs
    about: Two activations in a row. Few repeat to no effect, and few make a later relu needless.
    matrix: {first: [relu, sigmoid, tanh, silu], second: [relu, sigmoid, tanh]}
    inputs: {x: {shape: [3, 11]}}
    graph:
      - {name: first, op: activation, inputs: [x], outputs: [t], attrs: {kind: $first}}
      - {name: second, op: activation, inputs: [t], outputs: [y], attrs: {kind: $second}}

  - <<: *graph
    name: rewrites/cast-pairs
    about: Two casts in a row, which cancel or merge only if the first loses nothing. Catches a dropped rounding, sign or saturation.
    matrix:
      types:
        - {from: f32, through: s32, to: f32}
        - {from: f32, through: s8, to: f32}
        - {from: f16, through: u8, to: f32}
        - {from: f32, through: s8, to: s32}
        - {from: s32, through: s8, to: s32}
        - {from: s8, through: u8, to: s8}
        - {from: s8, through: s32, to: s8}
        - {from: f16, through: f32, to: f16}
        - {from: bf16, through: f32, to: f16}
    inputs: {x: {shape: [5, 13], dtype: $from, fill: {normal: [0, 100]}}}
    graph: &casts
      - {name: first, op: cast, inputs: [x], outputs: [t], attrs: {dtype: $through}}
      - {name: second, op: cast, inputs: [t], outputs: [y], attrs: {dtype: $to}}

  - <<: *graph
    name: rewrites/cast-pairs-range
    about: A cast to a float with a smaller range, and back. Catches a pair that is dropped although the first saturates.
    matrix:
      types: [{from: f32, through: f16, to: f32}, {from: bf16, through: f16, to: bf16}, {from: f32, through: f8e4m3, to: f32}]
    inputs: {x: {shape: [6], dtype: $from, values: [1, -0.5, 1024, 98304, -131072, 0]}}
    graph: *casts

  - <<: *graph
    name: rewrites/where-pairs
    about: A where reads another. Its branch is dead only if both have the same condition, and its shape may still count.
    matrix:
      inner: [[c, a, b], [d, a, b], [d, a, a]]
      outer: [[c, t, w], [c, w, t]]
    inputs:
      c: {shape: [8], dtype: bool, values: [true, false, true, false, true, true, false, false]}
      d: {shape: [3, 8], dtype: bool}
      a: {shape: [8]}
      b: {shape: [2, 1, 8]}
      w: {shape: []}
    graph:
      - {name: first, op: where, inputs: $inner, outputs: [t]}
      - {name: second, op: where, inputs: $outer, outputs: [y]}

  - <<: *graph
    name: rewrites/live-values
    about: A value is read again after the steps that follow it. Catches a buffer that is overwritten or freed while it is needed.
    matrix:
      made:
        - {label: computed, op: mul, reads: [x, w], attrs: null}
        - {label: view-of-an-input, op: reshape, reads: [x], attrs: {shape: [4, 4]}}
        - {label: transposed, op: permute, reads: [x], attrs: {dims: [1, 0]}}
      use:
        - {label: last-step, last: [v, t], outputs: [y]}
        - {label: its-source, last: [x, v], outputs: [y]}
        - {label: twice-in-a-step, last: [v, v], outputs: [y, u]}
        - {label: returned, last: [v, u], outputs: [t, y]}
    inputs: {x: *whole, w: *whole}
    graph:
      - {<<: *first, attrs: $attrs}
      - {name: second, op: add, inputs: [t, w], outputs: [u]}
      - {name: third, op: mul, inputs: [w, u], outputs: [v]}
      - {name: last, op: add, inputs: $last, outputs: [y]}
    outputs: $outputs

  - <<: *graph
    name: rewrites/own-neighbours
    about: A computed tensor meets a rearranged copy of itself. In place or in one loop, that reads elements already overwritten.
    matrix:
      size: [4, 67]
      step:
        - {label: transposed, op: permute, attrs: {dims: [1, 0]}}
        - {label: softmax, op: softmax, attrs: {dim: 0}}
        - {label: column-sums, op: sum, attrs: {dim: [0]}}
    inputs: {x: {shape: [$size, $size]}}
    graph:
      - {name: first, op: add, inputs: [x, x], outputs: [t]}
      - {name: step, op: $op, inputs: [t], outputs: [u], attrs: $attrs}
      - {name: last, op: add, inputs: [t, u], outputs: [y]}

  - <<: *graph
    name: rewrites/long-chains
    about: Twelve steps of one kind, with one oddity. Catches a fused loop that assumes one shape or layout, or has too few operands.
    matrix:
      op: [add, mul, div]
      oddity:
        - {<<: &even {x: [5, 12], c: [5, 12], view: null, middle: [t5, c], outputs: [y]}, label: none}
        - {<<: *even, label: row, c: [12]}
        - {<<: *even, label: column, c: [5, 1]}
        - {<<: *even, label: enlarging, c: [2, 5, 12]}
        - {<<: *even, label: small-start, x: [1]}
        - {<<: *even, label: strided, view: transposed}
        - {<<: *even, label: swapped, middle: [c, t5]}
        - {<<: *even, label: earlier-value, middle: [t5, t2]}
        - {<<: *even, label: returned, outputs: [y, t3, t9]}
    inputs:
      x: {shape: $x, fill: *powers}
      a: {shape: [5, 12], fill: *powers}
      b: {shape: [5, 12], fill: *powers}
      c: {shape: $c, view: $view, fill: *powers}
      d: {shape: [5, 12], fill: *powers}
    graph:
      - {name: n1, op: $op, inputs: [x, a], outputs: [t1]}
      - {name: n2, op: $op, inputs: [t1, b], outputs: [t2]}
      - {name: n3, op: $op, inputs: [t2, d], outputs: [t3]}
      - {name: n4, op: $op, inputs: [t3, a], outputs: [t4]}
      - {name: n5, op: $op, inputs: [t4, b], outputs: [t5]}
      - {name: n6, op: $op, inputs: $middle, outputs: [t6]}
      - {name: n7, op: $op, inputs: [t6, d], outputs: [t7]}
      - {name: n8, op: $op, inputs: [t7, x], outputs: [t8]}
      - {name: n9, op: $op, inputs: [t8, a], outputs: [t9]}
      - {name: n10, op: $op, inputs: [t9, c], outputs: [t10]}
      - {name: n11, op: $op, inputs: [t10, b], outputs: [t11]}
      - {name: n12, op: $op, inputs: [t11, d], outputs: [y]}

  - <<: *graph
    name: rewrites/common-factors
    about: Two products or quotients are combined. Catches a shared operand that is factored out of the wrong place.
    matrix:
      op: [mul, div]
      operands: [{left: [a, c], right: [b, c]}, {left: [c, a], right: [c, b]}, {left: [a, c], right: [c, b]}]
      last: [add, div]
    inputs: {a: &factor {shape: [4, 4], fill: *powers}, b: *factor, c: {<<: *factor, shape: [4]}}
    graph:
      - {name: left, op: $op, inputs: $left, outputs: [s]}
      - {name: right, op: $op, inputs: $right, outputs: [t]}
      - {name: last, op: $last, inputs: [s, t], outputs: [y]}

  - <<: *graph
    name: rewrites/steps-on-pieces
    about: Each piece of a split takes a step before a cat joins them. One step on the whole is right only if they are alike.
    matrix:
      dim: [0, 1]
      steps:
        - {label: alike, op: mul, reads: [a, scale], attrs: null, op2: mul, reads2: [b, scale], attrs2: null}
        - {label: other-operator, op: mul, reads: [a, scale], attrs: null, op2: add, reads2: [b, scale], attrs2: null}
        - {label: other-side, op: div, reads: [a, scale], attrs: null, op2: div, reads2: [scale, b], attrs2: null}
        - {label: other-order, op: mul, reads: [b, scale], attrs: null, op2: mul, reads2: [a, scale], attrs2: null}
        - {label: softmax, op: softmax, reads: [a], attrs: {dim: 1}, op2: softmax, reads2: [b], attrs2: {dim: 1}}
        - {label: other-kind, op: activation, reads: [a], attrs: {kind: relu}, op2: activation, reads2: [b], attrs2: {kind: tanh}}
    inputs: {x: {<<: *whole, shape: [8, 8]}, scale: {shape: [], values: [-2]}}
    graph:
      - {name: cut, op: split, inputs: [x], outputs: [a, b], attrs: {dim: $dim, size: 4}}
      - {<<: *first, attrs: $attrs}
      - {<<: *second, outputs: [u], attrs: $attrs2}
      - {name: join, op: cat, inputs: [t, u], outputs: [y], attrs: {dim: $dim}}
