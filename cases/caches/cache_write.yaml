# The caches start with random values, so a write to any other slot shows.
version: 1
define:
  - &write {op: cache_write, dtype: [f16, f32], cross: pairwise}
  - &indices [s64, s32]
  - &sized
    k: &rows {shape: [$t, $g, $d]}
    v: *rows
    k_cache: &pages {shape: [$pages, $page, $g, $d]}
    v_cache: *pages
    slots: {shape: [$t], dtype: $index, fill: {permutation: [-1, $slots]}}
  - &plain
    k: &new {shape: [9, 3, 32]}
    v: *new
    k_cache: &cache {shape: [5, 4, 3, 32]}
    v_cache: *cache
    slots: &slots {shape: [9], dtype: s64, fill: {permutation: [-1, 20]}}
cases:
  - <<: *write
    name: cache_write/slots
    about: Padding, runs that cross pages, and the first and last slots. Catches -1 used as an index, and slots taken to be in a row.
    tier: smoke
    matrix:
      order:
        - {label: padded, values: [7, -1, 0, 12, -1, 3, 16, -1, -1]}
        - {label: runs, values: [14, 15, 4, 5, 6, 7, 16, 17, 19]}
        - {label: padding-first, values: [-1, -2, 18, 1, -20, 9, -2147483648, 10, 8]}
        - {label: all-padding, values: [-1, -1, -1, -1, -1, -1, -1, -1, -1]}
      index: *indices
    inputs: {<<: *plain, slots: {shape: [9], dtype: $index, values: $values}}

  - <<: *write
    name: cache_write/bits
    about: Any bit pattern is stored as it is, and every other one stays. Catches a copy through another float type.
    tier: smoke
    dtype: [f16, bf16, f32]
    inputs: &bits
      <<: *plain
      k: {<<: *new, fill: bits}
      v: {<<: *new, fill: special}
      k_cache: {<<: *cache, fill: special}
      v_cache: {<<: *cache, fill: bits}

  - <<: *write
    name: cache_write/fp8
    about: Rows that are already fp8 keep their bits. Catches an element size that is assumed.
    tags: [fp8]
    dtype: [f8e4m3, f8e5m2, f8e4m3fnuz]
    inputs: *bits

  - <<: *write
    name: cache_write/f64
    about: f64 rows keep their bits. Catches an element size that is assumed.
    dtype: f64
    inputs: *bits

  - <<: *write
    name: cache_write/rows
    about: Real and odd head dims, and rows wider than a block has threads. Catches a vector width that is assumed, and a dropped tail.
    dtype: [f16, bf16, f32]
    matrix:
      row: [{g: 1, d: 1}, {g: 3, d: 7}, {g: 2, d: 20}, {g: 5, d: 80}, {g: 3, d: 96}, {g: 8, d: 128}, {g: 2, d: 256},
            {g: 1, d: 576}, {g: 33, d: 130}]
      size: [{t: 3, pages: 2, page: 2, slots: 4}]
      index: *indices
    inputs: *sized

  - <<: *write
    name: cache_write/pages
    about: Page sizes from 1 to 1,024, token counts past tile edges, and a full cache. Catches a page size taken to be 16 or a power of two.
    matrix:
      size: [{t: 1, pages: 3, page: 16, slots: 48}, {t: 33, pages: 50, page: 1, slots: 50}, {t: 17, pages: 7, page: 3, slots: 21},
             {t: 65, pages: 4, page: 16, slots: 64}, {t: 129, pages: 5, page: 48, slots: 240},
             {t: 257, pages: 3, page: 256, slots: 768}, {t: 1025, pages: 2, page: 1024, slots: 2048}]
      row: [{g: 2, d: 8}]
      index: *indices
    inputs: *sized

  - <<: *write
    name: cache_write/past-65535
    about: Over 65,535 tokens, pages or slots in a page. Catches grid limits, and an index held in 16 bits.
    dtype: f16
    matrix:
      size: [{t: 65539, pages: 4100, page: 16, slots: 65600, index: s64},
             {t: 300, pages: 70001, page: 1, slots: 70001, index: s32},
             {t: 300, pages: 1, page: 70001, slots: 70001, index: s64}]
      row: [{g: 1, d: 2}]
    inputs: *sized

  - <<: *write
    name: cache_write/empty
    about: With no tokens the caches stay as they are. Catches a launch with an empty grid.
    tags: [empty]
    inputs: {<<: *plain, k: {shape: [0, 3, 32]}, v: {shape: [0, 3, 32]}, slots: {shape: [0], dtype: s64}}

  - <<: *write
    name: cache_write/views
    about: Inputs are strided or misaligned, mostly one at a time. Catches k's strides used for v, and a cache taken to be dense.
    tags: [strided]
    matrix:
      strided:
        - {<<: *plain, label: k-in-qkv, k: {<<: *new, view: gapped}}
        - {<<: *plain, label: v-in-qkv, v: {<<: *new, view: gapped}}
        - {<<: *plain, label: k-head-major, k: {<<: *new, view: interleaved}}
        - {<<: *plain, label: v-pitched, v: {<<: *new, view: pitched}}
        - {<<: *plain, label: k-padded, k: {<<: *new, view: padded}}
        - {<<: *plain, label: v-stepped, v: {<<: *new, view: stepped}}
        - {<<: *plain, label: k-offset, k: {<<: *new, offset: 1}}
        - {<<: *plain, label: v-offset, v: {<<: *new, offset: 1}}
        - {<<: *plain, label: head-major, k_cache: &heads {<<: *cache, view: interleaved}, v_cache: *heads}
        - {<<: *plain, label: pages-apart, k_cache: &apart {<<: *cache, strides: [768, 96, 32, 1]}, v_cache: *apart}
        - {<<: *plain, label: k_cache-head-major, k_cache: *heads}
        - {<<: *plain, label: v_cache-pages-apart, v_cache: *apart}
        - {<<: *plain, label: k_cache-padded, k_cache: {<<: *cache, view: padded}}
        - {<<: *plain, label: v_cache-slots-last, v_cache: {<<: *cache, strides: [384, 1, 128, 4]}}
        - {<<: *plain, label: k_cache-offset, k_cache: {<<: *cache, offset: 1}}
        - {<<: *plain, label: v_cache-offset, v_cache: {<<: *cache, offset: 1}}
        - {<<: *plain, label: slots, slots: {<<: *slots, strides: [2], offset: 1}}
    inputs: {k: $k, v: $v, k_cache: $k_cache, v_cache: $v_cache, slots: $slots}

  - name: cache_write/invalid
    about: The shapes do not fit together, so the backend must reject the call.
    op: cache_write
    tags: [invalid]
    tier: smoke
    dtype: f16
    matrix:
      fault:
        - {<<: *plain, label: fewer-values, v: {shape: [8, 3, 32]}}
        - {<<: *plain, label: fewer-slots, slots: {<<: *slots, shape: [8]}}
        - {<<: *plain, label: more-slots, slots: {<<: *slots, shape: [10]}}
        - {<<: *plain, label: heads, k: {shape: [9, 2, 32]}, v: {shape: [9, 2, 32]}}
        - {<<: *plain, label: head-dim, k: {shape: [9, 3, 16]}, v: {shape: [9, 3, 16]}}
        - {<<: *plain, label: pages, v_cache: {shape: [6, 4, 3, 32]}}
        - {<<: *plain, label: page-size, v_cache: {shape: [5, 8, 3, 32]}}
    inputs: {k: $k, v: $v, k_cache: $k_cache, v_cache: $v_cache, slots: $slots}
    expect: {error: true}
