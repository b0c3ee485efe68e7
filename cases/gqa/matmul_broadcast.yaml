# The broadcast table of matmul. Each row gives the batch axes of a and b, and the rules that accept them.
version: 1
define:
  - &table
    op: matmul
    dtype: [f16, bf16, f32]
    cross: pairwise
    inputs: {a: {shape: $a}, b: {shape: $b}}
    attrs: {broadcast: $rule, transpose_b: $transpose}
  - &refused
    <<: *table
    tags: [invalid]
    tier: smoke
    dtype: [f16, f32]
    attrs: {broadcast: $rule}
    expect: {error: true}
  # A matrix of a is m x k, and one of b is r x c.
  - &matrices
    - {label: small, m: 3, k: 5, r: 5, c: 4, transpose: false}
    - {label: one-row, m: 1, k: 16, r: 16, c: 8, transpose: false}
    - {label: transposed, m: 5, k: 8, r: 7, c: 8, transpose: true}
    - {label: tiles, m: 33, k: 17, r: 17, c: 34, transpose: false}
cases:
  - <<: *table
    name: matmul/equal-batches
    about: a and b have equal batch shapes, which every broadcast rule accepts. Catches wrong batch strides, with up to 6 batch axes.
    tier: smoke
    matrix:
      batch:
        - {label: 1, a: [1, $m, $k], b: [1, $r, $c]}
        - {label: 5, a: [5, $m, $k], b: [5, $r, $c]}
        - {label: 2x3, a: [2, 3, $m, $k], b: [2, 3, $r, $c]}
        - {label: 2x1x2x1x2x2, a: [2, 1, 2, 1, 2, 2, $m, $k], b: [2, 1, 2, 1, 2, 2, $r, $c]}
      rule: [none, numpy, group]
      matrices: *matrices

  - <<: *table
    name: matmul/broadcast-batches
    about: The batch axes broadcast as in NumPy, with sizes of 1 or unequal ranks. Catches matrices of a and b that are paired wrongly.
    matrix:
      batch:
        - {label: 3-by-1, a: [3, $m, $k], b: [1, $r, $c]}
        - {label: 1-by-3, a: [1, $m, $k], b: [3, $r, $c]}
        - {label: 2x3-by-none, a: [2, 3, $m, $k], b: [$r, $c]}
        - {label: none-by-2x3, a: [$m, $k], b: [2, 3, $r, $c]}
        - {label: 1x3-by-2x3, a: [1, 3, $m, $k], b: [2, 3, $r, $c]}
        - {label: 2x1-by-2x3, a: [2, 1, $m, $k], b: [2, 3, $r, $c]}
        - {label: 2x3-by-1x3, a: [2, 3, $m, $k], b: [1, 3, $r, $c]}
        - {label: 2x3-by-2x1, a: [2, 3, $m, $k], b: [2, 1, $r, $c]}
        - {label: 3x1-by-1x3, a: [3, 1, $m, $k], b: [1, 3, $r, $c]}
        - {label: 3x3-by-3, a: [3, 3, $m, $k], b: [3, $r, $c]}
        - {label: 3-by-3x3, a: [3, $m, $k], b: [3, 3, $r, $c]}
        - {label: 2x1x3-by-2x1, a: [2, 1, 3, $m, $k], b: [2, 1, $r, $c]}
        - {label: 2x2x2-by-2x1x2, a: [2, 2, 2, $m, $k], b: [2, 1, 2, $r, $c]}
        - {label: alternating, a: [2, 1, 2, 1, 2, 1, $m, $k], b: [1, 2, 1, 1, 1, 3, $r, $c]}
      rule: [numpy, group]
      matrices: *matrices

  - <<: *table
    name: matmul/grouped-batches
    about: With broadcast=group, head h of a must use head h / (a_heads / b_heads) of b, as in GQA. Catches h % b_heads and the like.
    tags: [gqa]
    matrix:
      batch:
        - {label: 6-by-2, a: [6, $m, $k], b: [2, $r, $c]}
        - {label: 6-by-3, a: [6, $m, $k], b: [3, $r, $c]}
        - {label: 8-by-2, a: [8, $m, $k], b: [2, $r, $c]}
        - {label: 14-by-2, a: [14, $m, $k], b: [2, $r, $c]}
        - {label: 16-by-2, a: [16, $m, $k], b: [2, $r, $c]}
        - {label: 2x10-by-2x2, a: [2, 10, $m, $k], b: [2, 2, $r, $c]}
        - {label: 2x6-by-3, a: [2, 6, $m, $k], b: [3, $r, $c]}
        - {label: 6-by-2x2, a: [6, $m, $k], b: [2, 2, $r, $c]}
        - {label: 2x1x6-by-1x3x2, a: [2, 1, 6, $m, $k], b: [1, 3, 2, $r, $c]}
      rule: [group]
      matrices: *matrices

  - <<: *table
    name: matmul/large-batches
    about: Batches of up to 66,049 tiny matrices. Catches launches that exceed the grid's y or z limit of 65,535.
    dtype: [f16, f32]
    matrix:
      batch:
        - {rule: numpy, a: [65538, 1, 2], b: [65538, 2, 1]}
        - {rule: numpy, a: [257, 1, 1, 2], b: [257, 2, 1]}
        - {rule: group, a: [65538, 1, 2], b: [3, 2, 1]}
        - {rule: none, a: [1030, 2, 3], b: [1030, 3, 2]}
    attrs: {broadcast: $rule}

  - <<: *refused
    name: matmul/invalid-under-none
    about: With broadcast=none the batch shapes must be equal. These only broadcast, so the backend must reject the call.
    matrix:
      rule: [none]
      batch: [{a: [3, 2, 4], b: [1, 4, 5]}, {a: [1, 2, 4], b: [3, 4, 5]}, {a: [3, 2, 4], b: [4, 5]},
              {a: [2, 4], b: [3, 4, 5]}, {a: [2, 3, 2, 4], b: [1, 3, 4, 5]}]

  - <<: *refused
    name: matmul/invalid-without-groups
    about: These batch shapes are valid only with broadcast=group, which is not set, so the backend must reject the call.
    matrix: {rule: [none, numpy], batch: [{a: [6, 2, 4], b: [2, 4, 5]}, {a: [2, 4, 2, 4], b: [2, 2, 4, 5]}]}

  - <<: *refused
    name: matmul/invalid
    about: The batch shapes or K do not match under any broadcast rule, or an operand is a scalar, so the backend must reject the call.
    matrix:
      rule: [none, numpy, group]
      fault:
        - {label: does-not-divide, a: [6, 2, 4], b: [4, 4, 5]}
        - {label: a-divides-b, a: [2, 2, 4], b: [6, 4, 5]}
        - {label: group-on-an-outer-axis, a: [6, 3, 2, 4], b: [2, 3, 4, 5]}
        - {label: same-count, a: [2, 3, 2, 4], b: [3, 2, 4, 5]}
        - {label: aligned-from-the-left, a: [2, 3, 2, 4], b: [2, 4, 5]}
        - {label: 2-against-0, a: [2, 2, 4], b: [0, 4, 5]}
        - {label: k-longer-in-a, a: [3, 5], b: [4, 6]}
        - {label: k-longer-in-b, a: [3, 4], b: [5, 6]}
        - {label: k-of-1, a: [3, 1], b: [4, 6]}
        - {label: k-of-0, a: [3, 0], b: [4, 6]}
        - {label: k-of-an-empty-result, a: [0, 5], b: [4, 6]}
        - {label: k-of-vectors, a: [4], b: [5]}
        - {label: scalar-a, a: [], b: [1, 4]}
        - {label: scalar-b, a: [4, 1], b: []}

  - <<: *refused
    name: matmul/invalid-transposed
    about: K would match only without transpose_b, which is set, so the backend must reject the call.
    inputs: {a: {shape: [3, 4]}, b: {shape: [4, 5]}}
    attrs: {transpose_b: true}
