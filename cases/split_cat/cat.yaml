# cat. Random bits make every misplaced element show, and include NaN payloads and subnormals.
version: 1
define:
  - &cat
    op: cat
    dtype: [f16, bf16, f32, s8, u8, s32, bool]
    cross: pairwise
    inputs: {x: {shape: $x, fill: bits}, y: {shape: $y, fill: bits}, z: {shape: $z, fill: bits}}
    attrs: {dim: $dim}
  # The three pieces have lengths p, q and r, and other extents a and b.
  - &axes
    - {label: 0, dim: 0, x: [$p, $a, $b], y: [$q, $a, $b], z: [$r, $a, $b]}
    - {label: 1, dim: 1, x: [$a, $p, $b], y: [$a, $q, $b], z: [$a, $r, $b]}
    - {label: 2, dim: 2, x: [$a, $b, $p], y: [$a, $b, $q], z: [$a, $b, $r]}
    - {label: -1, dim: -1, x: [$a, $b, $p], y: [$a, $b, $q], z: [$a, $b, $r]}
    - {label: -2, dim: -2, x: [$a, $p, $b], y: [$a, $q, $b], z: [$a, $r, $b]}
    - {label: -3, dim: -3, x: [$p, $a, $b], y: [$q, $a, $b], z: [$r, $a, $b]}
  - &views [transposed, interleaved, reversed, padded, pitched, gapped, stepped, broadcast_first, broadcast_last,
            unit_zero, unit_odd]
