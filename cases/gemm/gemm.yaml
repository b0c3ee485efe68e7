# gemm, which accumulates into c. With beta 0, conform fills c with NaN.
version: 1
define:
  - &gemm {op: gemm, dtype: [f32, f16, bf16], cross: pairwise, attrs: {alpha: $alpha, beta: $beta}}
  - &scales
    - {label: product, alpha: 1.0, beta: 0.0}
    - {label: scaled, alpha: -0.75, beta: 0.0}
    - {label: add, alpha: 1.0, beta: 1.0}
    - {label: subtract, alpha: -1.0, beta: 1.0}
    - {label: both, alpha: 0.3, beta: -1.7}
  - &plain {a: {shape: [$m, $k]}, b: {shape: [$k, $n]}, c: {shape: [$m, $n]}}
cases:
  - <<: *gemm
    name: gemm/basic
    about: Each special value of alpha and beta. Catches a factor that is ignored or swapped, and c read when beta is 0.
    tier: smoke
    matrix: {scales: *scales, size: [{m: 5, n: 7, k: 19}, {m: 16, n: 16, k: 16}]}
    inputs: *plain

  - <<: *gemm
    name: gemm/sizes
    about: Vectors, whole and ragged tiles, and a long K. Catches beta applied once for each slice of K, and an edge tile that reads c when beta is 0.
    dtype: [f32, f16]
    matrix:
      scales: *scales
      size: [{m: 1, n: 1, k: 1}, {m: 1, n: 65, k: 40}, {m: 67, n: 1, k: 33}, {m: 9, n: 11, k: 1}, {m: 1, n: 1, k: 300}, {m: 35, n: 33, k: 37},
             {m: 128, n: 128, k: 64}, {m: 131, n: 130, k: 35}, {m: 3, n: 8, k: 2051}]
    inputs: *plain

  - <<: *gemm
    name: gemm/transposes
    about: Each operand row-major, column-major or with a larger leading dimension. Catches a path for one of NN, NT, TN and TT, and ldc taken to be N.
    tags: [strided]
    matrix:
      a_view: &orders [contiguous, transposed, padded]
      b_view: *orders
      c_view: *orders
      scales: *scales
      size: [{m: 19, n: 21, k: 13}, {m: 32, n: 32, k: 32}, {m: 1, n: 24, k: 16}, {m: 24, n: 1, k: 16}]
    inputs: {a: {shape: [$m, $k], view: $a_view}, b: {shape: [$k, $n], view: $b_view}, c: {shape: [$m, $n], view: $c_view}}

  - <<: *gemm
    name: gemm/batched
    about: Batches, some with one matrix for all. Catches a batch stride that is assumed, and a batched path that treats beta differently.
    tags: [strided]
    matrix:
      scales: *scales
      batch:
        - {label: small, a: [3, 4, 5], b: [3, 5, 2], c: [3, 4, 2]}
        - {label: tiles, a: [2, 33, 40], b: [2, 40, 24], c: [2, 33, 24]}
        - {label: one, a: [1, 8, 16], b: [1, 16, 8], c: [1, 8, 8]}
        - {label: two-axes, a: [2, 3, 5, 17], b: [2, 3, 17, 6], c: [2, 3, 5, 6]}
      views:
        - {label: dense, av: null, bv: null, cv: null, at: 0}
        - {label: shared-b, av: transposed, bv: broadcast_first, cv: padded, at: 0}
        - {label: shared-a, av: broadcast_first, bv: transposed, cv: transposed, at: 0}
        - {label: stepped, av: stepped, bv: padded, cv: stepped, at: 1}
    inputs: {a: {shape: $a, view: $av}, b: {shape: $b, view: $bv}, c: {shape: $c, view: $cv, offset: $at}}

  - <<: *gemm
    name: gemm/exact
    about: Small integers, whose sums are exact. Catches one lost or repeated term in a long sum.
    matrix: {scales: [{alpha: 1.0, beta: 1.0}, {alpha: -2.0, beta: 0.5}], size: [{m: 17, n: 9, k: 129}, {m: 2, n: 3, k: 1031}]}
    inputs: {a: {shape: [$m, $k], fill: exact}, b: {shape: [$k, $n], fill: exact}, c: {shape: [$m, $n], fill: exact}}

  - <<: *gemm
    name: gemm/no-terms
    about: K is 0, so c is only scaled. Catches an early return that leaves c as it was.
    tags: [empty]
    matrix:
      scales: *scales
      batch: [{label: none, a: [5, 0], b: [0, 7], c: [5, 7]}, {label: three, a: [3, 5, 0], b: [3, 0, 7], c: [3, 5, 7]}]
    inputs: {a: {shape: $a}, b: {shape: $b}, c: {shape: $c}}

  - <<: *gemm
    name: gemm/empty
    about: c has no elements. Catches a launch with an empty grid.
    tags: [empty]
    dtype: f32
    matrix:
      size:
        - {label: m, a: [0, 4], b: [4, 3], c: [0, 3]}
        - {label: n, a: [3, 4], b: [4, 0], c: [3, 0]}
        - {label: batch, a: [0, 2, 4], b: [0, 4, 3], c: [0, 2, 3]}
    inputs: {a: {shape: $a}, b: {shape: $b}, c: {shape: $c}}
    attrs: {}

  - <<: *gemm
    name: gemm/zero-alpha
    about: alpha is 0, so c is only scaled. Catches an early return whatever beta is, and a division by alpha.
    matrix: {beta: [0.0, 1.0, -1.5], size: [{m: 5, n: 7, k: 19}, {m: 32, n: 32, k: 32}]}
    inputs: *plain
    attrs: {alpha: 0.0, beta: $beta}

  - <<: *gemm
    name: gemm/zero-alpha-nan
    about: BLAS does not read a or b when alpha is 0, so their NaNs do not reach c. Other libraries multiply them by 0.
    tags: [convention, zero_alpha]
    dtype: [f32, bf16]
    matrix: {beta: [0.0, 0.5]}
    inputs: {a: {shape: [5, 8], fill: {choice: [.nan, .inf, 1]}}, b: {shape: [8, 7]}, c: {shape: [5, 7]}}
    attrs: {alpha: 0.0, beta: $beta}

  - <<: *gemm
    name: gemm/specials-in-c
    about: With beta other than 0, a NaN or an infinity in c stays in its own element. Catches c cleared, or a tiny beta taken for 0.
    matrix: {beta: [1.0, -0.001]}
    inputs: {a: {shape: [9, 8]}, b: {shape: [8, 17]}, c: {shape: [9, 17], fill: {choice: [.nan, .inf, -.inf, 1, 2, -3]}}}
    attrs: {beta: $beta}

  - <<: *gemm
    name: gemm/invalid
    about: The operands do not fit each other. Catches a missing check, and a c that is broadcast.
    tags: [invalid]
    dtype: f32
    matrix:
      wrong:
        - {label: k, a: [3, 4], b: [5, 2], c: [3, 2]}
        - {label: m, a: [3, 4], b: [4, 2], c: [1, 2]}
        - {label: n, a: [3, 4], b: [4, 2], c: [3, 5]}
        - {label: batch, a: [2, 3, 4], b: [3, 4, 2], c: [2, 3, 2]}
        - {label: vector, a: [4], b: [4, 2], c: [2]}
    inputs: {a: {shape: $a}, b: {shape: $b}, c: {shape: $c}}
    attrs: {}
    expect: {error: true}
