---
name: rope
about: Rotates the first R elements of each head in pairs, by the angles of the token's position, and copies the rest
inputs:
  x: {shape: T H D, about: "tokens, heads, head dim"}
  positions: {shape: T, dtype: [s64, s32], range: [0, P]}
  cos: {shape: P pairs, also: f32, fill: uniform, about: "positions, R / 2"}
  sin: {shape: P pairs, also: f32, fill: uniform}
attrs:
  style: {default: neox, choices: [neox, interleaved], about: "neox pairs i with i + R/2, and interleaved pairs 2i with 2i + 1"}
assume: [cos.dtype == sin.dtype, P > 0]
require:
  - {that: 2 * pairs <= D, else: "the tables rotate {2 * pairs} elements, but the head dim is {D}"}
formula: |
  c = cast(cos, x.dtype)[positions, None]
  s = cast(sin, x.dtype)[positions, None]
  turned, kept = x[..., :2 * pairs], x[..., 2 * pairs:]
  a, b = split(turned, 2, -1) if style == "neox" else (turned[..., ::2], turned[..., 1::2])
  y = stack((a * c - b * s, b * c + a * s), -2 if style == "neox" else -1)
  return concatenate((y.reshape(T, H, 2 * pairs), kept), -1)
