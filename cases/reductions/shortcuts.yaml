# As graph_ops/shortcuts.yaml, for reductions, pools and indexing: the result equals an input, or a part of one, and must be a new tensor.
version: 1
define:
  - &shortcut {tags: [shortcut], dtype: [f16, f32]}
  - &unit_axis
    about: The axis has one element. Catches a shortcut that returns x, or a view of it.
    cross: pairwise
    matrix: {keepdim: [false, true]}
    inputs: {x: {shape: [4, 1, 8]}}
    attrs: {dim: [1], keepdim: $keepdim}
  - &unit_window
    about: Each window has one element. Catches a shortcut that returns x, or a strided view of it.
    matrix: {stride: [1, 2]}
    inputs: {x: {shape: [2, 3, 4, 8]}}
    attrs: {kernel_size: [1], stride: [$stride]}
cases:
  - {<<: [*shortcut, *unit_axis], name: sum/of-one-element, op: sum}
  - {<<: [*shortcut, *unit_axis], name: mean/of-one-element, op: mean}
  - {<<: [*shortcut, *unit_axis], name: max/of-one-element, op: max}
  - {<<: [*shortcut, *unit_axis], name: cumsum/of-one-element, op: cumsum, matrix: null, cross: null, attrs: {dim: 1}}
  - {<<: [*shortcut, *unit_axis], name: topk/of-one-element, op: topk, matrix: null, cross: null, inputs: {x: {shape: [8, 1]}}, attrs: {k: 1}}
  - {<<: [*shortcut, *unit_window], name: max_pool/of-one-element, op: max_pool}
  - {<<: [*shortcut, *unit_window], name: avg_pool/of-one-element, op: avg_pool}

  - <<: *shortcut
    name: activation/relu-of-positives
    about: No element is negative. Catches a shortcut that returns x.
    op: activation
    inputs: {x: {shape: [4, 8], fill: {uniform: [0.5, 2]}}}
    attrs: {kind: relu}

  - <<: *shortcut
    name: embedding/adjacent-rows
    about: One row, or rows in order. Catches a lookup that returns a slice of the table.
    op: embedding
    matrix: {rows: [{label: scalar, shape: [], at: [2]}, {label: one, shape: [1], at: [2]}, {label: all, shape: [4], at: [0, 1, 2, 3]}]}
    inputs: {indices: {shape: $shape, dtype: s64, values: $at}, weight: {shape: [4, 8]}}

  - <<: *shortcut
    name: scatter_add/nothing-to-add
    about: There are no indices. Catches an early return of x.
    op: scatter_add
    inputs: {x: {shape: [4, 8]}, index: {shape: [0, 8], dtype: s64}, src: {shape: [0, 8]}}

  - <<: *shortcut
    name: add_rms_norm/zero-residual
    about: The residual is zeros, as before a first layer. Catches x returned as the sum.
    op: add_rms_norm
    inputs: {x: {shape: [4, 64]}, residual: {shape: [4, 64], fill: {constant: 0}}, weight: {shape: [64]}}

  - <<: *shortcut
    name: merge_attention/one-part-only
    about: The second part is empty for every token. Catches the first part returned as the result.
    op: merge_attention
    inputs:
      out_a: {shape: [3, 2, 16]}
      lse_a: {shape: [3, 2], dtype: f32}
      out_b: {shape: [3, 2, 16]}
      lse_b: {shape: [3, 2], dtype: f32, fill: {constant: -.inf}}
