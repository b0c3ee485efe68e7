version: 1
define:
  - &max {op: max_pool, tags: [vision], dtype: f32, cross: pairwise}
  - &avg {op: avg_pool, tags: [vision], dtype: f32, cross: pairwise}
  - &both [false, true]
  - &formats [row, channels_last]
  # Mostly negative, so that padding with zeros wins a maximum.
  - &values {normal: [-2, 1]}
  - &ranks
    - {label: 1d, x: [2, 3, 12], size: [3], stride: [2], padding: [1], dilation: [2]}
    - {label: 2d, x: [2, 3, 8, 10], size: [3, 4], stride: [2, 3], padding: [1, 2], dilation: [2, 1]}
    - {label: 3d, x: [1, 2, 5, 6, 8], size: [2, 3, 4], stride: [2, 1, 3], padding: [0, 1, 2], dilation: [1, 2, 1]}
  - &windows
    - {label: identity, size: [1], stride: null, padding: null}
    - {label: subsampling, size: [1], stride: [2, 3], padding: null}
    - {label: 2x2, size: [2], stride: null, padding: null}
    - {label: 2x2-padded, size: [2], stride: [2], padding: [1]}
    - {label: 3x3-halving, size: [3], stride: [2], padding: [1]}
    - {label: 3x3-same, size: [3], stride: [1], padding: [1]}
    - {label: overhang-and-padding, size: [4, 5], stride: [3, 4], padding: [1, 2]}
    - {label: stride-over-window, size: [2, 3], stride: [5, 4], padding: [0, 1]}
    - {label: one-axis, size: [1, 5], stride: [1, 3], padding: [0, 2]}
    - {label: whole-image, size: [9, 10], stride: null, padding: null}
    - {label: larger-than-image, size: [13], stride: [1], padding: [6]}
  - &defaults
    about: By default the stride is the window, there is no padding, and a partial last window is dropped.
    tier: smoke
    inputs: {x: {shape: [2, 2, 7, 8], fill: *values}}
    attrs: {kernel_size: [2, 3]}
  - &channels
    about: Channels around each vector size, in both memory formats. Catches a dropped tail of channels.
    dtype: [f16, f32]
    matrix: {c: [1, 7, 8, 33, 64, 257], layout: *formats}
    inputs: {x: {shape: [2, $c, 5, 6], layout: $layout, fill: *values}}
    attrs: {kernel_size: [3], stride: [2], padding: [1]}
  - &extents
    about: Sizes past 65,535, a ragged image and large windows. Catches invalid grid sizes, a wrong halo between tiles and narrow tap counters.
    matrix:
      problem:
        - {x: [65539, 1, 2], size: [2], stride: null}
        - {x: [1, 65539, 1, 2], size: [1, 2], stride: null}
        - {x: [1, 1, 65541], size: [3], stride: [1]}
        - {x: [1, 2, 67, 131], size: [3], stride: [2]}
        - {x: [1, 3, 40, 41], size: [33], stride: [7]}
        - {x: [2, 5, 4, 7, 7], size: [4, 7, 7], stride: null}
    inputs: {x: {shape: $x, fill: *values}}
    attrs: {kernel_size: $size, stride: $stride}
  - &views
    about: Strided and misaligned inputs, and channels last over one and three axes. Catches ignored strides and assumed alignment.
    tags: [vision, strided]
    dtype: f16
    matrix:
      form:
        - {label: offset, x: {shape: [2, 8, 6, 8], offset: 1}}
        - {label: channels-last-offset, x: {shape: [2, 8, 6, 8], layout: channels_last, offset: 1}}
        - {label: some-channels, x: {shape: [2, 8, 6, 8], strides: [768, 1, 128, 16], offset: 8}}
        - {label: transposed, x: {shape: [2, 8, 6, 8], view: transposed}}
        - {label: padded, x: {shape: [2, 8, 6, 8], view: padded}}
        - {label: stepped, x: {shape: [2, 8, 6, 8], view: stepped}}
        - {label: broadcast, x: {shape: [2, 8, 6, 8], view: broadcast_first}}
        - {label: unit-axes, x: {shape: [1, 8, 1, 8], view: unit_odd}}
        - {label: 1d-channels-last, x: {shape: [2, 8, 11], view: transposed}}
        - {label: 3d-channels-last, x: {shape: [2, 8, 3, 4, 5], strides: [480, 1, 160, 40, 8]}}
    inputs: {x: $x}
    attrs: {kernel_size: [3], stride: [2], padding: [1]}
  - &overhang
    about: With ceil_mode, the only window may be larger than the image. Catches an output size that is rounded towards zero.
    matrix: {x: [[2, 3, 2], [2, 3, 2, 7]]}
    inputs: {x: {shape: $x, fill: *values}}
    attrs: {kernel_size: [3], stride: [2], ceil_mode: true}
  - &last_window
    about: With ceil_mode, a last window that would start past the input is dropped, with or without padding. Catches one that is kept.
    matrix:
      window: [{size: 1, step: 2, pad: 0}, {size: 2, step: 3, pad: 0}, {size: 3, step: 4, pad: 0}, {size: 2, step: 7, pad: 1}]
      x: [[2, 3, 12], [2, 3, 12, 13], [1, 2, 5, 12, 6]]
    inputs: {x: {shape: $x, fill: *values}}
    attrs: {kernel_size: [$size], stride: [$step], padding: [$pad], ceil_mode: true}
  - &empty
    about: A batch of no images. Catches a launch with an empty grid, and an early return with the input's shape.
    tags: [vision, empty]
    inputs: {x: {shape: [0, 3, 6, 8]}}
    attrs: {kernel_size: [2]}
