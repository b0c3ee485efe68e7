# A witness for each fault of attention.py: it passes with no fault, and fails with the one it is named for.
version: 1
cases:
  - name: attention/sink_twice
    op: attention
    dtype: f16
    inputs:
      q: {shape: [1, 2, 1, 16]}
      k: {shape: [1, 2, 512, 16]}
      v: {shape: [1, 2, 512, 16]}
      sinks: {shape: [2], fill: {constant: 4}, dtype: f32}
    attrs: {causal: bottom_right, window_left: 127}

  - name: attention/packed_sinks
    op: attention
    dtype: f16
    inputs:
      q: {shape: [1, 4, 1, 16]}
      k: {shape: [1, 2, 16, 16]}
      v: {shape: [1, 2, 16, 16]}
      sinks: {shape: [4], values: [0, 3, 1, 4], dtype: f32}

  - name: attention/packed_alibi
    op: attention
    dtype: f16
    inputs:
      q: {shape: [1, 4, 1, 16]}
      k: {shape: [1, 2, 32, 16]}
      v: {shape: [1, 2, 32, 16]}
      alibi_slopes: {shape: [4], values: [0.25, 0.0625, 0.015625, 0.00390625], dtype: f32}

  - name: attention/right_window_clamped
    op: attention
    dtype: f16
    inputs:
      q: {shape: [1, 1, 20, 16]}
      k: {shape: [1, 1, 6, 16]}
      v: {shape: [1, 1, 6, 16]}
    attrs: {window_left: 2}

  - name: attention/softcap_overflow
    op: attention
    dtype: f32
    inputs:
      q: {shape: [1, 1, 4, 16], fill: {normal: [0, 60]}}
      k: {shape: [1, 1, 16, 16], fill: {normal: [0, 60]}}
      v: {shape: [1, 1, 16, 16]}
    attrs: {softcap: 50}

  - name: attention/mask_before_softcap
    op: attention
    dtype: f16
    inputs:
      q: {shape: [1, 1, 4, 16]}
      k: {shape: [1, 1, 8, 16]}
      v: {shape: [1, 1, 8, 16]}
      mask: {shape: [4, 8], dtype: bool}
    attrs: {softcap: 2}

  - name: attention/window_first_tile
    op: attention
    dtype: f16
    inputs:
      q: {shape: [1, 1, 128, 16]}
      k: {shape: [1, 1, 128, 16]}
      v: {shape: [1, 1, 128, 16]}
    attrs: {causal: bottom_right, window_left: 15}

  - name: attention/lse_without_sink
    op: attention
    dtype: f16
    inputs:
      q: {shape: [1, 2, 4, 16]}
      k: {shape: [1, 2, 8, 16]}
      v: {shape: [1, 2, 8, 16]}
      sinks: {shape: [2], fill: {constant: 2}, dtype: f32}
    attrs: {lse: true}

  - name: varlen_attention/empty_in_decode
    op: varlen_attention
    dtype: bf16
    inputs:
      q: {shape: [2, 6, 16]}
      k: {shape: [8, 2, 16]}
      v: {shape: [8, 2, 16]}
      q_starts: {shape: [4], values: [0, 1, 1, 2], dtype: s32}
      k_starts: {shape: [4], values: [0, 3, 3, 8], dtype: s32}

  - name: varlen_attention/no_keys_lse
    op: varlen_attention
    dtype: bf16
    inputs:
      q: {shape: [5, 2, 16]}
      k: {shape: [4, 2, 16]}
      v: {shape: [4, 2, 16]}
      q_starts: {shape: [3], values: [0, 2, 5], dtype: s32}
      k_starts: {shape: [3], values: [0, 4, 4], dtype: s32}
    attrs: {lse: true}

  - name: varlen_attention/no_keys_wide_head
    op: varlen_attention
    dtype: bf16
    inputs:
      q: {shape: [5, 2, 256]}
      k: {shape: [4, 2, 256]}
      v: {shape: [4, 2, 256]}
      q_starts: {shape: [3], values: [0, 2, 5], dtype: s32}
      k_starts: {shape: [3], values: [0, 4, 4], dtype: s32}

  - name: varlen_attention/longest_diagonal
    op: varlen_attention
    dtype: bf16
    inputs:
      q: {shape: [8, 2, 16]}
      k: {shape: [14, 2, 16]}
      v: {shape: [14, 2, 16]}
      q_starts: {shape: [3], values: [0, 3, 8], dtype: s32}
      k_starts: {shape: [3], values: [0, 9, 14], dtype: s32}
    attrs: {causal: bottom_right}

  - name: varlen_attention/strided_starts
    op: varlen_attention
    dtype: bf16
    inputs:
      q: {shape: [8, 2, 16]}
      k: {shape: [14, 2, 16]}
      v: {shape: [14, 2, 16]}
      q_starts: {shape: [3], values: [0, 3, 8], view: stepped, dtype: s32}
      k_starts: {shape: [3], values: [0, 9, 14], view: stepped, dtype: s32}
