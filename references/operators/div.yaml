---
name: div
released: true
about: a / b, element by element, with NumPy broadcasting
inputs:
  a: {about: the left operand}
  b: {about: the right operand}
formula: return a / b
