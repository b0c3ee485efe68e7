// The sizes of layouts. Offsets within the tiled ones are device code, in addressing.h and moves.cu.
#pragma once

#include <cstdint>
#include <string_view>

#include "device_impls/kernels/engine/tensor.h"

namespace conform::kernels {

Layout parse_layout(std::string_view name);
const char* name_of(Layout layout);

inline bool is_tiled(Layout layout) { return layout > Layout::kStrided; }

// Invalid unless a tensor of this shape can have the layout.
void check_layout_fits(Layout layout, const Shape& shape);

// 0 for a layout that has no leading dimension.
int64_t smallest_ld(Layout layout, const Shape& shape);

// In 128x4, which has no leading dimension of its own: the elements from one row of tiles to the next.
int64_t scale_tiles_ld(const Shape& shape);

// The elements in the tensor's buffer, padding included.
int64_t physical_size(const TensorType& type);

// The tensor whose buffer is at `data`.
Tensor placed_at(const TensorType& type, void* data);

}  // namespace conform::kernels
