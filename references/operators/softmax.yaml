---
name: softmax
released: true
about: exp(x) divided by its sum along an axis; NaN where every x along it is -inf
inputs:
  x: {about: "the scores; a scalar counts as a vector of one element"}
attrs:
  dim: {default: -1, about: the axis}
formula: |
  return softmax(x, dim) if x.ndim > 0 else softmax(x[None], dim)[0]
