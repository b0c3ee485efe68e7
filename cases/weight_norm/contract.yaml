# weight_norm: answers that can be worked out by hand, and invalid calls.
version: 1
define:
  - &small {op: weight_norm, tier: smoke, dtype: [f16, bf16, f32]}
cases:
  - <<: *small
    name: weight_norm/known
    about: Known answer. The rows of v are (3, 4) and (-6, 8), with norms 5 and 10.
    inputs:
      v: {shape: [2, 2], values: [[3, 4], [-6, 8]]}
      g: {shape: [2, 1], values: [10, 2.5]}
    expect: {outputs: [{shape: [2, 2], values: [[6, 8], [-1.5, 2]]}]}

  - <<: *small
    name: weight_norm/known-full-gain
    about: Known answer. g has one gain per element and broadcasts. Catches a kernel that reads only one gain per row.
    inputs:
      v: {shape: [2, 2], fill: {constant: 1}}
      g: {shape: [2, 2], values: [[1, 2], [3, 4]]}
    attrs: {g_rule: broadcast}
    expect: {outputs: [{shape: [2, 2], values: [0.70710678, 1.41421356, 2.12132034, 2.82842712]}]}

  - <<: *small
    name: weight_norm/known-norm-past-f16
    about: Known answer. The norm, 84853, overflows f16, though the result does not. PyTorch 2.10 gives 0.
    matrix: {kept: [{dim: 1, v: [1, 1, 2]}, {dim: 0, v: [1, 1, 2]}, {dim: 2, v: [2, 1, 1]}]}
    inputs:
      v: {shape: $v, fill: {constant: 60000}}
      g: {shape: [1, 1, 1], values: [1]}
    attrs: {dim: $dim}
    expect: {outputs: [{shape: $v, values: [0.70710678, 0.70710678]}]}

  - <<: *small
    name: weight_norm/invalid
    about: The shape of g or the axis is invalid for v, so the backend must reject the call.
    tags: [invalid]
    matrix:
      fault:
        - {label: full-gain, v: [2, 2], g: [2, 2], attrs: {dim: 0}}
        - {label: full-gain-last-axis, v: [3, 4], g: [3, 4], attrs: {dim: 1}}
        - {label: too-few-gains, v: [4, 6], g: [3, 1], attrs: {dim: 0}}
        - {label: too-many-gains, v: [4, 6], g: [5, 1], attrs: {dim: 0}}
        - {label: too-few-flat-gains, v: [4, 6], g: [5], attrs: {dim: -1}}
        - {label: too-many-flat-gains, v: [4, 6], g: [8], attrs: {dim: 0}}
        - {label: gains-of-another-axis, v: [4, 6], g: [1, 6], attrs: {dim: 0}}
        - {label: one-gain-for-many-slices, v: [4, 6], g: [1, 1], attrs: {dim: 0}}
        - {label: many-gains-for-one-norm, v: [4, 6], g: [5], attrs: {dim: all}}
        - {label: gain-does-not-broadcast, v: [4, 6], g: [4], attrs: {dim: 0, g_rule: broadcast}}
        - {label: gain-divides-but-does-not-broadcast, v: [4, 6], g: [2, 6], attrs: {dim: 1, g_rule: broadcast}}
        - {label: axis-too-high, v: [4, 4], g: [4], attrs: {dim: 2}}
        - {label: axis-too-low, v: [4, 4], g: [4], attrs: {dim: -3}}
    inputs: {v: {shape: $v}, g: {shape: $g}}
    attrs: $attrs
    expect: {error: true}
