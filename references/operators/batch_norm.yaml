---
name: batch_norm
about: Normalises each channel by the running statistics, or without them by the batch's mean and biased variance
inputs:
  x: "N C *space"
  running_mean: {shape: C, optional: true, also: f32}
  running_var: {shape: C, optional: true, also: f32, fill: {uniform: [0.25, 4]}}
  weight: {shape: C, optional: true, also: f32}
  bias: {shape: C, optional: true, also: f32}
attrs:
  eps: {default: 1.0e-5, about: added to the variance}
assume:
  - eps > 0
  - x.ndim <= 5
  - (running_mean is None) == (running_var is None)
  - running_mean is None or running_mean.dtype == running_var.dtype
  - weight is None or bias is None or weight.dtype == bias.dtype
  - running_mean is None or weight is None or running_mean.dtype == weight.dtype
  - running_mean is None or bias is None or running_mean.dtype == bias.dtype
  - running_mean is not None or N * prod(space) > 1
formula: |
  others = (0, *range(2, x.ndim))
  each = (C,) + (1,) * len(space)
  centre = mean(x, others) if running_mean is None else running_mean
  scale = rsqrt((var(x, others) if running_var is None else running_var) + eps)
  y = (x - centre.reshape(each)) * scale.reshape(each)
  y = y if weight is None else y * cast(weight, x.dtype).reshape(each)
  return y if bias is None else y + cast(bias, x.dtype).reshape(each)
