# group_norm, batch_norm and their gradients: sizes and options. A case merges an operator's call with a kind of test.
version: 1
define:
  - &fill {normal: [0.5, 1]}
  # Two channels have statistics of their own, so that a neighbour's would show. x and dy are both high in one
  # part, so that their products do not cancel.
  - &high {at: $part, fill: {normal: [4, 1]}}
  - &x {shape: $shape, layout: $layout, fill: *fill, overwrite: [{at: [0, 0], fill: {normal: [-2, 4]}}, {at: [-1, -1], fill: {normal: [3, 2]}}, *high]}
  - &dy {shape: $shape, layout: $layout, fill: *fill, overwrite: *high}
  - &top {part: [all, all, 0]}
  - &each {shape: [$c], dtype: $weights, fill: *fill}
  - &variance {shape: [$c], dtype: $weights, fill: {uniform: [0.25, 4]}}
  - &any {dtype: [f16, bf16, f32], cross: pairwise, tags: [vision]}
  - &group {<<: *any, op: group_norm, inputs: {x: *x, weight: *each, bias: *each}, attrs: {groups: $groups}}
  - &batch {<<: *any, op: batch_norm, inputs: {x: *x, weight: *each, bias: *each}}
  - &running {<<: *any, op: batch_norm, inputs: {x: *x, running_mean: *each, running_var: *variance, weight: *each, bias: *each}}
  - &dgroup {<<: *group, op: group_norm_backward, tags: [vision, training], inputs: {dy: *dy, x: *x, weight: *each}}
  - &dbatch {<<: *any, op: batch_norm_backward, tags: [vision, training], inputs: {dy: *dy, x: *x, weight: *each}}

  - &options
    about: Each optional input and attribute, with f32 parameters on 16-bit inputs. Catches one that is ignored, or read in the wrong dtype.
    tier: smoke
  - &option-axes {layout: [null, channels_last], weights: [null, f32], eps: [null, 0.5], size: [{<<: *top, label: small, shape: [3, 8, 3, 5], c: 8, groups: 2}]}
  - &affine [{label: both, weight: *each, bias: *each}, {label: weight, weight: *each, bias: null},
             {label: bias, weight: null, bias: *each}, {label: bare, weight: null, bias: null}]
  - &weighted [{label: weight, weight: *each}, {label: bare, weight: null}]
  - &images
    about: Images in both memory formats, with channel counts and group widths around vector sizes. Catches a vector that spans two groups.
    matrix:
      size:
        - {<<: *top, label: 2x3x9x7, shape: [2, 3, 9, 7], c: 3, groups: 1}
        - {<<: *top, label: 3x6x5x5, shape: [3, 6, 5, 5], c: 6, groups: 6}
        - {<<: *top, label: 2x24x4x4, shape: [2, 24, 4, 4], c: 24, groups: 8}
        - {<<: *top, label: 1x64x8x8, shape: [1, 64, 8, 8], c: 64, groups: 4}
        - {<<: *top, label: 3x65x3x7, shape: [3, 65, 3, 7], c: 65, groups: 5}
        - {<<: *top, label: 2x320x4x4, shape: [2, 320, 4, 4], c: 320, groups: 32}
        - {label: 17x48x1x1, shape: [17, 48, 1, 1], c: 48, groups: 2, part: [[0, 5], [0, 40]]}
        - {<<: *top, label: 4x1x5x13, shape: [4, 1, 5, 13], c: 1, groups: 1}
        - {<<: *top, label: 2x10x33x33, shape: [2, 10, 33, 33], c: 10, groups: 2}
        - {<<: *top, label: 2x2080x2x3, shape: [2, 2080, 2, 3], c: 2080, groups: 32}
      layout: [null, channels_last]
      weights: [null, f32]
  - &dense {<<: *top, layout: null, weights: null}
  - &extents
    about: From no spatial axes to three, and batches, channels or pixels past 65,535. Catches grid limits and lost partial sums.
    dtype: $dtype
    matrix:
      size:
        - {<<: *dense, label: rank-2, dtype: f16, shape: [37, 40], c: 40, groups: 2, part: [[0, 9], [0, 30]]}
        - {<<: *dense, label: rank-2-f32, dtype: f32, shape: [5, 12], c: 12, groups: 3, part: [1]}
        - {<<: *dense, label: rank-3, dtype: bf16, shape: [3, 6, 129], c: 6, groups: 2}
        - {<<: *dense, label: rank-5, dtype: f32, shape: [2, 6, 3, 4, 5], c: 6, groups: 3}
        - {<<: *dense, label: rank-5-unit-axis, dtype: f32, shape: [2, 6, 6, 1, 5], c: 6, groups: 2}
        - {<<: *dense, label: batch-of-133, dtype: f32, shape: [133, 6, 7], c: 6, groups: 2}
        - {<<: *dense, label: many-samples, dtype: f32, shape: [65539, 3], c: 3, groups: 1, part: [-1]}
        - {<<: *dense, label: many-channels, dtype: f32, shape: [1, 65540, 3], c: 65540, groups: 5}
        - {<<: *dense, label: many-pixels, dtype: f32, shape: [1, 2, 257, 257], c: 2, groups: 2}
        - {label: many-pixels-f16, dtype: f16, shape: [1, 2, 320, 320], c: 2, groups: 1, layout: channels_last, weights: f32, part: [all, all, [0, 99]]}
        - {<<: *top, label: 65-channels-last, dtype: f32, shape: [1, 65, 41, 41], c: 65, groups: 13, layout: channels_last, weights: null}
  - &between
    about: Pixel and sample counts between the powers of two that the other cases leave out. Catches a kernel that serves one range of sizes.
    tier: huge
    dtype: f32
    matrix:
      shape: [[9, 2, 14, 14], [2, 2, 20, 20], [70, 2, 17, 17], [5, 2, 28, 28], [2, 2, 56, 56], [1, 2, 75, 75], [40, 2, 7, 7], [300, 2, 3, 4]]
      layout: [null, channels_last]
      rest: [{label: two-channels, c: 2, groups: 2, weights: null, part: [all, all, [0, 2]]}]
  - &unit-axes
    about: Channels-last, with an axis of size 1 whose stride says nothing. Catches a format that is guessed one way to read and another to write.
    dtype: [f16, f32]
    matrix:
      size:
        - {<<: *top, label: width-1, shape: [2, 6, 7, 1], strides: [42, 1, 6, 6]}
        - {<<: *top, label: width-1-of-stride-1, shape: [1, 6, 7, 1], strides: [42, 1, 6, 1]}
        - {label: height-1, shape: [2, 6, 1, 7], strides: [42, 1, 7, 6], part: [all, all, all, 0]}
        - {<<: *top, label: rank-5, shape: [2, 6, 3, 1, 4], strides: [72, 1, 24, 4, 6]}
      rest: [{label: six-channels, c: 6, groups: 2, weights: null, layout: null}]
  - &unit-x {<<: *x, strides: $strides}
  - &nothing {shape: $shape}
  - &four {shape: [4]}
  - &empty
    about: No samples, or no pixels. A gradient that sums over nothing is zero, and must be written.
    dtype: f32
    matrix: {shape: [[0, 4, 3, 3], [2, 4, 0, 3]], groups: [2]}
