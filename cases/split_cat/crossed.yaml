# Long pieces, many pieces and high ranks against each view, for bugs that need two conditions at once.
version: 1
define:
  - &crossed {dtype: [f16, bf16, f32, u8, s32], cross: pairwise}
  - &places [{view: contiguous, offset: 0}, {view: contiguous, offset: 1}, {view: reversed, offset: 0},
             {view: padded, offset: 0}, {view: pitched, offset: 0}, {view: stepped, offset: 0}]
cases:
  - <<: *crossed
    name: split/crossed
    about: Long pieces, many pieces and high ranks combined with strided inputs, to find bugs that need two conditions at once.
    op: split
    matrix:
      problem:
        - {label: long-pieces, x: [3, 2200], attrs: {dim: -1, sizes: [1024, 0, 1031, 145]}}
        - {label: long-rows, x: [5, 1032], attrs: {dim: -2, size: 2}}
        - {label: many-rows, x: [1030, 16], attrs: {dim: 1, size: 8}}
        - {label: halves, x: [33, 128], attrs: {dim: 1, sizes: [64, 64]}}
        - {label: one-size, x: [5, 9], attrs: {dim: 1, sizes: [9]}}
        - {label: 17-pieces, x: [2, 67, 8], attrs: {dim: -2, size: 4}}
        - {label: 130-pieces, x: [2, 259], attrs: {dim: -1, size: 2}}
        - {label: rank-5, x: [2, 3, 4, 10, 8], attrs: {dim: -2, sizes: [3, 0, 7]}}
      place: *places
    inputs: {x: {shape: $x, view: $view, offset: $offset, fill: bits}}
    attrs: $attrs

  - <<: *crossed
    name: cat/crossed
    about: 2 to 18 inputs of many sizes, one of them strided, to find bugs that need two conditions at once.
    op: cat
    matrix:
      problem:
        - {label: long-pieces, dim: -1, x: [2, 264], y: [2, 1031]}
        - {label: long-rows, dim: -2, x: [1, 1032], y: [2, 1032]}
        - {label: many-rows, dim: 1, x: [300, 1], y: [300, 8]}
        - {label: equal, dim: 1, x: [5, 16], y: [5, 16]}
        - {label: empty-others, dim: 1, x: [3, 0, 4], y: [3, 5, 4]}
        - {label: rank-5, dim: -2, x: [2, 3, 2, 1, 8], y: [2, 3, 2, 3, 8]}
      place: *places
      pieces:
        - {label: 2, inputs: {a: &x {shape: $x, fill: bits}, b: &y {shape: $y, view: $view, offset: $offset, fill: bits}}}
        - {label: 4, inputs: {a: *y, b: *x, c: *x, d: *x}}
        - {label: 5, inputs: {a: *x, b: *x, c: *x, d: *x, e: *y}}
        - {label: 9, inputs: {a: *x, b: *x, c: *x, d: *x, e: *x, f: *x, g: *x, h: *x, i: *y}}
        - {label: 18, inputs: {a: *x, b: *x, c: *x, d: *x, e: *x, f: *x, g: *x, h: *x, i: *x, j: *x, k: *x, l: *x, m: *x,
                               n: *x, o: *x, p: *x, q: *y, r: *x}}
    inputs: $inputs
    attrs: {dim: $dim}
