# Reductions beside other steps, which a compiler merges or reorders.
version: 1
define:
  - &graph {tags: [rewrites], dtype: f32, outputs: [y]}
  - &cube {shape: [4, 4, 4], fill: {exact: 9}}
cases:
  - <<: *graph
    name: rewrites/reduce-twice
    about: Two reductions in a row. They are one only if they are of one kind, and the second's axes are renumbered.
    matrix:
      kinds: [{first: sum, second: sum}, {first: mean, second: mean}, {first: max, second: max},
              {first: sum, second: max}, {first: mean, second: sum}]
      axes:
        - {label: last-twice, a: {dim: [-1]}, b: {dim: [-1]}}
        - {label: falling, a: {dim: [2]}, b: {dim: [0]}}
        - {label: renumbered, a: {dim: [0]}, b: {dim: [1]}}
        - {label: first-kept, a: {dim: [1], keepdim: true}, b: {dim: [2]}}
        - {label: same-axis, a: {dim: [1], keepdim: true}, b: {dim: [1], keepdim: true}}
    inputs: {x: *cube}
    graph:
      - {name: first, op: $first, inputs: [x], outputs: [t], attrs: $a}
      - {name: second, op: $second, inputs: [t], outputs: [y], attrs: $b}

  - <<: *graph
    name: rewrites/step-then-reduce
    about: A scale or shift before a reduction. It may move after it only for some reductions, signs and axes.
    matrix:
      reduce: [{op: sum, dim: [-1]}, {op: max, dim: [-1]}, {op: softmax, dim: -1}, {op: argmax, dim: -1}]
      step:
        - {label: negative-scale, step: mul, scale: {shape: [], values: [-2]}}
        - {label: scale-along, step: mul, scale: {shape: [4], values: [2, -1, 0.5, 4]}}
        - {label: scale-across, step: div, scale: {shape: [4, 1], values: [2, -1, 0.5, 4]}}
        - {label: shift, step: add, scale: {shape: [], values: [3]}}
        - {label: shift-along, step: add, scale: {shape: [4], values: [2, -1, 0.5, 4]}}
    inputs: {x: {shape: [4, 4, 4]}, scale: $scale}
    graph:
      - {name: step, op: $step, inputs: [x, scale], outputs: [t]}
      - {name: reduce, op: $op, inputs: [t], outputs: [y], attrs: {dim: $dim}}

  - <<: *graph
    name: rewrites/product-then-sum
    about: A broadcast product and a reduction, which is a matmul only for a sum over the axis that both operands have.
    matrix: {op: [sum, mean], dim: [[0], [1], [2]], w: [[4, 4], [4, 1, 4]]}
    inputs: {x: {<<: *cube, shape: [4, 4, 1]}, w: {<<: *cube, shape: $w}}
    graph:
      - {name: step, op: mul, inputs: [x, w], outputs: [t]}
      - {name: reduce, op: $op, inputs: [t], outputs: [y], attrs: {dim: $dim}}

  - <<: *graph
    name: rewrites/join-then-reduce
    about: A reduction of a cat of unequal pieces, or of a matmul. Catches a mean of means, or a sum moved to the wrong operand.
    matrix:
      first: [{label: cat, first: cat, attrs: {dim: 1}}, {label: matmul, first: matmul, attrs: null}]
      op: [sum, mean, max]
      dim: [[1], [2]]
    inputs: {x: {<<: *cube, shape: [4, 2, 4]}, w: *cube}
    graph:
      - {name: first, op: $first, inputs: [x, w], outputs: [t], attrs: $attrs}
      - {name: reduce, op: $op, inputs: [t], outputs: [y], attrs: {dim: $dim}}

  - <<: *graph
    name: rewrites/reduce-then-broadcast
    about: A reduction meets its own input again. Without keepdim it broadcasts along other axes than those that it reduced.
    matrix: {op: [sum, max], dim: [[0], [1], [-1]], keepdim: [false, true]}
    inputs: {x: {shape: [4, 4, 4], fill: {uniform: [1, 4]}}}
    graph:
      - {name: reduce, op: $op, inputs: [x], outputs: [t], attrs: {dim: $dim, keepdim: $keepdim}}
      - {name: step, op: div, inputs: [x, t], outputs: [y]}
