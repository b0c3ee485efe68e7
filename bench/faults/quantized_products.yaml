# A witness for each fault of quantized_products.py, under the fault's name.
version: 1
cases:
  - name: scaled_mm/scale_applied_twice
    op: scaled_mm
    inputs:
      a: {shape: [256, 128], dtype: f8e4m3}
      b: {shape: [128, 128], dtype: f8e4m3}
      a_scale: {shape: [2, 1], dtype: f32, values: [2, 4]}
      b_scale: {shape: [2, 1], dtype: f32, fill: {uniform: [0.25, 2]}}
    attrs: {a_block: [128, 128], b_block: [64, 128]}
  - name: scaled_mm/ragged_tile_scales
    op: scaled_mm
    inputs:
      a: {shape: [192, 256], dtype: f8e4m3}
      b: {shape: [16, 256], dtype: f8e4m3}
      a_scale: {shape: [192, 2], dtype: f32, fill: {uniform: [0.25, 2]}}
      b_scale: {shape: [1, 2], dtype: f32, fill: {uniform: [0.25, 2]}}
    attrs: {a_block: [1, 128], b_block: [128, 128]}
  - name: scaled_mm/swizzled_scale_index
    op: scaled_mm
    inputs:
      a: {shape: [256, 128], dtype: f8e4m3}
      b: {shape: [256, 128], dtype: f8e4m3}
      a_scale: {shape: [2, 1], dtype: f32, fill: {uniform: [0.25, 2]}}
      b_scale: {shape: [2, 1], dtype: f32, fill: {uniform: [0.25, 2]}}
    attrs: {a_block: [128, 128], b_block: [128, 128]}
  - name: scaled_mm/bias_lost
    op: scaled_mm
    inputs:
      a: {shape: [8, 96], dtype: f8e4m3}
      b: {shape: [16, 96], dtype: f8e4m3}
      a_scale: {shape: [8, 3], dtype: f8e8m0, fill: {uniform: [0.25, 2]}, layout: 128x4}
      b_scale: {shape: [16, 3], dtype: f8e8m0, fill: {uniform: [0.25, 2]}, layout: 128x4}
      bias: {shape: [16], dtype: bf16}
    attrs: {a_block: [1, 32], b_block: [1, 32]}
  - name: scaled_mm/few_rows_refused
    op: scaled_mm
    inputs:
      a: {shape: [3, 128], dtype: f8e4m3}
      b: {shape: [16, 128], dtype: f8e4m3}
      a_scale: {shape: [3, 1], dtype: f32, fill: {uniform: [0.25, 2]}}
      b_scale: {shape: [1, 1], dtype: f32, fill: {uniform: [0.25, 2]}}
    attrs: {a_block: [1, 128], b_block: [128, 128]}
  - name: scaled_mm/scale_strides_ignored
    op: scaled_mm
    inputs:
      a: {shape: [4, 256], dtype: f8e4m3}
      b: {shape: [16, 256], dtype: f8e4m3}
      a_scale: {shape: [4, 2], dtype: f32, fill: {uniform: [0.25, 2]}, view: transposed}
      b_scale: {shape: [1, 2], dtype: f32, fill: {uniform: [0.25, 2]}}
    attrs: {a_block: [1, 128], b_block: [128, 128]}
  - name: int4_gemm/zero_point_wraps
    op: int4_gemm
    dtype: f16
    inputs:
      a: {shape: [2, 128]}
      packed: {shape: [128, 8], dtype: s32}
      scales: {shape: [2, 64], fill: {uniform: [0.01, 0.1]}}
      zeros: {shape: [2, 8], dtype: s32}
    attrs: {group: 64, packing: awq}
  - name: int4_gemm/small_group_zeros
    op: int4_gemm
    dtype: f16
    inputs:
      a: {shape: [2, 128]}
      packed: {shape: [16, 16], dtype: s32}
      scales: {shape: [4, 16], fill: {uniform: [0.01, 0.1]}}
      zeros: {shape: [4, 2], dtype: s32}
    attrs: {group: 32, packing: gptq_v2}
  - name: int4_gemm/whole_axis_refused
    op: int4_gemm
    dtype: f16
    inputs:
      a: {shape: [2, 64]}
      packed: {shape: [64, 2], dtype: s32}
      scales: {shape: [1, 16], fill: {uniform: [0.01, 0.1]}}
    attrs: {group: -1, packing: awq}
  - name: int4_gemm/later_column_zeros
    op: int4_gemm
    dtype: f16
    inputs:
      a: {shape: [33, 128]}
      packed: {shape: [16, 256], dtype: s32}
      scales: {shape: [1, 256], fill: {uniform: [0.01, 0.1]}}
      zeros: {shape: [1, 32], dtype: s32}
    attrs: {group: 128, packing: gptq}
  - name: int4_gemm/long_group_cut
    op: int4_gemm
    dtype: bf16
    inputs:
      a: {shape: [2, 4096]}
      packed: {shape: [512, 8], dtype: s32}
      scales: {shape: [1, 8], fill: {uniform: [0.01, 0.1]}}
    attrs: {group: -1, packing: gptq}
