---
name: where
released: true
about: a where the condition is true, and b elsewhere
inputs:
  condition: {about: bool, dtype: any}
  a: {about: taken where true, dtype: any}
  b: {about: taken where false, dtype: any}
assume:
  - {that: a.dtype == b.dtype, else: "a and b must have the same dtype, but are {a.dtype} and {b.dtype}"}
require:
  - {that: condition.dtype == bool, else: "the condition must be bool, but is {condition.dtype}"}
formula: return where(condition, a, b)
