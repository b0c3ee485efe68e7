# group_norm, batch_norm and their gradients: hard values and views.
version: 1
define:
  - &fill {normal: [0.5, 1]}
  - &x {shape: [2, 12, $side, $side], layout: $layout, fill: $fill, overwrite: $marks}
  # Where x is high in the same row, the weight's gradient does not cancel.
  - &dy {shape: [2, 12, $side, $side], layout: $layout, fill: *fill, overwrite: {at: &top [all, all, 0], fill: {normal: [4, 1]}}}
  - &each {shape: [12], fill: *fill}
  - &variance {shape: [12], fill: {uniform: [0.25, 4]}}
  - &any {dtype: [f16, bf16, f32], cross: pairwise, tags: [vision]}
  - &group {<<: *any, op: group_norm, inputs: {x: *x, weight: *each, bias: *each}, attrs: {groups: 3, eps: $eps}}
  - &batch {<<: *any, op: batch_norm, inputs: {x: *x, weight: *each, bias: *each}, attrs: {eps: $eps}}
  - &dgroup {<<: *group, op: group_norm_backward, tags: [vision, training], inputs: {dy: *dy, x: *x, weight: *each}}
  - &dbatch {<<: *batch, op: batch_norm_backward, tags: [vision, training], inputs: {dy: *dy, x: *x, weight: *each}}
  - &usual {fill: normal, marks: null, eps: null, side: 6}
  - &layouts [null, channels_last]

  - &magnitudes
    about: Squares that overflow or underflow f16, and variances small enough for eps to matter. Catches 16-bit sums, and eps outside the root.
    matrix:
      values:
        - {<<: *usual, label: large, fill: {normal: [2000, 6000]}}
        - {<<: *usual, label: near-eps, fill: {normal: [0, 0.003]}}
        - {<<: *usual, label: tiny-eps, fill: {normal: [0, 0.001]}, eps: 1.0e-12}
        - {<<: *usual, label: last-outweighs, side: 23, marks: {at: [-1, -1, -1, -1], fill: {constant: 900}}}
        - {<<: *usual, label: zero-channels, marks: {at: [all, [4, 8]], fill: {constant: 0}}}
      layout: *layouts
  - &shifted
    about: The mean is far larger than the deviation. Catches a variance taken as the mean square less the squared mean.
    dtype: $dtype
    cross: null
    matrix:
      values:
        - {<<: *usual, label: f32-at-3000, dtype: f32, fill: {normal: [3000, 1]}, marks: {at: *top, fill: {normal: [3002, 1]}}}
        - {<<: *usual, label: f32-at-minus-20, dtype: f32, fill: {normal: [-20, 0.02]}, marks: {at: *top, fill: {normal: [-19.9, 0.02]}}, side: 16}
        - {<<: *usual, label: f16-at-300, dtype: f16, fill: {normal: [300, 8]}, marks: {at: *top, fill: {normal: [320, 8]}}}
        - {<<: *usual, label: bf16-at-6, dtype: bf16, fill: {normal: [6, 1]}, marks: {at: *top, fill: {normal: [9, 1]}}}
      layout: *layouts

  - &view {shape: [2, 12, 4, 8], fill: *fill, strides: $strides, offset: $offset}
  - &dense {shape: [2, 12, 4, 8], fill: *fill}
  - &last {shape: [2, 12, 4, 8], fill: *fill, layout: channels_last}
  - &apart
    - {label: misaligned, strides: null, offset: 1}
    - {label: channels-last, strides: [384, 1, 96, 12], offset: 0}
    - {label: channels-last-misaligned, strides: [384, 1, 96, 12], offset: 1}
    - {label: slice-of-channels, strides: [768, 32, 8, 1], offset: 128}
    - {label: slice-of-channels-last, strides: [512, 1, 128, 16], offset: 4}
    - {label: cropped, strides: [720, 60, 10, 1], offset: 11}
    - {label: transposed, strides: [384, 32, 1, 4], offset: 0}
    - {label: channels-first, strides: [32, 64, 8, 1], offset: 0}
    - {label: one-pixel-repeated, strides: [12, 1, 0, 0], offset: 0}
  - &views
    about: One input is a view, or in the other memory format. Catches assumed alignment, and one input's strides used for another.
    tags: [vision, strided]
    dtype: [bf16, f32]
  - &gradient-views
    <<: *views
    tags: [vision, strided, training]
    matrix: {view: *apart, of: [{label: dy, dy: *view, x: *dense}, {label: x, dy: *dense, x: *view}, {label: dy-of-channels-last, dy: *view, x: *last}]}
    inputs: {dy: $dy, x: $x, weight: *each}
  - &stepped {shape: [12], fill: {uniform: [0.25, 4]}, view: stepped, offset: 1}
  - &parameters
    about: Only one of the parameters is strided and misaligned. Catches a kernel that looks at the strides of x alone.
    tags: [vision, strided]
    dtype: [f16, f32]
  - &gradient-parameters {<<: *parameters, tags: [vision, strided, training], inputs: {dy: *dense, x: *dense, weight: *stepped}}
  - &plain {mean: *each, var: *variance, weight: *each, bias: *each}
