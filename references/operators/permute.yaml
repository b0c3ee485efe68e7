---
name: permute
released: true
about: Reorders the axes
inputs:
  x: {about: the tensor, dtype: any}
attrs:
  dims: {type: ints, about: "for each output axis, the axis of x that it comes from"}
formula: return transpose(x, dims)
