version: 1
define:
  - &mm {op: scaled_mm, cross: pairwise, tags: [fp8]}
  - &one_scale {shape: [1, 1], dtype: f32, fill: {uniform: [0.25, 2]}}
  - &formats
    - {a: f8e4m3, b: f8e4m3}
    - {a: f8e5m2, b: f8e4m3}
    - {a: f8e4m3, b: f8e5m2}
  - &rows {a_block: [1, -1], b_block: [1, -1]}
cases:
  - <<: *mm
    name: scaled_mm/bias
    about: Each dtype of bias and output. Catches a bias that is scaled, read in the wrong dtype, or added once for each part of K.
    matrix:
      types: [{bias: bf16, out: bf16}, {bias: f16, out: f16}, {bias: f32, out: bf16}, {bias: f32, out: f32}]
      formats: *formats
      sizes: [{m: 32, n: 48, k: 64}, {m: 16, n: 16, k: 1040}]
    inputs:
      a: {shape: [$m, $k], dtype: $a}
      b: {shape: [$n, $k], dtype: $b}
      a_scale: {<<: *one_scale, fill: {uniform: [0.1, 0.3]}}
      b_scale: *one_scale
      bias: {shape: [$n], dtype: $bias, fill: {normal: [0, 4]}}
    attrs: {out_dtype: $out}

  - <<: *mm
    name: scaled_mm/every-code
    about: >-
      Every finite code of each format is alone in its row, in a and then in b. Catches subnormals that are flushed, a top binade read as
      infinity, and one format read as another.
    rounding: as_written
    cross: null
    matrix:
      format:
        - {label: f8e4m3, codes: f8e4m3, other: f8e4m3, nan: [127, 128], minus_nan: [255, 256]}
        - {label: f8e5m2, codes: f8e5m2, other: f8e5m2, nan: [124, 128], minus_nan: [252, 256]}
        - {label: f8e4m3fnuz, codes: f8e4m3fnuz, other: f8e4m3fnuz, nan: [128, 129], minus_nan: [128, 129]}
        - {label: f8e5m2fnuz, codes: f8e5m2fnuz, other: f8e4m3fnuz, nan: [128, 129], minus_nan: [128, 129]}
      side:
        - label: a
          a: &every {shape: [256, 1], dtype: $codes, fill: every,
                     overwrite: [{at: [$nan], fill: {constant: 1}}, {at: [$minus_nan], fill: {constant: -1}}]}
          b: &other {shape: [3, 1], dtype: $other, fill: exact}
        - {label: b, a: *other, b: *every}
    inputs:
      a: $a
      b: $b
      a_scale: {<<: *one_scale, fill: {constant: 0.5}}
      b_scale: {<<: *one_scale, fill: {constant: 4}}
    attrs: {out_dtype: f32}

  - <<: *mm
    name: scaled_mm/magnitudes
    about: >-
      Codes that fill their range under small scales, as in a real layer, or subnormal codes under large ones. Catches a sum or a scale that
      is narrowed to f16 too early.
    matrix:
      values:
        - {label: full-range, fill: {normal: [0, 150]}, scale: {uniform: [0.00002, 0.0001]}}
        - {label: extreme, fill: extreme, scale: {uniform: [0.001, 0.002]}}
        - {label: subnormal, fill: tiny, scale: {uniform: [300, 600]}}
      scales:
        - {label: tensor, block: [-1, -1], sa: [1, 1], sb: [1, 1]}
        - {label: rows, block: [1, -1], sa: [16, 1], sb: [32, 1]}
        - {label: groups, block: [1, 128], sa: [16, 2], sb: [32, 2]}
      out: [f16, bf16]
    dtype: f8e4m3
    inputs:
      a: {shape: [16, 256], fill: $fill}
      b: {shape: [32, 256], fill: $fill}
      a_scale: {shape: $sa, dtype: f32, fill: $scale}
      b_scale: {shape: $sb, dtype: f32, fill: $scale}
    attrs: {a_block: $block, b_block: $block, out_dtype: $out}

  - <<: *mm
    name: scaled_mm/zero-scales
    about: Some blocks have the scale 0, as a quantiser gives to zeros. Catches NaN in a kernel that divides one scale by the next.
    dtype: f8e4m3
    inputs:
      a: {shape: [8, 512]}
      b: {shape: [144, 512]}
      a_scale: {shape: [8, 4], dtype: f32, fill: {choice: [0, 0.7, 1.3]}}
      b_scale: {shape: [2, 4], dtype: f32, fill: {uniform: [0.25, 2]}, overwrite: {at: [1, 2], fill: {constant: 0}}}
    attrs: {a_block: [1, 128], b_block: [128, 128]}

  - <<: *mm
    name: scaled_mm/nan
    about: One NaN code spoils its own row or column, and no other. Catches a NaN read as a number, or spread over a tile.
    dtype: [f8e4m3, f8e4m3fnuz]
    inputs:
      a: {shape: [16, 64], overwrite: {at: [3, 17], fill: {constant: .nan}}}
      b: {shape: [32, 64], overwrite: {at: [30, 63], fill: {constant: .nan}}}
      a_scale: *one_scale
      b_scale: *one_scale

  - <<: *mm
    name: scaled_mm/int8
    about: s8 codes over their whole range. Catches sums that saturate or are held in f32, and scales that are rounded to 16 bits.
    tags: []
    dtype: s8
    matrix:
      problem:
        - {label: random, m: 33, n: 40, k: 264, fill: uniform}
        - {label: extreme, m: 3, n: 17, k: 131, fill: extreme}
        - {label: past-2^24, m: 17, n: 8, k: 4096, fill: {uniform: [100, 127]}}
      out: [f32, f16]
    inputs:
      a: {shape: [$m, $k], fill: $fill}
      b: {shape: [$n, $k], fill: $fill}
      a_scale: {shape: [$m, 1], dtype: f32, fill: {uniform: [0.002, 0.02]}}
      b_scale: {shape: [$n, 1], dtype: f32, fill: {uniform: [0.002, 0.02]}}
      bias: {shape: [$n], dtype: $out}
    attrs: {<<: *rows, out_dtype: $out}
