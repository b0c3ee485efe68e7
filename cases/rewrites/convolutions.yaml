# Steps that a compiler folds into a convolution's weights, bias or padding. Channels, height and width are equal, so a
# vector fits any of them.
version: 1
define:
  - &graph {tags: [rewrites, vision], dtype: f32, outputs: [y]}
  - &image {shape: [2, 4, 4, 4], fill: {exact: 3}}
  - &powers {choice: [-4, -2, -0.5, 0.25, 0.5, 2, 4]}
  - &channels {shape: [4], fill: {exact: 5}}
  - &plain {conv: conv, weight: [4, 4, 3, 3], bias: *channels, operands: [$from, weight, bias], options: {padding: [1]}}
  - &conv {name: conv, op: $conv, inputs: $operands, outputs: [$to], attrs: $options}
  - &step {name: step, op: $op, inputs: $reads, outputs: [$stepped], attrs: $attrs}
  - &binary {reads: [$read, scale], attrs: null, variance: null}
  - &norm
    op: batch_norm
    reads: [$read, scale, variance, scale, scale]
    attrs: {eps: 0.25}
    scale: {shape: [4], values: [2, -1, 0.5, -4]}
    variance: {shape: [4], values: [0.75, 3.75, 0, 15.75]}
  - &inputs {x: *image, weight: {shape: $weight, fill: {exact: 3}}, bias: $bias, scale: $scale, variance: $variance}
