---
name: cache_write
about: Stores each token's k and v in place, in page slots[t] / page of the caches. A negative slot is skipped
inputs:
  k: {shape: T G D, about: "tokens, KV heads, head dim"}
  v: T G D
  k_cache: {shape: pages page G D, about: "pages, slots in a page, KV heads, head dim"}
  v_cache: pages page G D
  slots: {shape: T, dtype: [s64, s32], fill: {permutation: [-1, pages * page]}, about: no two tokens share one}
assume: [pages * page > 0]
updates: [k_cache, v_cache]
formula: |
  is_stored = slots >= 0
  k_cache = put(k_cache.reshape(pages * page, G, D), slots, k, where=is_stored).reshape(k_cache.shape)
  v_cache = put(v_cache.reshape(pages * page, G, D), slots, v, where=is_stored).reshape(v_cache.shape)
  return k_cache, v_cache
