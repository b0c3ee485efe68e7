# paged_attention's attributes, fp8 caches and views.
version: 1
define:
  - &paged {op: paged_attention, tags: [decode], dtype: [f16, bf16, f32], cross: pairwise}
  - &plain
    q: &q {shape: [3, 6, 32]}
    k_cache: &cache {shape: [10, 16, 2, 32]}
    v_cache: *cache
    block_table: &table {shape: [3, 3], dtype: s32, fill: {permutation: [0, 10]}}
    lengths: &lengths {shape: [3], dtype: s32, values: [41, 7, 32]}
  - &scales
    - {label: both, k_scale: &low {shape: [], dtype: f32, fill: {uniform: [0.3, 0.7]}},
       v_scale: &high {shape: [], dtype: f32, fill: {uniform: [1.5, 3]}}}
    - {label: k, k_scale: *low, v_scale: null}
    - {label: v, k_scale: null, v_scale: *high}
    - {label: none, k_scale: null, v_scale: null}
cases:
  - <<: *paged
    name: paged_attention/attributes
    about: A scale, a window and a softcap, alone and together. Catches one that is ignored, or a cap applied before the scale.
    tier: smoke
    dtype: [f16, f32]
    matrix: {scale: [null, 0.4], window: [-1, 0, 9], softcap: [0, 1.5]}
    inputs: *plain
    attrs: {scale: $scale, window_left: $window, softcap: $softcap}

  - <<: *paged
    name: paged_attention/fp8
    about: fp8 caches, with each scale or none. Catches one format read as another, and scales that are swapped or come after the softcap.
    tags: [decode, fp8]
    dtype: [f16, bf16]
    matrix:
      cache: [f8e4m3, f8e5m2, f8e4m3fnuz, f8e5m2fnuz]
      scales: *scales
      view: [contiguous, interleaved]
      with: [{label: nothing, attrs: {}}, {label: softcap, attrs: {softcap: 1.5}}, {label: window, attrs: {window_left: 17, scale: 0.3}}]
    inputs: {<<: *plain, k_cache: &fp8 {<<: *cache, dtype: $cache, view: $view}, v_cache: *fp8, k_scale: $k_scale, v_scale: $v_scale}
    attrs: $attrs

  - <<: *paged
    name: paged_attention/fp8-range
    about: Codes that fill e4m3's range under small scales, or are subnormal under large ones. Catches a wrong decoding at either end.
    tags: [decode, fp8]
    tier: smoke
    dtype: [f16, bf16]
    matrix:
      codes: [{label: large, fill: {uniform: [-448, 448]}, k: 0.004, v: 0.03}, {label: subnormal, fill: tiny, k: 50, v: 70}]
    inputs:
      <<: *plain
      k_cache: &codes {<<: *cache, dtype: f8e4m3, fill: $fill}
      v_cache: *codes
      k_scale: {shape: [], dtype: f32, fill: {constant: $k}}
      v_scale: {shape: [], dtype: f32, fill: {constant: $v}}

  - <<: *paged
    name: paged_attention/fp8-wide-scales
    about: The scaled keys and values are outside f16's range. Catches a bf16 kernel that decodes and scales fp8 in f16.
    tags: [decode, fp8]
    dtype: bf16
    matrix: {scales: [{k: 1e6, v: 1e-9, of_q: 1e-6}, {k: 1e-9, v: 1e6, of_q: 1e9}]}
    inputs:
      <<: *plain
      q: {<<: *q, fill: {normal: [0, $of_q]}}
      k_cache: &e4m3 {<<: *cache, dtype: f8e4m3}
      v_cache: *e4m3
      k_scale: {shape: [], dtype: f32, fill: {constant: $k}}
      v_scale: {shape: [], dtype: f32, fill: {constant: $v}}

  - <<: *paged
    name: paged_attention/fp8-partitions
    about: An fp8 cache that is long enough to split. Catches a scale that the split path drops, or applies twice.
    tags: [decode, fp8]
    dtype: f16
    inputs:
      q: {shape: [2, 4, 64]}
      k_cache: &long8 {shape: [36, 32, 1, 64], dtype: f8e4m3}
      v_cache: *long8
      block_table: {shape: [2, 18], dtype: s32, fill: {permutation: [0, 36]}}
      lengths: {shape: [2], dtype: s32, values: [561, 30]}
      k_scale: *high
      v_scale: *low

  - <<: *paged
    name: paged_attention/windows
    about: Windows that start at, before and after a page's edge, or cover the sequence. Catches one that is rounded to pages, or off by one.
    dtype: [f16, f32]
    matrix: {window: [1, 15, 16, 31, 39, 40, 2147483647]}
    inputs: *plain
    attrs: {window_left: $window}

  - <<: *paged
    name: paged_attention/windows-past-partitions
    about: The window leaves whole partitions unseen. Catches NaN from their maximum of -inf, and a softcap that brings them back.
    dtype: [f16, f32]
    matrix: {with: [{window: 20, softcap: 2}, {window: 127, softcap: 0}, {window: 600, softcap: 0}]}
    inputs:
      q: {shape: [2, 2, 32]}
      k_cache: &long {shape: [72, 32, 1, 32]}
      v_cache: *long
      block_table: {shape: [2, 36], dtype: s32, fill: {permutation: [0, 72]}}
      lengths: {shape: [2], dtype: s32, values: [1130, 520]}
    attrs: {window_left: $window, softcap: $softcap}

  - <<: *paged
    name: paged_attention/views
    about: Inputs are strided or misaligned, mostly one at a time. Catches k's strides used for v, and a table taken to be dense.
    tags: [decode, strided]
    dtype: [f16, f32]
    matrix:
      strided:
        - {<<: *plain, label: q-in-qkv, q: {<<: *q, view: gapped}}
        - {<<: *plain, label: q-head-major, q: {<<: *q, view: interleaved}}
        - {<<: *plain, label: q-stepped, q: {<<: *q, view: stepped, offset: 1}}
        - {<<: *plain, label: head-major, k_cache: &heads {<<: *cache, view: interleaved}, v_cache: *heads}
        - {<<: *plain, label: pages-apart, k_cache: &apart {<<: *cache, strides: [2048, 64, 32, 1]}, v_cache: *apart}
        - {<<: *plain, label: k-padded, k_cache: {<<: *cache, view: padded}}
        - {<<: *plain, label: v-slots-last, v_cache: {<<: *cache, strides: [1024, 1, 512, 16]}}
        - {<<: *plain, label: k-offset, k_cache: {<<: *cache, offset: 1}}
        - {<<: *plain, label: v-offset, v_cache: {<<: *cache, offset: 1}}
        - {<<: *plain, label: table-pitched, block_table: {<<: *table, view: pitched}}
        - {<<: *plain, label: indices-stepped, block_table: {<<: *table, view: transposed}, lengths: {<<: *lengths, strides: [2]}}
    inputs: {q: $q, k_cache: $k_cache, v_cache: $v_cache, block_table: $block_table, lengths: $lengths}

  - <<: *paged
    name: paged_attention/invalid-scale
    about: A scale is not a scalar, so the backend must reject the call.
    tags: [invalid, fp8]
    tier: smoke
    dtype: f16
    matrix: {fault: [{label: k, k: [3], v: []}, {label: v, k: [], v: [3]}]}
    inputs: {<<: *plain, k_cache: *e4m3, v_cache: *e4m3, k_scale: {shape: $k, dtype: f32}, v_scale: {shape: $v, dtype: f32}}
    expect: {error: true}
