# Permutes, reshapes and expands, which a compiler cancels, merges, or pushes through the next step.
version: 1
define:
  - &graph {tags: [rewrites], dtype: f32, outputs: [y]}
  - &cube {shape: [4, 4, 4]}
  - &moving [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
  - &move {name: move, op: permute, inputs: [x], outputs: [t], attrs: {dims: $first}}
  - &move-again {name: move_again, op: permute, inputs: [u], outputs: [y], attrs: {dims: $second}}
  - &step {name: step, op: $op, inputs: $reads, outputs: [u], attrs: $attrs}
  - &unary {reads: [t], scale: null, attrs: null}
  # Each keeps the rank of t.
  - &steps
    - {<<: *unary, label: relu, op: activation, attrs: {kind: relu}}
    - {<<: *unary, label: add-vector, op: add, reads: [t, scale], scale: {shape: [4]}}
    - {<<: *unary, label: mul-column, op: mul, reads: [scale, t], scale: {shape: [4, 1]}}
    - {<<: *unary, label: div-full, op: div, reads: [t, scale], scale: {<<: *cube, fill: {uniform: [1, 4]}}}
    - {<<: *unary, label: softmax-last, op: softmax, attrs: {dim: -1}}
    - {<<: *unary, label: softmax-first, op: softmax, attrs: {dim: 0}}
    - {<<: *unary, label: log_softmax, op: log_softmax, attrs: {dim: 1}}
    - {<<: *unary, label: sum, op: sum, attrs: {dim: [1], keepdim: true}}
    - {<<: *unary, label: mean, op: mean, attrs: {dim: [0, -1], keepdim: true}}
    - {<<: *unary, label: cumsum, op: cumsum, attrs: {dim: 1}}
    - {<<: *unary, label: cat, op: cat, reads: [t, scale], scale: *cube, attrs: {dim: -2}}
    - {<<: *unary, label: repeat, op: repeat_interleave, attrs: {repeats: 2, dim: 0}}
    - {<<: *unary, label: layer_norm, op: layer_norm, reads: [t, scale], scale: {shape: [4]}}
cases:
  - <<: *graph
    name: rewrites/permute-pairs
    about: Two permutes in a row. Catches composing them in the wrong order, or cancelling two that are equal and not inverse.
    matrix: {first: *moving, second: *moving}
    inputs: {x: *cube}
    graph: &pair [*move, {<<: *move-again, inputs: [t]}]

  - <<: *graph
    name: rewrites/permute-pairs-rank4
    about: Two changes of an image's layout, the first of which may be returned too. Only opposite ones cancel.
    matrix:
      first: [[0, 2, 3, 1], [0, 3, 1, 2]]
      second: [[0, 2, 3, 1], [0, 3, 1, 2], [1, 3, 0, 2]]
      form: [{x: [3, 3, 3, 3], outputs: [y]}, {x: [2, 3, 4, 5], outputs: [y, t]}]
    inputs: {x: {shape: $x}}
    graph: *pair
    outputs: $outputs

  - <<: *graph
    name: rewrites/permute-through
    about: A step between two permutes. A compiler that joins them must move the step's axes and other operands too.
    matrix:
      step: *steps
      order:
        - {label: inverse, first: [1, 2, 0], second: [2, 0, 1]}
        - {label: twice, first: [2, 0, 1], second: [2, 0, 1]}
        - {label: transposes, first: [0, 2, 1], second: [0, 2, 1]}
    inputs: {x: *cube, scale: $scale}
    graph: [*move, *step, *move-again]

  - <<: *graph
    name: rewrites/permute-reduce
    about: A reduction between two permutes drops an axis, which renumbers the others. Catches a permute that is not renumbered.
    cross: pairwise
    matrix:
      first: [[0, 2, 3, 1], [3, 0, 2, 1], [2, 1, 0, 3], [0, 1, 2, 3]]
      axes: [{dim: [0], second: [1, 2, 0]}, {dim: [2], second: [0, 2, 1]}, {dim: [-1], second: [0, 1, 2]},
             {dim: [1, 3], second: [1, 0]}]
      op: [sum, max, mean]
      x: [[3, 3, 3, 3], [2, 1, 4, 5]]
    inputs: {x: {shape: $x}}
    graph: [*move, {<<: *step, inputs: [t], attrs: {dim: $dim}}, *move-again]

  - <<: *graph
    name: rewrites/permute-indices
    about: An argmax or a lookup after a permute. Catches an axis that is mapped by the inverse permutation, or not at all.
    matrix:
      first: [[1, 2, 0], [0, 2, 1]]
      step:
        - {label: argmax, op: argmax, reads: [t], attrs: {dim: 1}, index: null}
        - {label: gather, op: gather, reads: [t, index], attrs: {dim: 1}, index: {<<: *cube, dtype: s64, fill: {range: [0, 4]}}}
    inputs: {x: *cube, index: $index}
    graph: [*move, *step]
    outputs: [u]

  - <<: *graph
    name: rewrites/permute-both-operands
    about: Both operands of a step are permuted. The permutes may move past it only if they are equal.
    matrix:
      step: [{label: add, op: add, attrs: null}, {label: cat, op: cat, attrs: {dim: 1}}]
      first: [[1, 2, 0], [0, 2, 1]]
      other:
        - {label: same-order, second: $first, moved: w, w: *cube}
        - {label: other-order, second: [2, 0, 1], moved: w, w: *cube}
        - {label: same-tensor, second: [2, 1, 0], moved: x, w: null}
        - {label: unit-axis, second: [1, 0, 2], moved: w, w: {shape: [1, 4, 4]}}
    inputs: {x: *cube, w: $w}
    graph: [*move, {<<: *move-again, inputs: [$moved], outputs: [s]}, {<<: *step, inputs: [t, s]}]
    outputs: [u]

  - <<: *graph
    name: rewrites/permute-split
    about: A permuted tensor is split, and one piece is permuted again. Catches a wrong axis, or the other piece left in the old order.
    matrix: {first: [[1, 2, 0], [0, 2, 1]], dim: [0, 1, -1], second: [[2, 0, 1]]}
    inputs: {x: *cube}
    graph: [*move, {name: cut, op: split, inputs: [t], outputs: [u, z], attrs: {dim: $dim, sizes: [1, 3]}}, *move-again]
    outputs: [y, z]

  - <<: *graph
    name: rewrites/reshape-permute-reshape
    about: A permute between two reshapes. Some are a pixel shuffle or move only axes of size 1, and the others only look so.
    matrix:
      form:
        - {<<: &shuffle {x: [1, 8, 2, 2], opened: [1, 2, 2, 2, 2, 2], closed: [1, 2, 4, 4]}, label: crd, first: [0, 1, 4, 2, 5, 3]}
        - {<<: *shuffle, label: dcr, first: [0, 3, 4, 1, 5, 2]}
        - {<<: *shuffle, label: offsets-swapped, first: [0, 1, 4, 3, 5, 2]}
        - {<<: *shuffle, label: tiled, first: [0, 1, 2, 4, 3, 5]}
        - {<<: *shuffle, label: other-result, first: [0, 1, 4, 2, 5, 3], closed: [1, 2, 2, 8]}
        - {label: unshuffle, x: [1, 2, 4, 4], opened: [1, 2, 2, 2, 2, 2], first: [0, 1, 3, 5, 2, 4], closed: [1, 8, 2, 2]}
        - {label: channels, x: [2, 6, 5], opened: [2, 2, 3, 5], first: [0, 2, 1, 3], closed: [2, 6, 5]}
        - {label: channels-and-batch, x: [2, 6, 5], opened: [2, 2, 3, 5], first: [2, 1, 0, 3], closed: [2, 6, 5]}
        - {label: units-move, x: [3, 5], opened: [1, 3, 1, 5], first: [1, 2, 3, 0], closed: [15]}
        - {label: units-and-others-move, x: [3, 5], opened: [1, 3, 1, 5], first: [0, 3, 2, 1], closed: [15]}
        - {label: back-to-the-first-shape, x: [4, 6], opened: [6, 4], first: [1, 0], closed: [4, 6]}
        - {label: equal-sizes-swap, x: [4, 4], opened: [4, 1, 4], first: [2, 1, 0], closed: [4, 4]}
    inputs: {x: {shape: $x}}
    graph:
      - {name: open, op: reshape, inputs: [x], outputs: [s], attrs: {shape: $opened}}
      - {<<: *move, inputs: [s]}
      - {name: close, op: reshape, inputs: [t], outputs: [y], attrs: {shape: $closed}}

  - <<: *graph
    name: rewrites/permute-reshape-permute
    about: A reshape between two permutes, which cancel only if it leaves the moved axes whole and in order.
    matrix:
      form:
        - {first: [0, 2, 3, 1], shape: [2, 20, 3], second: [0, 2, 1]}
        - {first: [0, 2, 3, 1], shape: [2, 4, 15], second: [0, 2, 1]}
        - {first: [0, 3, 2, 1], shape: [2, 20, 3], second: [0, 2, 1]}
        - {first: [0, 2, 3, 1], shape: [2, 5, 4, 3], second: [0, 3, 1, 2]}
        - {first: [0, 2, 3, 1], shape: [2, 3, 4, 5], second: [0, 3, 1, 2]}
        - {first: [1, 0, 2, 3], shape: [3, 1, 2, 4, 5], second: [2, 1, 0, 3, 4]}
    inputs: {x: {shape: [2, 3, 4, 5]}}
    graph: [*move, {name: step, op: reshape, inputs: [t], outputs: [u], attrs: {shape: $shape}}, *move-again]

  - <<: *graph
    name: rewrites/reshape-through
    about: A step between two reshapes, which cancel only if it treats all elements alike, or its axes are kept.
    matrix: {step: *steps, form: [{x: [4, 16], closed: [4, -1]}, {x: [64], closed: [-1]}]}
    inputs: {x: {shape: $x}, scale: $scale}
    graph:
      - {name: open, op: reshape, inputs: [x], outputs: [t], attrs: *cube}
      - *step
      - {name: close, op: reshape, inputs: [u], outputs: [y], attrs: {shape: $closed}}

  - <<: *graph
    name: rewrites/expand-through
    about: A step reads an expanded tensor. Catches an expand that is dropped or delayed although the step counts its copies.
    matrix: {step: *steps, x: [[4, 1, 4], [4, 1]]}
    inputs: {x: {shape: $x}, scale: $scale}
    graph: [{name: grow, op: expand, inputs: [x], outputs: [t], attrs: *cube}, *step]
    outputs: [u]

  - <<: *graph
    name: rewrites/expand-then-move
    about: An expanded tensor is permuted, reshaped or multiplied. Catches copies that end up along the wrong axis.
    matrix:
      x: [[4], [4, 1], [4, 1, 4]]
      step:
        - {<<: *unary, label: permute, op: permute, attrs: {dims: [1, 2, 0]}}
        - {<<: *unary, label: reshape, op: reshape, attrs: {shape: [16, 4]}}
        - {<<: *unary, label: matmul, op: matmul, reads: [t, scale], scale: {shape: [4, 4]}}
    inputs: {x: {shape: $x}, scale: $scale}
    graph: [{name: grow, op: expand, inputs: [x], outputs: [t], attrs: *cube}, *step]
    outputs: [u]

  - <<: *graph
    name: rewrites/split-joined-elsewhere
    about: Equal pieces are joined in order along any axis, counted from either end. Catches a reshape in their place, and a raw negative axis.
    matrix:
      cut: [0, 1, -1, -2]
      join: [0, 1, 2, -1, -2, -3]
      pieces: [{label: 2, size: 2, pieces: [a, b]}, {label: 4, size: 1, pieces: [a, b, c, d]}]
    inputs: {x: {shape: [4, 4, 4]}}
    graph:
      - {name: cut, op: split, inputs: [x], outputs: $pieces, attrs: {dim: $cut, size: $size}}
      - {name: join, op: cat, inputs: $pieces, outputs: [y], attrs: {dim: $join}}
