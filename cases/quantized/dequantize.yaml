version: 1
define:
  - &dequantize {op: dequantize, cross: pairwise, tags: [fp8], attrs: {block: $block, out_dtype: $out}}
  - &scale {dtype: f32, fill: {uniform: [0.25, 2]}}
  - &outs [f32, bf16, f16]
  - &plain {vc: null, vs: null, oc: 0, os: 0}
cases:
  - <<: *dequantize
    name: dequantize/blocks
    about: Each shape of block, with short last blocks on both axes. Catches a scale that meets the wrong codes.
    tier: smoke
    dtype: [f8e4m3, s8]
    matrix:
      scales: [{block: [-1, -1], s: [1, 1]}, {block: [1, -1], s: [11, 1]}, {block: [-1, 1], s: [1, 37]}, {block: [1, 16], s: [11, 3]},
               {block: [4, 8], s: [3, 5]}]
      out: [f32, bf16]
    inputs: {codes: {shape: [11, 37]}, scale: {<<: *scale, shape: $s}}

  - <<: *dequantize
    name: dequantize/every-code
    about: Every code of each format, times a power of two, which is exact. Catches wrong subnormals, NaNs, signs and halves of a byte.
    tags: [fp8, fp4, int4]
    rounding: as_written
    dtype: [f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f4e2m1, s8, s4, u4]
    matrix: {block: [[1, 32]], out: *outs}
    inputs: {codes: {shape: [4, 64], fill: every}, scale: {<<: *scale, shape: [4, 2], fill: {choice: [0.25, 0.5, 1]}}}

  - <<: *dequantize
    name: dequantize/sizes
    about: Whole and ragged tiles, real widths, over 65,535 rows, and no elements. Catches a dropped tail, a short block and grid limits.
    dtype: f8e4m3
    matrix:
      problem:
        - {x: [128, 256], block: [128, 128], s: [1, 2]}
        - {x: [257, 130], block: [128, 128], s: [3, 2]}
        - {x: [192, 192], block: [128, 128], s: [2, 2]}
        - {x: [2, 7168], block: [1, 128], s: [2, 56]}
        - {x: [5, 129], block: [1, 128], s: [5, 2]}
        - {x: [3, 4099], block: [1, -1], s: [3, 1]}
        - {x: [65539, 2], block: [1, -1], s: [65539, 1]}
        - {x: [1, 1], block: [1, 128], s: [1, 1]}
        - {x: [0, 128], block: [1, 128], s: [0, 1]}
        - {x: [3, 0], block: [-1, -1], s: [1, 1]}
      out: [f32, bf16]
    inputs: {codes: {shape: $x, fill: {normal: [0, 100]}}, scale: {<<: *scale, shape: $s}}

  - <<: *dequantize
    name: dequantize/microscaling
    about: MX and NVFP4 scales, by rows and in ragged tiles of 128 x 4. Catches a wrong swizzle, or a wrong bias of e8m0.
    tags: [fp8, fp4]
    matrix:
      format:
        - {label: mxfp8, codes: f8e4m3, scales: f8e8m0, block: [1, 32], k: 144}
        - {label: mxfp4, codes: f4e2m1, scales: f8e8m0, block: [1, 32], k: 160}
        - {label: nvfp4, codes: f4e2m1, scales: f8e4m3, block: [1, 16], k: 80}
      layout: [row, 128x4]
      out: *outs
    inputs:
      codes: {shape: [161, $k], dtype: $codes, fill: {normal: [0, 3]}}
      scale: {shape: [161, 5], dtype: $scales, layout: $layout, fill: {uniform: [0.01, 40]}}

  - <<: *dequantize
    name: dequantize/every-scale
    about: Every e8m0 or e4m3 scale whose products f32 holds, and the NaN one. Catches a wrong bias, and e8m0's last code read as infinity.
    tags: [fp8, fp4]
    rounding: as_written
    dtype: f8e4m3
    matrix:
      format: [{scales: f8e8m0, n: 256, code: 4, large: [250, 255]}, {scales: f8e4m3, n: 128, code: 1.5, large: [127, 128]}]
      block: [[1, 32]]
      out: [f32, bf16]
    inputs:
      codes: {shape: [$n, 32], fill: {choice: [$code, -8]}}
      scale: {shape: [$n, 1], dtype: $scales, fill: every, overwrite: {at: [$large], fill: {constant: 1}}}

  - <<: *dequantize
    name: dequantize/scale-range
    about: The results fit f16, though the scales do not. Catches a scale that is narrowed before it multiplies.
    matrix:
      values:
        - {label: tiny-scale, codes: f8e5m2, fill: {normal: [0, 20000]}, scales: {uniform: [1e-8, 1e-7]}}
        - {label: huge-scale, codes: f8e4m3, fill: tiny, scales: {uniform: [100000, 300000]}}
      block: [[1, 32]]
      out: [f16]
    inputs: {codes: {shape: [4, 64], dtype: $codes, fill: $fill}, scale: {<<: *scale, shape: [4, 2], fill: $scales}}

  - <<: *dequantize
    name: dequantize/views
    about: The codes or the scales are strided or misaligned. Catches an assumed pitch, order or alignment.
    tags: [fp8, strided]
    dtype: f8e4m3
    matrix:
      odd:
        - {<<: *plain, label: codes-pitched, vc: pitched}
        - {<<: *plain, label: codes-transposed, vc: transposed}
        - {<<: *plain, label: codes-offset, oc: 1}
        - {<<: *plain, label: scale-padded, vs: padded}
        - {<<: *plain, label: scale-transposed, vs: transposed}
        - {<<: *plain, label: scale-offset, os: 1}
      block: [[1, 128]]
      out: [bf16]
    inputs: {codes: {shape: [4, 512], view: $vc, offset: $oc}, scale: {<<: *scale, shape: [4, 4], view: $vs, offset: $os}}

  - <<: *dequantize
    name: dequantize/invalid
    about: The block is malformed, or the scales are not one for each block, so the backend must reject the call.
    tags: [invalid]
    tier: smoke
    dtype: f8e4m3
    matrix:
      fault:
        - {label: scale-rows, block: [2, 16], s: [2, 3]}
        - {label: scale-columns, block: [2, 16], s: [3, 2]}
        - {label: block-of-three-sizes, block: [2, 16, 1], s: [3, 3]}
        - {label: block-of-zero, block: [0, 16], s: [3, 3]}
        - {label: negative-block, block: [2, -16], s: [3, 3]}
      out: [f32]
    inputs: {codes: {shape: [5, 40]}, scale: {<<: *scale, shape: $s}}
    expect: {error: true}
