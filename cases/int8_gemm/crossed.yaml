# Each kind of input to int8_gemm against every other, for bugs that need two conditions at once.
version: 1
define:
  # Each size gives the scales that keep 8-bit results mostly in range, for sums of mixed and of one sign.
  - &short {mixed: [1e-3, 2e-3], same: [6e-4, 1e-3]}
  - &middle {mixed: [3e-4, 5e-4], same: [6e-5, 1e-4]}
  - &long {mixed: [5e-5, 1e-4], same: [5e-6, 7e-6]}
  - &signs
    - {label: s8s8, ta: s8, tb: s8, mid_a: &signed [-3, 3], mid_b: *signed, gain: $mixed}
    - {label: u8s8, ta: u8, tb: s8, mid_a: &unsigned [124, 131], mid_b: *signed, gain: $mixed}
    - {label: s8u8, ta: s8, tb: u8, mid_a: *signed, mid_b: *unsigned, gain: $mixed}
    - {label: u8u8, ta: u8, tb: u8, mid_a: *unsigned, mid_b: *unsigned, gain: $same}
  - &za {shape: [], dtype: s32, fill: {uniform: $mid_a}}
  - &zb {shape: [], dtype: s32, fill: {uniform: $mid_b}}
  - &zbs [{label: none, zb: null}, {label: scalar, zb: *zb}, {label: columns, zb: {<<: *zb, shape: [$n]}}]
  - &biases [{label: none, bias: null}, {label: given, bias: {shape: [$n], dtype: s32, fill: {uniform: [-20000, 20000]}}}]
  - &scale {shape: $scales, dtype: f32, fill: {uniform: $gain}}
  - &outputs
    - {label: s32, out: s32, zero: 0, scale: null}
    - {label: f32, out: f32, zero: 0, scale: *scale}
    - {label: f16, out: f16, zero: 0, scale: *scale}
    - {label: bf16, out: bf16, zero: 0, scale: *scale}
    - {label: s8, out: s8, zero: -3, scale: *scale}
    - {label: u8, out: u8, zero: 119, scale: *scale}
  - &scales [{label: one, scales: []}, {label: columns, scales: [$n]}]
