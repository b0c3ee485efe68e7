# JAX 0.10.2 on the CPU. docs/findings/jax.md has each failure.
# Each case costs a compilation, so tests/cli/test_jax.py runs only those that are listed under `supported`.
version: 1

failures:
  - reason: jnp.max loses NaNs from 4,096 f32 elements.
    kind: mismatch
    cases: max/nan-paths@dtype=f32,path=long-rows,value=nan

  - reason: f16 attention does not compile under jit.
    kind: rejected_valid
    cases: attention/self@dtype=f16,sq=1,causal=top_left,d=16

  - reason: Attention takes its softmax in f32.
    kind: mismatch
    cases: attention/f64@scores=usual,sq=9,sk=37,d=19

  - reason: ragged_dot spreads one group's NaN to the others.
    kind: mismatch
    cases: grouped_gemm/nan-stays-in-its-group@dtype=f32

  - reason: scaled_dot rounds its scales and operands to bf16.
    kind: mismatch
    cases: scaled_mm/int8@problem=extreme,out=f32

  - reason: standardize stores f16 squares, which overflow.
    kind: mismatch
    cases: layer_norm/sums-past-f16@view=dense

  - reason: f16 sigmoid is zero below -11.09.
    kind: mismatch
    cases: activation/every-input@format=f16,kind=sigmoid

  - reason: The gradient of f16 gelu is NaN from 148.
    kind: mismatch
    cases: activation_backward/every-input@format=f16,kind=gelu_tanh

  - reason: cumsum keeps 16-bit sums in 16 bits.
    kind: mismatch
    cases: cumsum/16-bit-sums@dtype=bf16,n=3000,lines=columns

  - reason: The gradient of a 16-bit broadcast is summed in 16 bits.
    kind: mismatch
    cases: layer_norm_backward/zero-weights@dtype=bf16

  - reason: Subnormal f32 values count as zero, as documented.
    kind: mismatch
    cases: matmul/subnormal-f32@dtype=f32,m=35,n=13,k=67,form=nk,values=in-b

  - reason: Moving bf16 data changes the payloads of NaNs, on some CPUs or in some versions.
    kind: mismatch
    may_pass: true
    tags: nan_payload

  - reason: A fully masked row is the mean of all the values.
    kind: mismatch
    cases: attention/more-queries-than-keys@dtype=f32,sq=7,sk=3,anchor=bottom_right,h=6,g=2,mask=none,d=8

