---
name: cast
about: x in another dtype, rounded to nearest with ties to even
inputs:
  x: {shape: "*shape", dtype: any}
attrs:
  dtype: {type: dtype}
  overflow:
    default: saturate
    choices: [saturate, nonfinite]
    about: what is out of range, an infinity included, becomes the nearest finite value, or else an infinity or NaN
assume:
  - dtype != bool
  - that: overflow == "saturate" or dtype not in (s4, u4, s8, u8, s16, s32, s64, f4e2m1)
    else: "{dtype} has no infinity or NaN to overflow to"
  - {that: "dtype not in (f4e2m1, s4, u4) or x.ndim > 0 and x.shape[-1] % 2 == 0", else: "two {dtype} share a byte, so rows must be even"}
examples:
  - {dtype: f8e4m3, x.dtype: bf16}
  - {dtype: f32, x.dtype: f8e5m2}
  - {dtype: s8, x.dtype: f32}
  - {dtype: f4e2m1, x.dtype: f16}
formula: |
  is_whole = (s4, u4, s8, u8, s16, s32, s64, bool)
  # A NaN need not keep its payload, even in its own dtype.
  x = cast(x, f64) if x.dtype == dtype and dtype not in is_whole else x
  return cast(rint(x) if dtype in is_whole and x.dtype not in is_whole else x, dtype, overflow == "saturate")
