# Written by norms.py.
version: 1
cases:
  - name: outside/rms_norm/gemma
    about: The answer of GemmaRMSNorm in transformers 5.17.0.
    op: rms_norm
    dtype: f32
    inputs:
      x: {shape: [2, 4], values: [-2.375, 0.5, -0.375, -1.375, 0.75, 1.125, 0.875, 1.75]}
      weight: {shape: [4], values: [1.875, 2.125, 0.375, -2.375]}
    attrs: {eps: 0.125, weight_offset: 1}
    expect: {outputs: [{shape: [2, 4], values: [-4.70573092, 1.07682621, -0.35535264, 1.3029598, 1.73808467, 2.83383393,
           0.969800889, -1.93960178]}]}
  - name: outside/rms_norm_backward/gemma
    about: The answer of GemmaRMSNorm in transformers 5.17.0.
    op: rms_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 4], values: [-1.0, -2.375, 1.25, -1.875, -0.375, 1.625, -1.25, 1.5]}
      x: {shape: [2, 4], values: [-2.375, 0.5, -0.375, -1.375, 0.75, 1.125, 0.875, 1.75]}
      weight: {shape: [4], values: [1.875, 2.125, 0.375, -2.375]}
    attrs: {eps: 0.125, weight_offset: 1}
    expect: {outputs: [{shape: [2, 4], values: [-2.18975329, -5.07105255, 1.15160477, 1.65611482, -0.848519862, 4.12409925,
           -1.36148691, -1.61462998]}, {shape: [4], values: [1.41006923, 0.655205607, -1.20468509, 3.89269257]}]}
  - name: outside/add_rms_norm/skip
    about: The answer of SkipSimplifiedLayerNormalization in ONNX Runtime 1.24.2.
    op: add_rms_norm
    dtype: f32
    inputs:
      x: {shape: [1, 2, 4], values: [-0.875, 0.125, -1.875, 0.25, 0.75, 1.625, 2.125, -1.625]}
      residual: {shape: [1, 2, 4], values: [0.75, -2.0, 0.75, -0.875, -0.125, 1.0, -0.75, -1.25]}
      weight: {shape: [4], values: [-0.25, 1.5, -1.5, 2.25]}
    attrs: {eps: 0.125}
    expect: {outputs: [{shape: [1, 2, 4], values: [0.0262071192, -2.35864067, 1.4151845, -1.17932034, -0.0737851635, 1.85938621,
           -0.973964214, -3.05470586]}, {shape: [1, 2, 4], values: [-0.125, -1.875, -1.125, -0.625, 0.625, 2.625, 1.375,
           -2.875]}]}
  - name: outside/add_rms_norm_backward/llama
    about: The answer of LlamaRMSNorm in transformers 5.17.0.
    op: add_rms_norm_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 4], values: [1.25, 0.25, -2.25, 1.5, -0.375, 1.0, 2.0, 1.75]}
      dtotal: {shape: [2, 4], values: [-1.875, -2.125, -2.5, -0.875, -0.375, 0.75, -2.375, 1.25]}
      total: {shape: [2, 4], values: [-2.5, -1.125, -2.375, -2.125, -2.25, 0.375, 2.0, -1.75]}
      weight: {shape: [4], values: [-1.25, 0.375, 1.25, -1.0]}
    attrs: {eps: 0.125}
    expect: {outputs: [{shape: [2, 4], values: [-1.72586322, -1.68401873, -2.98143625, -0.828872263, 0.592670083, 0.842367053,
           -1.60249114, 0.818953753]}, {shape: [4], values: [-0.993850529, 0.0779594183, 4.74620342, -3.20977187]}]}
  - name: outside/activation/gelu_quick
    about: The answer of quick_gelu in transformers 5.17.0.
    op: activation
    dtype: f32
    inputs:
      x: {shape: [6], values: [2.25, -2.0, -1.875, -1.25, 2.5, -0.375]}
    attrs: {kind: gelu_quick}
    expect: {outputs: [{shape: [6], values: [2.20216775, -0.0643413737, -0.0740556195, -0.133065701, 2.46501398, -0.129615843]}]}
  - name: outside/activation_backward/gelu_quick
    about: The answer of quick_gelu in transformers 5.17.0.
    op: activation_backward
    dtype: f32
    inputs:
      dy: {shape: [6], values: [-2.25, 1.625, 0.875, 0.375, 1.5, -2.0]}
      x: {shape: [6], values: [2.25, -2.0, -1.875, -1.25, 2.5, -0.375]}
    attrs: {kind: gelu_quick}
    expect: {outputs: [{shape: [6], values: [-2.38144732, -0.119949937, -0.0713720992, -0.0359685384, 1.56707799, -0.402573735]}]}
  - name: outside/act_and_mul/silu
    about: The answer of Phi3MLP without its projections, in transformers 5.17.0.
    op: act_and_mul
    dtype: f32
    inputs:
      x: {shape: [2, 6], values: [0.75, 0.0, -1.875, -1.375, 0.0, -1.75, -2.25, 0.875, 1.125, 1.875, 0.125, 1.5]}
    attrs: {kind: silu}
    expect: {outputs: [{shape: [2, 3], values: [-0.700403035, 0.0, 0.436288893, -0.402255565, 0.0771952346, 1.27391911]}]}
  - name: outside/act_and_mul_backward/silu
    about: The answer of Phi3MLP without its projections, in transformers 5.17.0.
    op: act_and_mul_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 3], values: [-1.75, 1.125, -0.75, 1.625, 2.0, -1.25]}
      x: {shape: [2, 6], values: [0.75, 0.0, -1.875, -1.375, 0.0, -1.75, -2.25, 0.875, 1.125, 1.875, 0.125, 1.5]}
    attrs: {kind: silu}
    expect: {outputs: [{shape: [2, 6], values: [2.02750611, 0.0, -0.10919299, -0.891422033, 0.0, 0.186980963, -0.300820738,
           0.221870244, -1.80573857, -0.348621488, 1.23512375, -1.06159925]}]}
  - name: outside/act_and_mul/gelu_tanh
    about: The answer of Phi3MLP without its projections, in transformers 5.17.0.
    op: act_and_mul
    dtype: f32
    inputs:
      x: {shape: [2, 6], values: [1.875, 1.25, -1.625, -1.75, -0.5, 0.625, -0.875, -2.0, 1.0, -1.25, 0.5, -0.75]}
    attrs: {kind: gelu_tanh}
    expect: {outputs: [{shape: [2, 3], values: [-3.18149829, -0.558857083, -0.0530031398, 0.208809152, -0.0227011442,
           -0.630894005]}]}
  - name: outside/act_and_mul_backward/gelu_tanh
    about: The answer of Phi3MLP without its projections, in transformers 5.17.0.
    op: act_and_mul_backward
    dtype: f32
    inputs:
      dy: {shape: [2, 3], values: [1.125, 0.5, 0.25, -1.875, 0.875, 0.25]}
      x: {shape: [2, 6], values: [1.875, 1.25, -1.625, -1.75, -0.5, 0.625, -0.875, -2.0, 1.0, -1.25, 0.5, -0.75]}
    attrs: {kind: gelu_tanh}
    expect: {outputs: [{shape: [2, 6], values: [-2.16441965, -0.280623168, -0.0189866461, 2.04524899, 0.558857083, -0.0212012567,
           -0.109963834, -0.0376684144, -0.203055769, 0.313213736, -0.0397270024, 0.210298002]}]}