cases:
  - <<: *max
    name: max_pool/basic
    about: One to three axes, with attributes that differ on each. Catches swapped axes or attributes, and padding with zeros.
    tier: smoke
    dtype: [f32, f16, bf16]
    matrix: {problem: *ranks, ceil_mode: *both}
    inputs: {x: {shape: $x, fill: *values}}
    attrs: {kernel_size: $size, stride: $stride, padding: $padding, dilation: $dilation, ceil_mode: $ceil_mode}

  - <<: *max
    name: max_pool/windows
    about: Windows at their edges. Catches a wrong output size, such as a last window that starts in the padding.
    matrix: {window: *windows, ceil_mode: *both, layout: *formats}
    inputs: {x: {shape: [2, 3, 9, 10], layout: $layout, fill: *values}}
    attrs: {kernel_size: $size, stride: $stride, padding: $padding, ceil_mode: $ceil_mode}

  - {<<: [*defaults, *max], name: max_pool/defaults}
  - {<<: [*channels, *max], name: max_pool/channels}
  - {<<: [*extents, *max], name: max_pool/extents}
  - {<<: [*views, *max], name: max_pool/views}
  - {<<: [*overhang, *max], name: max_pool/overhang}
  - {<<: [*last_window, *max], name: max_pool/last-window}
  - {<<: [*empty, *max], name: max_pool/empty}

  - <<: *avg
    name: avg_pool/basic
    about: One to three axes, with attributes that differ on each. Catches swapped axes or attributes, and a wrong divisor at a border.
    tier: smoke
    dtype: [f32, f16, bf16]
    matrix: {problem: *ranks, ceil_mode: *both, counts: *both}
    inputs: {x: {shape: $x, fill: *values}}
    attrs: {kernel_size: $size, stride: $stride, padding: $padding, ceil_mode: $ceil_mode, count_include_pad: $counts}

  - <<: *avg
    name: avg_pool/windows
    about: Windows at their edges. Catches a last window that starts in the padding, and a divisor that counts what hangs over the padding.
    matrix:
      window: *windows
      divisor: [{ceil_mode: false, counts: false}, {ceil_mode: true, counts: true}, {ceil_mode: true, counts: false}]
      layout: *formats
    inputs: {x: {shape: [2, 3, 9, 10], layout: $layout, fill: *values}}
    attrs: {kernel_size: $size, stride: $stride, padding: $padding, ceil_mode: $ceil_mode, count_include_pad: $counts}

  - {<<: [*defaults, *avg], name: avg_pool/defaults}
  - {<<: [*channels, *avg], name: avg_pool/channels}
  - {<<: [*extents, *avg], name: avg_pool/extents}
  - {<<: [*views, *avg], name: avg_pool/views}
  - {<<: [*overhang, *avg], name: avg_pool/overhang}
  - {<<: [*last_window, *avg], name: avg_pool/last-window}
  - {<<: [*empty, *avg], name: avg_pool/empty}
