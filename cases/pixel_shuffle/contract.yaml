# The shuffles: known answers, the same as a graph, and invalid calls.
version: 1
define:
  - &small {tier: smoke, dtype: [f16, f32]}
  - &decomposed
    <<: *small
    graph:
      - {name: unfold, op: reshape, inputs: [x], outputs: [blocks], attrs: {shape: $unfolded}}
      - {name: move, op: permute, inputs: [blocks], outputs: [moved], attrs: {dims: $dims}}
      - {name: fold, op: reshape, inputs: [moved], outputs: [y], attrs: {shape: $folded}}
    outputs: [y]
cases:
  - <<: *small
    name: pixel_shuffle/known
    about: Known answer. Eight 1x1 channels become two 2x2 channels, in CRD and in DCR order.
    op: pixel_shuffle
    matrix:
      order: [{label: default, order: null, y: [0, 1, 2, 3, 4, 5, 6, 7]},
              {label: dcr, order: dcr, y: [0, 2, 4, 6, 1, 3, 5, 7]}]
    inputs: {x: {shape: [8, 1, 1], fill: index}}
    attrs: {factor: 2, order: $order}
    expect: {outputs: [{shape: [2, 2, 2], values: $y}]}

  - <<: *small
    name: pixel_unshuffle/known
    about: Known answer. Two 2x2 channels become eight 1x1 channels, in CRD and in DCR order.
    op: pixel_unshuffle
    matrix:
      order: [{label: default, order: null, y: [0, 1, 2, 3, 4, 5, 6, 7]},
              {label: dcr, order: dcr, y: [0, 4, 1, 5, 2, 6, 3, 7]}]
    inputs: {x: {shape: [2, 2, 2], fill: index}}
    attrs: {factor: 2, order: $order}
    expect: {outputs: [{shape: [8, 1, 1], values: $y}]}

  - <<: *decomposed
    name: pixel_shuffle/decomposed
    about: A pixel shuffle by 3, written as reshape, permute and reshape. Catches a wrong 6-D permute, or a wrong fusion of the three.
    matrix:
      order:
        - {label: crd, unfolded: [5, 2, 3, 3, 4, 7], dims: [0, 1, 4, 2, 5, 3], folded: [5, 2, 12, 21]}
        - {label: dcr, unfolded: [5, 3, 3, 2, 4, 7], dims: [0, 3, 4, 1, 5, 2], folded: [5, 2, 12, 21]}
      layout: [row, channels_last]
    inputs: {x: {shape: [5, 18, 4, 7], layout: $layout, fill: bits}}

  - <<: *decomposed
    name: pixel_unshuffle/decomposed
    about: A pixel unshuffle by 3, written as reshape, permute and reshape. Catches a wrong 6-D permute, or a wrong fusion of the three.
    matrix:
      order:
        - {label: crd, unfolded: [5, 2, 4, 3, 7, 3], dims: [0, 1, 3, 5, 2, 4], folded: [5, 18, 4, 7]}
        - {label: dcr, unfolded: [5, 2, 4, 3, 7, 3], dims: [0, 3, 5, 1, 2, 4], folded: [5, 18, 4, 7]}
      layout: [row, channels_last]
    inputs: {x: {shape: [5, 2, 12, 21], layout: $layout, fill: bits}}

  - <<: *small
    name: pixel_shuffle/invalid
    about: The rank, the factor or the channel count is invalid, so the backend must reject the call.
    tags: [invalid]
    op: pixel_shuffle
    matrix:
      fault:
        - {label: rank-2, x: [4, 4], r: 2}
        - {label: rank-1, x: [4], r: 1}
        - {label: factor-0, x: [1, 4, 2, 2], r: 0}
        - {label: negative-factor, x: [1, 4, 2, 2], r: -2}
        - {label: channels-divide-by-r-only, x: [1, 6, 2, 2], r: 2}
        - {label: too-few-channels, x: [1, 3, 2, 2], r: 3}
        - {label: channels-of-an-empty-batch, x: [0, 5, 2, 2], r: 2}
        - {label: square-wraps-32-bits, x: [1, 4, 2, 2], r: 65536}
        - {label: square-overflows, x: [1, 4, 2, 2], r: 4294967296}
        - {label: factor-wraps-to-2, x: [1, 4, 2, 2], r: 4294967298}
        - {label: square-overflows-with-no-channels, x: [1, 0, 1, 1], r: 4294967296}
    inputs: {x: {shape: $x}}
    attrs: {factor: $r}
    expect: {error: true}

  - <<: *small
    name: pixel_unshuffle/invalid
    about: The rank, the factor or the image size is invalid, so the backend must reject the call.
    tags: [invalid]
    op: pixel_unshuffle
    matrix:
      fault:
        - {label: rank-2, x: [4, 4], r: 2}
        - {label: factor-0, x: [1, 1, 4, 4], r: 0}
        - {label: negative-factor, x: [1, 1, 4, 4], r: -2}
        - {label: height, x: [1, 2, 5, 4], r: 2}
        - {label: width, x: [1, 2, 6, 4], r: 3}
        - {label: width-of-an-empty-batch, x: [0, 2, 4, 5], r: 2}
        - {label: factor-wraps-to-2, x: [1, 1, 4, 4], r: 4294967298}
        - {label: square-overflows, x: [1, 1, 0, 0], r: 4294967296}
    inputs: {x: {shape: $x}}
    attrs: {factor: $r}
    expect: {error: true}
