# dw and v have a mean, or the part of dw along v would be too small to see in 16 bits.
version: 1
define:
  - &fill {normal: [0.5, 1]}
  - &full {shape: $v, fill: *fill}
  - &backward
    op: weight_norm_backward
    tags: [training]
    dtype: [f16, bf16, f32]
    cross: pairwise
    inputs: {dw: *full, v: *full, g: {shape: $g}}
    attrs: {dim: $dim}
  - &slices [{label: first, v: [3, $n], g: [3, 1], dim: 0, last: [1, -1]}, {label: last, v: [$n, 5], g: [1, 5], dim: 1, last: [-1, 1]},
             {label: middle, v: [2, 3, $n], g: [1, 3, 1], dim: 1, last: [-1, 1, -1]}]
  - &view {shape: [4, 3, 16], fill: *fill, view: $view, offset: $offset}
  - &dense {shape: [4, 3, 16], fill: *fill}
cases:
  - <<: *backward
    name: weight_norm_backward/axes
    about: Each axis, in both signs, with g flat or of v's rank. Catches a norm over the wrong axes, and a gradient of the wrong shape.
    tier: smoke
    dtype: [f16, f32]
    matrix:
      problem: [{v: [4, 4, 4], g: [4, 1, 1], dim: null}, {v: [3, 5, 7], g: [1, 5, 1], dim: 1}, {v: [3, 5, 7], g: [7], dim: -1},
                {v: [2, 3, 4, 5], g: [4], dim: -2}, {v: [6, 9], g: [6], dim: -2}, {v: [4, 2, 3, 5], g: [1, 1, 1, 5], dim: 3}]

  - <<: *backward
    name: weight_norm_backward/lengths
    about: Slices around tile sizes, one with a last element that outweighs the rest. Catches a tail dropped from either sum.
    matrix: {n: [3, 8, 13, 31, 33, 64, 100, 129, 255, 257, 700, 1025, 3000, 4099], slices: *slices}
    inputs: {dw: *full, v: {<<: *full, overwrite: {at: $last, fill: {constant: 90}}}, g: {shape: $g}}

  - <<: *backward
    name: weight_norm_backward/extents
    about: One slice, or over 65,535 of them, and ranks to 8. Catches grid limits.
    dtype: f32
    matrix:
      problem: [{v: [1, 300], g: [1, 1], dim: 0}, {v: [65539, 3], g: [65539, 1], dim: 0}, {v: [3, 65539], g: [65539], dim: 1},
                {v: [70, 33], g: [1, 33], dim: 1}, {v: [2, 2, 1, 3, 2, 5, 2, 2], g: [5], dim: 5}]

  - <<: *backward
    name: weight_norm_backward/magnitudes
    about: Norms whose square or cube leaves f16's range, and gains of zero. Catches 16-bit sums, a hidden epsilon and a division by g.
    matrix:
      values: [{label: large, fill: {normal: [200, 400]}, gains: {normal: [0, 1000]}}, {label: small, fill: {normal: [0.0002, 0.0004]}, gains: uniform},
               {label: zero-gains, fill: *fill, gains: {choice: [0, 2, -1]}}]
      slices: *slices
      n: [72]
    inputs: {dw: *full, v: {shape: $v, fill: $fill}, g: {shape: $g, fill: $gains}}

  - <<: *backward
    name: weight_norm_backward/views
    about: One input is a view. Catches assumed alignment, and one input's strides used for another.
    tags: [training, strided]
    dtype: [bf16, f32]
    matrix:
      view: [{label: misaligned, view: null, offset: 1}, {label: padded, view: padded, offset: 0}, {label: stepped, view: stepped, offset: 0},
             {label: reversed, view: reversed, offset: 0}, {label: transposed, view: transposed, offset: 0}]
      of:
        - {label: dw, dw: *view, v: *dense, g: {shape: $gains}}
        - {label: v, dw: *dense, v: *view, g: {shape: $gains}}
        - {label: g, dw: *dense, v: *dense, g: {shape: $gains, view: $view, offset: $offset}}
      kept: [{dim: 0, gains: [4, 1, 1]}, {dim: 1, gains: [1, 3, 1]}, {dim: 2, gains: [1, 1, 16]}]
    inputs: {dw: $dw, v: $v, g: $g}
