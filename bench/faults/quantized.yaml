# A witness for each fault of quantized.py, under the fault's name.
version: 1
cases:
  - name: cast/top_binade_saturates
    op: cast
    dtype: f32
    inputs:
      x: {shape: [64], fill: {uniform: [250, 448]}}
    attrs: {dtype: f8e4m3}
  - name: cast/subnormal_rounded_twice
    op: cast
    dtype: f16
    inputs:
      x: {shape: [1024], fill: {uniform: [0, 0.015]}}
    attrs: {dtype: f8e4m3}
  - name: cast/nan_rounded
    op: cast
    dtype: f32
    inputs:
      x: {shape: [262144], fill: bits}
    attrs: {dtype: bf16}
  - name: cast/saturation_gives_nan
    op: cast
    dtype: bf16
    inputs:
      x: {shape: [3], values: [1, 672, 448512]}
    attrs: {dtype: f8e4m3}
  - name: cast/early_overflow
    op: cast
    dtype: f32
    inputs:
      x: {shape: [3], values: [1, 58000, 62000]}
    attrs: {dtype: f8e5m2, overflow: nonfinite}
  - name: quantize/zero_block_nan
    op: quantize
    dtype: bf16
    inputs:
      x: {shape: [3, 256], overwrite: [{at: [1], fill: {constant: 0}}]}
    attrs: {dtype: f8e4m3, block: [1, 128]}
  - name: quantize/row_stride_ignored
    op: quantize
    dtype: f16
    inputs:
      x: {shape: [4, 64], strides: [96, 1]}
    attrs: {dtype: s8, block: [1, -1]}
  - name: quantize/tile_pitch_unpadded
    op: quantize
    dtype: bf16
    inputs:
      x: {shape: [130, 160]}
    attrs: {dtype: f4e2m1, block: [1, 32], scale_dtype: f8e8m0, scale_layout: 128x4}
  - name: quantize/tile_padding_unwritten
    op: quantize
    dtype: bf16
    inputs:
      x: {shape: [5, 64]}
      global_scale: {shape: [], dtype: f32, fill: {constant: 0.01}}
    attrs: {dtype: f4e2m1, block: [1, 16], scale_dtype: f8e4m3, scale_layout: 128x4}
  - name: quantize/unrounded_scale
    op: quantize
    dtype: f16
    inputs:
      x: {shape: [4, 64]}
    attrs: {dtype: f4e2m1, block: [1, 32], scale_dtype: f8e8m0}
  - name: quantize/scale_overflows
    op: quantize
    dtype: bf16
    inputs:
      x: {shape: [4, 32], fill: {normal: [0, 100]}}
      global_scale: {shape: [], dtype: f32, fill: {constant: 0.01}}
    attrs: {dtype: f4e2m1, block: [1, 16], scale_dtype: f8e4m3}
  - name: dequantize/block_from_shapes
    op: dequantize
    inputs:
      codes: {shape: [200, 128], dtype: f8e4m3}
      scale: {shape: [2, 1], dtype: f32, fill: {uniform: [0.25, 2]}}
    attrs: {block: [128, 128], out_dtype: bf16}
  - name: dequantize/scale_narrowed
    op: dequantize
    inputs:
      codes: {shape: [4, 64], dtype: f8e5m2, fill: {normal: [0, 10000]}}
      scale: {shape: [4, 1], dtype: f32, fill: {uniform: [1e-8, 1e-7]}}
    attrs: {block: [1, -1], out_dtype: f16}
  - name: dequantize/scale_strides_ignored
    op: dequantize
    inputs:
      codes: {shape: [4, 384], dtype: f8e4m3}
      scale: {shape: [4, 3], dtype: f32, fill: {uniform: [0.25, 2]}, view: transposed}
    attrs: {block: [1, 128], out_dtype: bf16}
  - name: dequantize/one_column_refused
    op: dequantize
    inputs:
      codes: {shape: [256, 128], dtype: f8e4m3}
      scale: {shape: [2, 1], dtype: f32, fill: {uniform: [0.25, 2]}}
    attrs: {block: [128, 128], out_dtype: bf16}
  - name: dequantize/least_scale_zero
    op: dequantize
    inputs:
      codes: {shape: [1, 64], dtype: f4e2m1, fill: {choice: [2, 4, -6]}}
      scale: {shape: [1, 2], dtype: f8e8m0, fill: every}
    attrs: {block: [1, 32], out_dtype: f32}
