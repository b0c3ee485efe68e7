version: 1
define:
  - &model {about: Layers of real models at their real sizes. Catches algorithms that only large sizes select., tags: [model, vision], tier: huge}
  - &pools
    <<: *model
    dtype: $type
    matrix: {format: [{type: f32, layout: row}, {type: f16, layout: channels_last}]}
    inputs: {x: {shape: [16, 64, 112, 112], layout: $layout}}
    attrs: {kernel_size: [3], stride: [2], padding: [1]}
  - &far
    about: A small input has a huge stride between its images. Catches offsets that are computed in 32 bits.
    tags: [far_offsets]
    tier: huge
    dtype: f16
  - &images {shape: [5, 8, 4, 4], strides: [1073741888, 16, 4, 1], fill: {exact: 3}}
  - &planes {shape: [2, 5, 4, 4], strides: [16, 1073741888, 4, 1], fill: {exact: 3}}
  - &filters {shape: [5, 5, 2, 2], strides: [1073741888, 4, 2, 1], fill: {exact: 3}}
  - &far_channels {<<: *far, about: Small inputs have a huge stride between channels. Catches offsets within an image or a weight in 32 bits.}
cases:
  - <<: *model
    name: conv/model
    op: conv
    dtype: $type
    matrix:
      layer:
        - {label: stem, type: f16, x: [8, 3, 224, 224], w: [64, 3, 7, 7], layout: channels_last, attrs: {stride: [2], padding: [3]}}
        - {label: diffusion, type: bf16, x: [2, 320, 64, 64], w: [320, 320, 3, 3], layout: channels_last, attrs: {padding: [1]}}
        - {label: causal, type: bf16, x: [1, 4096, 2048], w: [4096, 1, 4], layout: row, attrs: {padding: [3], groups: 4096}}
    inputs: {x: {shape: $x, layout: $layout}, weight: {shape: $w, layout: $layout}}
    attrs: $attrs

  - <<: *model
    name: conv/model-fast-algorithms
    about: Layers of real sizes for which libraries choose Winograd or FFT kernels.
    tags: [model, vision, convention, direct_convolution]
    op: conv
    dtype: f32
    matrix:
      layer:
        - {label: 3x3-64, x: [32, 64, 56, 56], w: [64, 64, 3, 3], attrs: {padding: [1]}}
        - {label: 3x3-256, x: [32, 256, 14, 14], w: [256, 256, 3, 3], attrs: {padding: [1]}}
        - {label: 5x5-128, x: [32, 128, 28, 28], w: [128, 128, 5, 5], attrs: {padding: [2]}}
    inputs: {x: {shape: $x}, weight: {shape: $w}}
    attrs: $attrs

  - <<: *model
    name: conv_transpose/model
    op: conv_transpose
    dtype: $type
    matrix:
      layer:
        - {label: decoder, type: f16, x: [4, 256, 32, 32], w: [256, 128, 4, 4], layout: channels_last, attrs: {stride: [2], padding: [1]}}
        - {label: vocoder, type: f32, x: [1, 512, 800], w: [512, 256, 16], layout: row, attrs: {stride: [8], padding: [4]}}
    inputs: {x: {shape: $x, layout: $layout}, weight: {shape: $w, layout: $layout}}
    attrs: $attrs

  - {<<: *pools, name: max_pool/model, op: max_pool}
  - {<<: *pools, name: avg_pool/model, op: avg_pool}

  - {<<: *far, name: conv/far-offsets, op: conv, inputs: &operands {x: *images, weight: {shape: [8, 8, 2, 2], fill: {exact: 3}}}, attrs: {stride: [2]}}
  - {<<: *far, name: conv_transpose/far-offsets, op: conv_transpose, inputs: *operands, attrs: {stride: [2]}}
  - {<<: *far, name: max_pool/far-offsets, op: max_pool, inputs: {x: *images}, attrs: {kernel_size: [2]}}
  - {<<: *far, name: avg_pool/far-offsets, op: avg_pool, inputs: {x: *images}, attrs: {kernel_size: [2]}}

  - {<<: *far_channels, name: conv/far-channels, op: conv, inputs: {x: *planes, weight: *filters}, attrs: {stride: [2]}}
  - {<<: *far_channels, name: conv_transpose/far-channels, op: conv_transpose, inputs: {x: *planes, weight: *filters}, attrs: {stride: [2]}}
  - {<<: *far_channels, name: max_pool/far-channels, op: max_pool, inputs: {x: *planes}, attrs: {kernel_size: [2]}}
  - {<<: *far_channels, name: avg_pool/far-channels, op: avg_pool, inputs: {x: *planes}, attrs: {kernel_size: [2]}}
