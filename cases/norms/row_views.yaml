# The norms over the last axis: strides, offsets and outputs in place. All else suits a 16-byte vector path.
version: 1
define:
  - &fill {normal: [0.5, 1]}
  - &view {shape: $shape, fill: *fill, strides: $strides, offset: $offset}
  - &dense {shape: $shape, fill: *fill}
  - &weight {shape: [64], fill: *fill}
  - &apart
    - {label: misaligned, shape: [6, 64], strides: null, offset: 1}
    - {label: half-aligned, shape: [6, 64], strides: null, offset: 4}
    - {label: slice-of-rows, shape: [6, 64], strides: [200, 1], offset: 64}
    - {label: pitch-of-68, shape: [6, 64], strides: [68, 1], offset: 0}
    - {label: odd-pitch, shape: [6, 64], strides: [65, 1], offset: 0}
    - {label: heads-of-qkv, shape: [3, 4, 64], strides: [512, 64, 1], offset: 256}
    - {label: heads-first, shape: [2, 3, 4, 64], strides: [832, 64, 192, 1], offset: 0}
    - {label: transposed, shape: [8, 64], strides: [1, 8], offset: 0}
    - {label: stepped, shape: [6, 64], strides: [128, 2], offset: 0}
    - {label: one-row-of-odd-stride, shape: [3, 1, 64], strides: [64, 1009, 1], offset: 0}
    - {label: one-row-repeated, shape: [6, 64], strides: [0, 1], offset: 0}
  - &views
    about: One input is a view, such as the heads of a packed QKV. Catches assumed alignment, and one input's strides used for another.
    tags: [strided]
    dtype: [bf16, f32]
    cross: pairwise
  - &gradient-views {<<: *views, tags: [strided, training]}

  - &odd-weight {shape: [64], fill: *fill, strides: $strides, offset: $offset}
  - &rows {shape: [5, 64], fill: *fill}
  - &steps [{label: misaligned, strides: null, offset: 1}, {label: stepped, strides: [2], offset: 0}]
  - &weights
    about: Only a weight or a bias is misaligned or strided. Catches a vector path that is chosen by looking at x alone.
    tags: [strided]
    dtype: [f16, f32]
    matrix: {view: *steps}
  - &gradient-weights {<<: *weights, tags: [strided, training]}

  - &pitched {shape: [5, $n], fill: *fill, strides: $strides}
  - &packed {shape: [5, $n], fill: *fill}
  - &long-weight {shape: [$n], fill: *fill}
  - &places [{label: ragged, n: 37, strides: null}, {label: pitched, n: 128, strides: [192, 1]}, {label: long, n: 8200, strides: null}]
  - &in-place
    about: The output overwrites an input. Catches a second pass that reads what was already written, and a store that ignores the pitch.
    dtype: [f16, bf16, f32]
    cross: pairwise
    matrix: {rows: *places}
  - &summed
    about: dy is one number repeated, as in the gradient of a sum. Catches a kernel that takes dy to be contiguous.
    tags: [strided, training]
    dtype: [bf16, f32]
  - &scalar {shape: [5, 64], strides: [0, 0], fill: {constant: 1.5}}
cases:
  - {<<: *views, name: rms_norm/views, op: rms_norm, dtype: [f16, bf16, f32], matrix: {view: *apart}, inputs: {x: *view, weight: *weight}}
  - {<<: *weights, name: rms_norm/weight-views, op: rms_norm, inputs: {x: *rows, weight: *odd-weight}}
  - {<<: *in-place, name: rms_norm/in-place, op: rms_norm, inputs: {x: *pitched, weight: *long-weight}, in_place: {0: x}}

  - <<: *views
    name: add_rms_norm/views
    op: add_rms_norm
    cross: null
    matrix: {view: *apart, of: [{label: x, x: *view, residual: *dense}, {label: residual, x: *dense, residual: *view}]}
    inputs: {x: $x, residual: $residual, weight: *weight}
  - {<<: *weights, name: add_rms_norm/weight-views, op: add_rms_norm, inputs: {x: *rows, residual: *rows, weight: *odd-weight}}
  - <<: *in-place
    name: add_rms_norm/in-place
    about: The norm overwrites x and the sum overwrites residual, as in vLLM and FlashInfer. Catches a sum that is taken twice.
    op: add_rms_norm
    tier: smoke
    matrix: {rows: *places, pitched: [{label: x, x: *pitched, residual: *packed}, {label: residual, x: *packed, residual: *pitched}]}
    inputs: {x: $x, residual: $residual, weight: *long-weight}
    in_place: {0: x, 1: residual}

  - {<<: *views, name: layer_norm/views, op: layer_norm, matrix: {view: *apart}, inputs: {x: *view, weight: *weight, bias: *weight}}
  - <<: *weights
    name: layer_norm/weight-views
    op: layer_norm
    matrix: {view: *steps, of: [{label: weight, weight: *odd-weight, bias: *weight}, {label: bias, weight: *weight, bias: *odd-weight}]}
    inputs: {x: *rows, weight: $weight, bias: $bias}
  - {<<: *in-place, name: layer_norm/in-place, op: layer_norm, inputs: {x: *pitched, weight: *long-weight, bias: *long-weight}, in_place: {0: x}}

  - &backward-views
    <<: *gradient-views
    name: rms_norm_backward/views
    op: rms_norm_backward
    matrix: {view: *apart, of: [{label: dy, dy: *view, x: *dense}, {label: x, dy: *dense, x: *view}]}
    inputs: {dy: $dy, x: $x, weight: *weight}
  - {<<: *gradient-weights, name: rms_norm_backward/weight-views, op: rms_norm_backward, inputs: {dy: *rows, x: *rows, weight: *odd-weight}}
  - {<<: *summed, name: rms_norm_backward/of-a-sum, op: rms_norm_backward, inputs: {dy: *scalar, x: *rows, weight: *weight}}
  - <<: *in-place
    name: rms_norm_backward/in-place
    about: dx overwrites dy, as in Liger. Catches a weight gradient that reads dy after that.
    op: rms_norm_backward
    tags: [training]
    inputs: {dy: *pitched, x: *packed, weight: *long-weight}
    in_place: {0: dy}

  - <<: *gradient-views
    name: add_rms_norm_backward/views
    op: add_rms_norm_backward
    matrix:
      view: *apart
      of: [{label: dy, dy: *view, dtotal: *dense, total: *dense}, {label: dtotal, dy: *dense, dtotal: *view, total: *dense},
           {label: total, dy: *dense, dtotal: *dense, total: *view}]
    inputs: {dy: $dy, dtotal: $dtotal, total: $total, weight: *weight}
  - <<: *gradient-weights
    name: add_rms_norm_backward/weight-views
    op: add_rms_norm_backward
    inputs: {dy: *rows, dtotal: *rows, total: *rows, weight: *odd-weight}

  - {<<: *backward-views, name: layer_norm_backward/views, op: layer_norm_backward}
  - {<<: *gradient-weights, name: layer_norm_backward/weight-views, op: layer_norm_backward, inputs: {dy: *rows, x: *rows, weight: *odd-weight}}
  - {<<: *summed, name: layer_norm_backward/of-a-sum, op: layer_norm_backward, inputs: {dy: *scalar, x: *rows, weight: *weight}}
