---
name: rms_norm_backward
about: The gradients of rms_norm for x and, if it is given, for weight
inputs:
  dy: "*rows n"
  x: "*rows n"
  weight: {shape: n, optional: true, also: f32}
attrs:
  eps: 1.0e-6
  weight_offset: 0.0
assume:
  - eps >= 0
  - weight is not None or weight_offset == 0
formula: |
  r = rsqrt(mean(x * x, -1, keepdims=True) + eps)
  y = x * r
  w = None if weight is None else cast(weight, x.dtype)
  g = dy if w is None else dy * (w if weight_offset == 0 else weight_offset + w)
  dx = r * (g - y * mean(g * y, -1, keepdims=True))
  return dx if w is None else (dx, cast(sum(dy * y, range(len(rows))), weight.dtype))
