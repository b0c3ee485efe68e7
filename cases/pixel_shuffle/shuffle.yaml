# pixel_shuffle. Random bits make every misplaced element show, and include NaN payloads and subnormals.
version: 1
define:
  - &shuffle
    op: pixel_shuffle
    dtype: [f16, bf16, f32, s8, u8, s32, bool]
    cross: pairwise
    attrs: {factor: $r, order: $order}
  - &orders [crd, dcr]
  # x has c channels, and the result has c / r^2.
  - &factors [{r: 1, c: 3}, {r: 2, c: 4}, {r: 2, c: 12}, {r: 3, c: 18}, {r: 4, c: 48}]
cases:
  - <<: *shuffle
    name: pixel_shuffle/factors
    about: Factors from 1 to 17, with one output channel or several. Catches mixed-up CRD and DCR orders, and code that assumes factor 2.
    tier: smoke
    matrix:
      factor: [{r: 1, c: 5}, {r: 2, c: 4}, {r: 2, c: 8}, {r: 2, c: 12}, {r: 2, c: 64}, {r: 2, c: 132}, {r: 3, c: 9},
               {r: 3, c: 18}, {r: 3, c: 45}, {r: 4, c: 16}, {r: 4, c: 48}, {r: 5, c: 50}, {r: 6, c: 72},
               {r: 7, c: 147}, {r: 8, c: 128}, {r: 16, c: 512}, {r: 17, c: 578}]
      order: *orders
      image: [{n: 1, h: 3, w: 5}, {n: 2, h: 4, w: 4}, {n: 3, h: 1, w: 1}, {n: 2, h: 2, w: 8}]
    inputs: {x: {shape: [$n, $c, $h, $w], fill: bits}}

  - <<: *shuffle
    name: pixel_shuffle/edges
    about: Widths and heights just below, at and above each tile size. Catches a last partial tile that is skipped or overrun.
    matrix:
      n: [1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 513]
      axis: [{label: width, h: 2, w: $n}, {label: height, h: $n, w: 3}]
      factor: *factors
      order: *orders
    inputs: {x: {shape: [1, $c, $h, $w], fill: bits}}

  - <<: *shuffle
    name: pixel_shuffle/ranks
    about: Inputs with 0 to 5 batch axes. Catches a kernel that assumes a 4-D input.
    matrix:
      x: [[36, 3, 5], [1, 1, 36, 2, 3], [2, 3, 36, 3, 2], [2, 1, 3, 36, 2, 3], [2, 2, 1, 2, 36, 1, 3],
          [2, 1, 2, 3, 2, 36, 2, 1]]
      r: [2, 3]
      order: *orders
    inputs: {x: {shape: $x, fill: bits}}

  - <<: *shuffle
    name: pixel_shuffle/large
    about: One size is in the thousands or over 65,535. Catches launches that exceed the block or grid limits.
    dtype: [f16, f32, u8]
    matrix:
      x: [[65537, 4, 1, 1], [1, 262148, 1, 1], [1, 4, 65537, 1], [1, 4, 1, 65537], [1, 8, 2, 1025], [1, 8, 4099, 2],
          [2, 4100, 2, 3], [2, 12, 64, 64]]
      order: *orders
    inputs: {x: {shape: $x, fill: bits}}
    attrs: {factor: 2, order: $order}

  - <<: *shuffle
    name: pixel_shuffle/views
    about: The input is strided. Catches a kernel that ignores the strides or offset of x.
    tags: [strided]
    matrix:
      view: [transposed, interleaved, reversed, padded, pitched, gapped, stepped, broadcast_first, broadcast_last,
             unit_zero, unit_odd]
      offset: [0, 1]
      factor: *factors
      order: *orders
      image: [{n: 2, h: 3, w: 5}, {n: 1, h: 4, w: 16}, {n: 3, h: 1, w: 33}, {n: 2, h: 4, w: 4}]
    inputs: {x: {shape: [$n, $c, $h, $w], view: $view, offset: $offset, fill: bits}}

  - <<: *shuffle
    name: pixel_shuffle/formats
    about: The input is channels_last, misaligned, or both. Catches a kernel that assumes NCHW, or aligned vector loads.
    tier: smoke
    tags: [strided]
    matrix:
      place: [{layout: channels_last, offset: 0}, {layout: channels_last, offset: 3}, {layout: row, offset: 1},
              {layout: row, offset: 2}, {layout: row, offset: 4}]
      factor: *factors
      order: *orders
      image: [{n: 2, h: 3, w: 5}, {n: 1, h: 4, w: 16}, {n: 2, h: 1, w: 8}]
    inputs: {x: {shape: [$n, $c, $h, $w], layout: $layout, offset: $offset, fill: bits}}

  - <<: *shuffle
    name: pixel_shuffle/values
    about: Signed zeros, infinities and extreme values must keep their bits. With fill=index, each value shows where it came from.
    tier: smoke
    matrix: {fill: [special, index], order: *orders, r: [2, 3]}
    inputs: {x: {shape: [5, 36, 4, 4], fill: $fill}}

  - <<: *shuffle
    name: pixel_shuffle/empty
    about: The input has a size of 0. The output must be empty and still have the shuffled shape.
    tags: [empty]
    tier: smoke
    dtype: [f16, f32]
    matrix: {x: [[0, 8, 3, 5], [2, 0, 3, 5], [2, 8, 0, 5], [2, 8, 3, 0], [0, 2, 2]], order: *orders}
    inputs: {x: {shape: $x}}
    attrs: {factor: 2, order: $order}

  - <<: *shuffle
    name: pixel_shuffle/crossed
    about: Large images and unusual ranks combined with factors and strides, to find bugs that need two conditions at once.
    dtype: [f16, bf16, f32, u8]
    matrix:
      image: [{label: rank-3, x: [$c, 5, 34]}, {label: rank-5, x: [2, 3, $c, 2, 8]}, {label: wide, x: [1, $c, 1, 261]},
              {label: tall, x: [2, $c, 67, 1]}, {label: square, x: [1, $c, 18, 18]}]
      factor: [{r: 1, c: 3}, {r: 2, c: 12}, {r: 3, c: 18}, {r: 4, c: 32}, {r: 5, c: 50}, {r: 8, c: 128}]
      place: [{view: contiguous, offset: 0}, {view: contiguous, offset: 1}, {view: reversed, offset: 0},
              {view: pitched, offset: 0}, {view: gapped, offset: 0}]
      order: *orders
    inputs: {x: {shape: $x, view: $view, offset: $offset, fill: bits}}

  - <<: *shuffle
    name: pixel_shuffle/wide-channels-last
    about: channels_last inputs with many channels or many pixels. Catches tiling bugs in a separate channels_last kernel.
    dtype: [f16, bf16, f32, u8]
    matrix: {x: [[1, 36, 17, 33], [2, 576, 2, 3], [1, 72, 1, 130], [3, 288, 1, 1]], r: [2, 3, 6], order: *orders}
    inputs: {x: {shape: $x, layout: channels_last, fill: bits}}
