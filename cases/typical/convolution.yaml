version: 1
define:
  - &floats [bf16, f16, f32]
  - &vision {about: Channels and rows that fill whole vectors., tags: [vision], dtype: *floats}
  - &biases [{label: given, bias: {shape: [$O]}}, {label: none, bias: null}]
  - &windows
    - {label: 3x3, kh: 3, kw: 3, padding: [1]}
    - {label: 3x3-valid, padding: [0]}
    - {label: 3x3-wide-padding, padding: [3, 2]}
    - {label: 1x1, kh: 1, kw: 1, padding: [0]}
    - {label: 1x1-padded, kh: 1, kw: 1}
    - {label: 2x2, kh: 2, kw: 2, padding: [0]}
    - {label: 4x4, kh: 4, kw: 4}
    - {label: 5x5, kh: 5, kw: 5, padding: [2]}
    - {label: 7x7, kh: 7, kw: 7, padding: [3]}
    - {label: 1x7, kh: 1, kw: 7, padding: [0, 3]}
    - {label: 3x1, kh: 3, kw: 1, padding: [1, 0]}
  - &strides [[1], [2], [1, 2], [3, 1]]
  - &dilations [[1], [2], [1, 3]]
  - &attrs {stride: $stride, padding: $padding, dilation: $dilation, groups: $groups}
  - &pools
    - {label: 3x3, kernel: [3], padding: [1]}
    - {label: 3x3-valid, padding: [0]}
    - {label: 2x2, kernel: [2], padding: [0]}
    - {label: 1x1, kernel: [1], padding: [0]}
    - {label: 5x5, kernel: [5], padding: [2]}
    - {label: 7x7, kernel: [7], padding: [0]}
  - &pool_options
    window: *pools
    stride: [[2], [1], [3]]
    ceil_mode: [false, true]
    rank: [{label: 4, shape: [$N, $C, $H, $W]}, {label: 3, shape: [$N, $C, $W]}, {label: 5, shape: [$N, $C, 7, $H, $W]}]
  - &images {N: 2, C: 16, H: 8, W: 16}
  - &shuffles
    r: [2, 3, 4, 8]
    order: [crd, dcr]
    rank:
      - {label: 4, shape: [$N, $deep, $high, $wide]}
      - {label: 3, shape: [$deep, $high, $wide]}
      - {label: 5, shape: [$N, 3, $deep, $high, $wide]}
