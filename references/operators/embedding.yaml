---
name: embedding
about: The row of weight at each index
inputs:
  indices: {shape: "*shape", dtype: [s64, s32], range: [0, V]}
  weight: {shape: V D, dtype: any}
assume: [V > 0]
formula: return weight[indices]
