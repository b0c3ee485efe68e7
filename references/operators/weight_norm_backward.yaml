---
name: weight_norm_backward
about: The gradients of weight_norm for v and g, with one gain for each index of dim
inputs:
  dw: "*shape"
  v: "*shape"
  g: {shape: "*gains", about: "[1, ..., size of dim, ..., 1], or flat"}
attrs:
  dim: {default: 0, about: the axis with one norm per index}
assume: [v.ndim > 0]
require:
  - {that: -v.ndim <= dim < v.ndim, else: "axis {dim} is out of range for rank {v.ndim}"}
  - that: g.shape in ((shape[dim],), (1,) * len(shape[:dim]) + (shape[dim],) + (1,) * len(shape[dim:][1:]))
    else: "g must have one gain for each of the {shape[dim]} indices of axis {dim} of v {shape}, but its shape is {g.shape}"
examples:
  - {shape: [5, 40], gains: [5, 1]}
formula: |
  axes = range(dim % v.ndim) + range(dim % v.ndim + 1, v.ndim)
  norm = sqrt(sum(v * v, axes, keepdims=True))
  dg = sum(dw * v, axes, keepdims=True) / norm
  return reshape(g, norm.shape) / norm * (dw - v * (dg / norm)), reshape(dg, g.shape)
