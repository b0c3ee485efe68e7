# The norms' sums: those that leave f16's range, and those too long for 16 bits.
version: 1
define:
  - &fill {normal: [0.5, 1]}
  - &large {normal: [3000, 6000]}
  - &overflow
    about: Sums pass 65,504 though no element or result does, on each path. Catches a sum kept in f16 by the kernel for one layout.
    tags: [strided]
    dtype: f16
  - &gradient-overflow {<<: *overflow, tags: [strided, training]}
  - &row {shape: [64], fill: *fill}
  - &wide-row {<<: *row, dtype: f32}
  - &rows {shape: [6, 64], fill: *large, view: $view, offset: $offset}
  - &row-dy {shape: [6, 64], fill: {normal: [14000, 8000]}}
  - &row-views {view: [{label: dense, view: null, offset: 0}, {label: misaligned, view: null, offset: 1}, {label: transposed, view: transposed, offset: 0}]}
  - &channel {shape: [6], dtype: $weights, fill: *fill}
  - &images {shape: [2, 6, 8, 8], fill: *large, strides: $strides, overwrite: {at: &top [all, all, [0, 2]], fill: {normal: [20000, 4000]}}}
  - &image-dy {shape: [2, 6, 8, 8], fill: {normal: [2000, 4000]}, layout: $layout, overwrite: {at: *top, fill: {normal: [16000, 4000]}}}
  - &formats [{label: dense, strides: null}, {label: channels-last, strides: [384, 1, 48, 6]}, {label: transposed, strides: [384, 64, 1, 8]}]
  - &forward-formats {x: *formats, weights: [null, f32]}
  - &gradient-formats {x: *formats, layout: [null, channels_last], weights: [f32]}

  - &alike
    about: Very many terms of one sign and size. Catches partial sums in 16 bits, which stop growing even when shared among many blocks.
    tier: huge
    tags: [training]
    dtype: [f16, bf16]
  # Each column, or channel, has one sign. dy is small, so that its sum fits f16.
  - &steady {normal: [0.2, 0.02]}
  - &tall-dy {shape: [100003, 4], fill: *steady, overwrite: {at: [all, 3], fill: {normal: [0.5, 0.02]}}}
  - &tall {shape: [100003, 4], fill: {normal: [1, 0.1]}, overwrite: {at: [all, [1, 3]], fill: {normal: [-1, 0.1]}}}
  - &four {shape: [4], fill: *fill}
  - &many-dy {shape: [2, 2, 50001], fill: *steady, overwrite: {at: &first [all, all, [0, 20000]], fill: {normal: [0.8, 0.02]}}}
  - &many {shape: [2, 2, 50001], fill: {normal: [1, 0.3]}, overwrite: {at: *first, fill: {normal: [2, 0.3]}}}
  - &two {shape: [2], fill: *fill}

  - &remainder
    about: Tens of thousands of rows in f32, the last of which weighs most. Catches rows left over from the blocks of a sum, which 16 bits would hide.
    tier: huge
    tags: [training]
    dtype: f32
    matrix: {rows: [12007, 24001, 40009, 70001]}
  - &last-dy {shape: [$rows, 4], fill: *fill, overwrite: {at: [-1], fill: {normal: [100, 30]}}}
  - &last {shape: [$rows, 4], fill: {normal: [2, 1]}, overwrite: {at: [all, [1, 3]], fill: {normal: [-2, 1]}}}
cases:
  - {<<: *overflow, name: rms_norm/sums-past-f16, op: rms_norm, matrix: *row-views, inputs: {x: *rows, weight: *row}}
  - {<<: *overflow, name: add_rms_norm/sums-past-f16, op: add_rms_norm, matrix: *row-views, inputs: {x: *rows, residual: *rows, weight: *row}}
  - {<<: *overflow, name: layer_norm/sums-past-f16, op: layer_norm, matrix: *row-views, inputs: {x: *rows, weight: *row, bias: *row}}
  - {<<: *overflow, name: group_norm/sums-past-f16, op: group_norm, matrix: *forward-formats, inputs: {x: *images, weight: *channel}, attrs: {groups: 2}}
  - {<<: *overflow, name: batch_norm/sums-past-f16, op: batch_norm, matrix: *forward-formats, inputs: {x: *images, weight: *channel}}
  - &rows-gradient
    <<: *gradient-overflow
    name: rms_norm_backward/sums-past-f16
    op: rms_norm_backward
    matrix: *row-views
    inputs: {dy: *row-dy, x: *rows, weight: *wide-row}
  - {<<: *rows-gradient, name: layer_norm_backward/sums-past-f16, op: layer_norm_backward}
  - <<: *rows-gradient
    name: add_rms_norm_backward/sums-past-f16
    op: add_rms_norm_backward
    inputs: {dy: *row-dy, dtotal: {shape: [6, 64]}, total: *rows, weight: *wide-row}
  - &images-gradient
    <<: *gradient-overflow
    name: batch_norm_backward/sums-past-f16
    op: batch_norm_backward
    matrix: *gradient-formats
    inputs: {dy: *image-dy, x: *images, weight: *channel}
  - {<<: *images-gradient, name: group_norm_backward/sums-past-f16, op: group_norm_backward, attrs: {groups: 2}}
  - <<: *gradient-overflow
    name: weight_norm_backward/sums-past-f16
    op: weight_norm_backward
    matrix: {kept: [{dim: 0, g: [24, 1]}, {dim: 1, g: [1, 40]}], view: [contiguous, transposed]}
    inputs:
      dw: {shape: [24, 40], fill: {normal: [50, 100]}}
      v: {shape: [24, 40], fill: {normal: [20000, 8000]}, view: $view}
      g: {shape: $g, fill: {uniform: [1000, 4000]}}
    attrs: {dim: $dim}

  - {<<: *alike, name: rms_norm_backward/like-terms, op: rms_norm_backward, inputs: {dy: *tall-dy, x: *tall, weight: *four}}
  - {<<: *alike, name: add_rms_norm_backward/like-terms, op: add_rms_norm_backward, inputs: {dy: *tall-dy, dtotal: *tall-dy, total: *tall, weight: *four}}
  - {<<: *alike, name: layer_norm_backward/like-terms, op: layer_norm_backward, inputs: {dy: *tall-dy, x: *tall, weight: *four}}
  - {<<: *alike, name: group_norm_backward/like-terms, op: group_norm_backward, inputs: {dy: *many-dy, x: *many, weight: *two}, attrs: {groups: 2}}
  - {<<: *alike, name: batch_norm_backward/like-terms, op: batch_norm_backward, inputs: {dy: *many-dy, x: *many, weight: *two}}
  - {<<: *alike, name: weight_norm_backward/like-terms, op: weight_norm_backward, inputs: {dw: *many-dy, v: *many, g: {shape: [2], fill: {constant: 300}}}}

  - {<<: *remainder, name: rms_norm_backward/last-rows, op: rms_norm_backward, inputs: {dy: *last-dy, x: *last, weight: *four}}
  - {<<: *remainder, name: add_rms_norm_backward/last-rows, op: add_rms_norm_backward, inputs: {dy: *last-dy, dtotal: *last, total: *last, weight: *four}}
  - {<<: *remainder, name: layer_norm_backward/last-rows, op: layer_norm_backward, inputs: {dy: *last-dy, x: *last, weight: *four}}
