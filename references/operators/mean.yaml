---
name: mean
about: The mean along some axes, which is NaN if they are empty
inputs:
  x: "*shape"
attrs:
  dim: {type: ints, optional: true, about: the axes; all of them by default}
  keepdim: false
assume: [x.ndim > 0, dim != ()]
formula: return mean(x, dim, keepdim)
