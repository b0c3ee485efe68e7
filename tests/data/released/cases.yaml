version: 1
cases:
  - name: soft
    about: A matrix, a tag and an attribute.
    tags: [rows]
    op: softmax
    dtype: f32
    matrix: {n: [5, 6, 7]}
    attrs: {dim: -1}
    inputs: {x: {shape: [2, $n]}}
  - name: sum
    op: add
    dtype: [f16, f32]
    tolerance: {atol: 0.01, rtol: 0.01}
    inputs:
      a: {shape: [2, 3], strides: [1, 2], offset: 1}
      b: {shape: [2, 3], values: [1, 2, 3, 4, 5, 6]}
  - name: swapped
    dtype: f16
    inputs: {x: {shape: [2, 10]}}
    graph:
      - {name: cut, op: split, inputs: [x], outputs: [head, tail], attrs: {dim: 1, sizes: [3, 7]}}
      - {name: join, op: cat, inputs: [tail, head], outputs: [out], attrs: {dim: 1}}
    outputs: [out]
    expect: {plan: {eliminated: [cut], kept: [join], needs: [split_into_cat]}}
