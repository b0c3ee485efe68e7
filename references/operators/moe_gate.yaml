---
name: moe_gate
about: "Two outputs: the f32 weights and s32 ids of each token's k best experts, in any order"
inputs:
  logits: {shape: T E, about: "tokens, experts"}
  bias: {shape: E, optional: true, also: f32, about: is added to the scores to choose the experts and is no part of the weights}
attrs:
  k: {type: int}
  scoring: {default: softmax, choices: [softmax, sigmoid]}
  renormalize: {default: false, about: divides each token's weights by their sum}
assume: [k != 0]
require:
  - {that: 0 < k <= E, else: "k is {k}, but there are {E} experts"}
formula: |
  scores = softmax(logits) if scoring == "softmax" else sigmoid(logits)
  ids = argtopk(scores if bias is None else scores + bias, k, sorted=False, like=returned(1))
  weights = take_along_axis(scores, ids, 1)
  weights = weights / sum(weights, 1, keepdims=True) if renormalize else weights
  return cast(weights, f32), cast(ids, s32)
