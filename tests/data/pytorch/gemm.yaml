# Written by make_answers.py, with PyTorch 2.10.0 in float64.
version: 1
cases:
  - name: pytorch/gemm/defaults
    dtype: [f16, bf16, f32]
    inputs:
      a: {shape: [3, 5], values: [0.375, -1.125, -0.875, -1.125, 1.375, 1.75, 2, 2.5, -1.25, -1.375, 1.25, 2.25, -2.375, 0.75,
           -0.125]}
      b: {shape: [5, 2], values: [-2, 1, -1.375, -1.125, -0.125, 0.125, 2.5, -2.375, 1.25, 2]}
      c: {shape: [3, 2], values: [-1, -2.25, 2.5, -1.25, 1.375, -1.75]}
    op: gemm
    expect:
      outputs:
        - {shape: [3, 2], values: [-1.1875, 4.703125, -8.90625, -1.21875, -2.203125, -5.359375]}
  - name: pytorch/gemm/batched
    dtype: [f16, bf16, f32]
    inputs:
      a: {shape: [2, 3, 5], values: [0.25, 1.125, -2.125, 1.625, 0.875, -1.625, 2, 0.125, -0.125, 1.875, 1.75, -1.5, -2.125,
           0.125, -0.25, 0.625, -0.125, 2.5, -0.5, 1, 2.125, -1.125, 0.75, -0.625, -1.75, -1.625, 1.375, 2.5, -0.5, 1.375]}
      b: {shape: [2, 5, 2], values: [-1.625, -2.375, 2.375, 0.375, 1.875, 0.25, 0.125, -2.375, 1.125, -2.125, 2.125, -0.5, -0.625,
           -0.5, 0.125, 0.875, 1.75, -2.5, -0.625, 0.625]}
      c: {shape: [2, 3, 2], values: [-0.875, -1.5, 2.375, 1.75, -1, 1.875, 2.5, -0.5, -2.25, 2.5, 0.25, 1.625]}
    op: gemm
    attrs: {alpha: 0.75, beta: -1.5}
    expect:
      outputs:
        - {shape: [2, 3, 2], values: [0.9140625, -2.56640625, 3.7265625, -1.91015625, -6.4921875, -6.57421875, -3.5859375,
           3.609375, 7.359375, -3.28125, -4.67578125, 0.87890625]}
  - name: pytorch/gemm/zero-beta-ignores-c
    dtype: [f16, bf16, f32]
    inputs:
      a: {shape: [3, 5], values: [-0.25, 2.375, -0.875, 0.5, 0.125, 0.75, -2.125, 0.125, 2.125, -2, -2.375, -1.625, 1.625, 2.375,
           0.625]}
      b: {shape: [5, 2], values: [-1.5, 0.125, 2.125, -2, -0.875, 2.5, 2.5, 0.625, -0.875, 1.375]}
      c: {shape: [3, 2], values: [.nan, .inf, -.inf, 1, 2, .nan]}
    op: gemm
    attrs: {alpha: -2, beta: 0}
    expect:
      outputs:
        - {shape: [3, 2], values: [-14.65625, 12.96875, -2.625, -6.46875, -8.15625, -18.71875]}
  - name: pytorch/gemm/specials-in-c
    dtype: [f16, bf16, f32]
    inputs:
      a: {shape: [3, 5], values: [1, 2, -2.125, 1, 2.5, 2.25, 0.5, 0.25, -1.75, -2.125, 2.375, 2, 0.25, 0.125, 1.5]}
      b: {shape: [5, 2], values: [1, -2.25, -1.5, 0.5, 2.375, 2.375, -0.375, -1.75, -0.5, -0.625]}
      c: {shape: [3, 2], values: [.nan, .inf, -.inf, 1, 2, .nan]}
    op: gemm
    attrs: {beta: 0.5}
    expect:
      outputs:
        - {shape: [3, 2], values: [.nan, .inf, -.inf, 0.671875, 0.171875, .nan]}
  - name: pytorch/gemm/zero-alpha
    dtype: [f16, bf16, f32]
    inputs:
      a: {shape: [3, 5], values: [2.5, -0.75, 0.375, 0.875, -2, -1.125, -0.75, 0.75, -1.25, 0.875, -1.125, -1.625, 2.5, -2,
           -0.625]}
      b: {shape: [5, 2], values: [-2.5, 2.125, -0.625, 1.125, -0.25, -2.125, -1.875, -1.25, 0.375, 2.5]}
      c: {shape: [3, 2], values: [-1.5, 1.375, 0.875, -2.125, 1.375, 0.5]}
    op: gemm
    attrs: {alpha: 0, beta: -2}
    expect:
      outputs:
        - {shape: [3, 2], values: [3, -2.75, -1.75, 4.25, -2.75, -1]}
  - name: pytorch/gemm/empty-sum
    dtype: [f16, bf16, f32]
    inputs:
      a: {shape: [3, 0], values: []}
      b: {shape: [0, 2], values: []}
      c: {shape: [3, 2], values: [2.125, -0.625, -0.25, 0.375, 1, 0.875]}
    op: gemm
    attrs: {beta: 0.25}
    expect:
      outputs:
        - {shape: [3, 2], values: [0.53125, -0.15625, -0.0625, 0.09375, 0.25, 0.21875]}
  - name: pytorch/gemm/empty-sum-and-zero-beta
    dtype: [f16, bf16, f32]
    inputs:
      a: {shape: [3, 0], values: []}
      b: {shape: [0, 2], values: []}
      c: {shape: [3, 2], values: [.nan, .inf, -.inf, 1, 2, .nan]}
    op: gemm
    attrs: {beta: 0}
    expect:
      outputs:
        - {shape: [3, 2], values: [0, 0, 0, 0, 0, 0]}
