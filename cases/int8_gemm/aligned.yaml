# Calls that a tensor-core path takes: K in whole steps, and aligned operands. Each condition is also just missed.
version: 1
define:
  - &signs [{ta: s8, tb: s8}, {ta: u8, tb: s8}, {ta: s8, tb: u8}, {ta: u8, tb: u8}]
  - &point {dtype: s32, fill: {uniform: [1, 127]}}
  - &zas [{label: none, za: null}, {label: rows, za: {<<: *point, shape: [$m]}}]
  - &zbs [{label: none, zb: null}, {label: columns, zb: {<<: *point, shape: [$n]}}]
  - &biases [{label: none, bias: null}, {label: given, bias: {shape: [$n], dtype: s32, fill: {uniform: [-50000, 50000]}}}]
  - &optional {a_zero_point: $za, b_zero_point: $zb, bias: $bias}
cases:
  - name: int8_gemm/aligned-layouts
    about: Tensor-core sizes in each layout, with K of 1 to 7 steps of 64. Catches bugs in filling, wrapping and draining a pipeline.
    tags: [layouts]
    op: int8_gemm
    cross: pairwise
    matrix:
      size: [{m: 129, n: 257}, {m: 200, n: 33}, {m: 64, n: 128}]
      k: [64, 128, 192, 448]
      la: [row, col32, col32_2r_4r4, vnni4]
      lb: [row, col32, col4_4r2_8c, col32_2r_4r4, vnni4]
      layout: [row, col, col32]
      signs: *signs
      za: *zas
      zb: *zbs
      bias: *biases
      output:
        - {label: s32, out: s32, scale: null}
        - {label: f16, out: f16, scale: &scale {shape: [$n], dtype: f32, fill: {uniform: [1e-5, 5e-5]}}}
        - {label: s8, out: s8, scale: *scale}
    inputs:
      a: {shape: [$m, $k], dtype: $ta, layout: $la}
      b: {shape: [$n, $k], dtype: $tb, layout: $lb}
      scale: $scale
      <<: *optional
    attrs: {out_dtype: $out, out_layout: $layout}

  - name: int8_gemm/aligned-or-nearly
    about: Offsets, row pitches and sizes that just meet or just miss a tensor-core path's alignment. Catches a too-loose dispatch check.
    op: int8_gemm
    cross: pairwise
    matrix:
      size: [{m: 32, n: 32, k: 128}, {m: 131, n: 70, k: 128}, {m: 70, n: 131, k: 64}, {m: 31, n: 32, k: 64},
             {m: 32, n: 31, k: 64}, {m: 32, n: 32, k: 96}]
      a: [{oa: 16, pa: 144}, {oa: 4, pa: 144}, {oa: 0, pa: 132}, {oa: 2, pa: 144}, {oa: 0, pa: 130}]
      b: [{ob: 16, pb: 144}, {ob: 4, pb: 144}, {ob: 0, pb: 132}, {ob: 2, pb: 144}, {ob: 0, pb: 130}]
      signs: *signs
      za: *zas
      zb: *zbs
      bias: *biases
    inputs:
      a: {shape: [$m, $k], dtype: $ta, offset: $oa, strides: [$pa, 1]}
      b: {shape: [$n, $k], dtype: $tb, offset: $ob, strides: [$pb, 1]}
      <<: *optional

  - name: int8_gemm/aligned-batches
    about: Batch strides that are multiples of 16, of 4, or of neither. Catches an alignment check that ignores the batch stride.
    op: int8_gemm
    dtype: s8
    matrix: {step: [3216, 3204, 3201]}
    inputs: {a: {shape: [3, 50, 64], strides: [$step, 64, 1]}, b: {shape: [40, 64]}}

  - name: int8_gemm/aligned-wrap
    about: A tensor-core-sized sum passes 2^31 and must wrap. Catches MMA instructions that are set to saturate.
    tier: huge
    tags: [model]
    op: int8_gemm
    dtype: s8
    inputs:
      a: {shape: [32, 131136], fill: {choice: [-128]}}
      b: {shape: [32, 131136], fill: {choice: [-128]}}

  - name: int8_gemm/distant-rows
    about: An operand's aligned rows are far apart in memory. A kernel that loads a whole tile past the last row hits unmapped memory.
    tags: [strided]
    op: int8_gemm
    dtype: s8
    matrix:
      rows: [{rows: 2, ld: 33554432}, {rows: 40, ld: 2097152}]
      far:
        - {label: a, a: &distant {shape: [$rows, 128], ld: $ld}, b: {shape: [64, 128]}}
        - {label: b, a: {shape: [64, 128]}, b: *distant}
    inputs: {a: $a, b: $b}
