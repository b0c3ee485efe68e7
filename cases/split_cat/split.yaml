# split. Random bits make every misplaced element show, and include NaN payloads and subnormals.
version: 1
define:
  - &split
    op: split
    dtype: [f16, bf16, f32, s8, u8, s32, bool]
    cross: pairwise
    inputs: {x: {shape: $x, fill: bits}}
    attrs: {dim: $dim, size: $size, sizes: $sizes}
  # Ways to cut an axis of length n.
  - &cuts
    - {label: even, n: 24, size: 8, sizes: null}
    - {label: short-last, n: 23, size: 5, sizes: null}
    - {label: last-of-one, n: 33, size: 16, sizes: null}
    - {label: whole, n: 9, size: 9, sizes: null}
    - {label: oversized, n: 9, size: 20, sizes: null}
    - {label: ones, n: 6, size: 1, sizes: null}
    - {label: odd, n: 21, size: null, sizes: [3, 11, 7]}
    - {label: aligned, n: 64, size: null, sizes: [32, 16, 16]}
    - {label: aligned-after-odd, n: 32, size: null, sizes: [1, 16, 8, 7]}
    - {label: with-empties, n: 12, size: null, sizes: [0, 5, 0, 0, 7, 0]}
  - &axes
    - {label: 0, dim: 0, x: [$n, $a, $b]}
    - {label: 1, dim: 1, x: [$a, $n, $b]}
    - {label: 2, dim: 2, x: [$a, $b, $n]}
    - {label: -1, dim: -1, x: [$a, $b, $n]}
    - {label: -2, dim: -2, x: [$a, $n, $b]}
    - {label: -3, dim: -3, x: [$n, $a, $b]}
cases:
  - <<: *split
    name: split/cuts
    about: Equal, uneven and empty pieces on each axis. Catches wrong piece offsets, a wrong last piece, and bad negative axes.
    tier: smoke
    matrix: {cut: *cuts, axis: *axes, others: [{a: 3, b: 5}, {a: 2, b: 8}, {a: 1, b: 1}, {a: 4, b: 33}]}

  - <<: *split
    name: split/edges
    about: Piece lengths just below, at and above each tile size. Catches a vectorised copy that drops or overruns its tail.
    dtype: [f16, bf16, f32, u8]
    matrix:
      size: [3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 513]
      axis: [{dim: 1, x: [3, 640]}, {dim: -1, x: [2, 531]}, {dim: 0, x: [531, 3]}, {dim: 0, x: [640]}]
    attrs: {dim: $dim, size: $size}

  - <<: *split
    name: split/ranks
    about: Inputs of rank 1 to 8, contiguous and strided. Catches rank limits, and axes that are merged when they cannot be.
    matrix:
      axis: [{dim: -1, x: [7]}, {dim: 0, x: [7, 7]}, {dim: 1, x: [7, 7]}, {dim: 1, x: [2, 7, 3, 4]},
             {dim: 3, x: [2, 3, 4, 7]}, {dim: -2, x: [2, 3, 7, 4]}, {dim: 2, x: [2, 3, 7, 2, 3]},
             {dim: 4, x: [2, 3, 2, 2, 7, 3]}, {dim: -7, x: [7, 2, 1, 2, 3, 2, 2]},
             {dim: 5, x: [2, 2, 3, 1, 2, 7, 2, 3]}, {dim: 7, x: [2, 2, 3, 1, 2, 2, 3, 7]}]
      cut: [{size: 3, sizes: null}, {size: null, sizes: [2, 1, 4]}]
      view: [contiguous, reversed, padded]
    dtype: [f16, f32, s8]
    inputs: {x: {shape: $x, view: $view, fill: bits}}

  - <<: *split
    name: split/large
    about: Sizes over 65,535, or up to 1,030 pieces. Catches grid limits, and a limit on the number of pieces per launch.
    dtype: [f16, f32, u8]
    matrix:
      problem:
        - {label: many-rows, x: [65539, 3], dim: 1, size: 2, sizes: null}
        - {label: long-rows, x: [3, 65539], dim: 0, size: 2, sizes: null}
        - {label: long-piece, x: [2, 70001], dim: 1, size: null, sizes: [65537, 4097, 367]}
        - {label: tall-piece, x: [70001, 2], dim: 0, size: 65537, sizes: null}
        - {label: aligned, x: [48, 3072], dim: -1, size: 1024, sizes: null}
        - {label: 70-pieces, x: [3, 139, 2], dim: 1, size: 2, sizes: null}
        - {label: 300-pieces, x: [300, 8], dim: 0, size: 1, sizes: null}
        - {label: 1030-pieces, x: [2, 3089], dim: 1, size: 3, sizes: null}
        - {label: 40-sizes, x: [3, 100], dim: 1, size: null,
           sizes: [1, 2, 3, 4, 4, 3, 2, 1, 0, 5, 1, 2, 3, 4, 4, 3, 2, 1, 0, 5,
                   5, 0, 1, 2, 3, 4, 4, 3, 2, 1, 5, 0, 1, 2, 3, 4, 4, 3, 2, 1]}

  - <<: *split
    name: split/views
    about: The input is strided. Catches a kernel that ignores the strides or offset of x.
    tags: [strided]
    matrix:
      view: [transposed, interleaved, reversed, padded, pitched, gapped, stepped, broadcast_first, broadcast_last,
             unit_zero, unit_odd]
      offset: [0, 1]
      cut: *cuts
      axis: *axes
      others: [{a: 3, b: 5}, {a: 2, b: 8}, {a: 1, b: 4}]
    inputs: {x: {shape: $x, view: $view, offset: $offset, fill: bits}}

  - <<: *split
    name: split/formats
    about: The input is channels_last, misaligned, or both. Catches a kernel that assumes row-major data, or aligned vector loads.
    tier: smoke
    tags: [strided]
    matrix:
      place: [{layout: channels_last, offset: 0}, {layout: channels_last, offset: 3}, {layout: row, offset: 1},
              {layout: row, offset: 2}, {layout: row, offset: 4}]
      dim: [0, 1, 2, 3]
      size: [3, 8]
    inputs: {x: {shape: [4, 16, 9, 16], layout: $layout, offset: $offset, fill: bits}}
    attrs: {dim: $dim, size: $size}

  - <<: *split
    name: split/special-values
    about: Signed zeros, infinities and extreme values must keep their bits. Catches a copy that converts values on the way.
    matrix: {dim: [0, 1]}
    inputs: {x: {shape: [13, 24], fill: special}}
    attrs: {dim: $dim, size: 8}

  - <<: *split
    name: split/empty
    about: The input is empty. The number and shapes of the pieces must still be right, with one piece if size splits an empty axis.
    tags: [empty]
    tier: smoke
    dtype: [f16, f32]
    matrix:
      problem:
        - {x: [0], dim: 0, size: 3, sizes: null}
        - {x: [4, 0], dim: 1, size: 2, sizes: null}
        - {x: [0, 4], dim: 0, size: null, sizes: [0, 0, 0]}
        - {x: [0, 7], dim: 1, size: 3, sizes: null}
        - {x: [7, 0], dim: 0, size: null, sizes: [2, 5]}
        - {x: [2, 0, 5], dim: -1, size: 4, sizes: null}
