---
name: log_softmax
about: The logarithm of softmax along an axis
inputs:
  x: "*shape"
attrs:
  dim: {default: -1, about: the axis}
assume: [x.ndim > 0]
formula: return log_softmax(x, dim)
