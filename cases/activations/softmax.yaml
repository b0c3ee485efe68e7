# log_softmax, and the gradient of softmax.
version: 1
define:
  - &any {dtype: [f16, bf16, f32], cross: pairwise, attrs: {dim: $dim}}
  - &log {<<: *any, op: log_softmax}
  - &backward {<<: *any, op: softmax_backward, tags: [training]}
  - &lines
    - {label: rows, x: [3, $n], dim: -1, part: [all, $at], last: [1, -1]}
    - {label: columns, x: [$n, 5], dim: 0, part: [$at], last: [-1, 1]}
    - {label: middle, x: [2, $n, 3], dim: 1, part: [all, $at], last: [1, -1]}
  - &lengths {n: [2, 7, 8, 13, 31, 33, 64, 127, 200, 257, 781, 1024, 1025, 2049, 4099], lines: *lines}
  - &vocabularies {n: [30522, 50257, 151936], offset: [0, 1]}
  - &axes
    dim: [null, 0, 1, 2, 3, -2, -4]
    x: [[4, 4, 4, 4], [2, 3, 5, 33]]
  - &views [{label: misaligned, view: null, offset: 1}, {label: pitched, view: pitched, offset: 0}, {label: padded, view: padded, offset: 0},
            {label: transposed, view: transposed, offset: 0}, {label: stepped, view: stepped, offset: 0}, {label: repeated, view: broadcast_first, offset: 0}]
  - &extents [{x: [9], dim: 0}, {x: [2, 2, 1, 3, 2, 5, 2, 2], dim: 5}, {x: [65539, 2], dim: 1}, {x: [2, 65539], dim: 0}, {x: [4, 1], dim: 1}]
  - &nothing [{x: [0, 5], dim: 1}, {x: [5, 0], dim: 1}]
  # dy has a mean, or the sum that is subtracted would be too small to see in 16 bits.
  - &dy {shape: $x, fill: {normal: [1, 1]}}
  - &y {shape: $x, fill: {uniform: [0, 0.1]}}
  - &invalid {tier: smoke, dtype: f32, expect: {error: true}}
