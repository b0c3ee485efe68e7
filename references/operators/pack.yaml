---
name: pack
released: true
about: Stores x in a layout as a flat buffer, and pads partial tiles with zeros
inputs:
  x: {about: the logical tensor, dtype: any}
attrs:
  layout:
    choices: [row, col, channels_last, col32, col4_4r2_8c, col32_2r_4r4, vnni4, chw32, chw4]
    about: the buffer's layout, with the smallest leading dimension
formula: return pack(x, layout)
