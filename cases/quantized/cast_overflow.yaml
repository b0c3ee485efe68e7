version: 1
define:
  - &cast {op: cast, cross: pairwise, tags: [fp8, convention, cast_overflow], attrs: {dtype: $to, overflow: $overflow}}
  - &modes [saturate, nonfinite]
cases:
  - <<: *cast
    name: cast/overflow
    about: >-
      Values around the point where rounding passes the largest code, and far beyond it. Most libraries offer only one of the two
      answers. Catches an overflow that starts too early, wraps, or loses its sign.
    tier: smoke
    dtype: f32
    matrix:
      target:
        - {label: f8e4m3, to: f8e4m3, values: [448, 464, 464.00003, -480, 512, 1e30, .inf, -.inf]}
        - {label: f8e4m3fnuz, to: f8e4m3fnuz, values: [240, 247.99998, 248, -256, 448, 1e30, .inf, -.inf]}
        - {label: f8e5m2, to: f8e5m2, values: [57344, 61439.996, 61440, -65536, 1e5, 1e30, .inf, -.inf]}
        - {label: f16, to: f16, values: [65504, 65519.996, 65520, -65536, .nan, 1e30, .inf, -.inf]}
      overflow: *modes
    inputs: {x: {shape: [8], values: $values}}

  - <<: *cast
    name: cast/overflow-every-value
    about: Every f16 or bf16 value, with the infinities and NaNs. Catches a range of large values that takes the wrong path.
    dtype: [f16, bf16]
    cross: null
    matrix: {to: [f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f16, bf16], overflow: *modes}
    inputs: {x: {shape: [65536], fill: every}}

  - <<: *cast
    name: cast/any-bits
    about: >-
      Random bits of a wide type, which reach every binade and many NaN payloads. Catches a range that takes the wrong path, and a NaN that is
      rounded into an infinity or zero, as one f32 in 32,768 would be in bf16.
    matrix:
      pair: [{dtype: f32, to: bf16, n: 262144}, {dtype: f32, to: f16, n: 8192}, {dtype: f32, to: f8e4m3, n: 8192},
             {dtype: f32, to: f8e4m3fnuz, n: 8192}, {dtype: f32, to: f8e5m2, n: 8192}, {dtype: f32, to: f8e5m2fnuz, n: 8192},
             {dtype: f64, to: f32, n: 8192}]
      overflow: *modes
    dtype: $dtype
    inputs: {x: {shape: [$n], fill: bits}}

  - <<: *cast
    name: cast/overflow-specials
    about: The extremes, infinities, NaN and subnormals of a wide type. Catches a largest finite value that rounds the wrong way.
    matrix:
      pair: [{dtype: f32, to: bf16}, {dtype: f32, to: f32}, {dtype: f64, to: f32}, {dtype: f32, to: f8e5m2fnuz}]
      overflow: *modes
    dtype: $dtype
    inputs: {x: {shape: [100], fill: special}}

  - <<: *cast
    name: cast/between-narrow-floats
    about: Every code of one 8-bit float as another. Catches bits that are kept where the bias differs, and -0 that becomes NaN.
    matrix:
      pair: [{dtype: f8e4m3, to: f8e4m3fnuz}, {dtype: f8e4m3fnuz, to: f8e4m3}, {dtype: f8e5m2, to: f8e4m3}, {dtype: f8e4m3, to: f8e5m2}]
      overflow: *modes
    dtype: $dtype
    inputs: {x: {shape: [256], fill: every}}

  - <<: *cast
    name: cast/saturating-types
    about: Targets with no NaN or infinity saturate at both ends. A C cast wraps, or is undefined.
    tags: [convention, cast_overflow]
    matrix:
      target: [{to: f4e2m1, deviation: 6}, {to: s4, deviation: 8}, {to: u4, deviation: 16}, {to: s8, deviation: 128},
               {to: u8, deviation: 256}, {to: s16, deviation: 40000}, {to: s32, deviation: 3e9}]
      source: [{dtype: f32, far: [.inf, -.inf, 1e30, -1e30]}, {dtype: s64, far: [4294967297, -4294967297, 65537]}]
    dtype: $dtype
    inputs: {x: {shape: [3, 66], fill: {normal: [0, $deviation]}, overwrite: {at: [2], fill: {choice: $far}}}}
    attrs: {dtype: $to}

  - <<: *cast
    name: cast/to-e8m0
    about: Positive values go to the nearest power of two, and from halfway to the larger. Hardware rounds up or toward zero instead.
    tags: [fp8, convention, e8m0_rounding]
    dtype: bf16
    matrix: {to: [f8e8m0], overflow: *modes}
    inputs:
      x: {shape: [32512], fill: every, overwrite: {at: [[0, 128]], fill: {constant: 1}}}
