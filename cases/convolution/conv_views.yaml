# With as many channels in as out, one set of operands suits both conv and conv_transpose.
version: 1
define:
  - &x {shape: [2, 8, 6, 8]}
  - &w {shape: [8, 8, 3, 2]}
  - &b {shape: [8]}
  - &views
    about: Each input alone is strided, misaligned or in the other memory format. Catches a format that is inferred from the wrong operand.
    tags: [vision, strided]
    dtype: f32
    matrix:
      operand:
        - {label: x-channels-last, x: {<<: *x, layout: channels_last}, w: *w, b: *b}
        - {label: x-channels-last-offset, x: {<<: *x, layout: channels_last, offset: 1}, w: {<<: *w, layout: channels_last}, b: *b}
        - {label: x-some-channels, x: {<<: *x, strides: [768, 1, 128, 16], offset: 8}, w: *w, b: *b}
        - {label: x-offset, x: {<<: *x, offset: 1}, w: *w, b: *b}
        - {label: x-transposed, x: {<<: *x, view: transposed}, w: *w, b: *b}
        - {label: x-padded, x: {<<: *x, view: padded}, w: *w, b: *b}
        - {label: x-broadcast, x: {<<: *x, view: broadcast_first}, w: *w, b: *b}
        - {label: x-unit-axes, x: {shape: [1, 8, 1, 8], view: unit_odd}, w: *w, b: *b}
        - {label: weight-channels-last, x: *x, w: {<<: *w, layout: channels_last}, b: *b}
        - {label: weight-1x1-channels-last, x: *x, w: {shape: [8, 8, 1, 1], layout: channels_last}, b: *b}
        - {label: weight-offset, x: *x, w: {<<: *w, offset: 1}, b: *b}
        - {label: weight-reversed, x: *x, w: {<<: *w, view: reversed}, b: *b}
        - {label: weight-padded, x: *x, w: {<<: *w, view: padded}, b: *b}
        - {label: bias-offset, x: *x, w: *w, b: {<<: *b, offset: 1}}
        - {label: bias-stepped, x: *x, w: *w, b: {<<: *b, view: stepped}}
        - {label: 1d-channels-last, x: {shape: [2, 8, 11], view: transposed}, w: {shape: [8, 8, 3]}, b: *b}
        - label: 3d-channels-last
          x: {shape: [2, 8, 3, 4, 5], strides: [480, 1, 160, 40, 8]}
          w: {shape: [8, 8, 2, 3, 2], strides: [96, 1, 48, 16, 8]}
          b: *b
    inputs: {x: $x, weight: $w, bias: $b}
    attrs: {stride: [3], padding: [1]}
  - &misaligned
    about: 16-bit operands that suit tensor cores, but for one's address. Catches vector loads that assume alignment.
    tags: [vision, strided]
    dtype: f16
    matrix: {offsets: [{x: 1, w: 0, b: 0}, {x: 0, w: 1, b: 0}, {x: 0, w: 0, b: 1}, {x: 4, w: 0, b: 0}]}
    inputs:
      x: {<<: *x, layout: channels_last, offset: $x, fill: {exact: 3}}
      weight: {<<: *w, layout: channels_last, offset: $w, fill: {exact: 3}}
      bias: {<<: *b, offset: $b, fill: {exact: 9}}
    attrs: {stride: [3], padding: [1]}
  - &empty
    about: A batch of no images. Catches a launch with an empty grid, and an early return with the input's shape.
    tags: [vision, empty]
    dtype: f32
    inputs: {x: {shape: [0, 8, 6, 8]}, weight: *w, bias: *b}
cases:
  - {<<: *views, name: conv/views, op: conv}
  - {<<: *misaligned, name: conv/misaligned, op: conv}
  - {<<: *empty, name: conv/empty, op: conv}
  - {<<: *views, name: conv_transpose/views, op: conv_transpose}
  - {<<: *misaligned, name: conv_transpose/misaligned, op: conv_transpose}
  - {<<: *empty, name: conv_transpose/empty, op: conv_transpose}
