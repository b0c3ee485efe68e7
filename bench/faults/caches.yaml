# A witness for each fault of caches.py: it passes with no fault, and fails with the one it is named for.
version: 1
cases:
  - name: paged_attention/last_page_values
    op: paged_attention
    dtype: bf16
    inputs:
      q: {shape: [1, 4, 16]}
      k_cache: {shape: [2, 16, 2, 16]}
      v_cache: {shape: [2, 16, 2, 16]}
      block_table: {shape: [1, 2], values: [1, 0], dtype: s32}
      lengths: {shape: [1], values: [21], dtype: s32}

  - name: paged_attention/large_pages
    op: paged_attention
    dtype: bf16
    inputs:
      q: {shape: [1, 4, 16]}
      k_cache: {shape: [1, 256, 2, 16]}
      v_cache: {shape: [1, 256, 2, 16]}
      block_table: {shape: [1, 1], values: [0], dtype: s32}
      lengths: {shape: [1], values: [200], dtype: s32}

  - name: paged_attention/sixteen_pages
    op: paged_attention
    dtype: bf16
    inputs:
      q: {shape: [1, 16, 16]}
      k_cache: {shape: [16, 16, 1, 16], dtype: f8e4m3}
      v_cache: {shape: [16, 16, 1, 16], dtype: f8e4m3}
      block_table: {shape: [1, 16], values: [15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0], dtype: s32}
      lengths: {shape: [1], values: [250], dtype: s32}

  - name: paged_attention/page_stride
    op: paged_attention
    dtype: bf16
    inputs:
      q: {shape: [1, 4, 16]}
      k_cache: {shape: [4, 16, 2, 16], strides: [1024, 32, 16, 1]}
      v_cache: {shape: [4, 16, 2, 16], strides: [1024, 32, 16, 1]}
      block_table: {shape: [1, 4], values: [3, 2, 1, 0], dtype: s32}
      lengths: {shape: [1], values: [64], dtype: s32}

  - name: paged_attention/int32_offsets
    op: paged_attention
    dtype: bf16
    inputs:
      q: {shape: [1, 4, 16]}
      k_cache: {shape: [2, 16, 2, 16], strides: [2147483648, 32, 16, 1]}
      v_cache: {shape: [2, 16, 2, 16], strides: [2147483648, 32, 16, 1]}
      block_table: {shape: [1, 2], values: [1, 0], dtype: s32}
      lengths: {shape: [1], values: [32], dtype: s32}

  - name: paged_attention/no_keys
    op: paged_attention
    dtype: bf16
    inputs:
      q: {shape: [2, 4, 16]}
      k_cache: {shape: [2, 16, 2, 16]}
      v_cache: {shape: [2, 16, 2, 16]}
      block_table: {shape: [2, 1], values: [1, 0], dtype: s32}
      lengths: {shape: [2], values: [5, 0], dtype: s32}

  - name: cache_write/padding_slot
    op: cache_write
    dtype: f16
    inputs:
      k: {shape: [3, 2, 8]}
      v: {shape: [3, 2, 8]}
      k_cache: {shape: [2, 4, 2, 8]}
      v_cache: {shape: [2, 4, 2, 8]}
      slots: {shape: [3], values: [2, -1, 5], dtype: s64}

  - name: cache_write/page_stride
    op: cache_write
    dtype: f16
    inputs:
      k: {shape: [3, 2, 8]}
      v: {shape: [3, 2, 8]}
      k_cache: {shape: [2, 4, 2, 8], strides: [128, 16, 8, 1]}
      v_cache: {shape: [2, 4, 2, 8], strides: [128, 16, 8, 1]}
      slots: {shape: [3], values: [2, 6, 5], dtype: s64}

  - name: cache_write/head_major
    op: cache_write
    dtype: f16
    inputs:
      k: {shape: [3, 2, 8]}
      v: {shape: [3, 2, 8]}
      k_cache: {shape: [2, 4, 2, 8], view: interleaved}
      v_cache: {shape: [2, 4, 2, 8], view: interleaved}
      slots: {shape: [3], values: [2, 6, 5], dtype: s64}

  - name: cache_write/key_stride_for_values
    op: cache_write
    dtype: f16
    inputs:
      k: {shape: [3, 2, 8], view: gapped}
      v: {shape: [3, 2, 8]}
      k_cache: {shape: [2, 4, 2, 8]}
      v_cache: {shape: [2, 4, 2, 8]}
      slots: {shape: [3], values: [2, 6, 5], dtype: s64}

  - name: cache_write/int32_offsets
    op: cache_write
    dtype: f16
    inputs:
      k: {shape: [3, 2, 8]}
      v: {shape: [3, 2, 8]}
      k_cache: {shape: [2, 4, 2, 8], strides: [2147483648, 16, 8, 1]}
      v_cache: {shape: [2, 4, 2, 8], strides: [2147483648, 16, 8, 1]}
      slots: {shape: [3], values: [2, 6, 5], dtype: s64}

  - name: merge_attention/both_empty
    op: merge_attention
    dtype: f16
    inputs:
      out_a: {shape: [2, 2, 16]}
      lse_a: {shape: [2, 2], overwrite: [{at: [0], fill: {constant: -.inf}}], dtype: f32}
      out_b: {shape: [2, 2, 16]}
      lse_b: {shape: [2, 2], overwrite: [{at: [0], fill: {constant: -.inf}}], dtype: f32}

  - name: merge_attention/empty_times_zero
    op: merge_attention
    dtype: f16
    inputs:
      out_a: {shape: [2, 2, 16]}
      lse_a: {shape: [2, 2], overwrite: [{at: [0], fill: {constant: -.inf}}], dtype: f32}
      out_b: {shape: [2, 2, 16]}
      lse_b: {shape: [2, 2], dtype: f32}

  - name: merge_attention/shared_strides
    op: merge_attention
    dtype: f16
    inputs:
      out_a: {shape: [2, 2, 16], strides: [48, 24, 1]}
      lse_a: {shape: [2, 2], dtype: f32}
      out_b: {shape: [2, 2, 16]}
      lse_b: {shape: [2, 2], dtype: f32}

  - name: merge_attention/heads_in_one_block
    op: merge_attention
    dtype: f16
    inputs:
      out_a: {shape: [2, 96, 128]}
      lse_a: {shape: [2, 96], dtype: f32}
      out_b: {shape: [2, 96, 128]}
      lse_b: {shape: [2, 96], dtype: f32}

  - name: merge_attention/finite_start
    op: merge_attention
    dtype: f16
    inputs:
      out_a: {shape: [2, 2, 16]}
      lse_a: {shape: [2, 2], fill: {normal: [-60000, 1]}, dtype: f32}
      out_b: {shape: [2, 2, 16]}
      lse_b: {shape: [2, 2], fill: {normal: [-60000, 1]}, dtype: f32}
