# A split whose pieces go to matmuls. It may go only if every piece, and every row of it, starts on 4 bytes.
version: 1
define:
  - &fusion {tags: [fusion], dtype: [f16, bf16], outputs: [y, z]}
  - &cut {name: cut, op: split, inputs: [x], outputs: [a, b], attrs: {dim: $dim, sizes: [$p, $q]}}
  - &first {name: first, op: matmul, inputs: [a, u], outputs: [y]}
  - &second {name: second, op: matmul, inputs: [b, w], outputs: [z]}
  - &split-goes {plan: {eliminated: [cut], kept: [first, second], needs: [split_into_matmul]}}
  - &split-stays {plan: {kept: [cut, first, second]}}
  - &columns
    <<: *fusion
    inputs:
      x: {shape: $x, strides: $strides, offset: $offset}
      u: {shape: [$p, 5]}
      w: {shape: [$q, 7]}
    graph: [{<<: *cut, attrs: {dim: -1, sizes: [$p, $q]}}, *first, *second]
  - &dense {strides: null, offset: 0}
cases:
  - <<: *columns
    name: fusion/aligned-columns
    about: A split feeds two matmuls, and every row of each piece is 4-byte aligned. The matmuls can read the input in place.
    tier: smoke
    dtype: [f16, bf16, f32]
    matrix:
      input:
        - {<<: *dense, label: even, x: [9, 10], p: 4, q: 6}
        - {<<: *dense, label: 4-bytes-only, x: [2, 9, 6], p: 2, q: 4}
        - {<<: *dense, label: several-tiles, x: [35, 136], p: 66, q: 70}
        - {label: even-offset, x: [9, 10], p: 4, q: 6, strides: null, offset: 2}
        - {label: even-pitch, x: [9, 10], p: 4, q: 6, strides: [14, 1], offset: 0}
        - {label: odd-rows-at-an-even-pitch, x: [9, 5], p: 2, q: 3, strides: [6, 1], offset: 0}
    expect: *split-goes

  - <<: *columns
    name: fusion/unaligned-columns
    about: A split feeds two matmuls, but some row of a piece is not 4-byte aligned, so it must not be fused. AITemplate missed the pitch.
    tier: smoke
    matrix:
      input: &odd
        - {<<: *dense, label: odd-start, x: [9, 10], p: 3, q: 7}
        - {<<: *dense, label: odd-row, x: [9, 5], p: 2, q: 3}
        - {<<: *dense, label: odd-row-in-a-batch, x: [2, 9, 71], p: 32, q: 39}
        - {label: odd-offset, x: [9, 10], p: 4, q: 6, strides: null, offset: 1}
        - {label: odd-pitch, x: [9, 10], p: 4, q: 6, strides: [11, 1], offset: 0}
        - {label: odd-batch-pitch, x: [2, 9, 10], p: 4, q: 6, strides: [91, 10, 1], offset: 0}
    expect: *split-stays

  - <<: *columns
    name: fusion/f32-is-always-aligned
    about: A split of f32 at odd offsets feeds two matmuls, and can be fused. Catches alignment counted in elements instead of bytes.
    dtype: f32
    matrix: {input: *odd}
    expect: *split-goes

  - <<: *fusion
    name: fusion/outer-axes
    about: A split on an outer axis feeds two matmuls. Catches an alignment check that omits the size of the inner axes.
    matrix:
      input:
        - {label: odd-start-even-rows, x: [7, 6], k: 6, dim: 0, p: 3, q: 4, expect: *split-goes}
        - {label: even-start-odd-rows, x: [2, 6, 5], k: 5, dim: 1, p: 2, q: 4, expect: *split-goes}
        - {label: batch, x: [3, 4, 5], k: 5, dim: 0, p: 1, q: 2, expect: *split-goes}
        - {label: odd-start-odd-rows, x: [2, 6, 5], k: 5, dim: -2, p: 3, q: 3, expect: *split-stays}
        - {label: odd-matrix, x: [2, 7, 5], k: 5, dim: 1, p: 2, q: 5, expect: *split-stays}
    inputs: {x: {shape: $x}, u: {shape: [$k, 3]}, w: {shape: [$k, 8]}}
    graph: [*cut, *first, *second]
    expect: $expect

  - <<: *fusion
    name: fusion/pieces-on-the-right
    about: The pieces of a split are the b operands of two matmuls, one transposed. Catches a fusion that offsets only a.
    matrix:
      cut: [{label: aligned, dim: 1, p: 4, q: 6, expect: *split-goes},
            {label: unaligned, dim: 1, p: 5, q: 5, expect: *split-stays}]
    inputs: {x: {shape: [9, 10]}, u: {shape: [3, 9]}, w: {shape: [7, $q]}}
    graph: [*cut, {<<: *first, inputs: [u, a]}, {<<: *second, inputs: [w, b], attrs: {transpose_b: true}}]
    expect: $expect

  - <<: *fusion
    name: fusion/three-pieces
    about: A split into three feeds three matmuls. Catches a wrong start for the third piece, or not checking its alignment.
    matrix:
      cut:
        - {label: longest-first, p: 8, q: 2, r: 4, expect: *split-goes}
        - {label: longest-between, p: 2, q: 8, r: 4, expect: *split-goes}
        - {label: third-unaligned, p: 4, q: 3, r: 7, expect: *split-stays}
    inputs: {x: {shape: [9, 14]}, u: {shape: [$q, 5]}, w: {shape: [$r, 7]}, t: {shape: [$p, 3]}}
    graph:
      - {<<: *cut, outputs: [c, a, b], attrs: {dim: 1, sizes: [$p, $q, $r]}}
      - *first
      - *second
      - {name: third, op: matmul, inputs: [c, t], outputs: [s]}
    outputs: [y, z, s]
    expect: $expect

  - <<: *fusion
    name: fusion/packed-qkv
    about: A packed QKV tensor is split and multiplied. Catches a fusion that fails when both operands of a matmul are pieces.
    dtype: [f16, f32]
    inputs: {x: {shape: [2, 19, 48]}}
    graph:
      - {name: cut, op: split, inputs: [x], outputs: [q, k, v], attrs: {dim: -1, size: 16}}
      - {name: first, op: matmul, inputs: [q, k], outputs: [y], attrs: {transpose_b: true}}
      - {name: second, op: matmul, inputs: [y, v], outputs: [z]}
    expect: *split-goes

  - <<: *fusion
    name: fusion/mixed-uses
    about: A split feeds a matmul and also a cat or softmax. It may be fused away only if both of them can read the input in place.
    matrix:
      use:
        - {label: cat, p: 4, q: 6, op: cat, reads: [b, a], dim: 1,
           expect: {plan: {eliminated: [cut], kept: [first, second], needs: [split_into_cat, split_into_matmul]}}}
        - {label: cat-but-unaligned, p: 3, q: 7, op: cat, reads: [b, a], dim: 1, expect: *split-stays}
        - {label: cat-on-another-axis, p: 4, q: 6, op: cat, reads: [b, b], dim: 0, expect: *split-stays}
        - {label: softmax, p: 4, q: 6, op: softmax, reads: [b], dim: 1, expect: *split-stays}
    inputs: {x: {shape: [9, 10]}, u: {shape: [$p, 5]}}
    graph:
      - {<<: *cut, attrs: {dim: 1, sizes: [$p, $q]}}
      - *first
      - {name: second, op: $op, inputs: $reads, outputs: [z], attrs: {dim: $dim}}
    expect: $expect

  - <<: *columns
    name: fusion/aligned-piece-is-an-output
    about: A split feeds two matmuls, but one piece is also a graph output. Catches a fusion that leaves that piece unwritten.
    matrix: {input: [{<<: *dense, label: even, x: [9, 10], p: 4, q: 6}]}
    outputs: [y, z, b]
    expect: *split-stays
