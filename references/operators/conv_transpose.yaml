---
name: conv_transpose
about: The gradient of conv for its input, as in PyTorch. An attribute has one value, or one for each axis
inputs:
  x: "N C *space"
  weight: {shape: "C Og *window", about: "input channels, O / groups, the window"}
  bias: {shape: O, optional: true}
attrs:
  stride: [1]
  padding: {default: [0], about: is cut from both sides of the output}
  output_padding: {default: [0], about: is added to the far side of the output}
  dilation: [1]
  groups: 1
assume:
  - 3 <= x.ndim <= 5
  - C > 0 and weight.size > 0 and 0 not in space
  # PyTorch would take x for one image without a batch axis.
  - weight.ndim != x.ndim + 1
  # PyTorch returns or refuses an empty image, depending on the kernel that it picks.
  - 0 not in conv_transpose(x, weight, None, stride, padding, output_padding, groups, dilation).shape[2:]
examples:
  - {N: 2, C: 6, O: 5, Og: 5, space: [5, 7], window: [3, 2], stride: [2], padding: [1], output_padding: [1]}
  - {N: 2, C: 6, O: 4, Og: 2, space: [19], window: [4], groups: 2, stride: [3]}
  - {N: 2, C: 3, O: 4, Og: 4, space: [3, 4, 5], window: [2, 3, 2], dilation: [2]}
formula: return conv_transpose(x, weight, bias, stride, padding, output_padding, groups, dilation)
