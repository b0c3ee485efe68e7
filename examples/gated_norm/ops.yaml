# An operator of your own. The file has no cases, so conform derives them:
#   conform run ops.yaml --backend python:backend.py
version: 1
operators:
  - name: gated_norm
    about: RMSNorm of x, gated by z.
    inputs:
      x: "*rows n"
      z: "*rows n"
      weight: {shape: "n", optional: true}
    attrs: {eps: 1.0e-6}
    require: [eps >= 0]
    formula: |
      y = x * rsqrt(mean(x * x, axis=-1, keepdims=True) + eps)
      y = y if weight is None else y * weight
      return y * z * sigmoid(z)
