version: 1
define:
  - &moe {op: moe, tags: [moe], dtype: [f32, f16, bf16], cross: pairwise}
  # Each slot draws from experts of its own, since a router never gives a token one expert twice.
  - &one_of_3 {fill: {range: [0, 3]}}
  - &two_of_4 {fill: {choice: [1, 2]}, overwrite: {at: [all, 1], fill: {choice: [0, 3]}}}
  - &three_of_7 {fill: {choice: [0, 6]}, overwrite: [{at: [all, 1], fill: {choice: [2, 5]}}, {at: [all, 2], fill: {choice: [1, 4]}}]}
  - &x {shape: [$t, $d]}
  - &up {shape: [$e, $ff, $d], fill: {normal: [0, 0.2]}}
  - &down {shape: [$e, $d, $f], fill: {normal: [0, 0.2]}}
  - &weights {shape: [$t, $k], dtype: f32, fill: {uniform: [0.1, 1]}}
  - &ids {shape: [$t, $k], dtype: s32}
  - &layer {x: *x, w_up: *up, w_down: *down, weights: *weights, ids: {<<: [*ids, *two_of_4]}}
  - &small [{t: 9, e: 4, k: 2, d: 32, f: 16, ff: 32}]
cases:
  - <<: *moe
    name: moe/basic
    about: Three of seven experts, one of them never chosen. Catches swapped halves, and weights that are misplaced or applied too early.
    tier: smoke
    matrix: {size: [{t: 6, e: 7, k: 3, d: 8, f: 8, ff: 16}, {t: 3, e: 7, k: 3, d: 13, f: 5, ff: 10}], index: [s32, s64]}
    inputs: {<<: *layer, ids: {<<: *three_of_7, shape: [$t, $k], dtype: $index}}

  - <<: *moe
    name: moe/sizes
    about: Hidden and inner sizes around each tile size, and a model's. Catches a dropped tail, and a gate that is split at a padded size.
    dtype: [f32, bf16]
    matrix:
      routing: [{t: 5, e: 4, k: 2}]
      size: [{d: 1, f: 1, ff: 2}, {d: 17, f: 31, ff: 62}, {d: 33, f: 65, ff: 130}, {d: 64, f: 64, ff: 128}, {d: 72, f: 96, ff: 192},
             {d: 129, f: 15, ff: 30}, {d: 40, f: 136, ff: 272}, {d: 257, f: 24, ff: 48}, {d: 16, f: 1408, ff: 2816}, {d: 2880, f: 8, ff: 16}]
    inputs: *layer

  - <<: *moe
    name: moe/tokens
    about: Numbers of tokens that fill an expert's tiles unevenly. Catches padding rows that are stored, and a wrong second chunk of tokens.
    dtype: [f32, f16]
    matrix: {size: [{e: 4, k: 2, d: 16, f: 8, ff: 16}], t: [1, 2, 17, 33, 64, 129, 515]}
    inputs: *layer

  - <<: *moe
    name: moe/several-tiles
    about: Experts with more than one tile along every axis at once. Catches a wrong order of tiles in either product.
    tags: [moe, prefill]
    dtype: [f32, f16]
    matrix: {size: [{t: 150, e: 4, k: 2, d: 136, f: 72, ff: 144}]}
    inputs: *layer

  - <<: *moe
    name: moe/many-tokens
    about: More than 65,535 tokens. Catches invalid grid sizes, 16-bit positions in the sorted list, and a wrong last chunk.
    tags: [moe, prefill]
    dtype: f32
    matrix: {size: [{t: 65539, e: 4, k: 2, d: 2, f: 1, ff: 2}]}
    inputs: *layer

  - <<: *moe
    name: moe/experts
    about: Many experts, most with one token or none, and each usual k. Catches 8-bit ids, limits on the experts, and a sum that is wrong for one k.
    tags: [moe, decode]
    dtype: [f32, bf16]
    matrix:
      size: [{d: 16, f: 8, ff: 16}]
      routing: [{t: 1, e: 1, k: 1}, {t: 1, e: 8, k: 8}, {t: 3, e: 16, k: 5}, {t: 15, e: 60, k: 4}, {t: 7, e: 160, k: 6}, {t: 4, e: 256, k: 8},
                {t: 2, e: 257, k: 9}, {t: 5, e: 512, k: 10}, {t: 9, e: 1030, k: 3}]
    inputs: {<<: *layer, ids: {<<: *ids, fill: {permutation: [0, $e]}}}

  - <<: *moe
    name: moe/loads
    about: All tokens go to the same experts, or each to one. Catches a capacity that drops tokens, and a weight that is skipped when k is 1.
    dtype: [f32, f16]
    matrix:
      size: [{d: 16, f: 8, ff: 16}]
      load:
        - {label: first-only, t: 130, e: 8, k: 1, chosen: {<<: *ids, fill: {constant: 0}}}
        - {label: last-two, t: 257, e: 8, k: 2, chosen: {<<: *ids, fill: {constant: 7}, overwrite: {at: [all, 1], fill: {constant: 6}}}}
        - {label: one-straggler, t: 65, e: 8, k: 1, chosen: {<<: *ids, fill: {constant: 3}, overwrite: {at: [40], fill: {constant: 5}}}}
        - {label: one-each, t: 40, e: 3, k: 1, chosen: {<<: [*ids, *one_of_3]}}
    inputs: {<<: *layer, ids: $chosen}

  - <<: *moe
    name: moe/values
    about: Gates far from zero, and weights that are zero, negative or over 1. Catches a silu that overflows or is clamped, and renormalised weights.
    dtype: [f32, bf16]
    matrix:
      size: *small
      values:
        - {label: large-gates, tokens: {normal: [0, 60]}, shares: {uniform: [0.1, 1]}}
        - {label: past-f16, tokens: {normal: [0, 3000]}, shares: {uniform: [0.1, 1]}}
        - {label: small-gates, tokens: {normal: [0, 0.001]}, shares: {uniform: [0.1, 1]}}
        - {label: odd-weights, tokens: normal, shares: {choice: [0, -0.5, 2.5]}}
        - {label: small-weights, tokens: normal, shares: {uniform: [1e-9, 1e-8]}}
    inputs: {<<: *layer, x: {<<: *x, fill: $tokens}, weights: {<<: *weights, fill: $shares}}

  - <<: *moe
    name: moe/nan-stays-in-its-token
    about: One token is NaN, as padding may be. Catches tokens that are gathered or masked by multiplying by zero.
    matrix: {size: *small}
    inputs: {<<: *layer, x: {<<: *x, overwrite: {at: [0], fill: {constant: .nan}}}}

  - <<: *moe
    name: moe/views
    about: Each input alone is strided or misaligned, at sizes that suit a fast path. Catches ignored strides and assumed alignment.
    tags: [moe, strided]
    dtype: f16
    matrix:
      size: *small
      operand:
        - {label: x, all: {<<: *layer, x: {<<: *x, view: $view, offset: $offset}}}
        - {label: w_up, all: {<<: *layer, w_up: {<<: *up, view: $view, offset: $offset}}}
        - {label: w_down, all: {<<: *layer, w_down: {<<: *down, view: $view, offset: $offset}}}
        - {label: weights, all: {<<: *layer, weights: {<<: *weights, view: $view, offset: $offset}}}
        - {label: ids, all: {<<: *layer, ids: {<<: [*ids, *two_of_4], view: $view, offset: $offset}}}
      form: [{view: contiguous, offset: 1}, {view: transposed, offset: 0}, {view: gapped, offset: 0}, {view: padded, offset: 0}]
    inputs: $all

  - <<: *moe
    name: moe/in-place
    about: The result replaces x. Catches an output that is cleared or written while other experts still read the token.
    matrix: {size: [{t: 70, e: 4, k: 2, d: 32, f: 16, ff: 32}]}
    inputs: *layer
    in_place: {0: x}

  - <<: *moe
    name: moe/empty
    about: No tokens, as on an idle rank. Catches a launch with an empty grid.
    tags: [moe, empty]
    dtype: f16
    matrix: {size: [{t: 0, e: 4, k: 2, d: 32, f: 16, ff: 32}]}
    inputs: {<<: *layer, ids: {<<: *ids, fill: {range: [0, 4]}}}

  - <<: *moe
    name: moe/repeated-experts
    about: An expert that a token lists twice counts twice. Some libraries require different ones.
    tags: [moe, convention, repeated_experts]
    dtype: [f32, bf16]
    matrix: {size: [{t: 9, e: 3, k: 4, d: 32, f: 16, ff: 32}]}
    inputs: {<<: *layer, ids: {<<: [*ids, *one_of_3]}}
