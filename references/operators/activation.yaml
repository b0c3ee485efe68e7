---
name: activation
about: A function of each element
inputs:
  x: "*shape"
attrs:
  kind: {choices: [relu, silu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus]}
formula: |
  c = clip(x, -100, 100)  # tanh is 1 long before this. A cube that overflowed would leave no bound.
  return (relu(x) if kind == "relu"
          else x * sigmoid(x) if kind == "silu"
          else 0.5 * x * (1 + erf(x * 0.5**0.5)) if kind == "gelu"
          else 0.5 * x * (1 + tanh(sqrt(2 / pi) * (c + 0.044715 * c**3))) if kind == "gelu_tanh"
          else x * sigmoid(1.702 * x) if kind == "gelu_quick"
          else tanh(x) if kind == "tanh"
          else sigmoid(x) if kind == "sigmoid"
          else softplus(x))
