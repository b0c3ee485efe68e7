---
name: gather
about: "For dim 0, y[i, j] = x[index[i, j], j]. On the other axes, index may be smaller than x"
inputs:
  x: {shape: "*shape", dtype: any}
  index: {shape: "*picked", dtype: [s64, s32], range: [0, min(shape)]}
attrs:
  dim: {default: 0, about: the axis}
assume:
  - x.ndim > 0 and index.ndim > 0 and x.size > 0
  # PyTorch does not check the shape of an empty index.
  - index.size > 0 or fits(picked, shape)
require:
  - {that: index.ndim == x.ndim, else: "index {picked} and x {shape} differ in rank"}
  - {that: -x.ndim <= dim < x.ndim, else: "axis {dim} is out of range for rank {x.ndim}"}
  - that: fits(picked[:dim] + picked[dim:][1:], shape[:dim] + shape[dim:][1:])
    else: "index {picked} is larger than x {shape} on an axis other than {dim}"
formula: return take_along_axis(resize(x, picked[:dim] + (-1,) + picked[dim:][1:]), index, dim)
