# int8_gemm on row-major operands, mostly with exact s32 results.
version: 1
define:
  - &plain
    op: int8_gemm
    cross: pairwise
    inputs:
      a: {shape: [$m, $k], dtype: $ta}
      b: {shape: [$n, $k], dtype: $tb}
      a_zero_point: $za
      b_zero_point: $zb
      bias: $bias
  - &signs [{ta: s8, tb: s8}, {ta: u8, tb: s8}, {ta: s8, tb: u8}, {ta: u8, tb: u8}]
  - &point {dtype: s32, fill: {uniform: [1, 127]}}
  - &extras
    - {label: none, za: null, zb: null, bias: null}
    - {label: all, za: {<<: *point, shape: [$m]}, zb: {<<: *point, shape: [$n]},
       bias: {shape: [$n], dtype: s32, fill: {uniform: [-50000, 50000]}}}
  - &edges [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 513]
cases:
  - <<: *plain
    name: int8_gemm/m-edges
    about: M just below, at and above each tile size. Catches a last partial tile of rows that is skipped or overrun.
    matrix: {m: *edges, others: [{n: 1, k: 40}, {n: 32, k: 32}, {n: 37, k: 19}], signs: *signs, extras: *extras}

  - <<: *plain
    name: int8_gemm/n-edges
    about: N just below, at and above each tile size. Catches a last partial tile of columns that is skipped or overrun.
    matrix: {n: *edges, others: [{m: 1, k: 40}, {m: 32, k: 32}, {m: 37, k: 19}], signs: *signs, extras: *extras}

  - <<: *plain
    name: int8_gemm/k-edges
    about: K just below, at and above each tile size. Catches a dropped tail, or zero padding that upsets the zero-point correction.
    tier: smoke
    matrix: {k: *edges, others: [{m: 1, n: 24}, {m: 16, n: 32}, {m: 19, n: 7}], signs: *signs, extras: *extras}

  - <<: *plain
    name: int8_gemm/tails-together
    about: Whole and partial tiles on M, N and K at once. Catches bounds checks that fail in corner tiles.
    matrix: {m: [1, 17, 64, 128, 131], n: [2, 31, 64, 128, 133], k: [1, 6, 64, 70, 128], signs: *signs, extras: *extras}

  - <<: *plain
    name: int8_gemm/large
    about: Several large tiles, and M, N or K in the thousands. Catches bad tile offsets, and work that is assumed to fit one block.
    matrix:
      size: [{m: 259, n: 263, k: 35}, {m: 1025, n: 3, k: 9}, {m: 3, n: 1025, k: 9}, {m: 4099, n: 4, k: 4},
             {m: 1, n: 4099, k: 16}, {m: 5, n: 7, k: 1025}, {m: 16, n: 16, k: 2048}, {m: 3, n: 2, k: 4099}]
      signs: *signs
      extras: *extras

  - <<: *plain
    name: int8_gemm/chunk-edges
    about: M, N or K around the powers of two from 512 to 8,192. Catches off-by-ones where a backend splits its work into chunks.
    matrix:
      edge: [511, 512, 1023, 1024, 1025, 2047, 2048, 2049, 4095, 4096, 4097, 8193]
      of: [{label: m, m: $edge, n: 3, k: 4}, {label: n, m: 2, n: $edge, k: 5}, {label: k, m: 3, n: 4, k: $edge}]
      signs: *signs
      extras: *extras

  - <<: *plain
    name: int8_gemm/past-65535
    about: M, N or K is over 65,535. Catches launches that exceed the grid's y or z limit, and 16-bit indices.
    matrix:
      size: [{m: 65539, n: 2, k: 3, ta: u8, tb: s8}, {m: 2, n: 65539, k: 3, ta: s8, tb: s8},
             {m: 2, n: 3, k: 65539, ta: s8, tb: s8}]
      extras: *extras

  - name: int8_gemm/batches
    about: a has batch axes, which act as more rows. Catches a wrong output shape, or a kernel that computes only the first matrix.
    op: int8_gemm
    cross: pairwise
    matrix:
      a: [[1, 5, 24], [3, 5, 24], [3, 1, 24], [2, 3, 33, 24], [2, 1, 2, 1, 2, 2, 3, 24], [1030, 1, 24]]
      signs: *signs
      points: [{label: none, za: null, zb: null},
               {label: both, za: {<<: *point, shape: []}, zb: {<<: *point, shape: [9]}}]
      output: [{label: s32, out: s32, scale: null},
               {label: f16, out: f16, scale: &scale {shape: [9], dtype: f32, fill: {uniform: [1e-4, 3e-4]}}},
               {label: s8, out: s8, scale: *scale}]
    inputs:
      a: {shape: $a, dtype: $ta}
      b: {shape: [9, 24], dtype: $tb}
      a_zero_point: $za
      b_zero_point: $zb
      bias: {shape: [9], dtype: s32, fill: {uniform: [-50000, 50000]}}
      scale: $scale
    attrs: {out_dtype: $out}

  - <<: *plain
    name: int8_gemm/empty
    about: M, N or K is 0. With K = 0 the output must be the bias or zeros, and otherwise it must be empty with the right shape.
    tags: [empty]
    tier: smoke
    cross: all
    matrix:
      size: [{m: 5, n: 7, k: 0}, {m: 0, n: 7, k: 8}, {m: 5, n: 0, k: 8}]
      signs: [{ta: u8, tb: s8}]
      extras: *extras
      out: [s32, f32]
    attrs: {out_dtype: $out}

  - name: int8_gemm/empty-sum-is-requantised
    about: With K = 0, the bias must still be scaled and get out_zero_point. Catches an early return that skips the epilogue.
    tags: [empty]
    op: int8_gemm
    dtype: s8
    matrix: {out: [s8, u8]}
    inputs:
      a: {shape: [3, 0]}
      b: {shape: [9, 0]}
      bias: {shape: [9], dtype: s32, fill: {uniform: [-200, 200]}}
      scale: {shape: [], dtype: f32, values: [0.25]}
    attrs: {out_dtype: $out, out_zero_point: 61}
