---
name: topk
about: "Two outputs: the k largest elements of the last axis, largest first, and their s64 indices. Ties may come in any order"
inputs:
  x: "*rows n"
attrs:
  k: {type: int}
assume: [x.ndim > 0]
require:
  - {that: 0 <= k <= n, else: "k is {k}, but the last axis has {n} elements"}
formula: |
  indices = argtopk(x, k, like=returned(1))
  return take_along_axis(x, indices, -1), indices
