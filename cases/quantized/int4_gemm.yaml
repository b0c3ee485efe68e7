# k8 and n8 are K / 8 and N / 8, and g counts the groups.
version: 1
define:
  - &gemm {op: int4_gemm, dtype: [f16, bf16], cross: pairwise, tags: [int4], attrs: {group: $group, packing: $packing}}
  # No half of a byte is 15, on which kernels of the first GPTQ format differ.
  - &below_15 {choice: [0x01234567, 0x789abcde, 0x5e0c3a18, 0x2b9d7046, 0x6c81e5b3, 0x40d72e9a, 0x1a6e8d02, -0x1c4b6f2b, -0x62d8e473,
                        -0x47a53c1f, -0x7d3a1964]}
  - &gptq {label: gptq, packing: gptq, packed: [$k8, $n], zeros: {shape: [$g, $n8], dtype: s32, fill: *below_15}}
  - &gptq_v2 {label: gptq_v2, packing: gptq_v2, packed: [$k8, $n], zeros: &zeros {shape: [$g, $n8], dtype: s32, fill: bits}}
  - &awq {label: awq, packing: awq, packed: [$k, $n8], zeros: *zeros}
  - &symmetric {label: symmetric, packing: gptq, packed: [$k8, $n], zeros: null}
  - &symmetric_awq {label: symmetric-awq, packing: awq, packed: [$k, $n8], zeros: null}
  - &inputs
    a: {shape: [$m, $k]}
    packed: {shape: $packed, dtype: s32}
    scales: {shape: [$g, $n], fill: {uniform: [0.01, 0.1]}}
    zeros: $zeros
  - &exact {<<: *inputs, a: {shape: [$m, $k], fill: exact}, scales: {shape: [$g, $n], fill: {choice: [1, 2, 4]}}}