cases:
  - <<: *log
    name: log_softmax/axes
    about: Each axis, given as a positive or negative dim, and the default. Catches a wrong axis.
    tier: smoke
    matrix: *axes
    inputs: {x: {shape: $x, fill: {normal: [0, 2]}}}
  - <<: *log
    name: log_softmax/lengths
    about: Lengths around tile sizes, with one line that its last element decides. Catches a dropped tail, or padding that counts in the sum.
    matrix: *lengths
    inputs: {x: {shape: $x, fill: {normal: [-2, 2]}, overwrite: {at: $last, fill: {constant: 7}}}}
  - <<: *log
    name: log_softmax/vocabularies
    about: Rows as long as real vocabularies, which leave the next row misaligned. Catches a lost head or tail around a vector loop.
    tags: [decode]
    matrix: *vocabularies
    inputs: {x: {shape: [2, $n], offset: $offset, overwrite: [{at: [0, -1], fill: {constant: 12}}, {at: [1, 0], fill: {constant: 12}}]}}
    attrs: {}
  - <<: *log
    name: log_softmax/views
    about: x is a view. Catches assumed alignment and ignored strides.
    tags: [strided]
    matrix: {view: *views, dim: [-1, 1]}
    inputs: {x: {shape: [3, 4, 40], view: $view, offset: $offset}}
  - <<: *log
    name: log_softmax/extents
    about: Ranks 1 and 8, sizes over 65,535 and lines of one element. Catches rank and grid limits.
    dtype: f32
    matrix: {problem: *extents}
    inputs: {x: {shape: $x}}
  - {<<: *log, name: log_softmax/empty, about: "No lines, or lines of no elements.", tags: [empty], dtype: f16, matrix: {problem: *nothing}, inputs: {x: {shape: $x}}}
  - <<: *log
    name: log_softmax/spread-and-masked
    about: Probabilities that underflow, and tiles of -inf. Catches the logarithm of a softmax, a missed maximum and NaN from -inf minus -inf.
    matrix:
      scores:
        - {label: spread, n: 300, at: [0, 300], fill: {normal: [0, 300]}}
        - {label: last-decides, n: 257, at: -1, fill: {constant: 200}}
        - {label: first-tiles-masked, n: 1100, at: [0, 1060], fill: {constant: -.inf}}
        - {label: tail-masked, n: 70, at: [2, 70], fill: {constant: -.inf}}
      lines: *lines
    inputs: {x: {shape: $x, overwrite: {at: $part, fill: $fill}}}
  - <<: *log
    name: log_softmax/far-from-zero
    about: Inputs far from zero, or many nearly equal ones. Catches a maximum that is not subtracted or starts at zero, and a sum in 16 bits.
    matrix: {fill: [{normal: [100, 4]}, {normal: [-150, 4]}, {uniform: [0, 0.1]}], n: [37, 3000], lines: *lines}
    inputs: {x: {shape: $x, fill: $fill}}
  - <<: *log
    name: log_softmax/all-very-low
    about: Every input is below the finite numbers that stand in for -inf. Catches a maximum that starts from one, or padding with one.
    dtype: f32
    matrix: {fill: [{normal: [-70000, 4]}, {normal: [-1.0e+12, 1.0e+8]}], n: [37], lines: *lines}
    inputs: {x: {shape: $x, fill: $fill}}
  - <<: [*invalid, *log]
    name: log_softmax/invalid
    about: The axis is out of range, so the backend must reject the call.
    tags: [invalid]
    matrix: {dim: [2, -3]}
    inputs: {x: {shape: [4, 6]}}

  - <<: *backward
    name: softmax_backward/axes
    about: Each axis, given as a positive or negative dim, and the default. Catches a wrong axis.
    tier: smoke
    matrix: *axes
    inputs: {dy: *dy, y: *y}
  - <<: *backward
    name: softmax_backward/lengths
    about: Lengths around tile sizes, with one line that its last element decides. Catches a tail dropped from the sum.
    matrix: *lengths
    inputs:
      dy: {<<: *dy, overwrite: {at: $last, fill: {constant: 9}}}
      y: {shape: $x, fill: {uniform: [0, 0.002]}, overwrite: {at: $last, fill: {constant: 0.5}}}
  - <<: *backward
    name: softmax_backward/vocabularies
    about: Long rows of small probabilities under a large dy, with only y misaligned. Catches a sum in 16 bits, and one alignment used for both.
    matrix: *vocabularies
    inputs:
      dy: {shape: [2, $n], fill: {normal: [1000, 1000]}}
      y: {shape: [2, $n], offset: $offset, fill: {uniform: [0, 2.0e-5]}, overwrite: {at: [0, -1], fill: {constant: 0.5}}}
    attrs: {}
  - <<: *backward
    name: softmax_backward/views
    about: One input is a view. Catches assumed alignment, and one input's strides used for the other.
    tags: [strided, training]
    matrix:
      view: *views
      dim: [-1, 1]
      x: [[3, 4, 40]]
      of: [{label: dy, dy: {<<: *dy, view: $view, offset: $offset}, y: *y}, {label: y, dy: *dy, y: {<<: *y, view: $view, offset: $offset}}]
    inputs: {dy: $dy, y: $y}
  - <<: *backward
    name: softmax_backward/extents
    about: Ranks 1 and 8, sizes over 65,535 and lines of one element. Catches rank and grid limits.
    dtype: f32
    matrix: {problem: *extents}
    inputs: {dy: *dy, y: *y}
  - {<<: *backward, name: softmax_backward/empty, about: "No lines, or lines of no elements.", tags: [empty, training], dtype: f16,
     matrix: {problem: *nothing}, inputs: {dy: *dy, y: *y}}
  - <<: *backward
    name: softmax_backward/masked
    about: Whole tiles and one row of y are zero. Their gradient is zero, which a kernel that divides by y or takes its logarithm misses.
    inputs:
      dy: {shape: [3, 300], fill: {normal: [1, 1]}}
      y: {shape: [3, 300], fill: {uniform: [0, 0.05]}, overwrite: [{at: [all, [0, 260]], fill: {constant: 0}}, {at: [1], fill: {constant: 0}}]}
    attrs: {}
  - <<: [*invalid, *backward]
    name: softmax_backward/invalid
    about: The shapes differ, or the axis is out of range, so the backend must reject the call.
    tags: [invalid, training]
    matrix: {fault: [{dy: [4, 5], dim: 1}, {dy: [6, 4], dim: 1}, {dy: [4, 6], dim: 2}, {dy: [4, 6], dim: -3}]}
    inputs: {dy: {shape: $dy}, y: {shape: [4, 6]}}
