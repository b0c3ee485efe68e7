---
name: batch_norm_backward
about: The gradients of batch_norm with the batch's statistics, for x and, if weight is given, for weight and bias
inputs:
  dy: "N C *space"
  x: "N C *space"
  weight: {shape: C, optional: true, also: f32}
attrs:
  eps: 1.0e-5
assume: [eps > 0, x.ndim <= 5, N * prod(space) > 1]
formula: |
  others = (0, *range(2, x.ndim))
  r = rsqrt(var(x, others, keepdims=True) + eps)
  y = (x - mean(x, others, keepdims=True)) * r
  dx = r * (dy - mean(dy, others, keepdims=True) - y * mean(dy * y, others, keepdims=True))
  dx = dx if weight is None else dx * cast(weight, x.dtype).reshape(r.shape)
  return dx if weight is None else (dx, cast(sum(dy * y, others), weight.dtype), cast(sum(dy, others), weight.dtype))
