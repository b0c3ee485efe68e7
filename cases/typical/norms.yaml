version: 1
define:
  - &floats [bf16, f16, f32]
  - &ranks
    - {label: 2, shape: [$rows, $n]}
    - {label: 3, shape: [2, $rows, $n]}
    - {label: 4, shape: [2, $rows, 3, $n]}
  - &x {shape: $shape}
  - &vector {shape: [$n]}
  - &f32_vector {shape: [$n], dtype: f32}
  - &weights [{label: same, weight: *vector}, {label: f32, weight: *f32_vector}]
  - &any_weights [{label: same, weight: *vector}, {label: f32, weight: *f32_vector}, {label: none, weight: null}]
  - &affine
    - {label: both, weight: *vector, bias: *vector}
    - {label: f32, weight: *f32_vector, bias: *f32_vector}
    - {label: weight, bias: null}
    - {label: bias, weight: null}
    - {label: none, weight: null, bias: null}
  - &rows {rows: 16, n: 256}
  - &eps [1.0e-6, 1.0e-12, 0.01]
  - &images
    - {label: 4, shape: [$N, $n, $H, $W]}
    - {label: 3, shape: [$N, $n, $W]}
    - {label: 5, shape: [$N, $n, 2, $H, $W]}
  - &norm {about: Rows whose length is a whole number of vectors., dtype: *floats, attrs: {eps: $eps}}
  - &channels {about: Images whose sizes are whole numbers of vectors., dtype: *floats, tags: [vision]}
cases:
  - <<: *norm
    name: rms_norm/typical
    op: rms_norm
    vary: {sizes: *rows, options: {rank: *ranks, weight: *any_weights, eps: *eps, offset: [0, 1]}}
    inputs: {x: *x, weight: $weight}
    attrs: {eps: $eps, weight_offset: $offset}

  - <<: *norm
    name: rms_norm_backward/typical
    op: rms_norm_backward
    vary: {sizes: *rows, options: {rank: *ranks, weight: *any_weights, eps: *eps, offset: [0, 1]}}
    inputs: {dy: *x, x: *x, weight: $weight}
    attrs: {eps: $eps, weight_offset: $offset}

  - <<: *norm
    name: add_rms_norm/typical
    op: add_rms_norm
    vary: {sizes: *rows, options: {rank: *ranks, weight: *weights, eps: *eps}}
    inputs: {x: *x, residual: *x, weight: $weight}

  - <<: *norm
    name: add_rms_norm_backward/typical
    op: add_rms_norm_backward
    vary: {sizes: *rows, options: {rank: *ranks, weight: *weights, eps: *eps}}
    inputs: {dy: *x, dtotal: *x, total: *x, weight: $weight}

  - <<: *norm
    name: layer_norm/typical
    op: layer_norm
    vary: {sizes: *rows, options: {rank: *ranks, affine: *affine, eps: *eps}}
    inputs: {x: *x, weight: $weight, bias: $bias}

  - <<: *norm
    name: layer_norm_backward/typical
    op: layer_norm_backward
    vary: {sizes: *rows, options: {rank: *ranks, weight: *any_weights, eps: *eps}}
    inputs: {dy: *x, x: *x, weight: $weight}

  - <<: *channels
    name: group_norm/typical
    op: group_norm
    vary:
      sizes: &grouped {N: 2, groups: 4, H: 8, W: 16, n: groups * each}
      options: {rank: *images, each: &group_sizes [8, 1, 2, 3, 10, 40], affine: *affine}
    inputs: {x: *x, weight: $weight, bias: $bias}
    attrs: {groups: $groups}

  - <<: *channels
    name: group_norm_backward/typical
    op: group_norm_backward
    vary: {sizes: *grouped, options: {rank: *images, each: *group_sizes, weight: *any_weights}}
    inputs: {dy: *x, x: *x, weight: $weight}
    attrs: {groups: $groups}

  - <<: *channels
    name: batch_norm/typical
    op: batch_norm
    vary:
      sizes: &batch {N: 2, n: 32, H: 8, W: 16}
      options:
        rank: *images
        affine: *affine
        statistics:
          - {label: batch, mean: null, var: null}
          - {label: running, mean: *vector, var: {shape: [$n], fill: {uniform: [0.25, 4]}}}
    inputs: {x: *x, running_mean: $mean, running_var: $var, weight: $weight, bias: $bias}

  - <<: *channels
    name: batch_norm_backward/typical
    op: batch_norm_backward
    vary: {sizes: *batch, options: {rank: *images, weight: *any_weights}}
    inputs: {dy: *x, x: *x, weight: $weight}

  - name: weight_norm/typical
    about: A layer's weights, in whole tiles.
    op: weight_norm
    dtype: *floats
    matrix: {dim: [{label: 0, dim: 0, gains: [$O, 1]}, {label: 1, dim: 1, gains: [1, $I]}]}
    vary:
      sizes: {O: 64, I: 128}
      options:
        g:
          - {label: per-slice, g: $gains, rule: per_slice}
          - {label: broadcast, rule: broadcast}
          - {label: broadcast-columns, g: [$I], rule: broadcast}
          - {label: broadcast-full, g: [$O, $I], rule: broadcast}
    inputs: {v: {shape: [$O, $I]}, g: {shape: $g}}
    attrs: {dim: $dim, g_rule: $rule}

  - name: weight_norm_backward/typical
    about: A convolution's weights, in whole tiles.
    op: weight_norm_backward
    dtype: *floats
    vary:
      sizes: {O: 32, I: 64}
      options:
        dim: [{label: 0, dim: 0, g: [$O, 1, 1]}, {label: 1, dim: 1, g: [1, $I, 1]}, {label: 2, dim: 2, g: [1, 1, 3]}]
    inputs: {dw: {shape: [$O, $I, 3]}, v: {shape: [$O, $I, 3]}, g: {shape: $g}}
    attrs: {dim: $dim}
