# matmul on contiguous, aligned inputs, which is where a backend takes its fast paths.
version: 1
define:
  - &plain
    op: matmul
    dtype: [f16, bf16, f32]
    cross: pairwise
    inputs: {a: {shape: [$m, $k], fill: $fill}, b: {shape: $b, fill: $fill}}
    attrs: {transpose_b: $transpose}
  - &forms [{label: kn, b: [$k, $n], transpose: false}, {label: nk, b: [$n, $k], transpose: true}]
  # Sums of small integers have no tolerance, so one dropped term shows. Normal values show lost precision.
  - &fills [normal, {exact: 3}]
  - &edges [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 513]
cases:
  - <<: *plain
    name: matmul/m-edges
    about: M just below, at and above each tile size. Catches a last partial tile of rows that is skipped or overrun.
    matrix: {m: *edges, others: [{n: 1, k: 40}, {n: 32, k: 16}, {n: 37, k: 19}, {n: 130, k: 8}], form: *forms, fill: *fills}

  - <<: *plain
    name: matmul/n-edges
    about: N just below, at and above each tile size. Catches a last partial tile of columns that is skipped or overrun.
    matrix: {n: *edges, others: [{m: 1, k: 40}, {m: 32, k: 16}, {m: 37, k: 19}, {m: 130, k: 8}], form: *forms, fill: *fills}

  - <<: *plain
    name: matmul/k-edges
    about: K just below, at and above each tile size. Catches a K loop that drops its tail or reads past the end.
    tier: smoke
    matrix: {k: *edges, others: [{m: 1, n: 24}, {m: 16, n: 32}, {m: 35, n: 19}, {m: 9, n: 1}], form: *forms, fill: *fills}

  - <<: *plain
    name: matmul/tails-together
    about: Whole and partial tiles on M, N and K at once. Catches bounds checks that fail in corner tiles.
    matrix:
      m: [1, 4, 17, 64, 65, 128, 131]
      n: [1, 8, 31, 64, 66, 128, 133]
      k: [1, 6, 32, 33, 64, 96, 131]
      form: *forms
      fill: *fills

  - <<: *plain
    name: matmul/large
    about: Several large tiles, K = 1, and M or N of up to 65,539. Catches bad tile offsets, and launches past the block or grid limits.
    matrix:
      size: [{m: 256, n: 256, k: 64}, {m: 259, n: 263, k: 35}, {m: 130, n: 129, k: 257}, {m: 300, n: 280, k: 1},
             {m: 1025, n: 3, k: 9}, {m: 3, n: 1025, k: 9}, {m: 2048, n: 8, k: 8}, {m: 8, n: 2048, k: 8},
             {m: 4099, n: 5, k: 3}, {m: 1, n: 4099, k: 17}, {m: 65539, n: 2, k: 2}, {m: 2, n: 65539, k: 2}]
      form: *forms
      fill: *fills

  - <<: *plain
    name: matmul/long-k
    about: K of up to 65,539, with small integers that sum exactly. Catches split-K reductions that lose or repeat a term.
    cross: all
    matrix:
      size: [{m: 5, n: 7, k: 1023}, {m: 16, n: 16, k: 1024}, {m: 33, n: 9, k: 1025}, {m: 1, n: 19, k: 2051},
             {m: 8, n: 8, k: 4096}, {m: 6, n: 5, k: 4099}, {m: 3, n: 4, k: 16387}, {m: 2, n: 3, k: 65539}]
      form: *forms
    inputs: {a: {shape: [$m, $k], fill: exact}, b: {shape: $b, fill: exact}}

  - <<: *plain
    name: matmul/chunk-edges
    about: M, N or K around the powers of two from 512 to 8,192. Catches off-by-ones where a backend splits its work into chunks.
    matrix:
      edge: [511, 512, 1023, 1024, 1025, 2047, 2048, 2049, 4095, 4096, 4097, 8193]
      of: [{label: m, m: $edge, n: 3, k: 4}, {label: n, m: 2, n: $edge, k: 5}, {label: k, m: 5, n: 6, k: $edge},
           {label: k-of-one-row, m: 1, n: 4, k: $edge}]
      form: *forms
      fill: [{exact: 2}]

  - <<: *plain
    name: matmul/vectors
    about: a or b is 1-D, and the output drops that axis as in NumPy. Catches wrong output shapes and bugs in dot and GEMV paths.
    tier: smoke
    matrix:
      shapes:
        - {label: dot, a: [$k], b: [$k], transpose: false}
        - {label: vector-matrix, a: [$k], b: [$k, 9], transpose: false}
        - {label: vector-square, a: [$k], b: [$k, $k], transpose: false}
        - {label: vector-transposed, a: [$k], b: [9, $k], transpose: true}
        - {label: matrix-vector, a: [9, $k], b: [$k], transpose: false}
        - {label: row-vector, a: [1, $k], b: [$k], transpose: false}
        - {label: vector-batch, a: [$k], b: [2, 3, $k, 5], transpose: false}
        - {label: batch-vector, a: [2, 3, 5, $k], b: [$k], transpose: false}
      k: [1, 5, 64, 131]
      view: [contiguous, stepped]
    inputs: {a: {shape: $a, view: $view}, b: {shape: $b, view: $view}}

  - <<: *plain
    name: matmul/empty
    about: A size is 0. With K = 0 the output must be written as zeros, and otherwise it must be empty with the right shape.
    tags: [empty]
    tier: smoke
    matrix:
      shapes: [{a: [5, 0], b: [0, 7]}, {a: [130, 0], b: [0, 129]}, {a: [2, 3, 0], b: [2, 0, 4]}, {a: [0], b: [0]},
               {a: [3, 0], b: [0]}, {a: [0, 4], b: [4, 3]}, {a: [3, 4], b: [4, 0]}, {a: [0, 0], b: [0, 0]},
               {a: [0, 3, 4], b: [0, 4, 5]}, {a: [0, 3, 4], b: [1, 4, 5]}, {a: [2, 1, 3, 4], b: [0, 4, 5]}]
    inputs: {a: {shape: $a}, b: {shape: $b}}
    attrs: {}
