version: 1
define:
  - &gguf [{label: q4_0, block_type: q4_0, size: 18}, {label: q8_0, block_type: q8_0, size: 34}]
cases:
  - name: quantize/typical
    about: Activations in whole blocks.
    op: quantize
    tags: [fp8]
    dtype: [bf16, f16, f32]
    vary:
      sizes: {M: 32, K: 256}
      options:
        format:
          - {label: fp8-groups, to: f8e4m3, block: [1, 128], scale: f32, rounding: down, global: null}
          - {label: fp8-rows, block: [1, -1]}
          - {label: fp8-tensor, block: [-1, -1]}
          - {label: fp8-tiles, block: [128, 128]}
          - {label: fp8-powers, scale: f8e8m0, rounding: up}
          - {label: s8-rows, to: s8, block: [1, -1]}
          - {label: s8-groups, to: s8, block: [1, 32]}
          - {label: s8-tensor, to: s8, block: [-1, -1]}
          - {label: e5m2-groups, to: f8e5m2, block: [1, 64]}
          - {label: s8-columns, to: s8, block: [-1, 1]}
          - {label: s4-groups, to: s4, block: [1, 64]}
          - {label: mxfp8, block: [1, 32], scale: f8e8m0}
          - {label: mxfp4, to: f4e2m1, block: [1, 32], scale: f8e8m0}
          - {label: nvfp4, to: f4e2m1, block: [1, 16], scale: f8e4m3, global: {shape: [], dtype: f32, fill: {uniform: [0.01, 0.1]}}}
        layout: [row, col, 128x4]
    inputs: {x: {shape: [$M, $K]}, global_scale: $global}
    attrs: {dtype: $to, block: $block, scale_dtype: $scale, scale_rounding: $rounding, scale_layout: $layout}

  - name: dequantize/typical
    about: Weights in whole blocks.
    op: dequantize
    tags: [fp8]
    matrix: {out: [bf16, f16, f32]}
    vary:
      sizes: {M: 32, K: 256, R: 1 if rows < 0 else -(-M // rows), C: 1 if columns < 0 else -(-K // columns)}
      options:
        codes: [f8e4m3, s8, s4, u4, f4e2m1]
        block:
          - {label: groups, rows: 1, columns: 128}
          - {label: 32, columns: 32}
          - {label: tiles, rows: 128}
          - {label: rows, columns: -1}
          - {label: columns, rows: -1, columns: 1}
          - {label: tensor, rows: -1, columns: -1}
        scale: [f32, f8e8m0, f8e4m3]
    inputs:
      codes: {shape: [$M, $K], dtype: $codes}
      scale: {shape: [$R, $C], dtype: $scale, fill: {uniform: [0.25, 2]}}
    attrs: {block: [$rows, $columns], out_dtype: $out}

  - name: gguf_quantize/typical
    about: Weights in whole blocks.
    op: gguf_quantize
    tags: [gguf]
    matrix: {type: *gguf}
    vary: {sizes: {M: 16, K: 256}}
    inputs: {x: {shape: [$M, $K], dtype: f32}}
    attrs: {block_type: $block_type}

  - name: gguf_dequantize/typical
    about: Rows of whole groups of blocks.
    op: gguf_dequantize
    tags: [gguf]
    matrix: {type: *gguf}
    vary: {sizes: {M: 16, B: 16}, options: {out: [f32, f16, bf16]}}
    inputs:
      blocks: {shape: [$M, $B, $size], dtype: u8, overwrite: [{at: [all, all, 1], fill: {choice: [0x20, 0x23, 0xa1, 0xa4]}}]}
    attrs: {block_type: $block_type, out_dtype: $out}

inconclusive: []
