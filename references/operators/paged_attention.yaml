---
name: paged_attention
about: attention with one query for each sequence, whose key j is in page block_table[b, j / page] of a cache
inputs:
  q: {shape: B H D, about: "sequences, query heads, head dim"}
  k_cache:
    shape: pages page G D
    also: &fp8 [f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz]
    unused: is_unread
    about: "pages, slots in a page, KV heads, head dim"
  v_cache: {shape: pages page G D, also: *fp8, unused: is_unread}
  block_table: {shape: B most, dtype: [s32, s64], range: [0, pages], unused: "arange(most) * page >= lengths[:, None]"}
  lengths: {shape: B, dtype: [s32, s64], range: [0, most * page + 1], about: the keys of each sequence}
  k_scale: {shape: "", dtype: f32, optional: true, fill: {uniform: [0.25, 2]}, about: multiplies an fp8 k_cache}
  v_scale: {shape: "", dtype: f32, optional: true, fill: {uniform: [0.25, 2]}, about: multiplies an fp8 v_cache}
attrs:
  scale: {type: float, optional: true, about: multiplies the scores; 1/sqrt(head dim) by default}
  window_left: {default: -1, about: how many keys before the last are seen; -1 for all}
  softcap: 0.0
assume:
  - pages > 0 and page > 0 and G > 0 and D > 0
  - q.dtype in (f16, bf16, f32, f64)
  - k_cache.dtype == v_cache.dtype and block_table.dtype == lengths.dtype
  - k_cache.dtype != q.dtype or k_scale is None and v_scale is None
  - scale is None or abs(scale) < inf
  - window_left >= -1
  - 0 <= softcap < inf
require:
  - {that: H % G == 0, else: "the number of query heads ({H}) is not a multiple of the number of KV heads ({G})"}
examples:
  - {B: 3, H: 6, G: 2, k_scale.given: false, v_scale.given: false}
  - {B: 3, H: 6, G: 2, k_cache.dtype: f8e4m3, v_cache.dtype: f8e4m3}
formula: |
  j = arange(most * page)
  is_key = j < lengths[:, None]
  seen = is_key if window_left < 0 else is_key & (lengths[:, None] - 1 - j <= window_left)
  slots = where(is_key, block_table[:, j // page], 0) * page + j % page
  # An engine frees the pages that lie wholly before the window.
  is_kept = is_key if window_left < 0 else is_key & (lengths[:, None] - (j // page + 1) * page <= window_left)
  is_unread = put(full((pages * page,), True), slots, False, where=is_kept).reshape(pages, page, 1, 1)
  k = k_cache.reshape(pages * page, G, D)[slots]
  v = where(seen[..., None, None], v_cache.reshape(pages * page, G, D)[slots], 0)
  k = k if k_scale is None else cast(k * k_scale, q.dtype)
  v = v if v_scale is None else cast(v * v_scale, q.dtype)
  # A kernel may scale q first and round it.
  q = q * (D**-0.5 if scale is None else scale)
  scores = q.reshape(B, G, H // G, D) @ transpose(k, (0, 2, 3, 1))
  scores = scores if softcap == 0 else softcap * tanh(scores / softcap)
  p = softmax(where(seen[:, None, None], scores, -inf))
  # A sequence with no keys gives zeros.
  p = where(lengths[:, None, None, None] > 0, p, 0)
  return (p @ swapaxes(v, 1, 2)).reshape(B, H, D)
