version: 1
define:
  - &gather {op: gather, cross: pairwise, attrs: {dim: $dim}}
  - &picks {x: {shape: $x}, index: {shape: $picked, dtype: $index, fill: {range: [0, $n]}}}
  - &indices [s64, s32]
cases:
  - <<: *gather
    name: gather/axes
    about: Each axis, with an index that is longer on it and shorter on the others. Catches a wrong axis, and x's strides used for the index.
    tier: smoke
    dtype: [f32, f16]
    matrix:
      problem:
        - {dim: null, x: [4, 5, 6], picked: [7, 3, 5], n: 4}
        - {dim: 1, x: [4, 5, 6], picked: [3, 8, 6], n: 5}
        - {dim: 2, x: [4, 4, 4], picked: [4, 4, 4], n: 4}
        - {dim: -1, x: [4, 5, 6], picked: [4, 2, 9], n: 6}
        - {dim: -3, x: [4, 5, 6], picked: [2, 5, 1], n: 4}
        - {dim: 0, x: [9], picked: [14], n: 9}
      index: *indices
    inputs: *picks

  - <<: *gather
    name: gather/dtypes
    about: Each width of element. Every bit must be kept. Catches elements that pass through another dtype.
    dtype: [f16, bf16, f32, f64, s8, u8, bool, f8e4m3, s32, s64]
    matrix: {dim: [1]}
    inputs: {x: {shape: [16, 200], fill: bits}, index: {shape: [16, 170], dtype: s64, fill: {range: [0, 200]}}}

  - <<: *gather
    name: gather/extents
    about: Ragged sizes, sizes past 65,535 and rank 8. Catches a dropped tail, narrow indices, invalid grid sizes and rank limits.
    dtype: [f32, bf16]
    matrix:
      problem:
        - {dim: 1, x: [1, 1], picked: [1, 1], n: 1}
        - {dim: 1, x: [33, 256], picked: [33, 8], n: 256}
        - {dim: 1, x: [3, 70], picked: [3, 1025], n: 70}
        - {dim: 0, x: [17, 257], picked: [31, 257], n: 17}
        - {dim: 1, x: [3, 129, 65], picked: [2, 5, 63], n: 129}
        - {dim: -1, x: [2, 128256], picked: [2, 9], n: 128256}
        - {dim: 1, x: [65539, 2], picked: [65539, 1], n: 2}
        - {dim: 5, x: [2, 2, 1, 3, 2, 5, 2, 2], picked: [2, 1, 1, 2, 2, 3, 2, 2], n: 5}
      index: *indices
    inputs: *picks

  - <<: *gather
    name: gather/views
    about: x or the index alone is strided or misaligned. An index that repeats along the rows selects a fast path in some kernels.
    tags: [strided]
    dtype: f16
    matrix:
      operand:
        - {label: x, of_x: $view, x_at: $offset, of_index: null, index_at: null}
        - {label: index, of_x: null, x_at: null, of_index: $view, index_at: $offset}
        - {label: x-by-whole-rows, of_x: $view, x_at: $offset, of_index: broadcast_last, index_at: null}
      form: [{view: contiguous, offset: 0}, {view: contiguous, offset: 1}, {view: transposed, offset: 0}, {view: padded, offset: 0},
             {view: gapped, offset: 0}, {view: stepped, offset: 0}, {view: broadcast_first, offset: 0}]
      dim: [0, 1]
    inputs:
      x: {shape: [16, 64], view: $of_x, offset: $x_at}
      index: {shape: [12, 32], dtype: s64, fill: {range: [0, 16]}, view: $of_index, offset: $index_at}

  - <<: *gather
    name: gather/empty
    about: An index of no elements. Catches a launch with an empty grid.
    tags: [empty]
    dtype: f32
    matrix: {table: [{x: [4, 5], n: 4, index: s64}], picked: [[0, 5]], dim: [0, 1]}
    inputs: *picks

  - <<: *gather
    name: gather/invalid
    about: An axis out of range, or an index of another rank or too large on another axis, must be rejected.
    tags: [invalid]
    tier: smoke
    dtype: f32
    matrix:
      table: [{x: [4, 5], n: 4, index: s64}]
      flaw: [{dim: 2, picked: [3, 3]}, {dim: -3, picked: [3, 3]}, {dim: 0, picked: [3]}, {dim: 0, picked: [3, 3, 2]}, {dim: 0, picked: [3, 6]},
             {dim: -1, picked: [5, 3]}]
    inputs: *picks
    expect: {error: true}
