# A witness for each fault of convolution.py, under the fault's name.
version: 1
cases:
  - name: conv/depthwise_dilation_skipped
    op: conv
    dtype: f32
    inputs:
      x: {shape: [1, 4, 5, 5]}
      weight: {shape: [4, 1, 3, 3]}
    attrs: {padding: [2], dilation: [2], groups: 4}
  - name: conv/depthwise_one_padding
    op: conv
    dtype: f32
    inputs:
      x: {shape: [1, 4, 6, 7]}
      weight: {shape: [4, 1, 3, 5]}
    attrs: {padding: [1, 2], groups: 4}
  - name: conv/weight_strides_ignored
    op: conv
    dtype: f32
    inputs:
      x: {shape: [1, 4, 6, 6]}
      weight: {shape: [3, 4, 3, 3], strides: [108, 27, 3, 1]}
  - name: conv/bias_stride_ignored
    op: conv
    dtype: f32
    inputs:
      x: {shape: [1, 2, 9]}
      weight: {shape: [4, 2, 3]}
      bias: {shape: [4], view: stepped}
  - name: conv/channels_past_65536
    op: conv
    dtype: f32
    inputs:
      x: {shape: [1, 1, 3]}
      weight: {shape: [65537, 1, 3]}
    attrs: {padding: [1]}
  - name: conv_transpose/first_groups_bias
    op: conv_transpose
    dtype: f32
    inputs:
      x: {shape: [1, 4, 5]}
      weight: {shape: [4, 3, 3]}
      bias: {shape: [6]}
    attrs: {groups: 2}
  - name: conv_transpose/output_padding_zeros
    op: conv_transpose
    dtype: f32
    inputs:
      x: {shape: [1, 2, 4, 4]}
      weight: {shape: [2, 3, 3, 3]}
    attrs: {stride: [2], padding: [1], output_padding: [1]}
  - name: conv_transpose/strided_dilation
    op: conv_transpose
    dtype: f32
    inputs:
      x: {shape: [1, 1, 3, 3]}
      weight: {shape: [1, 1, 3, 3]}
    attrs: {stride: [2], padding: [2], dilation: [2]}
  - name: conv_transpose/first_batch_only
    op: conv_transpose
    dtype: f16
    inputs:
      x: {shape: [2, 3, 4, 4]}
      weight: {shape: [3, 2, 2, 2]}
    attrs: {stride: [2]}
  - name: max_pool/window_outside
    op: max_pool
    dtype: f32
    inputs:
      x: {shape: [1, 1, 6, 7]}
    attrs: {kernel_size: [1], stride: [2], ceil_mode: true}
  - name: max_pool/ceiling_twice
    op: max_pool
    dtype: f32
    inputs:
      x: {shape: [1, 2, 9, 9]}
    attrs: {kernel_size: [3], stride: [2], ceil_mode: true}
  - name: max_pool/finite_start
    op: max_pool
    dtype: f32
    inputs:
      x: {shape: [1, 2, 4, 4], overwrite: [{at: [0, 1], fill: {constant: -.inf}}]}
    attrs: {kernel_size: [2]}
  - name: max_pool/channels_last_nan
    op: max_pool
    dtype: f32
    inputs:
      x: {shape: [1, 3, 4, 4], layout: channels_last, overwrite: [{at: [0, 1, 2, 2], fill: {constant: .nan}}]}
    attrs: {kernel_size: [2]}
  - name: avg_pool/overhang_counted
    op: avg_pool
    dtype: f32
    inputs:
      x: {shape: [1, 3, 8, 8]}
    attrs: {kernel_size: [3], stride: [2], padding: [1], ceil_mode: true}
  - name: avg_pool/window_outside
    op: avg_pool
    dtype: f32
    inputs:
      x: {shape: [1, 2, 4, 4]}
    attrs: {kernel_size: [1, 2], stride: [2], padding: [0, 1], ceil_mode: true}
  - name: avg_pool/divisor_axes_reversed
    op: avg_pool
    dtype: f32
    inputs:
      x: {shape: [1, 2, 8, 8]}
    attrs: {kernel_size: [3, 5], stride: [1], padding: [1, 2], count_include_pad: false}
  - name: avg_pool/narrow_total
    op: avg_pool
    dtype: f16
    inputs:
      x: {shape: [1, 2, 32, 32], fill: {uniform: [50, 150]}}
    attrs: {kernel_size: [32]}
