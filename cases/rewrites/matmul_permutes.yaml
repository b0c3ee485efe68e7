# A permute beside a matmul, which a compiler turns into a transpose flag. Where all sizes are equal, a wrong flag
# still gives the right shape.
version: 1
define:
  - &graph {tags: [rewrites], dtype: f32, outputs: [y]}
  - &orders3 [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
  - &sides
    - {label: a, moved: x, reads: [t, w], last: p}
    - {label: b, moved: x, reads: [w, t], last: p}
    - {label: output, moved: p, reads: [x, w], last: t}
  - &move {name: move, op: permute, inputs: [$moved], outputs: [t], attrs: {dims: $dims}}
  - &product {name: product, op: matmul, inputs: $reads, outputs: [p]}
  - &one-permute {<<: *graph, graph: [*move, *product], outputs: [$last]}
  - &three-permutes
    - {name: move_a, op: permute, inputs: [a], outputs: [s], attrs: {dims: $a}}
    - {name: move_b, op: permute, inputs: [b], outputs: [t], attrs: {dims: $b}}
    - {name: product, op: matmul, inputs: [s, t], outputs: [p], attrs: {transpose_b: $transpose_b}}
    - {name: move_output, op: permute, inputs: [p], outputs: [y], attrs: {dims: $output}}
cases:
  - <<: *one-permute
    name: rewrites/permute-matmul-rank3
    about: Every permutation of an operand or the result of a batched matmul. Only a swap of the last two axes is a transpose.
    matrix: {side: *sides, dims: *orders3}
    inputs: {x: {shape: [4, 4, 4]}, w: {shape: [4, 4, 4]}}

  - <<: *one-permute
    name: rewrites/permute-matmul-rank4
    about: Every permutation around a matmul with two batch axes. Catches a check of only the last axes, or only the first.
    matrix:
      side: *sides
      dims: [[0, 1, 2, 3], [0, 1, 3, 2], [0, 2, 1, 3], [0, 2, 3, 1], [0, 3, 1, 2], [0, 3, 2, 1],
             [1, 0, 2, 3], [1, 0, 3, 2], [1, 2, 0, 3], [1, 2, 3, 0], [1, 3, 0, 2], [1, 3, 2, 0],
             [2, 0, 1, 3], [2, 0, 3, 1], [2, 1, 0, 3], [2, 1, 3, 0], [2, 3, 0, 1], [2, 3, 1, 0],
             [3, 0, 1, 2], [3, 0, 2, 1], [3, 1, 0, 2], [3, 1, 2, 0], [3, 2, 0, 1], [3, 2, 1, 0]]
    inputs: {x: {shape: [3, 3, 3, 3]}, w: {shape: [3, 3, 3, 3]}}

  - <<: *one-permute
    name: rewrites/permute-matmul-ranks
    about: A permute beside a matmul whose other operand has a lower rank. Catches flags that assume two matrices, or equal batches.
    matrix:
      side: *sides
      order:
        - {x: [4, 4, 4], dims: [0, 2, 1], w: [4, 4]}
        - {x: [4, 4, 4], dims: [1, 0, 2], w: [4, 4]}
        - {x: [4, 4, 4], dims: [1, 2, 0], w: [4, 4]}
        - {x: [4, 4, 4], dims: [2, 0, 1], w: [1, 4, 4]}
        - {x: [3, 3, 3, 3], dims: [1, 2, 0, 3], w: [3, 3, 3]}
        - {x: [3, 3, 3, 3], dims: [0, 2, 3, 1], w: [3, 1, 3, 3]}
        - {x: [2, 2, 2, 2, 2], dims: [0, 2, 1, 4, 3], w: [2, 2, 2]}
    inputs: {x: {shape: $x}, w: {shape: $w}}

  - <<: *graph
    name: rewrites/permute-matmul-vector
    about: A permuted tensor times a vector, on either side. Catches a transpose flag that the matrix-vector path ignores.
    matrix:
      side: [{label: a, reads: [t, w]}, {label: b, reads: [w, t]}]
      order:
        - {x: [4, 4], dims: [0, 1]}
        - {x: [4, 4], dims: [1, 0]}
        - {x: [4, 4, 4], dims: [0, 2, 1]}
        - {x: [4, 4, 4], dims: [1, 0, 2]}
        - {x: [4, 4, 4], dims: [1, 2, 0]}
        - {x: [2, 3, 4, 4], dims: [0, 1, 3, 2]}
    inputs: {x: {shape: $x}, w: {shape: [4]}}
    graph: [{<<: *move, inputs: [x]}, *product]
    outputs: [p]

  - <<: *graph
    name: rewrites/permute-matmul-sizes
    about: A permuted operand whose sizes all differ, or are 1. Catches a wrong pitch or batch stride in a folded permute.
    dtype: [f32, f16]
    matrix:
      side: [{label: a, reads: [t, w], w: $right}, {label: b, reads: [w, t], w: $left}]
      order:
        - {label: 1x0, x: [7, 5], dims: [1, 0], left: [6, 5], right: [7, 6]}
        - {label: 0x2x1, x: [3, 7, 5], dims: [0, 2, 1], <<: &batch {left: [3, 6, 5], right: [3, 7, 6]}}
        - {label: 1x0x2, x: [5, 3, 7], dims: [1, 0, 2], <<: *batch}
        - {label: 1x2x0, x: [7, 3, 5], dims: [1, 2, 0], <<: *batch}
        - {label: 2x0x1, x: [5, 7, 3], dims: [2, 0, 1], <<: *batch}
        - {label: 2x1x0, x: [7, 5, 3], dims: [2, 1, 0], <<: *batch}
        - {label: 0x2x1x3, x: [2, 5, 3, 7], dims: [0, 2, 1, 3], <<: &heads {left: [2, 3, 6, 5], right: [2, 3, 7, 6]}}
        - {label: 0x2x3x1, x: [2, 7, 3, 5], dims: [0, 2, 3, 1], <<: *heads}
        - {label: 1x0x3x2, x: [3, 2, 7, 5], dims: [1, 0, 3, 2], <<: *heads}
        - {label: 1x2x0x3, x: [5, 2, 3, 7], dims: [1, 2, 0, 3], <<: *heads}
        - {label: 1x2x3x0, x: [7, 2, 3, 5], dims: [1, 2, 3, 0], <<: *heads}
        - {label: 2x1x0x3, x: [5, 3, 2, 7], dims: [2, 1, 0, 3], <<: *heads}
        - {label: one-row, x: [1, 3, 7], dims: [1, 0, 2], left: [3, 6, 1], right: [3, 7, 6]}
        - {label: one-batch, x: [7, 1, 5], dims: [1, 2, 0], <<: *batch}
    cross: pairwise
    inputs: {x: {shape: $x}, w: {shape: $w}}
    graph: [{<<: *move, inputs: [x]}, *product]
    outputs: [p]

  - <<: *graph
    name: rewrites/permute-matmul-bias
    about: A matmul and a bias, as one GEMM call, with one of its tensors permuted. A permute that moves nothing is no transpose.
    matrix:
      side:
        - {label: a, moved: x, reads: [t, w], adds: [p, bias], last: y}
        - {label: b, moved: w, reads: [x, t], adds: [p, bias], last: y}
        - {label: product, moved: p, reads: [x, w], adds: [t, bias], last: y}
        - {label: addend, moved: bias, reads: [x, w], adds: [p, t], last: y}
        - {label: output, moved: y, reads: [x, w], adds: [p, bias], last: t}
      dims: [[0, 1], [1, 0]]
      form: [{transpose_b: false, bias: [1, 4]}, {transpose_b: true, bias: [4, 4]}]
    inputs: {x: {shape: [4, 4]}, w: {shape: [4, 4]}, bias: {shape: $bias}}
    graph:
      - *move
      - {<<: *product, attrs: {transpose_b: $transpose_b}}
      - {name: shift, op: add, inputs: $adds, outputs: [y]}
    outputs: [$last]

  - <<: *graph
    name: rewrites/permute-matmul-together
    about: Both operands and the result of a batched matmul are permuted. Catches flags that are set where they should be toggled.
    cross: pairwise
    matrix: {a: *orders3, b: *orders3, output: [[0, 2, 1], [1, 0, 2], [2, 0, 1]], transpose_b: [false, true]}
    inputs: {a: {shape: [4, 4, 4]}, b: {shape: [4, 4, 4]}}
    graph: *three-permutes

  - <<: *graph
    name: rewrites/permute-matmul-transposes
    about: Transposes of both matrices and their product, which cancel only if the operands are swapped too.
    matrix: {a: [[1, 0]], b: [[0, 1], [1, 0]], output: [[0, 1], [1, 0]], transpose_b: [false, true]}
    inputs: {a: {shape: [4, 4]}, b: {shape: [4, 4]}}
    graph: *three-permutes

  - <<: *graph
    name: rewrites/permute-matmul-reused
    about: A transpose feeds a matmul and is needed elsewhere too. Catches a fold that removes it, or flags only one of its uses.
    matrix:
      order: [{x: [4, 4], dims: [1, 0]}, {x: [2, 4, 4], dims: [0, 2, 1]}]
      use:
        - {label: both-operands, reads: [t, t], outputs: [p]}
        - {label: with-its-source, reads: [x, t], outputs: [p]}
        - {label: returned, reads: [t, x], outputs: [p, t]}
    inputs: {x: {shape: $x}}
    graph: [{<<: *move, inputs: [x]}, *product]
    outputs: $outputs
