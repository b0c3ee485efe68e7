---
name: gemm
about: Updates c in place to alpha * a @ b + beta * c, as in BLAS. A transposed operand is one with swapped strides
inputs:
  a: "*batch M K"
  b: "*batch K N"
  c: {shape: "*batch M N", unused: "full((), beta == 0)", about: "not read if beta is 0, so it may then hold NaN"}
attrs:
  alpha: {default: 1.0, about: "scales the product, which is left out if alpha or K is 0"}
  beta: {default: 1.0, about: scales c}
conventions: [alpha == 0]
updates: [c]
examples:
  - {alpha: 0.75, beta: -1.5}
  - {alpha: 1.0, beta: 0.0}
formula: |
  has_product = alpha != 0 and K > 0
  y = a @ b * alpha if has_product else zeros_like(c)
  c = y if beta == 0 else y + c * beta
  return c
