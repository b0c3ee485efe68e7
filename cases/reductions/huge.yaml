version: 1
define:
  - &model
    about: Reductions of a model's activations, along the hidden size, the tokens or both. Catches paths that only large sizes select.
    tags: [model]
    tier: huge
    dtype: $type
    matrix: {problem: [{type: bf16, dim: [1]}, {type: bf16, dim: [0]}, {type: f32, dim: null}]}
    inputs: {x: {shape: [4099, 4096], overwrite: {at: [-1], fill: {normal: [1000, 100]}}}}
    attrs: {dim: $dim}
  - &far
    about: A small input has a huge stride. Catches offsets that are computed in 32 bits.
    tags: [far_offsets]
    tier: huge
    dtype: f16
    matrix: {axis: [0, 1]}
    inputs: {x: {shape: [5, 40], strides: [1073741888, 1], fill: {exact: 20}}}
    attrs: {dim: [$axis]}
cases:
  - {<<: *model, name: sum/model, op: sum}
  - {<<: *far, name: sum/far-offsets, op: sum}
  - {<<: *model, name: mean/model, op: mean}
  - {<<: *far, name: mean/far-offsets, op: mean}
  - {<<: *model, name: max/model, op: max}
  - {<<: *far, name: max/far-offsets, op: max}
  - {<<: *far, name: cumsum/far-offsets, op: cumsum, attrs: {dim: $axis}}

  - name: cumsum/model
    about: Probabilities of a batch of vocabularies, and one line of thousands of tiles. Catches races in a scan that looks back.
    tags: [model]
    tier: huge
    op: cumsum
    dtype: f32
    matrix: {problem: [{label: top-p, x: [64, 151936], fill: {uniform: [0, 0.00001]}}, {label: one-line, x: [8388611], fill: exact}]}
    inputs: {x: {shape: $x, fill: $fill}}