cases:
  - name: int8_gemm/crossed
    about: Layouts and strides of a, b and the output combined with sizes and epilogues, to find bugs that need two conditions at once.
    tier: smoke
    tags: [layouts]
    op: int8_gemm
    cross: pairwise
    matrix:
      size:
        - {<<: *middle, label: 1x261x64, m: 1, n: 261, k: 64, pitch: 272, panel: 2048}
        - {<<: *middle, label: 261x1x70, m: 261, n: 1, k: 70, pitch: 272, panel: 10240}
        - {<<: *short, label: 130x67x7, m: 130, n: 67, k: 7, pitch: 133, panel: 6144}
        - {<<: *short, label: 33x40x1, m: 33, n: 40, k: 1, pitch: 48, panel: 3072}
        - {<<: *middle, label: 32x32x64, m: 32, n: 32, k: 64, pitch: 48, panel: 2048}
        - {<<: *middle, label: 19x35x67, m: 19, n: 35, k: 67, pitch: 37, panel: 2048}
        - {<<: *long, label: 9x17x1027, m: 9, n: 17, k: 1027, pitch: 32, panel: 2048}
      a:
        - {label: row, la: row, va: null, oa: 0}
        - {label: offset, la: row, va: null, oa: 1}
        - {label: padded, la: null, va: padded, oa: 0}
        - {label: stepped, la: null, va: stepped, oa: 0}
        - {label: col, la: col, va: null, oa: 0}
        - {label: col32, la: col32, va: null, oa: 0}
        - {label: col4_4r2_8c, la: col4_4r2_8c, va: null, oa: 0}
        - {label: col32_2r_4r4, la: col32_2r_4r4, va: null, oa: 32}
        - {label: vnni4, la: vnni4, va: null, oa: 0}
      b:
        - {label: row, lb: row, vb: null, ob: 0}
        - {label: offset, lb: row, vb: null, ob: 1}
        - {label: padded, lb: null, vb: padded, ob: 0}
        - {label: stepped, lb: null, vb: stepped, ob: 0}
        - {label: col, lb: col, vb: null, ob: 0}
        - {label: col32, lb: col32, vb: null, ob: 0}
        - {label: col4_4r2_8c, lb: col4_4r2_8c, vb: null, ob: 0}
        - {label: col32_2r_4r4, lb: col32_2r_4r4, vb: null, ob: 0}
        - {label: vnni4, lb: vnni4, vb: null, ob: 0}
      result: [{label: row, layout: row, wide: $pitch}, {label: col, layout: col, wide: $pitch},
               {label: col32, layout: col32, wide: $panel}, {label: col4_4r2_8c, layout: col4_4r2_8c, wide: $panel},
               {label: col32_2r_4r4, layout: col32_2r_4r4, wide: $panel}, {label: vnni4, layout: vnni4, wide: $panel}]
      ld: [{label: least, ld: null}, {label: larger, ld: $wide}]
      signs: *signs
      za: &zas [{label: none, za: null}, {label: scalar, za: *za}, {label: rows, za: {<<: *za, shape: [$m]}}]
      zb: *zbs
      bias: *biases
      output: *outputs
      scales: *scales
    inputs:
      a: {shape: [$m, $k], dtype: $ta, layout: $la, view: $va, offset: $oa}
      b: {shape: [$n, $k], dtype: $tb, layout: $lb, view: $vb, offset: $ob}
      <<: &optional {a_zero_point: $za, b_zero_point: $zb, bias: $bias, scale: $scale}
    attrs: {out_dtype: $out, out_zero_point: $zero, out_layout: $layout, out_ld: $ld}

  - name: int8_gemm/crossed-untiled
    about: Strided operands in untiled layouts combined with sizes and epilogues, to find bugs that need two conditions at once.
    op: int8_gemm
    cross: pairwise
    matrix:
      size:
        - {<<: *middle, label: 1x261x64, m: 1, n: 261, k: 64}
        - {<<: *middle, label: 261x1x70, m: 261, n: 1, k: 70}
        - {<<: *short, label: 260x67x7, m: 260, n: 67, k: 7}
        - {<<: *short, label: 33x40x1, m: 33, n: 40, k: 1}
        - {<<: *middle, label: 32x32x64, m: 32, n: 32, k: 64}
        - {<<: *long, label: 1x33x1024, m: 1, n: 33, k: 1024}
        - {<<: *long, label: 9x17x1027, m: 9, n: 17, k: 1027}
      strided:
        - &plain {label: neither, va: null, vb: null, oa: 0, ob: 0}
        - {<<: *plain, label: aligned-offsets, oa: 256, ob: 512}
        - {<<: *plain, label: a-offset, oa: 1}
        - {<<: *plain, label: a-padded, va: padded}
        - {<<: *plain, label: a-transposed, va: transposed}
        - {<<: *plain, label: b-offset, ob: 3}
        - {<<: *plain, label: b-pitched, vb: pitched}
        - {<<: *plain, label: b-transposed, vb: transposed}
        - {label: both, va: stepped, vb: padded, oa: 2, ob: 1}
      signs: *signs
      za: *zas
      zb: *zbs
      bias: *biases
      output: *outputs
      scales: *scales
    inputs:
      a: {shape: [$m, $k], dtype: $ta, view: $va, offset: $oa}
      b: {shape: [$n, $k], dtype: $tb, view: $vb, offset: $ob}
      <<: *optional
    attrs: {out_dtype: $out, out_zero_point: $zero}

  - name: int8_gemm/crossed-batches
    about: A batched a combined with each size, zero point, bias and scale, to find epilogue bugs that only the batched path has.
    op: int8_gemm
    cross: pairwise
    matrix:
      size: [{<<: *middle, label: 67x70x64, m: 67, n: 70, k: 64}, {<<: *short, label: 5x1x7, m: 5, n: 1, k: 7},
             {<<: *long, label: 1x9x1027, m: 1, n: 9, k: 1027}]
      offset: [0, 1]
      signs: *signs
      za: [{label: none, za: null}, {label: scalar, za: *za}]
      zb: *zbs
      bias: *biases
      output: *outputs
      scales: *scales
    inputs: {a: {shape: [3, $m, $k], dtype: $ta, offset: $offset}, b: {shape: [$n, $k], dtype: $tb}, <<: *optional}
    attrs: {out_dtype: $out, out_zero_point: $zero}
