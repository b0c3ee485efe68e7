---
name: group_norm
about: layer_norm over each group of neighbouring channels and all of space, with a weight and bias per channel
inputs:
  x: "N C *space"
  weight: {shape: C, optional: true, also: f32}
  bias: {shape: C, optional: true, also: f32}
attrs:
  groups: {type: int}
  eps: {default: 1.0e-5, about: added to the variance}
assume:
  - eps >= 0
  - weight is None or bias is None or weight.dtype == bias.dtype
require:
  - {that: groups > 0, else: "groups is {groups}, which is not positive"}
  - {that: C % groups == 0, else: "{C} channels do not divide into {groups} groups"}
formula: |
  g = x.reshape(N, groups, C // groups * prod(space))
  y = ((g - mean(g, -1, keepdims=True)) * rsqrt(var(g, -1, keepdims=True) + eps)).reshape(x.shape)
  each = (C,) + (1,) * len(space)
  y = y if weight is None else y * cast(weight, x.dtype).reshape(each)
  return y if bias is None else y + cast(bias, x.dtype).reshape(each)
