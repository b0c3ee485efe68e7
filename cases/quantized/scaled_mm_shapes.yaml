# kb and nb count the blocks of 128 along K and N.
version: 1
define:
  - &mm
    op: scaled_mm
    dtype: f8e4m3
    cross: pairwise
    tags: [fp8]
    inputs: &inputs
      a: {shape: [$m, $k]}
      b: {shape: [$n, $k]}
      a_scale: {shape: $sa, dtype: f32, fill: {uniform: [0.25, 2]}}
      b_scale: {shape: $sb, dtype: f32, fill: {uniform: [0.25, 2]}}
    attrs: &attrs {a_block: $ba, b_block: $bb}
  - &exact
    a: {shape: [$m, $k], fill: {choice: [-1, 0, 1]}}
    b: {shape: [$n, $k], fill: exact}
    a_scale: {shape: $sa, dtype: f32, fill: {choice: [0.25, 0.5, 1, 2]}}
    b_scale: {shape: $sb, dtype: f32, fill: {choice: [0.5, 1, 2, 4]}}
  - &tensor {label: tensor, ba: [-1, -1], sa: [1, 1], bb: [-1, -1], sb: [1, 1]}
  - &rows {label: rows, ba: [1, -1], sa: [$m, 1], bb: [1, -1], sb: [$n, 1]}
  - &tokens {label: tokens, ba: [1, -1], sa: [$m, 1], bb: [-1, -1], sb: [1, 1]}
  - &channels {label: channels, ba: [-1, -1], sa: [1, 1], bb: [1, -1], sb: [$n, 1]}
  - &tiles {label: tiles, ba: [1, 128], sa: [$m, $kb], bb: [128, 128], sb: [$nb, $kb]}
  - &groups {label: groups, ba: [1, 128], sa: [$m, $kb], bb: [1, 128], sb: [$n, $kb]}
cases:
  - <<: *mm
    name: scaled_mm/blocks
    about: Small blocks of each shape, with short last ones, and a bias. Catches a scale that meets the wrong elements.
    tier: smoke
    dtype: [f8e4m3, s8]
    matrix:
      scales:
        - {label: tensor, ba: [-1, -1], sa: [1, 1], bb: [-1, -1], sb: [1, 1]}
        - {label: rows, ba: [1, -1], sa: [5, 1], bb: [1, -1], sb: [7, 1]}
        - {label: bands, ba: [2, -1], sa: [3, 1], bb: [3, -1], sb: [3, 1]}
        - {label: tiles, ba: [2, 16], sa: [3, 3], bb: [4, 8], sb: [2, 5]}
        - {label: only-a, ba: [-1, 16], sa: [1, 3], bb: [1, -1], sb: [7, 1]}
        - {label: only-b, ba: [1, -1], sa: [5, 1], bb: [-1, 16], sb: [1, 3]}
    inputs:
      <<: *inputs
      a: {shape: [5, 37], fill: {exact: 3}}
      b: {shape: [7, 37], fill: {exact: 3}}
      bias: {shape: [7], dtype: bf16, fill: {normal: [0, 20]}}

  - <<: *mm
    name: scaled_mm/ragged
    about: >-
      -1, 0 and 1 under scales that are powers of two, so every correct kernel is exact, at sizes around each tile. Catches one dropped
      or repeated term, and a short last block with the wrong scale.
    rounding: as_written
    matrix:
      sizes:
        - {m: 1, n: 1, k: 1, nb: 1, kb: 1}
        - {m: 3, n: 129, k: 127, nb: 2, kb: 1}
        - {m: 17, n: 17, k: 129, nb: 1, kb: 2}
        - {m: 65, n: 7, k: 400, nb: 1, kb: 4}
        - {m: 129, n: 130, k: 33, nb: 2, kb: 1}
        - {m: 2, n: 257, k: 264, nb: 3, kb: 3}
      scales: [*rows, *tiles]
    inputs: *exact
    attrs: {<<: *attrs, out_dtype: f32}

  - <<: *mm
    name: scaled_mm/aligned
    about: The same exact values, at sizes that tensor core libraries take, on both sides of their limits on M. Catches a wrong fast path.
    rounding: as_written
    matrix:
      sizes:
        - {m: 1, n: 272, k: 1024, nb: 3, kb: 8}
        - {m: 16, n: 16, k: 16, nb: 1, kb: 1}
        - {m: 32, n: 48, k: 144, nb: 1, kb: 2}
        - {m: 4, n: 256, k: 512, nb: 2, kb: 4}
        - {m: 68, n: 32, k: 512, nb: 1, kb: 4}
        - {m: 272, n: 16, k: 256, nb: 1, kb: 2}
      scales: [*tensor, *rows, *tiles]
      out: [bf16, f16, f32]
    inputs: *exact
    attrs: {<<: *attrs, out_dtype: $out}

  - <<: *mm
    name: scaled_mm/several-tiles
    about: More than one tile of 128 along every axis at once. Catches scales that are kept from the tile before.
    tags: [fp8, prefill]
    rounding: as_written
    matrix:
      sizes: [{m: 144, n: 144, k: 256, nb: 2, kb: 2}]
      scales:
        - *tensor
        - *tiles
        - {label: tiles-of-a, ba: [128, 128], sa: [2, 2], bb: [1, 128], sb: [144, 2]}
    inputs: *exact

  - <<: *mm
    name: scaled_mm/square
    about: M, N and the count of blocks are equal, so swapped or transposed scales have the right shape. Only the values show them.
    dtype: [f8e4m3, s8]
    matrix:
      sizes: [{m: 16, n: 16, k: 2048, kb: 16}]
      scales: [*rows, *tokens, *channels, *groups]

  - <<: *mm
    name: scaled_mm/decode
    about: One or two tokens at the depths of real models, where kernels split K. Catches a part that takes the first part's scales.
    tags: [fp8, decode, long_fp8_sum]
    rounding: as_written
    matrix:
      sizes: [{m: 1, n: 144, k: 7168, nb: 2, kb: 56}, {m: 2, n: 16, k: 18944, nb: 1, kb: 148}]
      scales: [*rows, *tiles]
    inputs: {<<: *exact, bias: {shape: [$n], dtype: bf16, fill: {exact: 100}}}

  - <<: *mm
    name: scaled_mm/extents
    about: More than 65,535 rows or columns. Catches grid limits, and the index of a scale held in 16 bits.
    matrix:
      sizes: [{m: 65539, n: 2, k: 16}, {m: 1, n: 65552, k: 16}]
      scales: [*rows]

  - <<: *mm
    name: scaled_mm/empty
    about: M, N or K is 0. With no terms the result is the bias. Catches an empty grid, and a shortcut that leaves out the bias.
    tags: [fp8, empty]
    matrix:
      sizes: [{m: 0, n: 16, k: 128, nb: 1, kb: 1}, {m: 4, n: 0, k: 128, nb: 0, kb: 1}, {m: 4, n: 16, k: 0, nb: 1, kb: 0}]
      scales: [*tensor, *tiles]
    inputs: {<<: *inputs, bias: {shape: [$n], dtype: bf16}}
