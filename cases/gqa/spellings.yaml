# GQA as frameworks write it. The cases share a stream, so at one point of the matrix every form has the same inputs.
version: 1
define:
  - &heads [{label: mha, h: 3, g: 3, group: 1}, {label: mqa, h: 4, g: 1, group: 4}, {label: gqa, h: 6, g: 2, group: 3}]
  - &qkv {q: {shape: [2, $h, $sq, 16]}, k: {shape: [2, $g, 19, 16]}, v: {shape: [2, $g, 19, 16], fill: {normal: [1, 1]}}}
  - &bool {shape: [$sq, 19], dtype: bool, overwrite: {at: [all, 0], fill: {constant: true}}}
  - &bias {shape: [$sq, 19]}
  - &factor {shape: [], values: [0.25]}
  - &spelling {tags: [gqa], tier: smoke, stream: gqa, dtype: [f16, bf16, f32], cross: pairwise}

  # Forms that end in the attention operator.
  - &fused
    <<: *spelling
    matrix:
      heads: *heads
      sq: [1, 7]
      mask: [{label: none, mask: null, reads: [q, all_k, all_v]},
             {label: bool, mask: *bool, reads: &all [q, all_k, all_v, mask]},
             {label: bias, mask: *bias, reads: *all}]
    inputs: {<<: *qkv, mask: $mask}
  - &attend {name: attend, op: attention, inputs: $reads, outputs: [y]}

  # Forms that end in matmuls. With no mask, the masking node is a division that applies half of the scale.
  - &unfused
    <<: *spelling
    matrix:
      heads: *heads
      sq: [1, 7]
      mask:
        - {label: none, mask: null, op: div, reads: [scaled, other],
           factor: {shape: [], values: [0.5]}, other: {shape: [], values: [2]}}
        - {label: bool, mask: *bool, op: where, reads: [mask, scaled, other],
           factor: *factor, other: {shape: [], values: [-.inf]}}
        - {label: bias, mask: *bias, op: add, reads: [scaled, mask], factor: *factor, other: null}
    inputs: {<<: *qkv, mask: $mask, factor: $factor, other: $other}
    outputs: [y]
  - &scale {name: scale, op: mul, inputs: [products, factor], outputs: [scaled]}
  - &masking {name: masking, op: $op, inputs: $reads, outputs: [scores]}
  - &weigh {name: weigh, op: softmax, inputs: [scores], outputs: [weights]}
cases:
  - <<: *fused
    name: gqa/fused
    about: GQA as a single attention call. The other gqa cases compute the same thing from the same inputs as graphs.
    op: attention

  - <<: *fused
    name: gqa/expanded
    about: GQA with k and v copied to every query head by reshape, expand and reshape. Catches wrong head order or stride-0 views.
    graph:
      - {name: open_k, op: reshape, inputs: [k], outputs: [k5], attrs: &opened {shape: [2, $g, 1, 19, 16]}}
      - {name: open_v, op: reshape, inputs: [v], outputs: [v5], attrs: *opened}
      - {name: grow_k, op: expand, inputs: [k5], outputs: [wide_k], attrs: &grown {shape: [2, $g, $group, 19, 16]}}
      - {name: grow_v, op: expand, inputs: [v5], outputs: [wide_v], attrs: *grown}
      - {name: close_k, op: reshape, inputs: [wide_k], outputs: [all_k], attrs: &closed {shape: [2, $h, 19, 16]}}
      - {name: close_v, op: reshape, inputs: [wide_v], outputs: [all_v], attrs: *closed}
      - *attend
    outputs: [y]

  - <<: *fused
    name: gqa/repeated
    about: GQA with k and v copied to every query head by repeat_interleave. Catches heads that are tiled instead of interleaved.
    graph:
      - {name: grow_k, op: repeat_interleave, inputs: [k], outputs: [all_k], attrs: &repeat {repeats: $group, dim: 1}}
      - {name: grow_v, op: repeat_interleave, inputs: [v], outputs: [all_v], attrs: *repeat}
      - *attend
    outputs: [y]

  - <<: *unfused
    name: gqa/five-axes
    about: GQA as matmul, softmax and matmul on 5-D tensors, with k and v broadcast over a group axis. Catches bad batch broadcasting.
    graph:
      - {name: open_q, op: reshape, inputs: [q], outputs: [q5], attrs: {shape: [2, $g, $group, $sq, 16]}}
      - {name: open_k, op: reshape, inputs: [k], outputs: [k5], attrs: *opened}
      - {name: open_v, op: reshape, inputs: [v], outputs: [v5], attrs: *opened}
      - {name: qk, op: matmul, inputs: [q5, k5], outputs: [products], attrs: {transpose_b: true}}
      - *scale
      - *masking
      - *weigh
      - {name: pv, op: matmul, inputs: [weights, v5], outputs: [y5]}
      - {name: close, op: reshape, inputs: [y5], outputs: [y], attrs: {shape: [2, $h, $sq, 16]}}

  - <<: *unfused
    name: gqa/group-matmuls
    about: GQA as matmul, softmax and matmul with broadcast=group. Catches query heads that are paired with the wrong KV head.
    graph:
      - {name: qk, op: matmul, inputs: [q, k], outputs: [products], attrs: {broadcast: group, transpose_b: true}}
      - *scale
      - *masking
      - *weigh
      - {name: pv, op: matmul, inputs: [weights, v], outputs: [y], attrs: {broadcast: group}}
