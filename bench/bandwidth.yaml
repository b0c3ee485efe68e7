# The memory-bound operators of a language model, at the widths of one with 8 billion parameters. workloads.py has the
# bytes that each must move.
version: 1
cases:
  - name: rms_norm
    op: rms_norm
    dtype: bf16
    inputs: {x: &hidden {shape: [16384, 4096]}, weight: {shape: [4096]}}

  - name: add_rms_norm
    op: add_rms_norm
    dtype: bf16
    inputs: {x: *hidden, residual: *hidden, weight: {shape: [4096]}}

  - name: act_and_mul
    op: act_and_mul
    dtype: bf16
    inputs: {x: {shape: [4096, 28672]}}

  - name: rope
    op: rope
    dtype: bf16
    inputs:
      x: {shape: [16384, 32, 128]}
      positions: {shape: [16384], dtype: s64, fill: index}
      cos: &table {shape: [16384, 64], fill: uniform}
      sin: *table

  - name: quantize_per_token
    op: quantize
    dtype: bf16
    inputs: {x: *hidden}
    attrs: {dtype: f8e4m3, block: [1, -1]}

  - name: quantize_1x128
    op: quantize
    dtype: bf16
    inputs: {x: *hidden}
    attrs: {dtype: f8e4m3, block: [1, 128]}

  - name: cache_write
    op: cache_write
    dtype: bf16
    inputs:
      k: &tokens {shape: [32768, 8, 128]}
      v: *tokens
      k_cache: &half_full {shape: [4096, 16, 8, 128]}
      v_cache: *half_full
      slots: {shape: [32768], dtype: s64, fill: {permutation: [0, 65536]}}

  - name: paged_attention
    op: paged_attention
    dtype: bf16
    inputs:
      q: {shape: [64, 32, 128]}
      k_cache: &full {shape: [8192, 16, 8, 128]}
      v_cache: *full
      block_table: {shape: [64, 128], dtype: s32, fill: {permutation: [0, 8192]}}
      lengths: {shape: [64], dtype: s32, fill: {constant: 2048}}
