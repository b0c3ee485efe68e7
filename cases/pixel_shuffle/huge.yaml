# The far strides are 2^30 + 64, whose multiples pass 2^31 and 2^32 though it fits 32 bits, and 2^32 + 64, which does not.
version: 1
define:
  - &huge {tier: huge, op: $op, dtype: [f16, f32], attrs: {factor: 2, order: $order}}
  - &directions [pixel_shuffle, pixel_unshuffle]
cases:
  - <<: *huge
    name: pixel_shuffle/far-offsets
    about: A small input has a huge stride or starting offset. Catches offsets that are computed in 32 bits.
    tags: [far_offsets]
    cross: pairwise
    matrix:
      op: *directions
      order: [crd, dcr]
      far:
        - {label: batch, shape: [5, 8, 2, 6], strides: [1073741888, 12, 6, 1], offset: 0}
        - {label: channels, shape: [1, 8, 2, 6], strides: [0, 1073741888, 6, 1], offset: 0}
        - {label: rows, shape: [1, 8, 6, 4], strides: [0, 4, 1073741888, 1], offset: 0}
        - {label: wide-stride, shape: [2, 8, 2, 6], strides: [4294967360, 12, 6, 1], offset: 0}
        - {label: start, shape: [2, 8, 2, 6], strides: null, offset: 4294967361}
    inputs: {x: {shape: $shape, strides: $strides, offset: $offset, fill: bits}}

  - <<: *huge
    name: pixel_shuffle/model
    about: Shuffles and unshuffles a super-resolution network's features for a 1080p frame, to reach the large-size paths.
    tags: [model]
    cross: pairwise
    matrix: {op: *directions, order: [crd, dcr], layout: [row, channels_last]}
    inputs: {x: {shape: [1, 64, 540, 960], layout: $layout, fill: bits}}

  - <<: *huge
    name: pixel_shuffle/past-2^31-elements
    about: The input has more than 2^31 elements. Catches 32-bit element indices.
    tags: [dense]
    dtype: u8
    matrix: {op: *directions}
    inputs: {x: {shape: [43, 12, 2048, 2048]}}
    attrs: {factor: 2}