cases:
  - <<: *gemm
    name: int4_gemm/packings
    about: Each packing, on small integers that every correct kernel sums exactly. Catches a wrong order, shift or zero.
    tier: smoke
    matrix:
      sizes: [{m: 3, k: 96, n: 16, k8: 12, n8: 2, group: 32, g: 3}]
      format: [*gptq, *gptq_v2, *awq, *symmetric, *symmetric_awq]
    inputs: *exact

  - <<: *gemm
    name: int4_gemm/sizes
    about: >-
      Exact sums, for each usual group and on both sides of the limits on M. Catches a dropped tail, and a tile of K that takes one
      group's scale or zero for several.
    matrix:
      sizes:
        - {m: 1, k: 8, n: 8, k8: 1, n8: 1, group: 8, g: 1}
        - {m: 1, k: 1152, n: 136, k8: 144, n8: 17, group: 128, g: 9}
        - {m: 8, k: 256, n: 128, k8: 32, n8: 16, group: 32, g: 8}
        - {m: 9, k: 192, n: 264, k8: 24, n8: 33, group: 64, g: 3}
        - {m: 16, k: 512, n: 64, k8: 64, n8: 8, group: 256, g: 2}
        - {m: 17, k: 328, n: 24, k8: 41, n8: 3, group: -1, g: 1}
        - {m: 33, k: 144, n: 40, k8: 18, n8: 5, group: 48, g: 3}
        - {m: 65, k: 256, n: 64, k8: 32, n8: 8, group: -1, g: 1}
        - {m: 130, k: 128, n: 80, k8: 16, n8: 10, group: 16, g: 8}
      format: [*gptq, *awq, *symmetric]
    inputs: *exact

  - <<: *gemm
    name: int4_gemm/extents
    about: An odd N or K where the packing allows one, over 65,535 rows or columns, and none. Catches tails, and grid limits.
    matrix:
      call:
        - {<<: *symmetric, label: odd-n, m: 2, k: 64, n: 37, k8: 8, group: 32, g: 2}
        - {<<: *awq, label: odd-k, m: 2, k: 35, n: 16, n8: 2, group: 7, g: 5}
        - {<<: *gptq_v2, label: many-rows, m: 65539, k: 8, n: 8, k8: 1, n8: 1, group: -1, g: 1}
        - {<<: *awq, label: many-columns, m: 1, k: 4, n: 65544, n8: 8193, group: -1, g: 1}
        - {<<: *awq, label: no-rows, m: 0, k: 64, n: 16, n8: 2, group: 32, g: 2}
        - {<<: *gptq, label: no-columns, m: 2, k: 64, n: 0, k8: 8, n8: 0, group: 32, g: 2}
    dtype: f16
    inputs: *exact

  - <<: *gemm
    name: int4_gemm/decode
    about: Exact sums at the depths of real models, where kernels split K. Catches partial sums in 16 bits, and a part's wrong groups.
    tags: [int4, decode]
    matrix:
      sizes: [{m: 1, k: 11008, n: 16, k8: 1376, n8: 2, group: 128, g: 86}, {m: 4, k: 4096, n: 32, k8: 512, n8: 4, group: 64, g: 64}]
      format: [*gptq_v2, *awq, *symmetric]
    inputs: *exact

  - <<: *gemm
    name: int4_gemm/several-tiles
    about: More than one tile along every axis at once. Catches a kernel for many rows that keeps the first tile's scales or zeros.
    tags: [int4, prefill]
    matrix:
      sizes: [{m: 40, k: 256, n: 264, k8: 32, n8: 33, group: 128, g: 2}, {m: 130, k: 96, n: 264, k8: 12, n8: 33, group: 32, g: 3}]
      format: [*gptq, *awq, *symmetric]
    inputs: *exact

  - <<: *gemm
    name: int4_gemm/long-groups
    about: Groups of thousands of rows, as with one scale for each column. Catches a group that must fit one tile or one part of K.
    matrix:
      sizes: [{m: 1, k: 11008, n: 8, k8: 1376, n8: 1, group: -1, g: 1}, {m: 17, k: 5120, n: 8, k8: 640, n8: 1, group: 2560, g: 2}]
      format: [*gptq_v2, *awq, *symmetric]
    inputs: *exact

  - <<: *gemm
    name: int4_gemm/values
    about: >-
      Real scales, also negative or subnormal ones, under positive or large activations. Catches a lost sign, and a sum that overflows
      f16 before it is scaled.
    matrix:
      sizes: [{m: 5, k: 512, n: 64, k8: 64, n8: 8, group: 128, g: 4}]
      values:
        - {label: normal, a: normal, scales: {uniform: [0.002, 0.02]}}
        - {label: positive, a: {uniform: [0, 1]}, scales: {uniform: [0.002, 0.02]}}
        - {label: negative-scales, a: normal, scales: {choice: [-0.013, -0.004, 0, 0.007, 0.021]}}
        - {label: large, a: {normal: [0, 8000]}, scales: {uniform: [0.0002, 0.002]}}
        - {label: tiny-scales, a: {normal: [0, 100]}, scales: {uniform: [0.00001, 0.00005]}}
      format: [*gptq, *awq, *symmetric]
    inputs: {<<: *inputs, a: {shape: [$m, $k], fill: $a}, scales: {shape: [$g, $n], fill: $scales}}

  - <<: *gemm
    name: int4_gemm/beyond-f16
    about: bf16 scales that f16 cannot hold. Catches a bf16 kernel that unpacks or multiplies in f16.
    dtype: bf16
    matrix:
      sizes: [{m: 2, k: 64, n: 32, k8: 8, n8: 4, group: 32, g: 2}]
      scales: [[1e-10, 1e-9], [1e5, 1e6]]
      format: [*awq, *symmetric]
    inputs: {<<: *inputs, scales: {shape: [$g, $n], fill: {uniform: $scales}}}

  - <<: *gemm
    name: int4_gemm/extreme-codes
    about: Weights and zeros of 0 and 15 only. Catches a difference that wraps in four bits, and a top half that keeps its sign.
    matrix:
      sizes: [{m: 2, k: 64, n: 32, k8: 8, n8: 4, group: 32, g: 2}]
      format: [*gptq_v2, *awq]
    inputs:
      <<: *exact
      packed: {shape: $packed, dtype: s32, fill: &extremes {choice: [0, -1, 0x0f0f00ff, -0x0f0f0100]}}
      zeros: {<<: *zeros, fill: *extremes}

  - <<: *gemm
    name: int4_gemm/stored-zero-of-15
    about: In GPTQ's first format a stored 15 means the zero 16, with no carry into its neighbour. Some kernels wrap it to 0.
    tags: [int4, convention, gptq_zero_wrap]
    matrix:
      sizes: [{m: 2, k: 128, n: 64, k8: 16, n8: 8, group: 32, g: 4}]
      format: [{<<: *gptq_v2, label: gptq, packing: gptq}]
    inputs: *exact
