---
name: group_norm_backward
about: The gradients of group_norm for x and, if weight is given, for weight and bias
inputs:
  dy: "N C *space"
  x: "N C *space"
  weight: {shape: C, optional: true, also: f32}
attrs:
  groups: {type: int}
  eps: 1.0e-5
assume: [eps >= 0]
require:
  - {that: groups > 0, else: "groups is {groups}, which is not positive"}
  - {that: C % groups == 0, else: "{C} channels do not divide into {groups} groups"}
formula: |
  grouped = (N, groups, C // groups * prod(space))
  v = x.reshape(grouped)
  r = rsqrt(var(v, -1, keepdims=True) + eps)
  y = (v - mean(v, -1, keepdims=True)) * r
  g = (dy if weight is None else dy * cast(weight, x.dtype).reshape((C,) + (1,) * len(space))).reshape(grouped)
  dx = (r * (g - mean(g, -1, keepdims=True) - y * mean(g * y, -1, keepdims=True))).reshape(x.shape)
  others = (0, *range(2, x.ndim))
  dweight = sum(dy * y.reshape(x.shape), others)
  return dx if weight is None else (dx, cast(dweight, weight.dtype), cast(sum(dy, others), weight.dtype))
