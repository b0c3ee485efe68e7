# attention on strided and misaligned operands. `interleaved` is a (N, S, H, D) buffer seen as (N, H, S, D).
version: 1
define:
  - &q {shape: [$n, $h, $sq, $d]}
  - &kv {shape: [$n, $g, $sk, $d]}
  - &first-key [all, all, all, 0]
  - &matrix
    place: &places
      - {view: contiguous, offset: 1}
      - {view: contiguous, offset: 4}
      - {view: transposed, offset: 0}
      - {view: interleaved, offset: 0}
      - {view: reversed, offset: 3}
      - {view: padded, offset: 0}
      - {view: pitched, offset: 0}
      - {view: gapped, offset: 8}
      - {view: stepped, offset: 0}
      - {view: broadcast_first, offset: 0}
      - {view: unit_zero, offset: 0}
      - {view: unit_odd, offset: 0}
    size: &sizes
      - {label: decode, sq: 1, sk: 37, d: 32}
      - {label: short, sq: 3, sk: 9, d: 5}
      - {label: square, sq: 16, sk: 16, d: 16}
      - {label: wide, sq: 4, sk: 8, d: 64}
      - {label: tiles, sq: 50, sk: 67, d: 8}
    heads: &heads [{n: 2, h: 2, g: 2}, {n: 2, h: 2, g: 1}, {n: 1, h: 6, g: 2}]
    causal: &causal [none, top_left, bottom_right]
    mask: [{label: none, mask: null}, {label: bias, mask: {shape: [$sq, $sk]}}]
  - &strided
    op: attention
    tags: [strided]
    dtype: [f16, bf16, f32]
    cross: pairwise
    matrix: *matrix
    attrs: {causal: $causal}
cases:
  - <<: *strided
    name: attention/view-of-q
    about: q is strided or misaligned, and the other inputs are contiguous. Catches a kernel that ignores the strides or offset of q.
    inputs: {q: {<<: *q, view: $view, offset: $offset}, k: *kv, v: *kv, mask: $mask}

  - <<: *strided
    name: attention/view-of-k
    about: k is strided or misaligned, and the other inputs are contiguous. Catches a kernel that ignores the strides or offset of k.
    inputs: {q: *q, k: {<<: *kv, view: $view, offset: $offset}, v: *kv, mask: $mask}

  - <<: *strided
    name: attention/view-of-v
    about: v is strided or misaligned, and the other inputs are contiguous. Catches a kernel that ignores the strides or offset of v.
    inputs: {q: *q, k: *kv, v: {<<: *kv, view: $view, offset: $offset}, mask: $mask}

  - <<: *strided
    name: attention/view-of-mask
    about: The mask is strided or misaligned, and q, k and v are contiguous. Catches a kernel that ignores its strides or offset.
    matrix:
      place: *places
      size: *sizes
      heads: *heads
      causal: *causal
      kind: [{label: bool, type: bool}, {label: bias, type: $dtype}]
      mask: [{label: full, shape: [$n, $h, $sq, $sk]}, {label: shared-by-heads, shape: [$n, 1, $sq, $sk]},
             {label: key-padding, shape: [$n, 1, 1, $sk]}]
    inputs:
      q: *q
      k: *kv
      v: *kv
      mask: {shape: $shape, dtype: $type, view: $view, offset: $offset, overwrite: {at: *first-key, fill: {constant: 1}}}

  - <<: *strided
    name: attention/offset-of-a-small-mask
    about: A scalar or low-rank additive mask starts partway into its buffer. Catches a special path for small masks that drops the offset.
    matrix: {mask: [[], [1, 1], [1, 9], [5, 9]]}
    inputs:
      q: {shape: [1, 2, 5, 8]}
      k: &few {shape: [1, 2, 9, 8]}
      v: *few
      mask: {shape: $mask, offset: 3}
    attrs: {}

  - <<: *strided
    name: attention/views-of-all
    about: q has one set of strides and k and v share another, as with a KV cache. Catches one input read with another's strides.
    matrix:
      q_view: [contiguous, interleaved, padded]
      kv_view: [interleaved, transposed, pitched, gapped, broadcast_last]
      size: *sizes
      heads: *heads
      causal: *causal
    inputs: {q: {<<: *q, view: $q_view}, k: &cached {<<: *kv, view: $kv_view}, v: *cached}

  - <<: *strided
    name: attention/packed-qkv
    about: q, k and v are views into one packed QKV projection. Catches a kernel that assumes that each is dense.
    tier: smoke
    matrix: {sq: [1, 21], causal: [none, bottom_right]}
    inputs:
      q: {shape: [2, 6, $sq, 16], strides: &packed [3360, 16, 160, 1]}
      k: {shape: [2, 2, 21, 16], strides: *packed, offset: 96}
      v: {shape: [2, 2, 21, 16], strides: *packed, offset: 128}

  - <<: *strided
    name: attention/part-of-a-cache
    about: k and v are the start of an 80-entry cache whose rest is NaN. Catches reads past the key length, even with a weight of zero.
    tier: smoke
    matrix: {sk: [3, 31, 33, 65], sq: [1, 3], causal: [none, bottom_right]}
    inputs:
      q: {shape: [2, 4, $sq, 16]}
      k: &part {shape: [2, 2, $sk, 16], strides: [2560, 1280, 16, 1]}
      v: *part

  - <<: *strided
    name: attention/expanded-views
    about: KV heads and mask axes are repeated with a stride of 0, as by expand(). Catches a kernel that takes them as dense.
    matrix: {mask: [[0, 0, 11, 1], [11, 0, 0, 1], [0, 11, 0, 1]], type: [bool, $dtype], causal: [none, top_left]}
    inputs:
      q: {shape: [2, 3, 5, 8]}
      k: &repeated {shape: [2, 3, 11, 8], strides: [88, 0, 8, 1]}
      v: *repeated
      mask: {shape: [2, 3, 5, 11], dtype: $type, strides: $mask, overwrite: {at: *first-key, fill: {constant: 1}}}

  - name: attention/distant-rows
    about: An input has two aligned rows, far apart in memory. A kernel that loads a whole tile past the last row hits unmapped memory.
    tags: [strided]
    op: attention
    dtype: [f16, f32]
    matrix:
      d: [64, 128]
      far:
        - {label: q, q: &distant {shape: [1, 1, 2, $d], strides: [33554432, 33554432, 16777216, 1]}, k: &two {shape: [1, 1, 2, $d]}, v: *two}
        - {label: k, q: &many {shape: [1, 1, 64, $d]}, k: *distant, v: *two}
        - {label: v, q: *many, k: *two, v: *distant}
    inputs: {q: $q, k: $k, v: $v}
