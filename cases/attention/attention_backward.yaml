version: 1
define:
  - &backward {op: attention_backward, tags: [training], dtype: [f16, bf16, f32], cross: pairwise}
  - &causal [none, top_left, bottom_right]
  - &long
    dout: &rows {shape: [1, 2, $sq, 32]}
    q: *rows
    k: &keys {shape: [1, 1, $sk, 32]}
    v: *keys
  - &plain
    dout: &q {shape: [2, 6, 5, 16]}
    q: *q
    k: &kv {shape: [2, 2, 12, 16]}
    v: *kv
  - &named {dout: $dout, q: $q, k: $k, v: $v}
  - &window {causal: $causal, window_left: $left, window_right: $right}
cases:
  - <<: *backward
    name: attention_backward/options
    about: Each pair of options. Catches a missing scale or tanh derivative, a mask unlike the forward's, and dk of one query head.
    tier: smoke
    tags: [training, gqa]
    matrix:
      window: [{left: -1, right: -1}, {left: 2, right: -1}, {left: 0, right: 2}, {left: -1, right: 0}]
      causal: *causal
      softcap: [0, 1.5]
      scale: [null, 0.4]
    inputs: *plain
    attrs: {<<: *window, softcap: $softcap, scale: $scale}

  - <<: *backward
    name: attention_backward/lengths
    about: Lengths around tile edges. Catches a dropped tail, dq from one tile of keys, and unwritten gradients of unseen keys.
    matrix:
      lengths: [{sq: 1, sk: 70}, {sq: 17, sk: 33}, {sq: 64, sk: 64}, {sq: 65, sk: 65}, {sq: 31, sk: 257},
                {sq: 129, sk: 130}]
      causal: *causal
    inputs: *long
    attrs: {causal: $causal}

  - <<: *backward
    name: attention_backward/deciding-key
    about: The last of many keys gets about half of the weight. Catches a dropped key that random scores would hide.
    dtype: [f16, f32]
    matrix: {lengths: [{sq: 3, sk: 1030}]}
    inputs:
      <<: *long
      q: {<<: *rows, fill: {uniform: [0.5, 1.5]}}
      k: {<<: *keys, overwrite: {at: [all, all, -1], fill: {constant: 1.25}}}

  - <<: *backward
    name: attention_backward/more-queries
    about: Many queries add to each key's gradient. Catches a loop over queries that ends with the keys, and sums kept in 16 bits.
    matrix: {lengths: [{sq: 70, sk: 9}, {sq: 1030, sk: 9}], causal: [none, top_left]}
    inputs: *long
    attrs: {causal: $causal}

  - <<: *backward
    name: attention_backward/window-tiles
    about: The window hides whole tiles. Catches a wrong range of queries for a tile of keys, where left and right change places.
    dtype: [f16, f32]
    matrix:
      window: [{left: 15, right: -1}, {left: 64, right: 5}, {left: 7, right: 65}]
      lengths: [{sq: 140, sk: 140}, {sq: 35, sk: 200}]
      causal: *causal
      softcap: [0, 1.5]
    inputs: *long
    attrs: {<<: *window, softcap: $softcap}

  - <<: *backward
    name: attention_backward/empty-rows
    about: Queries that see no key have no gradient, and add none. Catches NaN from exp(-inf - lse) where the lse is -inf.
    tags: [training, convention, masked_row]
    dtype: [f16, f32]
    matrix:
      lengths: [{sq: 80, sk: 11}]
      by: [{causal: bottom_right, left: -1, right: -1}, {causal: top_left, left: 3, right: -1}, {causal: none, left: -1, right: 12}]
    inputs: *long
    attrs: *window

  - <<: *backward
    name: attention_backward/heads
    about: Real and odd head dims and group sizes. Catches a wrong KV head, a mean over the group, and D used for v's head dim.
    tags: [training, gqa]
    matrix:
      heads: [{h: 3, g: 3, d: 64, dv: 64}, {h: 10, g: 2, d: 80, dv: 80}, {h: 7, g: 1, d: 128, dv: 128},
              {h: 2, g: 2, d: 192, dv: 128}, {h: 4, g: 1, d: 256, dv: 256}, {h: 6, g: 3, d: 19, dv: 135}]
    inputs: {dout: {shape: [2, $h, 9, $dv]}, q: {shape: [2, $h, 9, $d]}, k: {shape: [2, $g, 9, $d]}, v: {shape: [2, $g, 9, $dv]}}
    attrs: {causal: top_left}

  - <<: *backward
    name: attention_backward/batches
    about: Batch times heads is over 65,535. Catches grid limits.
    dtype: f32
    inputs: {dout: &one {shape: [4099, 16, 1, 2]}, q: *one, k: &two {shape: [4099, 1, 2, 2]}, v: *two}

  - <<: *backward
    name: attention_backward/empty
    about: No queries, keys or batch. Catches gradients that should be zero, and are left unwritten.
    tags: [training, empty]
    dtype: [f16, f32]
    matrix: {size: [{n: 1, sq: 0, sk: 5}, {n: 1, sq: 5, sk: 0}, {n: 0, sq: 3, sk: 5}]}
    inputs: {dout: &few {shape: [$n, 2, $sq, 16]}, q: *few, k: &none {shape: [$n, 2, $sk, 16]}, v: *none}

  - <<: *backward
    name: attention_backward/magnitudes
    about: Large products, a loss scale, small gradients, and values with a mean. Catches f16 steps, and a wrong sum of p * dp.
    dtype: [f16, f32]
    matrix:
      values:
        - {<<: *plain, label: large-products, q: {<<: *q, fill: &large {normal: [0, 128]}}, k: {<<: *kv, fill: *large}, scale: 1.6e-5}
        - {<<: *plain, label: loss-scale, dout: {<<: *q, fill: {normal: [0, 1024]}}, scale: null}
        - {<<: *plain, label: small-gradients, dout: {<<: *q, fill: {normal: [0, 1e-3]}}, scale: null}
        - {<<: *plain, label: positive, dout: {<<: *q, fill: {constant: 1}}, v: {<<: *kv, fill: {normal: [1, 1]}}, scale: null}
    inputs: *named
    attrs: {scale: $scale}

  - <<: *backward
    name: attention_backward/shifted-scores
    about: Every score is past the range of exp. Catches a tile's padding, whose score of 0 gives exp(0 - lse) = inf and then NaN.
    dtype: f32
    matrix: {mean: [-7, 7], causal: [none, bottom_right]}
    inputs: {<<: *plain, q: {<<: *q, fill: {normal: [4, 0.1]}}, k: {<<: *kv, fill: {normal: [$mean, 0.3]}}}
    attrs: {causal: $causal}

  - <<: *backward
    name: attention_backward/views
    about: One input is strided. Autograd often gives a transposed or a broadcast dout. Catches q's strides used for dout or dq.
    tags: [training, strided]
    dtype: [f16, f32]
    matrix:
      strided:
        - {<<: *plain, label: dout-token-major, dout: {<<: *q, view: interleaved}}
        - {<<: *plain, label: dout-broadcast, dout: {<<: *q, view: broadcast_last}}
        - {<<: *plain, label: dout-offset, dout: {<<: *q, offset: 1}}
        - {<<: *plain, label: q-token-major, q: {<<: *q, view: interleaved}}
        - {<<: *plain, label: q-padded, q: {<<: *q, view: padded}}
        - {<<: *plain, label: k-gapped, k: {<<: *kv, view: gapped}}
        - {<<: *plain, label: k-transposed, k: {<<: *kv, view: transposed}}
        - {<<: *plain, label: v-pitched, v: {<<: *kv, view: pitched}}
        - {<<: *plain, label: kv-broadcast, k: &shared {<<: *kv, view: broadcast_first}, v: *shared}
    inputs: *named

  - <<: *backward
    name: attention_backward/invalid
    about: The shapes do not fit together, so the backend must reject the call.
    tags: [training, invalid]
    tier: smoke
    dtype: f16
    matrix:
      fault:
        - {<<: *plain, label: heads-do-not-divide, k: &four {shape: [2, 4, 12, 16]}, v: *four}
        - {<<: *plain, label: head-dim-of-k, k: {shape: [2, 2, 12, 8]}}
        - {<<: *plain, label: more-values-than-keys, v: {shape: [2, 2, 14, 16]}}
        - {<<: *plain, label: batch-of-kv, k: &three {shape: [3, 2, 12, 16]}, v: *three}
        - {<<: *plain, label: rows-of-dout, dout: {shape: [2, 6, 4, 16]}}
        - {<<: *plain, label: head-dim-of-dout, dout: {shape: [2, 6, 5, 8]}}
    inputs: *named
    expect: {error: true}
