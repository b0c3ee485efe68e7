version: 1
define:
  - &scatter {op: scatter_add, cross: pairwise, attrs: {dim: $dim}}
  - &sums {x: {shape: $x, fill: $fill}, index: {shape: $picked, dtype: $index, fill: {range: [0, $n]}}, src: {shape: $src, fill: $fill}}
  # Small integers add exactly even in 16 bits, so these do not depend on the precision of an atomic addition.
  - &types [{label: f32, type: f32, fill: normal}, {label: f16, type: f16, fill: {exact: 9}}, {label: bf16, type: bf16, fill: {exact: 3}}]
  - &indices [s64, s32]
cases:
  - <<: *scatter
    name: scatter_add/axes
    about: Each axis, with repeated indices and a src that is larger than the index. Catches a wrong axis, lost updates and an ignored x.
    tier: smoke
    dtype: $type
    matrix:
      problem:
        - {dim: null, x: [4, 5, 6], picked: [7, 3, 5], src: [8, 4, 7], n: 4}
        - {dim: 1, x: [4, 5, 6], picked: [3, 8, 6], src: [3, 8, 6], n: 5}
        - {dim: -1, x: [4, 4, 4], picked: [4, 4, 4], src: [4, 4, 4], n: 4}
        - {dim: -3, x: [4, 5, 6], picked: [2, 5, 1], src: [2, 6, 3], n: 4}
        - {dim: 0, x: [9], picked: [14], src: [15], n: 9}
      values: *types
      index: *indices
    inputs: *sums

  - <<: *scatter
    name: scatter_add/extents
    about: Ragged sizes, sizes past 65,535 and rank 8. Catches a dropped tail, and a paired 16-bit atomic that spills past an odd end.
    dtype: $type
    matrix:
      problem:
        - {dim: 1, x: [1, 1], picked: [1, 1], src: [1, 1], n: 1}
        - {dim: 1, x: [33, 255], picked: [33, 8], src: [33, 8], n: 255}
        - {dim: 1, x: [3, 71], picked: [3, 1025], src: [3, 1025], n: 71}
        - {dim: 0, x: [17, 257], picked: [31, 257], src: [31, 257], n: 17}
        - {dim: 5, x: [2, 2, 1, 3, 2, 5, 2, 2], picked: [2, 1, 1, 2, 2, 3, 2, 2], src: [2, 2, 1, 2, 2, 3, 2, 2], n: 5}
      values: *types
      index: *indices
    inputs: *sums

  - <<: *scatter
    name: scatter_add/contention
    about: Thousands of exact additions to a few elements, and sizes past 65,535. Catches additions that are not atomic, and narrow indices.
    dtype: f32
    matrix:
      fill: [{exact: 100}]
      problem:
        - {dim: 0, x: [3], picked: [5000], src: [5000], n: 1, index: s64}
        - {dim: 0, x: [8], picked: [65539], src: [65539], n: 8, index: s32}
        - {dim: 0, x: [2, 33], picked: [513, 33], src: [513, 33], n: 2, index: s64}
        - {dim: 1, x: [1, 128256], picked: [1, 300], src: [1, 300], n: 128256, index: s64}
        - {dim: 1, x: [65539, 1], picked: [65539, 1], src: [65539, 1], n: 1, index: s32}
    inputs: *sums

  - <<: *scatter
    name: scatter_add/distinct
    about: No index repeats, so each element is rounded once or keeps its value. Catches a truncated sum, and infinities that reach a neighbour.
    dtype: [f32, f16, bf16]
    matrix: {dim: [0], fill: [normal, {choice: [1, -2, .inf, .nan]}]}
    inputs: {x: {shape: [301]}, index: {shape: [200], dtype: s64, fill: {permutation: [0, 301]}}, src: {shape: [200], fill: $fill}}

  - <<: *scatter
    name: scatter_add/16-bit-sums
    about: Many 16-bit additions to one element are summed in f32. Kernels that add atomically in 16 bits round after each one.
    tags: [convention, scatter_in_f32]
    dtype: [f16, bf16]
    matrix: {dim: [0], of_index: [broadcast_last]}
    inputs:
      x: {shape: [4, 32]}
      index: {shape: [600, 32], dtype: s64, fill: {range: [0, 4]}, view: $of_index}
      src: {shape: [600, 32], fill: {uniform: [0, 1]}}

  - <<: *scatter
    name: scatter_add/views
    about: Each input alone is strided or misaligned. An index that repeats along the rows selects a fast path in some kernels.
    tags: [strided]
    dtype: f16
    matrix:
      operand:
        - {label: x, of_x: $view, x_at: $offset, of_index: $rows, index_at: null, of_src: null, src_at: null}
        - {label: index, of_x: null, x_at: null, of_index: $view, index_at: $offset, of_src: null, src_at: null}
        - {label: src, of_x: null, x_at: null, of_index: $rows, index_at: null, of_src: $view, src_at: $offset}
      form: [{view: contiguous, offset: 1}, {view: transposed, offset: 0}, {view: padded, offset: 0}, {view: gapped, offset: 0},
             {view: stepped, offset: 0}, {view: broadcast_first, offset: 0}]
      rows: [contiguous, broadcast_last]
      dim: [0, 1]
    inputs:
      x: {shape: [16, 64], fill: {exact: 9}, view: $of_x, offset: $x_at}
      index: {shape: [16, 64], dtype: s64, fill: {range: [0, 16]}, view: $of_index, offset: $index_at}
      src: {shape: [16, 64], fill: {exact: 9}, view: $of_src, offset: $src_at}

  - <<: *scatter
    name: scatter_add/whole-rows
    about: An index that repeats along the rows, and covers only part of x or src. Catches a fast path that adds whole rows all the same.
    tags: [strided]
    dtype: f32
    matrix: {dim: [0], problem: [{x: [6, 64], src: [20, 32]}, {x: [6, 32], src: [20, 64]}, {x: [6, 32], src: [25, 32]}]}
    inputs: {x: {shape: $x}, index: {shape: [20, 32], dtype: s64, fill: {range: [0, 6]}, view: broadcast_last}, src: {shape: $src}}

  - <<: *scatter
    name: scatter_add/in-place
    about: The result replaces x, which may be a view. Catches a copy that is updated instead, and writes between its rows.
    dtype: $type
    matrix: {values: *types, view: [contiguous, padded, transposed], dim: [0, 1]}
    inputs:
      x: {shape: [9, 33], fill: $fill, view: $view, offset: 1}
      index: {shape: [9, 33], dtype: s64, fill: {range: [0, 9]}}
      src: {shape: [9, 33], fill: $fill}
    in_place: {0: x}

  - <<: *scatter
    name: scatter_add/empty
    about: An index of no elements gives a copy of x. Catches an early return that leaves the output unwritten.
    tags: [empty]
    dtype: f32
    matrix: {table: [{x: [4, 5], n: 4, index: s64, fill: normal}], picked: [[0, 5]], src: [[0, 5], [2, 5]], dim: [0, 1]}
    inputs: *sums

  - <<: *scatter
    name: scatter_add/invalid
    about: An axis out of range, ranks that differ, or an index that is too large for src or x must be rejected.
    tags: [invalid]
    tier: smoke
    dtype: f32
    matrix:
      table: [{x: [4, 5], n: 4, index: s64, fill: normal}]
      flaw:
        - {dim: 2, picked: [3, 3], src: [3, 3]}
        - {dim: -3, picked: [3, 3], src: [3, 3]}
        - {dim: 0, picked: [3], src: [3]}
        - {dim: 0, picked: [3, 3], src: [3, 3, 2]}
        - {dim: 0, picked: [3, 3], src: [2, 3]}
        - {dim: 0, picked: [3, 3], src: [3, 2]}
        - {dim: 0, picked: [3, 6], src: [3, 6]}
        - {dim: -1, picked: [5, 3], src: [5, 3]}
    inputs: *sums
    expect: {error: true}
