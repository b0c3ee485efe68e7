---
name: softmax_backward
about: The gradient of softmax for its input, from its output y
inputs:
  dy: "*shape"
  y: {shape: "*shape", fill: {uniform: [0, 0.1]}}
attrs:
  dim: {default: -1, about: the axis}
assume: [y.ndim > 0]
formula: |
  total = sum(dy * y, dim, keepdims=True)
  return y * dy - y * total
