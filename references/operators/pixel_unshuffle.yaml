---
name: pixel_unshuffle
released: true
about: Moves r x r blocks of pixels into channels, from (..., C, H*r, W*r) to (..., C*r*r, H, W)
inputs:
  x: {shape: "*batch C H W", about: images, dtype: any}
attrs:
  factor: {type: int, about: "r, the side of a block of pixels"}
  order:
    default: crd
    choices: [crd, dcr]
    about: crd orders the channels by (channel, block row, block column), as in PyTorch; dcr by (block row, block column, channel), as in ONNX
require:
  - {that: factor >= 1, else: "the factor must be at least 1, but is {factor}"}
  - {that: factor <= 3037000499, else: "the square of the factor {factor} overflows 64 bits"}
  - that: H % factor == 0 and W % factor == 0
    else: "the height ({H}) and the width ({W}) must both be multiples of the factor ({factor})"
formula: |
  r, h, w = factor, H // factor, W // factor
  axes = (0, 1, 3, 5, 2, 4) if order == "crd" else (0, 3, 5, 1, 2, 4)
  y = x if x.size == 0 else x.reshape(prod(batch), C, h, r, w, r).transpose(axes)
  return reshape(y, (*batch, C * r * r, h, w))