cases:
  - <<: *cat
    name: cat/lengths
    about: Three inputs of equal, odd, aligned or zero length, joined on each axis. Catches wrong output offsets and bad negative axes.
    tier: smoke
    matrix:
      lengths: [{p: 8, q: 8, r: 8}, {p: 3, q: 11, r: 7}, {p: 32, q: 16, r: 48}, {p: 1, q: 16, r: 7}, {p: 16, q: 8, r: 3},
                {p: 1, q: 1, r: 1}, {p: 4, q: 7, r: 4}, {p: 0, q: 5, r: 8}, {p: 5, q: 0, r: 8}, {p: 8, q: 5, r: 0},
                {p: 0, q: 9, r: 0}]
      axis: *axes
      others: [{a: 3, b: 5}, {a: 2, b: 8}, {a: 1, b: 1}, {a: 4, b: 33}]

  - <<: *cat
    name: cat/edges
    about: Two inputs, with a size just below, at or above a tile size. Catches a vectorised copy that drops or overruns its tail.
    dtype: [f16, bf16, f32, u8]
    matrix:
      n: [2, 4, 7, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 513, 1025, 2049, 4097]
      place:
        - {label: first, dim: 1, x: [3, $n], y: [3, 8]}
        - {label: last, dim: -1, x: [2, 16], y: [2, $n]}
        - {label: rows, dim: 0, x: [$n, 3], y: [5, 3]}
        - {label: off-axis, dim: 0, x: [2, $n], y: [3, $n]}
    inputs: {x: {shape: $x, fill: bits}, y: {shape: $y, fill: bits}}

  - <<: *cat
    name: cat/ranks
    about: Ranks up to 8, and sizes over 65,535. Catches rank limits, and launches that exceed the grid's y or z limit.
    dtype: [f16, f32, s8]
    matrix:
      problem:
        - {dim: 0, x: [5], y: [12]}
        - {dim: -1, x: [0], y: [7]}
        - {dim: 1, x: [4, 4], y: [4, 4]}
        - {dim: -3, x: [2, 3, 4, 5], y: [2, 1, 4, 5]}
        - {dim: 3, x: [2, 3, 2, 1, 3], y: [2, 3, 2, 4, 3]}
        - {dim: 4, x: [2, 3, 2, 2, 3], y: [2, 3, 2, 2, 2]}
        - {dim: -6, x: [1, 2, 3, 2, 2, 3], y: [2, 2, 3, 2, 2, 3]}
        - {dim: 5, x: [2, 2, 1, 3, 2, 2, 2, 3], y: [2, 2, 1, 3, 2, 3, 2, 3]}
        - {dim: 1, x: [65539, 1], y: [65539, 2]}
        - {dim: 0, x: [1, 65539], y: [2, 65539]}
        - {dim: 1, x: [2, 65537], y: [2, 9]}
      view: [contiguous, reversed]
    cross: all
    inputs: {x: {shape: $x, fill: bits}, y: {shape: $y, view: $view, fill: bits}}

  - <<: *cat
    name: cat/one-piece
    about: cat of a single input, which may be strided. Catches a shortcut that copies its memory and ignores the strides.
    matrix: {dim: [0, -1], view: [contiguous, transposed, padded]}
    inputs: {x: {shape: [5, 9], view: $view, fill: bits}}

  - <<: *cat
    name: cat/views
    about: One input is strided, or all are. Catches a kernel that ignores strides, or uses the first input's for all.
    tags: [strided]
    matrix:
      by: *views
      piece: &pieces
        - {label: first, of_x: $by, of_y: null, of_z: null}
        - {label: middle, of_x: null, of_y: $by, of_z: null}
        - {label: last, of_x: null, of_y: null, of_z: $by}
        - {label: all, of_x: $by, of_y: $by, of_z: $by}
      axis: *axes
      lengths: [{p: 8, q: 8, r: 8}, {p: 3, q: 11, r: 7}, {p: 1, q: 16, r: 1}, {p: 0, q: 5, r: 8}]
      others: [{a: 3, b: 5}, {a: 8, b: 8}, {a: 1, b: 4}]
      offset: [0, 1]
    inputs:
      x: {shape: $x, view: $of_x, fill: bits}
      y: {shape: $y, view: $of_y, offset: $offset, fill: bits}
      z: {shape: $z, view: $of_z, fill: bits}

  - <<: *cat
    name: cat/misaligned
    about: The lengths suit vector copies, but an input's address is misaligned. Catches a vector path that checks only the lengths.
    tags: [strided]
    matrix: {by: [1, 2, 4], piece: *pieces, axis: *axes, lengths: [{label: aligned, p: 16, q: 32, r: 16, a: 2, b: 16}]}
    inputs:
      x: {shape: $x, offset: $of_x, fill: bits}
      y: {shape: $y, offset: $of_y, fill: bits}
      z: {shape: $z, offset: $of_z, fill: bits}

  - <<: *cat
    name: cat/formats
    about: channels_last inputs, alone or mixed with row-major ones. Catches a kernel that assumes one memory format for all.
    tier: smoke
    tags: [strided]
    matrix:
      formats: [{first: channels_last, second: channels_last}, {first: row, second: channels_last},
                {first: channels_last, second: row}]
      axis: [{dim: 0, y: [1, 8, 3, 5]}, {dim: 1, y: [2, 3, 3, 5]}, {dim: -3, y: [2, 8, 3, 5]}, {dim: 2, y: [2, 8, 4, 5]},
             {dim: 3, y: [2, 8, 3, 2]}]
      offset: [0, 3]
    inputs:
      x: {shape: [2, 8, 3, 5], layout: $first, fill: bits}
      y: {shape: $y, layout: $second, offset: $offset, fill: bits}

  - <<: *cat
    name: cat/special-values
    about: Signed zeros, infinities and extreme values must keep their bits, and inputs must be joined in the order given, not by name.
    matrix: {dim: [0, 1]}
    inputs: {z: &special {shape: [8, 12], fill: special}, a: *special, m: *special, b: *special, y: *special}

  - <<: *cat
    name: cat/empty
    about: Every input is empty. The output must be empty and still have the joined shape.
    tags: [empty]
    tier: smoke
    dtype: [f16, f32]
    matrix:
      problem:
        - {dim: 0, x: [0], y: [0], z: [0]}
        - {dim: 1, x: [3, 0], y: [3, 0], z: [3, 0]}
        - {dim: 1, x: [0, 2], y: [0, 5], z: [0, 1]}
        - {dim: 0, x: [2, 0, 3], y: [0, 0, 3], z: [4, 0, 3]}
