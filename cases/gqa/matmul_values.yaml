# matmul on values that stress its precision and range.
version: 1
define:
  - &filled
    op: matmul
    dtype: [f16, bf16, f32]
    inputs: {a: {shape: [$m, $k], fill: $of_a}, b: {shape: $b, fill: $of_b}}
    attrs: {transpose_b: $transpose}
  - &forms [{label: kn, b: [$k, $n], transpose: false}, {label: nk, b: [$n, $k], transpose: true}]
  - &sizes [{m: 1, n: 9, k: 40}, {m: 32, n: 32, k: 32}, {m: 35, n: 13, k: 67}]
cases:
  - <<: *filled
    name: matmul/precision
    about: Enough random outputs to measure RMS error and rounding bias. Catches TF32, 16-bit partial sums and truncation.
    cross: pairwise
    matrix:
      size: [{m: 64, n: 64, k: 8}, {m: 64, n: 48, k: 128}, {m: 128, n: 128, k: 128}, {m: 33, n: 31, k: 515},
             {m: 32, n: 32, k: 2048}, {m: 32, n: 16, k: 8200}, {m: 1, n: 300, k: 1100}, {m: 300, n: 1, k: 1100}]
      form: *forms
    inputs: {a: {shape: [$m, $k]}, b: {shape: $b}}

  - <<: *filled
    name: matmul/precision-in-a-batch
    about: A batch of small products, with enough outputs to measure RMS error and rounding bias. Catches precision lost in batched paths.
    matrix: {batch: [{a: [40, 1, 300], b: [40, 300, 16]}, {a: [4, 6, 8, 64], b: [4, 2, 64, 32]}]}
    inputs: {a: {shape: $a}, b: {shape: $b}}
    attrs: {broadcast: group}

  - <<: *filled
    name: matmul/same-sign
    about: Long sums whose terms all have the same sign. Catches a 16-bit accumulator, which stops growing.
    cross: pairwise
    matrix:
      size: [{m: 17, n: 9, k: 300}, {m: 1, n: 8, k: 5000}, {m: 8, n: 8, k: 4096}]
      form: *forms
      values:
        - {label: uniform, of_a: {uniform: [0, 1]}, of_b: {uniform: [0, 1]}}
        - {label: negative, of_a: {uniform: [0.5, 1]}, of_b: {uniform: [-1, -0.5]}}
        - {label: integers, of_a: {choice: [1, 2, 3]}, of_b: {choice: [1, 3]}}

  - <<: *filled
    name: matmul/rounding
    about: Exact integer sums that do not fit 16-bit floats, some of them ties. Catches a store that does not round to nearest even.
    tier: smoke
    matrix: {size: *sizes, form: *forms, values: [{label: integers, of_a: {exact: 40}, of_b: {exact: 40}}]}

  - <<: *filled
    name: matmul/wide-integers
    about: Inputs are 13-bit integers, whose sums are exact in f32. Catches TF32, which keeps only 11 bits.
    dtype: f32
    matrix:
      size: *sizes
      form: *forms
      values:
        - {label: in-a, of_a: {choice: [4097, -4099, 6151, -8191]}, of_b: {exact: 3}}
        - {label: in-b, of_a: {exact: 3}, of_b: {choice: [4097, -4099, 6151, -8191]}}

  - <<: *filled
    name: matmul/f16-range
    about: Subnormal inputs and outputs, the largest inputs, and outputs that overflow f16. Catches flush-to-zero and saturation.
    dtype: f16
    matrix:
      size: *sizes
      form: *forms
      values:
        - {label: subnormal-a, of_a: tiny, of_b: {normal: [0, 100]}}
        - {label: subnormal-b, of_a: {normal: [0, 100]}, of_b: tiny}
        - {label: subnormal-result, of_a: {normal: [0, 0.002]}, of_b: {normal: [0, 0.002]}}
        - {label: largest, of_a: extreme, of_b: {normal: [0, 0.01]}}
        - {label: overflow, of_a: {normal: [0, 100]}, of_b: {normal: [0, 100]}}

  - <<: *filled
    name: matmul/partial-sums-past-f16
    about: Partial sums overflow f16 and then cancel to a small result. Catches products or partial sums kept in f16.
    dtype: f16
    matrix: {m: [1, 33]}
    inputs:
      a: {shape: [$m, 132], fill: {constant: 256}, overwrite: {at: [all, [128, 132]], fill: {exact: 9}}}
      b:
        shape: [132, 8]
        fill: {exact: 9}
        overwrite: [{at: [[0, 64]], fill: {constant: 256}}, {at: [[64, 128]], fill: {constant: -256}}]
    attrs: {}

  - <<: *filled
    name: matmul/wide-range
    about: bf16 and f32 inputs far outside f16's range. Catches a kernel that converts them to f16 on the way.
    dtype: [bf16, f32]
    cross: pairwise
    matrix:
      size: *sizes
      form: *forms
      values:
        - {label: large, of_a: {normal: [0, 1e15]}, of_b: {normal: [0, 1e15]}}
        - {label: small, of_a: {normal: [0, 1e-12]}, of_b: {normal: [0, 1e-12]}}
        - {label: mixed, of_a: {normal: [0, 1e-25]}, of_b: {normal: [0, 1e25]}}

  - <<: *filled
    name: matmul/subnormal-f32
    about: Subnormal bf16 and f32 inputs must not count as zero. Libraries differ, as some dot-product instructions flush them.
    tags: [convention, subnormal_f32]
    dtype: [bf16, f32]
    cross: pairwise
    matrix:
      size: *sizes
      form: *forms
      values: [{label: in-a, of_a: tiny, of_b: {normal: [0, 1e20]}}, {label: in-b, of_a: {normal: [0, 1e20]}, of_b: tiny}]

  - <<: *filled
    name: matmul/nan-stays-in-its-line
    about: A NaN in a or b must make exactly one output row or column NaN, even when multiplied by 0. Catches skipped zeros and leaks.
    inputs:
      a: {shape: [9, 19], overwrite: [{at: [4, 0], fill: {constant: .nan}}, {at: [7], fill: {constant: 0}}]}
      b: {shape: [19, 11], overwrite: {at: [-1, 3], fill: {constant: .nan}}}
    attrs: {}

  - <<: *filled
    name: matmul/known
    about: Known answer for broadcast=group. The four matrices of a must use matrices 0, 0, 1 and 1 of b.
    tier: smoke
    inputs:
      a: {shape: [4, 1, 2], values: [1, 2, 3, 4, 5, 6, 7, 8]}
      b: {shape: [2, 2, 1], values: [1, 1, 10, -1]}
    attrs: {broadcast: group}
    expect: {outputs: [{shape: [4, 1, 1], values: [3, 7, 44, 62]}]}
