---
name: max
about: The largest element along some axes, or NaN if there is one, as PyTorch's amax
inputs:
  x: "*shape"
attrs:
  dim: {type: ints, optional: true, about: the axes; all of them by default}
  keepdim: false
assume: [x.ndim > 0, dim != ()]
formula: return max(x, dim, keepdim)
