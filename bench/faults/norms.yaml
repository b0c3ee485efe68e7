# A witness for each fault of norms.py: it passes with no fault, and fails with the one it is named for.
version: 1
cases:
  - name: rms_norm/column_stride
    op: rms_norm
    dtype: f32
    inputs:
      x: {shape: [4, 16], view: transposed}

  - name: rms_norm/f16_squares
    op: rms_norm
    dtype: f16
    inputs:
      x: {shape: [4, 64], fill: {normal: [0, 200]}}

  - name: rms_norm/one_row_stride
    op: rms_norm
    dtype: bf16
    inputs:
      x: {shape: [3, 4, 64], view: gapped}
      weight: {shape: [64]}

  - name: rms_norm/int32_offsets
    op: rms_norm
    dtype: bf16
    inputs:
      x: {shape: [2, 64], strides: [2147483648, 1]}

  - name: rms_norm/scales_input
    op: rms_norm
    dtype: f32
    inputs:
      x: {shape: [4, 16]}
      weight: {shape: [16]}

  - name: add_rms_norm/shared_memory
    op: add_rms_norm
    dtype: f16
    inputs:
      x: {shape: [1, 16384]}
      residual: {shape: [1, 16384]}
      weight: {shape: [16384]}

  - name: add_rms_norm/f32_weight
    op: add_rms_norm
    dtype: bf16
    inputs:
      x: {shape: [2, 64]}
      residual: {shape: [2, 64]}
      weight: {shape: [64], dtype: f32}

  - name: add_rms_norm/int32_offsets
    op: add_rms_norm
    dtype: bf16
    inputs:
      x: {shape: [2, 64], strides: [2147483648, 1]}
      residual: {shape: [2, 64]}
      weight: {shape: [64]}

  - name: add_rms_norm/dense_residual
    op: add_rms_norm
    dtype: f16
    inputs:
      x: {shape: [3, 64]}
      residual: {shape: [3, 64], strides: [128, 1]}
      weight: {shape: [64]}

  - name: add_rms_norm/row_alignment
    op: add_rms_norm
    dtype: f16
    inputs:
      x: {shape: [3, 64], strides: [68, 1]}
      residual: {shape: [3, 64]}
      weight: {shape: [64]}

  - name: layer_norm/one_pass_variance
    op: layer_norm
    dtype: f32
    inputs:
      x: {shape: [8, 16], fill: {normal: [1450, 0.5]}}

  - name: layer_norm/thread_count
    op: layer_norm
    dtype: f32
    inputs:
      x: {shape: [8388608, 1]}
      bias: {shape: [1]}

  - name: layer_norm/no_eps
    op: layer_norm
    dtype: f32
    inputs:
      x: {shape: [2, 6], fill: {constant: 2}}

  - name: layer_norm/wide_row_tail
    op: layer_norm
    dtype: f32
    inputs:
      x: {shape: [2, 4128]}

  - name: group_norm/padding_lanes
    op: group_norm
    dtype: f32
    inputs:
      x: {shape: [1, 6, 8, 4]}
    attrs: {groups: 2}

  - name: group_norm/padded_space
    op: group_norm
    dtype: bf16
    inputs:
      x: {shape: [1, 8, 10, 20]}
    attrs: {groups: 2}

  - name: group_norm/channels_last_variance
    op: group_norm
    dtype: f32
    inputs:
      x: {shape: [2, 4, 3, 5], strides: [60, 1, 20, 4], fill: {normal: [1000, 1]}}
    attrs: {groups: 2}

  - name: batch_norm/f16_channels_last
    op: batch_norm
    dtype: f16
    inputs:
      x: {shape: [2, 4, 3, 5], strides: [60, 1, 20, 4]}
      running_mean: {shape: [4]}
      running_var: {shape: [4]}

  - name: batch_norm/ambiguous_format
    op: batch_norm
    dtype: f32
    inputs:
      x: {shape: [1, 2, 3, 1], strides: [6, 1, 2, 1]}
      running_mean: {shape: [2]}
      running_var: {shape: [2]}

  - name: batch_norm/f16_statistics
    op: batch_norm
    dtype: f16
    inputs:
      x: {shape: [2, 4, 3, 5], fill: {normal: [0, 300]}}
      running_mean: {shape: [4], dtype: f32}
      running_var: {shape: [4], dtype: f32, fill: {constant: 90000}}

  - name: batch_norm/f16_variance_sum
    op: batch_norm
    dtype: f16
    inputs:
      x: {shape: [2, 2, 200, 200], view: transposed}

  - name: batch_norm/strided_statistics
    op: batch_norm
    dtype: f32
    inputs:
      x: {shape: [2, 4, 3, 5]}
      running_mean: {shape: [4], view: stepped}
      running_var: {shape: [4], view: stepped}
