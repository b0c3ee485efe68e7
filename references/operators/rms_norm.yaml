---
name: rms_norm
about: x divided by the root of its mean square over the last axis, times (weight_offset + weight)
inputs:
  x: "*rows n"
  weight: {shape: n, optional: true, also: f32}
attrs:
  eps: {default: 1.0e-6, about: added to the mean square}
  weight_offset: {default: 0.0, about: 1 in Gemma}
assume:
  - eps >= 0
  - weight is not None or weight_offset == 0
formula: |
  y = x * rsqrt(mean(x * x, -1, keepdims=True) + eps)
  w = None if weight is None else cast(weight, x.dtype)
  return y if w is None else y * (w if weight_offset == 0 else weight_offset + w)