supported:
  jax:
    act_and_mul/f64: kind=softplus
    act_and_mul_backward/f64: kind=sigmoid
    activation/every-input: format=f16,kind=sigmoid
    activation/kinds: dtype=f32,kind=gelu_tanh,values=normal
    activation_backward/every-input: format=f16,kind=gelu_tanh
    activation_backward/f32-ranges: kind=gelu_quick,values=to-200
    add_rms_norm/views: dtype=f32,view=slice-of-rows,of=residual
    add_rms_norm_backward/sums-past-f16: view=misaligned
    argmax/axes: dtype=bf16,dim=-3,x=3x1x37
    arithmetic/f16-range: op=mul,values=overflow
    arithmetic/shapes: dtype=f32,op=add,a=2x1x5,b=2x3x5
    arithmetic/special-values: dtype=f32,op=div
    attention/alibi: dtype=f32,sq=5,sk=12,causal=top_left,scale=0.4
    attention/f64: scores=usual,sq=9,sk=37,d=19
    attention/lse-lengths: dtype=bf16,sq=3,sk=1,left=70
    attention/mask-shapes: dtype=bf16,mask=key-padding,sq=19,sk=35,kind=bool,h=6,g=2,causal=bottom_right,d=16
    attention/more-queries-than-keys: dtype=f32,sq=7,sk=3,anchor=bottom_right,h=6,g=2,mask=none,d=8
    attention/scores-under-1e30: dtype=f32,score=-2^104,by=causal
    attention/self: dtype=f16,sq=1,causal=top_left,d=16
    attention/window-and-mask: dtype=f32,sq=7,sk=40,mask=bool,causal=top_left,left=6,right=3,alibi=strided
    attention_backward/shifted-scores: mean=7,causal=bottom_right
    avg_pool/last-window: size=3,step=4,pad=0,x=2x3x12x13
    avg_pool/windows: window=subsampling,ceil_mode=false,counts=false,layout=channels_last
    batch_norm/running-extents: size=rank-2-f32
    batch_norm_backward/f64: values=usual
    cache_write/f64: all
    cast/every-16-bit-value: dtype=f16,to=f4e2m1,end=17921
    cast/saturating-types: to=s4,deviation=8,dtype=f32,far=infx-infx1e+30x-1e+30
    cast/views: view=pitched,offset=0,dtype=f16,to=f8e4m3,overflow=nonfinite
    cat/edges: dtype=bf16,n=255,place=last
    cat/nan-payloads: dtype=bf16,dim=1
    cat/special-values: dtype=u8,dim=1
    conv/channels: c=6,o=15,each=2,groups=3,layout=channels_last
    conv/windows: window=stride-over-window,layout=channels_last
    conv_transpose/basic: problem=1d
    conv_transpose/channels: c=6,o=15,each=5,groups=3,layout=row
    conv_transpose/windows: window=output-padding-under-dilation,layout=row
    cross_entropy/unlike-neighbours: dtype=f16
    cross_entropy_backward/extents: dtype=f32,size=133x40
    cumsum/16-bit-sums: dtype=bf16,n=3000,lines=columns
    cumsum/in-place: n=2500,lines=columns,view=contiguous
    dequantize/blocks: dtype=s8,block=-1x-1,s=1x1,out=bf16
    dequantize/every-code: dtype=u4,block=1x32,out=f32
    embedding/large-indices: dtype=f32,v=70001,d=1,index=s64
    expand/shapes: dtype=bf16,x=2x2x1x5x8,to=2x2x3x5x8,view=contiguous,offset=0
    fusion/cat-is-the-output: dtype=u8,axis=middle,sizes=5x0x7,view=contiguous,offset=0,outputs=yxz
    gather/views: operand=x,view=transposed,offset=0,dim=0
    gqa/group-matmuls: dtype=f32,heads=mqa,sq=7,mask=none
    group_norm/far-from-zero: values=bf16-at-6,layout=none
    group_norm_backward/f64: values=huge
    grouped_gemm/basic: dtype=f16,n=8,k=8,index=s64
    grouped_gemm/nan-stays-in-its-group: dtype=f32
    int8_gemm/aligned-batches: step=3201
    int8_gemm/batches: a=2x3x33x24,ta=s8,tb=u8,points=none,output=s8
    layer_norm/sums-past-f16: view=dense
    layer_norm/weight-views: dtype=f16,view=stepped,of=weight
    layer_norm_backward/of-a-sum: dtype=f32
    layer_norm_backward/zero-weights: dtype=bf16
    log_softmax/axes: dtype=f16,dim=none,x=4x4x4x4
    matmul/grouped-batches: dtype=f32,batch=6-by-2,rule=group,matrices=one-row
    matmul/mixed-shapes: ta=f32,tb=f16,a=2x6x3x80,b=2x2x33x80
    matmul/precision-in-a-batch: dtype=f32,a=4x6x8x64,b=4x2x64x32
    matmul/subnormal-f32: dtype=f32,m=35,n=13,k=67,form=nk,values=in-b
    max/axis-patterns: dim=1x3,view=contiguous
    max/nan-paths: dtype=f32,path=long-rows,value=nan
    max_pool/basic: dtype=f16,problem=3d,ceil_mode=true
    max_pool/windows: window=overhang-and-padding,ceil_mode=true,layout=channels_last
    mean/extents: type=f32,x=5x33x9x9,dim=0x2x3
    moe_gate/views: dtype=bf16,k=4,operand=bias-stepped,scoring=sigmoid,renormalize=false
    permute/orders: dtype=f32,x=2x3x2x2x3x2x2x3,dims=7x2x5x0x3x6x1x4,view=contiguous,offset=0
    pixel_shuffle/factors: dtype=u8,r=7,c=147,order=dcr,n=1,h=3,w=5
    pixel_shuffle/values: dtype=f32,fill=special,order=crd,r=2
    pixel_unshuffle/values: dtype=f32,fill=index,order=dcr,r=3
    pixel_unshuffle/views: dtype=f32,view=gapped,offset=1,r=1,h=3,w=5,order=dcr,n=3,c=1
    repeat_interleave/axes: dtype=bf16,x=2x3x8,dim=-1,repeats=7,view=reversed,offset=0
    reshape/shapes: dtype=bool,x=33x129,to=129x33,view=contiguous,offset=0
    rms_norm/magnitudes: dtype=bf16,values=below-eps,n=2048
    rms_norm_backward/views: dtype=f32,view=one-row-repeated,of=x
    rope/long-context: dtype=bf16,style=interleaved,index=s32
    rope_backward/long-context: style=interleaved
    scaled_mm/global-scale-in-f32: all
    scaled_mm/int8: problem=extreme,out=f32
    scaled_mm/mx-layouts: dtype=f8e4m3,m=150,n=16,k=160,kb=5,layout=row,out=f32
    scatter_add/distinct: dtype=bf16,dim=0,choice=1x-2xinfxnan
    scatter_add/in-place: values=bf16,view=padded,dim=1
    softmax/magnitudes: dtype=f32,uniform=0x0.1,n=3000,lines=rows
    split/cuts: dtype=bool,cut=with-empties,axis=-3,a=2,b=8
    split/edges: dtype=bf16,size=129,dim=-1,x=2x531
    sum/views: dtype=f16,view=transposed,dim=0x1,offset=1
    topk/crowded-cut: dtype=f32,scores=zeros
    weight_norm/gains: dtype=f32,kept=all,n=48,uniform=10000x60000
    weight_norm_backward/lengths: dtype=f32,n=13,slices=last
    where/shapes: dtype=s8,c=8x8,a=[],b=8,fill=special,offset=0
