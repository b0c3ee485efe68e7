---
name: argmax
about: The s64 index of the largest element along an axis. Any of several equal ones is right
inputs:
  x: "*shape"
attrs:
  dim: {default: -1, about: the axis}
assume: [x.ndim > 0]
require:
  - {that: -x.ndim <= dim < x.ndim, else: "axis {dim} is out of range for rank {x.ndim}"}
  - {that: "shape[dim] > 0", else: "axis {dim} is empty"}
formula: return squeeze(argtopk(x, 1, dim, like=returned(0)), dim)
