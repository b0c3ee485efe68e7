version: 1
define:
  - &x {shape: [3, 4, 2, 34], fill: bits, view: $view, offset: $offset}
cases:
  - name: moving/narrow-dtypes
    about: Operators that only move data keep every bit of 8-bit floats and s16. Catches a path through f16 that changes NaNs or scales.
    op: $op
    tags: [fp8]
    dtype: [f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f8e8m0, s16]
    cross: pairwise
    matrix:
      call:
        - {label: cat, op: cat, inputs: {x: *x, y: {shape: [3, 4, 2, 7], fill: bits}}, attrs: {dim: -1}}
        - {label: split, op: split, inputs: {x: *x}, attrs: {dim: 3, sizes: [5, 16, 13]}}
        - {label: permute, op: permute, inputs: {x: *x}, attrs: {dims: [3, 0, 2, 1]}}
        - {label: repeat_interleave, op: repeat_interleave, inputs: {x: *x}, attrs: {repeats: 3, dim: 1}}
        - {label: pixel_shuffle, op: pixel_shuffle, inputs: {x: *x}, attrs: {factor: 2}}
        - {label: reshape, op: reshape, inputs: {x: *x}, attrs: {shape: [17, -1]}}
        - {label: where, op: where, inputs: {condition: {shape: [4, 1, 34], dtype: bool}, a: *x, b: {shape: [34], fill: bits}}, attrs: {}}
      x: [{view: contiguous, offset: 0}, {view: padded, offset: 1}]
    inputs: $inputs
    attrs: $attrs
