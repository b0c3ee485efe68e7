# The far stride is 2^30 + 64, whose multiples pass 2^31 and 2^32 though it fits 32 bits.
version: 1
define:
  - &scale {dtype: f32, fill: {uniform: [0.25, 2]}}
  - &far {shape: [5, 256], strides: [1073741888, 1]}
  - &near {shape: [16, 256], dtype: f8e4m3}
  - &call {op: $op, tier: huge, inputs: $inputs, attrs: $attrs}
cases:
  - <<: *call
    name: quantized/far-offsets
    about: A small input has a huge stride. Catches offsets that are computed in 32 bits.
    tags: [far_offsets]
    dtype: bf16
    matrix:
      call:
        - {label: cast, op: cast, inputs: {x: *far}, attrs: {dtype: f8e4m3}}
        - {label: quantize, op: quantize, inputs: {x: *far}, attrs: {dtype: f8e4m3, block: [1, 128]}}
        - {label: dequantize, op: dequantize, inputs: {codes: &codes {<<: *far, dtype: f8e4m3}, scale: &rows {<<: *scale, shape: [5, 1]}},
           attrs: {block: [1, -1], out_dtype: bf16}}
        - {label: scaled_mm-a, op: scaled_mm, inputs: {a: *codes, b: *near, a_scale: *rows, b_scale: &one {<<: *scale, shape: [1, 1]}},
           attrs: {a_block: [1, -1]}}
        - {label: scaled_mm-b, op: scaled_mm, inputs: {a: *near, b: *codes, a_scale: *one, b_scale: *rows}, attrs: {b_block: [1, -1]}}
        - {label: int4_gemm, op: int4_gemm, inputs: {a: *far, packed: {shape: [32, 16], dtype: s32}, scales: {shape: [2, 16]}},
           attrs: {group: 128, packing: gptq}}
        - {label: cast-columns, op: cast, inputs: {x: &columns {shape: [16, 5], strides: [1, 1073741888]}}, attrs: {dtype: f8e4m3}}
        - {label: quantize-columns, op: quantize, inputs: {x: *columns}, attrs: {dtype: f8e4m3, block: [1, -1]}}
        - {label: dequantize-scale, op: dequantize, attrs: {block: [1, 128], out_dtype: bf16},
           inputs: {codes: &few {<<: *near, shape: [3, 256]}, scale: &scales {<<: *scale, shape: [3, 2], strides: [1073741888, 1]}}}
        - {label: scaled_mm-scales, op: scaled_mm, inputs: {a: *few, b: *few, a_scale: *scales, b_scale: *scales},
           attrs: {a_block: [1, 128], b_block: [1, 128]}}
        - {label: int4_gemm-packed, op: int4_gemm, attrs: {group: 8, packing: gptq},
           inputs: {a: {shape: [2, 24]}, packed: {shape: [3, 16], dtype: s32, strides: [1073741888, 1]}, scales: {shape: [3, 16]}}}

  - name: cast/model
    about: A model's weight matrix to fp8 and back, to reach the large-size paths.
    op: cast
    tags: [model, fp8]
    tier: huge
    matrix: {pair: [{dtype: bf16, to: f8e4m3}, {dtype: f8e4m3, to: bf16}]}
    dtype: $dtype
    inputs: {x: {shape: [4096, 14336]}}
    attrs: {dtype: $to}

  - name: quantize/model
    about: A prefill's activations and a weight matrix, at a hidden size of 7,168, to reach the large-size paths.
    op: quantize
    tags: [model, fp8, fp4, prefill]
    tier: huge
    dtype: bf16
    matrix:
      scheme:
        - {label: tensor, attrs: {dtype: f8e4m3, block: [-1, -1]}}
        - {label: token, attrs: {dtype: f8e4m3, block: [1, -1]}}
        - {label: group, attrs: {dtype: f8e4m3, block: [1, 128], scale_layout: col}}
        - {label: tile, attrs: {dtype: f8e4m3, block: [128, 128]}}
        - {label: nvfp4, attrs: {dtype: f4e2m1, block: [1, 16], scale_dtype: f8e4m3, scale_layout: 128x4}}
    inputs: {x: {shape: [2112, 7168]}}
    attrs: $attrs

  - name: dequantize/model
    about: A model's weight matrix in fp8 tiles and in MXFP4, to reach the large-size paths.
    op: dequantize
    tags: [model, fp8, fp4]
    tier: huge
    matrix:
      format:
        - {label: tiles, codes: {shape: [2112, 7168], dtype: f8e4m3}, scale: {<<: *scale, shape: [17, 56]}, block: [128, 128]}
        - {label: mxfp4, codes: {shape: [5760, 2880], dtype: f4e2m1}, scale: {shape: [5760, 90], dtype: f8e8m0}, block: [1, 32]}
    inputs: {codes: $codes, scale: $scale}
    attrs: {block: $block, out_dtype: bf16}

  - name: scaled_mm/model
    about: A model's projection for a few tokens and for many, to reach the large-size paths and their splits of K.
    op: scaled_mm
    tags: [model, fp8]
    tier: huge
    dtype: f8e4m3
    matrix:
      m: [8, 1024]
      scales:
        - {label: tensor, ba: [-1, -1], sa: [1, 1], bb: [-1, -1], sb: [1, 1]}
        - {label: rows, ba: [1, -1], sa: [$m, 1], bb: [1, -1], sb: [2112, 1]}
        - {label: tiles, ba: [1, 128], sa: [$m, 56], bb: [128, 128], sb: [17, 56]}
    inputs: {a: {shape: [$m, 7168]}, b: {shape: [2112, 7168]}, a_scale: {<<: *scale, shape: $sa}, b_scale: {<<: *scale, shape: $sb}}
    attrs: {a_block: $ba, b_block: $bb}

  - name: int4_gemm/model
    about: A model's projection for one token and for many, to reach the large-size paths and their splits of K.
    op: int4_gemm
    tags: [model, int4]
    tier: huge
    matrix:
      m: [1, 512]
      format:
        - {label: awq, dtype: f16, packing: awq, packed: [4096, 768], zeros: {shape: [32, 768], dtype: s32}}
        - {label: symmetric, dtype: bf16, packing: gptq, packed: [512, 6144], zeros: null}
    dtype: $dtype
    inputs:
      a: {shape: [$m, 4096]}
      packed: {shape: $packed, dtype: s32}
      scales: {shape: [32, 6144], fill: {uniform: [0.002, 0.02]}}
      zeros: $zeros
    attrs: {group: 128, packing: $packing}
