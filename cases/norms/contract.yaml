# Invalid calls of the norms. Each breaks one rule, and the backend must reject it.
version: 1
define:
  - &invalid {about: "The shapes do not fit together, so the backend must reject the call.", tier: smoke, tags: [invalid], dtype: f32, expect: {error: true}}
  - &gradient {<<: *invalid, tags: [invalid, training]}
  - &rows {shape: [4, 8]}
  - &images {shape: [2, 8, 3]}
  - &fits {shape: [8]}
  - &short {shape: [6]}
  - &long {shape: [16]}
  - &matrix {shape: [2, 8]}
cases:
  - <<: *invalid
    name: rms_norm/invalid
    op: rms_norm
    matrix:
      fault: [{label: short-weight, x: *rows, weight: *short}, {label: long-weight, x: *rows, weight: *long},
              {label: weight-of-rank-2, x: *rows, weight: *matrix}]
    inputs: {x: $x, weight: $weight}

  - <<: *invalid
    name: add_rms_norm/invalid
    op: add_rms_norm
    matrix:
      fault: [{label: fewer-rows, residual: *matrix, weight: *fits}, {label: longer-rows, residual: {shape: [4, 16]}, weight: *fits},
              {label: transposed, residual: {shape: [8, 4]}, weight: *fits}, {label: short-weight, residual: *rows, weight: *short}]
    inputs: {x: *rows, residual: $residual, weight: $weight}

  - <<: *invalid
    name: layer_norm/invalid
    op: layer_norm
    matrix:
      fault: [{label: short-weight, weight: *short, bias: *fits}, {label: long-bias, weight: *fits, bias: *long},
              {label: short-bias-alone, weight: null, bias: *short}, {label: weight-of-rank-2, weight: *matrix, bias: null}]
    inputs: {x: *rows, weight: $weight, bias: $bias}

  - <<: *invalid
    name: group_norm/invalid
    op: group_norm
    matrix:
      fault:
        - {label: no-groups, x: *images, weight: *fits, bias: *fits, groups: 0}
        - {label: negative-groups, x: *images, weight: *fits, bias: *fits, groups: -2}
        - {label: groups-do-not-divide, x: *images, weight: *fits, bias: *fits, groups: 3}
        - {label: more-groups-than-channels, x: *images, weight: null, bias: null, groups: 24}
        - {label: weight-per-group, x: *images, weight: {shape: [4]}, bias: *fits, groups: 4}
        - {label: long-bias, x: *images, weight: *fits, bias: *long, groups: 4}
        - {label: rank-1, x: *fits, weight: null, bias: null, groups: 1}
    inputs: {x: $x, weight: $weight, bias: $bias}
    attrs: {groups: $groups}

  - <<: *invalid
    name: batch_norm/invalid
    op: batch_norm
    matrix:
      fault:
        - {label: short-mean, mean: *short, var: *fits, weight: *fits, bias: *fits}
        - {label: long-variance, mean: *fits, var: *long, weight: *fits, bias: *fits}
        - {label: short-weight, mean: null, var: null, weight: *short, bias: *fits}
        - {label: long-bias, mean: *fits, var: *fits, weight: *fits, bias: *long}
    inputs: {x: *images, running_mean: $mean, running_var: $var, weight: $weight, bias: $bias}

  - &rows-gradient
    <<: *gradient
    name: rms_norm_backward/invalid
    op: rms_norm_backward
    matrix: {fault: [{label: fewer-rows, dy: *matrix, weight: *fits}, {label: short-weight, dy: *rows, weight: *short}]}
    inputs: {dy: $dy, x: *rows, weight: $weight}
  - {<<: *rows-gradient, name: layer_norm_backward/invalid, op: layer_norm_backward}

  - <<: *gradient
    name: add_rms_norm_backward/invalid
    op: add_rms_norm_backward
    matrix:
      fault: [{label: dy, dy: *matrix, dtotal: *rows, weight: *fits}, {label: dtotal, dy: *rows, dtotal: *matrix, weight: *fits},
              {label: short-weight, dy: *rows, dtotal: *rows, weight: *short}]
    inputs: {dy: $dy, dtotal: $dtotal, total: *rows, weight: $weight}

  - <<: *gradient
    name: group_norm_backward/invalid
    op: group_norm_backward
    matrix:
      fault:
        - {label: no-groups, dy: *images, weight: *fits, groups: 0}
        - {label: groups-do-not-divide, dy: *images, weight: *fits, groups: 3}
        - {label: short-weight, dy: *images, weight: *short, groups: 4}
        - {label: other-space, dy: {shape: [2, 8, 5]}, weight: *fits, groups: 4}
    inputs: {dy: $dy, x: *images, weight: $weight}
    attrs: {groups: $groups}

  - <<: *gradient
    name: batch_norm_backward/invalid
    op: batch_norm_backward
    matrix: {fault: [{label: other-batch, dy: {shape: [3, 8, 3]}, weight: *fits}, {label: short-weight, dy: *images, weight: *short}]}
    inputs: {dy: $dy, x: *images, weight: $weight}

  - name: weight_norm_backward/cube
    about: A flat g that would fit every axis. Catches the wrong one.
    op: weight_norm_backward
    tags: [training]
    dtype: f32
    matrix: {dim: [0, 1, 2]}
    inputs: {dw: &cube {shape: [5, 5, 5]}, v: *cube, g: {shape: [5]}}
    attrs: {dim: $dim}

  - <<: *gradient
    name: weight_norm_backward/invalid
    op: weight_norm_backward
    matrix:
      fault:
        - {label: other-dw, dw: *matrix, g: [4, 1], dim: 0}
        - {label: too-many-gains, dw: *rows, g: [5, 1], dim: 0}
        - {label: too-many-flat-gains, dw: *rows, g: [16], dim: -1}
        - {label: axis-too-high, dw: *rows, g: [4], dim: 2}
        - {label: axis-too-low, dw: *rows, g: [8], dim: -3}
    inputs: {dw: $dw, v: *rows, g: {shape: $g}}
    attrs: {dim: $dim}
