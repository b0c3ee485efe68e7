# A fused kernel has its own grid, so it can fail at sizes that each step alone takes.
version: 1
cases:
  - name: rewrites/fused-past-the-grid
    about: A product and its epilogue, with each axis in turn past 65,535. Catches a fused kernel's launch or 16-bit index.
    tags: [rewrites]
    dtype: [f32, f16]
    matrix:
      op: [add, mul]
      long:
        - {label: batch, a: [65600, 2, 2], b: [2, 3], c: [3]}
        - {label: both-batches, a: [65600, 2, 2], b: [65600, 2, 3], c: [3]}
        - {label: rows, a: [65600, 4], b: [4, 3], c: [3]}
        - {label: columns, a: [3, 4], b: [4, 65600], c: [65600]}
    inputs: {a: {shape: $a}, b: {shape: $b}, c: {shape: $c}}
    graph:
      - {name: product, op: matmul, inputs: [a, b], outputs: [t]}
      - {name: epilogue, op: $op, inputs: [t, c], outputs: [y]}
    outputs: [y]
