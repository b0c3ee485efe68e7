version: 1
define:
  - &backward {op: rope_backward, tags: [training], dtype: [f16, bf16, f32], cross: pairwise, attrs: {style: $style}}
  - &styles [neox, interleaved]
  - &indices [s64, s32]
  - &tables [{label: as-dy, table: $dtype}, {label: f32, table: f32}]
  - &sized
    dy: {shape: [$t, $h, $d]}
    positions: {shape: [$t], dtype: $index, fill: {range: [0, 37]}}
    cos: {shape: [37, $pairs], dtype: $table, fill: uniform}
    sin: {shape: [37, $pairs], dtype: $table, fill: uniform}
  - &plain
    dy: &dy {shape: [6, 3, 64]}
    positions: &positions {shape: [6], dtype: s64, fill: {range: [0, 19]}}
    cos: &table {shape: [19, $pairs], fill: uniform}
    sin: *table
cases:
  - <<: *backward
    name: rope_backward/styles
    about: Both pairings, on whole and partial heads. Catches the forward rotation, and a tail whose gradient is lost.
    tier: smoke
    matrix:
      size: [{t: 5, h: 3, d: 64, pairs: 32}, {t: 7, h: 2, d: 32, pairs: 5}]
      style: *styles
      tables: *tables
      index: *indices
    inputs: *sized

  - <<: *backward
    name: rope_backward/sizes
    about: Real and odd head dims, many heads, and over 65,535 tokens. Catches a dropped tail and grid limits.
    matrix:
      size: [{t: 3, h: 3, d: 7, pairs: 3}, {t: 3, h: 2, d: 16, pairs: 0}, {t: 9, h: 7, d: 80, pairs: 10},
             {t: 2, h: 71, d: 96, pairs: 48}, {t: 1, h: 33, d: 128, pairs: 64}, {t: 33, h: 1, d: 192, pairs: 32},
             {t: 3, h: 2, d: 576, pairs: 288}, {t: 65539, h: 1, d: 2, pairs: 1}]
      style: *styles
      tables: *tables
      index: *indices
    inputs: *sized

  - <<: *backward
    name: rope_backward/many-heads
    about: Each pairing, on whole and partial heads, with enough of them to fill a GPU. Catches a kernel for large batches that lacks one form.
    tier: huge
    dtype: bf16
    cross: all
    matrix: {size: [{t: 131, h: 24, d: 16}, {t: 1031, h: 32, d: 16}], pairs: [8, 2], style: *styles, table: [bf16], index: [s64]}
    inputs: *sized

  - <<: *backward
    name: rope_backward/f64
    about: f64 values and tables. Catches arithmetic in f32.
    dtype: f64
    matrix: {style: *styles, pairs: [20]}
    inputs: *plain

  - <<: *backward
    name: rope_backward/empty
    about: No tokens. Catches a launch with an empty grid.
    tags: [training, empty]
    dtype: f16
    matrix: {style: *styles, pairs: [8]}
    inputs: {<<: *plain, dy: {shape: [0, 2, 16]}, positions: {shape: [0], dtype: s64}}

  - <<: *backward
    name: rope_backward/long-context
    about: Positions past 65,535. Catches a position that is clamped, or held in 16 bits.
    dtype: bf16
    matrix: {style: *styles}
    inputs:
      dy: {shape: [4, 2, 8]}
      positions: {shape: [4], dtype: s64, values: [257, 32769, 65537, 70000]}
      cos: {shape: [70001, 2]}
      sin: {shape: [70001, 2]}

  - <<: *backward
    name: rope_backward/views
    about: One input is strided. Autograd often gives a transposed or a broadcast dy. Catches a gradient taken to be contiguous.
    tags: [training, strided]
    dtype: [f16, f32]
    matrix:
      strided:
        - {<<: *plain, label: dy-in-qkv, dy: {<<: *dy, view: gapped}}
        - {<<: *plain, label: dy-head-major, dy: {<<: *dy, view: interleaved}}
        - {<<: *plain, label: dy-broadcast, dy: {<<: *dy, view: broadcast_last}}
        - {<<: *plain, label: dy-padded, dy: {<<: *dy, view: padded}}
        - {<<: *plain, label: dy-offset, dy: {<<: *dy, offset: 1}}
        - {<<: *plain, label: positions, positions: {<<: *positions, strides: [3]}}
        - {<<: *plain, label: cos, cos: {<<: *table, strides: [64, 1]}}
        - {<<: *plain, label: sin, sin: {<<: *table, view: transposed, offset: 1}}
      style: *styles
      pairs: [32, 16]
    inputs: {dy: $dy, positions: $positions, cos: $cos, sin: $sin}

  - <<: *backward
    name: rope_backward/in-place
    about: The output replaces dy. Catches an element that is written before its partner reads it.
    matrix: {view: [contiguous, interleaved], style: *styles, pairs: [128, 20]}
    inputs: {<<: *plain, dy: {shape: [6, 5, 256], view: $view}}
    in_place: {0: dy}

  - <<: *backward
    name: rope_backward/magnitudes
    about: Gradients that are subnormal in f16, or raised by a loss scale. Catches flushing and overflow.
    matrix: {fill: [{normal: [0, 3e-5]}, {uniform: [-32000, 32000]}], style: *styles, pairs: [24]}
    inputs: {<<: *plain, dy: {<<: *dy, fill: $fill}}

  - name: rope_backward/invalid
    about: The shapes do not fit together, so the backend must reject the call.
    op: rope_backward
    tags: [training, invalid]
    tier: smoke
    dtype: f16
    matrix:
      fault:
        - {label: tables-too-wide, positions: [4], cos: [9, 9], sin: [9, 9]}
        - {label: fewer-positions, positions: [3], cos: [9, 8], sin: [9, 8]}
        - {label: sin-narrower, positions: [4], cos: [9, 8], sin: [9, 4]}
        - {label: sin-longer, positions: [4], cos: [9, 8], sin: [11, 8]}
    inputs: {dy: {shape: [4, 2, 17]}, positions: {shape: $positions, dtype: s64, fill: {range: [0, 9]}}, cos: {shape: $cos}, sin: {shape: $sin}}
    expect: {error: true}
