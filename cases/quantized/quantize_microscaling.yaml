version: 1
define:
  - &mx
    op: quantize
    dtype: [f32, bf16, f16]
    cross: pairwise
    tags: [fp8, fp4]
    attrs: &mx_attrs {dtype: $codes, block: [1, 32], scale_dtype: f8e8m0, scale_rounding: $rounding}
  - &nvfp4
    op: quantize
    dtype: [f32, bf16, f16]
    cross: pairwise
    tags: [fp4]
    attrs: &nvfp4_attrs {dtype: f4e2m1, block: [1, 16], scale_dtype: f8e4m3}
  - &global {shape: [], dtype: f32, fill: {uniform: [0.003, 0.02]}}
cases:
  - <<: *mx
    name: quantize/mx
    about: MX blocks, with a short last one and one of zeros. Catches a wrong exponent, and codes that overflow instead of saturating.
    tier: smoke
    dtype: [f32, bf16]
    matrix: {codes: [f8e4m3, f8e5m2, f4e2m1], rounding: [down, up]}
    inputs: {x: {shape: [9, 138], fill: {normal: [0, 3]}, overwrite: {at: [2, [32, 64]], fill: {constant: 0}}}}

  - <<: *mx
    name: quantize/mx-every-value
    about: >-
      Nearly every finite 16-bit value, each in a block with 300. A power of two scales exactly, so this catches ties that do not go to
      even, and wrong subnormal codes.
    dtype: [bf16, f16]
    matrix: {codes: [f8e4m3, f4e2m1], rounding: [down]}
    inputs:
      x:
        shape: [2048, 32]
        fill: every
        overwrite: [{at: [[992, 1024]], fill: normal}, {at: [[2016, 2048]], fill: normal}, {at: [all, 31], fill: {constant: 300}}]

  - <<: *mx
    name: quantize/mx-ties
    about: The scale is 1, and the other values lie midway between two codes. Catches ties that go away from zero.
    matrix:
      format:
        - {label: f4e2m1, codes: f4e2m1, top: 6, ties: [0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5, -0.25, -0.75, -1.25, -2.5, -5]}
        - {label: f8e4m3, codes: f8e4m3, top: 448, ties: [0.0009765625, 0.0029296875, 1.0625, 1.1875, 17, -19, -248, 432]}
      rounding: [down, up]
    inputs: {x: {shape: [8, 32], fill: {choice: $ties}, overwrite: {at: [all, 5], fill: {constant: $top}}}}

  - <<: *mx
    name: quantize/mx-thresholds
    about: >-
      The largest value of a block is at, or one step from, a point where its exponent changes. Catches an inexact log2, an exponent
      rounded to nearest, and a comparison that is off by one.
    matrix:
      source:
        - {label: f32, dtype: f32, tops: [1023.99994, 1024, 1024.0001, 1536, 1536.0001, 1791.9999, -1792, 1792.0001]}
        - {label: bf16, dtype: bf16, tops: [1020, 1024, 1032, 1536, 1544, 1784, -1792, 1800]}
      codes: [f8e4m3, f4e2m1]
      rounding: [down, up]
    cross: null
    dtype: $dtype
    inputs: {x: {shape: [64, 32], fill: {uniform: [-1000, 1000]}, overwrite: {at: [all, 31], fill: {choice: $tops}}}}

  - <<: *mx
    name: quantize/mx-range
    about: Exponents near both ends of e8m0. Catches one that wraps, or is not clamped at -127, and a reciprocal that overflows.
    dtype: [f32, bf16]
    matrix:
      values:
        - {label: huge, fill: {uniform: [-3e38, 3e38]}}
        - {label: small, fill: {normal: [0, 1e-30]}}
        - {label: below-the-least-scale, fill: {choice: [2e-38, -5e-38, 1e-37, 2e-37]}}
      format: [{codes: f8e4m3, rounding: down}, {codes: f8e5m2, rounding: up}]
    inputs: {x: {shape: [4, 64], fill: $fill}}

  - <<: *mx
    name: quantize/mx-layouts
    about: Scales in tiles of 128 x 4, ragged both ways, or by columns. Catches a swizzle that uses the unpadded count of columns.
    dtype: bf16
    matrix:
      problem:
        - {x: [1, 32], layout: 128x4}
        - {x: [128, 128], layout: 128x4}
        - {x: [161, 288], layout: 128x4}
        - {x: [37, 160], layout: col}
      format: [{codes: f8e4m3, rounding: up}, {codes: f4e2m1, rounding: down}]
    # Few enough values that the blocks' exponents differ.
    inputs: {x: {shape: $x, fill: {choice: [300, 70, -17, 5, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3,
                                            -0.6, -0.6, -0.6, -0.6, -0.6, -0.6, 0, 0, 0, 0, 0, 0]}}}
    attrs: {<<: *mx_attrs, scale_layout: $layout}

  - <<: *nvfp4
    name: quantize/nvfp4
    about: NVFP4, with a block of zeros. Catches codes that go with the scale before it was rounded, and a global scale that is inverted.
    tier: smoke
    dtype: [f32, bf16]
    matrix: {global: [{label: given, scale: *global}, {label: none, scale: null}]}
    inputs:
      x: {shape: [9, 138], fill: {normal: [0, 2]}, overwrite: {at: [2, [16, 32]], fill: {constant: 0}}}
      global_scale: $scale

  - <<: *nvfp4
    name: quantize/nvfp4-layouts
    about: NVFP4's scales in tiles of 128 x 4, whole and ragged, and from strided rows. Catches a wrong swizzle or pitch.
    matrix:
      problem:
        - {x: [1, 7168], view: contiguous}
        - {x: [128, 64], view: contiguous}
        - {x: [150, 80], view: contiguous}
        - {x: [290, 144], view: pitched}
    dtype: [bf16, f16]
    inputs: {x: {shape: $x, view: $view}, global_scale: *global}
    attrs: {<<: *nvfp4_attrs, scale_layout: 128x4}

  - <<: *nvfp4
    name: quantize/nvfp4-overflow
    about: The global scale is too small, as after calibration on other data. Catches a block's scale that becomes NaN instead of 448.
    inputs: {x: {shape: [6, 128]}, global_scale: {<<: *global, fill: {constant: 0.0008}}}

  - <<: *nvfp4
    name: quantize/nvfp4-underflow
    about: Scales that are subnormal in e4m3, or round to zero, where any code will do. Some libraries stop at the least normal scale.
    tags: [fp4, convention, scale_floor]
    inputs:
      x: {shape: [6, 128], fill: {normal: [0, 0.05]}, overwrite: {at: [1], fill: {normal: [0, 0.0005]}}}
      global_scale: {<<: *global, fill: {constant: 1.5}}

  - <<: *nvfp4
    name: quantize/nvfp4-in-f32
    about: An f32 input leaves no reason to round to 16 bits. Catches a product of the two scales, or its reciprocal, that is narrowed.
    rounding: as_written
    dtype: f32
    inputs: {x: {shape: [32, 512]}, global_scale: *global}
