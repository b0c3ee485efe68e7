# A witness for each fault of activations.py: it passes with no fault, and fails with the one it is named for.
version: 1
cases:
  - name: activation/gelu_overflow
    op: activation
    dtype: f32
    inputs:
      x: {shape: [3], values: [-13.24, 1, 3]}
    attrs: {kind: gelu_tanh}

  - name: activation/softplus_overflow
    op: activation
    dtype: f32
    inputs:
      x: {shape: [3], values: [20, 50, 100]}
    attrs: {kind: softplus}

  - name: activation/f64_vector_tanh
    op: activation
    dtype: f64
    inputs:
      x: {shape: [5], values: [1, 21.7, 2, 3, 21.7]}
    attrs: {kind: gelu_tanh}

  - name: activation/relu_drops_nan
    op: activation
    dtype: f32
    inputs:
      x: {shape: [3], values: [-1, .nan, 2]}
    attrs: {kind: relu}

  - name: activation/gelu_approximated
    op: activation
    dtype: f32
    inputs:
      x: {shape: [64]}
    attrs: {kind: gelu}

  - name: act_and_mul/second_half_alignment
    op: act_and_mul
    dtype: bf16
    inputs:
      x: {shape: [1, 6840]}

  - name: act_and_mul/block_size
    op: act_and_mul
    dtype: bf16
    inputs:
      x: {shape: [2, 1536]}

  - name: act_and_mul/groups_per_warp
    op: act_and_mul
    dtype: bf16
    inputs:
      x: {shape: [1, 8448]}

  - name: act_and_mul/gelu_overflow
    op: act_and_mul
    dtype: f16
    inputs:
      x: {shape: [2, 128], fill: {normal: [0, 10]}}
    attrs: {kind: gelu_tanh}

  - name: act_and_mul/int32_offsets
    op: act_and_mul
    dtype: bf16
    inputs:
      x: {shape: [2, 64], strides: [2147483648, 1]}

  - name: log_softmax/long_row
    op: log_softmax
    dtype: f32
    inputs:
      x: {shape: [1, 100001]}

  - name: log_softmax/max_added_back
    op: log_softmax
    dtype: f32
    inputs:
      x: {shape: [4, 3], fill: {uniform: [-10000000, -9999999]}}

  - name: log_softmax/short_axis
    op: log_softmax
    dtype: f32
    inputs:
      x: {shape: [32, 64]}
    attrs: {dim: 0}

  - name: log_softmax/neighbour_max
    op: log_softmax
    dtype: bf16
    inputs:
      x: {shape: [4, 16], fill: {normal: [0, 100]}}
    attrs: {dim: 0}

  - name: cross_entropy/smooths_ignored
    op: cross_entropy
    dtype: f32
    inputs:
      logits: {shape: [3, 10]}
      target: {shape: [3], values: [1, -100, 4], dtype: s64}
    attrs: {smoothing: 0.2}

  - name: cross_entropy/zero_smoothing
    op: cross_entropy
    dtype: f32
    inputs:
      logits: {shape: [2, 10], overwrite: [{at: [all, 9], fill: {constant: -.inf}}]}
      target: {shape: [2], values: [1, 4], dtype: s64}

  - name: cross_entropy/ignores_negatives
    op: cross_entropy
    dtype: f32
    inputs:
      logits: {shape: [3, 10]}
      target: {shape: [3], values: [1, 0, 4], dtype: s64}
    attrs: {ignore_index: 0}

  - name: cross_entropy/masked_first_block
    op: cross_entropy
    dtype: f32
    inputs:
      logits: {shape: [1, 5000], overwrite: [{at: [all, [0, 4500]], fill: {constant: -.inf}}]}
      target: {shape: [1], values: [4800], dtype: s64}

  - name: cross_entropy/int32_offsets
    op: cross_entropy
    dtype: bf16
    inputs:
      logits: {shape: [2, 64], strides: [2147483648, 1]}
      target: {shape: [2], fill: {range: [0, 10]}, dtype: s64}

  - name: rope/partial_pairs
    op: rope
    dtype: bf16
    inputs:
      x: {shape: [3, 2, 32]}
      positions: {shape: [3], fill: {range: [0, 16]}, dtype: s64}
      cos: {shape: [16, 4]}
      sin: {shape: [16, 4]}

  - name: rope/head_stride
    op: rope
    dtype: bf16
    inputs:
      x: {shape: [3, 2, 16], strides: [96, 48, 1]}
      positions: {shape: [3], fill: {range: [0, 16]}, dtype: s64}
      cos: {shape: [16, 8]}
      sin: {shape: [16, 8]}

  - name: rope/divergent_shuffle
    op: rope
    dtype: bf16
    inputs:
      x: {shape: [320, 32, 8]}
      positions: {shape: [320], fill: {range: [0, 16]}, dtype: s64}
      cos: {shape: [16, 2]}
      sin: {shape: [16, 2]}

  - name: rope/int32_offsets
    op: rope
    dtype: bf16
    inputs:
      x: {shape: [2, 2, 16], strides: [2147483648, 16, 1]}
      positions: {shape: [2], fill: {range: [0, 16]}, dtype: s64}
      cos: {shape: [16, 8]}
      sin: {shape: [16, 8]}
