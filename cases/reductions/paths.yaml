# Libraries choose a kernel by which axes are reduced, and by the length and number of the lines.
version: 1
define:
  # `one` is an element, and `line` is all of another line if there is one.
  - &long_rows {label: long-rows, x: [3, 9001], axis: 1, dim: [1], one: [1, 4500], line: [2]}
  - &many_rows {label: many-rows, x: [1031, 16], axis: 1, dim: [1], one: [600, 7], line: [-1]}
  - &long_columns {label: long-columns, x: [2051, 8], axis: 0, dim: [0], one: [1500, 1], line: [all, -1]}
  - &many_columns {label: many-columns, x: [5, 2056], axis: 0, dim: [0], one: [2, 1500], line: [all, -1]}
  - &paths
    - *long_rows
    - *many_rows
    - *long_columns
    - *many_columns
    - {label: all-of-few, x: [5, 14], dim: null, one: [2, 3], line: [2, 3]}
    - {label: all-of-many, x: [33, 1025], dim: null, one: [20, 500], line: [20, 500]}
  - &odd {shape: $x, fill: {exact: 2}, overwrite: [{at: $one, fill: {constant: $value}}, {at: $line, fill: {constant: $value}}]}
  - &not_finite
    about: An infinity or NaN in long or many lines, or in a whole tensor. Catches a kernel for one of those that drops or spreads it.
    dtype: [f32, f16]
    cross: pairwise
    matrix: {path: *paths, value: [.inf, .nan]}
    inputs: {x: *odd}
    attrs: {dim: $dim}
  - &patterns
    about: Runs of reduced and kept axes in each order, which may or may not merge. Catches a loop nest that has too few levels.
    dtype: f32
    matrix:
      dim: [[0, 1, 3, 4], [0, 1, 4], [0, 3, 4], [0, 2, 4], [1, 2, 3], [0, 4], [1, 3], [2]]
      view: [contiguous, padded]
    inputs: {x: {shape: [3, 2, 4, 3, 5], fill: {normal: [-3, 1]}, view: $view}}
    attrs: {dim: $dim}
  - &unit_axes
    about: Many lines of one element, and one line between axes of size 1. Catches a wrong axis once those of size 1 are dropped.
    dtype: f32
    matrix: {problem: [{x: [130, 257, 1], axis: 2}, {x: [1, 4099], axis: 0}, {x: [65, 1, 63], axis: 1}, {x: [1, 4099, 1], axis: 1}]}
    inputs: {x: {shape: $x, fill: {normal: [-3, 1]}, view: unit_odd}}
    attrs: {dim: [$axis]}
cases:
  - {<<: *not_finite, name: sum/not-finite-paths, op: sum}
  - {<<: *patterns, name: sum/axis-patterns, op: sum}
  - {<<: *unit_axes, name: sum/unit-axes, op: sum}

  - {<<: *not_finite, name: mean/not-finite-paths, op: mean}
  - {<<: *patterns, name: mean/axis-patterns, op: mean}
  - {<<: *unit_axes, name: mean/unit-axes, op: mean}

  - {<<: *patterns, name: max/axis-patterns, op: max}
  - {<<: *unit_axes, name: max/unit-axes, op: max}
  - <<: *not_finite
    name: max/nan-paths
    about: A NaN is the maximum of long or many lines, and of a whole tensor. Kernels built on fmax or an atomic maximum skip it.
    tags: [convention, nan_is_largest]
    op: max
    matrix: {path: *paths, value: [.nan]}
  - <<: *not_finite
    name: max/masked-paths
    about: Long or many lines, or a whole tensor, with nothing or little but -inf. Catches finite padding, and a merge of parts that starts from 0.
    op: max
    matrix: {path: *paths, value: [-.inf, -60000]}
    inputs: {x: {<<: *odd, fill: {constant: -.inf}}}

  - {<<: *unit_axes, name: cumsum/unit-axes, op: cumsum, attrs: {dim: $axis}}
  - <<: *not_finite
    name: cumsum/not-finite-paths
    about: An infinity or NaN in long or many lines. Catches a kernel for one of those that drops it, or carries it backwards or sideways.
    op: cumsum
    matrix: {path: [*long_rows, *many_rows, *long_columns, *many_columns], value: [.inf, .nan]}
    attrs: {dim: $axis}
