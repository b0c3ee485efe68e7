# paged_attention's sizes. conform poisons the slots and table entries that no sequence uses. Where the table is a
# permutation, no other sequence covers the rest of a last page.
version: 1
define:
  - &paged {op: paged_attention, tags: [decode], dtype: [f16, bf16, f32], cross: pairwise}
  - &indices [s32, s64]
  - &sized
    q: {shape: [$b, $h, $d]}
    k_cache: &cache {shape: [$pages, $page, $g, $d]}
    v_cache: *cache
    block_table: {shape: [$b, $most], dtype: $index, fill: {permutation: [0, $pages]}}
    lengths: {shape: [$b], dtype: $index, values: $lengths}
cases:
  - <<: *paged
    name: paged_attention/ragged
    about: Shuffled pages, and lengths that end inside one. Catches an ignored table, and NaN from unused slots times a weight of 0.
    tier: smoke
    matrix:
      heads: [{h: 6, g: 2, d: 32}]
      cache: [{label: small, b: 4, page: 4, most: 5, pages: 21, lengths: [19, 1, 8, 13]}]
      index: *indices
    inputs: *sized

  - <<: *paged
    name: paged_attention/page-edges
    about: Lengths below, at and above a page's end, for each page size. Catches a last page that is dropped, or read to its end.
    matrix:
      cache:
        - {label: 1, b: 4, page: 1, most: 35, pages: 140, lengths: [1, 35, 32, 33]}
        - {label: 7, b: 5, page: 7, most: 6, pages: 31, lengths: [6, 7, 8, 42, 36]}
        - {label: 16, b: 8, page: 16, most: 5, pages: 40, lengths: [15, 16, 17, 31, 32, 33, 64, 65]}
        - {label: 48, b: 4, page: 48, most: 3, pages: 12, lengths: [49, 129, 96, 47]}
        - {label: 256, b: 3, page: 256, most: 2, pages: 6, lengths: [257, 129, 512]}
        - {label: 1024, b: 1, page: 1024, most: 2, pages: 2, lengths: [1300]}
      heads: [{h: 2, g: 1, d: 32}]
      index: *indices
    inputs: *sized

  - <<: *paged
    name: paged_attention/partition-edges
    about: Long and short sequences together, around the ends of split-KV partitions. Catches an empty partition that joins the sum.
    dtype: [f16, f32]
    matrix:
      cache:
        - {label: 256, b: 5, page: 16, most: 17, pages: 85, lengths: [255, 256, 257, 2, 128]}
        - {label: 512, b: 4, page: 32, most: 17, pages: 68, lengths: [511, 3, 513, 512]}
        - {label: 1024, b: 3, page: 16, most: 97, pages: 291, lengths: [1025, 1537, 40]}
        - {label: wide-table, b: 2, page: 16, most: 130, pages: 260, lengths: [5, 70]}
      heads: [{h: 2, g: 1, d: 32}]
      index: [s32]
    inputs: *sized

  - <<: *paged
    name: paged_attention/heads
    about: The head dims and group sizes of real models, and odd ones. Catches a wrong KV head, and a group or head dim that is padded.
    tags: [decode, gqa]
    matrix:
      heads: [{h: 3, g: 3, d: 64}, {h: 6, g: 2, d: 80}, {h: 10, g: 2, d: 96}, {h: 14, g: 2, d: 128}, {h: 32, g: 8, d: 64},
              {h: 17, g: 1, d: 192}, {h: 4, g: 2, d: 256}, {h: 71, g: 1, d: 64}, {h: 2, g: 1, d: 576}, {h: 4, g: 2, d: 19}]
      cache: [{label: two, b: 2, page: 16, most: 2, pages: 4, lengths: [21, 9]}]
      index: [s32]
    inputs: *sized

  - <<: *paged
    name: paged_attention/shared-pages
    about: Sequences share a prefix, and see different parts of its last page. Catches a length or a page taken from another sequence.
    matrix: {heads: [{h: 4, g: 2, d: 64}]}
    inputs:
      q: {shape: [4, $h, $d]}
      k_cache: &shared {shape: [6, 16, $g, $d]}
      v_cache: *shared
      block_table: {shape: [4, 4], dtype: s32, values: [[4, 0, 2, -1], [4, 0, 5, 1], [4, 0, -1, -1], [1, 1, 4, 0]]}
      lengths: {shape: [4], dtype: s32, values: [35, 60, 20, 33]}

  - <<: *paged
    name: paged_attention/many
    about: Many sequences, up to 65,539, and pages past 65,535. Catches grid limits, and a page number held in 16 bits.
    dtype: f16
    matrix:
      size: [{b: 131, pages: 40, page: 4, most: 3, d: 32, end: 13}, {b: 65539, pages: 9, page: 2, most: 1, d: 2, end: 3},
             {b: 5, pages: 70001, page: 1, most: 40, d: 4, end: 41}]
    inputs:
      q: {shape: [$b, 1, $d]}
      k_cache: &many {shape: [$pages, $page, 1, $d]}
      v_cache: *many
      block_table: {shape: [$b, $most], dtype: s32, fill: {range: [0, $pages]}}
      lengths: {shape: [$b], dtype: s32, fill: {range: [1, $end]}}

  - <<: *paged
    name: paged_attention/no-keys
    about: A sequence of length 0, as in a padded batch, gives zeros. Catches 0 / 0, and an output that is left unwritten.
    tags: [decode, empty, convention, masked_row]
    dtype: [f16, f32]
    matrix:
      cache:
        - {label: some, b: 4, page: 16, most: 2, pages: 8, lengths: [0, 17, 1, 0]}
        - {label: all, b: 2, page: 16, most: 2, pages: 4, lengths: [0, 0]}
        - {label: beside-long, b: 2, page: 64, most: 9, pages: 18, lengths: [0, 530]}
      heads: [{h: 2, g: 1, d: 32}]
      index: [s32]
    inputs: *sized

  - <<: *paged
    name: paged_attention/empty
    about: No sequences. Catches a launch with an empty grid.
    tags: [decode, empty]
    dtype: f16
    inputs:
      q: {shape: [0, 4, 32]}
      k_cache: &few {shape: [7, 4, 2, 32]}
      v_cache: *few
      block_table: {shape: [0, 2], dtype: s32}
      lengths: {shape: [0], dtype: s32}

  - name: paged_attention/invalid
    about: The shapes do not fit together, so the backend must reject the call.
    op: paged_attention
    tags: [invalid]
    tier: smoke
    dtype: f16
    matrix:
      fault:
        - {label: heads-do-not-divide, q: [3, 5, 32], v: [7, 4, 2, 32], table: [3, 2], lengths: [3]}
        - {label: head-dim-of-q, q: [3, 4, 16], v: [7, 4, 2, 32], table: [3, 2], lengths: [3]}
        - {label: pages, q: [3, 4, 32], v: [8, 4, 2, 32], table: [3, 2], lengths: [3]}
        - {label: page-size, q: [3, 4, 32], v: [7, 8, 2, 32], table: [3, 2], lengths: [3]}
        - {label: heads-of-v, q: [3, 4, 32], v: [7, 4, 4, 32], table: [3, 2], lengths: [3]}
        - {label: head-dim-of-v, q: [3, 4, 32], v: [7, 4, 2, 16], table: [3, 2], lengths: [3]}
        - {label: table-rows, q: [3, 4, 32], v: [7, 4, 2, 32], table: [2, 2], lengths: [3]}
        - {label: lengths, q: [3, 4, 32], v: [7, 4, 2, 32], table: [3, 2], lengths: [2]}
    inputs:
      q: {shape: $q}
      k_cache: *few
      v_cache: {shape: $v}
      block_table: {shape: $table, dtype: s32, fill: {range: [0, 7]}}
      lengths: {shape: $lengths, dtype: s32, fill: {constant: 5}}
    expect: {error: true}
