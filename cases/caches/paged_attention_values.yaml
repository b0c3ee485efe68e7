# paged_attention on values that stress its softmax. Random scores average the keys, which can hide one of them.
version: 1
define:
  - &paged {op: paged_attention, tags: [decode], dtype: [f16, bf16, f32], cross: pairwise}
  - &two
    q: {shape: [2, 2, 32], fill: $of_q}
    k_cache: {shape: [36, 16, 1, 32], fill: $of_k}
    v_cache: {shape: [36, 16, 1, 32], fill: $of_v}
    block_table: {shape: [2, 18], dtype: s32, fill: {permutation: [0, 36]}}
    lengths: {shape: [2], dtype: s32, values: [275, 21]}
cases:
  - <<: *paged
    name: paged_attention/deciding-key
    about: One key of a long sequence gets most of the weight. Catches a dropped key or partition, and partitions joined with wrong weights.
    dtype: f16
    matrix:
      key:
        - {label: first-of-1030, length: 1030, pages: 65, at: [0, 0], d: 32, weight: 1.5}
        - {label: 511-of-1030, length: 1030, pages: 65, at: [31, 15], d: 32, weight: 4}
        - {label: 512-of-1030, length: 1030, pages: 65, at: [32, 0], d: 32, weight: 1.5}
        - {label: last-of-2049, length: 2049, pages: 129, at: [128, 0], d: 32, weight: 4}
        - {label: last-of-8193, length: 8193, pages: 513, at: [512, 0], d: 16, weight: 3}
        - {label: last-of-65541, length: 65541, pages: 4097, at: [4096, 4], d: 4, weight: 8}
    inputs:
      q: {shape: [1, 1, $d], fill: {uniform: [0.5, 1.5]}}
      k_cache: {shape: [$pages, 16, 1, $d], overwrite: {at: $at, fill: {constant: $weight}}}
      v_cache: {shape: [$pages, 16, 1, $d]}
      block_table: {shape: [1, $pages], dtype: s32, fill: index}
      lengths: {shape: [1], dtype: s32, values: [$length]}

  - <<: *paged
    name: paged_attention/magnitudes
    about: Large products, flat scores, and values at f16's ends. Catches f16 products and sums, and flushed subnormals.
    matrix:
      values:
        - {label: large-products, of_q: {normal: [0, 256]}, of_k: {normal: [0, 256]}, of_v: normal, scale: 3e-6}
        - {label: large-values, of_q: {normal: [0, 0.05]}, of_k: normal, of_v: {uniform: [30000, 60000]}, scale: null}
        - {label: small-values, of_q: normal, of_k: normal, of_v: {uniform: [1e-5, 5e-5]}, scale: null}
    inputs: *two
    attrs: {scale: $scale}

  - <<: *paged
    name: paged_attention/shifted-scores
    about: Every score is far from zero. Catches a maximum that starts at 0 or includes unused slots, and a finite stand-in for -inf.
    dtype: f32
    matrix:
      values:
        - {label: high, of_q: {constant: 4}, of_k: {normal: [8, 0.3]}, of_v: normal}
        - {label: low, of_q: {constant: 4}, of_k: {normal: [-8, 0.3]}, of_v: normal}
    inputs: *two

  - <<: *paged
    name: paged_attention/extreme-scores
    about: Each sequence has one key, whose score is past the range of exp. Catches a finite stand-in for -inf, and a maximum of 0.
    dtype: null
    matrix:
      score: [{label: f32-2^16, type: f32, k: -128}, {label: f32+2^16, type: f32, k: 128},
              {label: f16-2^7, type: f16, k: -0.25}, {label: f16+2^7, type: f16, k: 0.25}]
    inputs:
      q: {shape: [2, 2, 16], dtype: $type, fill: {constant: 128}}
      k_cache: {shape: [2, 16, 1, 16], dtype: $type, fill: {constant: $k}}
      v_cache: {shape: [2, 16, 1, 16], dtype: $type}
      block_table: {shape: [2, 1], dtype: s32, values: [1, 0]}
      lengths: {shape: [2], dtype: s32, values: [1, 1]}

  - <<: *paged
    name: paged_attention/saturated-softcap
    about: Scores are hundreds of times the softcap. Catches a tanh made from exp, which gives inf / inf.
    matrix: {values: [{label: large, of_q: {normal: [0, 30]}, of_k: {normal: [0, 30]}, of_v: {normal: [1, 1]}}]}
    inputs: *two
    attrs: {softcap: 2}
