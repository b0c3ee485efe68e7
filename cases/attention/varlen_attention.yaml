version: 1
define:
  - &varlen {op: varlen_attention, tags: [prefill], dtype: [f16, bf16, f32], cross: pairwise}
  - &causal [none, top_left, bottom_right]
  - &packed
    q: {shape: [$tq, 2, 32]}
    k: &packed-kv {shape: [$tk, 1, 32]}
    v: *packed-kv
    q_starts: {shape: [$n], dtype: s32, values: $of_q}
    k_starts: {shape: [$n], dtype: s32, values: $of_k}
  - &plain
    q: &q {shape: [11, 6, 16]}
    k: &kv {shape: [27, 2, 16]}
    v: *kv
    q_starts: &q_starts {shape: [4], dtype: s32, values: [0, 4, 5, 11]}
    k_starts: &k_starts {shape: [4], dtype: s32, values: [0, 12, 21, 27]}
  - &named {q: $q, k: $k, v: $v, q_starts: $q_starts, k_starts: $k_starts}
cases:
  - <<: *varlen
    name: varlen_attention/options
    about: Three unequal sequences, with each pair of options. Catches keys of a neighbour, and a diagonal set by the longest sequence.
    tier: smoke
    matrix:
      window: [{left: -1, right: -1}, {left: 0, right: -1}, {left: 3, right: 1}, {left: -1, right: 0}]
      causal: *causal
      softcap: [0, 1.5]
      scale: [null, 0.4]
      lse: [false, true]
      index: [s32, s64]
    inputs: {<<: *plain, q_starts: {<<: *q_starts, dtype: $index}, k_starts: {<<: *k_starts, dtype: $index}}
    attrs: {causal: $causal, window_left: $left, window_right: $right, softcap: $softcap, scale: $scale, lse: $lse}

  - <<: *varlen
    name: varlen_attention/lengths
    about: Sequences that start and end inside tiles, and prefill beside decode. Catches a tile that reads or writes the next sequence.
    dtype: [f16, f32]
    matrix:
      batch:
        - {label: one, n: 2, tq: 70, tk: 70, of_q: [0, 70], of_k: [0, 70]}
        - {label: tile-edges, n: 6, tq: 322, tk: 322, of_q: &edges [0, 63, 127, 192, 193, 322], of_k: *edges}
        - {label: equal-lengths, n: 4, tq: 48, tk: 48, of_q: &even [0, 16, 32, 48], of_k: *even}
        - {label: chunked, n: 5, tq: 90, tk: 460, of_q: [0, 1, 71, 72, 90], of_k: [0, 257, 390, 391, 460]}
        - {label: decode, n: 4, tq: 3, tk: 1700, of_q: [0, 1, 2, 3], of_k: [0, 1100, 1187, 1700]}
      with:
        - {label: plain, attrs: {}}
        - {label: causal, attrs: {causal: bottom_right}}
        - {label: top_left-lse, attrs: {causal: top_left, lse: true}}
        - {label: window, attrs: {window_left: 33, window_right: 16}}
    inputs: *packed
    attrs: $attrs

  - <<: *varlen
    name: varlen_attention/more-queries
    about: Some sequences have more queries than keys. Catches one set of offsets used for both, also where the totals agree.
    matrix:
      batch: [{label: equal-totals, n: 4, tq: 90, tk: 90, of_q: [0, 70, 75, 90], of_k: [0, 3, 50, 90]},
              {label: equal-counts, n: 4, tq: 3, tk: 3, of_q: [0, 0, 2, 3], of_k: [0, 1, 2, 3]}]
      causal: [none, top_left]
    inputs: *packed
    attrs: {causal: $causal}

  - <<: *varlen
    name: varlen_attention/empty-sequences
    about: Sequences with no queries come first, last and in a row. Catches a search that lands on one, and keys that are not skipped.
    tags: [prefill, empty]
    dtype: [f16, f32]
    matrix:
      batch:
        - {label: both, n: 8, tq: 20, tk: 31, of_q: [0, 0, 7, 7, 7, 8, 20, 20], of_k: [0, 0, 9, 9, 9, 14, 31, 31]}
        - {label: queries, n: 6, tq: 12, tk: 45, of_q: [0, 0, 7, 7, 12, 12], of_k: [0, 5, 14, 30, 41, 45]}
        - {label: all, n: 3, tq: 0, tk: 9, of_q: [0, 0, 0], of_k: [0, 4, 9]}
      causal: [none, bottom_right]
    inputs: *packed
    attrs: {causal: $causal}

  - <<: *varlen
    name: varlen_attention/empty-rows
    about: Queries that see no key give zeros. Catches NaN, unwritten rows, and the previous sequence's keys.
    tags: [prefill, convention, masked_row]
    dtype: [f16, f32]
    matrix:
      batch: &keyless [{label: some, n: 5, tq: 90, tk: 20, of_q: [0, 3, 8, 85, 90], of_k: [0, 0, 11, 20, 20]},
                       {label: all, n: 3, tq: 5, tk: 0, of_q: [0, 2, 5], of_k: [0, 0, 0]}]
      with: [{causal: none, left: -1}, {causal: bottom_right, left: -1}, {causal: top_left, left: 4}]
    inputs: *packed
    attrs: {causal: $causal, window_left: $left}

  - <<: *varlen
    name: varlen_attention/empty-rows-lse
    about: Queries that see no key have an lse of -inf. FlashAttention 2 gives +inf.
    tags: [prefill, convention, empty_lse]
    dtype: [f16, f32]
    matrix: {batch: *keyless}
    inputs: *packed
    attrs: {causal: bottom_right, lse: true}

  - <<: *varlen
    name: varlen_attention/many
    about: More sequences than a warp or a block has threads, some empty. Catches a scan of the offsets that stops early.
    tags: [prefill, convention, masked_row]
    dtype: f16
    matrix: {size: [{n: 35, tq: 100, tk: 200}, {n: 1100, tq: 100, tk: 1500}]}
    inputs:
      <<: *packed
      q_starts: {shape: [$n], dtype: s32, fill: {offsets: [0, $tq]}}
      k_starts: {shape: [$n], dtype: s32, fill: {offsets: [0, $tk]}}
    attrs: {causal: bottom_right}

  - <<: *varlen
    name: varlen_attention/heads
    about: The head dims and group sizes of real models, and odd ones. Catches a wrong KV head, and D used for v's head dim.
    tags: [prefill, gqa]
    matrix:
      heads: [{h: 3, g: 3, d: 72, dv: 72}, {h: 10, g: 2, d: 80, dv: 80}, {h: 14, g: 2, d: 128, dv: 128},
              {h: 2, g: 2, d: 192, dv: 128}, {h: 4, g: 1, d: 256, dv: 256}, {h: 6, g: 3, d: 19, dv: 35}]
    inputs: {<<: *plain, q: {shape: [11, $h, $d]}, k: {shape: [27, $g, $d]}, v: {shape: [27, $g, $dv]}}
    attrs: {causal: bottom_right}

  - <<: *varlen
    name: varlen_attention/magnitudes
    about: Products that overflow f16, scores past the range of exp or the cap, and large values. Catches f16 steps and a missing maximum.
    dtype: [f16, f32]
    matrix:
      values:
        - {label: large-products, of_q: {normal: [0, 256]}, of_k: {normal: [0, 256]}, of_v: normal, attrs: {scale: 4e-6}}
        - {label: large-values, of_q: {normal: [0, 0.05]}, of_k: normal, of_v: {uniform: [30000, 60000]}, attrs: {}}
        - {label: high, of_q: {constant: 4}, of_k: {normal: [6, 0.3]}, of_v: {normal: [2, 1]}, attrs: {lse: true}}
        - {label: low, of_q: {constant: 4}, of_k: {normal: [-7, 0.3]}, of_v: {normal: [2, 1]}, attrs: {lse: true}}
        - {label: saturated, of_q: {normal: [0, 900]}, of_k: normal, of_v: normal, attrs: {softcap: 2}}
    inputs: {<<: *plain, q: {<<: *q, fill: $of_q}, k: {<<: *kv, fill: $of_k}, v: {<<: *kv, fill: $of_v}}
    attrs: $attrs

  - <<: *varlen
    name: varlen_attention/views
    about: One input is strided or misaligned. Catches a token stride taken to be H * D, and k's strides used for v.
    tags: [prefill, strided]
    dtype: [f16, f32]
    matrix:
      strided:
        - {<<: *plain, label: q-in-qkv, q: {<<: *q, view: gapped}}
        - {<<: *plain, label: k-in-qkv, k: {<<: *kv, view: gapped}}
        - {<<: *plain, label: v-pitched, v: {<<: *kv, view: pitched}}
        - {<<: *plain, label: q-head-major, q: {<<: *q, view: interleaved}}
        - {<<: *plain, label: k-padded, k: {<<: *kv, view: padded}}
        - {<<: *plain, label: v-stepped, v: {<<: *kv, view: stepped}}
        - {<<: *plain, label: offsets, q: {<<: *q, offset: 1}, k: {<<: *kv, offset: 2}, v: {<<: *kv, offset: 3}}
        - {<<: *plain, label: starts, q_starts: {<<: *q_starts, strides: [2]}, k_starts: {<<: *k_starts, strides: [3]}}
    inputs: *named

  - <<: *varlen
    name: varlen_attention/invalid
    about: The shapes do not fit together, so the backend must reject the call.
    tags: [invalid]
    tier: smoke
    dtype: f16
    matrix:
      fault:
        - {<<: *plain, label: heads-do-not-divide, q: {shape: [11, 5, 16]}}
        - {<<: *plain, label: head-dim-of-q, q: {shape: [11, 6, 32]}}
        - {<<: *plain, label: more-values-than-keys, v: {shape: [30, 2, 16]}}
        - {<<: *plain, label: heads-of-v, v: {shape: [27, 3, 16]}}
        - {<<: *plain, label: fewer-k_starts, k_starts: {shape: [3], dtype: s32, values: [0, 12, 27]}}
    inputs: *named
    expect: {error: true}
