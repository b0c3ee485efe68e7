# bf16 counts exactly to 256 and f16 to 2,048. Each table has more than 65,536 elements, in many rows or in long ones.
version: 1
define:
  - &tables
    about: Large indices and offsets in each dtype. Catches one that is held in the data's dtype, or in an integer of its width.
    dtype: [f32, f16, bf16]
    cross: pairwise
    matrix: {table: [{v: 70001, d: 1}, {v: 2200, d: 32}], index: [s64, s32]}
  - &table {shape: [$v, $d], fill: {exact: 100}}
  - &last {at: [-1], fill: {constant: 2199}}
  - &index {shape: [64, $d], dtype: $index, fill: {range: [0, $v]}, overwrite: *last}
  - &both
    about: Thousands of rows of over 1,024 elements. Catches a grid that is capped, and suffices only while one of the two is small.
    tier: huge
    dtype: f16
  - &rows {shape: [4099, 1032], dtype: s64, fill: {range: [0, 9]}, view: broadcast_last}
cases:
  - <<: *tables
    name: embedding/large-indices
    op: embedding
    inputs: {indices: {<<: *index, shape: [64]}, weight: *table}
  - {<<: *tables, name: gather/large-indices, op: gather, inputs: {x: *table, index: *index}}
  - {<<: *tables, name: scatter_add/large-indices, op: scatter_add, inputs: {x: *table, index: *index, src: {shape: [64, $d], fill: {exact: 9}}}}

  - name: grouped_gemm/large-indices
    about: Groups that start at odd rows past 2,048. Catches a start that is held in the data's dtype.
    op: grouped_gemm
    tags: [moe]
    dtype: [f16, bf16]
    inputs: {a: {shape: [2100, 8]}, b: {shape: [4, 8, 8]}, starts: {shape: [5], dtype: s32, values: [0, 257, 2049, 2051, 2100]}}

  - <<: *both
    name: embedding/many-wide-rows
    op: embedding
    inputs: {indices: {shape: [4099], dtype: s64, fill: {range: [0, 9]}}, weight: {shape: [9, 1032]}}
  - {<<: *both, name: gather/many-wide-rows, op: gather, inputs: {x: {shape: [9, 1032]}, index: *rows}}
  - <<: *both
    name: scatter_add/many-wide-rows
    tags: [model]
    op: scatter_add
    dtype: f32
    inputs: {x: {shape: [9, 1032], fill: exact}, index: *rows, src: {shape: [4099, 1032], fill: exact}}