cases:
  - <<: [*options, *group]
    name: group_norm/options
    matrix: {<<: *option-axes, form: *affine}
    inputs: {x: *x, weight: $weight, bias: $bias}
    attrs: {groups: $groups, eps: $eps}
  - {<<: [*images, *group], name: group_norm/images}
  - {<<: [*extents, *group], name: group_norm/extents}
  - {<<: [*between, *group], name: group_norm/middle-sizes}
  - {<<: [*unit-axes, *group], name: group_norm/unit-axes, inputs: {x: *unit-x, weight: *each, bias: *each}}
  - {<<: [*empty, *group], name: group_norm/empty, tags: [vision, empty], inputs: {x: *nothing, weight: *four, bias: *four}}

  - <<: [*options, *batch]
    name: batch_norm/options
    matrix:
      <<: *option-axes
      form: *affine
      statistics: [{label: batch, mean: null, var: null}, {label: running, mean: *each, var: *variance}]
    inputs: {x: *x, running_mean: $mean, running_var: $var, weight: $weight, bias: $bias}
    attrs: {eps: $eps}
  - {<<: [*images, *batch], name: batch_norm/images}
  - {<<: [*extents, *batch], name: batch_norm/extents, attrs: {eps: 0.01}}
  - {<<: [*images, *running], name: batch_norm/running-images}
  - {<<: [*extents, *running], name: batch_norm/running-extents}
  - {<<: [*between, *batch], name: batch_norm/middle-sizes}
  - {<<: [*unit-axes, *batch], name: batch_norm/unit-axes, inputs: {x: *unit-x, weight: *each, bias: *each}}
  - {<<: [*unit-axes, *running], name: batch_norm/running-unit-axes, inputs: {x: *unit-x, running_mean: *each, running_var: *variance}}
  - <<: [*empty, *running]
    name: batch_norm/empty
    tags: [vision, empty]
    matrix: {shape: [[0, 4, 3, 3], [2, 4, 0, 3]]}
    inputs: {x: *nothing, running_mean: *four, running_var: {shape: [4], fill: {constant: 2}}}

  - <<: [*options, *dgroup]
    name: group_norm_backward/options
    matrix: {<<: *option-axes, form: *weighted}
    inputs: {dy: *dy, x: *x, weight: $weight}
    attrs: {groups: $groups, eps: $eps}
  - {<<: [*images, *dgroup], name: group_norm_backward/images}
  - {<<: [*extents, *dgroup], name: group_norm_backward/extents, attrs: {groups: $groups, eps: 0.01}}
  - {<<: [*between, *dgroup], name: group_norm_backward/middle-sizes}
  - {<<: [*unit-axes, *dgroup], name: group_norm_backward/unit-axes, inputs: {dy: *dy, x: *unit-x, weight: *each}}
  - {<<: [*empty, *dgroup], name: group_norm_backward/empty, tags: [vision, empty, training], inputs: {dy: *nothing, x: *nothing, weight: *four}}

  - <<: [*options, *dbatch]
    name: batch_norm_backward/options
    matrix: {<<: *option-axes, form: *weighted}
    inputs: {dy: *dy, x: *x, weight: $weight}
    attrs: {eps: $eps}
  - {<<: [*images, *dbatch], name: batch_norm_backward/images}
  - {<<: [*extents, *dbatch], name: batch_norm_backward/extents, attrs: {eps: 0.01}}
  - {<<: [*between, *dbatch], name: batch_norm_backward/middle-sizes}
  - {<<: [*unit-axes, *dbatch], name: batch_norm_backward/unit-axes, inputs: {dy: *dy, x: *unit-x, weight: *each}}
