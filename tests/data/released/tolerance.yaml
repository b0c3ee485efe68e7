version: 1
f16: {accumulator: f16, ulps: 1}
bf16: {atol: 1e-2, rtol: 1e-2}
operators:
  matmul:
    f32: {intermediate: tf32}
