---
name: int8_gemm
released: true
about: The exact sum over k of (a[m,k] - a_zero_point) * (b[n,k] - b_zero_point), plus bias[n], times scale
inputs:
  a: {shape: "*batch M K", about: s8 or u8, dtype: any}
  b: {shape: N K, about: s8 or u8, dtype: any}
  a_zero_point: {about: "s32, a scalar or one per row (M)", optional: true, dtype: any}
  b_zero_point: {about: "s32, a scalar or one per column (N)", optional: true, dtype: any}
  bias: {shape: N, about: s32, optional: true, dtype: any}
  scale: {about: "f32, a scalar or one per column (N); not allowed with an s32 output", optional: true, dtype: any}
attrs:
  out_dtype: {default: s32, about: "s32, a float type, s8 or u8"}
  out_zero_point: {default: 0, about: added to an 8-bit output after rounding}
  out_layout:
    default: row
    choices: [row, col, channels_last, col32, col4_4r2_8c, col32_2r_4r4, vnni4, chw32, chw4]
    about: the output's layout
  out_ld: {type: int, optional: true, about: the output's leading dimension; the smallest by default}
assume:
  - {that: 'not batch or a.layout in ("row", "strided")', else: "a is batched, so it must be row-major or strided, but its layout is {a.layout}"}
  - {that: "out_dtype not in (s64, f64)", else: "out_dtype is {out_dtype}, which is wider than the accumulator"}
  - that: out_dtype in (s8, u8, bool) or out_zero_point == 0 or out_dtype == s32 and scale is not None
    else: "out_zero_point is only for 8-bit outputs, but out_dtype is {out_dtype}"
  - {that: lowest(s32) <= out_zero_point <= highest(s32), else: out_zero_point does not fit s32}
require:
  - that: a.dtype in (s8, u8) and b.dtype in (s8, u8)
    else: "a is {a.dtype} and b is {b.dtype}, but each must be s8 or u8"
  - that: not batch or a_zero_point is None or a_zero_point.ndim == 0
    else: a_zero_point must be a scalar when a is batched
  - {that: not batch or out_layout == "row", else: "out_layout must be row when a is batched, but is {out_layout}"}
  - that: a_zero_point is None or a_zero_point.dtype == s32 and a_zero_point.shape in ((), (M,))
    else: "a_zero_point must be s32 of shape [{M}] or [], but is {a_zero_point.dtype} {a_zero_point.shape}"
  - that: b_zero_point is None or b_zero_point.dtype == s32 and b_zero_point.shape in ((), (N,))
    else: "b_zero_point must be s32 of shape [{N}] or [], but is {b_zero_point.dtype} {b_zero_point.shape}"
  - {that: bias is None or bias.dtype == s32, else: "bias must be s32, but is {bias.dtype}"}
  - that: scale is None or scale.dtype == f32 and scale.shape in ((), (N,))
    else: "scale must be f32 of shape [{N}] or [], but is {scale.dtype} {scale.shape}"
  - {that: out_dtype != bool, else: out_dtype cannot be bool}
  - {that: out_dtype != s32 or scale is None, else: scale is not allowed with an s32 output}
formula: |
  a = a if a_zero_point is None else a - a_zero_point[..., None]
  b = b if b_zero_point is None else b - b_zero_point[..., None]
  y = cast(a @ b.T if bias is None else a @ b.T + bias, s32)
  y = y if scale is None else cast(y, f32) * scale
  y = clip(rint(y) + out_zero_point, lowest(out_dtype), highest(out_dtype)) if out_dtype in (s8, u8) else y
  return with_layout(cast(y, out_dtype), out_layout, out_ld)
