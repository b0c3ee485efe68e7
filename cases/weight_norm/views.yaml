# weight_norm on strided, misaligned and channels-last inputs.
version: 1
define:
  - &kept
    - {label: first, dim: 0, g: [$a, 1, 1], rule: per_slice}
    - {label: middle, dim: 1, g: [1, $b, 1], rule: per_slice}
    - {label: last, dim: -1, g: [1, 1, $c], rule: per_slice}
    - {label: first-flat, dim: -3, g: [$a], rule: per_slice}
    - {label: last-flat, dim: 2, g: [$c], rule: per_slice}
    - {label: all, dim: all, g: [1], rule: per_slice}
    - {label: broadcast, dim: 0, g: [$a, $b, $c], rule: broadcast}
  - &extents [{a: 5, b: 3, c: 7}, {a: 8, b: 4, c: 32}, {a: 6, b: 1, c: 40}, {a: 33, b: 9, c: 1}, {a: 3, b: 17, c: 67}]
  - &views [transposed, interleaved, reversed, padded, pitched, gapped, stepped, broadcast_first, broadcast_last,
            unit_zero, unit_odd]
  - &strided
    op: weight_norm
    tags: [strided]
    dtype: [f16, bf16, f32]
    cross: pairwise
    attrs: {dim: $dim, g_rule: $rule}
cases:
  - <<: *strided
    name: weight_norm/view-of-v
    about: v is strided, and g is contiguous. Catches a kernel that ignores the strides of v.
    tier: smoke
    matrix: {view: *views, kept: *kept, extents: *extents}
    inputs: {v: {shape: [$a, $b, $c], view: $view}, g: {shape: $g}}

  - <<: *strided
    name: weight_norm/view-of-g
    about: g is strided, and v is contiguous. Catches a kernel that ignores the strides of g.
    matrix: {view: [reversed, padded, stepped, broadcast_first, broadcast_last, unit_zero, unit_odd], kept: *kept,
             extents: *extents}
    inputs: {v: {shape: [$a, $b, $c]}, g: {shape: $g, view: $view}}

  - <<: *strided
    name: weight_norm/misaligned
    about: v or g is contiguous but misaligned, with lengths that suit vector loads. Catches a vector path that checks only the lengths.
    matrix:
      offsets: [{ov: 1, og: 0}, {ov: 2, og: 0}, {ov: 4, og: 0}, {ov: 0, og: 1}, {ov: 3, og: 5}]
      kept: *kept
      extents: [{a: 8, b: 4, c: 32}, {a: 4, b: 8, c: 136}, {a: 5, b: 3, c: 7}]
    inputs: {v: {shape: [$a, $b, $c], offset: $ov}, g: {shape: $g, offset: $og}}

  - <<: *strided
    name: weight_norm/views-of-both
    about: v and g are both strided and start partway into their buffers. Catches ignored strides or offsets.
    matrix: {v_view: *views, g_view: [contiguous, padded, stepped], offset: [1, 8], kept: *kept, extents: *extents}
    inputs:
      v: {shape: [$a, $b, $c], view: $v_view, offset: $offset}
      g: {shape: $g, view: $g_view, offset: $offset}

  - <<: *strided
    name: weight_norm/matrix-views
    about: v is a matrix that is transposed or cut from a wider one. Catches 2-D fast paths that assume dense rows.
    matrix:
      view: [transposed, padded, pitched, stepped]
      kept: [{label: rows, dim: 0, g: [$a, 1]}, {label: columns, dim: 1, g: [1, $b]}]
      extents: [{a: 16, b: 16}, {a: 33, b: 70}, {a: 3, b: 4100}, {a: 4100, b: 3}, {a: 1, b: 64}]
    inputs: {v: {shape: [$a, $b], view: $view}, g: {shape: $g}}
    attrs: {dim: $dim}

  - <<: *strided
    name: weight_norm/channels-last
    about: v is a convolution weight in channels_last. Catches a kernel that takes any dense tensor as row-major.
    matrix:
      kept:
        - {label: 0, dim: 0, g: [6, 1, 1, 1]}
        - {label: 1, dim: 1, g: [1, 8, 1, 1]}
        - {label: 2, dim: 2, g: [3]}
        - {label: 3, dim: 3, g: [1, 1, 1, 5]}
        - {label: all, dim: all, g: []}
      offset: [0, 3]
    cross: all
    inputs: {v: {shape: [6, 8, 3, 5], layout: channels_last, offset: $offset}, g: {shape: $g}}
    attrs: {dim: $dim}

  - <<: *strided
    name: weight_norm/crossed
    about: Many or long reductions and unusual ranks combined with strides and value ranges, to find bugs that need two conditions.
    tier: smoke
    matrix:
      problem:
        - {label: vector, v: [300], g: [300], dim: -1}
        - {label: many-rows, v: [1030, 19], g: [1030, 1], dim: -2}
        - {label: many-columns, v: [19, 1030], g: [1, 1030], dim: -1}
        - {label: long-rows, v: [9, 2056], g: [9, 1], dim: 0}
        - {label: long-columns, v: [2056, 9], g: [1, 9], dim: 1}
        - {label: many-and-long, v: [131, 261], g: [131, 1], dim: 0}
        - {label: rank-4-first, v: [5, 32, 6, 6], g: [5, 1, 1, 1], dim: 0}
        - {label: rank-4-middle, v: [6, 70, 3, 2], g: [1, 70, 1, 1], dim: -3}
        - {label: rank-5-last, v: [3, 4, 2, 5, 8], g: [1, 1, 1, 1, 8], dim: 4}
        - {label: rank-6-all, v: [3, 4, 2, 5, 3, 4], g: [1], dim: all}
      strided:
        - &dense {label: neither, vv: null, vg: null, ov: 0, og: 0}
        - {<<: *dense, label: v-offset, ov: 1}
        - {<<: *dense, label: v-reversed, vv: reversed}
        - {<<: *dense, label: v-padded, vv: padded}
        - {<<: *dense, label: v-repeated, vv: broadcast_first}
        - {<<: *dense, label: g-offset, og: 1}
        - {<<: *dense, label: g-stepped, vg: stepped}
      rule: [per_slice, broadcast]
      fill: [{uniform: [-2, 2]}, {uniform: [300, 30000]}, {uniform: [-3e-4, -5e-5]}]
    inputs:
      v: {shape: $v, view: $vv, offset: $ov, fill: $fill}
      g: {shape: $g, view: $vg, offset: $og, fill: {uniform: [0.5, 2]}}

  - name: weight_norm/distant-rows
    about: v has two aligned rows, far apart in memory. A kernel that loads a whole tile past the last row hits unmapped memory.
    tags: [strided]
    op: weight_norm
    dtype: [f16, f32]
    matrix: {kept: [{dim: 0, g: 2}, {dim: 1, g: 64}]}
    inputs: {v: {shape: [2, 64], strides: [16777216, 1]}, g: {shape: [$g]}}
    attrs: {dim: $dim}
