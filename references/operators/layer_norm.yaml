---
name: layer_norm
about: x less its mean, divided by its biased standard deviation over the last axis, times weight, plus bias
inputs:
  x: "*rows n"
  weight: {shape: n, optional: true, also: f32}
  bias: {shape: n, optional: true, also: f32}
attrs:
  eps: {default: 1.0e-5, about: added to the variance}
assume:
  - eps >= 0
  - weight is None or bias is None or weight.dtype == bias.dtype
formula: |
  y = (x - mean(x, -1, keepdims=True)) * rsqrt(var(x, -1, keepdims=True) + eps)
  y = y if weight is None else y * cast(weight, x.dtype)
  return y if bias is None else y + cast(bias, x.dtype)
