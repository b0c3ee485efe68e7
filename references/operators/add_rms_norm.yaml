---
name: add_rms_norm
about: "Two outputs: the rms_norm of x + residual, and that sum"
inputs:
  x: "*rows n"
  residual: "*rows n"
  weight: {shape: n, also: f32}
attrs:
  eps: {default: 1.0e-6, about: added to the mean square}
assume: [eps >= 0]
formula: |
  total = cast(x + residual, x.dtype)
  y = total * rsqrt(mean(total * total, -1, keepdims=True) + eps)
  return y * cast(weight, x.dtype), total
