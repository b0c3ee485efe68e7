---
name: expand
released: true
about: Broadcasts x to a shape
inputs:
  x: {about: the tensor, dtype: any}
attrs:
  shape: {type: ints, about: the output shape; -1 keeps the size of that axis}
formula: return broadcast_to(x, shape)
