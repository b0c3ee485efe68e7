// Where each element of a tensor lies in memory.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "references/tensor/dtype.h"
#include "references/tensor/shape.h"

namespace conform {

enum class Layout : uint8_t {
  strided,  // Any strides. It has no name in a case file.
  row,
  col,
  channels_last,
  col32,
  col4_4r2_8c,
  col32_2r_4r4,
  vnni4,
  chw32,
  chw4,
  tiles_128x4,
};

std::string_view name_of(Layout layout);
std::optional<Layout> parse_layout(std::string_view name);
// Every name that parse_layout takes.
std::vector<std::string_view> layout_names();
// A tiled layout cannot be described by strides.
bool is_tiled(Layout layout);

struct TensorDesc {
  DType dtype = DType::f32;
  Shape shape;
  Layout layout = Layout::row;
  int64_t ld = 0;  // 0 where the layout has no leading dimension.
  Shape strides;   // In elements. Empty if tiled.

  [[nodiscard]] size_t rank() const { return shape.size(); }
  [[nodiscard]] int64_t count() const { return element_count(shape); }
  bool operator==(const TensorDesc&) const = default;
};

// With no `ld`, the smallest. Throws InvalidProblem if the layout or `ld` does not fit the shape.
TensorDesc make_desc(DType dtype, Shape shape, Layout layout = Layout::row,
                     std::optional<int64_t> ld = std::nullopt);
// Precondition: one stride per axis, none negative.
TensorDesc make_strided_desc(DType dtype, Shape shape, Shape strides);

// "f16 [2, 3]", with the layout or strides unless they are contiguous.
std::string to_string(const TensorDesc& desc);

// In elements.
int64_t offset_of(const TensorDesc& desc, std::span<const int64_t> coordinates);
// The length in elements of the buffer that holds the tensor.
int64_t storage_count(const TensorDesc& desc);

// The storage that belongs to a tensor, a tile's own padding included, as a strided tensor.
// The rest of its buffer is gaps.
TensorDesc footprint_of(const TensorDesc& desc);

// Throws InvalidProblem if the dtype is packed and its pairs of elements would not fill whole bytes.
void check_packable(const TensorDesc& desc);

// False only if every element certainly has an address of its own.
bool may_overlap(const TensorDesc& desc);

}  // namespace conform
