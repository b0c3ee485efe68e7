# Activations and losses at real models' sizes, and with offsets past 2^31 and 2^32. The far stride is 2^30 + 64.
version: 1
define:
  - &x {shape: $x, fill: {normal: [0, 2]}}
  - &model {about: A real model's sizes. Catches a path that only large tensors take., tier: huge, dtype: $dtype}
  - &layers
    <<: *model
    tags: [model, prefill]
    matrix:
      size: [{label: llama-3-8b, dtype: bf16, x: [1024, 28672], y: [1024, 14336], kind: silu},
             {label: gemma-2-2b, dtype: f16, x: [1024, 18432], y: [1024, 9216], kind: gelu_tanh}]
    attrs: {kind: $kind}
  - &layer-gradients {<<: *layers, tags: [model, training]}
  - &vocabularies
    <<: *model
    tags: [model, training]
    matrix: {size: [{label: llama-3, dtype: bf16, t: 256, v: 128256}, {label: gemma-3, dtype: f32, t: 64, v: 262208}]}
  - &logits {shape: [$t, $v], fill: {normal: [0, 2]}}
  - &target {shape: [$t], dtype: s64, fill: {range: [0, $v]}, overwrite: {at: [[0, 9]], fill: {constant: -100}}}

  - &far {shape: [5, 64], strides: $strides, offset: $offset}
  - &classes {shape: [5], dtype: s64, fill: {range: [0, 64]}}
  - &offsets
    about: A small input has a huge stride or starting offset. Catches offsets that are computed in 32 bits.
    tags: [far_offsets]
    tier: huge
    dtype: f16
    matrix: {place: &places [{label: rows, strides: [1073741888, 1], offset: 0}, {label: start, strides: null, offset: 4294967360}]}
  - &gradient-offsets {<<: *offsets, tags: [far_offsets, training]}
  - &near {shape: [5, 64]}
  - &either {<<: *gradient-offsets, matrix: {place: *places, far: [{label: first, a: *far, b: *near}, {label: second, a: *near, b: *far}]}}

  - &pairs {shape: [8388617, 2]}
  - &threads
    about: Over 2^23 rows. Catches a count of threads that wraps at 2^32, where each row has a block of 512.
    tags: [model]
    tier: huge
    dtype: f32
cases:
  - {<<: *layers, name: activation/model, op: activation, inputs: {x: {<<: *x, shape: $y}}}
  - {<<: *layers, name: act_and_mul/model, op: act_and_mul, inputs: {x: *x}}
  - {<<: *layer-gradients, name: activation_backward/model, op: activation_backward, inputs: {dy: {shape: $y}, x: {<<: *x, shape: $y}}}
  - {<<: *layer-gradients, name: act_and_mul_backward/model, op: act_and_mul_backward, inputs: {dy: {shape: $y}, x: *x}}
  - {<<: *vocabularies, name: log_softmax/model, op: log_softmax, inputs: {x: *logits}}
  - {<<: *vocabularies, name: cross_entropy/model, op: cross_entropy, inputs: {logits: *logits, target: *target}}
  - <<: *vocabularies
    name: cross_entropy_backward/model
    op: cross_entropy_backward
    inputs: {dloss: {shape: [$t], dtype: f32}, logits: *logits, target: *target}
  - <<: *model
    name: softmax_backward/model
    op: softmax_backward
    tags: [model, training]
    matrix: {size: [{label: gpt-2, dtype: bf16, x: [2, 12, 1024, 1024], most: 0.002}, {label: vit-base, dtype: f16, x: [32, 12, 197, 197], most: 0.01}]}
    inputs: {dy: {shape: $x, fill: {normal: [1, 1]}}, y: {shape: $x, fill: {uniform: [0, $most]}}}

  - {<<: *offsets, name: activation/far-offsets, op: activation, inputs: {x: *far}, attrs: {kind: gelu}}
  - {<<: *offsets, name: act_and_mul/far-offsets, op: act_and_mul, inputs: {x: *far}}
  - {<<: *offsets, name: log_softmax/far-offsets, op: log_softmax, inputs: {x: *far}}
  - {<<: *gradient-offsets, name: cross_entropy/far-offsets, op: cross_entropy, inputs: {logits: *far, target: *classes}}
  - {<<: *either, name: activation_backward/far-offsets, op: activation_backward, inputs: {dy: $a, x: $b}, attrs: {kind: gelu}}
  - {<<: *either, name: softmax_backward/far-offsets, op: softmax_backward, inputs: {dy: $a, y: $b}}
  - <<: *gradient-offsets
    name: act_and_mul_backward/far-offsets
    op: act_and_mul_backward
    matrix: {place: *places, far: [{label: dy, dy: *far, x: {shape: [5, 128]}}, {label: x, dy: {shape: [5, 32]}, x: *far}]}
    inputs: {dy: $dy, x: $x}
  - <<: *gradient-offsets
    name: cross_entropy_backward/far-offsets
    op: cross_entropy_backward
    inputs: {dloss: {shape: [5], dtype: f32}, logits: *far, target: *classes}

  - {<<: *threads, name: act_and_mul/millions-of-rows, op: act_and_mul, inputs: {x: *pairs}}
  - {<<: *threads, name: log_softmax/millions-of-rows, op: log_softmax, inputs: {x: *pairs}}
