# The norms in f64.
version: 1
define:
  - &fill {normal: [0.5, 1]}
  - &x {shape: [3, 6, 37], fill: $fill}
  - &dy {shape: [3, 6, 37], fill: *fill}
  - &row {shape: [37], fill: *fill}
  - &channel {shape: [6], fill: *fill}
  - &f64
    about: f64, also with squares past f32's range. Catches a sum, a root or an eps that is held in f32.
    dtype: f64
    matrix: {values: [{label: usual, fill: *fill}, {label: huge, fill: {normal: [5.0e+39, 1.0e+40]}}]}
  - &gradient {<<: *f64, tags: [training]}
cases:
  - {<<: *f64, name: rms_norm/f64, op: rms_norm, inputs: {x: *x, weight: *row}}
  - {<<: *f64, name: add_rms_norm/f64, op: add_rms_norm, inputs: {x: *x, residual: *x, weight: *row}}
  - {<<: *f64, name: layer_norm/f64, op: layer_norm, inputs: {x: *x, weight: *row, bias: *row}}
  - {<<: *f64, name: group_norm/f64, op: group_norm, inputs: {x: *x, weight: *channel, bias: *channel}, attrs: {groups: 2}}
  - {<<: *f64, name: batch_norm/f64, op: batch_norm, inputs: {x: *x, weight: *channel, bias: *channel}}
  - {<<: *gradient, name: rms_norm_backward/f64, op: rms_norm_backward, inputs: {dy: *dy, x: *x, weight: *row}}
  - {<<: *gradient, name: add_rms_norm_backward/f64, op: add_rms_norm_backward, inputs: {dy: *dy, dtotal: *dy, total: *x, weight: *row}}
  - {<<: *gradient, name: layer_norm_backward/f64, op: layer_norm_backward, inputs: {dy: *dy, x: *x, weight: *row}}
  - {<<: *gradient, name: group_norm_backward/f64, op: group_norm_backward, inputs: {dy: *dy, x: *x, weight: *channel}, attrs: {groups: 2}}
  - {<<: *gradient, name: batch_norm_backward/f64, op: batch_norm_backward, inputs: {dy: *dy, x: *x, weight: *channel}}
  - {<<: *gradient, name: weight_norm_backward/f64, op: weight_norm_backward, inputs: {dw: *dy, v: *x, g: {shape: [3, 1, 1]}}}
