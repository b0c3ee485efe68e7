---
name: act_and_mul
about: The activation of the first half of the last axis, times the second half, as in SwiGLU
inputs:
  x: "*rows 2*d"
attrs:
  kind: {default: silu, choices: [relu, silu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus]}
formula: |
  gate, up = split(x, 2, -1)
  return ops.activation(gate, kind) * up
