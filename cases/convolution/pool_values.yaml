version: 1
define:
  - &max {op: max_pool, tags: [vision], cross: pairwise}
  - &avg {op: avg_pool, tags: [vision], cross: pairwise}
  - &formats [row, channels_last]
  - &paths
    - {label: 1d, x: [2, 8, 12], layout: row, size: [2], one: [1, 1, 5]}
    - {label: 3d, x: [2, 8, 4, 4, 6], layout: row, size: [2], one: [1, 1, 2, 1, 3]}
    - {label: 2x2, x: [2, 64, 4, 6], layout: channels_last, size: [2], one: [1, 1, 2, 3]}
    - {label: whole-image, x: [2, 8, 14, 14], layout: row, size: [14], one: [1, 1, 7, 3]}
    - {label: whole-image-channels-last, x: [2, 64, 7, 7], layout: channels_last, size: [7], one: [1, 1, 4, 3]}
  - &not_finite
    about: A channel and an element that are not finite, in shapes that have kernels of their own. Catches one that drops or spreads them.
    dtype: [f32, f16]
    inputs: {x: {shape: $x, layout: $layout, overwrite: [{at: [0, 2], fill: {constant: $value}}, {at: $one, fill: {constant: $value}}]}}
    attrs: {kernel_size: $size}
cases:
  - <<: *max
    name: max_pool/dilation
    about: Dilated windows that start in the padding. Catches a start that is clamped to 0, which shifts every tap.
    dtype: f32
    matrix:
      window:
        - {size: [3], stride: [1], padding: [1], dilation: [2]}
        - {size: [2, 5], stride: [3, 2], padding: [1, 2], dilation: [4, 3]}
        - {size: [2], stride: [7], padding: [1], dilation: [2]}
      ceil_mode: [false, true]
      layout: *formats
    inputs: {x: {shape: [2, 3, 10, 14], layout: $layout}}
    attrs: {kernel_size: $size, stride: $stride, padding: $padding, dilation: $dilation, ceil_mode: $ceil_mode}

  - <<: *max
    name: max_pool/values
    about: Values that are hard to order. Catches a finite stand-in for -inf, and comparing in less precision.
    dtype: [f32, bf16]
    matrix:
      values:
        - {label: mostly-masked, fill: {choice: [-.inf, -.inf, -.inf, -.inf, -.inf, -3e38]}}
        - {label: infinite, fill: {choice: [-.inf, -1, -0.0, 1, 3e38, .inf]}}
        - {label: far-below-zero, fill: {normal: [-1e35, 1e34]}}
        - {label: last-bits-differ, fill: {uniform: [1, 1.00003]}}
      layout: *formats
    inputs: {x: {shape: [2, 9, 7, 8], layout: $layout, fill: $fill}}
    attrs: {kernel_size: [3], stride: [2], padding: [1]}

  - <<: *max
    name: max_pool/nan
    about: A NaN anywhere in a window is its maximum, as in PyTorch. cuDNN makes that optional.
    tags: [vision, convention, nan_is_largest]
    dtype: [f32, f16]
    matrix: {layout: *formats}
    inputs: {x: {shape: [2, 9, 7, 8], layout: $layout, overwrite: {at: [all, all, 3, 3], fill: {constant: .nan}}}}
    attrs: {kernel_size: [3], stride: [1], padding: [1]}

  - <<: *avg
    name: avg_pool/values
    about: Large windows of one sign, whose sum may pass f16's range. Catches a 16-bit accumulator, and terms that underflow when scaled first.
    dtype: $type
    matrix:
      values:
        - {label: positive-f16, type: f16, fill: {uniform: [0, 1]}}
        - {label: positive-bf16, type: bf16, fill: {uniform: [0, 1]}}
        - {label: large-f16, type: f16, fill: {uniform: [30000, 60000]}}
        - {label: small-f16, type: f16, fill: {uniform: [0, 0.0002]}}
        - {label: large-bf16, type: bf16, fill: {normal: [1e30, 1e30]}}
      layout: *formats
    inputs: {x: {shape: [1, 9, 28, 30], layout: $layout, fill: $fill}}
    attrs: {kernel_size: [28], stride: [1]}

  - <<: *avg
    name: avg_pool/outliers
    about: One element of each image is huge or not finite. Catches a running sum, which carries it into windows that do not hold it.
    dtype: f32
    matrix: {value: [1e30, .inf, .nan], layout: *formats}
    inputs: {x: {shape: [1, 3, 9, 12], layout: $layout, overwrite: {at: [all, all, 2, 2], fill: {constant: $value}}}}
    attrs: {kernel_size: [3], stride: [1], padding: [1]}

  - {<<: [*not_finite, *max], name: max_pool/masked-paths, matrix: {path: *paths, value: [-.inf]}}
  - {<<: [*not_finite, *max], name: max_pool/nan-paths, tags: [vision, convention, nan_is_largest], matrix: {path: *paths, value: [.nan]}}
  - {<<: [*not_finite, *avg], name: avg_pool/not-finite-paths, matrix: {path: *paths, value: [-.inf, .nan]}}
