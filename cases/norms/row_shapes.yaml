# The norms over the last axis: sizes and options. A case merges an operator's call with a kind of test.
# Nothing has a mean of zero, or the terms that a gradient subtracts would be too small to see in 16 bits.
version: 1
define:
  - &x {shape: $shape, fill: {normal: [0.5, 1]}, overwrite: $marks}
  - &dy {shape: $shape, fill: {normal: [0.5, 1]}, overwrite: $dy_marks}
  - &other {shape: $shape}
  - &weight {shape: [$n], dtype: $weights, fill: {normal: [0.5, 1]}}
  - &any {dtype: [f16, bf16, f32], cross: pairwise}
  - &rms {<<: *any, op: rms_norm, inputs: {x: *x, weight: *weight}}
  - &add {<<: *any, op: add_rms_norm, inputs: {x: *x, residual: *other, weight: *weight}}
  - &layer {<<: *any, op: layer_norm, inputs: {x: *x, weight: *weight, bias: *weight}}
  - &drms {<<: *any, op: rms_norm_backward, tags: [training], inputs: {dy: *dy, x: *x, weight: *weight}}
  - &dadd {<<: *any, op: add_rms_norm_backward, tags: [training], inputs: {dy: *dy, dtotal: *other, total: *x, weight: *weight}}
  - &dlayer {<<: *any, op: layer_norm_backward, tags: [training], inputs: {dy: *dy, x: *x, weight: *weight}}
  # The first row has a scale of its own, and the last element of the second outweighs the rest.
  - &three-rows
    label: "3"
    shape: [3, $n]
    marks: [{at: [0], fill: {normal: [-2, 4]}}, {at: [1, -1], fill: {constant: 90}}]
    dy_marks: {at: [2, -1], fill: {constant: 90}}
  - &plain {marks: null, dy_marks: null}
  # Three columns are high, so that their sums over many rows do not cancel, and the last row weighs most in them.
  - &last-row
    marks: [{at: [all, [0, 3]], fill: {normal: [3, 1]}}, {at: [-1], fill: {normal: [-2, 4]}}]
    dy_marks: {at: [-1], fill: {normal: [100, 30]}}

  - &options
    about: Each optional input and attribute, with f32 weights on 16-bit inputs. Catches one that is ignored, or read in the wrong dtype.
    tier: smoke
  - &option-axes {size: [{<<: *plain, label: ragged, shape: [2, 3, 13], n: 13}, {<<: *plain, label: aligned, shape: [5, 64], n: 64}],
                  weights: [null, f32], eps: [null, 0.5]}
  - &lengths
    about: Row lengths around vector, warp and block sizes. Catches a dropped tail, padding that counts, and another row's statistics.
    matrix: {n: [7, 8, 31, 33, 64, 80, 129, 255, 520, 1023, 1025, 2056, 4099], weights: [null, f32], rows: [*three-rows]}
  - &hidden
    about: Hidden sizes of real models, and rows too long for one block's registers or shared memory.
    matrix: {n: [768, 2880, 4096, 5120, 7168, 16384], weights: [null, f32], rows: [*three-rows]}
  - &extents
    about: Many rows, one row, very long rows and ranks from 1 to 8. Catches grid limits, and a partial sum of rows that is lost.
    dtype: $dtype
    matrix:
      size:
        - {<<: *last-row, label: 65539x8, dtype: bf16, shape: [65539, 8], n: 8, weights: null}
        - {<<: *last-row, label: 4099x24, dtype: f16, shape: [4099, 24], n: 24, weights: f32}
        - {<<: *last-row, label: 1031x33, dtype: f32, shape: [1031, 33], n: 33, weights: null}
        - {<<: *last-row, label: 259x520, dtype: f16, shape: [259, 520], n: 520, weights: null}
        - {<<: *last-row, label: 133x128, dtype: f32, shape: [133, 128], n: 128, weights: null}
        - {<<: *last-row, label: 32x32, dtype: bf16, shape: [32, 32], n: 32, weights: f32}
        - {<<: *three-rows, label: 3x65544, dtype: bf16, n: 65544, weights: null}
        - {<<: *three-rows, label: 3x32771, dtype: f32, n: 32771, weights: null}
        - {<<: *plain, label: 1x4096, dtype: bf16, shape: [1, 4096], n: 4096, weights: null}
        - {<<: *plain, label: 5x1, dtype: f32, shape: [5, 1], n: 1, weights: null}
        - {<<: *plain, label: 5x3, dtype: f32, shape: [5, 3], n: 3, weights: null}
        - {<<: *plain, label: rank-1, dtype: f16, shape: [40], n: 40, weights: null}
        - {<<: *plain, label: rank-4, dtype: bf16, shape: [2, 5, 3, 96], n: 96, weights: null}
        - {<<: *plain, label: rank-8, dtype: f32, shape: [2, 1, 3, 2, 1, 2, 2, 9], n: 9, weights: null}
    attrs: {eps: 0.01}
  - &between
    about: Row lengths and counts between the powers of two that the other cases leave out. Catches a kernel that serves one range of sizes.
    dtype: $dtype
    matrix:
      size:
        - {<<: *last-row, label: 100x12, dtype: f16, shape: [100, 12], n: 12, weights: null}
        - {<<: *last-row, label: 12x384, dtype: bf16, shape: [12, 384], n: 384, weights: null}
        - {<<: *last-row, label: 47x300, dtype: f32, shape: [47, 300], n: 300, weights: null}
        - {<<: *last-row, label: 701x16, dtype: f32, shape: [701, 16], n: 16, weights: null}
        - {<<: *last-row, label: 2503x4, dtype: f32, shape: [2503, 4], n: 4, weights: null}
        - {<<: *three-rows, label: 3x1536, dtype: f16, n: 1536, weights: null}
        - {<<: *three-rows, label: 3x12288, dtype: bf16, n: 12288, weights: null}
  - &empty
    about: No rows, or rows of no elements. A gradient that sums over no rows is zero, and must be written.
    tags: [empty]
    dtype: bf16
    matrix:
      size: [{<<: *plain, label: 0x64, shape: [0, 64], n: 64}, {<<: *plain, label: 2x0x5, shape: [2, 0, 5], n: 5},
             {<<: *plain, label: 3x0, shape: [3, 0], n: 0}]
      weights: [null]
  - &empty-gradient {<<: *empty, tags: [empty, training]}
  - &rms-options
    matrix:
      <<: *option-axes
      form: [{label: weight, weight: *weight, offset: null}, {label: gemma, weight: *weight, offset: 1},
             {label: offset, weight: *weight, offset: -0.25}, {label: bare, weight: null, offset: null}]
    attrs: {eps: $eps, weight_offset: $offset}
