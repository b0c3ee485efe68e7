# One case for each fault of round_2.py, which passes without it.
version: 1
cases:
  - name: cat/order_not_checked
    dtype: f32
    inputs: {x: {shape: [2, 7]}}
    graph:
      - {name: cut, op: split, inputs: [x], outputs: [p, q, r], attrs: {dim: 1, sizes: [2, 2, 3]}}
      - {name: join, op: cat, inputs: [q, p, r], outputs: [y], attrs: {dim: 1}}
    outputs: [y]
  - name: split/joined_on_minus_one
    dtype: f32
    inputs: {x: {shape: [2, 3]}}
    graph:
      - {name: cut, op: split, inputs: [x], outputs: [p, q], attrs: {dim: 0, size: 1}}
      - {name: join, op: cat, inputs: [p, q], outputs: [y], attrs: {dim: -1}}
    outputs: [y]
  - name: permute/identity_folded
    dtype: f32
    inputs: {a: {shape: [4, 4]}, b: {shape: [4, 3]}, c: {shape: [3]}}
    graph:
      - {name: turn, op: permute, inputs: [a], outputs: [t], attrs: {dims: [0, 1]}}
      - {name: product, op: matmul, inputs: [t, b], outputs: [p]}
      - {name: bias, op: add, inputs: [p, c], outputs: [y]}
    outputs: [y]
  - name: cat/unaligned_rows_refused
    op: cat
    dtype: bf16
    inputs: {a: {shape: [2, 16]}, b: {shape: [2, 5]}}
    attrs: {dim: 1}
  - name: permute/one_element
    op: permute
    dtype: f32
    inputs: {x: {shape: [1, 1, 1, 1]}}
    attrs: {dims: [0, 2, 3, 1]}
  - name: pixel_unshuffle/always_dcr
    op: pixel_unshuffle
    dtype: f32
    inputs: {x: {shape: [1, 3, 4, 4]}}
    attrs: {factor: 2}
  - name: mul/scalar_path_strides
    op: mul
    dtype: f32
    inputs: {a: {shape: [3, 8], strides: [32, 1]}, b: {shape: [1]}}
  - name: matmul/vector_as_batch
    op: matmul
    dtype: f32
    inputs: {a: {shape: [4]}, b: {shape: [4, 3]}}
  - name: matmul/batch_from_a
    op: matmul
    dtype: f16
    inputs: {a: {shape: [1, 4, 8]}, b: {shape: [3, 8, 5]}}
  - name: int8_gemm/signed_by_unsigned
    op: int8_gemm
    inputs: {a: {shape: [4, 3], dtype: s8}, b: {shape: [2, 3], dtype: u8}}
  - name: softmax/short_unaligned_row
    op: softmax
    dtype: f64
    inputs: {x: {shape: [2, 781]}}
  - name: attention/head_from_row_stride
    op: attention
    dtype: f16
    inputs:
      q: {shape: [1, 2, 8, 16], view: interleaved}
      k: {shape: [1, 2, 8, 16], view: interleaved}
      v: {shape: [1, 2, 8, 16], view: interleaved}
  - name: attention/wide_window_not_causal
    op: attention
    dtype: f16
    inputs: {q: {shape: [1, 2, 8, 32]}, k: {shape: [1, 2, 8, 32]}, v: {shape: [1, 2, 8, 32]}}
    attrs: {causal: bottom_right, window_left: 4096}
  - name: sum/rows_taken_dense
    op: sum
    dtype: f32
    inputs: {x: {shape: [33, 256], view: transposed}}
  - name: cumsum/batch_in_grid_y
    op: cumsum
    dtype: f32
    inputs: {x: {shape: [65536, 1]}}
  - name: cumsum/unit_axis_stride
    op: cumsum
    dtype: f32
    inputs: {x: {shape: [1, 7], strides: [10, 1], offset: 3}}
    attrs: {dim: 0}
  - name: avg_pool/prefix_differences
    op: avg_pool
    dtype: f32
    inputs:
      x:
        shape: [1, 1, 18000]
        fill: {uniform: [0, 3400000]}
        overwrite: [{at: [all, all, [17900, 18000]], fill: {constant: 0}}]
    attrs: {kernel_size: [30], stride: [1]}
  - name: conv/long_columns_grid
    op: conv
    dtype: f32
    inputs: {x: {shape: [1, 512, 8]}, weight: {shape: [2, 512, 3]}}
    attrs: {padding: [1]}
  - name: conv_transpose/padding_past_window
    op: conv_transpose
    dtype: f32
    inputs: {x: {shape: [1, 3, 17, 20]}, weight: {shape: [3, 2, 3, 3]}}
    attrs: {padding: [4]}
  - name: rms_norm_backward/mean_square_saved
    op: rms_norm_backward
    dtype: f32
    inputs: {dy: {shape: [3, 64]}, x: {shape: [3, 64], fill: {normal: [0, 0.1]}}, weight: {shape: [64]}}
  - name: rms_norm_backward/many_short_rows
    op: rms_norm_backward
    dtype: f32
    inputs: {dy: {shape: [57345, 4]}, x: {shape: [57345, 4]}, weight: {shape: [4]}}
  - name: batch_norm_backward/root_taken_twice
    op: batch_norm_backward
    dtype: f32
    inputs: {dy: {shape: [8, 4, 8, 8]}, x: {shape: [8, 4, 8, 8], fill: {normal: [0, 3]}}, weight: {shape: [4]}}
  - name: act_and_mul/last_vector_skipped
    op: act_and_mul
    dtype: f32
    inputs: {x: {shape: [2, 64]}}
  - name: topk/too_few_numbers
    op: topk
    dtype: f32
    inputs: {x: {shape: [1, 100], fill: {constant: .nan}}}
    attrs: {k: 4}
  - name: moe/small_batch_zeros
    op: moe
    dtype: bf16
    inputs:
      x: {shape: [8, 16]}
      w_up: {shape: [4, 16, 16], fill: {normal: [0, 0.2]}}
      w_down: {shape: [4, 16, 8], fill: {normal: [0, 0.2]}}
      weights: {shape: [8, 2], dtype: f32}
      ids: {shape: [8, 2], dtype: s32, fill: {range: [0, 4]}}
  # The exception: the definition multiplies these values by zero too, so the verdicts are the other way round.
  - name: paged_attention/values_before_window
    op: paged_attention
    dtype: bf16
    inputs:
      q: {shape: [1, 4, 16]}
      k_cache: {shape: [3, 16, 2, 16]}
      v_cache: {shape: [3, 16, 2, 16], overwrite: [{at: [0], fill: {constant: .nan}}]}
      block_table: {shape: [1, 3], values: [0, 1, 2], dtype: s32}
      lengths: {shape: [1], values: [40], dtype: s32}
    attrs: {window_left: 19}
  - name: quantize/ragged_token_refused
    op: quantize
    dtype: bf16
    inputs: {x: {shape: [2, 1368]}}
    attrs: {dtype: f8e4m3, block: [1, -1]}
  - name: quantize/multiplier_in_f16
    op: quantize
    dtype: f16
    inputs: {x: {shape: [2, 256], fill: {normal: [0, 0.001]}}}
    attrs: {dtype: f8e4m3, block: [1, 128], scale_dtype: f8e8m0, scale_rounding: up}
  - name: scaled_mm/scales_not_advanced
    op: scaled_mm
    inputs:
      a: {shape: [4, 256], dtype: f8e4m3}
      b: {shape: [16, 256], dtype: f8e4m3}
      a_scale: {shape: [4, 2], dtype: f32, fill: {uniform: [0.25, 2]}}
      b_scale: {shape: [1, 2], dtype: f32, fill: {uniform: [0.25, 2]}}
    attrs: {a_block: [1, 128], b_block: [128, 128]}
  - name: scaled_mm/split_inside_tile
    op: scaled_mm
    inputs:
      a: {shape: [32, 64], dtype: f4e2m1}
      b: {shape: [32, 64], dtype: f4e2m1}
      a_scale: {shape: [32, 4], dtype: f8e4m3, fill: {uniform: [0.25, 2]}}
      b_scale: {shape: [32, 4], dtype: f8e4m3, fill: {uniform: [0.25, 2]}}
    attrs: {a_block: [1, 16], b_block: [1, 16]}
