# What int8_gemm does after the sum: zero points, bias, scales and requantisation.
version: 1
define:
  # Zero points lie near the middle of each type, and scales keep 8-bit results mostly in range for K from 32 to 70.
  - &signs
    - {label: s8s8, ta: s8, tb: s8, mid_a: &signed [-11, 11], mid_b: *signed, gain: [5e-4, 1e-3]}
    - {label: u8s8, ta: u8, tb: s8, mid_a: &unsigned [117, 139], mid_b: *signed, gain: [3e-4, 6e-4]}
    - {label: s8u8, ta: s8, tb: u8, mid_a: *signed, mid_b: *unsigned, gain: [3e-4, 6e-4]}
    - {label: u8u8, ta: u8, tb: u8, mid_a: *unsigned, mid_b: *unsigned, gain: [7e-5, 1.1e-4]}
  - &za {shape: [$m], dtype: s32, fill: {uniform: $mid_a}}
  - &zb {shape: [$n], dtype: s32, fill: {uniform: $mid_b}}
  - &bias {shape: [$n], dtype: s32, fill: {uniform: [-40000, 40000]}}
  - &scale {shape: [$n], dtype: f32, fill: {uniform: $gain}}
  - &one-scale {<<: *scale, shape: []}
  - &outputs
    - {label: s32, out: s32, zero: 0, scale: null}
    - {label: f32, out: f32, zero: 0, scale: *scale}
    - {label: f32-one-scale, out: f32, zero: 0, scale: *one-scale}
    - {label: f32-unscaled, out: f32, zero: 0, scale: null}
    - {label: f16, out: f16, zero: 0, scale: *scale}
    - {label: f16-one-scale, out: f16, zero: 0, scale: *one-scale}
    - {label: bf16, out: bf16, zero: 0, scale: *scale}
    - {label: bf16-unscaled, out: bf16, zero: 0, scale: null}
    - {label: s8, out: s8, zero: 0, scale: *scale}
    - {label: s8-shifted, out: s8, zero: -7, scale: *one-scale}
    - {label: u8, out: u8, zero: 128, scale: *one-scale}
    - {label: u8-shifted, out: u8, zero: 101, scale: *scale}
  - &a {shape: [$m, $k], dtype: $ta}
  - &b {shape: [$n, $k], dtype: $tb}
  - &gemm {op: int8_gemm, cross: pairwise, attrs: {out_dtype: $out, out_zero_point: $zero}}
