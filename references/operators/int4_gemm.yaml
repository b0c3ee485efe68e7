---
name: int4_gemm
about: a times (w - zero) * scale, where w (K, N) is unsigned 4-bit weights, packed eight to an s32
inputs:
  a: {shape: M K, dtype: [f16, bf16]}
  packed: {shape: _ _, dtype: s32, about: "(K / 8, N) for gptq, and (K, N / 8) for awq"}
  scales: {shape: groups N, dtype: [f16, bf16], fill: {uniform: [0.01, 0.1]}}
  zeros:
    shape: groups _
    dtype: s32
    optional: true
    # No half of a byte is 15, which some gptq kernels wrap to 0.
    fill: {choice: [0x01234567, 0x789abcde, 0x5e0c3a18, 0x2b9d7046, -0x1c4b6f2b]}
    about: packed along N; all 8 if left out
attrs:
  group: {type: int, about: how many rows of w share a scale and a zero; -1 for all}
  packing:
    choices: [gptq, gptq_v2, awq]
    about: gptq stores each zero less one, and gptq_v2 as it is. awq packs columns in the order 0 2 4 6 1 3 5 7
assume: [a.dtype == scales.dtype, K > 0]
require:
  - {that: group == -1 or group > 0 and K % group == 0, else: "K is {K}, which does not divide into groups of {group}"}
  - {that: groups == (1 if group == -1 else K // group), else: "scales has {groups} rows, not one for each group of {group} in {K}"}
  - that: '(len(packed), 8 * packed.shape[1]) == (K, N) if packing == "awq" else (8 * len(packed), packed.shape[1]) == (K, N)'
    else: "packed is {packed.shape}, which is not {packing}'s packing of {(K, N)}"
  - {that: "zeros is None or 8 * zeros.shape[1] == N", else: "zeros is {zeros.shape}, which does not pack {N} columns"}
examples:
  - {K: 64, N: 16, groups: 2, group: 32, packing: gptq, packed.0: 8, packed.1: 16, zeros.1: 2}
  - {K: 64, N: 24, groups: 1, group: -1, packing: awq, packed.0: 64, packed.1: 3, zeros.1: 3}
formula: |
  shifts = 4 * (array((0, 4, 1, 5, 2, 6, 3, 7)) if packing == "awq" else arange(8))
  w = (packed[..., None] >> shifts if packing == "awq" else packed[:, None] >> shifts[:, None]) & 15
  zero = 8 if zeros is None else ((zeros[..., None] >> shifts) & 15).reshape(groups, 1, N) + (packing == "gptq")
  # Many kernels round zero * scale, to leave one fused multiply-add for each weight.
  w = w.reshape(groups, K // groups, N) * scales[:, None] - zero * scales[:, None]
  return a @ w.reshape(K, N)
