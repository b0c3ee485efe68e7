---
name: split
released: true
about: Cuts x into pieces along an axis
inputs:
  x: {about: the tensor to cut, dtype: any}
attrs:
  dim: {default: 0, about: the axis}
  size: {type: int, optional: true, about: the length of every piece but the last}
  sizes: {type: ints, optional: true, about: "the length of each piece, instead of size"}
assume:
  - {that: sizes is not None or size != 0, else: size is 0}
  - {that: size is not None or sizes != (), else: sizes is empty}
require:
  - {that: -x.ndim <= dim < x.ndim, else: "axis {dim} is out of range for rank {x.ndim}"}
  - {that: (size is None) != (sizes is None), else: split needs exactly one of size and sizes}
  - {that: size is None or size > 0, else: "size must be positive, but is {size}"}
  - {that: sizes is None or min(sizes) >= 0, else: "sizes contains the negative length {min(sizes)}"}
  - that: sizes is None or max(sizes) <= x.shape[dim] and sum(sizes) == x.shape[dim]
    else: "sizes {sizes} must sum to {x.shape[dim]}, the size of axis {dim}"
formula: |
  starts = range(size, x.shape[dim], size) if sizes is None else cumsum(sizes)[:-1]
  return split(x, starts, dim)
