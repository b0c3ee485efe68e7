version: 1
define:
  - &embedding {op: embedding, cross: pairwise}
  - &lookup {indices: {shape: $tokens, dtype: $index, fill: {range: [0, $v]}}, weight: {shape: [$v, $d], fill: bits}}
  - &indices [s64, s32]
cases:
  - <<: *embedding
    name: embedding/basic
    about: Indices of ranks 0 to 3, some repeated. Every bit must be kept. Catches a wrong row, and indices read in the wrong width.
    tier: smoke
    dtype: [f32, f16, bf16]
    matrix: {table: [{v: 11, d: 6}], tokens: [[], [19], [2, 3, 4]], index: *indices}
    inputs: *lookup

  - <<: *embedding
    name: embedding/dtypes
    about: Tables of each width of element, with rows that do and do not fill a vector. Catches a row's size taken in the wrong unit.
    dtype: [s8, u8, bool, f8e4m3, s32, s64, f64]
    matrix: {table: [{v: 11, tokens: [9]}], d: [7, 32], index: *indices}
    inputs: *lookup

  - <<: *embedding
    name: embedding/widths
    about: Rows around each tile size, and a model's. Catches a dropped tail, and a row that is longer than a block.
    dtype: [f32, bf16]
    matrix: {table: [{v: 9, tokens: [5], index: s64}], d: [1, 2, 3, 8, 15, 33, 64, 100, 129, 257, 1025, 2880, 7168]}
    inputs: *lookup

  - <<: *embedding
    name: embedding/extents
    about: Vocabularies and token counts past 65,535, with the first and last rows. Catches narrow indices, clamping and invalid grid sizes.
    dtype: f16
    matrix:
      problem: [{v: 151936, last: 151935, d: 4, t: 33}, {v: 50, last: 49, d: 3, t: 65539}, {v: 1, last: 0, d: 16, t: 17}, {v: 300, last: 299, d: 64, t: 257}]
      index: *indices
    inputs:
      indices: {shape: [$t], dtype: $index, fill: {range: [0, $v]}, overwrite: [{at: [1], fill: {constant: 0}}, {at: [-1], fill: {constant: $last}}]}
      weight: {shape: [$v, $d], fill: bits}

  - <<: *embedding
    name: embedding/views
    about: The table or the indices alone are strided or misaligned. Catches ignored strides, and vector loads that assume alignment.
    tags: [strided]
    dtype: f16
    matrix:
      operand:
        - {label: weight, table: $view, table_at: $offset, ids: null, ids_at: null}
        - {label: indices, table: null, table_at: null, ids: $view, ids_at: $offset}
      form: [{view: contiguous, offset: 1}, {view: transposed, offset: 0}, {view: padded, offset: 0}, {view: gapped, offset: 0},
             {view: stepped, offset: 0}, {view: broadcast_first, offset: 0}]
      index: *indices
    inputs:
      indices: {shape: [3, 8], dtype: $index, fill: {range: [0, 13]}, view: $ids, offset: $ids_at}
      weight: {shape: [13, 64], fill: bits, view: $table, offset: $table_at}

  - <<: *embedding
    name: embedding/empty
    about: No tokens, or rows of no elements. Catches a launch with an empty grid.
    tags: [empty]
    dtype: f16
    matrix: {table: [{v: 5, index: s64}], problem: [{tokens: [0], d: 8}, {tokens: [2, 0], d: 8}, {tokens: [3], d: 0}]}
    inputs: *lookup

  - <<: *embedding
    name: embedding/invalid
    about: A table that is not a matrix must be rejected.
    tags: [invalid]
    tier: smoke
    dtype: f32
    matrix: {weight: [[5], [5, 3, 2]]}
    inputs: {indices: {shape: [4], dtype: s64, fill: {range: [0, 5]}}, weight: {shape: $weight}}
    expect: {error: true}
