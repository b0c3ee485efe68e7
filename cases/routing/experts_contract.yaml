version: 1
define:
  - &invalid {tags: [moe, invalid], tier: smoke, dtype: f32, expect: {error: true}}
cases:
  - <<: *invalid
    name: moe_gate/invalid
    about: A k out of range, a bias of another shape, or logits of another rank must be rejected.
    op: moe_gate
    matrix:
      flaw:
        - {label: k-over-experts, logits: [7, 5], bias: null, k: 6}
        - {label: k-negative, logits: [7, 5], bias: null, k: -1}
        - {label: bias-for-each-token, logits: [7, 5], bias: {shape: [7]}, k: 2}
        - {label: bias-rank, logits: [7, 5], bias: {shape: [5, 2]}, k: 2}
        - {label: logits-rank, logits: [2, 7, 5], bias: null, k: 2}
    inputs: {logits: {shape: $logits}, bias: $bias}
    attrs: {k: $k}

  - <<: *invalid
    name: grouped_gemm/invalid
    about: Operands that disagree on K or on the number of groups, or have another rank, must be rejected.
    op: grouped_gemm
    matrix:
      flaw:
        - {label: k-differs, a: [6, 8], b: [3, 4, 12], starts: [4]}
        - {label: too-few-starts, a: [6, 8], b: [3, 4, 8], starts: [3]}
        - {label: too-many-starts, a: [6, 8], b: [3, 4, 8], starts: [5]}
        - {label: a-rank, a: [6, 2, 8], b: [3, 4, 8], starts: [4]}
        - {label: b-rank, a: [6, 8], b: [3, 8], starts: [4]}
        - {label: starts-rank, a: [6, 8], b: [3, 4, 8], starts: [2, 4]}
    inputs: {a: {shape: $a}, b: {shape: $b}, starts: {shape: $starts, dtype: s32, fill: {offsets: [0, 6]}}}

  - <<: *invalid
    name: moe/invalid
    about: Operands that disagree on one size, or have another rank, must be rejected.
    op: moe
    matrix:
      flaw:
        - {label: x-hidden, x: [3, 7], up: [6, 8, 5], down: [6, 5, 4], weights: [3, 2], ids: [3, 2]}
        - {label: x-tokens, x: [4, 5], up: [6, 8, 5], down: [6, 5, 4], weights: [3, 2], ids: [3, 2]}
        - {label: x-rank, x: [3, 2, 5], up: [6, 8, 5], down: [6, 5, 4], weights: [3, 2], ids: [3, 2]}
        - {label: up-hidden, x: [3, 5], up: [6, 8, 7], down: [6, 5, 4], weights: [3, 2], ids: [3, 2]}
        - {label: up-odd, x: [3, 5], up: [6, 9, 5], down: [6, 5, 4], weights: [3, 2], ids: [3, 2]}
        - {label: down-experts, x: [3, 5], up: [6, 8, 5], down: [7, 5, 4], weights: [3, 2], ids: [3, 2]}
        - {label: down-hidden, x: [3, 5], up: [6, 8, 5], down: [6, 7, 4], weights: [3, 2], ids: [3, 2]}
        - {label: down-inner, x: [3, 5], up: [6, 8, 5], down: [6, 5, 8], weights: [3, 2], ids: [3, 2]}
        - {label: weights-tokens, x: [3, 5], up: [6, 8, 5], down: [6, 5, 4], weights: [4, 2], ids: [3, 2]}
        - {label: weights-k, x: [3, 5], up: [6, 8, 5], down: [6, 5, 4], weights: [3, 3], ids: [3, 2]}
        - {label: ids-tokens, x: [3, 5], up: [6, 8, 5], down: [6, 5, 4], weights: [3, 2], ids: [2, 2]}
    inputs:
      x: {shape: $x}
      w_up: {shape: $up}
      w_down: {shape: $down}
      weights: {shape: $weights, dtype: f32}
      ids: {shape: $ids, dtype: s32, fill: {permutation: [0, 6]}}
