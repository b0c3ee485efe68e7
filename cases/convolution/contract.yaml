version: 1
define:
  - &invalid {tags: [vision, invalid], tier: smoke, dtype: f32, attrs: $attrs, expect: {error: true}}
  - &products
    <<: *invalid
    about: Operands that do not fit each other, and attributes out of range or of the wrong length, must be rejected.
    matrix:
      flaw:
        - {label: weight-rank, w: [6, 6, 3], bias: null, attrs: {}}
        - {label: channels, w: [4, 4, 3, 3], bias: null, attrs: {}}
        - {label: bias-length, w: [6, 6, 3, 3], bias: {shape: [5]}, attrs: {}}
        - {label: bias-rank, w: [6, 6, 3, 3], bias: {shape: [6, 2]}, attrs: {}}
        - {label: no-groups, w: [6, 6, 3, 3], bias: null, attrs: {groups: 0}}
        - {label: groups-do-not-divide, w: [6, 1, 3, 3], bias: null, attrs: {groups: 4}}
        - {label: zero-stride, w: [6, 6, 3, 3], bias: null, attrs: {stride: [1, 0]}}
        - {label: zero-dilation, w: [6, 6, 3, 3], bias: null, attrs: {dilation: [0]}}
        - {label: negative-padding, w: [6, 6, 3, 3], bias: null, attrs: {padding: [-1]}}
        - {label: three-strides, w: [6, 6, 3, 3], bias: null, attrs: {stride: [1, 1, 1]}}
        - {label: three-paddings, w: [6, 6, 3, 3], bias: null, attrs: {padding: [1, 1, 1]}}
        - {label: three-dilations, w: [6, 6, 3, 3], bias: null, attrs: {dilation: [1, 1, 1]}}
    inputs: {x: {shape: [2, 6, 7, 8]}, weight: {shape: $w}, bias: $bias}
  - &pools
    <<: *invalid
    about: A window that does not fit, padding over half of it, and attributes out of range or of the wrong length must be rejected.
    matrix:
      flaw:
        - {label: empty-window, attrs: {kernel_size: [2, 0], stride: [1]}}
        - {label: window-too-large, attrs: {kernel_size: [8, 2]}}
        - {label: three-sizes, attrs: {kernel_size: [2, 2, 2], stride: [1]}}
        - {label: zero-stride, attrs: {kernel_size: [2], stride: [0]}}
        - {label: three-strides, attrs: {kernel_size: [2], stride: [1, 1, 1]}}
        - {label: negative-padding, attrs: {kernel_size: [2], padding: [-1]}}
        - {label: padding-over-half, attrs: {kernel_size: [3], padding: [1, 2]}}
        - {label: three-paddings, attrs: {kernel_size: [2], padding: [1, 1, 1]}}
    inputs: {x: {shape: [2, 3, 7, 8]}}
cases:
  - {<<: *products, name: conv/invalid, op: conv}
  - {<<: *products, name: conv_transpose/invalid, op: conv_transpose}
  - {<<: *pools, name: max_pool/invalid, op: max_pool}
  - {<<: *pools, name: avg_pool/invalid, op: avg_pool}

  - <<: *invalid
    name: conv/invalid-window
    about: A window that spans more than the padded input, and groups that do not divide the outputs, must be rejected.
    op: conv
    matrix:
      flaw:
        - {label: too-large, w: [4, 6, 10, 3], attrs: {padding: [1], stride: [2]}}
        - {label: too-dilated, w: [4, 6, 3, 3], attrs: {dilation: [1, 4]}}
        - {label: outputs-in-groups, w: [5, 3, 3, 3], attrs: {groups: 2}}
    inputs: {x: {shape: [2, 6, 7, 8]}, weight: {shape: $w}}

  - <<: *invalid
    name: conv_transpose/invalid-output
    about: Output padding that is negative or reaches the stride, and padding that cuts more than there is, must be rejected.
    op: conv_transpose
    matrix:
      flaw:
        - {label: output-padding-at-stride, attrs: {stride: [2], output_padding: [1, 2]}}
        - {label: negative-output-padding, attrs: {output_padding: [-1]}}
        - {label: three-output-paddings, attrs: {stride: [2], output_padding: [1, 1, 1]}}
        - {label: nothing-left, attrs: {padding: [5, 0]}}
    inputs: {x: {shape: [2, 6, 7, 8]}, weight: {shape: [6, 4, 3, 3]}}

  - <<: *invalid
    name: max_pool/invalid-dilation
    about: A dilation that is zero, of the wrong length, or spreads the window past the input must be rejected.
    op: max_pool
    matrix: {dilation: [[0], [1, 1, 1], [1, 4]]}
    inputs: {x: {shape: [2, 3, 7, 8]}}
    attrs: {kernel_size: [3], dilation: $dilation}
