version: 1
define:
  - &quantize {op: quantize, dtype: [f32, bf16, f16], cross: pairwise, tags: [fp8], attrs: $attrs}
  - &tensor {label: tensor, attrs: {dtype: f8e4m3, block: [-1, -1]}}
  - &token {label: token, attrs: {dtype: f8e4m3, block: [1, -1]}}
  - &token_s8 {label: token-s8, attrs: {dtype: s8, block: [1, -1]}}
  - &group {label: group, attrs: {dtype: f8e4m3, block: [1, 128]}}
  - &group_e5m2 {label: group-e5m2, attrs: {dtype: f8e5m2, block: [1, 64]}}
  - &tile {label: tile, attrs: {dtype: f8e4m3fnuz, block: [128, 128]}}
cases:
  - <<: *quantize
    name: quantize/zero-blocks
    about: Rows and groups of zeros among others. They need zero codes and a finite scale. Catches NaN from 0 / 0.
    tier: smoke
    dtype: [f32, f16]
    matrix: {scheme: [*token, *token_s8, *group]}
    inputs:
      x: {shape: [4, 300], overwrite: [{at: [1], fill: {choice: [0, -0.0]}}, {at: [2, [128, 256]], fill: {constant: 0}}]}

  - <<: *quantize
    name: quantize/all-zero
    about: The whole tensor is zero, as in a padded batch. Catches NaN from 0 / 0, or from 0 times an infinite reciprocal.
    dtype: bf16
    matrix: {scheme: [*tensor, *tile]}
    inputs: {x: {shape: [3, 256], fill: {constant: 0}}}

  - <<: *quantize
    name: quantize/magnitudes
    about: >-
      Values of one sign, large or small ones, and equal ones. Catches a maximum without abs or with a wrong start, a scale or its
      reciprocal held in f16, and a largest code that rounds up to NaN or wraps.
    matrix:
      values:
        - {label: negative, fill: {uniform: [-8, -1]}}
        - {label: large, fill: {normal: [0, 20000]}}
        - {label: small, fill: {normal: [0, 0.002]}}
        - {label: equal, fill: {choice: [-0.7, 0.7]}}
      scheme: [*tensor, *token, *token_s8, *group_e5m2]
    inputs: {x: {shape: [9, 320], fill: $fill}}

  - <<: *quantize
    name: quantize/hard-rows
    about: Zero and negative rows, among long or many rows. Catches a kernel for one of those that lacks the others' guards.
    dtype: [bf16, f16]
    matrix: {x: [[3, 8200], [520, 32]], scheme: [*token, *token_s8, *group]}
    inputs: {x: {shape: $x, overwrite: [{at: [0], fill: {uniform: [-8, -1]}}, {at: [-1], fill: {constant: 0}}]}}

  - <<: *quantize
    name: quantize/outlier
    about: One element sets the scale, and leaves the others subnormal or zero codes. Catches a maximum that misses an element.
    dtype: [f32, bf16]
    matrix:
      outlier: [{at: [0, 0], value: 3000}, {at: [-1, -1], value: -3000}, {at: [2, 1151], value: -60}]
      scheme: [*tensor, *token, *tile]
    inputs: {x: {shape: [5, 2052], overwrite: {at: $at, fill: {constant: $value}}}}

  - <<: *quantize
    name: quantize/beyond-f16
    about: Values that f16 cannot hold. Catches a maximum or a product that passes through f16.
    dtype: [f32, bf16]
    matrix: {scheme: [*token, *group]}
    inputs: {x: {shape: [3, 256], fill: {normal: [0, 1e30]}}}

  - <<: *quantize
    name: quantize/tiny
    about: Tiny values still get the scale max abs / largest. Some libraries put a floor under it, which turns them all to zero.
    tags: [fp8, convention, scale_floor]
    matrix:
      values: [{dtype: f32, deviation: 1e-20}, {dtype: bf16, deviation: 1e-7}]
      scheme: [*token, *group]
    dtype: $dtype
    inputs: {x: {shape: [3, 256], fill: {normal: [0, $deviation]}}}

  - <<: *quantize
    name: quantize/int4
    about: Symmetric 4-bit codes, from -7 to 7 and two to a byte. Catches swapped halves, and a sign that spills into its neighbour.
    tags: [int4]
    dtype: [f32, f16]
    matrix: {block: [[1, 32], [1, -1], [3, 1]]}
    inputs: {x: {shape: [7, 138]}}
    attrs: {dtype: s4, block: $block}
