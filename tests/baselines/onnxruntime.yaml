# ONNX Runtime 1.24.2 on the CPU. docs/findings/onnxruntime.md has each failure.
# tests/cli/test_onnxruntime.py runs the cases that are named under `supported`.
version: 1

failures:
  - reason: is_causal has no effect with one query.
    kind: mismatch
    cases:
      - attention/causal-anchors@dtype=f16,sq=1,sk=2,causal=top_left,h=2,g=2,d=8
      - attention/causal-anchors@dtype=f32,sq=1,sk=70,causal=top_left,h=3,g=1,d=8

  - reason: Attention sums in f16.
    kind: mismatch
    cases: ["attention/mean-of-ones@dtype=f16,sq=1,dv=1", "attention/mean-of-ones@dtype=f16,sq=3,dv=1"]

  - reason: Attention sums in f16, which leaves short sums near their bound.
    kind: mismatch
    may_pass: true
    cases: attention/causal-anchors@dtype=f16,*

  - reason: Attention wants a mask for each KV head, not for each query head.
    kind: [rejected_valid, accepted_invalid]
    cases:
      - attention/softcap@dtype=f*,mask=bias,*
      - attention/invalid-mask@*,mask=2x2x3x5,*
      - attention/invalid-mask@*,mask=2x3x5,*

  - reason: Attention does not broadcast a mask over the queries.
    kind: rejected_valid
    cases: attention/softcap@dtype=f*,mask=bool,*

  - reason: ONNX's function for Attention adds a bf16 mask to an f32 one.
    kind: rejected_valid
    cases: attention/softcap@dtype=bf16,mask=bias,causal=top_left,softcap=1.5,scale=none

  - reason: softcap comes after the mask.
    kind: mismatch
    cases: attention/softcap@dtype=f16,mask=none,causal=top_left,softcap=0.6,scale=0.4

  - reason: MatMul and MatMulInteger do not zero the output when K is 0.
    kind: unwritten
    cases: ["matmul/empty@dtype=f32,a=3x0,b=0", "int8_gemm/empty@m=5,n=7,k=0,*,extras=none,*"]

  - reason: In f16 the unwritten output of MatMul is a temporary, which may hold anything.
    may_pass: true
    cases: matmul/empty@dtype=f16,a=3x0,b=0

  - reason: MatMul does not broadcast a batch of 1 against a batch of 0.
    kind: rejected_valid
    cases: matmul/empty@dtype=f*,a=2x1x3x4,b=0x4x5

  - reason: The optimiser drops an Add of an empty constant.
    kind: rejected_valid
    cases: int8_gemm/empty@m=5,n=0,k=8,ta=u8,tb=s8,extras=all,out=s32

  - reason: A zero point for each row is refused.
    kind: rejected_valid
    cases: int8_gemm/empty@*,extras=all,*

  - reason: u8 times s8 saturates at 16 bits on a host without VNNI.
    kind: mismatch
    may_pass: true
    cases: int8_gemm/known-pairs

  - reason: The optimiser makes a QGemm of fp8 operands.
    kind: rejected_valid
    cases: scaled_mm/*@dtype=f8e4m3,*

  - reason: The optimiser lets a's scale multiply the bias.
    kind: mismatch
    cases: ["scaled_mm/blocks@dtype=s8,scales=tensor", "scaled_mm/blocks@dtype=s8,scales=rows"]

  - reason: The optimiser drops an Expand from 1 to 0.
    kind: rejected_valid
    cases: graph_ops/extreme-extents@*,call=no-repeats

  - reason: The optimiser loses a Transpose before a product with a vector.
    kind: mismatch
    cases:
      - rewrites/permute-matmul-vector@side=a,x=4x4,dims=1x0
      - rewrites/permute-matmul-vector@side=a,x=4x4x4,dims=0x2x1
      - rewrites/permute-matmul-vector@side=a,x=2x3x4x4,dims=0x1x3x2

  - reason: The optimiser loses the axes of the 1 in 1 / x * w.
    kind: shape
    cases: rewrites/neutral-constants@step=1-over,constant=higher-rank

  - reason: Sigmoid loses its negative tail.
    kind: mismatch
    cases:
      - act*/kinds@dtype=f32,kind=sigmoid,*
      - act*/kinds@dtype=f32,kind=gelu_quick,*
      - activation/kinds@dtype=f32,kind=silu,*
      - act_and_mul/kinds@dtype=f32,kind=none,*

  - reason: LayerNormalization takes the variance as a difference of means. Its sign depends on the order of the sums.
    kind: mismatch
    may_pass: true
    cases: layer_norm/constant-rows

  - reason: BatchNormalization overwrites a running statistic that the optimiser merged with the weight or the bias.
    kind: mismatch
    cases:
      - batch_norm/options@dtype=f16,layout=none,weights=none,eps=none,size=small,form=weight,statistics=batch
      - batch_norm/options@dtype=f32,*,statistics=batch

  - reason: ConvTranspose is wrong, and reads past its buffer, if output_padding is not under the stride.
    cases: conv_transpose/windows@window=output-padding-under-dilation,*

  - reason: AveragePool takes the far padding from the wrong axis.
    kind: mismatch
    cases: avg_pool/basic@dtype=f16,problem=3d,ceil_mode=true,counts=true

  - reason: Cast to fp8 is wrong just past the largest value when it does not saturate.
    kind: mismatch
    cases: ["cast/overflow@target=f8e4m3,overflow=nonfinite", "cast/overflow@target=f8e5m2,overflow=nonfinite"]

  - reason: Where runs f16 in f32, which changes a NaN's bits.
    kind: mismatch
    cases: where/nan-payloads@dtype=f16

  - reason: TopK of no rows divides by zero.
    kind: crash
    cases: topk/empty@x=0x5,k=2

