# pixel_unshuffle, by itself: a round trip would hide a mistake that both directions share.
version: 1
define:
  - &unshuffle
    op: pixel_unshuffle
    dtype: [f16, bf16, f32, s8, u8, s32, bool]
    cross: pairwise
    attrs: {factor: $r, order: $order}
  - &orders [crd, dcr]
  - &images [{r: 1, h: 3, w: 5}, {r: 2, h: 6, w: 10}, {r: 2, h: 2, w: 32}, {r: 3, h: 6, w: 15}, {r: 3, h: 9, w: 9},
             {r: 4, h: 8, w: 16}]
cases:
  - <<: *unshuffle
    name: pixel_unshuffle/factors
    about: Factors from 1 to 17, with one input channel or several. Catches mixed-up CRD and DCR orders, and code that assumes factor 2.
    tier: smoke
    matrix:
      image: [{r: 1, h: 3, w: 5}, {r: 2, h: 2, w: 2}, {r: 2, h: 6, w: 10}, {r: 2, h: 8, w: 8}, {r: 3, h: 3, w: 3},
              {r: 3, h: 6, w: 15}, {r: 3, h: 12, w: 3}, {r: 4, h: 8, w: 12}, {r: 4, h: 16, w: 16}, {r: 5, h: 15, w: 10},
              {r: 6, h: 6, w: 12}, {r: 7, h: 14, w: 21}, {r: 8, h: 16, w: 24}, {r: 16, h: 16, w: 32},
              {r: 17, h: 34, w: 17}]
      c: [1, 2, 3, 5, 16]
      n: [1, 2]
      order: *orders
    inputs: {x: {shape: [$n, $c, $h, $w], fill: bits}}

  - <<: *unshuffle
    name: pixel_unshuffle/edges
    about: Output widths and heights just below, at and above each tile size. Catches a last partial tile that is skipped or overrun.
    matrix:
      extent: [{r: 2, n: 14}, {r: 2, n: 16}, {r: 3, n: 27}, {r: 4, n: 60}, {r: 2, n: 32}, {r: 2, n: 34}, {r: 3, n: 93},
               {r: 4, n: 128}, {r: 2, n: 66}, {r: 2, n: 126}, {r: 3, n: 192}, {r: 4, n: 260}, {r: 3, n: 381},
               {r: 2, n: 256}, {r: 2, n: 258}, {r: 2, n: 510}, {r: 2, n: 512}, {r: 3, n: 771}, {r: 2, n: 1026}]
      axis: [{label: width, h: 12, w: $n}, {label: height, h: $n, w: 12}]
      c: [1, 3]
      order: *orders
    dtype: [f16, bf16, f32, u8]
    inputs: {x: {shape: [1, $c, $h, $w], fill: bits}}

  - <<: *unshuffle
    name: pixel_unshuffle/ranks
    about: Inputs with 0 to 5 batch axes. Catches a kernel that assumes a 4-D input.
    matrix:
      x: [[5, 6, 12], [1, 1, 2, 12, 6], [2, 3, 4, 6, 12], [2, 1, 3, 2, 6, 6], [2, 2, 1, 2, 3, 6, 6],
          [2, 1, 2, 3, 2, 2, 6, 6]]
      r: [2, 3]
      order: *orders
    inputs: {x: {shape: $x, fill: bits}}

  - <<: *unshuffle
    name: pixel_unshuffle/large
    about: One size is in the thousands or over 65,535. Catches launches that exceed the block or grid limits.
    dtype: [f16, f32, u8]
    matrix:
      x: [[65537, 1, 2, 2], [1, 65537, 2, 2], [1, 1, 131074, 2], [1, 1, 2, 131074], [1, 2, 4, 2050], [1, 2, 8198, 4],
          [2, 1025, 4, 6], [2, 3, 128, 128]]
      order: *orders
    inputs: {x: {shape: $x, fill: bits}}
    attrs: {factor: 2, order: $order}

  - <<: *unshuffle
    name: pixel_unshuffle/views
    about: The input is strided. Catches a kernel that ignores the strides or offset of x.
    tags: [strided]
    matrix:
      view: [transposed, interleaved, reversed, padded, pitched, gapped, stepped, broadcast_first, broadcast_last,
             unit_zero, unit_odd]
      offset: [0, 1]
      image: *images
      order: *orders
      batch: [{n: 2, c: 5}, {n: 1, c: 4}, {n: 3, c: 1}]
    inputs: {x: {shape: [$n, $c, $h, $w], view: $view, offset: $offset, fill: bits}}

  - <<: *unshuffle
    name: pixel_unshuffle/formats
    about: The input is channels_last, misaligned, or both. Catches a kernel that assumes NCHW, or aligned vector loads.
    tier: smoke
    tags: [strided]
    matrix:
      place: [{layout: channels_last, offset: 0}, {layout: channels_last, offset: 3}, {layout: row, offset: 1},
              {layout: row, offset: 2}, {layout: row, offset: 4}]
      image: *images
      order: *orders
      batch: [{n: 2, c: 5}, {n: 1, c: 8}]
    inputs: {x: {shape: [$n, $c, $h, $w], layout: $layout, offset: $offset, fill: bits}}

  - <<: *unshuffle
    name: pixel_unshuffle/values
    about: Signed zeros, infinities and extreme values must keep their bits. With fill=index, each value shows where it came from.
    tier: smoke
    matrix: {fill: [special, index], order: *orders, r: [2, 3]}
    inputs: {x: {shape: [2, 5, 6, 12], fill: $fill}}

  - <<: *unshuffle
    name: pixel_unshuffle/empty
    about: The input has a size of 0, and the output must still have the unshuffled shape. PyTorch 2.10 on the CPU keeps the input's.
    tags: [empty]
    tier: smoke
    dtype: [f16, f32]
    matrix: {x: [[0, 1, 4, 4], [2, 0, 4, 6], [2, 3, 0, 6], [2, 3, 4, 0], [0, 2, 2]], order: *orders}
    inputs: {x: {shape: $x}}
    attrs: {factor: 2, order: $order}

  - <<: *unshuffle
    name: pixel_unshuffle/crossed
    about: Large images and unusual ranks combined with factors and strides, to find bugs that need two conditions at once.
    dtype: [f16, bf16, f32, u8]
    matrix:
      image: [{label: rank-3, x: [3, $few, $some]}, {label: rank-5, x: [2, 3, 2, $few, $few]},
              {label: wide, x: [1, 2, $r, $many]}, {label: tall, x: [2, 2, $many, $r]},
              {label: square, x: [1, 2, $some, $some]}]
      factor: [{label: 1, r: 1, few: 3, some: 33, many: 261}, {label: 2, r: 2, few: 4, some: 66, many: 522},
               {label: 3, r: 3, few: 6, some: 51, many: 390}, {label: 4, r: 4, few: 12, some: 64, many: 268},
               {label: 5, r: 5, few: 10, some: 45, many: 335}, {label: 8, r: 8, few: 16, some: 72, many: 520}]
      place: [{view: contiguous, offset: 0}, {view: contiguous, offset: 1}, {view: reversed, offset: 0},
              {view: pitched, offset: 0}, {view: gapped, offset: 0}]
      order: *orders
    inputs: {x: {shape: $x, view: $view, offset: $offset, fill: bits}}

  - <<: *unshuffle
    name: pixel_unshuffle/wide-channels-last
    about: channels_last inputs with many channels or many pixels. Catches tiling bugs in a separate channels_last kernel.
    dtype: [f16, bf16, f32, u8]
    matrix: {x: [[1, 3, 36, 66], [2, 67, 6, 12], [1, 2, 6, 390], [3, 32, 6, 6]], r: [2, 3, 6], order: *orders}
    inputs: {x: {shape: $x, layout: channels_last, fill: bits}}
