version: 1
define:
  - &floats [bf16, f16, f32]
  - &ranks
    - {label: 2, shape: [$rows, $n]}
    - {label: 3, shape: [2, $rows, $n]}
    - {label: 4, shape: [2, $rows, 3, $n]}
    - {label: 1, shape: [$n]}
  - &over_x [{label: none, in_place: null}, {label: x, in_place: {0: x}}]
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
    - {label: 2, shape: [$N, $n]}
  - &norm {about: Rows whose length is a whole number of vectors., dtype: *floats, attrs: {eps: $eps}}
  - &channels {about: Images whose sizes are whole numbers of vectors., dtype: *floats, tags: [vision]}
  # In bf16, the bound on a long sum of rounded terms of both signs outgrows the sum.
  - &long_sums ["dtype=bf16,rows=????*", "dtype=bf16,[NHW]=???*", "rows=???????*", "[NHW]=???????*"]
cases:
  - <<: *norm
    name: rms_norm/typical
    op: rms_norm
    vary: {sizes: *rows, options: {rank: *ranks, weight: *any_weights, eps: *eps, offset: [0, 1], in_place: *over_x}}
    inputs: {x: *x, weight: $weight}
    in_place: $in_place
    attrs: {eps: $eps, weight_offset: $offset}

  - <<: *norm
    name: rms_norm_backward/typical
    op: rms_norm_backward
    vary: {sizes: *rows, options: {rank: *ranks, weight: *any_weights, eps: *eps, offset: [0, 1]}, skip: *long_sums}
    inputs: {dy: *x, x: *x, weight: $weight}
    attrs: {eps: $eps, weight_offset: $offset}

  - <<: *norm
    name: add_rms_norm/typical
    op: add_rms_norm
    vary:
      sizes: *rows
      options:
        rank: *ranks
        weight: *weights
        eps: *eps
        in_place: [{label: none, in_place: null}, {label: both, in_place: {0: x, 1: residual}}, {label: residual, in_place: {1: residual}}]
    inputs: {x: *x, residual: *x, weight: $weight}
    in_place: $in_place

  - <<: *norm
    name: add_rms_norm_backward/typical
    op: add_rms_norm_backward
    vary: {sizes: *rows, options: {rank: *ranks, weight: *weights, eps: *eps}, skip: *long_sums}
    inputs: {dy: *x, dtotal: *x, total: *x, weight: $weight}

  - <<: *norm
    name: layer_norm/typical
    op: layer_norm
    vary: {sizes: *rows, options: {rank: *ranks, affine: *affine, eps: *eps}}
    inputs: {x: *x, weight: $weight, bias: $bias}

  - <<: *norm
    name: layer_norm_backward/typical
    op: layer_norm_backward
    vary: {sizes: *rows, options: {rank: *ranks, weight: *any_weights, eps: *eps}, skip: *long_sums}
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
    vary: {sizes: *grouped, options: {rank: *images, each: *group_sizes, weight: *any_weights}, skip: *long_sums}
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
    vary: {sizes: *batch, options: {rank: *images, weight: *any_weights}, skip: *long_sums}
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

inconclusive:
  - add_rms_norm_backward/typical@dtype=f16,rows=151936,n=1
  - batch_norm/typical@dtype=bf16,N=1,W=288,x=negative
  - batch_norm/typical@dtype=bf16,all=negative
  - batch_norm/typical@dtype=bf16,x=negative
  - batch_norm_backward/typical@dtype=bf16,N=48,n=8,all=channels_last,weight=large
  - batch_norm_backward/typical@dtype=bf16,all=negative
  - batch_norm_backward/typical@dtype=bf16,dy=negative
  - batch_norm_backward/typical@dtype=bf16,n=64,W=64,x=at_dy
  - batch_norm_backward/typical@dtype=bf16,x=shifted
  - batch_norm_backward/typical@dtype=f16,N=1,n=1,H=1,W=151936,x=integers
  - batch_norm_backward/typical@dtype=f16,N=1,n=1,H=151936,W=1
  - batch_norm_backward/typical@dtype=f16,N=1,n=1,H=2,W=65600
  - batch_norm_backward/typical@dtype=f16,N=1,n=1,W=16384
  - batch_norm_backward/typical@dtype=f16,N=1,n=2,W=2055,rank=5
  - batch_norm_backward/typical@dtype=f16,N=1,n=8,W=1031,all=transposed,weight=small,x=at_dy
  - batch_norm_backward/typical@dtype=f16,N=1031,n=1,W=8
  - batch_norm_backward/typical@dtype=f16,N=2048,n=1,W=8,dy=pitched
  - batch_norm_backward/typical@dtype=f16,N=32777,n=1,H=1,W=4
  - batch_norm_backward/typical@dtype=f16,x=negative
  - batch_norm_backward/typical@dtype=f32,N=1,n=4,W=4104,all=shifted
  - batch_norm_backward/typical@dtype=f32,x=at_dy
  - group_norm_backward/typical@dtype=bf16,N=1,groups=136,H=4,W=8,weight=none,x=at_dy
  - group_norm_backward/typical@dtype=bf16,N=65,groups=1
  - group_norm_backward/typical@dtype=bf16,each=1
  - group_norm_backward/typical@dtype=bf16,x=negative
  - group_norm_backward/typical@dtype=f16,N=1,W=2048,each=1
  - group_norm_backward/typical@dtype=f16,N=1,groups=1,W=2048,each=3
  - group_norm_backward/typical@dtype=f32,N=1,groups=1,H=4,W=4104,all=shifted
  - layer_norm/typical@dtype=bf16,n=1
  - layer_norm/typical@dtype=bf16,n=1031,x=negative
  - layer_norm/typical@dtype=bf16,x=broadcast_last
  - layer_norm/typical@dtype=f16,n=1
  - layer_norm/typical@dtype=f16,x=broadcast_last
  - layer_norm_backward/typical@dtype=bf16,all=broadcast_last
  - layer_norm_backward/typical@dtype=bf16,all=negative
  - layer_norm_backward/typical@dtype=bf16,n=1
  - layer_norm_backward/typical@dtype=bf16,n=512,rank=3,weight=f32,x=broadcast_last,dy=shifted
  - layer_norm_backward/typical@dtype=bf16,x=broadcast_last
  - layer_norm_backward/typical@dtype=f16,n=1
  - layer_norm_backward/typical@dtype=f16,rows=65600,n=2
  - layer_norm_backward/typical@dtype=f16,x=broadcast_last
  - rms_norm_backward/typical@dtype=bf16,all=negative
  - rms_norm_backward/typical@dtype=bf16,n=1
  - rms_norm_backward/typical@dtype=bf16,rows=2,n=65600,eps=1e-12,all=negative,x=overlaps_dy
  - rms_norm_backward/typical@dtype=f16,rows=65600,n=2
  - rms_norm_backward/typical@dtype=f32,n=1,x=negative
  - weight_norm_backward/typical@dtype=bf16,O=1,I=65600
  - weight_norm_backward/typical@dtype=bf16,v=at_dw
  - weight_norm_backward/typical@dtype=f32,I=288,g=integers,v=at_dw
