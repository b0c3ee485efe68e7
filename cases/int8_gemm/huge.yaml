# The far strides are 2^30 + 64, whose multiples pass 2^31 and 2^32 though it fits 32 bits, and 2^32 + 64, which does not.
version: 1
define:
  - &huge {tier: huge, op: int8_gemm, dtype: s8}
  - &far {<<: *huge, tags: [far_offsets]}
  # Each has five lines or panels, an ld apart.
  - &layouts
    - {layout: row, shape: [5, 130], ld: 1073741888}
    - {layout: col, shape: [130, 5], ld: 1073741888}
    - {layout: col32, shape: [5, 130], ld: 1073741888}
    - {layout: col4_4r2_8c, shape: [5, 130], ld: 1073742848}
    - {layout: col32_2r_4r4, shape: [5, 130], ld: 1073742848}
    - {layout: vnni4, shape: [5, 18], ld: 1073741888}
cases:
  - <<: *far
    name: int8_gemm/far-operands
    about: a or b has a leading dimension over 2^30, in each layout. Catches offsets that are computed in 32 bits.
    matrix:
      far: *layouts
      operand: [{label: a, a: &placed {shape: $shape, layout: $layout, ld: $ld}, b: {shape: $shape}},
                {label: b, a: {shape: $shape}, b: *placed}]
    inputs: {a: $a, b: $b}

  - <<: *far
    name: int8_gemm/far-start-and-stride
    about: a starts more than 2^32 elements into its buffer, and b has a row pitch over 2^32. Catches offsets and strides cut to 32 bits.
    inputs: {a: {shape: [7, 40], offset: 4294967361}, b: {shape: [2, 40], ld: 4294967360}}

  - <<: *far
    name: int8_gemm/far-results
    about: The output has a leading dimension over 2^30. Catches store offsets that are computed in 32 bits.
    matrix:
      result: [{layout: row, m: 5, n: 33}, {layout: col, m: 33, n: 5}, {layout: col32, m: 9, n: 130}]
      output: [{label: s32, out: s32, scale: null}, {label: s8, out: s8, scale: {shape: [], dtype: f32, values: [0.001]}}]
    inputs: {a: {shape: [$m, 40]}, b: {shape: [$n, 40]}, scale: $scale}
    attrs: {out_dtype: $out, out_layout: $layout, out_ld: 1073741888}

  - <<: *far
    name: pack/far-offsets
    about: A small input has a huge stride or starting offset. Catches offsets that are computed in 32 bits.
    op: pack
    matrix: {layout: [col, col32, col32_2r_4r4]}
    inputs: {x: {shape: [5, 40], ld: 1073741888}}
    attrs: {layout: $layout}

  - <<: *far
    name: unpack/far-offsets
    about: A small input has a huge stride or starting offset. Catches offsets that are computed in 32 bits.
    op: unpack
    inputs: {x: {shape: [16], strides: [300000001]}}
    attrs: {layout: vnni4, shape: [2, 7]}

  - <<: *far
    name: reorder/far-offsets
    about: A small input has a huge stride or starting offset. Catches offsets that are computed in 32 bits.
    op: reorder
    matrix: {far: *layouts}
    inputs: {x: *placed}
    attrs: {layout: col32}

  - <<: *huge
    name: int8_gemm/model
    about: A model-sized quantised linear layer in prefill and decode, with plain and packed weights, to reach the large-size paths.
    tags: [model]
    cross: pairwise
    matrix:
      size: [{m: 2048, n: 4096, k: 4096}, {m: 1, n: 14336, k: 4096}, {m: 32, n: 4096, k: 14336}]
      weights: [row, col32_2r_4r4]
      output: [{label: s32, out: s32, scale: null},
               {label: f16, out: f16, scale: &scale {shape: [$n], dtype: f32, fill: {uniform: [5e-5, 1e-4]}}},
               {label: s8, out: s8, scale: *scale}]
    inputs: {a: {shape: [$m, $k]}, b: {shape: [$n, $k], layout: $weights}, scale: $scale}
    attrs: {out_dtype: $out}

  - <<: *huge
    name: pack/model
    about: Packs the 11008x4096 weights of a feed-forward layer into each tiled layout, to reach the large-size paths.
    tags: [model]
    op: pack
    matrix: {layout: [col32, col4_4r2_8c, col32_2r_4r4, vnni4]}
    inputs: {x: {shape: [11008, 4096]}}
    attrs: {layout: $layout}

  - <<: *huge
    name: int8_gemm/past-2^31-elements
    about: The output has more than 2^31 elements. Catches 32-bit element indices.
    tags: [dense]
    inputs: {a: {shape: [46400, 4], fill: {exact: 5}}, b: {shape: [46400, 4], fill: {exact: 5}}}
    attrs: {out_dtype: s8}
