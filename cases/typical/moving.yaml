version: 1
define:
  - &moving {about: Rows that are whole numbers of vectors., dtype: [f16, f32, u8]}
  - &tiled [col32, col, col4_4r2_8c, col32_2r_4r4, vnni4]
cases:
  - <<: *moving
    name: cat/typical
    op: cat
    vary:
      sizes: {outer: 16, first: 32, second: 64}
      options:
        axis:
          - {label: last, a: [$outer, $first], b: [$outer, $second], dim: 1}
          - {label: first, a: [$first, $outer], b: [$second, $outer], dim: 0}
          - {label: only, a: [$first], b: [$second], dim: 0}
          - {label: channels, a: [2, $first, 2, $outer], b: [2, $second, 2, $outer], dim: 1}
          - {label: tokens, a: [2, 2, $first, $outer], b: [2, 2, $second, $outer], dim: -2}
          - {label: last-of-5, a: [2, 1, 2, $outer, $first], b: [2, 1, 2, $outer, $second], dim: -1}
        pieces: [{label: 2, c: null, d: null}, {label: 3, c: {shape: $a}}, {label: 4, c: {shape: $b}, d: {shape: $a}}]
    inputs: {a: {shape: $a}, b: {shape: $b}, c: $c, d: $d}
    attrs: {dim: $dim}

  - <<: *moving
    name: split/typical
    op: split
    vary:
      sizes: {outer: 16, first: 64, second: 32, n: first + 2 * second, size: "max(first, n // 40)"}
      options:
        axis:
          - {label: last, shape: [$outer, $n], dim: -1}
          - {label: first, shape: [$n, $outer], dim: 0}
          - {label: channels, shape: [2, $n, 2, $outer], dim: 1}
        by: [{label: sizes, sizes: [$first, $second, $second], each: null}, {label: size, sizes: null, each: $size}]
    inputs: {x: {shape: $shape}}
    attrs: {dim: $dim, sizes: $sizes, size: $each}

  - <<: *moving
    name: permute/typical
    op: permute
    vary:
      sizes: {B: 2, M: 32, N: 64}
      options:
        dims:
          - {label: 0x2x1, shape: [$B, $M, $N], dims: [0, 2, 1]}
          - {label: 1x0, shape: [$M, $N], dims: [1, 0]}
          - {label: 1x0x2, dims: [1, 0, 2]}
          - {label: 2x0x1, dims: [2, 0, 1]}
          - {label: 2x1x0, dims: [2, 1, 0]}
          - {label: 0x2x1x3, shape: [$B, $M, 3, $N], dims: [0, 2, 1, 3]}
          - {label: 0x2x1x3-of-pairs, shape: [$B, $M, $N, 2], dims: [0, 2, 1, 3]}
          - {label: 0x2x3x1, shape: [$B, $M, 3, $N], dims: [0, 2, 3, 1]}
          - {label: 0x3x1x2, shape: [$B, 3, $M, $N], dims: [0, 3, 1, 2]}
          - {label: 5x0x3x1x4x2x6, shape: [$B, 2, $M, 1, 2, 2, $N], dims: [5, 0, 3, 1, 4, 2, 6]}
          - {label: 0x3x1x4x2, shape: [$B, 2, $M, 2, $N], dims: [0, 3, 1, 4, 2]}
    inputs: {x: {shape: $shape}}
    attrs: {dims: $dims}

  - <<: *moving
    name: reshape/typical
    op: reshape
    dtype: [f16, f32]
    vary: {sizes: {M: 32, N: 64}, options: {to: [{label: heads, to: [$M, 2, $N]}, {label: flat, to: [-1]}]}}
    inputs: {x: {shape: [2, $M, $N]}}
    attrs: {shape: $to}

  - <<: *moving
    name: expand/typical
    op: expand
    dtype: [f16, f32]
    vary:
      sizes: {M: 32, N: 64}
      options: {from: [{label: middle, from: [2, 1, $N]}, {label: last, from: [2, $M, 1]}, {label: first, from: [$M, $N]}]}
    inputs: {x: {shape: $from}}
    attrs: {shape: [2, $M, $N]}

  - <<: *moving
    name: repeat_interleave/typical
    op: repeat_interleave
    dtype: [f16, f32]
    vary: {sizes: {M: 16, N: 64}, options: {dim: [1, 0, 2, 3], repeats: [4, 1, 7]}}
    inputs: {x: {shape: [2, 2, $M, $N]}}
    attrs: {dim: $dim, repeats: $repeats}

  - &layouts
    <<: *moving
    name: pack/typical
    op: pack
    tags: [layouts]
    dtype: s8
    vary: {sizes: {M: 64, N: 128}, options: {layout: *tiled}}
    inputs: {x: {shape: [$M, $N]}}
    attrs: {layout: $layout}
  - {<<: *layouts, name: reorder/typical, op: reorder}

  - <<: *layouts
    name: unpack/typical
    op: unpack
    vary: {sizes: {M: 64, N: 128, stored: M * 32 * -(-N // 32)}}
    inputs: {x: {shape: [$stored]}}
    attrs: {layout: col32, shape: [$M, $N]}

inconclusive: []
