---
name: max_pool
about: The largest element of each window, over one to three spatial axes, as in PyTorch
inputs:
  x: "N C *space"
attrs:
  kernel_size: {type: ints}
  stride: {type: ints, optional: true, about: kernel_size by default}
  padding: {default: [0], about: minus infinity on both sides}
  dilation: [1]
  ceil_mode: {default: false, about: keeps a last window that hangs over the end}
assume: [3 <= x.ndim <= 5, C > 0 and 0 not in space, stride != ()]
examples:
  - {space: [9, 12], kernel_size: [3]}
  - {space: [37], kernel_size: [2]}
formula: return max_pool(x, kernel_size, stride, padding, dilation, ceil_mode)
