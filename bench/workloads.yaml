# Model-sized problems, each also at ten times the size. peer.py has the same seven for PyTorch.
version: 1
cases:
  - name: weight_norm_first
    op: weight_norm
    dtype: f16
    matrix: {size: [{label: 1x, rows: 4096}, {label: 10x, rows: 40960}]}
    inputs: {v: {shape: [$rows, 4096]}, g: {shape: [$rows, 1]}}

  - name: weight_norm_last
    op: weight_norm
    dtype: f32
    # It grows by more norms, since longer ones would be inconclusive.
    matrix: {size: [{label: 1x, norms: 3}, {label: 10x, norms: 30}]}
    inputs: {v: {shape: [200, 40999, $norms]}, g: {shape: [1, 1, $norms]}}
    attrs: {dim: 2}

  - name: pixel_shuffle
    op: pixel_shuffle
    dtype: f16
    matrix: &batches {size: [{label: 1x, batch: 8}, {label: 10x, batch: 80}]}
    inputs: {x: {shape: [$batch, 144, 128, 128]}}
    attrs: {factor: 3}

  - name: split_cat
    dtype: f16
    matrix: {size: [{label: 1x, rows: 32768}, {label: 10x, rows: 327680}]}
    inputs: {x: {shape: [$rows, 512]}}
    graph:
      - {name: split, op: split, inputs: [x], outputs: [left, right], attrs: {dim: 1, sizes: [139, 373]}}
      - {name: cat, op: cat, inputs: [right, left], outputs: [swapped], attrs: {dim: 1}}
    outputs: [swapped]

  - name: attention
    op: attention
    dtype: f16
    matrix: {size: [{label: 1x, batch: 1}, {label: 10x, batch: 10}]}
    inputs:
      q: {shape: [$batch, 32, 1024, 128]}
      k: &keys {shape: [$batch, 8, 1024, 128]}
      v: *keys
    attrs: {causal: top_left}

  - name: matmul
    op: matmul
    dtype: f16
    matrix: *batches
    inputs: {a: {shape: [$batch, 4, 512, 512]}, b: {shape: [$batch, 1, 512, 512]}}

  - name: int8_gemm
    op: int8_gemm
    dtype: s8
    matrix: {size: [{label: 1x, m: 2048}, {label: 10x, m: 20480}]}
    inputs: {a: {shape: [$m, 4096]}, b: {shape: [4096, 4096]}}

  - name: int8_gemm_tiled
    op: int8_gemm
    dtype: s8
    matrix: {b: [col4_4r2_8c, col32_2r_4r4, vnni4]}
    inputs: {a: {shape: [2048, 4096], layout: col32}, b: {shape: [4096, 4096], layout: $b}}
    attrs: {out_layout: col32}
