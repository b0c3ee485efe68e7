---
name: cat
released: true
about: Joins tensors along an axis
inputs:
  xs: {about: "the tensors to join, under any names, in the order written", list: true, dtype: any}
attrs:
  dim: {default: 0, about: the axis to join along}
assume:
  - that: (0,) not in shape(xs) or max(ndim(xs)) <= 1
    else: an input of shape [0] is mixed with inputs of a higher rank
formula: return concatenate(xs, dim)
