# The far strides are 2^30 + 64, whose multiples pass 2^31 and 2^32 though it fits 32 bits, and 2^32 + 64, which does not.
version: 1
define:
  - &huge {tier: huge, dtype: [f16, f32]}
  - &far
    <<: *huge
    tags: [far_offsets]
    matrix:
      far:
        - {label: rows, x: {shape: [5, 40], strides: [1073741888, 1], fill: bits}, y: [5, 40]}
        - {label: columns, x: {shape: [40, 5], strides: [1, 1073741888], fill: bits}, y: [40, 5]}
        - {label: wide-stride, x: {shape: [2, 40], strides: [4294967360, 1], fill: bits}, y: [2, 40]}
        - {label: start, x: {shape: [5, 40], offset: 4294967361, fill: bits}, y: [5, 40]}
      dim: [0, 1]
cases:
  - <<: *far
    name: split/far-offsets
    about: A small input has a huge stride or starting offset. Catches offsets that are computed in 32 bits.
    op: split
    inputs: {x: $x}
    attrs: {dim: $dim, size: 2}

  - <<: *far
    name: cat/far-offsets
    about: A small input has a huge stride or starting offset. Catches offsets that are computed in 32 bits.
    op: cat
    inputs: {near: {shape: $y, fill: bits}, far: $x}
    attrs: {dim: $dim}

  - <<: *huge
    name: fusion/far-offsets
    about: A fused split's pieces start more than 2^31 and 2^32 elements into the input. Catches offsets that are computed in 32 bits.
    tags: [far_offsets, fusion]
    inputs: {x: {shape: [6, 40], strides: [1073741888, 1]}, w: {shape: [40, 8]}}
    graph:
      - {name: cut, op: split, inputs: [x], outputs: [a, b, c], attrs: {size: 2}}
      - {name: join, op: cat, inputs: [c, a, b], outputs: [y]}
      - {name: product, op: matmul, inputs: [c, w], outputs: [z]}
    outputs: [y, z]
    expect: {plan: {eliminated: [cut], kept: [join, product], needs: [split_into_cat, split_into_matmul]}}

  - <<: *huge
    name: split/model
    about: Splits a model-sized packed QKV projection, to reach the large-size paths.
    tags: [model]
    op: split
    inputs: {x: {shape: [4, 2048, 6144], fill: bits}}
    attrs: {dim: -1, sizes: [4096, 1024, 1024]}

  - <<: *huge
    name: cat/model
    about: Appends one token to a model-sized KV cache, to reach the large-size paths.
    tags: [model]
    op: cat
    inputs: {cache: {shape: [8, 8, 4095, 128], fill: bits}, token: {shape: [8, 8, 1, 128], fill: bits}}
    attrs: {dim: 2}

  - <<: *huge
    name: split/past-2^31-elements
    about: The input has more than 2^31 elements. Catches 32-bit element indices.
    tags: [dense]
    op: split
    dtype: u8
    inputs: {x: {shape: [32800, 65600]}}
    attrs: {dim: 1, sizes: [65, 65535]}

  - <<: *huge
    name: cat/past-2^31-elements
    about: Each input has fewer than 2^31 elements, but the output has more. Catches an index width chosen from the inputs alone.
    tags: [dense]
    op: cat
    dtype: u8
    inputs: {x: {shape: [32800, 32799]}, y: {shape: [32800, 32801]}}
    attrs: {dim: 1}
