---
name: cross_entropy
about: The f32 loss of each row of logits against its target, or 0 where the target is ignore_index
inputs:
  logits: T V
  target: {shape: T, dtype: [s64, s32], range: [0, V]}
attrs:
  ignore_index: -100
  smoothing: {default: 0.0, about: the share of the target's probability that is spread over all V classes}
assume: [V > 0, smoothing >= 0]
require:
  - {that: smoothing <= 1, else: "smoothing is {smoothing}, which is over 1"}
formula: |
  counts = target != ignore_index
  logs = log_softmax(logits)
  loss = -take_along_axis(logs, where(counts, target, 0)[:, None], 1)[:, 0]
  loss = loss if smoothing == 0 else (1 - smoothing) * loss - smoothing * mean(logs, 1)
  return cast(where(counts, loss, 0), f32)
