# matmul on strided and misaligned operands.
version: 1
define:
  - &matrix
    place:
      - {view: contiguous, offset: 1}
      - {view: contiguous, offset: 2}
      - {view: contiguous, offset: 4}
      - {view: transposed, offset: 0}
      - {view: transposed, offset: 1}
      - {view: interleaved, offset: 0}
      - {view: reversed, offset: 0}
      - {view: padded, offset: 0}
      - {view: pitched, offset: 0}
      - {view: gapped, offset: 8}
      - {view: stepped, offset: 0}
      - {view: broadcast_first, offset: 0}
      - {view: broadcast_last, offset: 0}
      - {view: unit_zero, offset: 0}
      - {view: unit_odd, offset: 0}
    size: &sizes [{m: 1, n: 24, k: 32}, {m: 19, n: 1, k: 21}, {m: 5, n: 7, k: 1}, {m: 16, n: 16, k: 16},
                  {m: 35, n: 33, k: 37}, {m: 3, n: 4, k: 264}]
    # A matrix of b is r x c.
    form: &forms [{label: kn, r: $k, c: $n, transpose: false}, {label: nk, r: $n, c: $k, transpose: true}]
    batch: &batches
      - {label: none, a: [$m, $k], b: [$r, $c], rule: numpy}
      - {label: equal, a: [3, $m, $k], b: [3, $r, $c], rule: none}
      - {label: shared-b, a: [2, 2, $m, $k], b: [$r, $c], rule: numpy}
      - {label: crossed, a: [2, 1, $m, $k], b: [1, 2, $r, $c], rule: numpy}
      - {label: grouped, a: [1, 6, $m, $k], b: [1, 2, $r, $c], rule: group}
  - &strided
    op: matmul
    tags: [strided]
    dtype: [f16, bf16, f32]
    cross: pairwise
    matrix: *matrix
    attrs: {broadcast: $rule, transpose_b: $transpose}
cases:
  - <<: *strided
    name: matmul/view-of-a
    about: a is strided or misaligned, and b is contiguous. Catches a kernel that ignores the strides or offset of a.
    inputs: {a: {shape: $a, view: $view, offset: $offset}, b: {shape: $b}}

  - <<: *strided
    name: matmul/view-of-b
    about: b is strided or misaligned, and a is contiguous. Catches a kernel that ignores the strides or offset of b.
    tier: smoke
    inputs: {a: {shape: $a}, b: {shape: $b, view: $view, offset: $offset}}

  - <<: *strided
    name: matmul/views-of-both
    about: Both a and b are strided. Catches one operand read with the other's strides, and paths that allow only one strided operand.
    matrix:
      a_view: &views [transposed, interleaved, padded, pitched, stepped, broadcast_first]
      b_view: *views
      offset: [0, 1]
      size: *sizes
      form: *forms
      batch: *batches
    inputs: {a: {shape: $a, view: $a_view, offset: $offset}, b: {shape: $b, view: $b_view, offset: $offset}}

  - <<: *strided
    name: matmul/views-of-large-tiles
    about: Strided or misaligned operands with M and N of 128 or more. Catches large-tile paths that assume dense, aligned inputs.
    matrix:
      a_place: [{label: plain, av: null, ao: 0}, {label: offset, av: null, ao: 1},
                {label: transposed, av: transposed, ao: 0}, {label: padded, av: padded, ao: 0}]
      b_place: [{label: plain, bv: null, bo: 0}, {label: offset, bv: null, bo: 1},
                {label: transposed, bv: transposed, bo: 0}, {label: padded, bv: padded, bo: 0}]
      size: [{m: 128, n: 128, k: 32}, {m: 131, n: 130, k: 35}]
      form: *forms
    inputs: {a: {shape: [$m, $k], view: $av, offset: $ao}, b: {shape: [$r, $c], view: $bv, offset: $bo}}
    attrs: {transpose_b: $transpose}

  - name: matmul/distant-lines
    about: An operand has two aligned rows or columns, far apart in memory. A kernel that loads a whole tile past them hits unmapped memory.
    tags: [strided]
    op: matmul
    dtype: [f16, f32]
    matrix:
      n: [32, 128]
      far:
        - {label: rows-of-a, a: &rows {shape: [2, $n], strides: [16777216, 1]}, b: {shape: [$n, $n]}}
        - {label: columns-of-a, a: &columns {shape: [$n, 2], strides: [1, 16777216]}, b: {shape: [2, $n]}}
        - {label: rows-of-b, a: {shape: [$n, 2]}, b: *rows}
        - {label: columns-of-b, a: {shape: [$n, $n]}, b: *columns}
    inputs: {a: $a, b: $b}
