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
  - add_rms_norm_backward/typical@dtype=bf16,rows=1,n=1,eps=1e-12
  - add_rms_norm_backward/typical@dtype=f16,all=broadcast_last
  - add_rms_norm_backward/typical@dtype=f16,rows=151936,n=1,eps=1e-12,dtotal=broadcast_first
  - add_rms_norm_backward/typical@dtype=f16,rows=65600,n=2
  - batch_norm/typical@dtype=bf16,N=1,n=8,W=1031,affine=none,x=negative
  - batch_norm/typical@dtype=bf16,W=2048,rank=2
  - batch_norm/typical@dtype=f16,N=1,n=1,H=2,W=151936,x=negative
  - batch_norm_backward/typical@dtype=bf16,all=gapped,dy=shifted
  - batch_norm_backward/typical@dtype=bf16,all=shifted
  - batch_norm_backward/typical@dtype=bf16,dy=shifted
  - batch_norm_backward/typical@dtype=bf16,n=1,all=unit_odd
  - batch_norm_backward/typical@dtype=bf16,n=37,H=11,W=21,rank=2
  - batch_norm_backward/typical@dtype=bf16,rank=2
  - batch_norm_backward/typical@dtype=bf16,rank=2,all=strided
  - batch_norm_backward/typical@dtype=bf16,rank=2,dy=offset,x=large
  - batch_norm_backward/typical@dtype=bf16,x=at_dy
  - batch_norm_backward/typical@dtype=f16,H=48,rank=2,weight=integers
  - batch_norm_backward/typical@dtype=f16,N=1,n=1,H=1,W=151936
  - batch_norm_backward/typical@dtype=f16,N=1,n=1,H=65600,W=2
  - batch_norm_backward/typical@dtype=f16,N=1,n=1,W=32777
  - batch_norm_backward/typical@dtype=f16,N=1,n=2,W=2055,rank=5
  - batch_norm_backward/typical@dtype=f16,N=1,n=4,W=4104,all=shifted
  - batch_norm_backward/typical@dtype=f16,N=1031,n=1,W=8
  - batch_norm_backward/typical@dtype=f16,W=2048,rank=2
  - batch_norm_backward/typical@dtype=f16,all=negative
  - batch_norm_backward/typical@dtype=f16,dy=negative
  - batch_norm_backward/typical@dtype=f16,n=37,H=11,W=21,rank=2
  - batch_norm_backward/typical@dtype=f16,n=64,W=64,x=at_dy
  - batch_norm_backward/typical@dtype=f16,rank=2
  - batch_norm_backward/typical@dtype=f16,rank=2,all=strided
  - batch_norm_backward/typical@dtype=f32,H=288,W=1,all=negative
  - batch_norm_backward/typical@dtype=f32,N=1,n=1,W=16384
  - batch_norm_backward/typical@dtype=f32,x=at_dy
  - group_norm/typical@dtype=bf16,N=1,groups=1,H=1,W=1,each=1
  - group_norm/typical@dtype=f16,N=1,groups=1,H=1031,W=8,all=negative
  - group_norm_backward/typical@dtype=bf16,N=65,groups=1,dy=broadcast_first
  - group_norm_backward/typical@dtype=bf16,all=shifted
  - group_norm_backward/typical@dtype=bf16,each=1
  - group_norm_backward/typical@dtype=f16,H=48,W=100,each=1,all=interleaved,x=shifted
  - group_norm_backward/typical@dtype=f16,N=1,groups=1,H=4,W=4104,all=shifted
  - group_norm_backward/typical@dtype=f16,N=1,groups=1,W=2048,each=3
  - group_norm_backward/typical@dtype=f16,N=100,groups=1,W=8,dy=broadcast_last,all=negative
  - group_norm_backward/typical@dtype=f16,all=negative
  - group_norm_backward/typical@dtype=f32,N=1,groups=1,H=4,W=1031,rank=5,all=shifted
  - layer_norm/typical@dtype=bf16,n=1
  - layer_norm/typical@dtype=bf16,n=1,affine=f32,x=shifted
  - layer_norm/typical@dtype=bf16,n=1,all=unit_odd
  - layer_norm/typical@dtype=bf16,rows=1,n=1
  - layer_norm/typical@dtype=bf16,rows=1,n=1,affine=bias
  - layer_norm/typical@dtype=bf16,rows=1,n=1,affine=f32
  - layer_norm/typical@dtype=bf16,rows=1,n=1,affine=none
  - layer_norm/typical@dtype=bf16,rows=1,n=1,affine=weight
  - layer_norm/typical@dtype=bf16,rows=1,n=1,eps=1e-12
  - layer_norm/typical@dtype=bf16,rows=1,n=1,rank=1
  - layer_norm/typical@dtype=bf16,rows=1,n=1,rank=3
  - layer_norm/typical@dtype=bf16,rows=1,n=1,rank=4
  - layer_norm/typical@dtype=bf16,rows=8,x=negative
  - layer_norm/typical@dtype=bf16,rows=8388736,n=2
  - layer_norm/typical@dtype=bf16,x=broadcast_last
  - layer_norm/typical@dtype=f16,n=1
  - layer_norm/typical@dtype=f16,n=1,all=unit_odd
  - layer_norm/typical@dtype=f16,rows=1,n=1
  - layer_norm/typical@dtype=f16,rows=777,n=1,affine=f32,bias=offset
  - layer_norm/typical@dtype=f16,x=broadcast_last
  - layer_norm_backward/typical@dtype=bf16,n=1
  - layer_norm_backward/typical@dtype=bf16,n=1,all=unit_odd
  - layer_norm_backward/typical@dtype=bf16,n=1,rank=1,weight=none
  - layer_norm_backward/typical@dtype=bf16,rows=1,n=1
  - layer_norm_backward/typical@dtype=bf16,rows=1,n=1,eps=1e-12
  - layer_norm_backward/typical@dtype=bf16,rows=1,n=1,rank=1
  - layer_norm_backward/typical@dtype=bf16,rows=1,n=1,rank=3
  - layer_norm_backward/typical@dtype=bf16,rows=1,n=1,rank=4
  - layer_norm_backward/typical@dtype=bf16,rows=1,n=1,weight=f32
  - layer_norm_backward/typical@dtype=bf16,rows=19,n=261,x=broadcast_last
  - layer_norm_backward/typical@dtype=bf16,x=broadcast_last
  - layer_norm_backward/typical@dtype=bf16,x=broadcast_last,all=shifted
  - layer_norm_backward/typical@dtype=bf16,x=negative
  - layer_norm_backward/typical@dtype=f16,all=broadcast_last
  - layer_norm_backward/typical@dtype=f16,all=broadcast_last,x=wide
  - layer_norm_backward/typical@dtype=f16,all=negative
  - layer_norm_backward/typical@dtype=f16,n=1
  - layer_norm_backward/typical@dtype=f16,n=1,all=unit_odd
  - layer_norm_backward/typical@dtype=f16,n=1,x=offset
  - layer_norm_backward/typical@dtype=f16,rows=151936,n=1
  - layer_norm_backward/typical@dtype=f16,rows=4104,n=32,all=shifted
  - layer_norm_backward/typical@dtype=f16,x=broadcast_last
  - rms_norm_backward/typical@dtype=bf16,n=1
  - rms_norm_backward/typical@dtype=bf16,n=1,all=unit_odd
  - rms_norm_backward/typical@dtype=bf16,rows=1,n=1
  - rms_norm_backward/typical@dtype=bf16,rows=1,n=1,eps=0.01
  - rms_norm_backward/typical@dtype=bf16,rows=1,n=1,eps=1e-12
  - rms_norm_backward/typical@dtype=bf16,rows=1,n=1,offset=1
  - rms_norm_backward/typical@dtype=bf16,rows=1,n=1,rank=1
  - rms_norm_backward/typical@dtype=bf16,rows=1,n=1,rank=3
  - rms_norm_backward/typical@dtype=bf16,rows=1,n=1,rank=4
  - rms_norm_backward/typical@dtype=bf16,rows=1,n=1,weight=f32
  - rms_norm_backward/typical@dtype=bf16,rows=1,n=1,weight=none
  - rms_norm_backward/typical@dtype=f16,n=1,all=unit_odd
  - rms_norm_backward/typical@dtype=f16,rows=1,n=1
  - rms_norm_backward/typical@dtype=f16,rows=151936,n=1
  - rms_norm_backward/typical@dtype=f32,rows=65,n=1,rank=4,all=integers
  - weight_norm_backward/typical@dtype=bf16,O=1,I=1,dim=2
  - weight_norm_backward/typical@dtype=bf16,O=16,I=1031,dim=1,all=negative
  - weight_norm_backward/typical@dtype=bf16,O=4,I=32777
  - weight_norm_backward/typical@dtype=bf16,v=at_dw
