# One witness for each fault of round_1.py, under its name. Each passes with no fault.
version: 1
cases:
  - name: matmul/long_k_unclipped
    op: matmul
    dtype: f32
    inputs:
      a: {shape: [2, 16, 32767], fill: exact}
      b: {shape: [2, 32767, 16], fill: exact}
  - name: int8_gemm/zero_point_signed
    op: int8_gemm
    inputs:
      a: {shape: [8, 16], dtype: u8}
      b: {shape: [17, 16], dtype: u8}
      a_zero_point: {shape: [], dtype: s32, values: [128]}
  - name: attention/mask_batch_stride
    op: attention
    dtype: f32
    inputs:
      q: {shape: [2, 4, 8, 64]}
      k: {shape: [2, 4, 8, 64]}
      v: {shape: [2, 4, 8, 64]}
      mask: {shape: [2, 1, 8, 8]}
  - name: attention/output_as_wide_as_q
    op: attention
    dtype: f32
    inputs:
      q: {shape: [1, 1, 16, 32]}
      k: {shape: [1, 1, 16, 32]}
      v: {shape: [1, 1, 16, 24]}
  - name: cat/permuted_input
    op: cat
    dtype: f32
    inputs:
      top: {shape: [2, 2]}
      bottom: {shape: [2, 2], view: transposed}
  - name: add/outer_axes_merged
    op: add
    dtype: bf16
    inputs:
      a: {shape: [2, 1, 1, 1, 1, 4, 4]}
      b: {shape: [2, 3, 1, 1, 1, 4, 4]}
  - name: add/rank_from_larger_operand
    op: add
    dtype: f32
    inputs:
      a: {shape: [3, 8]}
      b: {shape: [1, 1, 8]}
  - name: mul/tuned_in_place
    about: Only the first call is wrong.
    op: mul
    dtype: f32
    inputs:
      a: {shape: [5, 12]}
      b: {shape: [5, 12]}
    in_place: {0: a}
  - name: permute/composed_backwards
    dtype: f32
    inputs:
      x: {shape: [3, 3, 3]}
    graph:
      - {name: first, op: permute, inputs: [x], outputs: [t], attrs: {dims: [1, 0, 2]}}
      - {name: second, op: permute, inputs: [t], outputs: [y], attrs: {dims: [0, 2, 1]}}
    outputs: [y]
  - name: softmax/attention_swallows_reshape
    dtype: f32
    inputs:
      q: {shape: [1, 2, 1, 8]}
      k: {shape: [1, 2, 5, 8]}
      v: {shape: [1, 2, 5, 8]}
      scale: {shape: [], values: [0.25]}
      w: {shape: [8, 8]}
    graph:
      - {name: score, op: matmul, inputs: [q, k], outputs: [s], attrs: {transpose_b: true}}
      - {name: shrink, op: mul, inputs: [s, scale], outputs: [t]}
      - {name: weigh, op: softmax, inputs: [t], outputs: [p]}
      - {name: mix, op: matmul, inputs: [p, v], outputs: [o]}
      - {name: merge, op: reshape, inputs: [o], outputs: [r], attrs: {shape: [2, 1, 8]}}
      - {name: project, op: matmul, inputs: [r, w], outputs: [y]}
    outputs: [y]
  - name: quantize/short_block_skipped
    op: quantize
    dtype: f32
    inputs:
      x: {shape: [1, 96]}
    attrs: {dtype: s8, block: [1, 64]}
  - name: quantize/maximum_without_abs
    op: quantize
    dtype: bf16
    inputs:
      x: {shape: [9, 37]}
    attrs: {dtype: f8e4m3, block: [1, -1]}
  - name: conv/narrow_groups
    op: conv
    dtype: f32
    inputs:
      x: {shape: [2, 4, 6, 6]}
      weight: {shape: [16, 2, 3, 3]}
    attrs: {groups: 2}
  - name: conv/batch_of_one_in_1d
    op: conv
    dtype: f32
    inputs:
      x: {shape: [2, 3, 9]}
      weight: {shape: [4, 3, 3]}
  - name: conv_transpose/weight_axes_swapped
    op: conv_transpose
    dtype: f32
    inputs:
      x: {shape: [1, 2, 4, 4]}
      weight: {shape: [2, 3, 2, 2]}
  - name: max_pool/channels_last_grid
    op: max_pool
    dtype: f16
    inputs:
      x: {shape: [1, 1, 8388609, 1], strides: [8388609, 1, 1, 1]}
    attrs: {kernel_size: [1]}
  - name: moe/experts_past_1024
    op: moe
    dtype: f32
    inputs:
      x: {shape: [2, 8]}
      w_up: {shape: [1025, 8, 8]}
      w_down: {shape: [1025, 8, 4]}
      weights: {shape: [2, 1]}
      ids: {shape: [2, 1], dtype: s32, values: [3, 1024]}
  - name: moe_gate/nan_row_repeats_expert
    op: moe_gate
    dtype: f32
    inputs:
      logits: {shape: [3, 8], overwrite: [{at: [1], fill: {constant: .nan}}]}
    attrs: {k: 2}
  - name: grouped_gemm/tile_does_not_divide
    op: grouped_gemm
    dtype: bf16
    inputs:
      a: {shape: [1024, 8]}
      b: {shape: [6, 8, 8]}
      starts: {shape: [7], dtype: s32, fill: {offsets: [0, 1024]}}
  - name: sum/long_column_negative_stride
    about: Passes with the fault too, which also needs the first axis reversed. A case has no negative strides.
    op: sum
    dtype: f32
    inputs:
      x: {shape: [2, 1024, 16]}
    attrs: {dim: [1]}
  - name: mean/whole_tensor_dense
    op: mean
    dtype: f32
    inputs:
      x: {shape: [4, 6], view: stepped}
  - name: argmax/unit_axis_position
    op: argmax
    dtype: f32
    inputs:
      x: {shape: [1, 3]}
    attrs: {dim: 0}
  - name: argmax/largest_magnitude
    op: argmax
    dtype: f32
    inputs:
      x: {shape: [3], values: [-1, -2, -3]}
  - name: rms_norm/odd_row_spills
    op: rms_norm
    dtype: f16
    inputs:
      x: {shape: [7, 769]}
      weight: {shape: [769]}
  - name: batch_norm_backward/channels_last_relabelled
    op: batch_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 3, 4, 4]}
      x: {shape: [2, 3, 4, 4], layout: channels_last}
      weight: {shape: [3]}
  - name: paged_attention/narrow_head_skipped
    op: paged_attention
    dtype: bf16
    inputs:
      q: {shape: [1, 2, 32]}
      k_cache: {shape: [2, 16, 1, 32]}
      v_cache: {shape: [2, 16, 1, 32]}
      block_table: {shape: [1, 2], dtype: s32, values: [1, 0]}
      lengths: {shape: [1], dtype: s32, values: [20]}
  - name: activation/silu_permuted_output
    op: activation
    dtype: f32
    inputs:
      x: {shape: [3, 5], view: transposed}
    attrs: {kind: silu}
  - name: activation/gelu_tail_cut
    op: activation
    dtype: bf16
    inputs:
      x: {shape: [64], fill: {uniform: [-4, -2]}}
    attrs: {kind: gelu}
  - name: log_softmax/misaligned_short_row
    op: log_softmax
    dtype: f64
    inputs:
      x: {shape: [3, 517]}
  - name: cross_entropy/padding_counted
    op: cross_entropy
    dtype: f32
    inputs:
      logits: {shape: [3, 384]}
      target: {shape: [3], dtype: s64, fill: {range: [0, 384]}}
