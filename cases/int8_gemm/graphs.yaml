# Layouts that carry along a graph's edges into int8_gemm.
version: 1
define:
  - &graph {tags: [layouts], tier: smoke, dtype: s8, outputs: [y]}
cases:
  - <<: *graph
    name: int8_gemm/prepacked
    about: A graph reorders the operands into tiled layouts, multiplies, and reorders back. Catches layouts that are lost between nodes.
    cross: pairwise
    matrix:
      weights: [col, col32, col4_4r2_8c, col32_2r_4r4, vnni4]
      activations: [row, col32]
      size: [{m: 1, n: 40, k: 64}, {m: 33, n: 41, k: 70}]
    inputs:
      x: {shape: [$m, $k], dtype: u8}
      w: {shape: [$n, $k]}
      zero: {shape: [], dtype: s32, values: [131]}
    graph:
      - {name: pack_x, op: reorder, inputs: [x], outputs: [a], attrs: {layout: $activations}}
      - {name: pack_w, op: reorder, inputs: [w], outputs: [b], attrs: {layout: $weights}}
      - {name: gemm, op: int8_gemm, inputs: [a, b, zero], outputs: [tiles], attrs: {out_layout: $activations}}
      - {name: restore, op: reorder, inputs: [tiles], outputs: [y], attrs: {layout: row}}

  - <<: *graph
    name: int8_gemm/two-layers
    about: A tiled s8 output feeds a second int8_gemm. Catches tile padding that gets into the second sum.
    matrix: {layout: [row, col32, col4_4r2_8c, vnni4]}
    inputs:
      x: {shape: [19, 40]}
      w1: {shape: [37, 40], layout: col32_2r_4r4}
      w2: {shape: [11, 37], layout: col4_4r2_8c}
      scale: {shape: [], dtype: f32, values: [0.0009765625]}
    graph:
      - {name: first, op: int8_gemm, inputs: {a: x, b: w1, scale: scale}, outputs: [hidden],
         attrs: {out_dtype: s8, out_layout: $layout}}
      - {name: second, op: int8_gemm, inputs: [hidden, w2], outputs: [y]}

  - <<: *graph
    name: int8_gemm/1x1-convolution
    about: A 1x1 convolution as a GEMM, by reading a chw32 image as a col32 matrix. Catches a wrong byte order in either layout.
    matrix: {channels: [32, 70]}
    inputs:
      image: {shape: [1, $channels, 5, 7]}
      filters: {shape: [40, $channels], layout: col4_4r2_8c}
    graph:
      - {name: store, op: pack, inputs: [image], outputs: [bytes], attrs: {layout: chw32}}
      - {name: reread, op: unpack, inputs: [bytes], outputs: [pixels], attrs: {layout: col32, shape: [35, $channels]}}
      - {name: tile, op: reorder, inputs: [pixels], outputs: [a], attrs: {layout: col32}}
      - {name: gemm, op: int8_gemm, inputs: [a, filters], outputs: [sums], attrs: {out_layout: col32}}
      - {name: store_sums, op: pack, inputs: [sums], outputs: [words], attrs: {layout: col32}}
      - {name: as_image, op: unpack, inputs: [words], outputs: [y], attrs: {layout: chw32, shape: [1, 40, 5, 7]}}

  - <<: *graph
    name: int8_gemm/known-1x1-convolution
    about: Known answer. The 1x1 filter (1, 10) on a chw32 image of 2 channels and 3 pixels, which is read as a col32 matrix.
    inputs:
      image: {shape: [1, 2, 1, 3], values: [1, 2, 3, 4, 5, 6]}
      filters: {shape: [1, 2], values: [1, 10]}
    graph:
      - {name: store, op: pack, inputs: [image], outputs: [bytes], attrs: {layout: chw32}}
      - {name: reread, op: unpack, inputs: [bytes], outputs: [pixels], attrs: {layout: col32, shape: [3, 2]}}
      - {name: gemm, op: int8_gemm, inputs: [pixels, filters], outputs: [y]}
    expect: {outputs: [{shape: [3, 1], values: [41, 52, 63]}]}
