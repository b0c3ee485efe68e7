# The norms at real models' sizes, and with offsets past 2^31 and 2^32. The far stride is 2^30 + 64.
version: 1
define:
  - &fill {normal: [0.5, 1]}
  - &x {shape: $shape, layout: $layout, fill: *fill}
  - &weight {shape: [$n], dtype: $weights, fill: *fill}
  - &model {about: A real model's sizes. Catches a path that only large tensors take., tier: huge, dtype: $dtype}
  - &rows
    <<: *model
    tags: [model, prefill]
    matrix:
      size:
        - {label: deepseek-v3, dtype: bf16, shape: [4096, 7168], n: 7168, weights: null, layout: null}
        - {label: qwen3-query-heads, dtype: bf16, shape: [4096, 32, 128], n: 128, weights: null, layout: null}
        - {label: vit-large, dtype: f16, shape: [64, 257, 1024], n: 1024, weights: f32, layout: null}
  # The gradients of the weights are sums of terms that cancel, unless x and dy are both high in one part.
  - &high {shape: $shape, layout: $layout, fill: *fill, overwrite: {at: $part, fill: {normal: [4, 1]}}}
  - &row-gradients
    <<: *model
    tags: [model, training]
    matrix:
      size:
        - {label: llama-3-8b, dtype: bf16, shape: [4096, 4096], n: 4096, weights: null, layout: null, part: [[0, 1024], [0, 2048]]}
        - {label: gpt-2, dtype: f32, shape: [8192, 768], n: 768, weights: null, layout: null, part: [[0, 1024], [0, 384]]}
  - &images
    <<: *model
    tags: [model, vision]
    matrix:
      size:
        - {label: diffusion-unet, dtype: f16, shape: [2, 320, 128, 128], n: 320, weights: f32, layout: channels_last, part: [all, all, [0, 32]]}
        - {label: resnet-50, dtype: bf16, shape: [16, 64, 112, 112], n: 64, weights: f32, layout: null, part: [all, all, [0, 28]]}
  - &image-gradients {<<: *images, tags: [model, vision, training]}

  - &far {shape: [5, 4, 16], fill: *fill, strides: $strides, offset: $offset}
  - &near {shape: [5, 4, 16], fill: *fill}
  - &row {shape: [16]}
  - &channel {shape: [4]}
  - &offsets
    about: A small input has a huge stride or starting offset. Catches offsets that are computed in 32 bits.
    tags: [far_offsets]
    tier: huge
    dtype: f16
    matrix: {place: &places [{label: rows, strides: [1073741888, 16, 1], offset: 0}, {label: start, strides: null, offset: 4294967360}]}
  - &either {<<: *offsets, matrix: {place: *places, far: [{label: first, a: *far, b: *near}, {label: second, a: *near, b: *far}]}}
  - &gradient-offsets {<<: *either, tags: [far_offsets, training]}

  - &column {shape: [8388617, 1], fill: *fill}
  - &one {shape: [1], fill: {constant: 1.5}}
  - &threads
    about: Over 2^23 rows. Catches a count of threads that wraps at 2^32, where each row has a block of 512.
    tags: [model]
    tier: huge
    dtype: f32
    attrs: {eps: 0.5}
cases:
  - {<<: *rows, name: rms_norm/model, op: rms_norm, inputs: {x: *x, weight: *weight}}
  - {<<: *rows, name: add_rms_norm/model, op: add_rms_norm, inputs: {x: *x, residual: *x, weight: *weight}}
  - {<<: *rows, name: layer_norm/model, op: layer_norm, inputs: {x: *x, weight: *weight, bias: *weight}}
  - {<<: *images, name: group_norm/model, op: group_norm, inputs: {x: *high, weight: *weight, bias: *weight}, attrs: {groups: 32}}
  - {<<: *images, name: batch_norm/model, op: batch_norm, inputs: {x: *high, weight: *weight, bias: *weight}}
  - {<<: *row-gradients, name: rms_norm_backward/model, op: rms_norm_backward, inputs: {dy: *high, x: *high, weight: *weight}}
  - {<<: *row-gradients, name: add_rms_norm_backward/model, op: add_rms_norm_backward, inputs: {dy: *high, dtotal: *x, total: *high, weight: *weight}}
  - {<<: *row-gradients, name: layer_norm_backward/model, op: layer_norm_backward, inputs: {dy: *high, x: *high, weight: *weight}}
  - {<<: *image-gradients, name: group_norm_backward/model, op: group_norm_backward, inputs: {dy: *high, x: *high, weight: *weight}, attrs: {groups: 32}}
  - {<<: *image-gradients, name: batch_norm_backward/model, op: batch_norm_backward, inputs: {dy: *high, x: *high, weight: *weight}}
  - <<: *model
    name: weight_norm_backward/model
    op: weight_norm_backward
    tags: [model, training]
    matrix:
      size: [{label: hifi-gan, dtype: f16, shape: [512, 512, 11], g: [512, 1, 1], dim: 0, layout: null},
             {label: wav2vec2, dtype: f32, shape: [1024, 64, 128], g: [1, 1, 128], dim: 2, layout: null}]
    inputs: {dw: *x, v: *x, g: {shape: $g}}
    attrs: {dim: $dim}

  - {<<: *offsets, name: rms_norm/far-offsets, op: rms_norm, inputs: {x: *far, weight: *row}}
  - {<<: *either, name: add_rms_norm/far-offsets, op: add_rms_norm, inputs: {x: $a, residual: $b, weight: *row}}
  - {<<: *offsets, name: layer_norm/far-offsets, op: layer_norm, inputs: {x: *far, weight: *row, bias: *row}}
  - {<<: *offsets, name: group_norm/far-offsets, op: group_norm, inputs: {x: *far, weight: *channel}, attrs: {groups: 2}}
  - {<<: *offsets, name: batch_norm/far-offsets, op: batch_norm, inputs: {x: *far, weight: *channel}}
  - {<<: *gradient-offsets, name: rms_norm_backward/far-offsets, op: rms_norm_backward, inputs: {dy: $a, x: $b, weight: *row}}
  - {<<: *gradient-offsets, name: layer_norm_backward/far-offsets, op: layer_norm_backward, inputs: {dy: $a, x: $b}}
  - {<<: *gradient-offsets, name: group_norm_backward/far-offsets, op: group_norm_backward, inputs: {dy: $a, x: $b}, attrs: {groups: 2}}
  - {<<: *gradient-offsets, name: batch_norm_backward/far-offsets, op: batch_norm_backward, inputs: {dy: $a, x: $b}}
  - {<<: *gradient-offsets, name: weight_norm_backward/far-offsets, op: weight_norm_backward, inputs: {dw: $a, v: $b, g: {shape: [5, 1, 1]}}}
  - <<: *gradient-offsets
    name: add_rms_norm_backward/far-offsets
    op: add_rms_norm_backward
    matrix:
      place: *places
      far: [{label: dy, a: *far, b: *near, c: *near}, {label: dtotal, a: *near, b: *far, c: *near}, {label: total, a: *near, b: *near, c: *far}]
    inputs: {dy: $a, dtotal: $b, total: $c, weight: *row}

  - {<<: *threads, name: rms_norm/millions-of-rows, op: rms_norm, inputs: {x: *column, weight: *one}}
  - {<<: *threads, name: add_rms_norm/millions-of-rows, op: add_rms_norm, inputs: {x: *column, residual: *column, weight: *one}}
  - {<<: *threads, name: layer_norm/millions-of-rows, op: layer_norm, inputs: {x: *column, weight: *one, bias: *one}}
  - {<<: *threads, name: rms_norm_backward/millions-of-rows, op: rms_norm_backward, tags: [model, training], inputs: {dy: *column, x: *column}}
