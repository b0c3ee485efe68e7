---
name: act_and_mul_backward
about: The gradient of act_and_mul for x
inputs:
  dy: "*rows d"
  x: "*rows 2*d"
attrs:
  kind: {default: silu, choices: [relu, silu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus]}
formula: |
  gate, up = split(x, 2, -1)
  return concatenate((ops.activation_backward(dy * up, gate, kind), dy * ops.activation(gate, kind)), -1)
