---
name: merge_attention
about: The output and lse of attention over two parts of the keys, from those of each part. An empty part's lse is -inf
inputs:
  out_a: {shape: T H D, unused: "(lse_a == -inf)[..., None]"}
  lse_a: {shape: T H, dtype: f32}
  out_b: {shape: T H D, unused: "(lse_b == -inf)[..., None]"}
  lse_b: {shape: T H, dtype: f32}
formula: |
  both = stack((lse_a, lse_b))
  shares = cast(softmax(both, 0), out_a.dtype)
  parts = where((both > -inf)[..., None], shares[..., None] * stack((out_a, out_b)), 0)
  return parts[0] + parts[1], cast(logsumexp(both, 0), f32)
