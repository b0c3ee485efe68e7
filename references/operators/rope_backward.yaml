---
name: rope_backward
about: The gradient of rope for x, which is dy rotated the other way
inputs:
  dy: {shape: T H D, about: "tokens, heads, head dim"}
  positions: {shape: T, dtype: [s64, s32], range: [0, P]}
  cos: {shape: P pairs, also: f32, fill: uniform, about: "positions, R / 2"}
  sin: {shape: P pairs, also: f32, fill: uniform}
attrs:
  style: {default: neox, choices: [neox, interleaved]}
assume: [cos.dtype == sin.dtype, P > 0]
require:
  - {that: 2 * pairs <= D, else: "the tables rotate {2 * pairs} elements, but the head dim is {D}"}
formula: return ops.rope(dy, positions, cos, -sin, style)
