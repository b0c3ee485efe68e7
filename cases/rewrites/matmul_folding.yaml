# Scales, biases and activations that a compiler folds into a matmul. Scales are powers of two and other values are
# whole, so a correct fold adds no error.
version: 1
define:
  - &graph {tags: [rewrites], dtype: f32, outputs: [y]}
  - &whole {shape: [4, 4], fill: {exact: 5}}
  - &scale {shape: $scale, fill: {choice: [-4, -2, -0.5, 0.25, 0.5, 2, 4]}}
  - &product {name: product, op: matmul, inputs: [x, w], outputs: [p]}
  - &step {name: step, op: $op, inputs: $reads, outputs: [y]}
cases:
  - <<: *graph
    name: rewrites/matmul-then-step
    about: A matmul's result meets a tensor of each shape that broadcasts. Few of these are a GEMM's alpha or bias.
    matrix:
      op: [mul, div, add]
      order: [{label: product-first, reads: [p, scale]}, {label: product-second, reads: [scale, p]}]
      scale: [[], [1, 1, 1], [4], [4, 1], [4, 4], [2, 1, 4]]
    # The product is positive, since it may be a divisor.
    inputs: {x: &positive {shape: [4, 4], fill: {choice: [1, 2, 3, 5]}}, w: *positive, scale: *scale}
    graph: [*product, *step]

  - <<: *graph
    name: rewrites/step-then-matmul
    about: An operand of a matmul is scaled or shifted first. Catches a scale that varies along K, or a dividend, moved to the result.
    matrix:
      side: [{label: a, from: x, operands: [t, w]}, {label: b, from: w, operands: [x, t]}]
      step:
        - {label: mul, op: mul, reads: [scale, $from]}
        - {label: div, op: div, reads: [$from, scale]}
        - {label: divisor, op: div, reads: [scale, $from]}
        - {label: add, op: add, reads: [$from, scale]}
      scale: [[], [1, 1, 1], [4], [4, 1]]
    inputs: {x: *whole, w: *whole, scale: *scale}
    graph: [{<<: *step, outputs: [t]}, {<<: *product, inputs: $operands, outputs: [y]}]

  - <<: *graph
    name: rewrites/matmul-forms-then-step
    about: A scale or bias after a batched, thin or transposed matmul. Catches a fold that assumes two matrices, or the wrong axis of b.
    cross: pairwise
    matrix:
      form:
        - {x: [4, 4, 4], w: [4, 4], transpose_b: false}
        - {x: [4, 4, 4], w: [4, 4, 4], transpose_b: true}
        - {x: [4, 4], w: [4, 4], transpose_b: true}
        - {x: [4, 4], w: [4], transpose_b: false}
        - {x: [4], w: [4, 4], transpose_b: false}
        - {x: [4, 7], w: [7, 1], transpose_b: false}
        - {x: [1, 7], w: [7, 4], transpose_b: false}
        - {x: [4, 1], w: [1, 4], transpose_b: false}
      scale: [[1], [4], [4, 1], [4, 4], [4, 1, 1]]
      op: [add, mul]
      dtype: [f32, f16]
    dtype: $dtype
    inputs: {x: {<<: *whole, shape: $x}, w: {<<: *whole, shape: $w}, scale: *scale}
    graph: [{<<: *product, attrs: {transpose_b: $transpose_b}}, {<<: *step, inputs: [p, scale]}]

  - <<: *graph
    name: rewrites/matmul-epilogues
    about: Two steps after a matmul, in each order. Catches an epilogue that applies them in its own order, or keeps only one of a kind.
    matrix:
      first:
        - {label: bias, op: add, reads: [p, bias], attrs: null, bias: {<<: *whole, shape: [6]}}
        - {label: residual, op: add, reads: [bias, p], attrs: null, bias: {<<: *whole, shape: [5, 6]}}
        - {label: scale, op: mul, reads: [p, bias], attrs: null, bias: {shape: [], values: [-0.5]}}
        - {label: relu, op: activation, reads: [p], attrs: {kind: relu}, bias: null}
      second:
        - {label: bias, op2: add, reads2: [t, scale], attrs2: null, scale: {<<: *whole, shape: [6]}}
        - {label: residual, op2: add, reads2: [t, scale], attrs2: null, scale: {<<: *whole, shape: [5, 6]}}
        - {label: scale, op2: mul, reads2: [scale, t], attrs2: null, scale: {shape: [], values: [-2]}}
        - {label: gelu, op2: activation, reads2: [t], attrs2: {kind: gelu}, scale: null}
        - {label: product-again, op2: mul, reads2: [t, p], attrs2: null, scale: null}
      outputs: [[y], [y, p, t]]
    inputs: {x: {shape: [5, 7], fill: exact}, w: {shape: [7, 6], fill: exact}, bias: $bias, scale: $scale}
    graph:
      - *product
      - {<<: *step, outputs: [t], attrs: $attrs}
      - {name: last, op: $op2, inputs: $reads2, outputs: [y], attrs: $attrs2}
    outputs: $outputs

  - <<: *graph
    name: rewrites/matmul-activations
    about: A matmul, a bias and each activation. Catches an epilogue that takes one kind for another, such as the two GELUs.
    matrix: {kind: [relu, silu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus]}
    inputs: {x: {shape: [5, 3], fill: exact}, w: {shape: [3, 16], fill: exact}, bias: {shape: [16]}}
    graph:
      - *product
      - {name: shift, op: add, inputs: [p, bias], outputs: [t]}
      - {name: last, op: activation, inputs: [t], outputs: [y], attrs: {kind: $kind}}

  - <<: *graph
    name: rewrites/matmul-own-operands
    about: A matmul's result is combined with itself or with its operand. Catches accumulating into a tensor that is still being read.
    matrix: {op: [add, mul], reads: [[p, p], [p, x], [w, p]]}
    inputs: {x: {<<: *whole, shape: [33, 33]}, w: {<<: *whole, shape: [33, 33]}}
    graph: [*product, *step]

  - <<: *graph
    name: rewrites/matmul-reshaped
    about: Reshapes around a matmul and its bias. Catches a bias folded across a reshape that changes the last axis.
    matrix:
      x: [[2, 4, 4], [4, 8]]
      form:
        - {shape: [2, 4, 4], bias: [4]}
        - {shape: [2, 4, 4], bias: [4, 1]}
        - {shape: [4, 8], bias: [8]}
        - {shape: [8, 2, 2], bias: [2]}
    inputs: {x: {<<: *whole, shape: $x}, w: *whole, bias: {<<: *whole, shape: $bias}}
    graph:
      - {name: open, op: reshape, inputs: [x], outputs: [s], attrs: {shape: [8, 4]}}
      - {<<: *product, inputs: [s, w]}
      - {name: close, op: reshape, inputs: [p], outputs: [t], attrs: {shape: $shape}}
      - {name: shift, op: add, inputs: [t, bias], outputs: [y]}

  - <<: *graph
    name: rewrites/matmul-of-pieces
    about: A cat makes an operand of a matmul. That is a sum of products along K, and a cat of them along the other axes.
    matrix:
      operands: [[t, w], [w, t]]
      pieces: [{dim: 0, x: [1, 4, 4], z: [3, 4, 4]}, {dim: 1, x: [4, 1, 4], z: [4, 3, 4]}, {dim: -1, x: [4, 4, 2], z: [4, 4, 2]}]
      transpose_b: [false, true]
    inputs: {x: {<<: *whole, shape: $x}, z: {<<: *whole, shape: $z}, w: *whole}
    graph:
      - {name: join, op: cat, inputs: [x, z], outputs: [t], attrs: {dim: $dim}}
      - {<<: *product, inputs: $operands, outputs: [y], attrs: {transpose_b: $transpose_b}}

  - <<: *graph
    name: rewrites/matmul-batch_norm
    about: A matmul and a batch_norm, whose channels are the product's columns only if that is a matrix.
    matrix: {x: [[4, 4], [4, 4, 4]], transpose_b: [false, true]}
    inputs:
      x: {shape: $x}
      w: {shape: [4, 4]}
      mean: &channels {shape: [4]}
      variance: {shape: [4], fill: {uniform: [0.5, 2]}}
      weight: *channels
      bias: *channels
    graph:
      - {<<: *product, attrs: {transpose_b: $transpose_b}}
      - {name: norm, op: batch_norm, inputs: [p, mean, variance, weight, bias], outputs: [y], attrs: {eps: 0.25}}
