# weight_norm on values that stress its sum of squares.
version: 1
define:
  - &kept
    - {label: rows, v: [4, $n], g: [4, 1], dim: 0, one: [all, $at], slice: [1]}
    - {label: columns, v: [$n, 4], g: [1, 4], dim: 1, one: [$at], slice: [all, 1]}
    - {label: middle, v: [2, 4, $n], g: [4], dim: 1, one: [-1, all, $at], slice: [all, 1]}
    - {label: all, v: [$n], g: [], dim: all, one: [$at], slice: [all]}
  - &filled
    op: weight_norm
    dtype: [f16, bf16, f32]
    inputs: {v: {shape: $v, fill: $fill}, g: {shape: $g, fill: {uniform: [0.5, 2]}}}
    attrs: {dim: $dim}
cases:
  - <<: *filled
    name: weight_norm/same-sign
    about: Each norm sums hundreds or thousands of similar squares. Catches a 16-bit accumulator, which stops growing.
    matrix: {kept: *kept, n: [600, 9001], fill: [{uniform: [0.5, 1]}, {constant: -0.3}]}

  - <<: *filled
    name: weight_norm/deciding-element
    about: One element, first, last or next to a tile edge, dominates the norm. Catches it being dropped or counted twice.
    cross: pairwise
    matrix:
      place: [{n: 33, at: -1}, {n: 130, at: 0}, {n: 130, at: 31}, {n: 130, at: 32}, {n: 130, at: 63}, {n: 130, at: 64},
              {n: 130, at: 128}, {n: 257, at: -1}, {n: 515, at: 255}, {n: 515, at: 256}, {n: 1024, at: -1},
              {n: 1025, at: -1}, {n: 2051, at: 1023}, {n: 2051, at: 1024}, {n: 2051, at: -1}, {n: 4099, at: 0},
              {n: 4099, at: 4096}, {n: 513, at: -1}, {n: 2049, at: -1}, {n: 4097, at: -1}, {n: 8193, at: -1},
              {n: 16387, at: -2}]
      kept: *kept
    inputs: {v: {shape: $v, overwrite: {at: $one, fill: {choice: [-200, 150]}}}, g: {shape: $g}}

  - <<: *filled
    name: weight_norm/last-of-a-long-slice
    about: The last of 66,001 elements dominates the norm. Catches a reduction loop or an index that stops at 16 bits.
    matrix:
      kept:
        - {label: rows, v: [2, 66001], g: [2, 1], dim: 0, one: [all, -1]}
        - {label: columns, v: [66001, 2], g: [1, 2], dim: 1, one: [-1]}
    inputs: {v: {shape: $v, overwrite: {at: $one, fill: {constant: 700}}}, g: {shape: $g}}

  - <<: *filled
    name: weight_norm/f16-range
    about: The squares or the norm overflow or underflow f16, but fit f32. Catches intermediates kept in f16.
    tier: smoke
    dtype: f16
    matrix:
      kept: *kept
      n: [40, 1031]
      fill: [{uniform: [256, 1000]}, {normal: [0, 20000]}, extreme, {normal: [0, 0.002]}, tiny, {normal: [0, 2e-5]}]

  - <<: *filled
    name: weight_norm/wide-range
    about: Very small and very large v, whose squares still fit f32. Catches an added epsilon, or a conversion to f16 on the way.
    dtype: [bf16, f32]
    matrix: {kept: *kept, n: [5, 300], fill: [{normal: [0, 1e-4]}, {normal: [0, 1e-15]}, {normal: [0, 1e15]}]}

  - <<: *filled
    name: weight_norm/least-f16-slices
    about: f16 inputs with norms of about 1e-6. Catches an epsilon as small as 1e-12 that is added to the sum of squares.
    dtype: f16
    matrix: {kept: *kept, n: [3]}
    inputs:
      v: {shape: $v, fill: {choice: [-1e-6, 8e-7, 1.2e-6]}}
      g: {shape: $g, fill: {uniform: [0.01, 0.02]}}

  - <<: *filled
    name: weight_norm/uneven-slices
    about: One norm is millions of times smaller than the others. Catches a rescaling factor that is shared between norms.
    matrix: {kept: *kept, n: [70]}
    inputs:
      v: {shape: $v, fill: {normal: [0, 3000]}, overwrite: {at: $slice, fill: {normal: [0, 0.001]}}}
      g: {shape: $g}

  - <<: *filled
    name: weight_norm/gains
    about: Very large, very small and negative g. Catches g * v overflowing f16 before the division, flushed subnormals and lost signs.
    matrix: {kept: *kept, n: [48], gain: [{uniform: [10000, 60000]}, {uniform: [1e-4, 2e-4]}, {uniform: [-3, -1]}]}
    inputs: {v: {shape: $v, fill: {normal: [0, 30]}}, g: {shape: $g, fill: $gain}}

  - <<: *filled
    name: weight_norm/zeros-within
    about: Some elements of v and one gain are 0. They must give 0 and affect nothing else. Catches dividing by v or by g.
    inputs:
      v: {shape: [5, 40], fill: {choice: [0, -0.0, 1.5, -2]}, overwrite: {at: [all, -1], fill: {constant: 3}}}
      g: {shape: [5, 1], overwrite: {at: [2], fill: {constant: 0}}}
    attrs: {}

  - <<: *filled
    name: weight_norm/nan-stays-in-its-slice
    about: A NaN in v must make exactly the outputs that share its norm NaN. Catches a NaN that is dropped or spreads further.
    matrix: {kept: [{dim: 0, g: [5, 1]}, {dim: 1, g: [1, 37]}]}
    inputs: {v: {shape: [5, 37], overwrite: {at: [2, 33], fill: {constant: .nan}}}, g: {shape: $g}}

  - <<: *filled
    name: weight_norm/zero-slice
    about: Where the norm is 0, the output must be NaN (0/0). Libraries differ, as some add an epsilon and return 0.
    tags: [convention, zero_slice]
    tier: smoke
    matrix: {kept: *kept, n: [3, 300]}
    inputs: {v: {shape: $v, overwrite: {at: $slice, fill: {constant: 0}}}, g: {shape: $g}}

  - <<: *filled
    name: weight_norm/squares-outside-f32
    about: The sum of squares overflows or underflows f32, though the result is ordinary. Libraries differ, as this needs rescaling.
    tags: [convention, norm_range]
    dtype: [bf16, f32]
    matrix: {kept: *kept, n: [70], fill: [{normal: [0, 1e30]}, {normal: [0, 1e-30]}, tiny]}
    inputs: {v: {shape: $v, fill: $fill}, g: {shape: $g, fill: {uniform: [0.5, 1]}}}
