---
name: reorder
released: true
about: Copies x into another memory layout
inputs:
  x: {about: the tensor, dtype: any}
attrs:
  layout:
    choices: [row, col, channels_last, col32, col4_4r2_8c, col32_2r_4r4, vnni4, chw32, chw4]
    about: the output's layout, with the smallest leading dimension
formula: return with_layout(x, layout)
