---
name: weight_norm
released: true
about: g * v / norm(v), with the L2 norm taken over every axis except dim
inputs:
  v: {about: the direction}
  g: {about: the gain}
attrs:
  dim: {default: 0, choices: [all], about: "the axis with one norm per index; all means one norm for the whole tensor"}
  g_rule:
    default: per_slice
    choices: [per_slice, broadcast]
    about: per_slice means one gain per norm; broadcast means that g broadcasts against v as in NumPy
require:
  - {that: dim == "all" or -v.ndim <= dim < v.ndim, else: "axis {dim} is out of range for rank {v.ndim}"}
  - that: g_rule != "broadcast" or broadcast_shapes(v.shape, g.shape) is not None
    else: "g of shape {g.shape} does not broadcast against v of shape {v.shape}"
  - that: g_rule == "broadcast" or dim != "all" or g.size == 1
    else: "g must have one element when dim is all, but its shape is {g.shape}"
  - that: >-
      g_rule == "broadcast" or dim == "all" or g.shape == (v.shape[dim],)
      or g.ndim == v.ndim and g.shape[dim] == v.shape[dim] and moveaxis(g, dim, 0).shape[1:] == (1,) * (v.ndim - 1)
    else: "g must have one gain for each of the {v.shape[dim]} indices of axis {dim} of v {v.shape}, but its shape is {g.shape}"
formula: |
  axes = range(v.ndim) if dim == "all" else range(dim % v.ndim) + range(dim % v.ndim + 1, v.ndim)
  norm = sqrt(sum(v * v, axes, keepdims=True))
  return v * (g if g_rule == "broadcast" else reshape(g, norm.shape)) / norm
