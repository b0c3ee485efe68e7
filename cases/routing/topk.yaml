version: 1
define:
  - &topk {op: topk, dtype: [f32, f16, bf16], cross: pairwise, attrs: {k: $k}}
cases:
  - <<: *topk
    name: topk/basic
    about: Ranks 1 to 3, with k of 1, a few and the whole row. Catches a wrong order, and values that do not match their indices.
    tier: smoke
    matrix: {problem: [{x: [3, 37], k: 5}, {x: [2, 3, 130], k: 8}, {x: [9], k: 9}, {x: [4, 64], k: 1}]}
    inputs: {x: {shape: $x}}

  - <<: *topk
    name: topk/ties
    about: Equal elements on both sides of the cut. Any of them is right. Catches a repeated index, and slots left unfilled.
    tier: smoke
    matrix: {values: [{label: few, fill: {choice: [-2, -1, 3]}, k: 20}, {label: masked, fill: {choice: [-.inf, -.inf, -.inf, -5]}, k: 20}]}
    inputs: {x: {shape: [5, 41], fill: $fill}}

  - <<: *topk
    name: topk/lengths
    about: Rows and k around each tile size. All are negative, so padding with zeros wins. Catches a dropped tail, and a limit on k.
    dtype: f32
    matrix:
      problem: [{n: 1, k: 1}, {n: 2, k: 2}, {n: 7, k: 3}, {n: 31, k: 31}, {n: 32, k: 32}, {n: 33, k: 32}, {n: 65, k: 33}, {n: 127, k: 2},
                {n: 129, k: 64}, {n: 256, k: 8}, {n: 257, k: 129}, {n: 1023, k: 17}, {n: 1024, k: 256}, {n: 1025, k: 1025}, {n: 2049, k: 257},
                {n: 4099, k: 1024}, {n: 5000, k: 4097}]
    inputs: {x: {shape: [5, $n], fill: {normal: [-9, 1]}, overwrite: {at: [1, -1], fill: {constant: -1}}}}

  - <<: *topk
    name: topk/values
    about: >-
      Values that are hard to order. Catches keys that misplace the sign or drop low bits, a finite stand-in for -inf, winners that are
      marked with a value that the row holds, and a limit on the winners of one tile.
    dtype: [f32, bf16]
    matrix:
      k: [40]
      values:
        - {label: equal, fill: {constant: 1.5}, part: null}
        - {label: zeros-of-both-signs, fill: {choice: [0.0, -0.0, -1]}, part: null}
        - {label: all-masked, fill: {constant: -.inf}, part: null}
        - {label: fewer-than-k-unmasked, fill: {constant: -.inf}, part: {at: [all, [290, 297]], fill: normal}}
        - {label: infinite, fill: normal, part: {at: [all, [100, 104]], fill: {constant: .inf}}}
        - {label: extreme, fill: extreme, part: {at: [all, [20, 300]], fill: {constant: -.inf}}}
        - {label: far-below-zero, fill: {normal: [-1e35, 1e34]}, part: null}
        - {label: near-zero, fill: {normal: [0, 1e-30]}, part: null}
        - {label: last-bits-differ, fill: {uniform: [1, 1.00003]}, part: null}
        - {label: negative-and-close, fill: {uniform: [-1.1, -1]}, part: null}
        - {label: rising, fill: index, part: null}
        - {label: winners-together, fill: normal, part: {at: [all, [64, 104]], fill: {normal: [20, 1]}}}
    inputs: {x: {shape: [3, 300], fill: $fill, overwrite: $part}}

  - <<: *topk
    name: topk/f16-values
    about: Subnormal, extreme and infinite f16 values. Catches comparisons that flush, or that read the bits as integers.
    dtype: f16
    matrix: {k: [150], fill: [tiny, {choice: [-.inf, -65504, -1, -0.0, 0, 65504, .inf]}]}
    inputs: {x: {shape: [3, 200], fill: $fill}}

  - <<: *topk
    name: topk/vocabulary
    about: Sampling from a vocabulary, with the best token last. Catches 16-bit indices, and a wrong merge of a row's parts.
    tags: [decode]
    dtype: $type
    matrix: {problem: [{type: f32, x: [1, 128256], k: 50}, {type: bf16, x: [2, 151936], k: 20}, {type: f16, x: [3, 50257], k: 1}]}
    inputs: {x: {shape: $x, fill: {normal: [0, 3]}, overwrite: {at: [0, -1], fill: {constant: 30}}}}

  - <<: *topk
    name: topk/crowded-cut
    about: Thousands of equal or close scores at the cut, as in sparse attention. Catches a radix select whose buffer of candidates overflows.
    tags: [decode]
    dtype: [f32, bf16]
    matrix:
      scores:
        - {label: zeros, n: 9000, k: 2048, fill: {constant: 0}}
        - {label: close, n: 40000, k: 2048, fill: {uniform: [1, 1.01]}}
        - {label: masked, n: 9000, k: 512, fill: {constant: -.inf}}
    inputs: {x: {shape: [2, $n], fill: $fill, overwrite: {at: [all, [8000, 8090]], fill: {uniform: [2, 3]}}}}

  - <<: *topk
    name: topk/rows
    about: Ragged numbers of rows, more than 65,535, and rank 6. Catches invalid grid sizes and rank limits.
    dtype: f16
    matrix: {problem: [{x: [33, 16], k: 4}, {x: [257, 60], k: 6}, {x: [65539, 3], k: 2}, {x: [2, 1, 3, 2, 2, 9], k: 3}]}
    inputs: {x: {shape: $x}}

  - <<: *topk
    name: topk/views
    about: Strided and misaligned rows. Catches ignored strides, and vector loads that assume alignment.
    tags: [strided]
    dtype: [f32, f16]
    matrix: {k: [8], view: [contiguous, transposed, interleaved, padded, pitched, stepped, broadcast_first, broadcast_last], offset: [0, 1]}
    inputs: {x: {shape: [2, 3, 128], view: $view, offset: $offset}}

  - <<: *topk
    name: topk/empty
    about: No rows, or a k of 0. Catches a launch with an empty grid.
    tags: [empty]
    dtype: f32
    matrix: {problem: [{x: [0, 5], k: 2}, {x: [3, 5], k: 0}, {x: [3, 0], k: 0}]}
    inputs: {x: {shape: $x}}

  - <<: *topk
    name: topk/nan
    about: NaN is the largest value, as in PyTorch. Other libraries skip it.
    tags: [convention, nan_is_largest]
    matrix: {k: [6]}
    inputs: {x: {shape: [3, 70], overwrite: [{at: [0, [66, 69]], fill: {constant: .nan}}, {at: [2], fill: {constant: .nan}}]}}

  - <<: *topk
    name: topk/invalid
    about: A k that is negative or over the row's length must be rejected.
    tags: [invalid]
    tier: smoke
    dtype: f32
    matrix: {k: [-1, 6]}
    inputs: {x: {shape: [7, 5]}}
    expect: {error: true}

  - name: topk/cube
    about: k is the size of every axis. Catches a selection along the wrong one.
    op: topk
    dtype: f32
    inputs: {x: {shape: [4, 4, 4]}}
    attrs: {k: 4}
