# The maximum that a softmax subtracts. Any number would do for mild inputs, so only these show a wrong one.
version: 1
define:
  - &neighbours
    about: Many lines side by side, whose maxima are hundreds apart. Catches a maximum from another lane or row.
    dtype: [f16, bf16, f32]
  - &spread {normal: [0, 150]}
  - &logits {shape: [70, 6], fill: *spread}
  - &target {shape: [70], dtype: s64, fill: {range: [0, 6]}}

  - &masked
    about: Only a few classes of a long row are allowed, as in guided decoding. Catches NaN from a block of -inf, whatever the block's size.
    dtype: $dtype
    matrix:
      row: [{dtype: f32, v: 9000, kept: [8900, 8950]}, {dtype: f16, v: 20000, kept: [5, 50]}, {dtype: bf16, v: 66000, kept: [65900, 66000]}]
  - &few {shape: [1, $v], fill: {constant: -.inf}, overwrite: {at: [all, $kept], fill: {normal: [0, 2]}}}
  - &allowed {shape: [1], dtype: s64, fill: {range: $kept}}
cases:
  - <<: *neighbours
    name: log_softmax/unlike-neighbours
    op: log_softmax
    matrix: {problem: [{x: [5, 70], dim: 0}, {x: [2, 33, 48], dim: 1}, {x: [70, 6], dim: 1}]}
    inputs: {x: {shape: $x, fill: *spread}}
    attrs: {dim: $dim}
  - {<<: *neighbours, name: cross_entropy/unlike-neighbours, op: cross_entropy, tags: [training], inputs: {logits: *logits, target: *target}}
  - <<: *neighbours
    name: cross_entropy_backward/unlike-neighbours
    op: cross_entropy_backward
    tags: [training]
    inputs: {dloss: {shape: [70], dtype: f32}, logits: *logits, target: *target}

  - {<<: *masked, name: log_softmax/masked-blocks, op: log_softmax, tags: [decode], inputs: {x: *few}}
  - {<<: *masked, name: cross_entropy/masked-blocks, op: cross_entropy, tags: [training], inputs: {logits: *few, target: *allowed}}
  - <<: *masked
    name: cross_entropy_backward/masked-blocks
    op: cross_entropy_backward
    tags: [training]
    inputs: {dloss: {shape: [1], dtype: f32}, logits: *few, target: *allowed}
