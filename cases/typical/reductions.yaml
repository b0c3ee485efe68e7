version: 1
define:
  - &floats [bf16, f16, f32]
  - &rows {rows: 16, n: 256}
  - &axes
    - {label: last, shape: [$rows, $n], dim: -1}
    - {label: last-of-4, shape: [2, 3, $rows, $n], dim: 3}
    - {label: only, shape: [$n], dim: 0}
    - {label: first, shape: [$n, $rows], dim: 0}
    - {label: middle, shape: [2, $n, $rows], dim: 1}
    - {label: channels, shape: [2, $n, 2, $rows], dim: -3}
    - {label: third-of-6, shape: [2, 1, $n, 2, 1, $rows], dim: 2}
  - &lines
    about: Lines whose length is a whole number of vectors.
    dtype: *floats
    vary: {sizes: *rows, options: {axis: *axes}, masked: x, skip: "x=masked*,n=1"}
    inputs: {x: {shape: $shape}}
    attrs: {dim: $dim}
  - &reduction
    <<: *lines
    vary:
      sizes: *rows
      options:
        axes:
          - {label: last, shape: [$rows, $n], dim: [-1]}
          - {label: last-of-3, shape: [3, $rows, $n], dim: [2]}
          - {label: first, shape: [$n, $rows], dim: [0]}
          - {label: middle, shape: [2, $n, $rows], dim: [1]}
          - {label: outer, shape: [$rows, 3, $n], dim: [0, 2]}
          - {label: space, shape: [2, 3, $rows, $n], dim: [2, 3]}
          - {label: all-but-channels, shape: [2, $rows, 2, $n], dim: [0, 2, 3]}
          - {label: all, dim: null}
          - {label: unsorted, shape: [2, $rows, 2, $n], dim: [-1, 1]}
          - {label: alternate-of-7, shape: [2, 1, 2, $rows, 1, 2, $n], dim: [0, 3, 5]}
        keepdim: [false, true]
    attrs: {dim: $dim, keepdim: $keepdim}
  - &loss
    about: Logits whose rows are a whole number of vectors.
    tags: [training]
    dtype: *floats
    vary:
      sizes: {T: 16, V: 256}
      options: {smoothing: [0, 0.1], ignore: [-100, 0], index: [s64, s32]}
    attrs: {smoothing: $smoothing, ignore_index: $ignore}
cases:
  - {<<: *lines, name: softmax/typical, op: softmax}
  - {<<: *lines, name: log_softmax/typical, op: log_softmax}
  - {<<: *lines, name: argmax/typical, op: argmax}
  - {<<: *lines, name: cumsum/typical, op: cumsum, vary: {sizes: *rows, options: {axis: *axes}}}
  - <<: *lines
    name: softmax_backward/typical
    op: softmax_backward
    vary: {sizes: *rows, options: {axis: *axes}}
    inputs: {dy: {shape: $shape}, y: {shape: $shape, fill: {uniform: [0, 0.1]}}}
  - {<<: *reduction, name: sum/typical, op: sum}
  - {<<: *reduction, name: mean/typical, op: mean}
  - {<<: *reduction, name: max/typical, op: max}

  - <<: *loss
    name: cross_entropy/typical
    op: cross_entropy
    inputs: {logits: {shape: [$T, $V]}, target: {shape: [$T], dtype: $index}}

  - <<: *loss
    name: cross_entropy_backward/typical
    op: cross_entropy_backward
    inputs: {dloss: {shape: [$T], dtype: f32}, logits: {shape: [$T, $V]}, target: {shape: [$T], dtype: $index}}

  - name: topk/typical
    about: The largest of rows whose length is a whole number of vectors.
    op: topk
    dtype: *floats
    vary:
      sizes: {rows: 4, n: 256, k: "min(wanted, n)"}
      options: {wanted: [8, 1, 2, 17, 50, 129, 256, 1025, 2048]}
      masked: x
    inputs: {x: {shape: [$rows, $n]}}
    attrs: {k: $k}

inconclusive:
  - mean/typical@dtype=f16,rows=4,n=8388736
  - softmax/typical@dtype=bf16,rows=2,n=8388736
  - softmax_backward/typical@dtype=bf16,rows=1,n=151936
  - softmax_backward/typical@dtype=bf16,rows=2,n=65600,y=padded
  - softmax_backward/typical@dtype=f16,rows=1,n=1048640
  - softmax_backward/typical@dtype=f32,rows=1,n=8388736
  - sum/typical@dtype=f16,rows=4,n=8388736
