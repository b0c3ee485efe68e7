---
name: layer_norm_backward
about: The gradients of layer_norm for x and, if weight is given, for weight and bias
inputs:
  dy: "*rows n"
  x: "*rows n"
  weight: {shape: n, optional: true, also: f32}
attrs:
  eps: 1.0e-5
assume: [eps >= 0]
formula: |
  r = rsqrt(var(x, -1, keepdims=True) + eps)
  y = (x - mean(x, -1, keepdims=True)) * r
  g = dy if weight is None else dy * cast(weight, x.dtype)
  dx = r * (g - mean(g, -1, keepdims=True) - y * mean(g * y, -1, keepdims=True))
  axes = range(len(rows))
  return dx if weight is None else (dx, cast(sum(dy * y, axes), weight.dtype), cast(sum(dy, axes), weight.dtype))
