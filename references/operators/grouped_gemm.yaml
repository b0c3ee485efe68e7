---
name: grouped_gemm
about: Rows starts[e] up to starts[e + 1] of a, times b[e] transposed. Any group may be empty
inputs:
  a: M K
  b: E N K
  starts: {shape: E+1, dtype: [s32, s64], fill: {offsets: [0, M]}, about: rises from 0 to M}
assume: [E > 0]
formula: |
  group = sum(arange(M)[:, None] >= starts[1:], 1)
  return gather_matmul(a, b.mT, group)
