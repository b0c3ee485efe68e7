# Calls whose result equals an input. It must still be a new tensor, as in PyTorch and NumPy.
version: 1
define:
  - &shortcut {tags: [shortcut], dtype: [f16, bf16, f32], cross: pairwise}
cases:
  - <<: *shortcut
    name: cat/only-piece
    about: One contiguous piece. Catches a cat that returns it and not a copy.
    op: cat
    tier: smoke
    dtype: [f16, f32, s32]
    matrix: {dim: [0, -1]}
    inputs: {x: {shape: [4, 8]}}
    attrs: {dim: $dim}

  - <<: *shortcut
    name: cat/only-piece-with-elements
    about: All the pieces but one are empty. Catches a cat that drops those, and then returns the one that is left.
    op: cat
    matrix: {rows: [{p: 4, q: 0}, {p: 0, q: 4}]}
    inputs: {x: {shape: [$p, 8]}, y: {shape: [$q, 8]}}

  - name: cat/pieces-of-one-split
    about: A cat that puts a split's pieces together again. Catches a compiler that cancels the pair and returns the input.
    tags: [shortcut]
    dtype: [f16, f32]
    inputs: {x: {shape: [4, 16]}}
    graph:
      - {name: cut, op: split, inputs: [x], attrs: {dim: 1, size: 8}, outputs: [p, q]}
      - {name: join, op: cat, inputs: [p, q], attrs: {dim: 1}, outputs: [y]}
    outputs: [y]

  - <<: *shortcut
    name: add/of-zero
    about: One operand is all zeros. Catches a shortcut that returns the other.
    op: add
    tier: smoke
    matrix:
      sides: [{label: right, a: normal, b: {constant: 0}, m: [4, 8], n: $zeros}, {label: left, a: {constant: 0}, b: normal, m: $zeros, n: [4, 8]}]
      zeros: &forms [[], [8], [4, 8]]
    inputs: &sides {a: {shape: $m, fill: $a}, b: {shape: $n, fill: $b}}

  - <<: *shortcut
    name: mul/by-one
    about: One operand is all ones. Catches a shortcut that returns the other.
    op: mul
    matrix:
      sides: [{label: right, a: normal, b: {constant: 1}, m: [4, 8], n: $ones}, {label: left, a: {constant: 1}, b: normal, m: $ones, n: [4, 8]}]
      ones: *forms
    inputs: *sides

  - <<: *shortcut
    name: div/by-one
    about: The divisor is all ones. Catches a shortcut that returns the dividend.
    op: div
    matrix: {ones: *forms}
    inputs: {a: {shape: [4, 8]}, b: {shape: $ones, fill: {constant: 1}}}

  - <<: *shortcut
    name: where/one-side
    about: The condition is the same everywhere. Catches a shortcut that returns the operand it picks.
    op: where
    matrix: {truth: [0, 1], form: *forms}
    inputs: {condition: {shape: $form, dtype: bool, fill: {constant: $truth}}, a: {shape: [4, 8]}, b: {shape: [4, 8]}}
