---
name: reshape
released: true
about: The same elements in row-major order, in another shape
inputs:
  x: {about: the tensor, dtype: any}
attrs:
  shape: {type: ints, about: the output shape; one size may be -1}
formula: return reshape(x, shape)
