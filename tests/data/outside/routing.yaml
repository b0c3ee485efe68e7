# Written by routing.py.
version: 1
cases:
  - name: outside/moe_gate/softmax
    about: The answer of Qwen3MoeTopKRouter in transformers 5.17.0.
    op: moe_gate
    dtype: f32
    inputs:
      logits: {shape: [3, 6], values: [-0.125, -0.625, -0.25, -0.75, -0.5, 0.0, 0.5, -0.875, 0.75, -1.0, -1.125, 0.25, 0.375, 1.0,
           0.875, -0.375, 0.625, 0.125]}
    attrs: {k: 3, renormalize: false}
    expect: {outputs: [{shape: [3, 3], values: [0.233893156, 0.206409991, 0.182156175, 0.34371677, 0.267686903, 0.208474755,
           0.264918268, 0.233789548, 0.182075486]}, {shape: [3, 3], values: [5, 0, 2, 2, 0, 5, 1, 2, 4]}]}
  - name: outside/moe_gate/renormalized
    about: The answer of Qwen3MoeTopKRouter in transformers 5.17.0.
    op: moe_gate
    dtype: f32
    inputs:
      logits: {shape: [3, 6], values: [-1.125, 1.0, -0.75, 0.625, 0.5, -0.875, -0.125, -0.375, 0.0, 0.875, 0.25, 0.375, 0.125,
           -0.5, -0.625, -1.0, -0.25, 0.75]}
    attrs: {k: 3, renormalize: true}
    expect: {outputs: [{shape: [3, 3], values: [0.435954005, 0.299626529, 0.264419466, 0.466898739, 0.283188403, 0.249912903,
           0.52544719, 0.281251639, 0.193301216]}, {shape: [3, 3], values: [1, 3, 4, 3, 5, 4, 5, 0, 4]}]}
  - name: outside/moe_gate/sigmoid-and-bias
    about: The answer of DeepseekV3TopkRouter in transformers 5.17.0.
    op: moe_gate
    dtype: f32
    inputs:
      logits: {shape: [3, 6], values: [-1.0, -0.5, 0.875, 1.0, -1.125, -0.75, -0.125, -0.625, 0.625, -0.875, 0.5, 0.75, 0.125,
           0.375, 0.0, -0.375, 0.25, -0.25]}
      bias: {shape: [6], values: [0.25, 0.125, 0.0, -0.375, -0.25, -0.125]}
    attrs: {k: 2, scoring: sigmoid}
    expect: {outputs: [{shape: [3, 2], values: [0.705785036, 0.268941432, 0.468790621, 0.651354909, 0.531209409, 0.592666626]},
           {shape: [3, 2], values: [2, 0, 0, 2, 0, 1]}]}
  - name: outside/moe/two-of-three
    about: The answer of MixtralExperts in transformers 5.17.0.
    op: moe
    dtype: f32
    inputs:
      x: {shape: [3, 3], values: [0.125, -0.125, 0.0, 0.5, -0.375, 0.375, 0.25, -0.5, -0.25]}
      w_up: {shape: [3, 4, 3], values: [-1.75, -1.25, -1.625, -1.5, -0.75, 0.75, -0.125, 2.125, -2.25, 1.25, -0.5, 0.0, -1.375,
           0.5, 1.125, 0.375, 0.125, -1.0, 0.875, 1.875, 1.0, 1.625, -0.875, 1.375, 2.0, -2.125, 1.75, -2.0, -0.375, -0.25,
           -1.875, -1.125, 1.5, 0.25, -0.625, 0.625]}
      w_down: {shape: [3, 3, 2], values: [-0.125, 0.375, -0.375, 0.625, 0.5, -1.125, 1.0, 0.25, -1.0, -0.25, 0.125, 0.75, -0.625,
           -0.5, -0.875, 0.0, -0.75, 0.875]}
      weights: {shape: [3, 2], values: [0.25, 0.125, 0.625, 0.375, 0.5, 0.75]}
      ids: {shape: [3, 2], values: [2, 0, 1, 2, 0, 1], dtype: s32}
    attrs: {}
    expect: {outputs: [{shape: [3, 3], values: [0.00538601025, 0.00545817058, 0.00539756969, -0.0341170015, 0.00408419984,
           -0.163321261, 0.205807334, -0.178907884, 0.0445452032]}]}
  - name: outside/grouped_gemm/empty-group
    about: The answer of grouped_mm in PyTorch 2.10.0.
    op: grouped_gemm
    dtype: f32
    inputs:
      a: {shape: [5, 4], values: [-0.875, 0.5, -0.125, 0.0, -0.75, -1.0, 0.125, 0.875, 0.625, -0.375, -0.5, 1.0, -1.25, 0.375,
           -0.25, -1.125, 0.75, -0.625, 0.25, 1.125]}
      b: {shape: [3, 2, 4], values: [1.125, 1.375, 0.5, -0.375, -0.875, -0.75, -1.125, -1.25, 0.625, 0.125, 0.25, 1.0, 0.75,
           0.375, 0.0, -0.625, -1.375, 0.875, -0.125, 1.25, -0.5, -1.0, -1.5, -0.25]}
      starts: {shape: [4], values: [0, 2, 2, 5], dtype: s32}
    attrs: {}
    expect: {outputs: [{shape: [5, 2], values: [-0.359375, 0.53125, -2.484375, 0.171875, 0.125, 0.5625, 0.671875, 0.90625,
           -0.203125, -0.40625]}]}
  - name: outside/avg_pool/corners
    about: The answer of AveragePool of opset 19 in ONNX Runtime 1.24.2.
    op: avg_pool
    dtype: f32
    inputs:
      x: {shape: [1, 1, 4, 4], values: [0.75, 0.875, 0.125, 0.625, 0.25, -0.5, -0.25, -0.375, -0.125, -1.0, 0.0, 0.5, -0.75,
           0.375, -0.625, -0.875]}
    attrs: {kernel_size: [3], stride: [2], padding: [1], ceil_mode: true}
    expect: {outputs: [{shape: [1, 1, 3, 3], values: [0.152777776, 0.055555556, 0.0416666679, -0.194444448, -0.305555552, -0.125,
           -0.0625, -0.1875, -0.21875]}]}
