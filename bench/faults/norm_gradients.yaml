# A witness for each fault of norm_gradients.py: it passes with no fault, and fails with the one it is named for.
version: 1
cases:
  - name: rms_norm_backward/shared_strides
    op: rms_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [4, 16], view: transposed}
      x: {shape: [4, 16]}
      weight: {shape: [16]}

  - name: rms_norm_backward/strided_weight
    op: rms_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [4, 16]}
      x: {shape: [4, 16]}
      weight: {shape: [16], view: stepped}

  - name: rms_norm_backward/no_offset
    op: rms_norm_backward
    dtype: bf16
    inputs:
      dy: {shape: [4, 16]}
      x: {shape: [4, 16]}
      weight: {shape: [16]}
    attrs: {weight_offset: 1}

  - name: rms_norm_backward/narrow_partial_sums
    op: rms_norm_backward
    dtype: bf16
    inputs:
      dy: {shape: [65536, 4], fill: {constant: 0.75}}
      x: {shape: [65536, 4], fill: {normal: [1, 0.1]}}
      weight: {shape: [4]}

  - name: add_rms_norm_backward/shared_strides
    op: add_rms_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [4, 16]}
      dtotal: {shape: [4, 16], view: broadcast_first}
      total: {shape: [4, 16]}
      weight: {shape: [16]}

  - name: add_rms_norm_backward/column_stride
    op: add_rms_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [4, 16]}
      dtotal: {shape: [4, 16]}
      total: {shape: [4, 16], view: stepped}
      weight: {shape: [16]}

  - name: add_rms_norm_backward/row_blocks
    op: add_rms_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [32775, 8]}
      dtotal: {shape: [32775, 8]}
      total: {shape: [32775, 8]}
      weight: {shape: [8]}

  - name: add_rms_norm_backward/int32_offsets
    op: add_rms_norm_backward
    dtype: bf16
    inputs:
      dy: {shape: [2, 16]}
      dtotal: {shape: [2, 16]}
      total: {shape: [2, 16], strides: [2147483648, 1]}
      weight: {shape: [16]}

  - name: layer_norm_backward/first_axis_rows
    op: layer_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 3, 16]}
      x: {shape: [2, 3, 16]}
      weight: {shape: [16]}

  - name: layer_norm_backward/two_stage_sum
    op: layer_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [65700, 4]}
      x: {shape: [65700, 4]}
      weight: {shape: [4]}

  - name: layer_norm_backward/expanded_dweight
    op: layer_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [1, 1], fill: {constant: 1}}
      x: {shape: [1, 1], fill: {constant: 1000000}}
      weight: {shape: [1]}

  - name: layer_norm_backward/one_pass_variance
    op: layer_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [8, 16]}
      x: {shape: [8, 16], fill: {normal: [1450, 0.5]}}
      weight: {shape: [16]}

  - name: group_norm_backward/wave64
    op: group_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [129, 4, 3]}
      x: {shape: [129, 4, 3]}
      weight: {shape: [4]}
    attrs: {groups: 2}

  - name: group_norm_backward/mixed_formats
    op: group_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 4, 3, 5]}
      x: {shape: [2, 4, 3, 5], strides: [60, 1, 20, 4]}
      weight: {shape: [4]}
    attrs: {groups: 2}

  - name: group_norm_backward/last_axis_space
    op: group_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 4, 3, 5]}
      x: {shape: [2, 4, 3, 5]}
      weight: {shape: [4]}
    attrs: {groups: 2}

  - name: group_norm_backward/group_index
    op: group_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 8, 5]}
      x: {shape: [2, 8, 5]}
      weight: {shape: [8]}
    attrs: {groups: 2}

  - name: batch_norm_backward/mixed_formats
    op: batch_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 4, 3, 5], strides: [60, 1, 20, 4]}
      x: {shape: [2, 4, 3, 5]}
      weight: {shape: [4]}

  - name: batch_norm_backward/f16_sum
    op: batch_norm_backward
    dtype: f16
    inputs:
      dy: {shape: [2, 2, 64, 64], strides: [8192, 1, 128, 2], overwrite: [{at: [0], fill: {normal: [20, 5]}}]}
      x: {shape: [2, 2, 64, 64], overwrite: [{at: [0], fill: {normal: [2, 1]}}]}
      weight: {shape: [2], dtype: f32}

  - name: batch_norm_backward/middle_sizes
    op: batch_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 2, 20, 20]}
      x: {shape: [2, 2, 20, 20]}
      weight: {shape: [2]}

  - name: weight_norm_backward/dense_dw
    op: weight_norm_backward
    dtype: f32
    inputs:
      dw: {shape: [4, 6], view: transposed}
      v: {shape: [4, 6]}
      g: {shape: [4, 1]}

  - name: weight_norm_backward/f16_norm
    op: weight_norm_backward
    dtype: f16
    inputs:
      dw: {shape: [2, 16]}
      v: {shape: [2, 16], fill: {constant: 30000}}
      g: {shape: [2, 1]}

  - name: weight_norm_backward/middle_axis
    op: weight_norm_backward
    dtype: f32
    inputs:
      dw: {shape: [2, 3, 4]}
      v: {shape: [2, 3, 4]}
      g: {shape: [1, 3, 1]}
    attrs: {dim: 1}

  - name: weight_norm_backward/minus_one
    op: weight_norm_backward
    dtype: f32
    inputs:
      dw: {shape: [4, 6]}
      v: {shape: [4, 6]}
      g: {shape: [1, 6]}
    attrs: {dim: -1}
