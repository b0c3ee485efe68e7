---
name: conv
about: Convolution over one to three spatial axes, as in PyTorch. An attribute has one value, or one for each axis
inputs:
  x: "N C *space"
  weight: {shape: "O Cg *window", about: "output channels, C / groups, the window"}
  bias: {shape: O, optional: true}
attrs:
  stride: [1]
  padding: {default: [0], about: zeros on both sides}
  dilation: [1]
  groups: 1
assume:
  - 3 <= x.ndim <= 5
  - C > 0 and weight.size > 0 and 0 not in space
  # PyTorch would take x for one image without a batch axis.
  - weight.ndim != x.ndim + 1
examples:
  - {N: 2, C: 6, O: 5, Cg: 6, space: [9, 12], window: [3, 2], padding: [1]}
  - {N: 2, C: 6, O: 4, Cg: 3, space: [37], window: [4], groups: 2, stride: [2]}
  - {N: 2, C: 3, O: 4, Cg: 3, space: [4, 6, 7], window: [2, 3, 2], dilation: [2]}
formula: return conv(x, weight, bias, stride, padding, dilation, groups)
