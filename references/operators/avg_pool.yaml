---
name: avg_pool
about: The mean of each window, over one to three spatial axes, as in PyTorch
inputs:
  x: "N C *space"
attrs:
  kernel_size: {type: ints}
  stride: {type: ints, optional: true, about: kernel_size by default}
  padding: {default: [0], about: zeros on both sides}
  ceil_mode: {default: false, about: keeps a last window that hangs over the end}
  count_include_pad: {default: true, about: the padding counts in the divisor}
assume:
  - 3 <= x.ndim <= 5
  - C > 0 and 0 not in space
  - stride != ()
  # Over three axes, PyTorch refuses a window that fits only with the padding.
  - len(space) < 3 or fits(kernel_size, space) or max(kernel_size) <= min(space)
examples:
  - {space: [9, 12], kernel_size: [3]}
  - {space: [37], kernel_size: [2]}
formula: return avg_pool(x, kernel_size, stride, padding, ceil_mode, count_include_pad)
