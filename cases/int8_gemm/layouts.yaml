# int8_gemm on packed, padded and strided operands and results.
version: 1
define:
  - &gemm {op: int8_gemm, tags: [layouts], cross: pairwise}
  - &layouts [row, col, col32, col4_4r2_8c, col32_2r_4r4, vnni4]
  # Each ld is larger than the smallest, for up to 70 rows and 100 columns.
  - &padded [{layout: row, ld: 112}, {layout: row, ld: 101}, {layout: col, ld: 80}, {layout: col32, ld: 2336},
             {layout: col4_4r2_8c, ld: 2560}, {layout: col32_2r_4r4, ld: 4096}, {layout: vnni4, ld: 292}]
  - &sizes [{m: 1, n: 9, k: 33}, {m: 8, n: 8, k: 32}, {m: 32, n: 64, k: 64}, {m: 33, n: 41, k: 70}, {m: 70, n: 67, k: 99},
            {m: 7, n: 3, k: 5}]
  - &signs [{ta: s8, tb: s8}, {ta: u8, tb: s8}, {ta: s8, tb: u8}, {ta: u8, tb: u8}]
  - &point {dtype: s32, fill: {uniform: [1, 40]}}
  - &points [{label: none, za: null, zb: null}, {label: both, za: {<<: *point, shape: [$m]}, zb: {<<: *point, shape: [$n]}}]
  - &a {shape: [$m, $k], dtype: $ta}
  - &b {shape: [$n, $k], dtype: $tb}
  - &scale {shape: [$n], dtype: f32, fill: {uniform: [5e-4, 1e-3]}}
  - &outputs [{label: s32, out: s32, scale: null}, {label: f16, out: f16, scale: *scale},
              {label: f32, out: f32, scale: *scale}, {label: s8, out: s8, scale: *scale}]
  - &places
    - {view: contiguous, offset: 1}
    - {view: contiguous, offset: 2}
    - {view: contiguous, offset: 4}
    - {view: transposed, offset: 1}
    - {view: padded, offset: 0}
    - {view: pitched, offset: 0}
    - {view: stepped, offset: 0}
    - {view: broadcast_first, offset: 0}
    - {view: broadcast_last, offset: 0}
    - {view: unit_odd, offset: 0}
cases:
  - <<: *gemm
    name: int8_gemm/layouts
    about: Each layout of a, b and the output, with whole and partial tiles. Catches wrong layout indexing, and padding that is summed.
    tier: smoke
    matrix: {a: *layouts, b: *layouts, result: *layouts, size: *sizes, signs: *signs, points: *points}
    inputs: {a: {<<: *a, layout: $a}, b: {<<: *b, layout: $b}, a_zero_point: $za, b_zero_point: $zb}
    attrs: {out_layout: $result}

  - <<: *gemm
    name: int8_gemm/packed-weights
    about: a is row-major and b is packed, as in a deployed layer, some with many tiles. Catches wrong tile offsets into b.
    matrix:
      b: [col, col32, col4_4r2_8c, col32_2r_4r4, vnni4]
      size: [{m: 1, n: 130, k: 67}, {m: 5, n: 257, k: 130}, {m: 16, n: 96, k: 128}, {m: 35, n: 15, k: 31}]
      output: *outputs
      offset: [0, 16, 1]
    inputs: {a: {shape: [$m, $k], dtype: s8}, b: {shape: [$n, $k], dtype: s8, layout: $b, offset: $offset}, scale: $scale}
    attrs: {out_dtype: $out}

  - <<: *gemm
    name: int8_gemm/larger-ld-of-a
    about: a has a larger leading dimension than it needs, in each layout. Catches a kernel that assumes the smallest one.
    matrix: {a: *padded, size: *sizes, signs: *signs, points: *points}
    inputs: {a: {<<: *a, layout: $layout, ld: $ld}, b: *b, a_zero_point: $za, b_zero_point: $zb}

  - <<: *gemm
    name: int8_gemm/larger-ld-of-b
    about: b has a larger leading dimension than it needs, in each layout. Catches a kernel that assumes the smallest one.
    matrix: {b: *padded, size: *sizes, signs: *signs, points: *points}
    inputs: {a: *a, b: {<<: *b, layout: $layout, ld: $ld}, a_zero_point: $za, b_zero_point: $zb}

  - <<: *gemm
    name: int8_gemm/larger-ld-of-result
    about: The output has a larger leading dimension than it needs. Catches a kernel that ignores out_ld or writes into the gaps.
    matrix: {result: *padded, size: *sizes, output: *outputs}
    dtype: s8
    inputs: {a: {shape: [$m, $k]}, b: {shape: [$n, $k]}, scale: $scale}
    attrs: {out_dtype: $out, out_layout: $layout, out_ld: $ld}

  - <<: *gemm
    name: int8_gemm/tiled-results
    about: Each output layout and dtype, with a and b in cuBLASLt's layouts. Catches output indexing that assumes one element size.
    matrix: {result: *layouts, output: *outputs, b: [col4_4r2_8c, col32_2r_4r4], size: [{m: 37, n: 70, k: 45}]}
    dtype: s8
    inputs: {a: {shape: [$m, $k], layout: col32}, b: {shape: [$n, $k], layout: $b}, scale: $scale}
    attrs: {out_dtype: $out, out_layout: $result}

  - <<: *gemm
    name: int8_gemm/view-of-a
    about: a is strided or misaligned, and b is contiguous. Catches a kernel that ignores the strides or offset of a.
    tags: [strided]
    matrix: &strided
      place: *places
      size: [{m: 1, n: 9, k: 32}, {m: 7, n: 1, k: 5}, {m: 16, n: 16, k: 16}, {m: 33, n: 41, k: 70}]
      signs: *signs
      points: *points
    inputs: {a: {<<: *a, view: $view, offset: $offset}, b: *b, a_zero_point: $za, b_zero_point: $zb}

  - <<: *gemm
    name: int8_gemm/view-of-b
    about: b is strided or misaligned, and a is contiguous. Catches a kernel that ignores the strides or offset of b.
    tags: [strided]
    matrix: *strided
    inputs: {a: *a, b: {<<: *b, view: $view, offset: $offset}, a_zero_point: $za, b_zero_point: $zb}

  - <<: *gemm
    name: int8_gemm/batch-on-packed-weights
    about: A batched a, dense or with padded rows, times b in each layout. Catches a batched path that assumes row-major operands.
    matrix: {b: *layouts, ld: [null, 48]}
    inputs: {a: {shape: [2, 3, 5, 37], dtype: u8, ld: $ld}, b: {shape: [35, 37], dtype: s8, layout: $b}}

  - <<: *gemm
    name: int8_gemm/views-of-a-batch
    about: a is batched, with strides that do not let the batch fold into M. Catches a kernel that folds it anyway.
    tags: [strided]
    matrix:
      size: [{k: 32, a: [3, 5, 32]}, {k: 19, a: [2, 3, 4, 19]}]
      view: [gapped, interleaved, padded, broadcast_first]
      signs: *signs
    inputs: {a: {shape: $a, dtype: $ta, view: $view}, b: {shape: [9, $k], dtype: $tb}}
