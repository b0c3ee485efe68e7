# The far stride is 2^30 + 64, whose multiples pass 2^31 and 2^32 though it fits 32 bits.
version: 1
define:
  - &model {tier: huge, tags: [model], dtype: bf16}
  - &far
    tier: huge
    tags: [far_offsets]
    dtype: f16
    about: Pages are far apart, as in a cache of many gigabytes. Catches a page number times a stride that is computed in 32 bits.
  - &near {shape: [5, 16, 2, 64]}
  - &apart {<<: *near, strides: [1073741888, 128, 64, 1]}
  - &caches [{label: k, k_cache: *apart, v_cache: *near}, {label: v, k_cache: *near, v_cache: *apart}]
cases:
  - <<: *model
    name: paged_attention/model
    about: A batch in decode, with a bf16 and an fp8 cache, and one sequence of up to 131,072 keys, to reach the large-size paths.
    tags: [model, decode]
    op: paged_attention
    matrix:
      batch:
        - {label: gqa, b: 32, h: 32, g: 8, most: 64, pages: 2048, cache: bf16, lengths: [1, 1025]}
        - {label: fp8, b: 16, h: 16, g: 2, most: 256, pages: 4096, cache: f8e4m3, lengths: [1, 4097]}
        - {label: long, b: 1, h: 8, g: 1, most: 8192, pages: 8192, cache: bf16, lengths: [130000, 131073]}
    inputs:
      q: {shape: [$b, $h, 128], fill: {normal: [0, 2]}}
      k_cache: &cache {shape: [$pages, 16, $g, 128], dtype: $cache}
      v_cache: {<<: *cache, fill: {normal: [0.5, 1]}}
      block_table: {shape: [$b, $most], dtype: s32, fill: {permutation: [0, $pages]}}
      lengths: {shape: [$b], dtype: s32, fill: {range: $lengths}}

  - <<: *far
    name: paged_attention/far-offsets
    op: paged_attention
    matrix: {far: *caches}
    inputs:
      q: {shape: [2, 4, 64]}
      k_cache: $k_cache
      v_cache: $v_cache
      block_table: {shape: [2, 3], dtype: s32, values: [[4, 0, 2], [1, 3, -1]]}
      lengths: {shape: [2], dtype: s32, values: [41, 30]}

  - <<: *model
    name: cache_write/model
    about: The tokens of a decode step and of a prefill, to reach the large-size paths.
    op: cache_write
    matrix: {t: [256, 8192]}
    inputs:
      k: &rows {shape: [$t, 8, 128], view: gapped}
      v: *rows
      k_cache: &pages {shape: [1024, 16, 8, 128]}
      v_cache: *pages
      slots: {shape: [$t], dtype: s64, fill: {permutation: [-1, 16384]}}

  - <<: *far
    name: cache_write/far-offsets
    op: cache_write
    matrix: {far: *caches, index: [s64, s32]}
    inputs:
      k: {shape: [5, 2, 64]}
      v: {shape: [5, 2, 64]}
      k_cache: $k_cache
      v_cache: $v_cache
      slots: {shape: [5], dtype: $index, values: [79, 0, 33, 17, 50]}

  - <<: *far
    name: cache_write/far-tokens
    about: The new rows are far apart. Catches a token's offset that is computed in 32 bits.
    op: cache_write
    matrix:
      far: [{label: k, k: &spaced {shape: [5, 2, 64], strides: [1073741888, 64, 1]}, v: &packed {shape: [5, 2, 64]}}, {label: v, k: *packed, v: *spaced}]
    inputs: {k: $k, v: $v, k_cache: *near, v_cache: *near, slots: {shape: [5], dtype: s64, values: [79, 0, 33, 17, 50]}}

  - <<: *far
    name: paged_attention/far-queries
    about: The queries are far apart. Catches a sequence's offset that is computed in 32 bits.
    op: paged_attention
    inputs:
      q: *spaced
      k_cache: *near
      v_cache: *near
      block_table: {shape: [5, 1], dtype: s32, fill: {permutation: [0, 5]}}
      lengths: {shape: [5], dtype: s32, values: [16, 3, 9, 12, 7]}
