# `end` is the first bit pattern of the source past the target's largest value.
version: 1
define:
  - &cast {op: cast, cross: pairwise, tags: [fp8], attrs: {dtype: $to, overflow: $overflow}}
  - &modes [saturate, nonfinite]
cases:
  - <<: *cast
    name: cast/ties
    about: Values midway between two codes, and one f32 step to each side. Catches ties away from zero, and rounding twice through f16.
    tier: smoke
    dtype: f32
    matrix:
      target:
        - {label: f8e4m3, to: f8e4m3, values: [17, 17.000002, 18.999998, 19, -21, 31, 0.0009765625, 0.0009765626, 0.0029296875, -432]}
        - {label: f8e5m2, to: f8e5m2, values: [9, 9.000001, 10.999999, 11, -13, 15, 7.62939453125e-6, 7.629395e-6, -53248, 53248.004]}
        - {label: f4e2m1, to: f4e2m1, values: [0.25, 0.25000003, 0.74999994, 0.75, -1.25, 1.75, 2.5, -3.5, 5, 5.0000005]}
        - {label: f16, to: f16, values: [2049, 2049.0002, 2050.9998, 2051, -2053, 4095, 2.98023223876953125e-8, 2.9802326e-8, 1, -1]}
        - {label: bf16, to: bf16, values: [257, 257.00003, 258.99997, 259, -261, 511, 1.00390625, 1.0039064, 3e38, -1e-30]}
        - {label: s8, to: s8, values: [0.5, 0.49999997, 0.50000006, 1.5, 2.5, -0.5, -1.5, -2.5, 126.5, -127.5]}
        - {label: s32, to: s32, values: [0.5, 0.49999997, -1.5, 2.5, 8388607.5, 8388609, -16777215, 2147483520, -2147483648, 3.7]}
    inputs: {x: {shape: [10], values: $values}}
    attrs: {dtype: $to}

  - <<: *cast
    name: cast/every-narrow-code
    about: Every code of an 8-bit float, widened. Catches wrong subnormals, and a NaN or an infinity read as a number, or the reverse.
    tier: smoke
    dtype: [f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f8e8m0]
    matrix: {to: [f32, bf16, f16], overflow: [nonfinite]}
    inputs: {x: {shape: [256], fill: every}}

  - <<: *cast
    name: cast/every-small-integer
    about: Every code of 4 bits, and every integer of 8 and 16. Catches a wrong sign, swapped halves of a byte, and truncation.
    tags: [fp4, int4]
    matrix:
      source: [{dtype: f4e2m1, n: 16}, {dtype: s4, n: 16}, {dtype: u4, n: 16}, {dtype: s8, n: 256}, {dtype: u8, n: 256},
               {dtype: s16, n: 65536}]
      to: [f16, bf16]
    dtype: $dtype
    inputs: {x: {shape: [$n], fill: every}}
    attrs: {dtype: $to}

  - <<: *cast
    name: cast/every-16-bit-value
    about: Every f16 or bf16 value within the target's range. Catches any wrong rounding, in subnormals and the top binade too.
    matrix:
      pair:
        - {dtype: f16, to: f8e4m3, end: 0x5f01}
        - {dtype: f16, to: f8e4m3fnuz, end: 0x5b81}
        - {dtype: f16, to: f8e5m2, end: 0x7b01}
        - {dtype: f16, to: f8e5m2fnuz, end: 0x7b01}
        - {dtype: f16, to: f4e2m1, end: 0x4601}
        - {dtype: f16, to: s8, end: 0x57f1}
        - {dtype: f16, to: s32, end: 0x7c00}
        - {dtype: f16, to: bf16, end: 0x7c00}
        - {dtype: f16, to: f32, end: 0x7c00}
        - {dtype: bf16, to: f8e4m3, end: 0x43e1}
        - {dtype: bf16, to: f8e4m3fnuz, end: 0x4371}
        - {dtype: bf16, to: f8e5m2, end: 0x4761}
        - {dtype: bf16, to: f8e5m2fnuz, end: 0x4761}
        - {dtype: bf16, to: f4e2m1, end: 0x40c1}
        - {dtype: bf16, to: s8, end: 0x42ff}
        - {dtype: bf16, to: f16, end: 0x4780}
    dtype: $dtype
    inputs: {x: {shape: [2, 32768], fill: every, overwrite: {at: [all, [$end, 32768]], fill: {constant: 1}}}}
    attrs: {dtype: $to}

  - <<: *cast
    name: cast/random
    about: Random values with all their digits, within the target's range. Catches truncation, and rounding twice.
    matrix:
      pair:
        - {dtype: f32, to: f8e4m3, reach: 448}
        - {dtype: f32, to: f8e4m3fnuz, reach: 0.05}
        - {dtype: f32, to: f8e5m2, reach: 0.0002}
        - {dtype: f32, to: f8e5m2fnuz, reach: 57344}
        - {dtype: f32, to: f16, reach: 0.0002}
        - {dtype: f32, to: bf16, reach: 1000}
        - {dtype: f32, to: f64, reach: 1000}
        - {dtype: f64, to: f32, reach: 1000}
        - {dtype: s32, to: f32, reach: 2000000000}
        - {dtype: s64, to: f32, reach: 1000000000000}
      overflow: *modes
    dtype: $dtype
    inputs: {x: {shape: [8191], fill: {uniform: [0, $reach]}}}

  - <<: *cast
    name: cast/nan
    about: NaNs of every payload stay NaN. Catches a clamp that drops them, and a rounding that carries one into infinity or zero.
    matrix:
      source: [{dtype: f16, nan: 0x7c01}, {dtype: bf16, nan: 0x7f81}]
      to: [f8e4m3, f8e4m3fnuz, f8e5m2]
      overflow: *modes
    dtype: $dtype
    inputs: {x: {shape: [2, 32768], fill: every, overwrite: {at: [all, [0, $nan]], fill: {choice: [1, -0.0]}}}}

  - <<: *cast
    name: cast/lengths
    about: Lengths around each vector size, a scalar, no elements and rank 8. Catches a dropped tail, and a write past the end.
    matrix:
      x: [[], [0], [3, 0, 5], [1], [3], [15], [17], [1025], [65539, 2], [2, 1, 3, 2, 1, 2, 3, 3]]
      pair: [{dtype: bf16, to: f8e4m3}, {dtype: f8e5m2, to: f32}]
      overflow: *modes
    dtype: $dtype
    inputs: {x: {shape: $x}}

  - <<: *cast
    name: cast/views
    about: x is strided or misaligned, though its size suits a vector path. Catches ignored strides, and an assumed alignment.
    tags: [fp8, strided]
    matrix:
      x: [{view: transposed, offset: 0}, {view: pitched, offset: 0}, {view: stepped, offset: 0}, {view: broadcast_first, offset: 0},
          {view: contiguous, offset: 1}]
      pair: [{dtype: f16, to: f8e4m3}, {dtype: f8e4m3, to: bf16}]
      overflow: *modes
    dtype: $dtype
    inputs: {x: {shape: [2, 8, 48], view: $view, offset: $offset}}

  - <<: *cast
    name: cast/rounded-once
    about: A wide value just past a tie of the target, which f32 cannot tell from that tie. Some libraries go through f32.
    tags: [convention, double_rounding]
    matrix:
      pair:
        - {label: f64-to-f16, dtype: f64, to: f16, values: [1.000488281251, -2049.00000001]}
        - {label: s32-to-bf16, dtype: s32, to: bf16, values: [16842753, -1077936129]}
    dtype: $dtype
    inputs: {x: {shape: [2], values: $values}}
    attrs: {dtype: $to}
