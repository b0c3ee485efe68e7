# Libraries choose a kernel by the length and number of the rows, and each kernel pads and starts its search in its own way.
version: 1
define:
  - &types [{label: f32, type: f32, low: -1e30}, {label: bf16, type: bf16, low: -3e38}, {label: f16, type: f16, low: -65504}]
  - &sizes [{x: [7, 1500], k: 8}, {x: [7, 4099], k: 300}, {x: [7, 16411], k: 20}, {x: [161, 40], k: 8}, {x: [161, 300], k: 33},
            {x: [1031, 16], k: 4}, {x: [520, 65], k: 1}]
  - &hard
    about: Rows that are masked, very low, negative, equal or infinite, among long or many rows. Catches padding or a placeholder that is chosen.
    dtype: $type
    matrix: {size: *sizes, values: *types}
    inputs:
      x:
        shape: $x
        overwrite:
          - {at: [[0, 2]], fill: {constant: -.inf}}
          - {at: [1, [9, 11]], fill: normal}
          - {at: [2], fill: {choice: [$low, $low, -.inf]}}
          - {at: [3], fill: {uniform: [-9, -1]}}
          - {at: [4], fill: {constant: -2}}
          - {at: [5, -1], fill: {constant: .inf}}
          - {at: [-1], fill: {constant: -.inf}}
  - &nan
    about: NaN is the largest value among long or many rows too. Other libraries skip it.
    tags: [convention, nan_is_largest]
    dtype: f32
    matrix: {size: *sizes}
    inputs: {x: {shape: $x, overwrite: [{at: [0, -1], fill: {constant: .nan}}, {at: [-1], fill: {constant: .nan}}]}}
  - &alone
    about: One long row, which kernels split among blocks, is all masked. Catches a merge of parts that found nothing.
    tags: [decode]
    dtype: [f32, bf16]
    inputs: {x: {shape: [1, 50257], fill: {constant: -.inf}}}
  - &gate
    op: moe_gate
    tags: [moe]
    dtype: [f32, bf16]
    attrs: {k: $k, scoring: $scoring, renormalize: $renormalize}
    inputs:
      logits:
        shape: [$t, $e]
        overwrite:
          - {at: [0], fill: {uniform: [-8, -2]}}
          - {at: [1], fill: {uniform: [2, 8]}}
          - {at: [2], fill: {constant: -1}}
          - {at: [3], fill: {constant: -.inf}}
          - {at: [3, [3, 6]], fill: normal}
          - {at: [-1, -1], fill: {constant: 30}}
      bias: $b
  - &biases [{label: none, b: null}, {label: f32, b: {shape: [$e], dtype: f32, fill: {normal: [0, 0.1]}}}]
cases:
  - {<<: *hard, name: topk/hard-rows, op: topk, attrs: {k: $k}}
  - {<<: *nan, name: topk/nan-rows, op: topk, attrs: {k: $k}}
  - {<<: *alone, name: topk/masked-row, op: topk, attrs: {k: 50}}
  - {<<: *hard, name: argmax/hard-rows, op: argmax}
  - {<<: *nan, name: argmax/nan-rows, op: argmax}
  - {<<: *alone, name: argmax/masked-row, op: argmax}

  - name: argmax/hard-columns
    about: Masked and negative columns that are long or many. Catches padding or a placeholder that is chosen.
    op: argmax
    dtype: [f32, f16]
    matrix: {x: [[2051, 8], [5, 2056]]}
    inputs: {x: {shape: $x, fill: {uniform: [-9, -1]}, overwrite: {at: [all, -1], fill: {constant: -.inf}}}}
    attrs: {dim: 0}

  - <<: *gate
    name: moe_gate/hard-rows
    about: >-
      Every combination of options for the routers of real models, on negative, positive, equal and masked rows. Catches a kernel for one
      router that mishandles an option or a sign.
    dtype: $type
    matrix:
      router: [{e: 8, k: 2, type: f16}, {e: 32, k: 4, type: bf16}, {e: 64, k: 6, type: f32}, {e: 128, k: 8, type: f32},
               {e: 256, k: 8, type: f32}, {e: 256, k: 8, type: bf16}, {e: 384, k: 8, type: f32}, {e: 512, k: 10, type: bf16}]
      t: [7]
      scoring: [softmax, sigmoid]
      renormalize: [false, true]
      bias: *biases

  - <<: *gate
    name: moe_gate/hard-rows-in-prefill
    about: The same rows among many tokens and many experts at once, for which libraries have other kernels.
    tags: [moe, prefill]
    cross: pairwise
    matrix: {router: [{t: 520, e: 64, k: 6}, {t: 130, e: 256, k: 8}], scoring: [softmax, sigmoid], renormalize: [false, true], bias: *biases}