cases:
  - {<<: [*magnitudes, *group], name: group_norm/magnitudes}
  - {<<: [*shifted, *group], name: group_norm/far-from-zero}
  - {<<: [*views, *group], name: group_norm/views, matrix: {view: *apart}, inputs: {x: *view, weight: *each, bias: *each}, attrs: {groups: 3}}
  - <<: [*parameters, *group]
    name: group_norm/parameter-views
    matrix: {of: [{label: weight, weight: *stepped, bias: *each}, {label: bias, weight: *each, bias: *stepped}]}
    inputs: {x: *dense, weight: $weight, bias: $bias}
    attrs: {groups: 3}

  - {<<: [*magnitudes, *batch], name: batch_norm/magnitudes}
  - {<<: [*shifted, *batch], name: batch_norm/far-from-zero}
  - <<: *batch
    name: batch_norm/running-values
    about: Running variances of zero, or in f32 and past f16's range, and a large mean. Catches a missing eps, and statistics cast to 16 bits.
    matrix:
      values:
        - {label: dead-channels, fill: {normal: [0, 0.01]}, mean: {normal: [0, 0.01]}, var: {choice: [0, 1.0e-5, 1.0e-4]}}
        - {label: large-variance, fill: {normal: [0, 3000]}, mean: {normal: [0, 1000]}, var: {uniform: [1.0e+6, 1.0e+7]}}
        - {label: large-mean, fill: {normal: [200, 2]}, mean: {normal: [200, 1]}, var: {uniform: [0.25, 4]}}
      layout: *layouts
    inputs:
      x: {shape: [2, 12, 5, 5], layout: $layout, fill: $fill}
      running_mean: {shape: [12], dtype: f32, fill: $mean}
      running_var: {shape: [12], dtype: f32, fill: $var}
    attrs: {}
  - <<: [*views, *batch]
    name: batch_norm/views
    matrix: {view: *apart, statistics: [{label: batch, mean: null, var: null}, {label: running, mean: *each, var: *variance}]}
    inputs: {x: *view, running_mean: $mean, running_var: $var, weight: *each, bias: *each}
    attrs: {eps: 0.1}
  - <<: [*parameters, *batch]
    name: batch_norm/parameter-views
    matrix:
      of: [{<<: *plain, label: mean, mean: *stepped}, {<<: *plain, label: var, var: *stepped},
           {<<: *plain, label: weight, weight: *stepped}, {<<: *plain, label: bias, bias: *stepped}]
    inputs: {x: *dense, running_mean: $mean, running_var: $var, weight: $weight, bias: $bias}
    attrs: {}

  - {<<: [*magnitudes, *dgroup], name: group_norm_backward/magnitudes}
  - {<<: [*shifted, *dgroup], name: group_norm_backward/far-from-zero}
  - {<<: [*gradient-views, *dgroup], name: group_norm_backward/views, attrs: {groups: 3, eps: 0.1}}
  - {<<: [*gradient-parameters, *dgroup], name: group_norm_backward/parameter-views, attrs: {groups: 3}}

  - {<<: [*magnitudes, *dbatch], name: batch_norm_backward/magnitudes}
  - {<<: [*shifted, *dbatch], name: batch_norm_backward/far-from-zero}
  - {<<: [*gradient-views, *dbatch], name: batch_norm_backward/views, attrs: {eps: 0.1}}
  - {<<: [*gradient-parameters, *dbatch], name: batch_norm_backward/parameter-views, attrs: {}}
