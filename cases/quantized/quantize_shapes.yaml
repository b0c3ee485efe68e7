version: 1
define:
  - &quantize {op: quantize, dtype: [f32, bf16, f16], cross: pairwise, tags: [fp8], attrs: $attrs}
  - &tensor {label: tensor, attrs: {dtype: f8e4m3, block: [-1, -1]}}
  - &token {label: token, attrs: {dtype: f8e4m3, block: [1, -1]}}
  - &token_s8 {label: token-s8, attrs: {dtype: s8, block: [1, -1]}}
  - &group {label: group, attrs: {dtype: f8e4m3, block: [1, 128]}}
  - &group_col {label: group-col, attrs: {dtype: f8e4m3, block: [1, 128], scale_layout: col}}
  - &tile {label: tile, attrs: {dtype: f8e4m3, block: [128, 128]}}
  - &mx {label: mx, attrs: {dtype: f8e4m3, block: [1, 32], scale_dtype: f8e8m0}}
cases:
  - <<: *quantize
    name: quantize/blocks
    about: Each shape of block, with short last blocks on both axes. Catches a scale that is taken over the wrong elements.
    tier: smoke
    matrix:
      scaling:
        - {block: [-1, -1], codes: f8e4m3, layout: row}
        - {block: [1, -1], codes: s8, layout: row}
        - {block: [-1, 1], codes: f8e5m2, layout: row}
        - {block: [1, 16], codes: f8e4m3, layout: col}
        - {block: [4, 8], codes: f8e4m3fnuz, layout: row}
        - {block: [2, 64], codes: f8e5m2fnuz, layout: row}
    dtype: [f32, bf16]
    inputs: {x: {shape: [11, 37]}}
    attrs: {dtype: $codes, block: $block, scale_layout: $layout}

  - <<: *quantize
    name: quantize/lengths
    about: Rows just below, at and above each vector and tile size. Catches a dropped tail, or a last block that reads the next row.
    matrix:
      k: [1, 7, 16, 33, 127, 128, 129, 384, 1025, 4100]
      scheme: [*token, *token_s8, *group_col]
    inputs: {x: {shape: [5, $k], fill: {normal: [0, 2]}}}

  - <<: *quantize
    name: quantize/tiles
    about: Blocks of several rows, whole and cut short. Catches a tile that reads past an edge, and scales stored in the wrong order.
    dtype: [f32, bf16]
    matrix:
      x: [[128, 256], [129, 130], [257, 120], [3, 400]]
      scheme: [*tile, {label: columns, attrs: {dtype: f8e5m2, block: [128, 1], scale_layout: col}}]
    inputs: {x: {shape: $x}}

  - <<: *quantize
    name: quantize/models
    about: A few tokens at the hidden sizes of real models. Catches a row that outgrows one block of threads or its shared memory.
    tags: [fp8, decode]
    dtype: [bf16, f16]
    matrix:
      call:
        - {<<: *tensor, x: [3, 5120]}
        - {<<: *token, x: [2, 28672]}
        - {<<: *token_s8, x: [1, 18944]}
        - {<<: *group, x: [1, 7168]}
        - {<<: *group_col, x: [7, 2880]}
    inputs: {x: {shape: $x}}

  - <<: *quantize
    name: quantize/extents
    about: More than 65,535 rows, or blocks in one row. Catches grid limits, and a maximum that races between blocks of threads.
    tags: [fp8, prefill]
    dtype: bf16
    matrix:
      call:
        - {<<: *tensor, x: [65539, 2]}
        - {<<: *token, x: [65539, 4]}
        - {<<: *group_col, x: [65539, 4]}
        - {label: groups-of-2, x: [1, 131080], attrs: {dtype: s8, block: [1, 2]}}
    inputs: {x: {shape: $x, overwrite: {at: [-1, -1], fill: {constant: -9}}}}

  - <<: *quantize
    name: quantize/empty
    about: No rows or no columns. Catches a launch with an empty grid, and a scale that is left unwritten.
    tags: [fp8, empty]
    dtype: bf16
    matrix:
      call:
        - {<<: *token, x: [0, 128]}
        - {<<: *tensor, x: [0, 128]}
        - {<<: *group, x: [0, 256]}
        - {<<: *mx, x: [3, 0]}
        - {label: token-of-nothing, x: [3, 0], attrs: {dtype: s8, block: [1, -1]}}
    inputs: {x: {shape: $x}}

  - <<: *quantize
    name: quantize/views
    about: x is strided or misaligned, though its sizes suit a vector path. Catches an assumed pitch or alignment.
    tags: [fp8, strided]
    matrix:
      x:
        - {view: pitched, offset: 0}
        - {view: padded, offset: 0}
        - {view: transposed, offset: 0}
        - {view: stepped, offset: 0}
        - {view: contiguous, offset: 1}
      scheme: [*tensor, *token_s8, *group, *mx]
    inputs: {x: {shape: [6, 256], view: $view, offset: $offset}}

  - <<: *quantize
    name: quantize/invalid
    about: The block is not two sizes that are each positive or -1, so the backend must reject the call.
    tags: [invalid]
    tier: smoke
    dtype: f32
    matrix: {block: [[4], [1, 4, 4], [1, 0], [0, 4], [-2, 4]]}
    inputs: {x: {shape: [4, 8]}}
    attrs: {dtype: f8e4m3, block: $block}
    expect: {error: true}
