# weight_norm on contiguous, aligned inputs, which is where a backend takes its fast paths.
version: 1
define:
  - &plain
    op: weight_norm
    dtype: [f16, bf16, f32]
    cross: pairwise
    inputs: {v: {shape: $v}, g: {shape: $g}}
    attrs: {dim: $dim}
  - &lengths [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 96, 127, 128, 129, 255, 256, 257, 513, 768,
              1024, 1025, 2049, 4096, 4099]
cases:
  - <<: *plain
    name: weight_norm/rows
    about: One norm per row, with row lengths just below, at and above each tile size. Catches a reduction that drops its tail.
    tier: smoke
    matrix: {n: *lengths, rows: [1, 3, 8]}
    inputs: {v: {shape: [$rows, $n]}, g: {shape: [$rows, 1]}}
    attrs: {}

  - <<: *plain
    name: weight_norm/columns
    about: One norm per column, with column lengths just below, at and above each tile size. Catches a reduction that drops its tail.
    matrix: {n: *lengths, columns: [2, 8, 33], dim: [1, -1]}
    inputs: {v: {shape: [$n, $columns]}, g: {shape: [1, $columns]}}

  - <<: *plain
    name: weight_norm/slice-count
    about: The number of norms is just below, at or above a tile size. Catches a last partial block that is skipped or overrun.
    matrix:
      n: *lengths
      kept:
        - {label: first, v: [$n, 12], dim: 0, g: [$n, 1]}
        - {label: middle, v: [3, $n, 2], dim: 1, g: [1, $n, 1]}
        - {label: last, v: [7, $n], dim: 1, g: [1, $n]}

  - <<: *plain
    name: weight_norm/middle-axis
    about: dim is a middle axis, so each norm covers several separate runs of memory. Catches kernels for only the first or last axis.
    matrix: {inner: [1, 2, 7, 8, 9, 32, 33, 65, 257], outer: [1, 2, 5, 33], g: [[1, 3, 1], [3]], dim: [1, -2]}
    inputs: {v: {shape: [$outer, 3, $inner]}, g: {shape: $g}}

  - <<: *plain
    name: weight_norm/every-axis
    about: Each value of dim and each shape of g on a 4-D v, some with equal sizes. Catches a norm or gain on the wrong axis.
    cross: all
    matrix:
      extents: [{a: 3, b: 4, c: 5, d: 6}, {a: 4, b: 4, c: 4, d: 4}, {a: 8, b: 6, c: 1, d: 1}]
      kept:
        - {label: 0, dim: 0, g: [$a, 1, 1, 1]}
        - {label: 1, dim: 1, g: [1, $b, 1, 1]}
        - {label: 2, dim: 2, g: [1, 1, $c, 1]}
        - {label: 3, dim: 3, g: [1, 1, 1, $d]}
        - {label: -1, dim: -1, g: [1, 1, 1, $d]}
        - {label: -2, dim: -2, g: [1, 1, $c, 1]}
        - {label: -3, dim: -3, g: [1, $b, 1, 1]}
        - {label: -4, dim: -4, g: [$a, 1, 1, 1]}
        - {label: 0-flat, dim: 0, g: [$a]}
        - {label: 1-flat, dim: 1, g: [$b]}
        - {label: -2-flat, dim: -2, g: [$c]}
        - {label: -1-flat, dim: -1, g: [$d]}
        - {label: all, dim: all, g: []}
        - {label: all-flat, dim: all, g: [1]}
        - {label: all-ranked, dim: all, g: [1, 1, 1, 1]}
    inputs: {v: {shape: [$a, $b, $c, $d]}, g: {shape: $g}}

  - <<: *plain
    name: weight_norm/ranks
    about: v has rank 0 to 8. For a vector with dim=0, each element has its own norm. Catches kernels that assume a rank.
    tier: smoke
    matrix:
      problem:
        - {v: [], g: [], dim: all}
        - {v: [37], g: [37], dim: 0}
        - {v: [37], g: [37], dim: -1}
        - {v: [37], g: [1], dim: all}
        - {v: [5, 5], g: [5], dim: 0}
        - {v: [5, 5], g: [5], dim: -1}
        - {v: [6, 5, 7], g: [6, 1, 1], dim: -3}
        - {v: [6, 5, 7], g: [1, 1, 7], dim: 2}
        - {v: [4, 3, 2, 3, 5], g: [4, 1, 1, 1, 1], dim: 0}
        - {v: [4, 3, 2, 3, 5], g: [1, 1, 1, 3, 1], dim: 3}
        - {v: [4, 3, 2, 3, 5], g: [5], dim: 4}
        - {v: [2, 3, 2, 2, 3, 4], g: [2], dim: -4}
        - {v: [2, 1, 3, 2, 2, 3, 2], g: [3], dim: 5}
        - {v: [2, 3, 1, 2, 3, 2, 2, 3], g: [1, 1, 1, 1, 3, 1, 1, 1], dim: 4}
        - {v: [2, 3, 1, 2, 3, 2, 2, 3], g: [2], dim: -8}
        - {v: [2, 3, 1, 2, 3, 2, 2, 3], g: [3], dim: 7}
        - {v: [2, 3, 1, 2, 3, 2, 2, 3], g: [], dim: all}

  - <<: *plain
    name: weight_norm/large
    about: Sizes over 65,535, or many long reductions. Catches grid limits, bad split reductions and rounding bias.
    matrix:
      problem:
        - {v: [65539, 2], g: [65539, 1], dim: 0}
        - {v: [2, 65539], g: [1, 65539], dim: 1}
        - {v: [2, 65539], g: [2, 1], dim: 0}
        - {v: [65539, 2], g: [2], dim: -1}
        - {v: [2, 65539, 1], g: [65539], dim: 1}
        - {v: [130, 3, 131], g: [3], dim: 1}
        - {v: [257, 259], g: [], dim: all}
        - {v: [128, 256], g: [128, 1], dim: 0}
        - {v: [256, 128], g: [1, 128], dim: 1}
        - {v: [64, 32, 3, 3], g: [64, 1, 1, 1], dim: 0}
        - {v: [16, 64, 17], g: [1, 64, 1], dim: 1}

  - <<: *plain
    name: weight_norm/broadcast-gain
    about: With g_rule=broadcast, g broadcasts against v and may enlarge the output. Catches reading only one gain per norm.
    matrix:
      dim: [0, 1, -1, all]
      shapes:
        - {v: [4, 4], g: [4, 4]}
        - {v: [4, 4], g: [4]}
        - {v: [4, 4], g: [4, 1]}
        - {v: [33, 70], g: [33, 70]}
        - {v: [3, 5, 7], g: []}
        - {v: [3, 5, 7], g: [5, 1]}
        - {v: [3, 5, 7], g: [3, 1, 7]}
        - {v: [2, 1, 1], g: [2, 2, 2]}
        - {v: [1, 5, 1], g: [3, 1, 9]}
        - {v: [3, 5], g: [2, 1, 5]}
        - {v: [3, 3], g: [2, 3, 3, 1]}
    cross: all
    attrs: {dim: $dim, g_rule: broadcast}

  - <<: *plain
    name: weight_norm/empty
    about: v has a size of 0, so the output must be empty with the right shape. PyTorch 2.10 dies of SIGFPE on 0x3.
    tags: [empty]
    tier: smoke
    matrix:
      problem:
        - {v: [0, 3], g: [0, 1], dim: 0}
        - {v: [0, 3], g: [1, 3], dim: 1}
        - {v: [3, 0], g: [3, 1], dim: 0}
        - {v: [3, 0], g: [0], dim: -1}
        - {v: [2, 0, 3], g: [1, 0, 1], dim: 1}
        - {v: [2, 3, 0], g: [3], dim: 1}
        - {v: [0], g: [], dim: all}
        - {v: [0, 3], g: [], dim: all}
