# The far stride is 2^30 + 64, whose multiples pass 2^31 and 2^32 though it fits 32 bits.
version: 1
define:
  - &places [{label: rows, strides: [1073741888, 8, 1], offset: 0}, {label: start, strides: null, offset: 4294967361}]
  - &far {shape: [5, 1, 40], strides: $strides, offset: $offset}
  - &near {shape: [5, 1, 40]}
  - &condition {shape: [5, 1, 40], dtype: bool}
cases:
  - name: graph_ops/far-offsets
    about: A small input has a huge stride or starting offset. Catches offsets that are computed in 32 bits.
    tags: [far_offsets]
    tier: huge
    op: $op
    dtype: f16
    matrix:
      call:
        - {label: reshape, op: reshape, inputs: {x: *far}, attrs: {shape: [8, 25]}}
        - {label: permute, op: permute, inputs: {x: *far}, attrs: {dims: [2, 0, 1]}}
        - {label: expand, op: expand, inputs: {x: *far}, attrs: {shape: [5, 3, 40]}}
        - {label: repeat_interleave, op: repeat_interleave, inputs: {x: *far}, attrs: {repeats: 2, dim: 0}}
        - {label: softmax-rows, op: softmax, inputs: {x: *far}, attrs: {dim: 2}}
        - {label: softmax-columns, op: softmax, inputs: {x: *far}, attrs: {dim: 0}}
        - {label: add, op: add, inputs: {a: *far, b: *near}, attrs: {}}
        - {label: mul, op: mul, inputs: {a: *near, b: *far}, attrs: {}}
        - {label: div, op: div, inputs: {a: *far, b: *far}, attrs: {}}
        - {label: where, op: where, inputs: {condition: {<<: [*far, *condition]}, a: *far, b: *far}, attrs: {}}
      far: *places
    inputs: $inputs
    attrs: $attrs

  - name: graph_ops/model
    about: Model-sized softmax, add, where, permute and repeat_interleave, on logits, scores and heads, to reach the large-size paths.
    tags: [model]
    tier: huge
    op: $op
    dtype: [f16, f32]
    matrix:
      call:
        - {label: logits, op: softmax, inputs: {x: {shape: [64, 128256], fill: {normal: [0, 3]}}}, attrs: {}}
        - {label: scores, op: softmax, inputs: {x: &scores {shape: [1, 32, 1024, 1024]}}, attrs: {}}
        - {label: bias, op: add, inputs: {a: *scores, b: {shape: [1024, 1024]}}, attrs: {}}
        - {label: mask, op: where, inputs: {condition: {shape: [1024, 1024], dtype: bool}, a: *scores, b: {shape: []}},
           attrs: {}}
        - {label: heads, op: permute, inputs: {x: {shape: [4, 2048, 32, 128]}}, attrs: {dims: [0, 2, 1, 3]}}
        - {label: kv-heads, op: repeat_interleave, inputs: {x: {shape: [1, 8, 8192, 128]}}, attrs: {repeats: 4, dim: 1}}
    inputs: $inputs
    attrs: $attrs