cases:
  - <<: *gemm
    name: int8_gemm/epilogues
    about: Scalar and vector zero points and scales, bias, and each output dtype. Catches mixed-up row and column indices, even if M = N.
    tier: smoke
    matrix:
      output: *outputs
      points:
        - {label: none, za: null, zb: null}
        - {label: a, za: &one-za {<<: *za, shape: []}, zb: null}
        - {label: b, za: null, zb: &one-zb {<<: *zb, shape: []}}
        - {label: a-and-b, za: *one-za, zb: *one-zb}
        - {label: rows, za: *za, zb: null}
        - {label: columns, za: null, zb: *zb}
        - {label: a-and-columns, za: *one-za, zb: *zb}
        - {label: rows-and-b, za: *za, zb: *one-zb}
        - {label: rows-and-columns, za: *za, zb: *zb}
      bias: [{label: none, bias: null}, {label: given, bias: *bias}]
      signs: *signs
      size: [{m: 1, n: 40, k: 64}, {m: 19, n: 1, k: 33}, {m: 32, n: 32, k: 32}, {m: 9, n: 21, k: 47},
             {m: 67, n: 35, k: 70}, {m: 5, n: 261, k: 36}]
    inputs: {a: *a, b: *b, a_zero_point: $za, b_zero_point: $zb, bias: $bias, scale: $scale}

  - <<: *gemm
    name: int8_gemm/epilogue-on-many-tiles
    about: Zero points, bias and scales on an output of many tiles. Catches an epilogue that omits the tile's row or column offset.
    matrix:
      output: *outputs
      signs: *signs
      size: [{m: 128, n: 128, k: 64}, {m: 133, n: 70, k: 33}, {m: 2, n: 1030, k: 32}]
      layout: [row, col, col32]
      points: [{label: none, za: null, zb: null}, {label: scalars, za: *one-za, zb: *one-zb},
               {label: vectors, za: *za, zb: *zb}]
    inputs: {a: *a, b: *b, a_zero_point: $za, b_zero_point: $zb, bias: *bias, scale: $scale}
    attrs: {out_dtype: $out, out_zero_point: $zero, out_layout: $layout}

  - <<: *gemm
    name: int8_gemm/views-of-vectors
    about: A zero point, bias or scale vector is strided or misaligned. Catches an epilogue that assumes dense, aligned vectors.
    tags: [strided]
    cross: all
    matrix:
      place: [{view: stepped, offset: 0}, {view: broadcast_first, offset: 0}, {view: contiguous, offset: 1}]
      input:
        - {label: a_zero_point, za: {<<: [*za, &placed {view: $view, offset: $offset}]}, zb: *zb, bias: *bias, scale: *scale}
        - {label: b_zero_point, za: *za, zb: {<<: [*zb, *placed]}, bias: *bias, scale: *scale}
        - {label: bias, za: null, zb: null, bias: {<<: [*bias, *placed]}, scale: *scale}
        - {label: scale, za: null, zb: null, bias: *bias, scale: {<<: [*scale, *placed]}}
      output: [{out: f32, zero: 0}, {out: f16, zero: 0}, {out: s8, zero: 3}]
      size:
        - {label: 1x16, m: 1, n: 16, k: 32, ta: s8, tb: s8, mid_a: *signed, mid_b: *signed, gain: [5e-4, 1e-3]}
        - {label: 21x35, m: 21, n: 35, k: 47, ta: u8, tb: s8, mid_a: *unsigned, mid_b: *signed, gain: [5e-4, 1e-3]}
    inputs: {a: *a, b: *b, a_zero_point: $za, b_zero_point: $zb, bias: $bias, scale: $scale}

  - <<: *gemm
    name: int8_gemm/offsets-of-scalars
    about: A scalar zero point or scale starts partway into its buffer. Catches a scalar path that drops the offset.
    tags: [strided]
    matrix:
      offsets: [{of_za: 1, of_zb: 0, of_scale: 0}, {of_za: 0, of_zb: 2, of_scale: 0}, {of_za: 0, of_zb: 0, of_scale: 3}]
      output: [{out: f32, zero: 0}, {out: bf16, zero: 0}, {out: u8, zero: 128}]
      signs: *signs
    inputs:
      a: {shape: [9, 40], dtype: $ta}
      b: {shape: [11, 40], dtype: $tb}
      a_zero_point: {<<: *one-za, offset: $of_za}
      b_zero_point: {<<: *one-zb, offset: $of_zb}
      scale: {<<: *one-scale, offset: $of_scale}

  - <<: *gemm
    name: int8_gemm/ties
    about: Scaled sums land exactly halfway between integers. They must round to even, before out_zero_point is added.
    tags: $tags
    tier: smoke
    cross: all
    matrix:
      output:
        - {label: s8, out: s8, zero: 0, tags: []}
        - {label: u8, out: u8, zero: 128, tags: []}
        - {label: s8-odd, out: s8, zero: 5, tags: [odd_zero_point]}
        - {label: s8-negative-odd, out: s8, zero: -3, tags: [odd_zero_point]}
        - {label: u8-odd, out: u8, zero: 77, tags: [odd_zero_point]}
      size: [{m: 1, n: 64}, {m: 33, n: 19}]
      scale: [{label: half, shape: [], of: [0.5]}, {label: columns, shape: [$n], of: [0.5, 0.25, 1.5, -0.5]}]
    inputs:
      a: {shape: [$m, 9], dtype: s8, fill: {exact: 4}}
      b: {shape: [$n, 9], dtype: s8, fill: {exact: 4}}
      scale: {shape: $shape, dtype: f32, fill: {choice: $of}}

  - <<: *gemm
    name: int8_gemm/clamping
    about: Results exceed the 8-bit range, slightly or by more than 32 bits hold. Catches a missing clamp, or a narrowing before it.
    cross: all
    matrix:
      output: [{out: s8, zero: 0}, {out: s8, zero: 41}, {out: s8, zero: -128}, {out: u8, zero: 0}, {out: u8, zero: 131},
               {out: u8, zero: 255}]
      far: [0.004, 3, 1e6]
    inputs:
      a: {shape: [17, 32], dtype: s8}
      b: {shape: [40, 32], dtype: s8}
      scale: {shape: [40], dtype: f32, fill: {constant: 0.002}, overwrite: {at: [[30, 40]], fill: {constant: $far}}}

  - <<: *gemm
    name: int8_gemm/default-scale
    about: An 8-bit or f16 output with no scale input. Catches a kernel that then skips out_zero_point, the clamp or the rounding.
    matrix: {output: [{out: s8, zero: 0}, {out: s8, zero: 9}, {out: u8, zero: 120}, {out: f16, zero: 0}]}
    inputs:
      a: {shape: [17, 20], dtype: s8, fill: {exact: 6}}
      b: {shape: [23, 20], dtype: s8, fill: {exact: 6}}

  - <<: *gemm
    name: int8_gemm/scale-range
    about: Scales and sums that f16 cannot hold, with some subnormal or infinite f16 outputs. Catches scaling that is done in f16.
    matrix: {out: [f16, bf16, f32], gain: [[1e-10, 1e-9], [-0.02, -0.01], [0.3, 0.6]]}
    inputs:
      a: {shape: [33, 300], dtype: s8}
      b: {shape: [24, 300], dtype: s8}
      scale: {shape: [24], dtype: f32, fill: {uniform: $gain}}
    attrs: {out_dtype: $out}
