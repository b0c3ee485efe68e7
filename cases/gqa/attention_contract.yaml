# attention: known answers, masking that must be exact, and invalid calls.
version: 1
define:
  - &small {op: attention, tier: smoke, dtype: [f16, bf16, f32]}
  # Every score is 4 * q * k, a power of two. Each row sees one key, so its answer is exact at any score.
  - &lone-key
    <<: *small
    inputs:
      q: {shape: [1, 2, $sq, 16], fill: {constant: $q}}
      k: {shape: [1, 2, 37, 16], fill: {constant: $k}}
      v: {shape: [1, 2, 37, 16]}
      mask: $mask
    attrs: {causal: $causal}
  - &ways
    - {label: causal, sq: 1, causal: top_left, mask: null}
    - {label: bool, sq: 3, causal: none,
       mask: {shape: [3, 37], dtype: bool, fill: {constant: false}, overwrite: {at: [all, 34], fill: {constant: true}}}}
    - {label: infinite, sq: 3, causal: none,
       mask: {shape: [3, 37], fill: {constant: -.inf}, overwrite: {at: [all, 34], fill: {constant: 0}}}}
cases:
  - <<: *small
    name: attention/known
    about: Known answer. With q = 0, each row is the mean of the values it may see. Checks the causal mask and the KV head mapping.
    matrix:
      anchor:
        - {label: none, causal: none, y: [4, 4, 4, 4, 40, 40, 40, 40]}
        - {label: top_left, causal: top_left, y: [1, 2, 1, 2, 10, 20, 10, 20]}
        - {label: bottom_right, causal: bottom_right, y: [2, 4, 2, 4, 20, 40, 20, 40]}
    inputs:
      q: {shape: [1, 4, 2, 8], fill: {constant: 0}}
      k: {shape: [1, 2, 3, 8]}
      v: {shape: [1, 2, 3, 1], values: [1, 3, 8, 10, 30, 80]}
    attrs: {causal: $causal}
    expect: {outputs: [{shape: [1, 4, 2, 1], values: $y}]}

  - <<: *lone-key
    name: attention/extreme-scores
    about: Each query sees one key, with a huge positive or negative score. Catches a finite stand-in for -inf, and scores kept in f16.
    matrix:
      score: [{label: -2^8, q: 8, k: -8}, {label: -2^15, q: 64, k: -128}, {label: -2^18, q: 256, k: -256},
              {label: -2^32, q: 32768, k: -32768}, {label: 2^8, q: 8, k: 8}, {label: 2^18, q: 256, k: 256}]
      by: *ways

  - <<: *lone-key
    name: attention/scores-under-1e30
    about: Each query sees one key, whose score is below -1e30. Catches masking with a huge finite constant instead of -inf.
    dtype: [bf16, f32]
    matrix: {score: [{label: -2^104, q: 2251799813685248, k: -2251799813685248}], by: *ways}

  - <<: *small
    name: attention/very-negative-rows
    about: All unmasked keys have very negative scores. Catches a finite mask value that lets causally masked keys into the softmax.
    matrix: {size: [64, 32768], sq: [5, 20], causal: [top_left, bottom_right]}
    cross: pairwise
    inputs:
      q: {shape: [1, 2, $sq, 16], fill: {constant: $size}}
      k: {shape: [1, 1, 24, 16], fill: {constant: -32768}}
      v: {shape: [1, 1, 24, 16], fill: {constant: 1.5}, overwrite: {at: [0, 0, -1], fill: {constant: -40}}}
    attrs: {causal: $causal}

  - <<: *small
    name: attention/invalid
    about: The shapes of q, k and v do not fit together, so the backend must reject the call. PyTorch 2.10 accepts 5 keys with 7 values.
    tags: [invalid]
    matrix:
      fault:
        - {label: more-values-than-keys, q: [2, 4, 3, 8], k: [2, 4, 5, 8], v: [2, 4, 7, 8]}
        - {label: fewer-values-than-keys, q: [2, 4, 3, 8], k: [2, 2, 7, 8], v: [2, 2, 5, 8]}
        - {label: heads-do-not-divide, q: [2, 6, 3, 8], k: [2, 4, 5, 8], v: [2, 4, 5, 8]}
        - {label: more-kv-heads, q: [2, 2, 3, 8], k: [2, 4, 5, 8], v: [2, 4, 5, 8]}
        - {label: wider-keys, q: [2, 4, 3, 8], k: [2, 2, 5, 16], v: [2, 2, 5, 8]}
        - {label: narrower-keys, q: [2, 4, 3, 16], k: [2, 2, 5, 8], v: [2, 2, 5, 16]}
        - {label: batch-of-q, q: [3, 4, 3, 8], k: [2, 2, 5, 8], v: [2, 2, 5, 8]}
        - {label: batch-of-v, q: [2, 4, 3, 8], k: [2, 2, 5, 8], v: [3, 2, 5, 8]}
    inputs: {q: {shape: $q}, k: {shape: $k}, v: {shape: $v}}
    expect: {error: true}

  - <<: *small
    name: attention/invalid-mask
    about: The mask does not broadcast to the 2x4x3x5 scores (4 query heads, 2 KV heads), so the backend must reject the call.
    tags: [invalid]
    dtype: [f16, f32]
    matrix:
      mask: [[3, 4], [3, 6], [2, 5], [4, 5], [5, 3], [2, 2, 3, 5], [3, 1, 3, 5], [2, 3, 5], [2, 2, 4, 3, 5]]
      type: [bool, $dtype]
    inputs:
      q: {shape: [2, 4, 3, 8]}
      k: {shape: [2, 2, 5, 8]}
      v: {shape: [2, 2, 5, 8]}
      mask: {shape: $mask, dtype: $type}
    expect: {error: true}
