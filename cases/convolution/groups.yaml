# Depthwise and grouped layers have kernels of their own, which are written for the usual window and attributes.
version: 1
define:
  - &windows
    - {label: 1x1, r: 1, s: 1, stride: null, padding: null, dilation: null}
    - {label: 3x3-same, r: 3, s: 3, stride: null, padding: [1], dilation: null}
    - {label: 3x3-unpadded, r: 3, s: 3, stride: null, padding: null, dilation: null}
    - {label: 3x3-dilated, r: 3, s: 3, stride: null, padding: [2], dilation: [2]}
    - {label: 3x3-dilated-across, r: 3, s: 3, stride: null, padding: [1], dilation: [1, 2]}
    - {label: 3x3-padded-down, r: 3, s: 3, stride: null, padding: [1, 0], dilation: null}
    - {label: 3x3-strided-across, r: 3, s: 3, stride: [1, 2], padding: [1], dilation: null}
    - {label: 5x5-strided-and-dilated, r: 5, s: 5, stride: [2], padding: [4], dilation: [2]}
    - {label: 3x5, r: 3, s: 5, stride: null, padding: [1, 2], dilation: null}
    - {label: 1x7, r: 1, s: 7, stride: null, padding: [0, 3], dilation: null}
  # Small integers add exactly even in 16 bits.
  - &types [{label: f32, type: f32, fill: normal}, {label: f16, type: f16, fill: {exact: 3}}]
  - &formats [row, channels_last]
  - &depthwise {label: depthwise, w: [8, 1, $r, $s], o: 8, groups: 8}
  - &halves {label: halves, w: [8, 4, $r, $s], o: 8, groups: 2}
  - &grouped
    about: Depthwise and grouped layers with one unusual attribute. Catches a kernel that ignores it, or takes one axis's value for both.
    tags: [vision]
    dtype: $type
    cross: pairwise
    inputs:
      x: {shape: [2, 8, 7, 9], layout: $layout, fill: $fill}
      weight: {shape: $w, layout: $layout, fill: $fill}
      bias: {shape: [$o], fill: $fill}
    attrs: {stride: $stride, padding: $padding, dilation: $dilation, groups: $groups}
  - &ranks
    about: Depthwise layers over one and three axes, with attributes that differ on each. Catches a kernel that ignores or swaps them.
    tags: [vision]
    dtype: f32
    matrix:
      problem:
        - {label: 1d-dilated, x: [2, 8, 19], w: [8, 1, 4], attrs: {padding: [3], dilation: [2], groups: 8}}
        - {label: 1d-strided, x: [2, 8, 19], w: [8, 1, 4], attrs: {padding: [3], stride: [2], groups: 8}}
        - {label: 3d, x: [2, 8, 4, 5, 6], w: [8, 1, 3, 3, 3], attrs: {stride: [2, 1, 1], padding: [0, 2, 1], dilation: [1, 2, 1], groups: 8}}
    inputs: {x: {shape: $x}, weight: {shape: $w}}
    attrs: $attrs
cases:
  - <<: *grouped
    name: conv/grouped-windows
    op: conv
    matrix:
      window: *windows
      channels: [*depthwise, *halves, {label: doubling, w: [16, 1, $r, $s], o: 16, groups: 8}]
      values: *types
      layout: *formats
  - {<<: *ranks, name: conv/depthwise-ranks, op: conv}

  - <<: *grouped
    name: conv_transpose/grouped-windows
    op: conv_transpose
    matrix: {window: *windows, channels: [*depthwise, *halves], values: *types, layout: *formats}
  - {<<: *ranks, name: conv_transpose/depthwise-ranks, op: conv_transpose}
