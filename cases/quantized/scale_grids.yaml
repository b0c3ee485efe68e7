version: 1
define:
  - &scale {dtype: f32, fill: {choice: [0.25, 0.5, 1, 2, 4]}}
  - &grids
    about: Blocks that leave one row or column of scales. Catches those being taken for one scale a row, a column or a tensor.
    tags: [fp8]
    matrix:
      problem:
        - {x: [256, 128], block: [128, 128], s: [2, 1]}
        - {x: [130, 48], block: [128, 128], s: [2, 1]}
        - {x: [48, 130], block: [128, 128], s: [1, 2]}
        - {x: [48, 48], block: [128, 128], s: [1, 1]}
        - {x: [16, 128], block: [1, 128], s: [16, 1]}
        - {x: [128, 16], block: [128, 1], s: [1, 16]}
        - {x: [18, 64], block: [4, -1], s: [5, 1]}
        - {x: [16, 80], block: [-1, 32], s: [1, 3]}
  - &exact {op: scaled_mm, rounding: as_written, dtype: f8e4m3, cross: pairwise}
  - &least
    about: The least e8m0 scale is 2^-127, and the results are normal and exact. Kernels that flush f32's subnormals read it as 0.
    tags: [fp8, fp4, convention, subnormal_f32]
    dtype: [f8e4m3, f4e2m1]
    tolerance: {atol: 0, rtol: 0}
  - &large_codes {shape: [16, 32], fill: {choice: [2, 4, -6]}}
  - &least_scales {shape: [16, 1], dtype: f8e8m0, fill: every}
cases:
  - <<: *grids
    name: quantize/scale-grids
    op: quantize
    dtype: bf16
    inputs: {x: {shape: $x}}
    attrs: {dtype: f8e4m3, block: $block}

  - <<: *grids
    name: dequantize/scale-grids
    op: dequantize
    dtype: f8e4m3
    inputs: {codes: {shape: $x}, scale: {shape: $s, dtype: f32, fill: {uniform: [0.25, 2]}}}
    attrs: {block: $block, out_dtype: bf16}

  - <<: *exact
    name: scaled_mm/scale-grids
    about: >-
      Each pair of block heights, with several tiles along both M and N and one column of scales or two. Catches scales that are found from
      the order of the launch instead of the tile.
    tags: [fp8, prefill]
    matrix:
      a: [{rows_a: 1, ma: 272}, {rows_a: 128, ma: 3}]
      b: [{rows_b: 1, nb: 144}, {rows_b: 128, nb: 2}]
      depth: [{k: 128, kb: 1}, {k: 144, kb: 2}]
    cross: null
    inputs:
      a: {shape: [272, $k], fill: {choice: [-1, 0, 1]}}
      b: {shape: [144, $k], fill: exact}
      a_scale: {<<: *scale, shape: [$ma, $kb]}
      b_scale: {<<: *scale, shape: [$nb, $kb]}
    attrs: {a_block: [$rows_a, 128], b_block: [$rows_b, 128]}

  - <<: *exact
    name: scaled_mm/tiled-scale-grids
    about: MX and NVFP4 scales in several tiles of 128 x 4 along both M and N. Catches a tile that takes another's scales.
    tags: [fp8, fp4, prefill]
    dtype: $codes
    matrix:
      format:
        - {label: mxfp8, codes: f8e4m3, scales: f8e8m0, block: [1, 32], k: 160}
        - {label: nvfp4, codes: f4e2m1, scales: f8e4m3, block: [1, 16], k: 80}
    inputs:
      a: {shape: [144, $k], fill: {choice: [-1, 0, 1]}}
      b: {shape: [272, $k], fill: exact}
      a_scale: {<<: *scale, shape: [144, 5], dtype: $scales, layout: 128x4}
      b_scale: {<<: *scale, shape: [272, 5], dtype: $scales, layout: 128x4}
    attrs: {a_block: $block, b_block: $block}

  - <<: *least
    name: dequantize/least-scale
    op: dequantize
    inputs: {codes: *large_codes, scale: *least_scales}
    attrs: {block: [1, 32], out_dtype: f32}

  - <<: *least
    name: scaled_mm/least-scale
    op: scaled_mm
    inputs: {a: *large_codes, b: *large_codes, a_scale: *least_scales, b_scale: {<<: *least_scales, fill: {constant: 1024}}}
    attrs: {a_block: [1, 32], b_block: [1, 32], out_dtype: f32}
