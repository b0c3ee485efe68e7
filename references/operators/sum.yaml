---
name: sum
about: The sum along some axes
inputs:
  x: "*shape"
attrs:
  dim: {type: ints, optional: true, about: the axes; all of them by default}
  keepdim: false
assume: [x.ndim > 0, dim != ()]
formula: return sum(x, dim, keepdim)
