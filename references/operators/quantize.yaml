---
name: quantize
about: "Two outputs: codes, and a scale for each block, such that x is about code * scale * global_scale"
inputs:
  x: M K
  global_scale: {shape: "", dtype: f32, optional: true, fill: {uniform: [0.01, 0.1]}, about: as in NVFP4}
attrs:
  dtype: {type: dtype, about: "of the codes: an fp8 type, f4e2m1, s8 or s4"}
  block: {type: ints, about: "[rows, columns], with -1 for a whole axis. The last block may be short"}
  scale_dtype: {default: f32, about: "f32, f8e8m0 as in MX, or f8e4m3 as in NVFP4"}
  scale_rounding: {default: down, choices: [down, up], about: of an f8e8m0 scale's exponent. With up no code saturates}
  scale_layout: {default: row, choices: [row, col, 128x4]}
assume:
  - x.dtype in (f16, bf16, f32)
  - dtype in (f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f4e2m1, s8, s4)
  - scale_dtype in (f32, f8e8m0, f8e4m3)
  - scale_dtype != f8e8m0 or dtype not in (s8, s4)
  - scale_dtype == f8e8m0 or scale_rounding == "down"
  - scale_dtype == f8e4m3 or global_scale is None
  - {that: "dtype not in (f4e2m1, s4) or K % 2 == 0", else: "two {dtype} share a byte, so K must be even"}
require:
  - {that: len(block) == 2, else: "block is {block}, not [rows, columns]"}
  - {that: min(block) >= -1 and 0 not in block, else: "block is {block}, but each size must be positive or -1"}
examples:
  - {K: 200, dtype: f8e4m3, block: [1, 128], global_scale.given: false}
  - {dtype: s8, block: [1, -1], global_scale.given: false}
  - {K: 96, dtype: f8e5m2, block: [1, 32], scale_dtype: f8e8m0, global_scale.given: false}
  - {K: 48, dtype: f4e2m1, block: [1, 16], scale_dtype: f8e4m3}
formula: |
  r, c = block
  R, C = 1 if r == -1 else -(-M // r), 1 if c == -1 else -(-K // c)
  r, c = r if R > 1 else max(M, 1), c if C > 1 else max(K, 1)
  amax = max(abs(resize(x, (R * r, C * c))).reshape(R, r, C, c), (1, 3))
  fraction, exponent = frexp(amax)
  top_fraction, top_exponent = frexp(highest(dtype))
  exponent = exponent - top_exponent
  exponent = exponent if scale_rounding == "down" else exponent + (fraction > top_fraction)
  ratio = amax / highest(dtype)
  ratio = ratio if global_scale is None else ratio / global_scale
  scale = cast(ldexp(ones((R, C), f32), exponent) if scale_dtype == f8e8m0 else ratio, scale_dtype, True)
  # The codes go with the kernel's own scale, and a block of zeros may have any finite one.
  own = returned(1, scale)
  scale = where((amax == 0) & isfinite(own), own, scale)
  step = (own if global_scale is None else own * global_scale)[arange(M) // r][:, arange(K) // c]
  y = ldexp(x, 1 - frexp(step)[1]) if scale_dtype == f8e8m0 else where(x == 0, 0, x / step)
  codes = cast(rint(y) if dtype in (s8, s4) else y, dtype, True)
  # Under a scale that has underflowed to zero, every finite code means the same.
  own = returned(0, codes)
  codes = where((step == 0) & (x != 0) & isfinite(own), own, codes) if scale_dtype == f8e4m3 else codes
  return codes, with_layout(cast(scale, scale_dtype), scale_layout)
