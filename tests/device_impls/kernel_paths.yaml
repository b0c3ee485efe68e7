# Calls that reach the corners of the project's own kernels, which the stock suite knows nothing of.
version: 1
cases:
  - name: rms_norm/read-twice
    about: Rows too long for a team's registers, with both outputs in the memory of the inputs.
    op: add_rms_norm
    dtype: bf16
    matrix: {n: [8200, 8201], outputs: [{label: same, y: x, sum: residual}, {label: crossed, y: residual, sum: x}]}
    inputs: {x: {shape: [2, $n]}, residual: {shape: [2, $n]}, weight: {shape: [$n]}}
    in_place: {0: $y, 1: $sum}

  - name: quantize/blocks
    about: Blocks that share a run or a byte, that are split into parts, and that are held with a short last one.
    op: quantize
    dtype: bf16
    matrix:
      codes: [f8e4m3fnuz, f4e2m1, s4]
      block: [[1, 3], [2, 1], [-1, -1], [1, 24]]
      k: [10, 4120]
    inputs: {x: {shape: [9, $k]}}
    attrs: {dtype: $codes, block: $block, scale_layout: col}

  - name: quantize/every-value
    about: Each 16-bit value, up to the last 1,024 of either sign, in a block of its neighbours.
    op: quantize
    dtype: [f16, bf16]
    cross: pairwise
    matrix:
      codes: [f8e4m3, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f4e2m1]
      scale:
        - {scales: f32, rounding: down}
        - {scales: f8e4m3, rounding: down}
        - {scales: f8e8m0, rounding: down}
        - {scales: f8e8m0, rounding: up}
    inputs:
      x: {shape: [63, 1024], fill: every, overwrite: [{at: [31], fill: normal}]}
    attrs: {dtype: $codes, block: [1, 8], scale_dtype: $scales, scale_rounding: $rounding}

  - name: quantize/specials
    about: Scales that are NaN, zero or subnormal, or whose inverse is.
    op: quantize
    dtype: f32
    matrix: {fill: [bits, special], codes: [f8e4m3fnuz, f8e5m2], scales: [f32, f8e4m3]}
    inputs: {x: {shape: [16, 256], fill: $fill}}
    attrs: {dtype: $codes, block: [1, 2], scale_dtype: $scales}

  - name: paged_attention/strips
    about: Heads wider than a strip of q or of v, more query heads than a block takes, and a window over several parts.
    op: paged_attention
    dtype: f16
    matrix: {d: [3, 136, 523], window: [-1, 0, 300]}
    inputs:
      q: {shape: [3, 5, $d]}
      k_cache: {shape: [4, 100, 1, $d]}
      v_cache: {shape: [4, 100, 1, $d]}
      block_table: {shape: [3, 4], dtype: s64, fill: {range: [0, 4]}}
      lengths: {shape: [3], dtype: s64, values: [400, 0, 257]}
    attrs: {window_left: $window}
    in_place: {0: q}

  - name: graph/caches
    about: A cache that is written twice, with keys that were normalised and then rotated.
    dtype: f16
    inputs:
      x: {shape: [2, 1, 8]}
      v: {shape: [2, 1, 8]}
      positions: {shape: [2], dtype: s32, values: [1, 0]}
      table: {shape: [2, 4], fill: uniform}
      k_cache: {shape: [2, 4, 1, 8], view: padded}
      v_cache: {shape: [2, 4, 1, 8]}
      first: {shape: [2], dtype: s32, values: [0, 5]}
      second: {shape: [2], dtype: s32, values: [6, -1]}
    graph:
      - {name: norm, op: rms_norm, inputs: [x], outputs: [normed]}
      - {name: turn, op: rope, inputs: [normed, positions, table, table], outputs: [k]}
      - {name: write, op: cache_write, inputs: [k, v, k_cache, v_cache, first], outputs: [k_once, v_once]}
      - {name: again, op: cache_write, inputs: [k, v, k_once, v_once, second], outputs: [k_twice, v_twice]}
    outputs: [k_twice, v_twice]
