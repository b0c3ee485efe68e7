---
name: cross_entropy_backward
about: The gradient of cross_entropy for the logits. An ignored row's is zero
inputs:
  dloss: {shape: T, dtype: f32}
  logits: T V
  target: {shape: T, dtype: [s64, s32], range: [0, V]}
attrs:
  ignore_index: -100
  smoothing: 0.0
assume: [V > 0, smoothing >= 0]
require:
  - {that: smoothing <= 1, else: "smoothing is {smoothing}, which is over 1"}
formula: |
  wanted = where(arange(V) == target[:, None], 1 - smoothing, 0.0)
  wanted = wanted if smoothing == 0 else wanted + smoothing / V
  d = (exp(log_softmax(logits)) - wanted) * dloss[:, None]
  return cast(where((target != ignore_index)[:, None], d, 0), logits.dtype)
