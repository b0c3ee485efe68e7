#include "device_impls/kernels/engine/layouts.h"

#include <algorithm>
#include <array>
#include <string>

#include "device_impls/kernels/engine/refusal.h"

namespace conform::kernels {
namespace {

struct LayoutFacts {
  const char* name;
  size_t rank;             // 0 for any.
  int64_t tile_rows = 1;   // Rows are padded to a multiple of this.
  int64_t tile_width = 1;  // Likewise columns, or channels: axis 1 either way.
};

// In the order of Layout.
constexpr std::array<LayoutFacts, 11> kLayouts{{{"row", 0},
                                                {"col", 2},
                                                {"channels_last", 4},
                                                {"strided", 0},
                                                {"col32", 2, 1, 32},
                                                {"col4_4r2_8c", 2, 8, 32},
                                                {"col32_2r_4r4", 2, 32, 32},
                                                {"vnni4", 2, 1, 4},
                                                {"chw32", 4, 1, 32},
                                                {"chw4", 4, 1, 4},
                                                {"128x4", 2, 128, 4}}};

const LayoutFacts& facts_of(Layout layout) { return kLayouts[static_cast<size_t>(layout)]; }

int64_t ld_of(const TensorType& type) {
  return type.ld != 0 ? type.ld : smallest_ld(type.layout, type.shape);
}

Shape strides_of(const TensorType& type) {
  const Shape& shape = type.shape;
  Shape strides(shape.size(), 1);
  if (element_count(shape) == 0) return strides;
  if (type.layout == Layout::kCol) return {1, ld_of(type)};
  if (type.layout == Layout::kChannelsLast) {
    return {shape[1] * shape[2] * shape[3], 1, shape[1] * shape[3], shape[1]};
  }
  for (size_t axis = shape.size(); axis-- > 1;) {
    strides[axis - 1] = axis + 1 == shape.size() ? ld_of(type) : strides[axis] * shape[axis];
  }
  return strides;
}

}  // namespace

Layout parse_layout(std::string_view name) {
  for (size_t index = 0; index < kLayouts.size(); ++index) {
    if (kLayouts[index].name == name) return static_cast<Layout>(index);
  }
  unsupported("the kernels do not support layout " + std::string(name));
}

const char* name_of(Layout layout) { return facts_of(layout).name; }

void check_layout_fits(Layout layout, const Shape& shape) {
  const LayoutFacts& facts = facts_of(layout);
  if (layout == Layout::kStrided) invalid("an output cannot be requested in layout strided");
  if (facts.rank != 0 && facts.rank != shape.size()) {
    invalid(std::string(facts.name) + " needs rank " + std::to_string(facts.rank) + ", not " +
            to_string(shape));
  }
}

int64_t smallest_ld(Layout layout, const Shape& shape) {
  if (layout == Layout::kRow) return shape.empty() ? 1 : shape.back();
  const LayoutFacts& facts = facts_of(layout);
  if (facts.rank != 2 || layout == Layout::kScaleTiles) return 0;
  return checked_product(ceil_divide(shape[0], facts.tile_rows), facts.tile_rows * facts.tile_width);
}

int64_t scale_tiles_ld(const Shape& shape) { return checked_product(ceil_divide(shape[1], 4), 512); }

int64_t physical_size(const TensorType& type) {
  const Shape& shape = type.shape;
  if (element_count(shape) == 0) return 0;
  if (type.layout == Layout::kRow) {
    return shape.size() < 2 ? element_count(shape)
                            : checked_product(element_count(shape) / shape.back(), ld_of(type));
  }
  const LayoutFacts& facts = facts_of(type.layout);
  if (type.layout == Layout::kScaleTiles) {
    return checked_product(ceil_divide(shape[0], facts.tile_rows), scale_tiles_ld(shape));
  }
  const int64_t panels = ceil_divide(shape[1], facts.tile_width);
  if (facts.rank == 2) return checked_product(panels, ld_of(type));
  return element_count({shape[0], panels, shape[2], shape[3], facts.tile_width});
}

Tensor placed_at(const TensorType& type, void* data) {
  Tensor tensor{type, is_tiled(type.layout) ? Shape{} : strides_of(type), data};
  tensor.ld = ld_of(type);
  return tensor;
}

}  // namespace conform::kernels
