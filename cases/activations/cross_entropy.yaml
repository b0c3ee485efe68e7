# cross_entropy and its gradient. A case merges an operator's call with a kind of test.
version: 1
define:
  - &logits {shape: [$t, $v], fill: $fill, overwrite: $marks}
  - &target {shape: [$t], dtype: $index, fill: {range: [0, $v]}, overwrite: $targets}
  - &dloss {shape: [$t], dtype: f32, fill: {normal: [0, 30]}}
  - &any {dtype: [f16, bf16, f32], cross: pairwise, attrs: {smoothing: $smoothing}}
  - &forward {<<: *any, op: cross_entropy, tags: [training], inputs: {logits: *logits, target: *target}}
  - &backward {<<: *any, op: cross_entropy_backward, tags: [training], inputs: {dloss: *dloss, logits: *logits, target: *target}}
  - &usual {fill: {normal: [1, 2]}, marks: null, targets: null}
  - &one-ignored {at: [1], fill: {constant: -100}}
  - &indices [s64, s32]

  - &options
    about: Smoothing, and an ignore_index that is negative, a class or past the last. Catches a fixed -100, and an ignored row that is smoothed.
    tier: smoke
    matrix:
      ignoring:
        - {label: default, ignore: null, ignored: -100}
        - {label: minus-1, ignore: -1, ignored: -1}
        - {label: class-0, ignore: 0, ignored: 0}
        - {label: class-3, ignore: 3, ignored: 3}
        - {label: past-the-end, ignore: 255, ignored: 255}
      smoothing: [null, 0.1, 1]
      index: *indices
      size: [{<<: *usual, label: 24x7, t: 24, v: 7, targets: {at: [[1, 3]], fill: {constant: $ignored}}}]
    attrs: {ignore_index: $ignore, smoothing: $smoothing}
  # One target is the first class and one the last, and the last or first logit decides two rows.
  - &edges
    label: edges
    t: 4
    fill: {normal: [-1, 2]}
    marks: [{at: [0, -1], fill: {constant: 14}}, {at: [3, 0], fill: {constant: 14}}]
    targets: [{at: [0], fill: {constant: 0}}, *one-ignored, {at: [2], fill: {constant: $last}}]
  - &classes
    about: Class counts around tile sizes. Catches a dropped tail, padding that counts in a sum, and a target that is missed in the last tile.
    matrix:
      classes: [{v: 2, last: 1}, {v: 8, last: 7}, {v: 31, last: 30}, {v: 65, last: 64}, {v: 256, last: 255}, {v: 1000, last: 999},
                {v: 1025, last: 1024}, {v: 4099, last: 4098}]
      smoothing: [null, 0.2]
      index: *indices
      rows: [*edges]
  - &vocabularies
    about: Real vocabularies, which take several blocks. Catches a sum that is not rescaled, a 16-bit target and a 16-bit sum of logits.
    dtype: $dtype
    matrix:
      classes:
        - {dtype: bf16, v: 400, last: 399, smoothing: 0.1, index: s64}
        - {dtype: f16, v: 3000, last: 2999, smoothing: null, index: s32}
        - {dtype: f32, v: 21128, last: 21127, smoothing: null, index: s64}
        - {dtype: f32, v: 32769, last: 32768, smoothing: 0.1, index: s32}
        - {dtype: f16, v: 50257, last: 50256, smoothing: null, index: s64}
        - {dtype: f16, v: 128256, last: 128255, smoothing: 0.1, index: s32}
        - {dtype: bf16, v: 151936, last: 151935, smoothing: null, index: s64}
      rows: [*edges]
  - &extents
    about: Many rows, one row, and every row ignored. Catches grid limits, and a division by the number of rows that count.
    dtype: [bf16, f32]
    matrix:
      size:
        - {<<: *usual, label: 65539x3, t: 65539, v: 3, index: s32, smoothing: null, targets: *one-ignored}
        - {<<: *usual, label: 133x40, t: 133, v: 40, index: s64, smoothing: 0.1, targets: {at: [[0, 70]], fill: {constant: -100}}}
        - {<<: *usual, label: 1x40, t: 1, v: 40, index: s64, smoothing: null}
        - {<<: *usual, label: all-ignored, t: 5, v: 40, index: s64, smoothing: 0.1, targets: {at: [all], fill: {constant: -100}}}
  - &empty
    about: No rows. Catches a launch of zero blocks.
    tags: [empty, training]
    dtype: bf16
    matrix: {size: [{<<: *usual, label: 0x40, t: 0, v: 40, index: s64}], smoothing: [null, 0.1]}
  - &hard {<<: *usual, t: 6, v: 1100, index: s64, smoothing: null}
  - &among-the-last [{at: [all], fill: {range: [1060, 1100]}}, *one-ignored]
  - &values
    about: Logits far from zero, targets that are certain or all but impossible, and tiles of -inf. Catches overflow, and the logarithm of a softmax.
    matrix:
      values:
        - {<<: *hard, label: high, fill: {normal: [100, 4]}, smoothing: 0.1}
        - {<<: *hard, label: low, fill: {normal: [-150, 4]}}
        - {<<: *hard, label: spread, fill: {normal: [0, 100]}}
        - {<<: *hard, label: flat, fill: {uniform: [0, 0.1]}, v: 9000}
        - {<<: *hard, label: certain, marks: {at: [[0, 3], 7], fill: {constant: 18}}, targets: {at: [all], fill: {constant: 7}}}
        - {<<: *hard, label: first-tiles-masked, marks: {at: [all, [0, 1060]], fill: {constant: -.inf}}, targets: *among-the-last}
        - {<<: *hard, label: tail-masked, marks: {at: [all, [9, 1100]], fill: {constant: -.inf}}, targets: {at: [all], fill: {range: [0, 9]}}}

  - &dense-logits {shape: [6, 64]}
  - &dense-target {shape: [6], dtype: s64, fill: {range: [0, 64]}, overwrite: *one-ignored}
  - &dense-dloss {shape: [6], dtype: f32}
  - &dense {logits: *dense-logits, target: *dense-target, dloss: *dense-dloss}
  - &misaligned {<<: *dense, label: misaligned, logits: {<<: *dense-logits, offset: 1}}
  - &pitched {<<: *dense, label: padded-vocabulary, logits: {<<: *dense-logits, strides: [128, 1]}}
  - &odd {<<: *dense, label: odd-pitch, logits: {<<: *dense-logits, view: padded}}
  - &transposed {<<: *dense, label: transposed, logits: {<<: *dense-logits, view: transposed}}
  - &shifted {<<: *dense, label: shifted-target, target: {<<: *dense-target, offset: 1}}
  - &stepped {<<: *dense, label: stepped-target, target: {<<: *dense-target, view: stepped}}
  - &views
    about: One input is a view. Catches assumed alignment, and a row pitch taken to be the vocabulary.
    tags: [strided, training]
    dtype: [bf16, f32]
    attrs: {}
  - &invalid
    about: The shapes do not fit together, or smoothing is over 1, so the backend must reject the call.
    tier: smoke
    tags: [invalid, training]
    dtype: f32
    expect: {error: true}
  - &valid {logits: [4, 6], target: [4], dloss: [4], smoothing: null}
  - &fewer {<<: *valid, label: fewer-targets, target: [3]}
  - &more {<<: *valid, label: more-targets, target: [6]}
  - &deeper {<<: *valid, label: logits-of-rank-3, logits: [4, 6, 6]}
  - &over {<<: *valid, label: smoothing-over-1, smoothing: 1.5}
  - &any-target {shape: $target, dtype: s64, fill: {range: [0, 4]}}
