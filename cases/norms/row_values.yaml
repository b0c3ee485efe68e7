# The norms over the last axis: hard values.
version: 1
define:
  - &x {shape: [4, $n], fill: $fill, overwrite: $marks}
  - &dy {shape: [4, $n], fill: {normal: [0.5, 1]}}
  - &weight {shape: [$n], fill: {normal: [0.5, 1]}}
  - &any {dtype: [f16, bf16, f32], cross: pairwise, attrs: {eps: $eps}}
  - &rms {<<: *any, op: rms_norm, inputs: {x: *x, weight: *weight}}
  - &add {<<: *any, op: add_rms_norm, inputs: {x: *x, residual: *x, weight: *weight}}
  - &layer {<<: *any, op: layer_norm, inputs: {x: *x, weight: *weight, bias: *weight}}
  - &drms {<<: *any, op: rms_norm_backward, tags: [training], inputs: {dy: *dy, x: *x, weight: *weight}}
  - &dadd {<<: *any, op: add_rms_norm_backward, tags: [training], inputs: {dy: *dy, dtotal: *dy, total: *x, weight: *weight}}
  - &dlayer {<<: *any, op: layer_norm_backward, tags: [training], inputs: {dy: *dy, x: *x, weight: *weight}}
  - &usual {fill: normal, marks: null, eps: null}

  - &magnitudes
    about: Squares that overflow or underflow f16, and rows small enough for eps to matter. Catches 16-bit sums, and eps outside the root.
    matrix:
      values:
        - {<<: *usual, label: large, fill: {normal: [0, 6000]}}
        - {<<: *usual, label: near-eps, fill: {normal: [0, 0.002]}}
        - {<<: *usual, label: below-eps, fill: {normal: [0, 0.0002]}, eps: 1.0e-4}
        - {<<: *usual, label: no-eps, fill: {normal: [0, 0.0005]}, eps: 0}
        - {<<: *usual, label: outliers, marks: [{at: [0, 0], fill: {constant: 9000}}, {at: [2, 29], fill: {constant: -9000}}]}
        - {<<: *usual, label: zero-row, marks: {at: [1], fill: {constant: 0}}}
        - {<<: *usual, label: same-sign, fill: {uniform: [0.5, 2]}}
      n: [37, 2048]
  - &range
    about: Values far outside f16's range. Catches bf16 or f32 that passes through f16, and a hidden floor on eps.
    dtype: [bf16, f32]
    matrix:
      values: [{<<: *usual, label: huge, fill: {normal: [0, 1.0e+9]}}, {<<: *usual, label: tiny, fill: {normal: [0, 1.0e-9]}, eps: 1.0e-20}]
      n: [264]
  - &padding
    about: A row of zeros under BERT's eps, and a row with a NaN. Catches eps or its root held in f16, and NaN that is hidden or spreads.
    matrix:
      values: [{<<: *usual, label: zero-row, marks: {at: [1], fill: {constant: 0}}, eps: 1.0e-12},
               {<<: *usual, label: nan-row, marks: {at: [1, 5], fill: {constant: .nan}}}]
      n: [40]
  - &shifted
    about: The mean is far larger than the deviation. Catches a variance taken as the mean square less the squared mean.
    dtype: $dtype
    matrix:
      values:
        - {<<: *usual, label: f32-at-3000, dtype: f32, fill: {normal: [3000, 1]}}
        - {<<: *usual, label: f32-at-minus-30, dtype: f32, fill: {normal: [-30, 0.02]}}
        - {<<: *usual, label: f16-at-300, dtype: f16, fill: {normal: [300, 8]}}
        - {<<: *usual, label: bf16-at-6, dtype: bf16, fill: {normal: [6, 1]}}
      n: [37, 256, 1032]
cases:
  - {<<: [*magnitudes, *rms], name: rms_norm/magnitudes}
  - {<<: [*range, *rms], name: rms_norm/range}
  - {<<: [*padding, *rms], name: rms_norm/padding-rows}
  - <<: *rms
    name: rms_norm/large-weights
    about: x times weight overflows f16, though the result does not. Catches a weight applied in f16 before the division.
    dtype: f16
    matrix: {n: [37, 256]}
    inputs: {x: {shape: [4, $n], fill: {normal: [0, 3000]}}, weight: {shape: [$n], fill: {normal: [0, 200]}}}
    attrs: {}

  - {<<: [*magnitudes, *add], name: add_rms_norm/magnitudes}
  - {<<: [*range, *add], name: add_rms_norm/range}
  - {<<: [*padding, *add], name: add_rms_norm/padding-rows}
  - <<: *add
    name: add_rms_norm/unequal-terms
    about: The residual dwarfs x, or all but cancels it. Catches a norm of one term alone, and squares taken before the sum.
    matrix:
      terms: [{label: large-residual, x: normal, residual: {normal: [0, 300]}}, {label: cancelling, x: {normal: [40, 1]}, residual: {normal: [-40, 1]}}]
    inputs: {x: {shape: [4, 136], fill: $x}, residual: {shape: [4, 136], fill: $residual}, weight: {shape: [136]}}
    attrs: {}

  - {<<: [*magnitudes, *layer], name: layer_norm/magnitudes}
  - {<<: [*range, *layer], name: layer_norm/range}
  - {<<: [*padding, *layer], name: layer_norm/padding-rows}
  - {<<: [*shifted, *layer], name: layer_norm/far-from-zero}
  - <<: *layer
    name: layer_norm/constant-rows
    about: Every element is the same, so the result is the bias. Catches NaN from a variance that comes out negative.
    dtype: f32
    matrix: {value: [7.3, -21.7, 55.1], n: [24, 100]}
    inputs: {x: {shape: [2, $n], fill: {constant: $value}}, weight: {shape: [$n], fill: {uniform: [0.1, 0.5]}}, bias: *weight}
    attrs: {}

  - {<<: [*magnitudes, *drms], name: rms_norm_backward/magnitudes}
  - {<<: [*range, *drms], name: rms_norm_backward/range}
  - {<<: [*magnitudes, *dadd], name: add_rms_norm_backward/magnitudes}
  - {<<: [*range, *dadd], name: add_rms_norm_backward/range}
  - {<<: [*magnitudes, *dlayer], name: layer_norm_backward/magnitudes}
  - {<<: [*range, *dlayer], name: layer_norm_backward/range}
  - {<<: [*shifted, *dlayer], name: layer_norm_backward/far-from-zero}
  - &zero-weights
    <<: *drms
    name: rms_norm_backward/zero-weights
    about: Some weights are zero, and dy is large, as under loss scaling. Catches x recovered from the output by dividing by the weight.
    inputs:
      dy: {shape: [4, 72], fill: {normal: [300, 600]}}
      x: {shape: [4, 72], fill: {normal: [100, 200]}}
      weight: {shape: [72], fill: {choice: [0, 1, -2]}}
    attrs: {}
  - {<<: *zero-weights, name: layer_norm_backward/zero-weights, op: layer_norm_backward}
