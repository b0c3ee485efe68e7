---
name: add_rms_norm_backward
about: The gradient of add_rms_norm for x, which is also residual's, and for weight
inputs:
  dy: {shape: "*rows n", about: the gradient of the norm}
  dtotal: {shape: "*rows n", about: the gradient of the sum}
  total: {shape: "*rows n", about: the sum}
  weight: {shape: n, also: f32}
attrs:
  eps: 1.0e-6
assume: [eps >= 0]
formula: |
  dx, dweight = ops.rms_norm_backward(dy, total, weight, eps)
  return dx + dtotal, dweight
