version: 1
define:
  - &mm {op: scaled_mm, cross: pairwise, tags: [fp8, long_fp8_sum]}
  - &one_scale {shape: [1, 1], dtype: f32, fill: {uniform: [0.25, 2]}}
  - &formats
    - {a: f8e4m3, b: f8e4m3}
    - {a: f8e5m2, b: f8e4m3}
    - {a: f8e4m3, b: f8e5m2}
cases:
  - <<: *mm
    name: scaled_mm/accumulation
    about: >-
      Long sums of normal, positive and equal products. Catches fast accumulation, which leaves the sum in the 14 bits of an fp8 tensor
      core and never moves it to f32.
    matrix:
      k: [128, 1024, 4096, 16384]
      values: &sums
        - {label: normal, fill: normal}
        - {label: positive, fill: {uniform: [0, 1]}}
        - {label: constant, fill: {constant: 1.75}}
      formats: *formats
      out: [f32, bf16]
    inputs:
      a: {shape: [16, $k], dtype: $a, fill: $fill}
      b: {shape: [16, $k], dtype: $b, fill: $fill}
      a_scale: *one_scale
      b_scale: *one_scale
    attrs: {out_dtype: $out}

  - <<: *mm
    name: scaled_mm/accumulation-in-f32
    about: With one scale each and an f32 output, no step has 16 bits. That shows fast accumulation on shorter sums too.
    rounding: as_written
    dtype: f8e4m3
    matrix:
      k: [1024, 4096]
      values: *sums
    inputs:
      a: {shape: [16, $k], fill: $fill}
      b: {shape: [16, $k], fill: $fill}
      a_scale: *one_scale
      b_scale: *one_scale
    attrs: {out_dtype: f32}

  - <<: *mm
    name: scaled_mm/long-exact
    about: Long sums of -1, 0 and 1, which even fast accumulation gets right. Catches one lost term, and partial sums in 16 bits.
    rounding: as_written
    matrix:
      problem: [{k: 4096, values: [0, 1, 1, 1]}, {k: 16384, values: [-1, 0, 1]}]
    dtype: f8e4m3
    inputs:
      a: {shape: [16, $k], fill: {choice: $values}}
      b: {shape: [16, $k], fill: {choice: $values}}
      a_scale: {<<: *one_scale, fill: {constant: 0.5}}
      b_scale: {<<: *one_scale, fill: {constant: 0.25}}
    attrs: {out_dtype: f32}
