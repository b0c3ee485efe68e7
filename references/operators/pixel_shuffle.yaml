---
name: pixel_shuffle
released: true
about: Moves channels into r x r blocks of pixels, from (..., C*r*r, H, W) to (..., C, H*r, W*r)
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
  - that: C % factor**2 == 0
    else: "the number of channels ({C}) is not a multiple of the factor squared ({factor**2})"
formula: |
  r, c = factor, C // factor**2
  shape = (*batch, c, H * r, W * r)
  n = prod(batch)
  y = x if x.size == 0 else (x.reshape(n, c, r, r, H, W).transpose(0, 1, 4, 2, 5, 3) if order == "crd"
                             else x.reshape(n, r, r, c, H, W).transpose(0, 3, 4, 1, 5, 2))
  return reshape(y, shape)
