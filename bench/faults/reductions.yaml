# A witness for each fault of reductions.py, under the fault's name.
version: 1
cases:
  - name: embedding/row_offset_wraps
    op: embedding
    dtype: f16
    inputs:
      indices: {shape: [2], dtype: s32, values: [0, 2]}
      weight: {shape: [3, 8], strides: [1073741824, 1]}
  - name: embedding/wide_rows_cut
    op: embedding
    dtype: f16
    inputs:
      indices: {shape: [3300], dtype: s64, fill: {range: [0, 5]}}
      weight: {shape: [5, 1028]}
  - name: embedding/index_as_bf16
    op: embedding
    dtype: bf16
    inputs:
      indices: {shape: [16], dtype: s64, fill: {range: [0, 1000]}}
      weight: {shape: [1000, 8]}
  - name: embedding/index_strides_ignored
    op: embedding
    dtype: f32
    inputs:
      indices: {shape: [3, 5], dtype: s64, fill: {range: [0, 50]}, view: transposed}
      weight: {shape: [50, 8]}
  - name: gather/one_column_index
    op: gather
    dtype: f32
    inputs:
      x: {shape: [5, 5]}
      index: {shape: [5, 1], dtype: s64, fill: {range: [0, 5]}}
    attrs: {dim: 0}
  - name: gather/expanded_index_batch
    op: gather
    dtype: f32
    inputs:
      x: {shape: [3, 5, 4]}
      index: {shape: [3, 1, 4], dtype: s64, fill: {range: [0, 5]}, view: broadcast_last}
    attrs: {dim: -2}
  - name: gather/large_index_accepted
    op: gather
    dtype: f32
    inputs:
      x: {shape: [8, 8]}
      index: {shape: [100, 8], dtype: s64, fill: {range: [0, 8]}}
    attrs: {dim: 1}
    expect: {error: true}
  - name: gather/index_pitch
    op: gather
    dtype: f32
    inputs:
      x: {shape: [3, 5, 6]}
      index: {shape: [3, 2, 4], dtype: s64, fill: {range: [0, 6]}}
    attrs: {dim: 2}
  - name: scatter_add/src_strides_ignored
    op: scatter_add
    dtype: f32
    inputs:
      x: {shape: [3, 4]}
      index: {shape: [5, 4], dtype: s64, fill: {range: [0, 3]}}
      src: {shape: [5, 4], view: transposed}
  - name: scatter_add/src_pitch
    op: scatter_add
    dtype: f32
    inputs:
      x: {shape: [3, 4]}
      index: {shape: [5, 4], dtype: s64, fill: {range: [0, 3]}}
      src: {shape: [5, 6]}
  - name: scatter_add/index_zero_once
    op: scatter_add
    dtype: f32
    inputs:
      x: {shape: [4]}
      index: {shape: [4], dtype: s64, values: [0, 0, 2, 3]}
      src: {shape: [4]}
  - name: scatter_add/offset_in_16_bits
    op: scatter_add
    dtype: f16
    inputs:
      x: {shape: [300, 256]}
      index: {shape: [2, 256], dtype: s64, fill: {range: [0, 300]}}
      src: {shape: [2, 256]}
  - name: scatter_add/small_index_refused
    op: scatter_add
    dtype: f32
    inputs:
      x: {shape: [4, 4]}
      index: {shape: [2, 2], dtype: s64, fill: {range: [0, 4]}}
      src: {shape: [2, 2]}
  - name: cumsum/narrow_running_sum
    op: cumsum
    dtype: f16
    inputs:
      x: {shape: [8192], fill: {uniform: [0, 1]}}
  - name: cumsum/infinity_clamped
    op: cumsum
    dtype: f32
    inputs:
      x: {shape: [4], values: [1, .inf, 2, 3]}
  - name: cumsum/negative_axis_refused
    op: cumsum
    dtype: f32
    inputs:
      x: {shape: [10, 2]}
    attrs: {dim: -1}
  - name: cumsum/two_levels
    op: cumsum
    dtype: f32
    inputs:
      x: {shape: [1049600], fill: {choice: [0, 1]}}
  - name: sum/narrow_partial_sums
    op: sum
    dtype: f16
    inputs:
      x: {shape: [2, 65536], fill: {uniform: [0, 1]}}
    attrs: {dim: [1]}
  - name: sum/compensated_infinity
    op: sum
    dtype: f32
    inputs:
      x: {shape: [3], values: [1, .inf, 0]}
  - name: sum/outer_axes_not_advanced
    op: sum
    dtype: f32
    inputs:
      x: {shape: [3, 2, 3, 3, 3, 3]}
    attrs: {dim: [0, 1, 3, 4, 5]}
  - name: sum/column_step
    op: sum
    dtype: f16
    inputs:
      x: {shape: [16, 128]}
    attrs: {dim: [0]}
  - name: mean/empty_is_zero
    op: mean
    dtype: f32
    inputs:
      x: {shape: [2, 0, 4]}
  - name: mean/narrow_total
    op: mean
    dtype: f16
    inputs:
      x: {shape: [2, 1024], fill: {uniform: [50, 150]}}
    attrs: {dim: [1]}
  - name: mean/narrow_count
    op: mean
    dtype: f16
    inputs:
      x: {shape: [256, 256], fill: {uniform: [0, 1]}}
  - name: mean/compensated_infinity
    op: mean
    dtype: f32
    inputs:
      x: {shape: [2], values: [.inf, .inf]}
  - name: max/nan_dropped
    op: max
    dtype: f32
    inputs:
      x: {shape: [2, 2], values: [1, .nan, 2, 2]}
  - name: max/finite_start
    op: max
    dtype: f32
    inputs:
      x: {shape: [2], values: [-.inf, -.inf]}
  - name: max/zero_tail
    op: max
    dtype: f16
    inputs:
      x: {shape: [3, 21], fill: {uniform: [-9, -1]}}
    attrs: {dim: [-1]}
  - name: max/empty_accepted
    op: max
    dtype: f32
    inputs:
      x: {shape: [3, 0]}
    attrs: {dim: [1]}
    expect: {error: true}
