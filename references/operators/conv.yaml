---
name: conv
about: Convolution over one to three spatial axes, as in PyTorch. An attribute has one value, or one for each axis
inputs:
  x: "N C *space"
  weight: {shape: "O _ *window", about: "output channels, C / groups, the window"}
  bias: {shape: O, optional: true}
attrs:
  stride: [1]
  padding: {default: [0], about: zeros on both sides}
  dilation: [1]
  groups: 1
assume: [1 <= len(space) <= 3, C > 0 and O > 0 and 0 not in space]
formula: return conv(x, weight, bias, stride, padding, dilation, groups)
