# The tables are random, not true cosines and sines, so a kernel cannot derive one from the other.
version: 1
define:
  - &rope {op: rope, dtype: [f16, bf16, f32], cross: pairwise, attrs: {style: $style}}
  - &styles [neox, interleaved]
  - &indices [s64, s32]
  - &tables [{label: as-x, table: $dtype}, {label: f32, table: f32}]
  - &sized
    x: {shape: [$t, $h, $d]}
    positions: {shape: [$t], dtype: $index, fill: {range: [0, 37]}}
    cos: {shape: [37, $pairs], dtype: $table, fill: uniform}
    sin: {shape: [37, $pairs], dtype: $table, fill: uniform}
  - &plain
    x: &x {shape: [6, 3, 64]}
    positions: &positions {shape: [6], dtype: s64, fill: {range: [0, 19]}}
    cos: &table {shape: [19, $pairs], fill: uniform}
    sin: *table
  - &named {x: $x, positions: $positions, cos: $cos, sin: $sin}
cases:
  - <<: *rope
    name: rope/styles
    about: Both pairings, on whole and partial heads. Catches a wrong partner or sign, and pairs taken across D instead of R.
    tier: smoke
    matrix:
      size: [{t: 5, h: 3, d: 64, pairs: 32}, {t: 7, h: 2, d: 32, pairs: 5}]
      style: *styles
      tables: *tables
      index: *indices
    inputs: *sized

  - <<: *rope
    name: rope/head-dims
    about: The head dims and rotated widths of real models, and odd ones. Catches a vector width or a power of two that is assumed.
    matrix:
      size: [{d: 2, pairs: 1}, {d: 7, pairs: 3}, {d: 16, pairs: 0}, {d: 80, pairs: 10}, {d: 80, pairs: 40},
             {d: 96, pairs: 12}, {d: 128, pairs: 64}, {d: 130, pairs: 65}, {d: 192, pairs: 32}, {d: 256, pairs: 32},
             {d: 256, pairs: 128}, {d: 576, pairs: 288}]
      style: *styles
      tables: *tables
    inputs: {<<: *sized, x: {shape: [3, 3, $d]}, positions: {shape: [3], dtype: s64, values: [36, 0, 11]}}

  - <<: *rope
    name: rope/extents
    about: One token or over 65,535, and more pairs in a token than a block has threads. Catches a dropped tail and grid limits.
    dtype: [f16, f32]
    matrix:
      size: [{t: 1, h: 1, d: 128, pairs: 64}, {t: 1, h: 128, d: 64, pairs: 32}, {t: 2, h: 71, d: 64, pairs: 32},
             {t: 33, h: 9, d: 32, pairs: 16}, {t: 257, h: 5, d: 16, pairs: 4}, {t: 65539, h: 1, d: 4, pairs: 2}]
      style: *styles
      tables: *tables
      index: *indices
    inputs: *sized

  - <<: *rope
    name: rope/many-heads
    about: Each pairing, on whole and partial heads, with enough of them to fill a GPU. Catches a kernel for large batches that lacks one form.
    tier: huge
    dtype: bf16
    cross: all
    matrix: {size: [{t: 131, h: 24, d: 16}, {t: 1031, h: 32, d: 16}], pairs: [8, 2], style: *styles, table: [bf16], index: [s64]}
    inputs: *sized

  - <<: *rope
    name: rope/f64
    about: f64 values and tables. Catches arithmetic in f32.
    dtype: f64
    matrix: {style: *styles, pairs: [20]}
    inputs: *plain

  - <<: *rope
    name: rope/empty
    about: No tokens or no heads. Catches a launch with an empty grid.
    tags: [empty]
    dtype: f16
    matrix: {size: [{t: 0, h: 2}, {t: 3, h: 0}], style: *styles}
    inputs: {x: {shape: [$t, $h, 16]}, positions: {shape: [$t], dtype: s64, fill: {range: [0, 9]}}, cos: {shape: [9, 8]}, sin: {shape: [9, 8]}}

  - <<: *rope
    name: rope/positions
    about: Positions that restart, repeat, fall or reach the table's end. Catches a kernel that counts on from the first one.
    dtype: [bf16, f32]
    matrix:
      order:
        - {label: restarting, values: [0, 1, 2, 3, 0, 1, 0, 1, 2]}
        - {label: chunks, values: [4, 5, 6, 0, 1, 2, 10, 11, 12]}
        - {label: equal, values: [7, 7, 7, 7, 7, 7, 7, 7, 7]}
        - {label: falling, values: [12, 11, 10, 9, 8, 7, 6, 5, 4]}
      style: *styles
      index: *indices
    inputs:
      x: {shape: [9, 2, 32]}
      positions: {shape: [9], dtype: $index, values: $values}
      cos: {shape: [13, 16]}
      sin: {shape: [13, 16]}

  - <<: *rope
    name: rope/long-context
    about: Positions up to 131,080. Catches a position that is clamped, or held in 16 bits.
    tags: [decode]
    dtype: [f16, bf16]
    cross: all
    matrix: {call: [{style: neox, index: s64}, {style: interleaved, index: s32}]}
    inputs:
      x: {shape: [8, 2, 8]}
      positions: {shape: [8], dtype: $index, values: [257, 2049, 8193, 32769, 65535, 65537, 131080, 0]}
      cos: {shape: [131081, 2]}
      sin: {shape: [131081, 2]}

  - <<: *rope
    name: rope/views
    about: One input is strided or misaligned, and the others are not. Catches ignored strides, and a fast path that checks only x.
    tags: [strided]
    matrix:
      strided:
        - {<<: *plain, label: x-in-qkv, x: {<<: *x, view: gapped, offset: 192}}
        - {<<: *plain, label: x-end-of-head, x: {<<: *x, strides: [576, 192, 1], offset: 128}}
        - {<<: *plain, label: x-head-major, x: {<<: *x, view: interleaved}}
        - {<<: *plain, label: x-padded, x: {<<: *x, view: padded}}
        - {<<: *plain, label: x-stepped, x: {<<: *x, view: stepped}}
        - {<<: *plain, label: x-offset, x: {<<: *x, offset: 1}}
        - {<<: *plain, label: positions, positions: {<<: *positions, strides: [3], offset: 1}}
        - {<<: *plain, label: one-table, cos: {<<: *table, strides: [64, 1]}, sin: {<<: *table, strides: [64, 1], offset: 32}}
        - {<<: *plain, label: cos-padded, cos: {<<: *table, view: padded}}
        - {<<: *plain, label: sin-transposed, sin: {<<: *table, view: transposed}}
        - {<<: *plain, label: tables-offset, cos: {<<: *table, offset: 1}, sin: {<<: *table, offset: 3}}
      style: *styles
      pairs: [32, 16]
    dtype: [f16, f32]
    inputs: *named

  - <<: *rope
    name: rope/in-place
    about: The output replaces x, which may be part of a packed QKV. Catches an element that is written before its partner reads it.
    matrix: {view: [contiguous, gapped, interleaved], style: *styles, pairs: [128, 20]}
    inputs: {<<: *plain, x: {shape: [6, 5, 256], view: $view}}
    in_place: {0: x}

  - <<: *rope
    name: rope/magnitudes
    about: Exact integers, and values near each end of f16's range. Catches flushed subnormals, and bf16 that passes through f16.
    matrix:
      values:
        - {label: exact, of_x: {exact: 9}, of_table: {exact: 3}}
        - {label: large, of_x: {uniform: [-32000, 32000]}, of_table: uniform}
        - {label: small, of_x: {normal: [0, 3e-5]}, of_table: uniform}
      style: *styles
    inputs: {<<: *plain, x: {<<: *x, fill: $of_x}, cos: &filled {shape: [19, 32], fill: $of_table}, sin: *filled}

  - <<: *rope
    name: rope/kept-bits
    about: Elements past R hold any bits. Catches a tail that is left unwritten, or rotated by a cosine of 1 and a sine of 0.
    matrix: {style: *styles, pairs: [8]}
    inputs:
      <<: *plain
      x: {<<: *x, overwrite: [{at: [all, all, [16, 40]], fill: bits}, {at: [all, all, [40, 64]], fill: special}]}

  - name: rope/invalid
    about: The shapes do not fit together, so the backend must reject the call.
    op: rope
    tags: [invalid]
    tier: smoke
    dtype: f16
    matrix:
      fault:
        - {label: tables-too-wide, positions: [4], cos: [9, 9], sin: [9, 9]}
        - {label: fewer-positions, positions: [3], cos: [9, 8], sin: [9, 8]}
        - {label: more-positions, positions: [5], cos: [9, 8], sin: [9, 8]}
        - {label: sin-narrower, positions: [4], cos: [9, 8], sin: [9, 4]}
        - {label: sin-longer, positions: [4], cos: [9, 8], sin: [11, 8]}
    inputs: {x: {shape: [4, 2, 17]}, positions: {shape: $positions, dtype: s64, fill: {range: [0, 9]}}, cos: {shape: $cos}, sin: {shape: $sin}}
    expect: {error: true}
