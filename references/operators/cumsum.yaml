---
name: cumsum
about: The running sums along an axis, each with its own element
inputs:
  x: "*shape"
attrs:
  dim: {default: -1, about: the axis}
assume: [x.ndim > 0]
formula: return cumsum(x, dim)
