# Each kind of input to matmul against every other, for bugs that need two conditions at once.
version: 1
define:
  - &crossed {op: matmul, dtype: [f16, bf16, f32], cross: pairwise, attrs: {broadcast: $rule, transpose_b: $transpose}}
  - &sizes [{m: 1, n: 261, k: 67}, {m: 1, n: 8, k: 1032}, {m: 261, n: 1, k: 67}, {m: 4, n: 1030, k: 5},
            {m: 1030, n: 4, k: 5}, {m: 7, n: 9, k: 2051}, {m: 64, n: 64, k: 64}, {m: 130, n: 99, k: 9},
            {m: 70, n: 67, k: 1}, {m: 18, n: 33, k: 129}]
  # A matrix of b is r x c.
  - &forms [{label: kn, r: $k, c: $n, transpose: false}, {label: nk, r: $n, c: $k, transpose: true}]
  - &batches
    - {label: none, a: [$m, $k], b: [$r, $c], rule: none}
    - {label: equal, a: [2, $m, $k], b: [2, $r, $c], rule: numpy}
    - {label: shared-a, a: [1, $m, $k], b: [2, $r, $c], rule: group}
    - {label: shared-b, a: [2, $m, $k], b: [$r, $c], rule: numpy}
    - {label: grouped, a: [6, $m, $k], b: [2, $r, $c], rule: group}
  - &plain {va: null, vb: null, oa: 0, ob: 0}
cases:
  - <<: *crossed
    name: matmul/crossed-sizes
    about: Small, skinny and deep products combined with batch shapes and value ranges, to find bugs that need two conditions at once.
    tier: smoke
    matrix:
      size: *sizes
      batch: *batches
      form: *forms
      values:
        - {label: normal, of_a: normal, of_b: normal}
        - {label: integers, of_a: {exact: 20}, of_b: {exact: 20}}
        - {label: same-sign, of_a: {uniform: [0.5, 1]}, of_b: {uniform: [0, 1]}}
        - {label: far-apart, of_a: {normal: [0, 1000]}, of_b: {normal: [0, 3e-5]}}
    inputs: {a: {shape: $a, fill: $of_a}, b: {shape: $b, fill: $of_b}}

  - <<: *crossed
    name: matmul/crossed-views
    about: Strided or misaligned a and b combined with small, skinny and deep products, to find size-specific paths that ignore strides.
    tags: [strided]
    matrix:
      size: *sizes
      strided:
        - {<<: *plain, label: a-offset, oa: 1}
        - {<<: *plain, label: a-transposed, va: transposed}
        - {<<: *plain, label: a-padded, va: padded}
        - {<<: *plain, label: a-repeated, va: broadcast_first}
        - {<<: *plain, label: b-offset, ob: 1}
        - {<<: *plain, label: b-transposed, vb: transposed}
        - {<<: *plain, label: b-pitched, vb: pitched}
        - {<<: *plain, label: b-repeated, vb: broadcast_first}
      batch: *batches
      form: *forms
      fill: [normal, {exact: 3}]
    inputs:
      a: {shape: $a, view: $va, offset: $oa, fill: $fill}
      b: {shape: $b, view: $vb, offset: $ob, fill: $fill}
