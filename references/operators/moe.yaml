---
name: moe
about: The weighted sum, over each token's experts, of a matmul, act_and_mul with silu, and another matmul
inputs:
  x: {shape: T D, about: "tokens, hidden size"}
  w_up: {shape: E 2*F D, fill: {normal: [0, 0.2]}, about: "experts, the gate's rows and then the others, hidden size"}
  w_down: {shape: E D F, fill: {normal: [0, 0.2]}}
  weights: {shape: T k, dtype: f32, fill: {uniform: [0, 1]}}
  ids: {shape: T k, dtype: [s32, s64], range: [0, E]}
assume: [E > 0]
formula: |
  gate, up = split(cast(gather_matmul(x[:, None], w_up.mT, ids), x.dtype), 2, -1)
  hidden = cast(gate * sigmoid(gate) * up, x.dtype)
  y = cast(gather_matmul(hidden, w_down.mT, ids), x.dtype)
  return sum(y * cast(weights, x.dtype)[..., None], 1)