cases:
  - {<<: [*options, *rms-options, *rms], name: rms_norm/options, inputs: {x: *x, weight: $weight}}
  - {<<: [*lengths, *rms], name: rms_norm/lengths}
  - {<<: [*hidden, *rms], name: rms_norm/hidden-sizes, tags: [decode]}
  - {<<: [*extents, *rms], name: rms_norm/extents}
  - {<<: [*between, *rms], name: rms_norm/middle-sizes}
  - {<<: [*empty, *rms], name: rms_norm/empty}
  - <<: [*rms-options, *rms]
    name: rms_norm/options-on-long-rows
    about: No weight, or an offset to it, on rows that take a vectorised or looped path.
    matrix:
      form: [{label: gemma, weight: *weight, offset: 1}, {label: bare, weight: null, offset: null}]
      n: [1152, 2307, 8200]
      weights: [null, f32]
      eps: [0.5]
      rows: [*three-rows]
    inputs: {x: *x, weight: $weight}

  - {<<: [*options, *add], name: add_rms_norm/options, matrix: *option-axes, attrs: {eps: $eps}}
  - {<<: [*lengths, *add], name: add_rms_norm/lengths}
  - {<<: [*hidden, *add], name: add_rms_norm/hidden-sizes, tags: [decode]}
  - {<<: [*extents, *add], name: add_rms_norm/extents}
  - {<<: [*between, *add], name: add_rms_norm/middle-sizes}
  - {<<: [*empty, *add], name: add_rms_norm/empty}

  - <<: [*options, *layer]
    name: layer_norm/options
    matrix:
      <<: *option-axes
      form: [{label: both, weight: *weight, bias: *weight}, {label: weight, weight: *weight, bias: null},
             {label: bias, weight: null, bias: *weight}, {label: bare, weight: null, bias: null}]
    inputs: {x: *x, weight: $weight, bias: $bias}
    attrs: {eps: $eps}
  - {<<: [*lengths, *layer], name: layer_norm/lengths}
  - {<<: [*hidden, *layer], name: layer_norm/hidden-sizes}
  - {<<: [*extents, *layer], name: layer_norm/extents}
  - {<<: [*between, *layer], name: layer_norm/middle-sizes}
  - {<<: [*empty, *layer], name: layer_norm/empty}

  - {<<: [*options, *rms-options, *drms], name: rms_norm_backward/options, inputs: {dy: *dy, x: *x, weight: $weight}}
  - {<<: [*lengths, *drms], name: rms_norm_backward/lengths}
  - {<<: [*hidden, *drms], name: rms_norm_backward/hidden-sizes}
  - {<<: [*extents, *drms], name: rms_norm_backward/extents}
  - {<<: [*between, *drms], name: rms_norm_backward/middle-sizes}
  - {<<: [*empty-gradient, *drms], name: rms_norm_backward/empty}

  - {<<: [*options, *dadd], name: add_rms_norm_backward/options, matrix: *option-axes, attrs: {eps: $eps}}
  - {<<: [*lengths, *dadd], name: add_rms_norm_backward/lengths}
  - {<<: [*hidden, *dadd], name: add_rms_norm_backward/hidden-sizes}
  - {<<: [*extents, *dadd], name: add_rms_norm_backward/extents}
  - {<<: [*between, *dadd], name: add_rms_norm_backward/middle-sizes}
  - {<<: [*empty-gradient, *dadd], name: add_rms_norm_backward/empty}

  - <<: [*options, *dlayer]
    name: layer_norm_backward/options
    matrix: {<<: *option-axes, form: [{label: weight, weight: *weight}, {label: bare, weight: null}]}
    inputs: {dy: *dy, x: *x, weight: $weight}
    attrs: {eps: $eps}
  - {<<: [*lengths, *dlayer], name: layer_norm_backward/lengths}
  - {<<: [*hidden, *dlayer], name: layer_norm_backward/hidden-sizes}
  - {<<: [*extents, *dlayer], name: layer_norm_backward/extents}
  - {<<: [*between, *dlayer], name: layer_norm_backward/middle-sizes}
  - {<<: [*empty-gradient, *dlayer], name: layer_norm_backward/empty}
