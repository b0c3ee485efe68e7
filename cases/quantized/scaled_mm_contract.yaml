version: 1
define:
  - &scale {dtype: f32, fill: {uniform: [0.25, 2]}}
  - &plain {va: null, vb: null, vsa: null, vsb: null, vbias: null, oa: 0, ob: 0, os: 0}
  - &valid {a: [4, 32], b: [6, 32], sa: [4, 2], sb: [3, 2], ba: [1, 16], bb: [2, 16], bias: [6], global: []}
cases:
  - name: scaled_mm/views
    about: One input is strided or misaligned, while the rest suit a fast path. Catches an assumed pitch, order or alignment.
    op: scaled_mm
    tags: [fp8, strided]
    dtype: f8e4m3
    matrix:
      odd:
        - {<<: *plain, label: a-pitched, va: pitched}
        - {<<: *plain, label: b-pitched, vb: pitched}
        - {<<: *plain, label: a-transposed, va: transposed}
        - {<<: *plain, label: b-transposed, vb: transposed}
        - {<<: *plain, label: a-offset, oa: 1}
        - {<<: *plain, label: b-offset, ob: 4}
        - {<<: *plain, label: a-scale-padded, vsa: padded}
        - {<<: *plain, label: b-scale-padded, vsb: padded}
        - {<<: *plain, label: scales-transposed, vsa: transposed, vsb: transposed}
        - {<<: *plain, label: scales-offset, os: 1}
        - {<<: *plain, label: bias-stepped, vbias: stepped}
      scales:
        - {label: rows, ba: [1, -1], sa: [4, 1], bb: [1, -1], sb: [144, 1]}
        - {label: tiles, ba: [1, 128], sa: [4, 4], bb: [128, 128], sb: [2, 4]}
    inputs:
      a: {shape: [4, 512], view: $va, offset: $oa}
      b: {shape: [144, 512], view: $vb, offset: $ob}
      a_scale: {<<: *scale, shape: $sa, view: $vsa, offset: $os}
      b_scale: {<<: *scale, shape: $sb, view: $vsb, offset: $os}
      bias: {shape: [144], dtype: bf16, view: $vbias, fill: {normal: [0, 20]}}
    attrs: {a_block: $ba, b_block: $bb}

  - name: scaled_mm/slices
    about: a or b is a slice of a wider matrix, under one scale each. Catches a leading dimension that is taken from the shape.
    op: scaled_mm
    tags: [fp8, strided]
    dtype: [f8e4m3, s8]
    matrix: {pitches: [{lda: 192, ldb: 64}, {lda: 64, ldb: 128}]}
    inputs:
      a: {shape: [32, 64], strides: [$lda, 1]}
      b: {shape: [48, 64], strides: [$ldb, 1]}
      a_scale: {<<: *scale, shape: [1, 1]}
      b_scale: {<<: *scale, shape: [1, 1]}

  - name: scaled_mm/invalid
    about: One shape or block disagrees with the rest, so the backend must reject the call.
    op: scaled_mm
    tags: [invalid]
    tier: smoke
    dtype: f8e4m3
    matrix:
      fault:
        - {<<: *valid, label: depths-differ, b: [6, 30]}
        - {<<: *valid, label: a-has-rank-3, a: [2, 4, 32]}
        - {<<: *valid, label: a-scale-rows, sa: [3, 2]}
        - {<<: *valid, label: a-scale-columns, sa: [4, 3]}
        - {<<: *valid, label: b-scale-rows, sb: [6, 2]}
        - {<<: *valid, label: b-scale-columns, sb: [3, 4]}
        - {<<: *valid, label: bias-length, bias: [4]}
        - {<<: *valid, label: two-global-scales, global: [2]}
        - {<<: *valid, label: block-of-three-sizes, ba: [1, 16, 1]}
        - {<<: *valid, label: block-of-zero, bb: [2, 0]}
        - {<<: *valid, label: negative-block, ba: [1, -16]}
    inputs:
      a: {shape: $a}
      b: {shape: $b}
      a_scale: {<<: *scale, shape: $sa}
      b_scale: {<<: *scale, shape: $sb}
      bias: {shape: $bias, dtype: bf16}
      global_scale: {<<: *scale, shape: $global}
    attrs: {a_block: $ba, b_block: $bb}
    expect: {error: true}
