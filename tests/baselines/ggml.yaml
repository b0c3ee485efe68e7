# ggml 0.12.0 on the CPU. docs/findings/ggml.md has each failure.
# tests/cli/test_ggml.py runs the cases that are named under `supported`.
version: 1

failures:
  - reason: Flash attention sums f16 values in f16.
    kind: mismatch
    cases:
      - attention/mean-of-ones@dtype=f16,sq=1,dv=1
      - attention/mean-of-ones@dtype=f16,sq=1,dv=16
      - attention/mean-of-ones@dtype=f16,sq=3,dv=1
      - attention/mean-of-ones@dtype=f16,sq=3,dv=16

  - reason: Flash attention sums f16 values in f16, which leaves short sums near their bound.
    kind: mismatch
    may_pass: true
    cases:
      - attention/causal-anchors@dtype=f16,*
      - attention/masked-row@dtype=f16,hidden=last-row,*
      - attention/softcap-partial-tile@dtype=f16,sq=1,*

  - reason: With a softcap and no mask, flash attention attends to its padding.
    kind: mismatch
    cases: ["attention/softcap-partial-tile@dtype=f*,sq=64,*", "attention/softcap-partial-tile@dtype=f*,sq=130,*"]

  - reason: ggml_conv_1d mixes up the images and the filters.
    kind: mismatch
    cases: conv/batches@dtype=f16,problem=1d

  - reason: ggml_conv_transpose_2d_p0 computes only the first image.
    kind: mismatch
    cases: conv_transpose/batches@*,n=3,problem=2d

  - reason: ggml_pool_2d writes past its output if the input has gaps.
    kind: out_of_bounds
    cases: ["max_pool/masked-paths@*,path=2x2,*", "max_pool/masked-paths@*,path=whole-image-channels-last,*"]

  - reason: Max pooling never gives less than the lowest finite f32.
    kind: mismatch
    cases: ["max_pool/masked-paths@dtype=f32,path=1d,*", "max_pool/masked-paths@dtype=f32,path=whole-image,*"]

  - reason: The kernel ignores the strides.
    kind: mismatch
    cases:
      - attention/sinks-extreme@*,view=stepped
      - mean/views@dtype=f32,view=transposed,dim=2,*
      - mean/views@dtype=f32,view=stepped,dim=none,*

  - reason: supports_op accepts a dtype on which the kernel aborts.
    kind: crash
    except: ["expand/shapes@*,to=0x4,*"]
    cases:
      - act_and_mul/kinds@dtype=bf16,*
      - activation/kinds@dtype=bf16,kind=gelu*
      - activation*/kinds@dtype=bf16,kind=silu,*
      - expand/shapes@dtype=s8,*

  - reason: supports_op accepts strides on which the kernel aborts.
    kind: crash
    cases:
      - conv/defaults@layout=channels_last
      - expand/shapes@dtype=bf16,x=2x1x7,*,view=reversed,*
      - group_norm/options@dtype=f32,layout=channels_last,*

  - reason: supports_op accepts rows with gaps, on which the kernel aborts unless the backend had to copy them.
    kind: crash
    may_pass: true
    cases: matmul/vectors@*,view=stepped

  - reason: ggml_set_rows aborts on a negative index.
    kind: crash
    cases: cache_write/slots@*,order=*padd*

  - reason: Two of the GELUs read a table of f16 values, and gelu_quick overflows it.
    kind: mismatch
    cases: ["act*/kinds@dtype=f32,kind=gelu_*", "activation/f32-exponents@kind=gelu_*"]

  - reason: ggml_mul_mat rounds f32 activations to the weights' type.
    kind: mismatch
    tags: mixed_range

  - reason: NaN has no place in the order.
    kind: mismatch
    cases: ["activation/relu-of-nan@dtype=f*", "argmax/nan@*,dim=1"]

  - reason: A NaN's bits change on the way through f32.
    kind: mismatch
    cases: embedding/nan-payloads@dtype=*16

  - reason: A window may be larger than the input, and its padding over half of it.
    kind: accepted_invalid
    cases: [avg_pool/invalid@flaw=padding-over-half, conv/invalid-window@flaw=too-large]

supported:
  ggml:
    act_and_mul/kinds: [all, not kind=sigmoid, not kind=softplus, not kind=tanh]
    activation/f32-exponents: all
    activation/kinds: all
    activation/relu-of-nan: all
    activation_backward/kinds: kind=silu
    add_rms_norm/options: all
    argmax/axes: all
    argmax/nan: all
    arithmetic/shapes: [all, not a=2x1x2x1x2x1x2x3]
    attention/causal-anchors: all
    attention/empty: [all, not zero=batch]
    attention/known: all
    attention/masked-row: [kind=bool, dtype=f16]
    attention/mean-of-ones: all
    attention/packed-qkv: all
    attention/part-of-a-cache: all
    attention/sinks: all
    attention/sinks-extreme: all
    attention/softcap: [dtype=f16, mask=bool, mask=none]
    attention/softcap-partial-tile: all
    attention/window: all
    avg_pool/defaults: all
    avg_pool/invalid: flaw=padding-over-half
    cache_write/slots: all
    cast/overflow: target=f16,overflow=nonfinite
    cat/empty: all
    cat/known: all
    conv/basic: [problem=2d, problem=3d]
    conv/batches: [dtype=f16, problem=2d, problem=3d]
    conv/defaults: all
    conv/invalid-window: flaw=too-large
    conv_transpose/batches: [n=1, problem=2d]
    cumsum/axes: all
    embedding/basic: index=s32
    embedding/nan-payloads: all
    expand/shapes: [all, not dtype=bool, not x=2x2x1x5x8, not view=broadcast_first]
    gguf_dequantize/bytes: all
    gguf_dequantize/sizes: all
    gguf_matmul/basic: all
    gguf_matmul/outlier: all
    gguf_matmul/sizes: all
    gguf_matmul/values: all
    gguf_matmul/views: all
    gguf_quantize/sizes: all
    gguf_quantize/values: all
    gqa/group-matmuls: [mask=none, mask=bias]
    group_norm/options: all
    grouped_gemm/basic: all
    layer_norm/options: all
    matmul/broadcast-batches: [all, not batch=2x1x3-by-2x1, not batch=2x2x2-by-2x1x2, not batch=alternating]
    matmul/crossed-sizes: all
    matmul/empty: [a=0x4, a=3x4, b=1x4x5]
    matmul/grouped-batches: [all, not batch=2x1x6-by-1x3x2]
    matmul/k-edges: all
    matmul/known: all
    matmul/mixed: ta=f32
    matmul/mixed-range: sides=a
    matmul/vectors: all
    max_pool/defaults: all
    max_pool/masked-paths: [all, not path=3d]
    mean/axes: all
    mean/views: [all, not view=broadcast_last]
    moe/basic: index=s32
    moe_gate/options: all
    permute/orders: [all, not dtype=bool, not x=2x3x2x2x3x2x2x3, not view=broadcast_first]
    reshape/shapes: [all, not dtype=bool, not x=4x6x8, not view=broadcast_first]
    rms_norm/options: all
    rms_norm_backward/options: all
    softmax/axes: [all, not view=padded]
    softmax_backward/axes: all
    split/cuts: [all, not dtype=bool, not dtype=u8]
    split/empty: all
    sum/axes: all
    topk/basic: all
    topk/ties: all
    varlen_attention/options: lse=false
