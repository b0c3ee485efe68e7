version: 1
define:
  - &cumsum {op: cumsum, cross: pairwise, attrs: {dim: $dim}}
  - &lines [{label: rows, x: [3, $n], dim: -1}, {label: columns, x: [$n, 5], dim: 0}]
  # Small integers add exactly even in 16 bits, which leaves the accumulator's precision to cumsum/16-bit-sums.
  - &types [{label: f32, type: f32, fill: normal}, {label: f16, type: f16, fill: {exact: 5}}, {label: bf16, type: bf16, fill: exact}]
cases:
  - <<: *cumsum
    name: cumsum/axes
    about: Each axis, given as a positive or negative dim. Catches a wrong axis or direction, and sums that leave out their own element.
    tier: smoke
    dtype: $type
    matrix: {dim: [null, 0, 1, -3], x: [[4, 4, 4], [3, 1, 37]], values: *types}
    inputs: {x: {shape: $x, fill: $fill}}

  - <<: *cumsum
    name: cumsum/lengths
    about: Lines around each tile size. Catches a dropped tail, and a carry between warps or tiles that is lost or added twice.
    dtype: $type
    matrix:
      n: [1, 2, 7, 31, 32, 33, 65, 129, 255, 257, 513, 1024, 1025, 2049, 4099]
      lines: *lines
      values: [{label: f32, type: f32, fill: normal}, {label: f16, type: f16, fill: exact}]
    inputs: {x: {shape: $x, fill: $fill}}

  - <<: *cumsum
    name: cumsum/extents
    about: Exact sums at ranks 1 and 8, along a vocabulary, and of many lines. Catches a wrong scan of the tiles' totals, and invalid grid sizes.
    dtype: f32
    matrix:
      problem: [{x: [131075], dim: 0}, {x: [2, 50257], dim: 1}, {x: [65539, 2], dim: 1}, {x: [2, 65539], dim: 0}, {x: [3, 65, 33], dim: 1},
                {x: [2, 2, 1, 3, 2, 5, 2, 2], dim: 5}]
    inputs: {x: {shape: $x, fill: {exact: 50}}}

  - <<: *cumsum
    name: cumsum/values
    about: Probabilities, and a large element late in the line. Catches a carry in less precision, and prefixes found by subtracting from a total.
    dtype: f32
    matrix:
      values:
        - {label: probabilities, fill: {uniform: [0, 0.001]}, part: null}
        - {label: small, fill: {normal: [0, 1e-30]}, part: null}
        - {label: large-late, fill: normal, part: {at: [all, 1500], fill: {constant: 1e30}}}
        - {label: infinite-late, fill: normal, part: {at: [all, 1500], fill: {constant: -.inf}}}
        - {label: nan-late, fill: normal, part: {at: [all, 1500], fill: {constant: .nan}}}
      dim: [1]
    inputs: {x: {shape: [2, 2000], fill: $fill, overwrite: $part}}

  - <<: *cumsum
    name: cumsum/16-bit-sums
    about: Long 16-bit sums of one sign. Catches a running sum or a carry that is kept in 16 bits.
    dtype: [f16, bf16]
    matrix: {n: [3000], lines: *lines}
    inputs: {x: {shape: $x, fill: {uniform: [0, 1]}}}

  - <<: *cumsum
    name: cumsum/views
    about: Strided and misaligned inputs. Catches ignored strides, and vector loads that assume alignment.
    tags: [strided]
    dtype: [f32, f16]
    matrix: {view: [contiguous, transposed, interleaved, padded, gapped, stepped, broadcast_last], dim: [1, 2], offset: [0, 1]}
    inputs: {x: {shape: [3, 4, 136], fill: {exact: 5}, view: $view, offset: $offset}}

  - <<: *cumsum
    name: cumsum/in-place
    about: The result replaces x. Catches a second pass that reads elements which the first has overwritten.
    dtype: f32
    matrix: {n: [2500], lines: *lines, view: [contiguous, padded]}
    inputs: {x: {shape: $x, view: $view}}
    in_place: {0: x}

  - <<: *cumsum
    name: cumsum/empty
    about: No lines, or lines of no elements. Catches a launch with an empty grid.
    tags: [empty]
    dtype: f32
    matrix: {dim: [0, 1]}
    inputs: {x: {shape: [0, 5]}}

  - <<: *cumsum
    name: cumsum/invalid
    about: An axis out of range must be rejected.
    tags: [invalid]
    tier: smoke
    dtype: f32
    matrix: {dim: [2, -3]}
    inputs: {x: {shape: [3, 5]}}
    expect: {error: true}