cases:
  - {<<: [*options, *forward], name: cross_entropy/options}
  - {<<: [*classes, *forward], name: cross_entropy/classes}
  - {<<: [*vocabularies, *forward], name: cross_entropy/vocabularies}
  - {<<: [*extents, *forward], name: cross_entropy/extents}
  - {<<: [*empty, *forward], name: cross_entropy/empty}
  - {<<: [*values, *forward], name: cross_entropy/values}
  - <<: [*views, *forward]
    name: cross_entropy/views
    matrix: {view: [*misaligned, *pitched, *odd, *transposed, *shifted, *stepped]}
    inputs: {logits: $logits, target: $target}
  - <<: [*invalid, *forward]
    name: cross_entropy/invalid
    matrix: {fault: [*fewer, *more, *deeper, *over]}
    inputs: {logits: {shape: $logits}, target: *any-target}

  - {<<: [*options, *backward], name: cross_entropy_backward/options}
  - {<<: [*classes, *backward], name: cross_entropy_backward/classes}
  - {<<: [*vocabularies, *backward], name: cross_entropy_backward/vocabularies}
  - {<<: [*extents, *backward], name: cross_entropy_backward/extents}
  - {<<: [*empty, *backward], name: cross_entropy_backward/empty}
  - {<<: [*values, *backward], name: cross_entropy_backward/values}
  - <<: [*views, *backward]
    name: cross_entropy_backward/views
    matrix:
      view: [*misaligned, *pitched, *odd, *transposed, *shifted, *stepped, {<<: *dense, label: stepped-dloss, dloss: {<<: *dense-dloss, view: stepped}},
             {<<: *dense, label: dloss-of-a-mean, dloss: {<<: *dense-dloss, strides: [0]}}]
    inputs: {dloss: $dloss, logits: $logits, target: $target}
  - <<: *backward
    name: cross_entropy_backward/in-place
    about: The gradient overwrites the logits, as in Liger and FlashAttention. Catches an ignored row left as it was, and a logit read too late.
    matrix: {classes: [{v: 37, last: 36}, {v: 8200, last: 8199}], smoothing: [null, 0.1], index: [s64], rows: [*edges]}
    in_place: {0: logits}
  - <<: [*invalid, *backward]
    name: cross_entropy_backward/invalid
    matrix: {fault: [*fewer, *more, *deeper, *over, {<<: *valid, label: short-dloss, dloss: [3]}]}
    inputs: {dloss: {shape: $dloss, dtype: f32}, logits: {shape: $logits}, target: *any-target}
