# Attention in single steps, and graphs that differ from it in one place. All sizes are equal, so each has its shapes.
version: 1
define:
  - &graph {tags: [rewrites], dtype: f32, outputs: [y]}
  - &heads {shape: [4, 4, 4, 4]}
  - &turn {name: turn, op: permute, inputs: [k], outputs: [kt], attrs: {dims: $dims}}
  - &scores {name: scores, op: matmul, inputs: [q, kt], outputs: [s]}
  - &scale {name: scale, op: mul, inputs: [s, scale], outputs: [t]}
  - &weigh {name: weigh, op: softmax, inputs: [t], outputs: [p]}
  - &mix {name: mix, op: matmul, inputs: [p, v], outputs: [y]}
  - &half {shape: [], values: [0.5]}
  - &usual {dims: [0, 1, 3, 2], scale: *half, op: mul, scaled: [s, scale], dim: -1, mixed: [p, v], k: *heads, v: *heads, outputs: [y]}
cases:
  - <<: *graph
    name: rewrites/attention-unmasked
    about: Attention with one step changed. Catches a match that ignores a permute, the scale, softmax's axis or a value's other uses.
    dtype: [f32, f16]
    matrix:
      change:
        - {<<: *usual, label: none}
        - {<<: *usual, label: k-not-transposed, dims: [0, 1, 2, 3]}
        - {<<: *usual, label: k-tokens-first, dims: [0, 2, 3, 1]}
        - {<<: *usual, label: k-batch-swapped, dims: [1, 0, 3, 2]}
        - {<<: *usual, label: other-scale, scale: {shape: [], values: [-0.25]}}
        - {<<: *usual, label: divided, op: div}
        - {<<: *usual, label: scale-by-head, scale: {shape: [4, 1, 1], values: &scales [0.5, 0.25, 1, -0.5]}}
        - {<<: *usual, label: scale-by-key, scale: {shape: [4], values: *scales}}
        - {<<: *usual, label: scale-of-higher-rank, scale: {shape: [1, 1, 1, 1, 1], values: [0.5]}}
        - {<<: *usual, label: softmax-over-queries, dim: 2}
        - {<<: *usual, label: softmax-over-heads, dim: 1}
        - {<<: *usual, label: v-on-the-left, mixed: [v, p]}
        - {<<: *usual, label: k-as-v, mixed: [p, kt], v: null}
        - {<<: *usual, label: shared-k, k: {shape: [1, 4, 4, 4]}}
        - {<<: *usual, label: v-is-a-matrix, v: {shape: [4, 7]}}
        - {<<: *usual, label: weights-returned, outputs: [y, p]}
        - {<<: *usual, label: scores-returned, outputs: [y, s]}
    inputs: {q: *heads, k: $k, v: $v, scale: $scale}
    graph: [*turn, *scores, {<<: *scale, op: $op, inputs: $scaled}, {<<: *weigh, attrs: {dim: $dim}}, {<<: *mix, inputs: $mixed}]
    outputs: $outputs

  - <<: *graph
    name: rewrites/attention-scale-places
    about: Attention's scale is applied somewhere else. On q or k it is the same function, and after the softmax it is not.
    matrix:
      place:
        - {label: q, of: q, first: [t, k], weighed: s, second: [p, v]}
        - {label: k, of: k, first: [q, t], weighed: s, second: [p, v]}
        - {label: weights, of: p, first: [q, k], weighed: s, second: [t, v]}
        - {label: v, of: v, first: [q, k], weighed: s, second: [p, t]}
      scale: [[], [4]]
    inputs: {q: *heads, k: *heads, v: *heads, scale: {shape: $scale, fill: {choice: [-0.5, 0.25, 0.5]}}}
    graph:
      - {<<: *scale, inputs: [$of, scale]}
      - {<<: *scores, inputs: $first, attrs: {transpose_b: true}}
      - {<<: *weigh, inputs: [$weighed]}
      - {<<: *mix, inputs: $second}

  - <<: *graph
    name: rewrites/attention-mask-places
    about: A mask before the scale, after it or after the softmax. Catches a fused kernel that applies it in its own place and way.
    matrix:
      place:
        - {label: usual, scaled: s, masked: t, weighed: m, mixed: p}
        - {label: before-the-scale, scaled: m, masked: s, weighed: t, mixed: p}
        - {label: after-the-softmax, scaled: s, masked: p, weighed: t, mixed: m}
      mask:
        - {label: added, op: add, reads: [$masked, mask], mask: {shape: [4, 4]}, other: null}
        - {label: added-by-query, op: add, reads: [mask, $masked], mask: {shape: [4, 1, 4, 1]}, other: null}
        - {label: added-by-head, op: add, reads: [$masked, mask], mask: {shape: [4, 1, 4]}, other: null}
        - {label: multiplied, op: mul, reads: [$masked, mask], mask: {shape: [4, 4], fill: {choice: [0, 1]}}, other: null}
        - {label: filled, op: where, reads: [mask, $masked, other], mask: &bool {shape: [4, 4], dtype: bool}, other: &fill {shape: [], values: [-2]}}
        - {label: filled-where-true, op: where, reads: [mask, other, $masked], mask: *bool, other: *fill}
    inputs: {q: *heads, k: *heads, v: *heads, scale: *half, mask: $mask, other: $other}
    graph:
      - {<<: *scores, inputs: [q, k], attrs: {transpose_b: true}}
      - {<<: *scale, inputs: [$scaled, scale]}
      - {name: masking, op: $op, inputs: $reads, outputs: [m]}
      - {<<: *weigh, inputs: [$weighed]}
      - {<<: *mix, inputs: [$mixed, v]}

  - <<: *graph
    name: rewrites/attention-masks
    about: A mask that is nearly causal, or hides keys with a finite value. Catches a match that replaces it with a flag.
    matrix:
      mask:
        - {label: causal, seen: [1, 0, 0, 1, 1, 0, 1, 1, 1]}
        - {label: upper-triangle, seen: [1, 1, 1, 0, 1, 1, 0, 0, 1]}
        - {label: one-more-key, seen: [1, 1, 0, 1, 1, 1, 1, 1, 1]}
        - {label: window, seen: [1, 0, 0, 1, 1, 0, 0, 1, 1]}
      hidden: [-.inf, -1]
    inputs:
      q: &three {shape: [2, 2, 3, 8]}
      k: *three
      v: *three
      scale: *half
      mask: {shape: [3, 3], dtype: bool, values: $seen}
      bias: {shape: [], values: [$hidden]}
    graph:
      - {<<: *scores, inputs: [q, k], attrs: {transpose_b: true}}
      - *scale
      - {name: masking, op: where, inputs: [mask, t, bias], outputs: [m]}
      - {<<: *weigh, inputs: [m]}
      - *mix

  - <<: *graph
    name: rewrites/attention-head-orders
    about: Attention between the permutes that put heads before tokens, one of which is another. Catches a match that assumes them.
    matrix:
      change:
        - &order {label: none, q: [0, 2, 1, 3], k: [0, 2, 3, 1], v: [0, 2, 1, 3], y: [0, 2, 1, 3]}
        - {<<: *order, label: q, q: [2, 0, 1, 3]}
        - {<<: *order, label: q-unmoved, q: [0, 1, 2, 3]}
        - {<<: *order, label: k, k: [0, 2, 1, 3]}
        - {<<: *order, label: k-only-transposed, k: [0, 1, 3, 2]}
        - {<<: *order, label: v, v: [0, 2, 3, 1]}
        - {<<: *order, label: output, y: [2, 0, 1, 3]}
        - {label: tokens-first, q: [1, 2, 0, 3], k: [1, 2, 3, 0], v: [1, 2, 0, 3], y: [2, 0, 1, 3]}
    inputs: {queries: *heads, k: *heads, values: *heads, scale: *half}
    graph:
      - {name: move_q, op: permute, inputs: [queries], outputs: [q], attrs: {dims: $q}}
      - {<<: *turn, attrs: {dims: $k}}
      - {name: move_v, op: permute, inputs: [values], outputs: [v], attrs: {dims: $v}}
      - *scores
      - *scale
      - *weigh
      - {<<: *mix, outputs: [mixed]}
      - {name: move_y, op: permute, inputs: [mixed], outputs: [moved], attrs: {dims: $y}}
      - {name: close, op: reshape, inputs: [moved], outputs: [y], attrs: {shape: [16, 16]}}

  - <<: *graph
    name: rewrites/attention-ranks
    about: Attention with fewer or more batch axes than two, and with no scale. Catches a fused kernel's default scale and axes.
    matrix:
      form:
        - {x: [4, 4], dims: [1, 0], dim: 1}
        - {x: [4, 4], dims: [1, 0], dim: 0}
        - {x: [4, 4, 4], dims: [0, 2, 1], dim: 2}
        - {x: [4, 4, 4], dims: [0, 2, 1], dim: 1}
        - {x: [4, 4, 4], dims: [1, 2, 0], dim: -1}
        - {x: [2, 2, 2, 4, 4], dims: [0, 1, 2, 4, 3], dim: 4}
        - {x: [2, 2, 2, 4, 4], dims: [0, 1, 2, 4, 3], dim: 3}
    inputs: {q: {shape: $x}, k: {shape: $x}, v: {shape: $x}}
    graph: [*turn, *scores, {<<: *weigh, inputs: [s], attrs: {dim: $dim}}, *mix]

  - <<: *graph
    name: rewrites/attention-then-projection
    about: Attention whose result is reshaped and projected. Catches a match that takes in, or loses, the step after the pattern.
    matrix:
      shape: [[16, 4, 4], [4, 16, 4], [64, 4], [4, 4, 4, 4], [2, 2, 4, 4, 4]]
      op: [mul, div]
    inputs: {q: *heads, k: *heads, v: *heads, scale: *half, weight: {shape: [4, 3]}}
    graph:
      - {<<: *scores, inputs: [q, k], attrs: {transpose_b: true}}
      - {<<: *scale, op: $op}
      - *weigh
      - {<<: *mix, outputs: [mixed]}
      - {name: merge, op: reshape, inputs: [mixed], outputs: [merged], attrs: {shape: $shape}}
      - {name: project, op: matmul, inputs: [merged, weight], outputs: [y]}