cases:
  - <<: *graph
    name: rewrites/conv-then-step
    about: Each kind of convolution, and a step that may or may not be one for each channel. Catches a fold along the wrong axis.
    matrix:
      place: [{label: after, from: x, to: t, read: t, stepped: y}]
      conv:
        - {<<: *plain, label: plain}
        - {<<: *plain, label: no-bias, bias: null, operands: [$from, weight]}
        - {<<: *plain, label: depthwise, weight: [4, 1, 3, 3], options: {padding: [1], groups: 4}}
        - {<<: *plain, label: transposed, conv: conv_transpose}
        - {<<: *plain, label: transposed-groups, conv: conv_transpose, weight: [4, 2, 3, 3], options: {padding: [1], groups: 2}}
      step:
        - {<<: *norm, label: batch_norm}
        - {<<: *norm, label: batch-statistics, reads: [$read, null, null, scale, scale], variance: null}
        - {<<: *binary, label: mul-channels, op: mul, scale: {shape: [4, 1, 1], fill: *powers}}
        - {<<: *binary, label: mul-columns, op: mul, scale: {shape: [4], fill: *powers}}
        - {<<: *binary, label: div-scalar, op: div, scale: {shape: [], values: [-2]}}
        - {<<: *binary, label: add-channels, op: add, scale: {shape: [1, 4, 1, 1], fill: *powers}}
        - {<<: *binary, label: add-rows, op: add, scale: {shape: [4, 1], fill: *powers}}
        - {<<: *binary, label: add-samples, op: add, scale: {shape: [2, 4, 1, 1], fill: *powers}}
        - {<<: *binary, label: add-enlarging, op: add, scale: {shape: [4, 1, 1, 1, 1], fill: *powers}}
        - {<<: *binary, label: add-its-input, op: add, reads: [x, $read], scale: null}
    inputs: *inputs
    graph: [*conv, *step]

  - <<: *graph
    name: rewrites/step-then-conv
    about: A scale or shift before a convolution. A shift folds into the bias only without padding, and a scale only for each channel.
    matrix:
      place: [{label: before, from: t, to: y, read: x, stepped: t}]
      conv:
        - {<<: *plain, label: padded}
        - {<<: *plain, label: unpadded, options: null}
        - {<<: *plain, label: groups, weight: [4, 2, 1, 1], options: {groups: 2}}
      step:
        - {<<: *norm, label: batch_norm}
        - {<<: *binary, label: mul-channels, op: mul, scale: {shape: [4, 1, 1], fill: *powers}}
        - {<<: *binary, label: mul-columns, op: mul, scale: {shape: [4], fill: *powers}}
        - {<<: *binary, label: add-channels, op: add, scale: {shape: [4, 1, 1], fill: *powers}}
    inputs: *inputs
    graph: [*step, *conv]

  - <<: *graph
    name: rewrites/conv-epilogues
    about: A convolution, a relu and another step, in either order. Catches a fixed order, or a result that is overwritten but returned.
    matrix:
      order:
        - {label: relu-last, read: t, stepped: u, activated: u, result: y, outputs: [y]}
        - {label: relu-first, read: u, stepped: y, activated: t, result: u, outputs: [y]}
        - {label: side-by-side, read: t, stepped: y, activated: t, result: u, outputs: [y, u]}
        - {label: all-returned, read: t, stepped: u, activated: u, result: y, outputs: [y, u, t]}
      step:
        - {<<: *norm, label: batch_norm}
        - {<<: *binary, label: residual, op: add, scale: *image}
        - {<<: *binary, label: broadcast-residual, op: add, scale: {<<: *image, shape: [1, 4, 4, 4]}}
        - {<<: *binary, label: mul-channels, op: mul, scale: {shape: [4, 1, 1], values: [2, -1, 0.5, -4]}}
    inputs: {<<: *inputs, weight: {shape: [4, 4, 3, 3], fill: exact}, bias: *channels}
    graph:
      - {name: conv, op: conv, inputs: [x, weight, bias], outputs: [t], attrs: {padding: [1]}}
      - *step
      - {name: relu, op: activation, inputs: [$activated], outputs: [$result], attrs: {kind: relu}}
    outputs: $outputs

  - <<: *graph
    name: rewrites/conv-pairs
    about: Two convolutions share weights or an input, and one is scaled. Catches a fold that changes both, or a merge of unlike ones.
    matrix:
      second:
        - {label: same-weights, reads: [z, weight, bias], z: *image, attrs: {padding: [1]}}
        - {label: same-input, reads: [x, z, bias], z: &filters {shape: [4, 4, 3, 3], fill: exact}, attrs: {padding: [1]}}
        - {label: dilated, reads: [x, z], z: *filters, attrs: {padding: [2], dilation: [2]}}
        - {label: in-a-row, reads: [u, z, bias], z: {<<: *filters, shape: [4, 4, 1, 1]}, attrs: null}
      join: [{op: add, options: null}, {op: cat, options: {dim: 1}}]
    inputs: {x: *image, z: $z, weight: *filters, bias: *channels, scale: {shape: [4, 1, 1], fill: *powers}}
    graph:
      - {name: first, op: conv, inputs: [x, weight, bias], outputs: [t], attrs: {padding: [1]}}
      - {name: scale, op: mul, inputs: [t, scale], outputs: [u]}
      - {name: second, op: conv, inputs: $reads, outputs: [v], attrs: $attrs}
      - {name: join, op: $op, inputs: [u, v], outputs: [y], attrs: $options}

  - <<: *graph
    name: rewrites/step-then-window
    about: A border, a scale, a relu or a permute before a window. A border of zeros is not a pool's padding, and few permutes are a layout.
    matrix:
      window:
        - {label: conv, window: conv, operands: [t, weight], weight: *filters, options: {padding: [1]}}
        - {label: max_pool, window: max_pool, operands: [t], weight: null, options: &pool {kernel_size: [2, 3], padding: [1]}}
        - {label: avg_pool, window: avg_pool, operands: [t], weight: null, options: {<<: *pool, count_include_pad: false}}
      step:
        - {label: zero-border, op: cat, reads: [scale, x, scale], attrs: {dim: 3}, scale: {shape: [2, 4, 4, 1], fill: {constant: 0}}}
        - {label: other-border, op: cat, reads: [x, scale], attrs: {dim: 2}, scale: {shape: [2, 4, 1, 4], fill: {constant: 1}}}
        - {label: negative-scale, op: mul, reads: [x, scale], attrs: null, scale: {shape: [], values: [-2]}}
        - {label: relu, op: activation, reads: [x], attrs: {kind: relu}, scale: null}
        - {label: from-nhwc, op: permute, reads: [x], attrs: {dims: [0, 3, 1, 2]}, scale: null}
        - {label: from-nwhc, op: permute, reads: [x], attrs: {dims: [0, 3, 2, 1]}, scale: null}
    inputs: {x: {shape: [2, 4, 4, 4], fill: {normal: [-1, 1]}}, weight: $weight, scale: $scale}
    graph: [{<<: *step, outputs: [t]}, {name: window, op: $window, inputs: $operands, outputs: [y], attrs: $options}]

  - <<: *graph
    name: rewrites/conv-permuted-then-step
    about: A convolution's result is permuted, and then scaled or shifted. The last axis is the channels only after some permutes.
    matrix: {dims: [[0, 2, 3, 1], [0, 3, 1, 2]], op: [add, mul], scale: [[4], [4, 1, 1]]}
    inputs: {x: *image, weight: *filters, scale: {shape: $scale, fill: *powers}}
    graph:
      - {name: conv, op: conv, inputs: [x, weight], outputs: [t], attrs: {padding: [1]}}
      - {name: move, op: permute, inputs: [t], outputs: [u], attrs: {dims: $dims}}
      - {name: step, op: $op, inputs: [u, scale], outputs: [y]}
