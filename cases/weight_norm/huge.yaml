# The far strides are 2^30 + 64, whose multiples pass 2^31 and 2^32 though it fits 32 bits, and 2^32 + 64, which does not.
version: 1
define:
  - &huge {op: weight_norm, tier: huge, dtype: [f16, bf16, f32], attrs: {dim: $dim}}
cases:
  - <<: *huge
    name: weight_norm/far-offsets
    about: A small input has a huge stride or starting offset. Catches offsets that are computed in 32 bits.
    tags: [far_offsets]
    dtype: [f16, f32]
    matrix:
      far:
        - {label: between-slices, v: {shape: [5, 40], strides: [1073741888, 1]}, g: {shape: [5]}, dim: 0}
        - {label: within-a-slice, v: {shape: [5, 40], strides: [1073741888, 1]}, g: {shape: [40]}, dim: 1}
        - {label: last-axis, v: {shape: [40, 5], strides: [1, 1073741888]}, g: {shape: [40]}, dim: 0}
        - {label: wide-stride, v: {shape: [2, 40], strides: [4294967360, 1]}, g: {shape: [2]}, dim: 0}
        - {label: gains, v: {shape: [5, 40]}, g: {shape: [5], strides: [1073741888]}, dim: 0}
        - {label: start, v: {shape: [5, 40], offset: 4294967361}, g: {shape: [5]}, dim: 0}
    inputs: {v: $v, g: $g}

  - <<: *huge
    name: weight_norm/model
    about: Model-sized weights of an embedding, a linear layer and 1-D convolutions, to reach the large-size paths.
    tags: [model]
    matrix:
      layer:
        - {label: embedding, v: [32000, 1024], g: [32000, 1], dim: 0}
        - {label: linear, v: [4096, 11008], g: [1, 11008], dim: 1}
        - {label: vocoder, v: [512, 512, 11], g: [512, 1, 1], dim: 0}
        - {label: positional, v: [1024, 64, 128], g: [1, 1, 128], dim: 2}
        - {label: one-norm, v: [1024, 1024], g: [], dim: all}
    inputs: {v: {shape: $v}, g: {shape: $g}}

  - <<: *huge
    name: weight_norm/past-2^31-elements
    about: v has more than 2^31 elements. Catches 32-bit element indices.
    tags: [dense]
    dtype: f16
    inputs: {v: {shape: [524500, 4096]}, g: {shape: [524500, 1]}}
    attrs: {}
