# Activations and losses in f64. Its exponential overflows at 710, and its vector code is apart from f32's.
version: 1
define:
  - &f64
    about: f64, near zero and past the range of its exponential. Catches a constant or a function in f32, and NaN from an overflow.
    dtype: f64
  - &gradient {<<: *f64, tags: [training]}
  # Nothing is between 20 and 40, where PyTorch's softplus returns x by design and f64 can tell.
  - &x
    shape: [4, 134]
    fill: {normal: [0, 2]}
    overwrite: [{at: [1], fill: {uniform: [-40, 20]}}, {at: [2], fill: {uniform: [40, 1000]}}, {at: [3], fill: {uniform: [-1000, -40]}}]
  - &kinds {matrix: {kind: [relu, silu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus]}, attrs: {kind: $kind}}
  - &axes {matrix: {dim: [0, 1]}, attrs: {dim: $dim}}
  - &smoothing {matrix: {smoothing: [null, 0.1]}, attrs: {smoothing: $smoothing}}
  - &target {shape: [4], dtype: s64, fill: {range: [0, 134]}, overwrite: {at: [1], fill: {constant: -100}}}
cases:
  - {<<: [*f64, *kinds], name: activation/f64, op: activation, inputs: {x: *x}}
  - {<<: [*f64, *kinds], name: act_and_mul/f64, op: act_and_mul, inputs: {x: *x}}
  - {<<: [*f64, *axes], name: log_softmax/f64, op: log_softmax, inputs: {x: *x}}
  - {<<: [*gradient, *smoothing], name: cross_entropy/f64, op: cross_entropy, inputs: {logits: *x, target: *target}}
  - {<<: [*gradient, *kinds], name: activation_backward/f64, op: activation_backward, inputs: {dy: {shape: [4, 134]}, x: *x}}
  - {<<: [*gradient, *kinds], name: act_and_mul_backward/f64, op: act_and_mul_backward, inputs: {dy: {shape: [4, 67]}, x: *x}}
  - {<<: [*gradient, *axes], name: softmax_backward/f64, op: softmax_backward, inputs: {dy: *x, y: {shape: [4, 134], fill: {uniform: [0, 0.1]}}}}
  - <<: [*gradient, *smoothing]
    name: cross_entropy_backward/f64
    op: cross_entropy_backward
    inputs: {dloss: {shape: [4], dtype: f32}, logits: *x, target: *target}
