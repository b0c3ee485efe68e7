version: 1
define:
  - &gemm {op: grouped_gemm, tags: [moe], dtype: [f32, f16, bf16], cross: pairwise}
  - &random {a: {shape: [$m, $k]}, b: {shape: [$e, $n, $k]}, starts: {shape: [$s], dtype: s32, fill: {offsets: [0, $m]}}}
  - &a {shape: [24, 32]}
  - &b {shape: [3, 16, 32]}
  - &starts {shape: [4], dtype: s32, values: [0, 7, 16, 24]}
cases:
  - <<: *gemm
    name: grouped_gemm/basic
    about: Groups of unequal size, one of them empty. Catches rows that meet a neighbour's matrix, and a matrix that is not transposed.
    tier: smoke
    matrix: {size: [{n: 8, k: 8}, {n: 5, k: 19}], index: [s32, s64]}
    inputs: {a: {shape: [13, $k]}, b: {shape: [4, $n, $k]}, starts: {shape: [5], dtype: $index, values: [0, 4, 4, 5, 13]}}

  - <<: *gemm
    name: grouped_gemm/groups
    about: Groups that are empty, or end around a tile's edge. Catches a tile that spills into the next group, and a search that stops at an empty one.
    dtype: [f32, bf16]
    matrix:
      groups:
        - {label: one, m: 37, e: 1, s: 2, starts: [0, 37]}
        - {label: first-empty, m: 20, e: 4, s: 5, starts: [0, 0, 0, 9, 20]}
        - {label: last-empty, m: 20, e: 4, s: 5, starts: [0, 9, 20, 20, 20]}
        - {label: one-has-all, m: 130, e: 5, s: 6, starts: [0, 0, 0, 130, 130, 130]}
        - {label: a-row-each, m: 5, e: 5, s: 6, starts: [0, 1, 2, 3, 4, 5]}
        - {label: one-row, m: 1, e: 3, s: 4, starts: [0, 0, 1, 1]}
        - {label: small-tile-edges, m: 144, e: 6, s: 7, starts: [0, 15, 31, 48, 79, 111, 144]}
        - {label: large-tile-edges, m: 576, e: 6, s: 7, starts: [0, 63, 127, 192, 319, 447, 576]}
        - {label: whole-tiles, m: 384, e: 3, s: 4, starts: [0, 128, 128, 384]}
        - {label: skewed, m: 520, e: 4, s: 5, starts: [0, 1, 514, 517, 520]}
    inputs: {a: {shape: [$m, 16]}, b: {shape: [$e, 24, 16]}, starts: {shape: [$s], dtype: s32, values: $starts}}

  - <<: *gemm
    name: grouped_gemm/sizes
    about: N and K around each tile size. Catches a dropped or unmasked tail, which here reads the next expert's matrix.
    dtype: [f32, f16]
    matrix:
      rows: [{m: 21, e: 4, s: 5}]
      size: [{n: 1, k: 1}, {n: 1, k: 65}, {n: 33, k: 1}, {n: 15, k: 17}, {n: 17, k: 31}, {n: 64, k: 64}, {n: 63, k: 72}, {n: 65, k: 127},
             {n: 129, k: 40}, {n: 136, k: 136}, {n: 257, k: 33}, {n: 8, k: 257}]
    inputs: *random

  - <<: *gemm
    name: grouped_gemm/extents
    about: Hundreds of mostly empty groups, over 65,535 rows, and a model's K. Catches limits on the groups or the grid, and 16-bit sums.
    dtype: $type
    matrix:
      problem:
        - {type: bf16, m: 40, e: 256, s: 257, n: 8, k: 16}
        - {type: f32, m: 700, e: 33, s: 34, n: 8, k: 8}
        - {type: f32, m: 300, e: 1025, s: 1026, n: 3, k: 4}
        - {type: f32, m: 65600, e: 2, s: 3, n: 2, k: 4}
        - {type: bf16, m: 6, e: 2, s: 3, n: 16, k: 7168}
        - {type: f16, m: 6, e: 2, s: 3, n: 16, k: 2880}
        - {type: f32, m: 6, e: 2, s: 3, n: 16, k: 1408}
    inputs: *random

  - <<: *gemm
    name: grouped_gemm/several-tiles
    about: Groups with more than one tile along every axis at once. Catches a wrong order of tiles within a group.
    tags: [moe, prefill]
    dtype: [f32, bf16]
    inputs: {a: {shape: [400, 72]}, b: {shape: [2, 136, 72]}, starts: {shape: [3], dtype: s32, values: [0, 259, 400]}}

  - <<: *gemm
    name: grouped_gemm/values
    about: Sums that are exact, of one sign, or of products that f16 cannot hold. Catches a narrow accumulator, and a conversion to f16.
    dtype: $type
    matrix:
      values:
        - {label: exact-f16, type: f16, x: {exact: 3}, y: {exact: 3}}
        - {label: exact-bf16, type: bf16, x: exact, y: exact}
        - {label: exact-f32, type: f32, x: {exact: 127}, y: {exact: 100}}
        - {label: positive-f16, type: f16, x: {uniform: [0, 1]}, y: {uniform: [0, 1]}}
        - {label: positive-bf16, type: bf16, x: {uniform: [0, 1]}, y: {uniform: [0, 1]}}
        - {label: subnormal-f16, type: f16, x: tiny, y: {normal: [0, 100]}}
        - {label: wide-bf16, type: bf16, x: {normal: [0, 1e12]}, y: {normal: [0, 1e-10]}}
    inputs: {a: {shape: [24, 1032], fill: $x}, b: {shape: [3, 8, 1032], fill: $y}, starts: *starts}

  - <<: *gemm
    name: grouped_gemm/nan-stays-in-its-group
    about: One group's rows, and an empty group's matrix, are NaN. Catches a tile that masks a neighbour by multiplying it by zero.
    inputs:
      a: {shape: [24, 24], overwrite: {at: [[7, 9]], fill: {constant: .nan}}}
      b: {shape: [4, 16, 24], overwrite: {at: [2], fill: {constant: .nan}}}
      starts: {shape: [5], dtype: s32, values: [0, 7, 9, 9, 24]}

  - <<: *gemm
    name: grouped_gemm/views
    about: Each input alone is strided or misaligned, at sizes that suit a fast path. Catches ignored strides and assumed alignment.
    tags: [moe, strided]
    dtype: [f32, bf16]
    matrix:
      operand:
        - {label: a-offset, a: {<<: *a, offset: 1}, b: *b, starts: *starts}
        - {label: a-transposed, a: {<<: *a, view: transposed}, b: *b, starts: *starts}
        - {label: a-padded, a: {<<: *a, view: padded}, b: *b, starts: *starts}
        - {label: a-pitched, a: {<<: *a, strides: [48, 1]}, b: *b, starts: *starts}
        - {label: b-offset, a: *a, b: {<<: *b, offset: 1}, starts: *starts}
        - {label: b-transposed, a: *a, b: {<<: *b, view: transposed}, starts: *starts}
        - {label: b-pitched, a: *a, b: {<<: *b, strides: [768, 48, 1]}, starts: *starts}
        - {label: b-gapped, a: *a, b: {<<: *b, strides: [1024, 32, 1]}, starts: *starts}
        - {label: b-shared, a: *a, b: {<<: *b, view: broadcast_first}, starts: *starts}
        - {label: starts-stepped, a: *a, b: *b, starts: {<<: *starts, view: stepped, offset: 1}}
    inputs: {a: $a, b: $b, starts: $starts}

  - <<: *gemm
    name: grouped_gemm/empty
    about: No rows, no columns, or a K of 0, which gives zeros. Catches a launch with an empty grid, and an unwritten output.
    tags: [moe, empty]
    dtype: f16
    matrix: {rows: [{e: 3, s: 4}], size: [{m: 0, n: 8, k: 8}, {m: 5, n: 0, k: 8}, {m: 5, n: 8, k: 0}]}
    inputs: *random

  - name: grouped_gemm/more-groups-than-threads
    about: Over 1,024 groups. Catches a search of the starts by one block of threads.
    op: grouped_gemm
    tags: [moe]
    dtype: bf16
    inputs: {a: {shape: [1500, 16]}, b: {shape: [1100, 8, 16]}, starts: {shape: [1101], dtype: s32}}
