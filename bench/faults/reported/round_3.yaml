# A witness for each fault of round_3.py: it passes with no fault, and fails with the one it is named for.
version: 1
cases:
  - name: matmul/batches_as_columns
    op: matmul
    dtype: f32
    inputs:
      a: {shape: [3, 4, 5], view: broadcast_first}
      b: {shape: [3, 5, 6]}

  - name: matmul/unit_batch_stride
    op: matmul
    dtype: f32
    inputs:
      a: {shape: [3, 1, 4, 5], view: unit_zero}
      b: {shape: [3, 1, 5, 6]}

  - name: int8_gemm/pairs_saturate
    op: int8_gemm
    inputs:
      a: {shape: [5, 32], dtype: u8}
      b: {shape: [6, 32], dtype: s8}

  - name: attention/mask_scaled
    op: attention
    dtype: bf16
    inputs:
      q: {shape: [1, 2, 32, 16]}
      k: {shape: [1, 2, 32, 16]}
      v: {shape: [1, 2, 32, 16]}
      mask: {shape: [1, 2, 32, 32]}

  - name: attention/ragged_mask_refused
    op: attention
    dtype: bf16
    inputs:
      q: {shape: [1, 2, 32, 16]}
      k: {shape: [1, 2, 50, 16]}
      v: {shape: [1, 2, 50, 16]}
      mask: {shape: [1, 1, 32, 50]}

  - name: pixel_shuffle/channels_last_3d_refused
    op: pixel_shuffle
    dtype: f32
    inputs:
      x: {shape: [2, 2, 4, 4, 4], strides: [128, 1, 32, 8, 2]}
    attrs: {factor: 2}

  - name: permute/block_of_no_threads
    op: permute
    dtype: f32
    inputs:
      x: {shape: [2, 3, 64, 2]}
    attrs: {dims: [0, 2, 1, 3]}

  - name: cat/empty_input
    op: cat
    dtype: f32
    inputs:
      a: {shape: [0]}
      b: {shape: [3]}

  - name: permute/identity_as_transpose
    dtype: f32
    inputs:
      x: {shape: [3, 4]}
      w: {shape: [4, 4]}
      bias: {shape: [4]}
    graph:
      - {name: same, op: permute, inputs: [w], outputs: [u], attrs: {dims: [0, 1]}}
      - {name: product, op: matmul, inputs: [x, u], outputs: [p]}
      - {name: shift, op: add, inputs: [p, bias], outputs: [y]}
    outputs: [y]

  - name: matmul/biased_batch_wraps
    dtype: f32
    inputs:
      x: {shape: [65537, 2, 2]}
      w: {shape: [2, 2]}
      bias: {shape: [2]}
    graph:
      - {name: product, op: matmul, inputs: [x, w], outputs: [p], attrs: {transpose_b: true}}
      - {name: shift, op: add, inputs: [p, bias], outputs: [y]}
    outputs: [y]

  - name: cache_write/store_alignment
    op: cache_write
    dtype: bf16
    inputs:
      k: {shape: [1, 1, 46]}
      v: {shape: [1, 1, 46]}
      k_cache: {shape: [2, 16, 1, 46]}
      v_cache: {shape: [2, 16, 1, 46]}
      slots: {shape: [1], values: [17], dtype: s64}

  - name: paged_attention/group_sizes_refused
    op: paged_attention
    dtype: bf16
    inputs:
      q: {shape: [1, 7, 16]}
      k_cache: {shape: [2, 16, 1, 16]}
      v_cache: {shape: [2, 16, 1, 16]}
      block_table: {shape: [1, 2], values: [1, 0], dtype: s32}
      lengths: {shape: [1], values: [21], dtype: s32}

  - name: varlen_attention/open_window
    op: varlen_attention
    dtype: bf16
    inputs:
      q: {shape: [9, 2, 16]}
      k: {shape: [9, 2, 16]}
      v: {shape: [9, 2, 16]}
      q_starts: {shape: [3], values: [0, 4, 9], dtype: s32}
      k_starts: {shape: [3], values: [0, 4, 9], dtype: s32}

  - name: rope/padded_sine_offset
    op: rope
    dtype: bf16
    inputs:
      x: {shape: [3, 2, 128]}
      positions: {shape: [3], values: [0, 4, 2], dtype: s64}
      cos: {shape: [6, 48], fill: uniform}
      sin: {shape: [6, 48], fill: uniform}

  - name: softmax_backward/rows_past_grid
    op: softmax_backward
    dtype: f32
    inputs:
      dy: {shape: [513, 8]}
      y: {shape: [513, 8], fill: {uniform: [0, 0.1]}}

  - name: log_softmax/channels_unshifted
    op: log_softmax
    dtype: f32
    inputs:
      x: {shape: [1, 21, 3, 5], fill: {uniform: [-40, 95]}}
    attrs: {dim: 1}

  - name: layer_norm/padding_in_variance
    op: layer_norm
    dtype: f32
    inputs:
      x: {shape: [4, 41]}

  - name: rms_norm/one_warp_rows
    op: rms_norm
    dtype: bf16
    inputs:
      x: {shape: [4, 128]}
      weight: {shape: [128]}

  - name: batch_norm/channels_last_offset
    op: batch_norm
    dtype: f32
    inputs:
      x: {shape: [1, 8, 4, 4], strides: [128, 1, 32, 8], offset: 8}
      running_mean: {shape: [8]}
      running_var: {shape: [8], fill: {uniform: [0.25, 4]}}

  - name: activation/gaps_ignored
    op: activation
    dtype: f32
    inputs:
      x: {shape: [4, 8], strides: [16, 1]}
    attrs: {kind: silu}

  - name: act_and_mul/strides_ignored
    op: act_and_mul
    dtype: f16
    inputs:
      x: {shape: [4, 16], strides: [40, 1]}

  - name: conv_transpose/dilation_added
    op: conv_transpose
    dtype: f32
    inputs:
      x: {shape: [1, 1, 6, 6]}
      weight: {shape: [1, 3, 3, 5]}
    attrs: {stride: [2, 1], dilation: [3, 1], padding: [4, 2]}

  - name: cumsum/unit_axis_stride
    op: cumsum
    dtype: f32
    inputs:
      x: {shape: [1, 7], strides: [64, 1]}
    attrs: {dim: 0}

  - name: cumsum/grid_not_divided
    op: cumsum
    dtype: f32
    inputs:
      x: {shape: [2, 3, 4, 5]}
    attrs: {dim: 1}

  - name: mean/whole_view_as_flat
    op: mean
    dtype: f32
    inputs:
      x: {shape: [4, 3], strides: [6, 1]}

  - name: sum/column_major_output
    op: sum
    dtype: f32
    inputs:
      x: {shape: [3, 2, 4], view: reversed}
    attrs: {dim: [2]}

  - name: cast/half_subnormals_zero
    op: cast
    inputs:
      x: {shape: [3], values: [1, 3.0e-5, -2.0e-6], dtype: f32}
    attrs: {dtype: f16}

  - name: scaled_mm/scale_byte_undecoded
    op: scaled_mm
    inputs:
      a: {shape: [1, 512], dtype: f4e2m1}
      b: {shape: [4, 512], dtype: f4e2m1}
      a_scale: {shape: [1, 16], dtype: f8e8m0, fill: {uniform: [0.25, 2]}}
      b_scale: {shape: [4, 16], dtype: f8e8m0, fill: {uniform: [0.25, 2]}}
    attrs: {a_block: [1, 32], b_block: [1, 32]}

  - name: gguf_matmul/leftover_blocks
    op: gguf_matmul
    inputs:
      a: {shape: [2, 192], dtype: f32}
      blocks: {shape: [4, 6, 34], dtype: u8, fill: {range: [0, 60]}}
    attrs: {block_type: q8_0}

  - name: moe/first_token_only
    op: moe
    dtype: f32
    inputs:
      x: {shape: [4, 8]}
      w_up: {shape: [1, 16, 8]}
      w_down: {shape: [1, 8, 8]}
      weights: {shape: [4, 1], dtype: f32, fill: {uniform: [0.5, 1]}}
      ids: {shape: [4, 1], values: [0, 0, 0, 0], dtype: s32}
