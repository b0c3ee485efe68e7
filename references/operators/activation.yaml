---
name: activation
about: A function of each element
inputs:
  x: "*shape"
attrs:
  kind: {choices: [relu, silu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus]}
formula: |
  return (relu(x) if kind == "relu"
          else x * sigmoid(x) if kind == "silu"
          else 0.5 * x * (1 + erf(x * 0.5**0.5)) if kind == "gelu"
          else 0.5 * x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) if kind == "gelu_tanh"
          else x * sigmoid(1.702 * x) if kind == "gelu_quick"
          else tanh(x) if kind == "tanh"
          else sigmoid(x) if kind == "sigmoid"
          else softplus(x))
