# pack, unpack and reorder. Packed bytes are compared directly, since a round trip would hide a wrong order.
version: 1
define:
  - &moves {tags: [layouts], dtype: [s8, u8, f16, bf16, f32, s32, bool], cross: pairwise}
  - &matrix-layouts [row, col, col32, col4_4r2_8c, col32_2r_4r4, vnni4]
  - &image-layouts [row, channels_last, chw32, chw4]
  - &images [[1, 1, 1, 3], [2, 3, 4, 5], [1, 4, 3, 3], [3, 5, 1, 1], [2, 32, 2, 4], [2, 33, 3, 2], [1, 64, 8, 8],
             [2, 70, 5, 7]]
  # An unpack's input has the length that the layout gives the shape.
  - &unpack {<<: *moves, op: unpack, attrs: {layout: $layout, shape: $shape}}
cases:
  - <<: *moves
    name: pack/matrices
    about: Packs matrices with whole and partial tiles into each layout. Catches a wrong element order, or padding that is not zeroed.
    op: pack
    tier: smoke
    matrix:
      x: [[1, 5], [3, 1], [7, 31], [8, 32], [9, 33], [16, 4], [31, 63], [32, 64], [33, 65], [64, 128], [70, 99], [129, 35],
          [5, 257]]
      layout: *matrix-layouts
    inputs: {x: {shape: $x, fill: bits}}
    attrs: {layout: $layout}

  - <<: *moves
    name: pack/images
    about: Packs images with channel counts below, at and above the vector width. Catches a wrong order or unzeroed channel padding.
    op: pack
    matrix: {x: *images, layout: *image-layouts, from: [row, channels_last]}
    inputs: {x: {shape: $x, layout: $from, fill: bits}}
    attrs: {layout: $layout}

  - <<: *moves
    name: pack/views
    about: Packs a strided or misaligned input. Catches a kernel that ignores the strides or offset of x.
    op: pack
    dtype: [s8, f16, f32]
    matrix:
      target: [{layout: row, x: [3, 5, 7]}, {layout: col, x: [33, 33]}, {layout: col32, x: [19, 64]},
               {layout: col4_4r2_8c, x: [19, 40]}, {layout: col32_2r_4r4, x: [35, 40]}, {layout: vnni4, x: [9, 16]},
               {layout: channels_last, x: [2, 5, 3, 4]}, {layout: chw32, x: [2, 35, 3, 4]}, {layout: chw4, x: [2, 6, 3, 4]}]
      place: [{view: contiguous, offset: 1}, {view: transposed, offset: 0}, {view: padded, offset: 0},
              {view: stepped, offset: 3}, {view: broadcast_first, offset: 0}]
    inputs: {x: {shape: $x, view: $view, offset: $offset, fill: bits}}
    attrs: {layout: $layout}

  - <<: *moves
    name: pack/large-and-empty
    about: Packs tensors with a size over 65,535 or a size of 0. Catches invalid grid sizes.
    op: pack
    dtype: s8
    matrix:
      target: [{layout: col, x: [65539, 2]}, {layout: vnni4, x: [65539, 3]}, {layout: col32, x: [2, 65539]},
               {layout: col4_4r2_8c, x: [4099, 33]}, {layout: col32_2r_4r4, x: [1025, 65]},
               {layout: chw4, x: [65537, 2, 1, 1]}, {layout: chw32, x: [1, 3, 65, 67]}, {layout: row, x: []},
               {layout: col32, x: [0, 5]}, {layout: col32_2r_4r4, x: [5, 0]}, {layout: chw32, x: [2, 0, 3, 3]}]
    inputs: {x: {shape: $x}}
    attrs: {layout: $layout}

  - <<: *moves
    name: pack/known
    about: Known answer. vnni4 stores each row's columns in groups of four, and pads the last group with zeros.
    op: pack
    tier: smoke
    dtype: s8
    inputs: {x: {shape: [2, 5], values: [[1, 2, 3, 4, 5], [6, 7, 8, 9, 10]]}}
    attrs: {layout: vnni4}
    expect: {outputs: [{shape: [16], values: [1, 2, 3, 4, 6, 7, 8, 9, 5, 0, 0, 0, 10, 0, 0, 0]}]}

  - <<: *unpack
    name: unpack/layouts
    about: Unpacks each layout, with whole and partial tiles. Catches a wrong element order, or padding that gets into the output.
    tier: smoke
    dtype: [s8, f16, f32, bool]
    matrix:
      source:
        - {layout: row, shape: [3, 5, 7], length: 105}
        - {layout: col, shape: [33, 70], length: 2310}
        - {layout: col, shape: [16, 16], length: 256}
        - {layout: col32, shape: [1, 5], length: 32}
        - {layout: col32, shape: [32, 64], length: 2048}
        - {layout: col32, shape: [33, 70], length: 3168}
        - {layout: col4_4r2_8c, shape: [7, 31], length: 256}
        - {layout: col4_4r2_8c, shape: [32, 64], length: 2048}
        - {layout: col4_4r2_8c, shape: [33, 70], length: 3840}
        - {layout: col32_2r_4r4, shape: [9, 33], length: 2048}
        - {layout: col32_2r_4r4, shape: [64, 64], length: 4096}
        - {layout: col32_2r_4r4, shape: [70, 99], length: 12288}
        - {layout: vnni4, shape: [16, 16], length: 256}
        - {layout: vnni4, shape: [33, 70], length: 2376}
        - {layout: vnni4, shape: [65539, 1], length: 262156}
        - {layout: channels_last, shape: [2, 5, 3, 4], length: 120}
        - {layout: chw32, shape: [2, 64, 2, 3], length: 768}
        - {layout: chw32, shape: [2, 35, 3, 4], length: 1536}
        - {layout: chw4, shape: [2, 8, 2, 3], length: 96}
        - {layout: chw4, shape: [3, 6, 3, 5], length: 360}
        - {layout: col32, shape: [0, 5], length: 0}
      place: [{view: contiguous, offset: 0}, {view: contiguous, offset: 1}, {view: stepped, offset: 0}]
    inputs: {x: {shape: [$length], view: $view, offset: $offset, fill: bits}}

  - <<: *unpack
    name: unpack/invalid
    about: The buffer is too short, as it lacks the layout's tile padding, so the backend must reject the call.
    tags: [layouts, invalid]
    tier: smoke
    dtype: s8
    matrix: {source: [{layout: col32, shape: [4, 6]}, {layout: vnni4, shape: [4, 6]}, {layout: chw4, shape: [1, 6, 2, 2]}]}
    inputs: {x: {shape: [24]}}
    expect: {error: true}

  - <<: *moves
    name: reorder/matrices
    about: Converts a matrix between each pair of layouts. Catches wrong indexing in the source or the destination layout.
    tier: smoke
    op: reorder
    dtype: [s8, f16, s32]
    matrix: {from: *matrix-layouts, to: *matrix-layouts, x: [[32, 64], [35, 70], [3, 5]]}
    inputs: {x: {shape: $x, layout: $from, fill: bits}}
    attrs: {layout: $to}

  - <<: *moves
    name: reorder/images
    about: Converts images between each pair of layouts. Catches wrong indexing in the source or the destination layout.
    op: reorder
    dtype: [s8, f16, s32]
    matrix: {from: *image-layouts, to: *image-layouts, x: [[2, 32, 2, 4], [2, 37, 3, 5]]}
    inputs: {x: {shape: $x, layout: $from, fill: bits}}
    attrs: {layout: $to}

  - <<: *moves
    name: reorder/larger-ld
    about: The input has a larger leading dimension than it needs. Catches a plain memcpy when the two layouts are the same.
    op: reorder
    dtype: [s8, f16, s32]
    matrix: {from: *matrix-layouts, to: *matrix-layouts}
    inputs: {x: {shape: [35, 70], layout: $from, ld: 3072, fill: bits}}
    attrs: {layout: $to}
