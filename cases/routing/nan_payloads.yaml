# As graph_ops/nan_payloads.yaml, for indexing and for fp8.
version: 1
define:
  - &strict
    about: Random bits, with many NaNs. Catches a copy through arithmetic or a wider type, which changes their payloads.
    tags: [convention, nan_payload]
    dtype: [f16, bf16, f32]
  - &matrix {shape: [64, 48], fill: bits}
cases:
  - {<<: *strict, name: cat/fp8-nan-payloads, op: cat, dtype: [f8e4m3, f8e5m2], inputs: {x: *matrix, y: *matrix}}
  - {<<: *strict, name: embedding/nan-payloads, op: embedding, inputs: {indices: {shape: [64], dtype: s32}, weight: *matrix}}
  - {<<: *strict, name: gather/nan-payloads, op: gather, inputs: {x: *matrix, index: {shape: [64, 48], dtype: s64}}}
  - <<: *strict
    name: cache_write/nan-payloads
    op: cache_write
    inputs:
      k: &tokens {shape: [24, 2, 64], fill: bits}
      v: *tokens
      k_cache: &cache {shape: [2, 16, 2, 64]}
      v_cache: *cache
      slots: {shape: [24], dtype: s64, fill: {permutation: [0, 32]}}
