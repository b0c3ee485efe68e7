---
name: repeat_interleave
released: true
about: Repeats each element along an axis, so that a b becomes a a b b
inputs:
  x: {about: the tensor, dtype: any}
attrs:
  repeats: {type: int, about: the number of copies of each element}
  dim: {type: int, about: the axis}
formula: return repeat(x, repeats, dim)
