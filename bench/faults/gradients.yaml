# A witness for each fault of gradients.py: it passes with no fault, and fails with the one it is named for.
version: 1
cases:
  - name: activation_backward/softplus_overflow
    op: activation_backward
    dtype: bf16
    inputs:
      dy: {shape: [2], fill: {constant: 2}}
      x: {shape: [2], values: [85, 95]}
    attrs: {kind: softplus}

  - name: activation_backward/sigmoid_overflow
    op: activation_backward
    dtype: f32
    inputs:
      dy: {shape: [2]}
      x: {shape: [2], values: [1, -125]}
    attrs: {kind: sigmoid}

  - name: activation_backward/relu_at_zero
    op: activation_backward
    dtype: f32
    inputs:
      dy: {shape: [3]}
      x: {shape: [3], values: [-1, 0, 1]}
    attrs: {kind: relu}

  - name: activation_backward/f16_square
    op: activation_backward
    dtype: f16
    inputs:
      dy: {shape: [2]}
      x: {shape: [2], values: [1, 300]}
    attrs: {kind: gelu_tanh}

  - name: act_and_mul_backward/dense_dy
    op: act_and_mul_backward
    dtype: f32
    inputs:
      dy: {shape: [4, 8], view: transposed}
      x: {shape: [4, 16]}

  - name: act_and_mul_backward/silu_overflow
    op: act_and_mul_backward
    dtype: f32
    inputs:
      dy: {shape: [1, 2]}
      x: {shape: [1, 4], values: [1, -100, 2, 3]}

  - name: act_and_mul_backward/other_gelu
    op: act_and_mul_backward
    dtype: f32
    inputs:
      dy: {shape: [4, 16]}
      x: {shape: [4, 32]}
    attrs: {kind: gelu}

  - name: act_and_mul_backward/int32_offsets
    op: act_and_mul_backward
    dtype: bf16
    inputs:
      dy: {shape: [2, 16]}
      x: {shape: [2, 32], strides: [2147483648, 1]}

  - name: softmax_backward/dense_y
    op: softmax_backward
    dtype: f32
    inputs:
      dy: {shape: [3, 3, 3]}
      y: {shape: [3, 3, 3], strides: [30, 3, 1]}
    attrs: {dim: 1}

  - name: softmax_backward/shared_alignment
    op: softmax_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 2048], offset: 1}
      y: {shape: [2, 2048]}

  - name: softmax_backward/transposed
    op: softmax_backward
    dtype: f32
    inputs:
      dy: {shape: [8, 8], view: transposed}
      y: {shape: [8, 8]}

  - name: cross_entropy_backward/first_dloss
    op: cross_entropy_backward
    dtype: f32
    inputs:
      dloss: {shape: [3], dtype: f32}
      logits: {shape: [3, 10]}
      target: {shape: [3], fill: {range: [0, 10]}, dtype: s64}

  - name: cross_entropy_backward/dense_dloss
    op: cross_entropy_backward
    dtype: f32
    inputs:
      dloss: {shape: [3], strides: [0], dtype: f32}
      logits: {shape: [3, 10]}
      target: {shape: [3], fill: {range: [0, 10]}, dtype: s64}

  - name: cross_entropy_backward/smooths_ignored
    op: cross_entropy_backward
    dtype: f32
    inputs:
      dloss: {shape: [3], dtype: f32}
      logits: {shape: [3, 10]}
      target: {shape: [3], values: [1, -100, 4], dtype: s64}
    attrs: {smoothing: 0.2}

  - name: cross_entropy_backward/chunk_target
    op: cross_entropy_backward
    dtype: bf16
    inputs:
      dloss: {shape: [1], dtype: f32}
      logits: {shape: [1, 70000]}
      target: {shape: [1], values: [69000], dtype: s64}

  - name: cross_entropy_backward/int32_offsets
    op: cross_entropy_backward
    dtype: bf16
    inputs:
      dloss: {shape: [2], dtype: f32}
      logits: {shape: [2, 64], strides: [2147483648, 1]}
      target: {shape: [2], fill: {range: [0, 10]}, dtype: s64}

  - name: rope_backward/interleaved_forward
    op: rope_backward
    dtype: bf16
    inputs:
      dy: {shape: [3, 2, 16]}
      positions: {shape: [3], fill: {range: [0, 16]}, dtype: s64}
      cos: {shape: [16, 8]}
      sin: {shape: [16, 8]}
    attrs: {style: interleaved}

  - name: rope_backward/dense_dy
    op: rope_backward
    dtype: bf16
    inputs:
      dy: {shape: [3, 2, 16], view: interleaved}
      positions: {shape: [3], fill: {range: [0, 16]}, dtype: s64}
      cos: {shape: [16, 8]}
      sin: {shape: [16, 8]}

  - name: rope_backward/head_groups
    op: rope_backward
    dtype: bf16
    inputs:
      dy: {shape: [3, 14, 16]}
      positions: {shape: [3], fill: {range: [0, 16]}, dtype: s64}
      cos: {shape: [16, 8]}
      sin: {shape: [16, 8]}

  - name: attention_backward/padding_keys
    op: attention_backward
    dtype: f16
    inputs:
      dout: {shape: [1, 2, 4, 16]}
      q: {shape: [1, 2, 4, 16], fill: {normal: [2, 0.5]}}
      k: {shape: [1, 1, 3, 16], fill: {normal: [-2, 0.5]}}
      v: {shape: [1, 1, 3, 16]}

  - name: attention_backward/dense_dout
    op: attention_backward
    dtype: f16
    inputs:
      dout: {shape: [1, 2, 4, 16], view: interleaved}
      q: {shape: [1, 2, 4, 16]}
      k: {shape: [1, 1, 8, 16]}
      v: {shape: [1, 1, 8, 16]}

  - name: attention_backward/value_dim
    op: attention_backward
    dtype: f16
    inputs:
      dout: {shape: [1, 2, 4, 32]}
      q: {shape: [1, 2, 4, 16]}
      k: {shape: [1, 1, 8, 16]}
      v: {shape: [1, 1, 8, 32]}

  - name: attention_backward/no_queries
    op: attention_backward
    dtype: f16
    inputs:
      dout: {shape: [1, 2, 0, 256]}
      q: {shape: [1, 2, 0, 256]}
      k: {shape: [1, 1, 8, 256]}
      v: {shape: [1, 1, 8, 256]}

  - name: attention_backward/empty_rows
    op: attention_backward
    dtype: f16
    inputs:
      dout: {shape: [1, 2, 8, 16]}
      q: {shape: [1, 2, 8, 16]}
      k: {shape: [1, 1, 4, 16]}
      v: {shape: [1, 1, 4, 16]}
    attrs: {causal: bottom_right}

  - name: attention_backward/softcap_slope
    op: attention_backward
    dtype: f16
    inputs:
      dout: {shape: [1, 2, 8, 16]}
      q: {shape: [1, 2, 8, 16]}
      k: {shape: [1, 1, 8, 16]}
      v: {shape: [1, 1, 8, 16]}
    attrs: {softcap: 1, window_left: 3}
