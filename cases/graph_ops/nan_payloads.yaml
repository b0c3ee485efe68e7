# The only cases of these operators in which a NaN must keep its sign and payload. Of random f32 bits, 1 in 256 is a NaN.
version: 1
define:
  - &strict
    about: Random bits, with many NaNs. Catches a copy through arithmetic or a wider type, which changes their payloads.
    tags: [convention, nan_payload]
    dtype: [f16, bf16, f32]
  - &matrix {shape: [64, 48], fill: bits}
cases:
  - <<: *strict
    name: cat/nan-payloads
    op: cat
    matrix: {dim: [0, 1]}
    inputs: {x: *matrix, y: *matrix}
    attrs: {dim: $dim}
  - {<<: *strict, name: split/nan-payloads, op: split, inputs: {x: *matrix}, attrs: {dim: 1, size: 20}}
  - {<<: *strict, name: permute/nan-payloads, op: permute, inputs: {x: *matrix}, attrs: {dims: [1, 0]}}
  - {<<: *strict, name: reshape/nan-payloads, op: reshape, inputs: {x: {<<: *matrix, view: transposed}}, attrs: {shape: [-1]}}
  - {<<: *strict, name: expand/nan-payloads, op: expand, inputs: {x: *matrix}, attrs: {shape: [2, 64, 48]}}
  - {<<: *strict, name: repeat_interleave/nan-payloads, op: repeat_interleave, inputs: {x: *matrix}, attrs: {repeats: 2, dim: 0}}
  - {<<: *strict, name: where/nan-payloads, op: where, inputs: {condition: {shape: [64, 48], dtype: bool}, a: *matrix, b: *matrix}}
  - {<<: *strict, name: pack/nan-payloads, op: pack, inputs: {x: *matrix}, attrs: {layout: col}}
  - {<<: *strict, name: unpack/nan-payloads, op: unpack, inputs: {x: {shape: [3072], fill: bits}}, attrs: {layout: col, shape: [64, 48]}}
  - {<<: *strict, name: reorder/nan-payloads, op: reorder, inputs: {x: *matrix}, attrs: {layout: col}}
  - {<<: *strict, name: pixel_shuffle/nan-payloads, op: pixel_shuffle, inputs: {x: &images {shape: [2, 8, 12, 16], fill: bits}}, attrs: {factor: 2}}
  - {<<: *strict, name: pixel_unshuffle/nan-payloads, op: pixel_unshuffle, inputs: {x: *images}, attrs: {factor: 2}}