supported:
  onnxruntime:
    act_and_mul/kinds: dtype=f32
    activation/kinds: dtype=f32
    add_rms_norm/invalid: all
    add_rms_norm/options: [dtype=f16, dtype=f32]
    argmax/axes: [dtype=f16, dtype=f32]
    arithmetic/invalid: all
    arithmetic/special-values: [dtype=f16, dtype=f32]
    attention/causal-anchors: [dtype=f16, dtype=f32]
    attention/invalid-mask: [all, not mask=3x4, not mask=5x3]
    attention/known: [dtype=f16, dtype=f32]
    attention/mean-of-ones: [dtype=f16, dtype=f32]
    attention/sinks-lengths: [dtype=f16, dtype=f32]
    attention/softcap: [dtype=f16, dtype=f32]
    avg_pool/basic: [dtype=f16, dtype=f32]
    batch_norm/options: [dtype=f16, dtype=f32]
    batch_norm/running-values: [dtype=f16, dtype=f32]
    cast/overflow: all
    cast/random: all
    cast/saturating-types: [all, not to=f4e2m1, not to=s32]
    cast/ties: [all, not target=f4e2m1, not target=s32]
    cat/known: all
    conv/basic: [dtype=f16, dtype=f32]
    conv/windows: all
    conv_transpose/windows: all
    cross_entropy/options: smoothing=none
    cumsum/axes: [values=f16, values=f32]
    dequantize/blocks: [all, not block=4x8]
    embedding/basic: all
    fusion/aligned-columns: [dtype=f16, dtype=f32]
    fusion/swapped-halves: all
    gather/axes: all
    gqa/repeated: [dtype=f32, dtype=f16]
    graph_ops/extreme-extents: all
    graph_ops/invalid: [all, not fault=expand-to-a-lower-rank, not fault=repeat-axis-too-high]
    group_norm/options: [dtype=f16, dtype=f32]
    int4_gemm/packings: dtype=f16
    int8_gemm/empty: all
    int8_gemm/known-pairs: all
    int8_gemm/large-bias: all
    int8_gemm/ties: [output=s8, output=s8-negative-odd, output=s8-odd]
    layer_norm/constant-rows: all
    layer_norm/options: [dtype=f16, dtype=f32]
    log_softmax/axes: [dtype=f16, dtype=f32]
    matmul/empty: [dtype=f16, dtype=f32]
    matmul/invalid: [all, not rule=none]
    matmul/vectors: [dtype=f16, dtype=f32]
    max/axes: [type=f32, type=f16]
    max_pool/basic: [dtype=f16, dtype=f32]
    mean/axes: [type=f32, type=f16]
    pixel_shuffle/known: all
    pixel_unshuffle/known: order=dcr
    quantize/blocks: [block=-1x-1, block=-1x1, block=1x-1]
    quantize/int4: all
    repeat_interleave/axes: [all, not dtype=bf16]
    rewrites/neutral-constants: all
    rewrites/permute-matmul-vector: all
    rms_norm/options: [dtype=f16, dtype=f32]
    rope/invalid: all
    rope/styles: [dtype=f16, dtype=f32]
    scaled_mm/blocks: [scales=rows, scales=tensor]
    scaled_mm/slices: all
    scatter_add/axes: values=f32
    softmax/known: [dtype=f16, dtype=f32]
    split/known: all
    sum/axes: [type=f32, type=f16]
    topk/basic: [dtype=f16, dtype=f32]
    topk/empty: all
    where/invalid: all
    where/nan-payloads: [dtype=f16, dtype=f32]
    where/views: all
