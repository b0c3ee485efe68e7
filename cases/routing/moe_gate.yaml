version: 1
define:
  - &gate {op: moe_gate, tags: [moe], dtype: [f32, f16, bf16], cross: pairwise, attrs: {k: $k, scoring: $scoring, renormalize: $renormalize}}
  - &scoring [softmax, sigmoid]
  - &both [false, true]
  - &biases [{label: none, b: null}, {label: f32, b: {shape: [$e], dtype: f32, fill: {normal: [0, 0.1]}}}]
cases:
  - <<: *gate
    name: moe_gate/options
    about: Each scoring, with and without a bias and renormalising. Catches a bias that is ignored, added to the logits or left in the weights.
    tier: smoke
    dtype: f32
    cross: null
    matrix: {k: [3], e: [11], scoring: *scoring, renormalize: *both, bias: *biases}
    inputs: {logits: {shape: [9, $e]}, bias: $b}

  - <<: *gate
    name: moe_gate/16-bit
    about: 16-bit logits, with a bias of their dtype or f32. The weights are f32 all the same.
    tier: smoke
    dtype: [f16, bf16]
    matrix: {k: [2], scoring: *scoring, renormalize: *both, type: [null, f32]}
    inputs: {logits: {shape: [9, 8]}, bias: {shape: [8], dtype: $type, fill: {normal: [0, 0.2]}}}

  - <<: *gate
    name: moe_gate/defaults
    about: By default the weights are a softmax over all experts, and do not sum to 1. k may be 1 or every expert.
    tier: smoke
    dtype: f32
    matrix: {k: [1, 5]}
    inputs: {logits: {shape: [5, 5]}}
    attrs: {k: $k}

  - <<: *gate
    name: moe_gate/experts
    about: The expert counts of real models, and ragged ones. Catches a path that is wrong for one count, and padding that is scored.
    dtype: [f32, bf16]
    matrix:
      router: [{e: 1, k: 1}, {e: 2, k: 2}, {e: 8, k: 2}, {e: 16, k: 1}, {e: 32, k: 4}, {e: 33, k: 33}, {e: 60, k: 4}, {e: 64, k: 6},
               {e: 72, k: 10}, {e: 128, k: 8}, {e: 160, k: 6}, {e: 256, k: 8}, {e: 257, k: 9}, {e: 384, k: 8}, {e: 512, k: 22}, {e: 1025, k: 7}]
      scoring: *scoring
      renormalize: *both
      bias: *biases
    inputs: {logits: {shape: [7, $e], fill: {normal: [-2, 1.5]}, overwrite: {at: [1, -1], fill: {constant: 4}}}, bias: $b}

  - <<: *gate
    name: moe_gate/tokens
    about: One token, ragged numbers, and more than 65,535. Catches a dropped last block of rows and invalid grid sizes.
    dtype: f16
    matrix:
      problem: [{t: 1, e: 256, k: 8, scoring: sigmoid}, {t: 33, e: 64, k: 6, scoring: softmax}, {t: 1025, e: 8, k: 2, scoring: softmax},
                {t: 65539, e: 3, k: 2, scoring: sigmoid}]
      renormalize: [true]
    inputs: {logits: {shape: [$t, $e]}}

  - <<: *gate
    name: moe_gate/ties
    about: Equal, nearly equal, saturated and masked scores. Any of the tied experts is right. Catches an expert that is chosen twice.
    dtype: [f32, bf16]
    matrix:
      k: [6]
      values:
        - {label: equal, fill: {constant: 0}, part: null}
        - {label: few, fill: {choice: [-1, -1, -1, 0.5, 0.5, 2]}, part: null}
        - {label: last-bits-differ, fill: {uniform: [1, 1.000001]}, part: {at: [all, [0, 9]], fill: {constant: 0}}}
        - {label: close, fill: {uniform: [1, 1.002]}, part: {at: [all, [0, 9]], fill: {constant: 0}}}
        - {label: one-takes-all, fill: normal, part: {at: [all, 17], fill: {constant: 200}}}
        - {label: fewer-than-k-unmasked, fill: {constant: -.inf}, part: {at: [all, [35, 38]], fill: normal}}
        - {label: first-tile-masked, fill: normal, part: {at: [all, [0, 32]], fill: {constant: -.inf}}}
      scoring: *scoring
      renormalize: *both
    inputs: {logits: {shape: [5, 40], fill: $fill, overwrite: $part}}

  - <<: *gate
    name: moe_gate/magnitudes
    about: Logits far from zero. Catches a softmax that keeps the maximum, a sigmoid that overflows, and an epsilon in the sum of the weights.
    dtype: [f32, f16]
    matrix:
      k: [4]
      values:
        - {label: high, scoring: softmax, fill: {normal: [200, 2]}}
        - {label: low, scoring: softmax, fill: {normal: [-20000, 2]}}
        - {label: spread, scoring: softmax, fill: {normal: [0, 30]}}
        - {label: saturated, scoring: sigmoid, fill: {normal: [0, 100]}}
        - {label: small-weights, scoring: sigmoid, fill: {normal: [-8, 1]}}
      renormalize: *both
    inputs: {logits: {shape: [5, 32], fill: $fill}}

  - <<: *gate
    name: moe_gate/bias-values
    about: >-
      Biases that make every score negative, rule experts out, or differ only in low bits. Catches a search that starts from 0 or -1, a bias
      that is rounded to 16 bits, and weights that are recovered by subtracting it.
    dtype: f32
    matrix:
      k: [8]
      fill: [{normal: [-3, 0.2]}, {normal: [-20000, 1]}, {normal: [7, 0.02]}, {choice: [0, 0.25, -.inf]}, {constant: 0}]
      scoring: *scoring
      renormalize: *both
    inputs: {logits: {shape: [9, 72]}, bias: {shape: [72], fill: $fill}}

  - <<: *gate
    name: moe_gate/f32-bias
    about: >-
      16-bit logits whose scores are exact in 16 bits, so that only the low bits of an f32 bias order the experts. Catches a bias, or its
      sum with the scores, that is rounded to the logits' dtype.
    rounding: as_written
    dtype: [f16, bf16]
    matrix:
      k: [8]
      values: [{label: sigmoid, scoring: sigmoid, fill: {choice: [0, 0, 40]}}, {label: softmax, scoring: softmax, fill: {constant: 0}}]
      renormalize: *both
    inputs: {logits: {shape: [5, 256], fill: $fill}, bias: {shape: [256], dtype: f32, fill: {uniform: [7, 7.001]}}}

  - <<: *gate
    name: moe_gate/views
    about: The logits or the bias alone are strided or misaligned. Catches ignored strides, and vector loads that assume alignment.
    tags: [moe, strided]
    dtype: [f32, bf16]
    matrix:
      k: [4]
      operand:
        - {label: logits-offset, logits: {shape: [5, 64], offset: 1}, bias: &bias {shape: [64], fill: {normal: [0, 0.1]}}}
        - {label: logits-transposed, logits: {shape: [5, 64], view: transposed}, bias: *bias}
        - {label: logits-padded, logits: {shape: [5, 64], view: padded}, bias: *bias}
        - {label: logits-pitched, logits: {shape: [5, 64], strides: [128, 1]}, bias: *bias}
        - {label: bias-offset, logits: {shape: [5, 64]}, bias: {<<: *bias, offset: 1}}
        - {label: bias-stepped, logits: {shape: [5, 64]}, bias: {<<: *bias, view: stepped}}
      scoring: *scoring
      renormalize: [false]
    inputs: {logits: $logits, bias: $bias}

  - <<: *gate
    name: moe_gate/empty
    about: No tokens, as on an idle rank. Catches a launch with an empty grid.
    tags: [moe, empty]
    dtype: f16
    matrix: {k: [2], scoring: *scoring, renormalize: [true]}
    inputs: {logits: {shape: [0, 8]}}

  - <<: *gate
    name: moe_gate/nan
    about: A row of NaN, as from a padding token, gets NaN weights and still k different experts. Some libraries give it weights of 0.
    tags: [moe, convention, nan_is_largest]
    dtype: [f32, bf16]
    matrix: {k: [4], scoring: *scoring, renormalize: [false]}
    inputs: {logits: {shape: [5, 64], overwrite: {at: [3], fill: {constant: .nan}}}}
