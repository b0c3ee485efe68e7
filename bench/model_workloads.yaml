# Operators that only a formula defines, at the sizes of Llama 3.1 8B and ResNet-50, and at ten times those.
# peer.py has the same six for PyTorch.
version: 1
cases:
  - name: rms_norm
    op: rms_norm
    dtype: bf16
    matrix: {size: [{label: 1x, tokens: 4096}, {label: 10x, tokens: 40960}]}
    inputs: {x: {shape: [$tokens, 4096]}, weight: {shape: [4096]}}

  - name: act_and_mul
    op: act_and_mul
    dtype: bf16
    matrix: {size: [{label: 1x, tokens: 1024}, {label: 10x, tokens: 10240}]}
    inputs: {x: {shape: [$tokens, 28672]}}

  - name: cross_entropy
    op: cross_entropy
    dtype: bf16
    matrix: {size: [{label: 1x, tokens: 256}, {label: 10x, tokens: 2560}]}
    inputs:
      logits: {shape: [$tokens, 128256]}
      target: {shape: [$tokens], dtype: s64, fill: {range: [0, 128256]}}

  - name: scaled_mm
    op: scaled_mm
    dtype: f8e4m3
    matrix: {size: [{label: 1x, tokens: 1024}, {label: 10x, tokens: 10240}]}
    inputs:
      a: {shape: [$tokens, 4096]}
      b: {shape: [4096, 4096]}
      a_scale: {shape: [$tokens, 1], dtype: f32, fill: {uniform: [0.25, 2]}}
      b_scale: {shape: [4096, 1], dtype: f32, fill: {uniform: [0.25, 2]}}
    attrs: {a_block: [1, -1], b_block: [1, -1]}

  - name: paged_attention
    op: paged_attention
    dtype: bf16
    matrix: {size: [{label: 1x, sequences: 16, pages: 2048}, {label: 10x, sequences: 160, pages: 20480}]}
    inputs:
      q: {shape: [$sequences, 32, 128]}
      k_cache: &cache {shape: [$pages, 16, 8, 128]}
      v_cache: *cache
      block_table: {shape: [$sequences, 128], dtype: s32, fill: {permutation: [0, $pages]}}
      lengths: {shape: [$sequences], dtype: s32, fill: {constant: 2048}}

  - name: conv
    op: conv
    dtype: bf16
    matrix: {size: [{label: 1x, batch: 32}, {label: 10x, batch: 320}]}
    inputs: {x: {shape: [$batch, 64, 56, 56]}, weight: {shape: [64, 64, 3, 3]}}
    attrs: {padding: [1]}
