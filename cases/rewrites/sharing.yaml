# Nodes that share operands, which a compiler merges into one.
version: 1
define:
  - &graph {tags: [rewrites], dtype: f32, outputs: [y, z]}
  - &square {shape: [4, 4], fill: {exact: 5}}
cases:
  - <<: *graph
    name: rewrites/sibling-matmuls
    about: Two matmuls share an operand. Catches a merged product that is cut in the wrong place, or ignores a side, flag or batch.
    matrix:
      second:
        - &alike {label: alike, reads: [x, v], v: [4, 4], transpose_b: false, first_transposed: false}
        - {<<: *alike, label: narrower, v: [4, 1]}
        - {<<: *alike, label: vector, v: [4]}
        - {<<: *alike, label: batched, v: [2, 4, 4]}
        - {<<: *alike, label: transposed, transpose_b: true}
        - {<<: *alike, label: both-transposed, transpose_b: true, first_transposed: true}
        - {<<: *alike, label: other-side, reads: [v, x]}
        - {<<: *alike, label: shares-b, reads: [v, w]}
        - {<<: *alike, label: reads-the-first, reads: [p, v]}
        - {<<: *alike, label: reads-the-first-as-b, reads: [v, p]}
      last:
        - {label: summed, op: add, operands: [p, q], bias: null, outputs: [y]}
        - {label: one-bias, op: add, operands: [p, bias], bias: {<<: *square, shape: [4]}, outputs: [y, q]}
    inputs: {x: *square, w: *square, v: {<<: *square, shape: $v}, bias: $bias}
    graph:
      - {name: first, op: matmul, inputs: [x, w], outputs: [p], attrs: {transpose_b: $first_transposed}}
      - {name: second, op: matmul, inputs: $reads, outputs: [q], attrs: {transpose_b: $transpose_b}}
      - {name: last, op: $op, inputs: $operands, outputs: [y]}
    outputs: $outputs

  - <<: *graph
    name: rewrites/three-projections
    about: Three matmuls of one input, of unequal widths, and some with a bias. Catches offsets or biases that assume three alike.
    dtype: [f32, f16]
    matrix: {widths: [{q: 8, k: 8, v: 8}, {q: 8, k: 2, v: 2}, {q: 3, k: 8, v: 5}]}
    inputs:
      x: {<<: *square, shape: [2, 3, 8]}
      wq: {<<: *square, shape: [8, $q]}
      wk: {<<: *square, shape: [8, $k]}
      wv: {<<: *square, shape: [8, $v]}
      bias_q: {<<: *square, shape: [$q]}
      bias_v: {<<: *square, shape: [$v]}
    graph:
      - {name: project_q, op: matmul, inputs: [x, wq], outputs: [q]}
      - {name: project_k, op: matmul, inputs: [x, wk], outputs: [k]}
      - {name: project_v, op: matmul, inputs: [x, wv], outputs: [v]}
      - {name: shift_q, op: add, inputs: [q, bias_q], outputs: [y]}
      - {name: shift_v, op: add, inputs: [bias_v, v], outputs: [z]}
    outputs: [z, k, y]

  - <<: *graph
    name: rewrites/gated-matmuls
    about: Two matmuls and a gate, as in a SwiGLU layer, for one token or several. Catches a fusion that gates the wrong product.
    matrix:
      x: [[1, 4], [3, 4]]
      change:
        - &gated {label: none, reads: [x, v], gate: p, operands: [g, q], outputs: [y]}
        - {<<: *gated, label: second-gates, gate: q, operands: [p, g]}
        - {<<: *gated, label: gates-itself, operands: [g, p], outputs: [y, q]}
        - {<<: *gated, label: other-input, reads: [p, v]}
    inputs: {x: {shape: $x}, w: {shape: [4, 4]}, v: {shape: [4, 4]}}
    graph:
      - {name: first, op: matmul, inputs: [x, w], outputs: [p]}
      - {name: second, op: matmul, inputs: $reads, outputs: [q]}
      - {name: gate, op: activation, inputs: [$gate], outputs: [g], attrs: {kind: silu}}
      - {name: last, op: mul, inputs: $operands, outputs: [y]}
    outputs: $outputs

  - <<: *graph
    name: rewrites/nearly-common
    about: Two calls of one operator differ in an attribute or in their operands' order. Catches treating them as one subexpression.
    matrix:
      calls:
        - {<<: &unary {reads: [x], again: [x], w: null}, label: equal, op: softmax, a: {dim: -1}, b: {dim: 2}}
        - {<<: *unary, label: softmax-axis, op: softmax, a: {dim: -1}, b: {dim: -2}}
        - {<<: *unary, label: permute-order, op: permute, a: {dims: [1, 2, 0]}, b: {dims: [2, 0, 1]}}
        - {<<: *unary, label: reshape-sizes, op: reshape, a: {shape: [16, 1, 4]}, b: {shape: [1, 16, 4]}}
        - {<<: *unary, label: sum-axis, op: sum, a: {dim: [1]}, b: {dim: [2]}}
        - {<<: *unary, label: sum-keepdim, op: sum, a: {dim: [1]}, b: {dim: [1], keepdim: true}}
        - {<<: *unary, label: activation-kind, op: activation, a: {kind: gelu}, b: {kind: gelu_tanh}}
        - {<<: *unary, label: norm-eps, op: layer_norm, a: {eps: 1.0e-5}, b: {eps: 0.01}}
        - {<<: *unary, label: pool-padding, op: avg_pool, a: &pool {kernel_size: [3], padding: [1]}, b: {<<: *pool, count_include_pad: false}}
        - {<<: &binary {reads: [x, w], again: [w, x], w: {shape: [4, 4, 4], fill: {uniform: [1, 2]}}, a: null, b: null}, label: div-order, op: div}
        - {<<: *binary, label: matmul-order, op: matmul}
        - {<<: *binary, label: matmul-flag, op: matmul, again: [x, w], b: {transpose_b: true}}
        - {<<: *binary, label: cat-order, op: cat}
        - {<<: *binary, label: cat-count, op: cat, reads: [x, w, w], again: [x, x, w]}
        - {<<: *binary, label: optional-input, op: layer_norm, w: {shape: [4]}, again: [x, null, w]}
    inputs: {x: {shape: [4, 4, 4], fill: {uniform: [0.5, 3]}}, w: $w}
    graph:
      - {name: first, op: $op, inputs: $reads, outputs: [s], attrs: $a}
      - {name: second, op: $op, inputs: $again, outputs: [t], attrs: $b}
      - {name: last, op: add, inputs: [s, t], outputs: [y]}
    outputs: [y]

  - <<: *graph
    name: rewrites/nearly-equal-constants
    about: Two products whose constants differ only in shape, in a late element or in the last digits. Catches constants that are shared.
    matrix:
      other:
        - {label: equal, scale: {shape: [40], fill: index}}
        - {label: shape, scale: {shape: [40, 1], fill: index}}
        - {label: last-element, scale: {shape: [40], fill: index, overwrite: {at: [-1], fill: {constant: 2}}}}
        - {label: last-digits, scale: {shape: [40], fill: index, overwrite: {at: [1], fill: {constant: 1.00001}}}}
    inputs: {x: {shape: [40, 40]}, scale: {shape: [40], fill: index}, scale_2: $scale}
    graph:
      - {name: first, op: mul, inputs: [x, scale], outputs: [y]}
      - {name: second, op: mul, inputs: [x, scale_2], outputs: [z]}
