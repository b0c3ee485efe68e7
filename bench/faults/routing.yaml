# A witness for each fault of routing.py, under the fault's name.
version: 1
cases:
  - name: topk/candidates_overflow
    op: topk
    dtype: f32
    inputs:
      x: {shape: [1, 65536], fill: {uniform: [0, 1]}}
    attrs: {k: 2048}
  - name: topk/placeholder_index
    op: topk
    dtype: f32
    inputs:
      x: {shape: [512, 16], overwrite: [{at: [7, [2, 16]], fill: {constant: -.inf}}]}
    attrs: {k: 4}
  - name: topk/row_stride_ignored
    op: topk
    dtype: f32
    inputs:
      x: {shape: [3, 100], strides: [128, 1]}
    attrs: {k: 5}
  - name: topk/padding_chosen
    op: topk
    dtype: f32
    inputs:
      x: {shape: [149, 40], overwrite: [{at: [all, [4, 40]], fill: {constant: -1e30}}]}
    attrs: {k: 8}
  - name: argmax/masked_row_padding
    op: argmax
    dtype: f32
    inputs:
      x: {shape: [2, 1500], overwrite: [{at: [1], fill: {constant: -.inf}}]}
  - name: argmax/zero_padding
    op: argmax
    dtype: bf16
    inputs:
      x: {shape: [2, 1500], fill: {uniform: [-9, -1]}}
  - name: argmax/unit_axis_offset
    op: argmax
    dtype: f32
    inputs:
      x: {shape: [40, 900, 1]}
    attrs: {dim: 2}
  - name: argmax/split_index
    op: argmax
    dtype: f32
    inputs:
      x: {shape: [4, 16], strides: [268435456, 1]}
    attrs: {dim: 0}
  - name: moe_gate/experts_past_256
    op: moe_gate
    dtype: f32
    inputs:
      logits: {shape: [4, 512]}
    attrs: {k: 10}
  - name: moe_gate/biased_weights
    op: moe_gate
    dtype: f32
    inputs:
      logits: {shape: [4, 128]}
      bias: {shape: [128]}
    attrs: {k: 8}
  - name: moe_gate/bias_narrowed
    op: moe_gate
    dtype: bf16
    inputs:
      logits: {shape: [64, 256]}
      bias: {shape: [256], dtype: f32, fill: {uniform: [6.8, 7.1]}}
    attrs: {k: 8, scoring: sigmoid}
  - name: moe_gate/bias_subtracted
    op: moe_gate
    dtype: f32
    inputs:
      logits: {shape: [4, 64], fill: {normal: [-17, 1]}}
      bias: {shape: [64], fill: {uniform: [11, 13]}}
    attrs: {k: 8, scoring: sigmoid, renormalize: true}
  - name: moe_gate/search_from_minus_one
    op: moe_gate
    dtype: f32
    inputs:
      logits: {shape: [4, 24]}
      bias: {shape: [24], fill: {uniform: [-4, -3]}}
    attrs: {k: 4, scoring: sigmoid}
  - name: moe_gate/negative_logits
    op: moe_gate
    dtype: f32
    inputs:
      logits: {shape: [4, 256], fill: {uniform: [-8, -2]}}
    attrs: {k: 8, renormalize: true}
  - name: grouped_gemm/store_past_n
    op: grouped_gemm
    dtype: f16
    inputs:
      a: {shape: [4, 64]}
      b: {shape: [2, 33, 64]}
      starts: {shape: [3], dtype: s32, values: [0, 2, 4]}
  - name: grouped_gemm/no_k_unwritten
    op: grouped_gemm
    dtype: bf16
    inputs:
      a: {shape: [4, 0]}
      b: {shape: [2, 16, 0]}
      starts: {shape: [3], dtype: s32, values: [0, 2, 4]}
  - name: grouped_gemm/b_strides_ignored
    op: grouped_gemm
    dtype: bf16
    inputs:
      a: {shape: [4, 32]}
      b: {shape: [2, 16, 32], view: transposed}
      starts: {shape: [3], dtype: s32, values: [0, 2, 4]}
  - name: grouped_gemm/two_empty_groups
    op: grouped_gemm
    dtype: bf16
    inputs:
      a: {shape: [6, 32]}
      b: {shape: [4, 16, 32]}
      starts: {shape: [5], dtype: s32, values: [0, 2, 2, 2, 6]}
  - name: grouped_gemm/group_offset_wraps
    op: grouped_gemm
    dtype: bf16
    inputs:
      a: {shape: [6, 32]}
      b: {shape: [3, 16, 32], strides: [1073741824, 32, 1]}
      starts: {shape: [4], dtype: s32, values: [0, 2, 4, 6]}
  - name: moe/repeated_expert
    op: moe
    dtype: f16
    inputs:
      x: {shape: [9, 16]}
      w_up: {shape: [4, 16, 16], fill: {normal: [0, 0.2]}}
      w_down: {shape: [4, 16, 8], fill: {normal: [0, 0.2]}}
      weights: {shape: [9, 2], dtype: f32}
      ids: {shape: [9, 2], dtype: s32, fill: {range: [0, 4]}, overwrite: [{at: [3], fill: {constant: 2}}]}
  - name: moe/last_chunk_refused
    op: moe
    dtype: f32
    inputs:
      x: {shape: [65546, 2]}
      w_up: {shape: [4, 4, 2], fill: {normal: [0, 0.2]}}
      w_down: {shape: [4, 2, 2], fill: {normal: [0, 0.2]}}
      weights: {shape: [65546, 2], dtype: f32}
      ids: {shape: [65546, 2], dtype: s32, fill: {range: [0, 4]}}
  - name: moe/expert_in_a_byte
    op: moe
    dtype: bf16
    inputs:
      x: {shape: [8, 16]}
      w_up: {shape: [384, 16, 16], fill: {normal: [0, 0.2]}}
      w_down: {shape: [384, 16, 8], fill: {normal: [0, 0.2]}}
      weights: {shape: [8, 4], dtype: f32}
      ids: {shape: [8, 4], dtype: s32, fill: {range: [0, 384]}}
  - name: moe/ids_stride_ignored
    op: moe
    dtype: f16
    inputs:
      x: {shape: [5, 16]}
      w_up: {shape: [8, 16, 16], fill: {normal: [0, 0.2]}}
      w_down: {shape: [8, 16, 8], fill: {normal: [0, 0.2]}}
      weights: {shape: [5, 2], dtype: f32}
      ids: {shape: [5, 2], dtype: s32, fill: {range: [0, 8]}, strides: [8, 1]}
