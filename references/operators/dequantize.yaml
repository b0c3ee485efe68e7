---
name: dequantize
about: Each code times the scale of its block
inputs:
  codes: {shape: M K, dtype: [f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f4e2m1, s8, s4, u4]}
  scale: {shape: R C, dtype: [f32, f8e8m0, f8e4m3], fill: {uniform: [0.25, 2]}, about: one for each block}
attrs:
  block: {type: ints, about: "[rows, columns], with -1 for a whole axis. The last block may be short"}
  out_dtype: {type: dtype, about: "f16, bf16 or f32"}
assume:
  - out_dtype in (f16, bf16, f32)
require:
  - {that: len(block) == 2, else: "block is {block}, not [rows, columns]"}
  - {that: min(block) >= -1 and 0 not in block, else: "block is {block}, but each size must be positive or -1"}
  - that: R == (1 if block[0] == -1 else -(-M // block[0])) and C == (1 if block[1] == -1 else -(-K // block[1]))
    else: "the scale is {scale.shape}, which is not one for each block of {block} in {codes.shape}"
examples:
  - {M: 5, K: 200, R: 5, C: 2, block: [1, 128], out_dtype: bf16}
  - {M: 6, K: 40, R: 1, C: 1, block: [-1, -1], out_dtype: f32}
  - {M: 5, K: 96, R: 5, C: 3, block: [1, 32], out_dtype: f16, codes.dtype: f4e2m1, scale.dtype: f8e8m0}
formula: |
  # A kernel may multiply in the output's precision, but not lose a scale that is outside its range.
  fraction, exponent = frexp(cast(scale, f32))
  s = ldexp(cast(fraction, out_dtype), exponent)
  s = s if block[0] == -1 else s[arange(M) // block[0]]
  s = s if block[1] == -1 else s[:, arange(K) // block[1]]
  return cast(codes * s, out_dtype)
