# split and cat: known answers, and invalid calls.
version: 1
define:
  - &small {tier: smoke, dtype: [f16, f32]}
cases:
  - <<: *small
    name: split/known
    about: Known answer. Splitting 5 columns with size=2 gives pieces of 2, 2 and 1 columns.
    op: split
    inputs: {x: {shape: [2, 5], fill: index}}
    attrs: {dim: 1, size: 2}
    expect:
      outputs:
        - {shape: [2, 2], values: [[0, 1], [5, 6]]}
        - {shape: [2, 2], values: [[2, 3], [7, 8]]}
        - {shape: [2, 1], values: [[4], [9]]}

  - <<: *small
    name: cat/known
    about: Known answer. Joining a 2x1 and a 2x2 matrix along the last axis gives a 2x3 matrix.
    op: cat
    inputs:
      left: {shape: [2, 1], values: [1, 2]}
      right: {shape: [2, 2], values: [[3, 4], [5, 6]]}
    attrs: {dim: -1}
    expect: {outputs: [{shape: [2, 3], values: [[1, 3, 4], [2, 5, 6]]}]}

  - <<: *small
    name: split/invalid
    about: The sizes or the axis are invalid for the input's shape, so the backend must reject the call.
    tags: [invalid]
    op: split
    matrix:
      fault:
        - {label: sizes-fall-short, x: [4, 7], attrs: {dim: 1, sizes: [3, 3]}}
        - {label: sizes-run-over, x: [4, 7], attrs: {dim: 1, sizes: [3, 5]}}
        - {label: sizes-of-another-axis, x: [4, 7], attrs: {dim: 0, sizes: [3, 4]}}
        - {label: sizes-of-an-empty-tensor, x: [0, 7], attrs: {dim: 1, sizes: [3, 3]}}
        - {label: negative-last-length, x: [4, 7], attrs: {dim: 1, sizes: [8, -1]}}
        - {label: negative-middle-length, x: [4, 7], attrs: {dim: 1, sizes: [5, -2, 4]}}
        - {label: negative-size, x: [4, 7], attrs: {dim: 1, size: -2}}
        - {label: rank-0, x: [], attrs: {size: 1}}
        - {label: axis-too-high, x: [4, 4], attrs: {dim: 2, size: 2}}
        - {label: axis-too-low, x: [4, 4], attrs: {dim: -3, size: 2}}
    inputs: {x: {shape: $x}}
    attrs: $attrs
    expect: {error: true}

  - <<: *small
    name: cat/invalid
    about: The inputs' shapes do not match, or the axis is out of range, so the backend must reject the call.
    tags: [invalid]
    op: cat
    matrix:
      fault:
        - {label: extent-before-the-axis, dim: 1, x: [3, 4], y: [2, 4], z: [3, 4]}
        - {label: extent-after-the-axis, dim: 0, x: [3, 4], y: [3, 5], z: [3, 4]}
        - {label: last-piece-only, dim: 0, x: [3, 4], y: [3, 4], z: [3, 3]}
        - {label: extent-of-1, dim: 1, x: [3, 4], y: [1, 4], z: [3, 4]}
        - {label: same-count, dim: 0, x: [2, 3, 4], y: [2, 4, 3], z: [2, 3, 4]}
        - {label: empty-piece, dim: 0, x: [3, 4], y: [0, 5], z: [3, 4]}
        - {label: higher-rank, dim: 0, x: [3, 4], y: [3, 4, 1], z: [3, 4]}
        - {label: lower-rank, dim: 0, x: [3, 4], y: [3, 4], z: [4]}
        - {label: rank-0, dim: 0, x: [], y: [], z: []}
        - {label: axis-too-high, dim: 2, x: [3, 4], y: [3, 4], z: [3, 4]}
        - {label: axis-too-low, dim: -3, x: [3, 4], y: [3, 4], z: [3, 4]}
    inputs: {x: {shape: $x}, y: {shape: $y}, z: {shape: $z}}
    attrs: {dim: $dim}
    expect: {error: true}
