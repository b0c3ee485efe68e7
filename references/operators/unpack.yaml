---
name: unpack
released: true
about: Reads a tensor from a flat buffer in a layout; the inverse of pack
inputs:
  x: {about: the flat buffer, dtype: any}
attrs:
  layout:
    choices: [row, col, channels_last, col32, col4_4r2_8c, col32_2r_4r4, vnni4, chw32, chw4]
    about: the buffer's layout, with the smallest leading dimension
  shape: {type: ints, about: the logical shape}
formula: return unpack(x, layout, shape)
