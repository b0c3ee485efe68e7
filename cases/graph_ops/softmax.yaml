version: 1
define:
  - &softmax {op: softmax, dtype: [f16, bf16, f32], cross: pairwise, attrs: {dim: $dim}}
  - &lines
    - {label: rows, x: [3, $n], dim: -1, part: [all, $at]}
    - {label: columns, x: [$n, 5], dim: 0, part: [$at]}
    - {label: middle, x: [2, $n, 3], dim: 1, part: [all, $at]}
cases:
  - <<: *softmax
    name: softmax/lengths
    about: Softmax lengths just below, at and above each tile size. Catches a dropped tail, or padding that counts in the sum.
    matrix:
      n: [1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 513, 1024, 1025, 2049, 4099]
      lines: *lines
    inputs: {x: {shape: $x, fill: {normal: [0, 2]}}}

  - <<: *softmax
    name: softmax/axes
    about: Softmax along each axis, given as a positive or negative dim, on strided inputs. Catches a wrong axis or ignored strides.
    tier: smoke
    matrix:
      dim: [0, 1, 2, 3, -1, -2, -4]
      x: [[4, 4, 4, 4], [2, 3, 1, 33]]
      view: [contiguous, transposed, padded, stepped, unit_odd]
      offset: [0, 1]
    inputs: {x: {shape: $x, view: $view, offset: $offset}}

  - <<: *softmax
    name: softmax/extents
    about: Softmax at ranks 1 and 8, with sizes over 65,535 and sizes of 0. Catches rank limits and invalid grid sizes.
    dtype: [f16, f32]
    matrix:
      problem: [{x: [9], dim: 0}, {x: [2, 2, 1, 3, 2, 5, 2, 2], dim: 5}, {x: [65539, 2], dim: 1}, {x: [2, 65539], dim: 0},
                {x: [65539], dim: 0}, {x: [0, 5], dim: 1}, {x: [5, 0], dim: 1}]
    inputs: {x: {shape: $x, fill: {normal: [0, 3]}}}

  - <<: *softmax
    name: softmax/magnitudes
    about: Inputs far from zero, or many nearly equal ones. Catches a softmax that does not subtract the maximum, or sums in 16 bits.
    matrix:
      fill: [{normal: [200, 2]}, {normal: [-20000, 8]}, {normal: [0, 40]}, {uniform: [0, 0.1]}]
      n: [37, 3000]
      lines: *lines
    inputs: {x: {shape: $x, fill: $fill}}

  - <<: *softmax
    name: softmax/deciding-and-masked
    about: One input dominates, or whole tiles are -inf. Catches a maximum that misses an element, and NaN from -inf minus -inf.
    matrix:
      scores:
        - {label: first-decides, n: 300, at: 0, value: 100}
        - {label: last-decides, n: 257, at: -1, value: 100}
        - {label: last-of-many-decides, n: 4097, at: -1, value: 9}
        - {label: first-tiles-masked, n: 300, at: [0, 260], value: -.inf}
        - {label: tail-masked, n: 70, at: [2, 70], value: -.inf}
      lines: *lines
    inputs: {x: {shape: $x, overwrite: {at: $part, fill: {constant: $value}}}}

  - <<: *softmax
    name: softmax/masked-line
    about: A row or column that is all -inf must give NaN and leave the others alone. Libraries differ, and attention gives zeros.
    tags: [convention, masked_softmax]
    matrix: {line: [{dim: 1, at: [2]}, {dim: 0, at: [all, 2]}]}
    inputs: {x: {shape: [5, 37], overwrite: {at: $at, fill: {constant: -.inf}}}}

  - <<: *softmax
    name: softmax/known
    about: Known answer. Equal inputs get equal probabilities, -inf gets 0, and the default axis is the last.
    tier: smoke
    inputs: {x: {shape: [2, 4], values: [[3, 3, 3, 3], [7, -.inf, 7, -.inf]]}}
    attrs: {}
    expect: {outputs: [{shape: [2, 4], values: [[0.25, 0.25, 0.25, 0.25], [0.5, 0, 0.5, 0]]}]}

  - name: softmax/scalar
    about: A scalar counts as one element on one axis, as in PyTorch, so the result is 1. Catches an axis checked against rank 0.
    op: softmax
    dtype: [f16, f32]
    matrix: {dim: [0, -1]}
    inputs: {x: {shape: []}}
    attrs: {dim: $dim}

  - name: softmax/scalar-axis
    about: A scalar has no other axis. Catches a shortcut for scalars that comes before the check of dim.
    op: softmax
    tags: [invalid]
    dtype: f32
    matrix: {dim: [1, -2]}
    inputs: {x: {shape: []}}
    attrs: {dim: $dim}
    expect: {error: true}
