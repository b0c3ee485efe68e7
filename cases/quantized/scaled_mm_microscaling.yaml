# kb counts the blocks along K.
version: 1
define:
  - &mx
    op: scaled_mm
    cross: pairwise
    tags: [fp8, fp4]
    attrs: {a_block: [1, 32], b_block: [1, 32], out_dtype: $out}
  - &nvfp4
    op: scaled_mm
    cross: pairwise
    tags: [fp4]
    dtype: f4e2m1
    attrs: {a_block: [1, 16], b_block: [1, 16], out_dtype: $out}
  - &power {dtype: f8e8m0, layout: $layout, fill: {choice: [0.25, 0.5, 1, 2, 4]}}
  - &e4m3 {dtype: f8e4m3, layout: $layout, fill: {uniform: [0.5, 8]}}
  - &global {shape: [], dtype: f32, fill: {uniform: [0.01, 0.1]}}
cases:
  - <<: *mx
    name: scaled_mm/mx
    about: MX operands of each format, with a short last block. Catches a wrong bias of e8m0, and swapped halves of a byte.
    tier: smoke
    matrix:
      formats: [{a: f8e4m3, b: f8e5m2}, {a: f4e2m1, b: f4e2m1}, {a: f8e4m3, b: f4e2m1}]
      form: [{layout: row, out: bf16}]
    inputs:
      a: {shape: [5, 80], dtype: $a, fill: {normal: [0, 2]}}
      b: {shape: [9, 80], dtype: $b, fill: {normal: [0, 2]}}
      a_scale: {<<: *power, shape: [5, 3]}
      b_scale: {<<: *power, shape: [9, 3]}

  - <<: *mx
    name: scaled_mm/mx-layouts
    about: Exact sums under scales in tiles of 128 x 4, whole and ragged. Catches a wrong swizzle, and a bias lost when K is ragged.
    rounding: as_written
    dtype: [f8e4m3, f4e2m1]
    matrix:
      sizes: [{m: 128, n: 32, k: 128, kb: 4}, {m: 1, n: 272, k: 288, kb: 9}, {m: 150, n: 16, k: 160, kb: 5}]
      form: [{layout: 128x4, out: bf16}, {layout: row, out: f32}]
    cross: null
    inputs:
      a: {shape: [$m, $k], fill: {choice: [-1, 0, 1]}}
      b: {shape: [$n, $k], fill: exact}
      a_scale: {<<: *power, shape: [$m, $kb]}
      b_scale: {<<: *power, shape: [$n, $kb]}
      bias: {shape: [$n], dtype: $out, fill: {exact: 50}}

  - <<: *mx
    name: scaled_mm/mx-range
    about: Huge scales on a meet tiny ones on b. Catches a scale, or a scaled operand, that is held in f16.
    dtype: [f8e4m3, f4e2m1]
    matrix: {out: [f16]}
    inputs:
      a: {shape: [16, 128], fill: {normal: [0, 2]}}
      b: {shape: [16, 128], fill: {normal: [0, 2]}}
      a_scale: {shape: [16, 4], dtype: f8e8m0, fill: {uniform: [1e20, 1e21]}}
      b_scale: {shape: [16, 4], dtype: f8e8m0, fill: {uniform: [1e-21, 1e-20]}}

  - <<: *nvfp4
    name: scaled_mm/nvfp4
    about: NVFP4 with a bias. Catches a global scale that is dropped, inverted or applied to the bias.
    tier: smoke
    matrix: {form: [{layout: row, out: bf16}, {layout: 128x4, out: f16}]}
    inputs:
      a: {shape: [5, 80], fill: bits}
      b: {shape: [9, 80], fill: bits}
      a_scale: {<<: *e4m3, shape: [5, 5]}
      b_scale: {<<: *e4m3, shape: [9, 5]}
      bias: {shape: [9], dtype: $out, fill: {normal: [0, 40]}}
      global_scale: *global

  - <<: *nvfp4
    name: scaled_mm/nvfp4-layouts
    about: NVFP4 over several tiles of scales, which span e4m3's range. Catches a wrong swizzle, and an overflow before the global scale.
    matrix:
      problem:
        - {label: decode, m: 1, n: 144, k: 2880, kb: 180, scales: {uniform: [32, 448]}, global: 0.000001}
        - {label: prefill, m: 161, n: 32, k: 96, kb: 6, scales: {uniform: [32, 448]}, global: 0.000001}
        - {label: subnormal-scales, m: 16, n: 16, k: 64, kb: 4, scales: {uniform: [0, 0.02]}, global: 300}
      form: [{layout: 128x4, out: f16}, {layout: row, out: bf16}]
    inputs:
      a: {shape: [$m, $k], fill: bits}
      b: {shape: [$n, $k], fill: bits}
      a_scale: {<<: *e4m3, shape: [$m, $kb], fill: $scales}
      b_scale: {<<: *e4m3, shape: [$n, $kb], fill: $scales}
      global_scale: {<<: *global, fill: {constant: $global}}

  - <<: *nvfp4
    name: scaled_mm/global-scale-in-f32
    about: Exact sums under a global scale that needs all of f32's digits. Catches that product rounded to 16 bits before an f32 output.
    rounding: as_written
    dtype: f8e4m3
    inputs:
      a: {shape: [16, 64], fill: exact}
      b: {shape: [16, 64], fill: exact}
      a_scale: &one {shape: [1, 1], dtype: f32, fill: {constant: 2}}
      b_scale: *one
      global_scale: *global
    attrs: {out_dtype: f32}
