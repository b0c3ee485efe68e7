#include "references/tensor/layout.h"

#include <algorithm>
#include <array>
#include <utility>

#include "references/tensor/errors.h"

namespace conform {
namespace {

struct LayoutFacts {
  std::string_view name;
  size_t rank = 0;  // 0 for any.
  bool has_ld = false;
  int64_t tile_width = 0;  // Columns or channels that lie together; 0 if not tiled.
  int64_t tile_rows = 1;
};

constexpr std::array<LayoutFacts, 11> kFacts = {{
    {"strided"},
    {"row", 0, true},
    {"col", 2, true},
    {"channels_last", 4},
    {"col32", 2, true, 32},
    {"col4_4r2_8c", 2, true, 32, 8},
    {"col32_2r_4r4", 2, true, 32, 32},
    {"vnni4", 2, true, 4},
    {"chw32", 4, false, 32},
    {"chw4", 4, false, 4},
    {"128x4", 2, false, 4, 128},
}};

const LayoutFacts& facts_of(Layout layout) { return kFacts[static_cast<size_t>(layout)]; }

// Precondition: the layout is `row` or a matrix's, and fits the shape.
int64_t smallest_ld(Layout layout, const Shape& shape) {
  if (layout == Layout::row) return shape.empty() ? 1 : shape.back();
  if (layout == Layout::col) return shape[0];
  const LayoutFacts& facts = facts_of(layout);
  return checked_multiply(facts.tile_width, round_up(shape[0], facts.tile_rows));
}

Shape strides_of(Layout layout, Shape shape, int64_t ld) {
  if (is_tiled(layout)) return {};
  if (layout == Layout::col) return {1, std::max<int64_t>(ld, 1)};
  if (layout == Layout::channels_last) {
    const Shape nhwc = contiguous_strides({shape[0], shape[2], shape[3], shape[1]});
    return {nhwc[0], nhwc[3], nhwc[1], nhwc[2]};
  }
  if (!shape.empty()) shape.back() = ld;
  return contiguous_strides(shape);
}

int64_t tiled_matrix_offset(Layout layout, int64_t ld, int64_t r, int64_t c) {
  const int64_t t = r % 32;
  switch (layout) {
    case Layout::col32:
      return c / 32 * ld + 32 * r + c % 32;
    case Layout::col4_4r2_8c:
      return c / 32 * ld + 256 * (r / 8) + 128 * (r % 2) + 16 * (c % 32 / 4) + 4 * (r % 8 / 2) + c % 4;
    case Layout::col32_2r_4r4:
      return c / 32 * ld + 1024 * (r / 32) + 32 * (8 * (t % 8 / 2) + 2 * (t / 8) + t % 2) + c % 32;
    default:
      return c / 4 * ld + 4 * r + c % 4;
  }
}

}  // namespace

std::string_view name_of(Layout layout) { return facts_of(layout).name; }

std::optional<Layout> parse_layout(std::string_view name) {
  for (size_t i = 1; i < kFacts.size(); ++i) {
    if (kFacts[i].name == name) return static_cast<Layout>(i);
  }
  return std::nullopt;
}

std::vector<std::string_view> layout_names() {
  std::vector<std::string_view> names;
  for (size_t i = 1; i < kFacts.size(); ++i) names.push_back(kFacts[i].name);
  return names;
}

bool is_tiled(Layout layout) { return facts_of(layout).tile_width != 0; }

TensorDesc make_desc(DType dtype, Shape shape, Layout layout, std::optional<int64_t> ld) {
  const LayoutFacts& facts = facts_of(layout);
  require(facts.rank == 0 || facts.rank == shape.size(), "layout {} needs rank {}, not {}", facts.name,
          facts.rank, shape.size());
  require(facts.has_ld || !ld, "layout {} has no leading dimension", facts.name);
  const int64_t smallest = facts.has_ld ? smallest_ld(layout, shape) : 0;
  const int64_t chosen = ld.value_or(smallest);
  if (chosen < smallest) {
    throw InvalidProblem(fmt::format("ld {} is under {}, the smallest for {} in layout {}", chosen, smallest,
                                     to_string(shape), facts.name));
  }
  Shape strides = strides_of(layout, shape, chosen);
  return {dtype, std::move(shape), layout, chosen, std::move(strides)};
}

TensorDesc make_strided_desc(DType dtype, Shape shape, Shape strides) {
  if (strides == contiguous_strides(shape)) return make_desc(dtype, std::move(shape));
  return {dtype, std::move(shape), Layout::strided, 0, std::move(strides)};
}

std::string to_string(const TensorDesc& desc) {
  std::string text = fmt::format("{} {}", name_of(desc.dtype), to_string(desc.shape));
  if (desc.layout == Layout::strided) return text + " strides " + to_string(desc.strides);
  const bool has_larger_ld = facts_of(desc.layout).has_ld && desc.ld != smallest_ld(desc.layout, desc.shape);
  if (desc.layout != Layout::row || has_larger_ld) text += fmt::format(" {}", name_of(desc.layout));
  if (has_larger_ld) text += fmt::format(" ld {}", desc.ld);
  return text;
}

int64_t offset_of(const TensorDesc& desc, std::span<const int64_t> coordinates) {
  if (!is_tiled(desc.layout)) {
    int64_t offset = 0;
    for (size_t axis = 0; axis < desc.rank(); ++axis) offset += coordinates[axis] * desc.strides[axis];
    return offset;
  }
  if (desc.layout == Layout::tiles_128x4) {
    const int64_t r = coordinates[0];
    const int64_t c = coordinates[1];
    return 512 * (r / 128 * ceil_div(desc.shape[1], 4) + c / 4) + 16 * (r % 32) + 4 * (r % 128 / 32) + c % 4;
  }
  if (desc.rank() == 2) return tiled_matrix_offset(desc.layout, desc.ld, coordinates[0], coordinates[1]);
  const int64_t width = facts_of(desc.layout).tile_width;
  const int64_t plane = coordinates[0] * ceil_div(desc.shape[1], width) + coordinates[1] / width;
  const int64_t pixel = (plane * desc.shape[2] + coordinates[2]) * desc.shape[3] + coordinates[3];
  return pixel * width + coordinates[1] % width;
}

int64_t storage_count(const TensorDesc& desc) {
  if (desc.count() == 0) return 0;
  const int64_t width = facts_of(desc.layout).tile_width;
  if (width != 0 && desc.rank() == 2) {
    return checked_multiply(facts_of(desc.layout).has_ld ? desc.ld : smallest_ld(desc.layout, desc.shape),
                            ceil_div(desc.shape[1], width));
  }
  if (width != 0) {
    return element_count(Shape{desc.shape[0], round_up(desc.shape[1], width), desc.shape[2], desc.shape[3]});
  }
  int64_t last = 0;
  for (size_t axis = 0; axis < desc.rank(); ++axis) {
    last = checked_add(last, checked_multiply(desc.shape[axis] - 1, desc.strides[axis]));
  }
  return checked_add(last, 1);
}

TensorDesc footprint_of(const TensorDesc& desc) {
  if (!is_tiled(desc.layout)) return desc;
  if (!facts_of(desc.layout).has_ld) return make_desc(desc.dtype, {storage_count(desc)});
  const int64_t panels = ceil_div(desc.shape[1], facts_of(desc.layout).tile_width);
  return make_desc(desc.dtype, {panels, smallest_ld(desc.layout, desc.shape)}, Layout::row, desc.ld);
}

void check_packable(const TensorDesc& desc) {
  if (!is_packed(desc.dtype)) return;
  bool fits = !desc.strides.empty() && desc.shape.back() % 2 == 0 && desc.strides.back() == 1;
  for (size_t axis = 0; fits && axis + 1 < desc.rank(); ++axis)
    fits = desc.strides[axis] % 2 == 0 || desc.shape[axis] < 2 || desc.count() == 0;
  require(fits,
          "{} has two elements to a byte, so it needs a last axis of even size and stride 1, and other "
          "strides that are even",
          to_string(desc));
}

bool may_overlap(const TensorDesc& desc) {
  if (is_tiled(desc.layout) || desc.count() == 0) return false;
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t axis = 0; axis < desc.rank(); ++axis) {
    if (desc.shape[axis] > 1) axes.emplace_back(desc.strides[axis], desc.shape[axis]);
  }
  std::ranges::sort(axes);
  int64_t span = 1;
  for (const auto& [stride, extent] : axes) {
    if (stride < span) return true;
    span += stride * (extent - 1);
  }
  return false;
}

}  // namespace conform
