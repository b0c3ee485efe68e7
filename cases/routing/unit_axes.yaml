# An axis of size 1 has no stride of its own, so kernels drop it or take it for a broadcast.
version: 1
define:
  - &indexed
    about: >-
      Each choice of axes of size 1 in the index, which may also repeat along its rows. Catches a path for whole rows that is taken
      wrongly, or that forgets the batch.
    tags: [strided]
    dtype: f32
    cross: pairwise
    matrix:
      problem:
        - {x: [4, 8], picked: [4, 1]}
        - {x: [4, 8], picked: [1, 8]}
        - {x: [4, 8], picked: [1, 1]}
        - {x: [4, 5, 8], picked: [1, 5, 8]}
        - {x: [4, 5, 8], picked: [4, 1, 8]}
        - {x: [4, 5, 8], picked: [4, 5, 1]}
        - {x: [4, 5, 8], picked: [1, 1, 8]}
        - {x: [4, 5, 8], picked: [4, 1, 1]}
        - {x: [4, 5, 8], picked: [4, 5, 8]}
      form: [{dim: 0, view: contiguous}, {dim: 0, view: broadcast_last}, {dim: 1, view: contiguous}, {dim: 1, view: broadcast_last}]
    attrs: {dim: $dim}
  - &index {shape: $picked, dtype: s64, fill: {range: [0, 4]}, view: $view}
cases:
  - {<<: *indexed, name: gather/unit-axes, op: gather, inputs: {x: {shape: $x}, index: *index}}
  - {<<: *indexed, name: scatter_add/unit-axes, op: scatter_add, inputs: {x: {shape: $x}, index: *index, src: {shape: $picked}}}

  - name: argmax/unit-axes
    about: Many lines of one element, and one line between axes of size 1. Catches a position in the tensor that is returned as the index.
    op: argmax
    dtype: f32
    matrix: {problem: [{x: [260, 257, 1], dim: 2}, {x: [1, 4099], dim: 0}, {x: [65, 1, 63], dim: 1}, {x: [1, 4099, 1], dim: 1}]}
    inputs: {x: {shape: $x, view: unit_odd}}
    attrs: {dim: $dim}

  - name: topk/unit-axes
    about: Many rows of one element, and one row under axes of size 1. Catches a position in the tensor that is returned as the index.
    op: topk
    dtype: f32
    matrix: {problem: [{x: [260, 257, 1], k: 1}, {x: [1, 1, 4099], k: 5}, {x: [65, 1, 63], k: 5}]}
    inputs: {x: {shape: $x, view: unit_odd}}
    attrs: {k: $k}