cases:
  - <<: *vision
    name: conv/typical
    op: conv
    vary:
      sizes: {N: 2, Cg: 16, Og: 32, H: 8, W: 16, C: Cg * groups, O: Og * groups}
      options: {window: *windows, stride: *strides, dilation: *dilations, groups: [1, 2, 3], bias: *biases}
    inputs: {x: {shape: [$N, $C, $H, $W]}, weight: {shape: [$O, $Cg, $kh, $kw]}, bias: $bias}
    attrs: *attrs

  - <<: *vision
    name: conv/typical-depthwise
    op: conv
    vary:
      sizes: {N: 2, groups: 32, H: 8, W: 16, O: groups * multiplier}
      options: {window: *windows, stride: *strides, dilation: *dilations, multiplier: [1, 2], bias: *biases}
    inputs: {x: {shape: [$N, $groups, $H, $W]}, weight: {shape: [$O, 1, $kh, $kw]}, bias: $bias}
    attrs: *attrs

  - <<: *vision
    name: conv/typical-1d
    op: conv
    vary:
      sizes: {N: 2, C: 16, O: 16, W: 64, groups: C if depthwise else 1, Cg: C // groups, outputs: C if depthwise else O}
      options: &line_options
        k: [3, 1, 4, 7, 31]
        stride: [[1], [2], [5]]
        padding: [[1], [0], [3]]
        dilation: [[1], [3]]
        depthwise: [0, 1]
        bias: [{label: given, bias: {shape: [$outputs]}}, {label: none, bias: null}]
    inputs: {x: {shape: [$N, $C, $W]}, weight: {shape: [$outputs, $Cg, $k]}, bias: $bias}
    attrs: *attrs

  - <<: *vision
    name: conv/typical-3d
    op: conv
    vary:
      sizes: {N: 2, Cg: 16, Og: 8, depth: 4, C: Cg * groups, O: Og * groups}
      options:
        window: [{label: 3x3x3, kd: 3, k: 3, padding: [1]}, {label: 1x3x3, kd: 1, padding: [0, 1, 1]}, {label: 3x1x1, k: 1, padding: [1, 0, 0]}]
        stride: [[1], [2], [1, 2, 2]]
        dilation: [[1], [2, 1, 1]]
        groups: [1, 2]
        bias: *biases
    inputs: {x: {shape: [$N, $C, $depth, 4, 8]}, weight: {shape: [$O, $Cg, $kd, $k, $k]}, bias: $bias}
    attrs: *attrs

  - <<: *vision
    name: conv_transpose/typical
    op: conv_transpose
    vary:
      sizes: {N: 2, Cg: 16, Og: 16, H: 4, W: 8, C: Cg * groups, O: Og * groups}
      options:
        window: *windows
        stride: [[2], [1], [1, 2], [3]]
        dilation: *dilations
        extra: [[0], [1], [0, 1]]
        groups: [1, 2, 3]
        bias: *biases
    inputs: {x: {shape: [$N, $C, $H, $W]}, weight: {shape: [$C, $Og, $kh, $kw]}, bias: $bias}
    attrs: {<<: *attrs, output_padding: $extra}

  - <<: *vision
    name: conv_transpose/typical-1d
    op: conv_transpose
    vary:
      sizes: {N: 2, C: 16, O: 16, W: 32, groups: C if depthwise else 1, Og: 1 if depthwise else O, outputs: Og * groups}
      options: *line_options
    inputs: {x: {shape: [$N, $C, $W]}, weight: {shape: [$C, $Og, $k]}, bias: $bias}
    attrs: *attrs

  - <<: *vision
    name: max_pool/typical
    op: max_pool
    vary: {sizes: *images, options: {<<: *pool_options, dilation: [[1], [2]]}, masked: x}
    inputs: {x: {shape: $shape}}
    attrs: {kernel_size: $kernel, stride: $stride, padding: $padding, dilation: $dilation, ceil_mode: $ceil_mode}

  - <<: *vision
    name: avg_pool/typical
    op: avg_pool
    vary: {sizes: *images, options: {<<: *pool_options, counts_padding: [true, false]}}
    inputs: {x: {shape: $shape}}
    attrs: {kernel_size: $kernel, stride: $stride, padding: $padding, count_include_pad: $counts_padding, ceil_mode: $ceil_mode}

  - <<: *vision
    name: pixel_shuffle/typical
    op: pixel_shuffle
    dtype: &moved [f16, f32, u8]
    vary: {sizes: {N: 2, C: 8, H: 8, W: 16, deep: C * r * r, high: H, wide: W}, options: *shuffles}
    inputs: {x: {shape: $shape}}
    attrs: {factor: $r, order: $order}

  - <<: *vision
    name: pixel_unshuffle/typical
    op: pixel_unshuffle
    dtype: *moved
    vary: {sizes: {N: 2, C: 8, H: 8, W: 16, deep: C, high: H * r, wide: W * r}, options: *shuffles}
    inputs: {x: {shape: $shape}}
    attrs: {factor: $r, order: $order}

inconclusive:
  - conv/typical-1d@dtype=bf16,N=1,C=1048640,O=1,W=1
  - conv/typical-1d@dtype=f16,N=1,C=8388736,O=1,W=1
  - conv_transpose/typical-1d@dtype=bf16,N=1,C=1048640,O=1,W=1
  - conv_transpose/typical-1d@dtype=f16,N=1,C=8388736,O=1,W=1
