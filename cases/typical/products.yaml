version: 1
define:
  - &floats [bf16, f16, f32]
  - &no_bias {label: none, bias: null}
  - &endless_sums K=???????*
cases:
  - name: matmul/typical-linear
    about: A linear layer whose sizes fill whole tiles.
    op: matmul
    dtype: *floats
    matrix: {b: [{label: NK, transpose_b: true, b: [$N, $K]}, {label: KN, transpose_b: false, b: [$K, $N]}]}
    vary:
      sizes: {M: 64, N: 128, K: 64}
      options:
        a: [{label: MK, a: [$M, $K]}, {label: 2xMK, a: [2, $M, $K]}, {label: Mx1xK, a: [$M, 1, $K]}, {label: K, a: [$K]}]
      skip: *endless_sums
    inputs: {a: {shape: $a}, b: {shape: $b}}
    attrs: {transpose_b: $transpose_b}

  - name: matmul/typical-decode
    about: One row times a weight matrix.
    op: matmul
    dtype: *floats
    vary:
      sizes: {N: 128, K: 256}
      options:
        M: [1, 2, 4, 5, 16, 17]
        b: [{label: NK, transpose_b: true, b: [$N, $K]}, {label: KN, transpose_b: false, b: [$K, $N]}, {label: K, transpose_b: false, b: [$K]}]
      skip: *endless_sums
    inputs: {a: {shape: [$M, $K]}, b: {shape: $b}}
    attrs: {transpose_b: $transpose_b}

  - name: matmul/typical-batched
    about: A batch of products, as between attention's heads.
    op: matmul
    dtype: *floats
    vary:
      sizes: {B: 2, M: 32, N: 64, K: 32}
      options:
        batch:
          - {label: equal, a: [$B, $M, $K], b: [$B, $K, $N], broadcast: numpy, transpose_b: false}
          - {label: transposed, b: [$B, $N, $K], transpose_b: true}
          - {label: one-a, a: [1, $M, $K]}
          - {label: one-b, b: [1, $K, $N]}
          - {label: matrix-a, a: [$M, $K]}
          - {label: vector-a, a: [$K]}
          - {label: vector-b, b: [$K]}
          - {label: heads, a: [$B, 3, $M, $K], b: [$B, 3, $K, $N]}
          - {label: one-head, a: [$B, 1, $M, $K], b: [$B, 1, $K, $N]}
          - {label: rank-6, a: [$B, 1, 2, 1, $M, $K], b: [1, 2, 2, 1, $K, $N]}
          - {label: crossed, a: [$B, 1, $M, $K], b: [1, 3, $K, $N]}
          - {label: grouped, a: [$B, 4, $M, $K], b: [$B, 2, $N, $K], broadcast: group, transpose_b: true}
      skip: *endless_sums
    inputs: {a: {shape: $a}, b: {shape: $b}}
    attrs: {broadcast: $broadcast, transpose_b: $transpose_b}

  - name: gemm/typical
    about: A product in whole tiles that replaces c, or adds to it.
    op: gemm
    dtype: *floats
    matrix: {beta: [0, 1]}
    vary:
      sizes: {M: 32, N: 64, K: 64}
      options:
        alpha: [1, -0.5]
        batch: [{label: none, a: [$M, $K], b: [$K, $N], c: [$M, $N]}, {label: 3, a: [3, $M, $K], b: [3, $K, $N], c: [3, $M, $N]}]
      skip: *endless_sums
    inputs: {a: {shape: $a}, b: {shape: $b}, c: {shape: $c}}
    attrs: {alpha: $alpha, beta: $beta}

  - name: int8_gemm/typical
    about: An integer product whose sizes fill whole tiles, with each usual epilogue.
    op: int8_gemm
    matrix:
      kind:
        - {label: s8-s32, ta: s8, out: s32, scale: null}
        - {label: s8-f16, ta: s8, out: f16, scale: {shape: $scales, dtype: f32, fill: {uniform: [1.0e-5, 5.0e-5]}}}
        - {label: u8-f32, ta: u8, out: f32, scale: {shape: $scales, dtype: f32, fill: {uniform: [1.0e-5, 5.0e-5]}}}
        - {label: u8-s8, ta: u8, out: s8, scale: {shape: $scales, dtype: f32, fill: {uniform: [1.0e-4, 5.0e-4]}}}
    vary:
      sizes: {M: 32, N: 64, K: 128}
      options:
        b: [{label: s8, tb: s8}, {label: u8, tb: u8}]
        a: [{label: MK, a: [$M, $K]}, {label: 2xMK, a: [2, $M, $K]}]
        scales: [{label: columns, scales: [$N]}, {label: one, scales: []}]
        zero_points:
          - {label: none, za: null, zb: null}
          - {label: a, za: &point {shape: [], dtype: s32, fill: {uniform: [1, 127]}}}
          - {label: b, zb: *point}
          - {label: both, za: *point, zb: *point}
          - {label: rows, za: {<<: *point, shape: [$M]}}
          - {label: columns, za: *point, zb: {<<: *point, shape: [$N]}}
        bias: [*no_bias, {label: given, bias: {shape: [$N], dtype: s32, fill: {uniform: [-50000, 50000]}}}]
      skip: *endless_sums
    inputs:
      a: {shape: $a, dtype: $ta}
      b: {shape: [$N, $K], dtype: $tb}
      a_zero_point: $za
      b_zero_point: $zb
      bias: $bias
      scale: $scale
    attrs: {out_dtype: $out}

  - name: scaled_mm/typical
    about: An 8-bit linear layer with a scale for each tensor, row or block.
    op: scaled_mm
    tags: [fp8]
    matrix:
      scales:
        - {label: tensor, type: f8e4m3, a_rows: -1, b_rows: -1, depth: -1}
        - {label: rows, type: f8e4m3, a_rows: 1, b_rows: 1, depth: -1}
        - {label: blocks, type: f8e4m3, a_rows: 1, b_rows: 128, depth: 128}
        - {label: s8-rows, type: s8, a_rows: 1, b_rows: 1, depth: -1}
    vary:
      sizes:
        M: 32
        N: 128
        K: 256
        Ma: 1 if a_rows < 0 else M
        Nb: 1 if b_rows < 0 else -(-N // b_rows)
        Kb: 1 if depth < 0 else -(-K // depth)
      options:
        out: [bf16, f16, f32]
        bias: [*no_bias, {label: given, bias: {shape: [$N], dtype: $out}}]
      skip: *endless_sums
    inputs:
      a: {shape: [$M, $K], dtype: $type}
      b: {shape: [$N, $K], dtype: $type}
      a_scale: {shape: [$Ma, $Kb], dtype: f32, fill: {uniform: [0.01, 0.04]}}
      b_scale: {shape: [$Nb, $Kb], dtype: f32, fill: {uniform: [0.01, 0.04]}}
      bias: $bias
    attrs: {a_block: [$a_rows, $depth], b_block: [$b_rows, $depth], out_dtype: $out}

  - name: scaled_mm/typical-microscaling
    about: A linear layer in MXFP8, MXFP4 or NVFP4.
    op: scaled_mm
    tags: [fp8, fp4]
    matrix:
      format:
        - {label: mxfp8, type: f8e4m3, block: 32, scale: f8e8m0, global: null}
        - {label: mxfp4, type: f4e2m1, block: 32, scale: f8e8m0, global: null}
        - {label: nvfp4, type: f4e2m1, block: 16, scale: f8e4m3, global: {shape: [], dtype: f32, fill: {uniform: [0.01, 0.1]}}}
    vary:
      sizes: {M: 32, N: 128, K: 128, Kb: -(-K // block)}
      options:
        layout: [128x4, row]
        out: [bf16, f16]
        bias: [*no_bias, {label: given, bias: {shape: [$N], dtype: $out}}]
      skip: *endless_sums
    inputs:
      a: {shape: [$M, $K], dtype: $type, fill: {normal: [0, 2]}}
      b: {shape: [$N, $K], dtype: $type, fill: {normal: [0, 2]}}
      a_scale: &powers {shape: [$M, $Kb], dtype: $scale, layout: $layout, fill: {choice: [0.25, 0.5, 1, 2]}}
      b_scale: {<<: *powers, shape: [$N, $Kb]}
      bias: $bias
      global_scale: $global
    attrs: {a_block: [1, $block], b_block: [1, $block], out_dtype: $out}

  - name: int4_gemm/typical
    about: A linear layer with 4-bit weights.
    op: int4_gemm
    tags: [int4]
    dtype: [f16, bf16]
    matrix:
      format:
        - {label: symmetric, packing: gptq, packed: [$K8, $N], zeros: null}
        - {label: gptq_v2, packing: gptq_v2, packed: [$K8, $N], zeros: &zeros {shape: [$groups, $N8], dtype: s32}}
        - {label: awq, packing: awq, packed: [$K, $N8], zeros: *zeros}
    vary:
      sizes: {M: 16, N: 64, K: 256, K8: K // 8, N8: N // 8, groups: 1 if group < 0 else K // group}
      options: {group: [128, 32, 64, -1]}
      skip: *endless_sums
    inputs:
      a: {shape: [$M, $K]}
      packed: {shape: $packed, dtype: s32}
      scales: {shape: [$groups, $N], fill: {uniform: [0.01, 0.1]}}
      zeros: $zeros
    attrs: {group: $group, packing: $packing}

  - name: gguf_matmul/typical
    about: A linear layer with GGUF weights.
    op: gguf_matmul
    tags: [gguf]
    dtype: [f32, f16]
    matrix: {type: [{label: q4_0, block_type: q4_0, size: 18}, {label: q8_0, block_type: q8_0, size: 34}]}
    vary:
      sizes: {M: 16, N: 64, K: 256, B: K // 32}
      skip: *endless_sums
    inputs:
      a: {shape: [$M, $K]}
      blocks: {shape: [$N, $B, $size], dtype: u8, overwrite: [{at: [all, all, 1], fill: {choice: [0x20, 0x23, 0xa1, 0xa4]}}]}
    attrs: {block_type: $block_type}

  - name: grouped_gemm/typical
    about: Rows in groups, each with its own weights.
    op: grouped_gemm
    tags: [moe]
    dtype: *floats
    vary:
      sizes: {E: 4, M: 128, N: 64, K: 32, ends: E + 1}
      options: {index: [s32, s64]}
      skip: *endless_sums
    inputs:
      a: {shape: [$M, $K]}
      b: {shape: [$E, $N, $K]}
      starts: {shape: [$ends], dtype: $index}

inconclusive:
  - gguf_matmul/typical@dtype=f16,type=q8_0,M=1,N=2,K=151936
  - gguf_matmul/typical@dtype=f32,type=q4_0,M=1,N=4,K=151936,a=offset
