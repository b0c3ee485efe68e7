---
name: conv_transpose
about: The gradient of conv for its input, as in PyTorch. An attribute has one value, or one for each axis
inputs:
  x: "N C *space"
  weight: {shape: "C _ *window", about: "input channels, O / groups, the window"}
  bias: {shape: O, optional: true}
attrs:
  stride: [1]
  padding: {default: [0], about: is cut from both sides of the output}
  output_padding: {default: [0], about: is added to the far side of the output}
  dilation: [1]
  groups: 1
assume: [1 <= len(space) <= 3, C > 0 and weight.size > 0 and 0 not in space]
formula: return conv_transpose(x, weight, bias, stride, padding, output_padding, groups, dilation)
