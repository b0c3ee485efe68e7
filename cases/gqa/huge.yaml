# The far strides are 2^30 + 64, whose multiples pass 2^31 and 2^32 though it fits 32 bits, and 2^32 + 64, which does not.
version: 1
define:
  - &huge {tier: huge, dtype: [f16, bf16, f32]}
  - &far {<<: *huge, tags: [far_offsets], dtype: [f16, f32], about: 'A small input has a huge stride or starting offset. Catches offsets that are computed in 32 bits.'}
  - &near {shape: [5, 5, 5, 8]}
cases:
  - <<: *far
    name: matmul/far-offsets
    op: matmul
    matrix:
      far:
        - {label: batch, far: {shape: [5, 5, 5], strides: [1073741888, 5, 1]}}
        - {label: rows, far: {shape: [5, 5], strides: [1073741888, 1]}}
        - {label: columns, far: {shape: [5, 5], strides: [1, 1073741888]}}
        - {label: wide-stride, far: {shape: [2, 5, 5], strides: [4294967360, 5, 1]}}
        - {label: start, far: {shape: [5, 5], offset: 4294967361}}
      operand: [{label: a, a: $far, b: {shape: [5, 33]}}, {label: b, a: {shape: [33, 5]}, b: $far}]
    inputs: {a: $a, b: $b}

  - <<: *far
    name: attention/far-offsets
    op: attention
    matrix:
      far:
        - {label: batch, strides: [1073741888, 40, 8, 1], offset: 0}
        - {label: heads, strides: [40, 1073741888, 8, 1], offset: 0}
        - {label: rows, strides: [40, 8, 1073741888, 1], offset: 0}
        - {label: start, strides: null, offset: 4294967361}
      operand:
        - {label: q, q: &placed {<<: *near, strides: $strides, offset: $offset}, k: *near, v: *near, mask: null}
        - {label: k, q: *near, k: *placed, v: *near, mask: null}
        - {label: v, q: *near, k: *near, v: *placed, mask: null}
        - {label: mask, q: *near, k: *near, v: *near, mask: {<<: *placed, shape: [5, 5, 5, 5]}}
    inputs: {q: $q, k: $k, v: $v, mask: $mask}

  - <<: *huge
    name: matmul/model
    about: Model-sized products, from a feed-forward layer in prefill and decode, K = 65,536 and GQA scores, to reach the large-size paths.
    tags: [model]
    op: matmul
    matrix:
      layer:
        - {label: prefill, a: [2048, 4096], b: [4096, 4096]}
        - {label: decode, a: [1, 4096], b: [14336, 4096]}
        - {label: deep, a: [128, 65536], b: [128, 65536]}
        - {label: scores, a: [1, 32, 1024, 128], b: [1, 8, 1024, 128]}
    inputs: {a: {shape: $a}, b: {shape: $b}}
    attrs: {broadcast: group, transpose_b: true}

  - <<: *huge
    name: attention/model
    about: Model-sized causal GQA in prefill, chunked prefill, batched decode and long-context decode, to reach the large-size paths.
    tags: [model, gqa]
    op: attention
    matrix:
      phase:
        - {label: prefill, q: [1, 32, 2048, 128], kv: [1, 8, 2048, 128]}
        - {label: chunk, q: [1, 28, 256, 128], kv: [1, 4, 4099, 128]}
        - {label: decode, q: [16, 32, 1, 128], kv: [16, 8, 2047, 128]}
        - {label: long-context, q: [1, 8, 1, 64], kv: [1, 2, 131073, 64]}
    inputs: {q: {shape: $q, fill: {normal: [0, 2]}}, k: {shape: $kv}, v: {shape: $kv}}
    attrs: {causal: bottom_right}

  - <<: *huge
    name: attention/heads-past-65535
    about: More than 65,535 query heads. Catches a launch that puts the heads on the grid's y or z axis.
    op: attention
    dtype: f16
    inputs: {q: {shape: [1, 65538, 1, 16]}, k: {shape: [1, 2, 3, 16]}, v: {shape: [1, 2, 3, 16]}}

  - <<: *huge
    name: matmul/past-2^31-elements
    about: The output has more than 2^31 elements. Catches 32-bit element indices.
    tags: [dense]
    op: matmul
    dtype: f16
    inputs: {a: {shape: [46400, 8], fill: {exact: 9}}, b: {shape: [8, 46400], fill: {exact: 9}}}
