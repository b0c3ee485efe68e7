---
name: matmul
released: true
about: The matrix product (..., M, K) x (..., K, N), with rank-1 operands as in NumPy
inputs:
  a: {about: the left operand}
  b: {about: "the right operand; if its dtype is not a's, the result is f32", also: [f16, bf16, f32]}
attrs:
  broadcast: {default: numpy, choices: [none, numpy, group], about: "how batch axes match; group also lets the heads of a share those of b, as in GQA"}
  transpose_b: {default: false, about: "b is (..., N, K)"}
assume:
  - {that: "a.dtype == b.dtype or a.dtype in (f16, bf16, f32)", else: "the operands mix {a.dtype} and {b.dtype}"}
require:
  - {that: a.ndim > 0 and b.ndim > 0, else: a and b must each have at least one axis}
  - that: a.shape[-1] == b.shape[-1 if transpose_b or b.ndim == 1 else -2]
    else: "K is {a.shape[-1]} in a {a.shape} but {b.shape[-1 if transpose_b or b.ndim == 1 else -2]} in b {b.shape}"
  - that: broadcast != "none" or a.shape[:-2] == b.shape[:-2]
    else: "broadcast is none, but the batch shapes {a.shape[:-2]} and {b.shape[:-2]} are not equal"
formula: |
  is_mixed = a.dtype != b.dtype
  # A kernel may first round an f32 operand to the other's dtype, where that does not overflow.
  a = where(abs(a) > highest(b.dtype), a, cast(a, b.dtype)) if is_mixed and a.dtype == f32 else a
  b = where(abs(b) > highest(a.dtype), b, cast(b, a.dtype)) if is_mixed and b.dtype == f32 else b
  b = b.mT if transpose_b and b.ndim > 1 else b
  # With broadcast=group, a has H heads and b has G, and head h of a uses head h // (H // G) of b.
  H, G = (1, *a.shape[:-2])[-1], (1, *b.shape[:-2])[-1]
  is_grouped = broadcast == "group" and G > 1 and H != G and H % G == 0
  y = a.reshape((*a.shape[:-3], G, H // G, *a.shape[-2:])) @ b[..., None, :, :] if is_grouped else a @ b
  y = y.reshape((*y.shape[:-4], H, *y.shape[-2:])) if is_grouped else y
  return cast(y, f32) if is_mixed else y
