version: 1
define:
  - &plain {va: null, vp: null, vs: null, vz: null, oa: 0, op: 0, os: 0}
  - &valid {a: [2, 64], packed: [8, 16], scales: [2, 16], zeros: [2, 2], group: 32, packing: gptq_v2}
cases:
  - name: int4_gemm/views
    about: One input is strided or misaligned, while the rest suit a fast path. Catches an assumed pitch, order or alignment.
    op: int4_gemm
    tags: [int4, strided]
    dtype: [f16, bf16]
    cross: pairwise
    matrix:
      odd:
        - {<<: *plain, label: a-pitched, va: pitched}
        - {<<: *plain, label: a-transposed, va: transposed}
        - {<<: *plain, label: a-offset, oa: 1}
        - {<<: *plain, label: packed-pitched, vp: pitched}
        - {<<: *plain, label: packed-transposed, vp: transposed}
        - {<<: *plain, label: packed-offset, op: 1}
        - {<<: *plain, label: scales-pitched, vs: pitched}
        - {<<: *plain, label: scales-transposed, vs: transposed}
        - {<<: *plain, label: scales-offset, os: 1}
        - {<<: *plain, label: zeros-padded, vz: padded}
      format: [{packing: gptq_v2, packed: [16, 64]}, {packing: awq, packed: [128, 8]}]
    inputs:
      a: {shape: [4, 128], fill: exact, view: $va, offset: $oa}
      packed: {shape: $packed, dtype: s32, view: $vp, offset: $op}
      scales: {shape: [2, 64], fill: {choice: [1, 2, 4]}, view: $vs, offset: $os}
      zeros: {shape: [2, 8], dtype: s32, view: $vz}
    attrs: {group: 64, packing: $packing}

  - name: int4_gemm/invalid
    about: One shape or the group disagrees with the rest, so the backend must reject the call.
    op: int4_gemm
    tags: [invalid]
    tier: smoke
    dtype: f16
    matrix:
      fault:
        - {<<: *valid, label: group-leaves-a-remainder, group: 24}
        - {<<: *valid, label: group-of-zero, group: 0}
        - {<<: *valid, label: negative-group, group: -32}
        - {<<: *valid, label: too-few-scales, group: 16}
        - {<<: *valid, label: packed-rows, packed: [4, 16]}
        - {<<: *valid, label: packed-columns, packed: [8, 24]}
        - {<<: *valid, label: packed-the-other-way, packing: awq}
        - {<<: *valid, label: zeros-rows, zeros: [4, 2]}
        - {<<: *valid, label: zeros-columns, zeros: [2, 3]}
    inputs: {a: {shape: $a}, packed: {shape: $packed, dtype: s32}, scales: {shape: $scales}, zeros: {shape: $zeros, dtype: s32}}
    attrs: {group: $group, packing: $packing}
    expect: {error: true}
