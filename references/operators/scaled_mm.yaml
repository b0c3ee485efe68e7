---
name: scaled_mm
about: The product of a and b transposed, each element times the scale of its block, times global_scale, plus bias
inputs:
  a: {shape: M K, dtype: &codes [f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f4e2m1, s8]}
  b: {shape: N K, dtype: *codes}
  a_scale: {shape: Ma Ka, dtype: &scales [f32, f8e8m0, f8e4m3], fill: {uniform: [0.25, 2]}, about: one for each block}
  b_scale: {shape: Nb Kb, dtype: *scales, fill: {uniform: [0.25, 2]}, about: one for each block}
  bias: {shape: N, dtype: [bf16, f16, f32], optional: true}
  global_scale: {shape: "", dtype: f32, optional: true, fill: {uniform: [0.25, 2]}, about: "in NVFP4, the product of the operands' own"}
attrs:
  a_block: {default: [-1, -1], about: "[rows, columns], with -1 for a whole axis: [1, -1] is per token"}
  b_block: {default: [-1, -1], about: "likewise, of b as it is stored"}
  out_dtype: {default: bf16, about: "f16, bf16 or f32"}
assume:
  - (a.dtype == s8) == (b.dtype == s8)
  - out_dtype in (f16, bf16, f32)
  - bias is None or bias.dtype in (out_dtype, f32)
require:
  - {that: len(a_block) == len(b_block) == 2, else: "the blocks are {a_block} and {b_block}, not [rows, columns]"}
  - that: min(a_block + b_block) >= -1 and 0 not in a_block + b_block
    else: "the blocks are {a_block} and {b_block}, but each size must be positive or -1"
  - that: Ma == (1 if a_block[0] == -1 else -(-M // a_block[0])) and Ka == (1 if a_block[1] == -1 else -(-K // a_block[1]))
    else: "a_scale is {a_scale.shape}, which is not one for each block of {a_block} in {a.shape}"
  - that: Nb == (1 if b_block[0] == -1 else -(-N // b_block[0])) and Kb == (1 if b_block[1] == -1 else -(-K // b_block[1]))
    else: "b_scale is {b_scale.shape}, which is not one for each block of {b_block} in {b.shape}"
examples:
  - {M: 5, N: 32, K: 48, Ma: 1, Ka: 1, Nb: 1, Kb: 1, global_scale.given: false}
  - {M: 5, N: 24, K: 40, Ma: 5, Ka: 1, Nb: 24, Kb: 1, a_block: [1, -1], b_block: [1, -1], a.dtype: s8, b.dtype: s8}
  - {M: 5, N: 144, K: 256, Ma: 5, Ka: 2, Nb: 2, Kb: 2, a_block: [1, 128], b_block: [128, 128], global_scale.given: false}
formula: |
  sa = a_scale if a_block[0] == -1 else a_scale[arange(M) // a_block[0]]
  sb = b_scale if b_block[0] == -1 else b_scale[arange(N) // b_block[0]]
  sa = sa if a_block[1] == -1 else sa[:, arange(K) // a_block[1]]
  sb = sb if b_block[1] == -1 else sb[:, arange(K) // b_block[1]]
  # A kernel may scale integers before it sums them, so a sum of 0 need not come out exact.
  y = a @ b.T * sa * sb.T if a_block[1] == b_block[1] == -1 and a.dtype != s8 else (a * sa) @ (b * sb).T
  y = y if global_scale is None else y * global_scale
  return cast(y if bias is None else cast(y, out_dtype) + cast(bias, out_dtype), out_dtype)
