# int8_gemm on values that stress its accumulator, with known answers and invalid calls.
version: 1
define:
  - &gemm {op: int8_gemm, cross: pairwise}
  - &signs [{ta: s8, tb: s8}, {ta: u8, tb: s8}, {ta: s8, tb: u8}, {ta: u8, tb: u8}]
  - &vector {dtype: s32, fill: {constant: 1}}
cases:
  - <<: *gemm
    name: int8_gemm/extremes
    about: Inputs at the ends of the 8-bit range. Catches pairs of products that saturate 16 bits (vpmaddubsw), and negating -128.
    tier: smoke
    cross: all
    matrix:
      signs: *signs
      fill: [extreme, special]
      size: [{m: 1, n: 16, k: 64}, {m: 9, n: 7, k: 6}, {m: 32, n: 32, k: 128}]
    inputs: {a: {shape: [$m, $k], dtype: $ta, fill: $fill}, b: {shape: [$n, $k], dtype: $tb, fill: $fill}}

  - <<: *gemm
    name: int8_gemm/past-24-bits
    about: Sums grow past 2^24 and must stay exact. Catches an f32 accumulator, which loses their low bits.
    cross: all
    matrix:
      signs:
        - {label: s8s8, ta: s8, tb: s8, of_a: [-128, -100], of_b: [-128, -100]}
        - {label: u8s8, ta: u8, tb: s8, of_a: [200, 255], of_b: [-128, -100]}
        - {label: s8u8, ta: s8, tb: u8, of_a: [100, 127], of_b: [200, 255]}
        - {label: u8u8, ta: u8, tb: u8, of_a: [200, 255], of_b: [200, 255]}
      size: [{m: 1, n: 9, k: 1536}, {m: 17, n: 8, k: 2051}]
      output: [{label: s32, out: s32, scale: null},
               {label: s8, out: s8, scale: {shape: [$n], dtype: f32, fill: {uniform: [5e-7, 1e-6]}}}]
    inputs:
      a: {shape: [$m, $k], dtype: $ta, fill: {uniform: $of_a}}
      b: {shape: [$n, $k], dtype: $tb, fill: {uniform: $of_b}}
      scale: $scale
    attrs: {out_dtype: $out}

  - <<: *gemm
    name: int8_gemm/large-terms-cancel
    about: The zero point cancels nearly all of a large sum. Catches a zero-point correction done in floats instead of integers.
    matrix: {out: [s32, f32, f16]}
    inputs:
      a: {shape: [5, 2051], dtype: u8, fill: {uniform: [247, 255]}}
      b: {shape: [9, 2051], dtype: s8, fill: {uniform: [100, 127]}}
      a_zero_point: {shape: [], dtype: s32, values: [251]}
    attrs: {out_dtype: $out}

  - <<: *gemm
    name: int8_gemm/zero-point-range
    about: Zero points at and beyond the ends of the 8-bit range. Catches zero points or differences that are kept in 8 or 16 bits.
    matrix:
      signs: *signs
      points: [[-128, 127], [0, 255], [-300, 1000], [-40000, 33000]]
      shapes: [{label: scalars, za: [], zb: []}, {label: vectors, za: [9], zb: [11]}]
    inputs:
      a: {shape: [9, 21], dtype: $ta}
      b: {shape: [11, 21], dtype: $tb}
      a_zero_point: {shape: $za, dtype: s32, fill: {choice: $points}}
      b_zero_point: {shape: $zb, dtype: s32, fill: {choice: [-128, 127, 255]}}

  - <<: *gemm
    name: int8_gemm/large-bias
    about: A bias of up to 2^31 must be added exactly, and the sum must wrap at 32 bits before scaling. Catches adding it as a float.
    tags: $tags
    matrix:
      sum:
        - {label: large, fill: &large {uniform: [-2000000000, 2000000000]}, out: s32, tags: []}
        - {label: large-to-f32, fill: *large, out: f32, tags: []}
        - {label: wraps, fill: extreme, out: s32, tags: []}
        - {label: wraps-to-f32, fill: extreme, out: f32, tags: [convention, wrap_before_scale]}
      m: [1, 19]
    inputs:
      a: {shape: [$m, 40], dtype: s8}
      b: {shape: [21, 40], dtype: s8}
      bias: {shape: [21], dtype: s32, fill: $fill}
    attrs: {out_dtype: $out}

  - <<: *gemm
    name: int8_gemm/sum-wraps
    about: The sum of the products passes 2^31, and must wrap. Catches an accumulator that saturates.
    matrix: {b: [{tb: u8, k: 36000, of_b: [250, 255]}, {tb: s8, k: 70000, of_b: [-128, -125]}]}
    inputs:
      a: {shape: [2, $k], dtype: u8, fill: {uniform: [250, 255]}}
      b: {shape: [3, $k], dtype: $tb, fill: {uniform: $of_b}}

  - <<: *gemm
    name: int8_gemm/known-pairs
    about: Known answer. 255 * 127 + 255 * 127 is 64770. ONNX Runtime 1.24 saturates it to 32767 on AVX2 without VNNI.
    tier: smoke
    inputs:
      a: {shape: [1, 2], dtype: u8, values: [255, 255]}
      b: {shape: [2, 2], dtype: s8, values: [[127, 127], [-128, -128]]}
    expect: {outputs: [{shape: [1, 2], values: [64770, -65280]}]}

  - <<: *gemm
    name: int8_gemm/known-requantisation
    about: Known answer. The sums 1, 3, 5, -1, -3, 301 and -299 are halved, rounded to even, offset by 4 and clamped to s8.
    tier: smoke
    inputs:
      a: {shape: [1, 1], dtype: u8, values: [130]}
      b: {shape: [7, 1], dtype: s8, values: [0, 1, 2, -1, -2, 100, -100]}
      a_zero_point: {shape: [], dtype: s32, values: [128]}
      bias: {shape: [7], dtype: s32, values: [1, 1, 1, 1, 1, 101, -99]}
      scale: {shape: [], dtype: f32, values: [0.5]}
    attrs: {out_dtype: s8, out_zero_point: 4}
    expect: {outputs: [{shape: [1, 7], values: [4, 6, 6, 4, 2, 127, -128]}]}

  - <<: *gemm
    name: int8_gemm/invalid
    about: With M = 4, N = 6 and K = 8, one shape or attribute is invalid, so the backend must reject the call. The case id says which.
    tags: [invalid]
    tier: smoke
    dtype: [s8, u8]
    matrix:
      fault:
        - &valid {label: k-longer-in-b, b: [6, 12], za: null, zb: null, bias: null, scale: null, attrs: {}}
        - {<<: *valid, label: k-shorter-in-b, b: [6, 4]}
        - {<<: *valid, label: b-is-k-by-n, b: [8, 6]}
        - {<<: *valid, label: a-zero-point-per-column, b: [6, 8], za: {<<: *vector, shape: [6]}}
        - {<<: *valid, label: b-zero-point-per-row, b: [6, 8], zb: {<<: *vector, shape: [4]}}
        - {<<: *valid, label: short-bias, b: [6, 8], bias: {<<: *vector, shape: [4]}}
        - {<<: *valid, label: long-bias, b: [6, 8], bias: {<<: *vector, shape: [7]}}
        - {<<: *valid, label: scale-per-row, b: [6, 8], scale: {shape: [4], dtype: f32}, attrs: {out_dtype: f32}}
        - {<<: *valid, label: scale-with-s32, b: [6, 8], scale: {shape: [], dtype: f32}}
        - {<<: *valid, label: ld-under-a-row, b: [6, 8], attrs: {out_ld: 5}}
        - {<<: *valid, label: ld-under-a-panel, b: [6, 8], attrs: {out_layout: col32, out_ld: 96}}
    inputs: {a: {shape: [4, 8]}, b: {shape: $b}, a_zero_point: $za, b_zero_point: $zb, bias: $bias, scale: $scale}
    attrs: $attrs
    expect: {error: true}
