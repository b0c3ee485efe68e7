version: 1
define:
  - &floats [bf16, f16, f32]
  - &picks
    - {label: rows, x: [$n, $width], picked: [$count, $width], dim: 0}
    - {label: columns, x: [$width, $n], picked: [$width, $count], dim: 1}
    - {label: vector, x: [$n], picked: [$count], dim: 0}
    - {label: middle, x: [2, $n, $width], picked: [2, $count, $width], dim: -2}
    - {label: narrower, x: [3, $n, $width], picked: [2, $count, 1], dim: 1}
  - &picking {sizes: {n: 64, count: 32, width: 64}, options: {axis: *picks, index: [s64, s32]}}
  - &index {shape: $picked, dtype: $index, fill: {range: [0, $n]}}
cases:
  - name: embedding/typical
    about: Rows that are whole numbers of vectors.
    op: embedding
    dtype: *floats
    vary:
      sizes: {T: 32, V: 64, D: 128}
      options: {index: [s64, s32], rank: [{label: 1, shape: [$T]}, {label: 2, shape: [2, $T]}]}
    inputs: {indices: {shape: $shape, dtype: $index}, weight: {shape: [$V, $D]}}

  - name: gather/typical
    about: Slices that are whole numbers of vectors.
    op: gather
    dtype: *floats
    vary: *picking
    inputs: {x: {shape: $x}, index: *index}
    attrs: {dim: $dim}

  # In 16 bits, how it sums is a convention.
  - name: scatter_add/typical
    about: Slices that are whole numbers of vectors.
    op: scatter_add
    dtype: f32
    vary: *picking
    inputs: {x: {shape: $x}, index: *index, src: {shape: $picked}}
    attrs: {dim: $dim}

  - name: moe_gate/typical
    about: A router over a power of two of experts.
    op: moe_gate
    tags: [moe]
    dtype: *floats
    vary:
      sizes: {T: 32, E: 64, k: "min(wanted, E)"}
      options:
        wanted: [8, 1, 2, 6, 10, 33]
        scoring: [softmax, sigmoid]
        renormalize: [false, true]
        bias: [{label: none, bias: null}, {label: given, bias: {shape: [$E]}}, {label: f32, bias: {shape: [$E], dtype: f32}}]
    inputs: {logits: {shape: [$T, $E]}, bias: $bias}
    attrs: {k: $k, scoring: $scoring, renormalize: $renormalize}

  - name: moe/typical
    about: Experts whose sizes fill whole tiles.
    op: moe
    tags: [moe]
    dtype: *floats
    vary:
      sizes: {E: 4, T: 16, D: 64, F: 32, F2: 2 * F}
      options: {k: [2, 1, 6, 8], index: [s32, s64]}
      # These overflow f16 between the steps, where a fused kernel need not.
      skip: ["dtype=f16,x=large", "dtype=f16,x=negative"]
    inputs:
      x: {shape: [$T, $D]}
      w_up: {shape: [$E, $F2, $D], fill: {normal: [0, 0.1]}}
      w_down: {shape: [$E, $D, $F], fill: {normal: [0, 0.1]}}
      weights: {shape: [$T, $k], dtype: f32, fill: {uniform: [0, 1]}}
      ids: {shape: [$T, $k], dtype: $index}

inconclusive:
  - moe/typical@dtype=f32,E=1,T=1,D=1,F=8388736
  - moe_gate/typical@dtype=bf16,T=288,logits=small
  - moe_gate/typical@dtype=f16,T=4,E=8388736
  - moe_gate/typical@dtype=f16,logits=small
  - scatter_add/typical@n=1,count=8388736,width=2
