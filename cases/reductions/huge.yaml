version: 1
define:
  - &model
    about: Reductions of a model's activations, along the hidden size, the tokens or both. Catches paths that only large sizes select.
    tags: [model]
    tier: huge
    dtype: $type
    matrix:
      problem:
        - &rows {label: rows, type: bf16, m: 4099, dim: [1], fill: normal, last: {normal: [1000, 100]}}
        - &columns {label: columns, type: bf16, m: 4099, dim: [0], fill: normal, last: {normal: [1000, 100]}}
        # So long a sum has a useful bound only if it is exact: these whole numbers add up to under 2^24.
        - {label: all, type: f32, m: 4099, dim: null, fill: {choice: [0, 0, 1]}, last: {range: [0, 1000]}}
    inputs: {x: {shape: [$m, 4096], fill: $fill, overwrite: {at: [-1], fill: $last}}}
    attrs: {dim: $dim}
  - &far
    about: A small input has a huge stride. Catches offsets that are computed in 32 bits.
    tags: [far_offsets]
    tier: huge
    dtype: f16
    matrix: {axis: [0, 1]}
    inputs: {x: {shape: [5, 40], strides: [1073741888, 1], fill: {exact: 20}}}
    attrs: {dim: [$axis]}
  - &long
    about: A line of over 1,024 tiles of 1,024, whose last element stands out. Catches a merge or scan of the tiles' totals that must fit one block.
    tier: huge
    dtype: f32
    inputs: {x: {shape: [1050627], fill: {choice: [0, 1]}, overwrite: &last {at: [-1], fill: {constant: 100000}}}}
cases:
  - {<<: *model, name: sum/model, op: sum}
  - {<<: *far, name: sum/far-offsets, op: sum}
  - <<: *model
    name: mean/model
    op: mean
    # A kernel may scale each term, so no mean is exact. Fewer terms, which vary and do not cancel, keep the bound narrow.
    matrix: {problem: [*rows, *columns, {label: all, type: f32, m: 515, dim: null, fill: {normal: [1, 3]}, last: {normal: [4, 3]}}]}
  - {<<: *far, name: mean/far-offsets, op: mean}
  - {<<: *model, name: max/model, op: max}
  - {<<: *far, name: max/far-offsets, op: max}
  - {<<: *far, name: cumsum/far-offsets, op: cumsum, attrs: {dim: $axis}}
  - {<<: *long, name: sum/long-line, op: sum}
  - {<<: *long, name: mean/long-line, op: mean, inputs: {x: {shape: [1050627], fill: {normal: [1, 3]}, overwrite: *last}}}
  - {<<: *long, name: max/long-line, op: max}
  - {<<: *long, name: cumsum/long-line, op: cumsum}

  - name: cumsum/model
    about: Probabilities of a batch of vocabularies, and one line of thousands of tiles. Catches races in a scan that looks back.
    tags: [model]
    tier: huge
    op: cumsum
    dtype: f32
    matrix: {problem: [{label: top-p, x: [64, 151936], fill: {uniform: [0, 0.00001]}}, {label: one-line, x: [8388611], fill: exact}]}
    inputs: {x: {shape: $x, fill: $fill}}
