# reshape, permute, expand and repeat_interleave, which only move data.
version: 1
define:
  - &moves
    dtype: [f16, bf16, f32, s8, bool]
    cross: pairwise
    inputs: {x: {shape: $x, view: $view, offset: $offset, fill: bits}}
  - &places [{view: contiguous, offset: 0}, {view: contiguous, offset: 1}, {view: reversed, offset: 0},
             {view: padded, offset: 0}, {view: broadcast_first, offset: 0}]
cases:
  - <<: *moves
    name: reshape/shapes
    about: reshape of contiguous and strided inputs. Catches a copy in memory order instead of logical row-major order.
    op: reshape
    tier: smoke
    matrix:
      change: [{x: [6, 8], to: [48]}, {x: [6, 8], to: [8, 6]}, {x: [2, 3, 20], to: [-1, 4, 5]}, {x: [5, 1, 7], to: [7, -1]},
               {x: [1, 1], to: []}, {x: [4, 6, 8], to: [2, 2, 1, 3, 2, 2, 2, 2]}, {x: [33, 129], to: [129, 33]},
               {x: [0, 6], to: [3, 0, 2]}]
      place: *places
    attrs: {shape: $to}

  - <<: *moves
    name: permute/orders
    about: Permutations of up to 8 axes, some of equal sizes. Catches applying the inverse permutation, which may give the same shape.
    tier: smoke
    op: permute
    matrix:
      order: [{x: [9], dims: [0]}, {x: [33, 65], dims: [1, 0]}, {x: [64, 64], dims: [-1, -2]},
              {x: [4, 4, 4], dims: [1, 2, 0]}, {x: [3, 5, 7], dims: [2, 0, 1]}, {x: [3, 5, 7], dims: [0, 1, 2]},
              {x: [2, 9, 3, 16], dims: [0, 2, 1, 3]}, {x: [2, 5, 1, 33], dims: [0, -2, -1, 1]},
              {x: [2, 3, 2, 2, 3, 2, 2, 3], dims: [7, 2, 5, 0, 3, 6, 1, 4]}, {x: [2, 0, 3], dims: [2, 0, 1]}]
      place: *places
    attrs: {dims: $dims}

  - <<: *moves
    name: expand/shapes
    about: expand of size-1 axes in each position, with new leading axes and -1 to keep a size. Catches wrong broadcast indexing.
    tier: smoke
    op: expand
    matrix:
      change: [{x: [1, 8], to: [5, 8]}, {x: [5, 1], to: [5, 33]}, {x: [2, 1, 7], to: [-1, 3, -1]}, {x: [3], to: [3, 3]},
               {x: [], to: [4, 9]}, {x: [2, 2, 1, 5, 8], to: [2, 2, 3, 5, 8]}, {x: [1, 3, 1], to: [2, 4, 3, 5]},
               {x: [1, 4], to: [0, 4]}]
      place: *places
    attrs: {shape: $to}

  - <<: *moves
    name: repeat_interleave/axes
    about: repeat_interleave on each axis must give a a b b. Catches tiling the axis as a b a b, and mishandled negative axes.
    tier: smoke
    op: repeat_interleave
    matrix: {x: [[2, 3, 8], [3, 1, 33]], dim: [0, 1, 2, -1, -3], repeats: [1, 2, 3, 7], place: *places}
    attrs: {repeats: $repeats, dim: $dim}

  - name: graph_ops/extreme-extents
    about: reshape, permute, expand and repeat_interleave with a size over 65,535, or 0 repeats. Catches invalid grid sizes.
    op: $op
    dtype: [f16, f32]
    matrix:
      call:
        - {label: reshape, op: reshape, x: [65539, 2], attrs: {shape: [2, -1]}}
        - {label: permute, op: permute, x: [65539, 1, 2], attrs: {dims: [2, 1, 0]}}
        - {label: expand, op: expand, x: [1, 2], attrs: {shape: [65539, 2]}}
        - {label: repeat, op: repeat_interleave, x: [65539], attrs: {repeats: 2, dim: 0}}
        - {label: no-repeats, op: repeat_interleave, x: [2, 3], attrs: {repeats: 0, dim: 1}}
    inputs: {x: {shape: $x, fill: special}}
    attrs: $attrs

  - name: graph_ops/invalid
    about: The shape, axis or repeat count is invalid for a 3x4 input, so the backend must reject the call.
    tags: [invalid]
    tier: smoke
    op: $op
    dtype: f32
    matrix:
      fault:
        - {label: reshape-to-fewer, op: reshape, attrs: {shape: [5, 2]}}
        - {label: reshape-to-more, op: reshape, attrs: {shape: [5, 3]}}
        - {label: reshape-with-a-remainder, op: reshape, attrs: {shape: [5, -1]}}
        - {label: reshape-with-two-unknowns, op: reshape, attrs: {shape: [-1, -1]}}
        - {label: permute-repeats-an-axis, op: permute, attrs: {dims: [1, -1]}}
        - {label: permute-omits-an-axis, op: permute, attrs: {dims: [0]}}
        - {label: permute-axis-too-high, op: permute, attrs: {dims: [0, 2]}}
        - {label: expand-an-extent-over-1, op: expand, attrs: {shape: [6, 4]}}
        - {label: expand-to-a-lower-rank, op: expand, attrs: {shape: [4]}}
        - {label: negative-repeats, op: repeat_interleave, attrs: {repeats: -1, dim: 0}}
        - {label: repeat-axis-too-high, op: repeat_interleave, attrs: {repeats: 2, dim: 2}}
        - {label: softmax-axis-too-high, op: softmax, attrs: {dim: 2}}
        - {label: softmax-axis-too-low, op: softmax, attrs: {dim: -3}}
    inputs: {x: {shape: [3, 4]}}
    attrs: $attrs
    expect: {error: true}
