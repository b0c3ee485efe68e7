// The ways in which a kernel of any operator may misread an input's memory.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "harness/formats/packing.h"
#include "harness/judge/explain/hypotheses.h"

namespace conform {
namespace {

constexpr int64_t kMostBytesCopied = int64_t{128} << 20;

// The tensor's memory seen through another description, from `shift` elements on. What lies past the guard
// is not known, and reads as more of the guard.
TensorView read_as(const StagedTensor& tensor, const TensorDesc& desc, int64_t shift = 0) {
  const TensorView& view = tensor.operand().view;
  const int64_t size = size_of(desc.dtype);
  const int64_t known =
      (tensor.allocation().bytes - tensor.allocation().first) * elements_per_byte(desc.dtype) - shift * size;
  // An ld under the smallest reaches less far than the smallest, but further than storage_count says.
  const int64_t tiles =
      is_tiled(desc.layout) ? storage_count(make_desc(desc.dtype, desc.shape, desc.layout)) : 0;
  const int64_t needed = checked_multiply(std::max(storage_count(desc), tiles), size);
  const std::byte* first = view.data + shift * size;
  if (needed <= known) return {desc, first, view.owner};
  require(needed <= kMostBytesCopied, "the misreading reaches too far");
  const NewTensor copy(make_desc(desc.dtype, {needed / size}));
  const uint32_t used_bits = is_packed(desc.dtype) ? 0x0f0f0f0f : UINT32_MAX;
  fill_poison(copy.data, {0, needed}, poison_pattern(Poison::input, desc.dtype) & used_bits);
  std::memcpy(copy.data, first, static_cast<size_t>(known));
  return {desc, copy.data, copy.view.owner};
}

TensorView read_with_wrapped_offsets(const StagedTensor& tensor, int64_t period) {
  const TensorView& view = tensor.operand().view;
  const int64_t size = size_of(view.desc.dtype);
  const NewTensor copy(make_desc(view.desc.dtype, view.desc.shape));
  const bool is_dense = view.desc.strides == contiguous_strides(view.desc.shape);
  for (int64_t i = 0; i < view.desc.count(); ++i) {
    const int64_t offset = (is_dense ? i : offset_of(view.desc, coordinates_of(i, view.desc.shape))) % period;
    std::memcpy(copy.data + i * size, view.data + offset * size, static_cast<size_t>(size));
  }
  return copy.view;
}

TensorView read_with_halves_swapped(const StagedTensor& tensor) {
  const TensorView& view = tensor.operand().view;
  const NewTensor copy(make_desc(view.desc.dtype, view.desc.shape));
  copy_elements(view, copy.view);
  for (int64_t i = 0; i < view.desc.count(); i += 2) std::swap(copy.data[i], copy.data[i + 1]);
  return copy.view;
}

// Whether a kernel might take a tensor of this description to be in the layout.
bool is_confusable(const TensorDesc& desc, Layout layout) {
  if (desc.layout == Layout::tiles_128x4) return !is_tiled(layout);
  if (layout == Layout::tiles_128x4) return desc.dtype == DType::f8e8m0 || desc.dtype == DType::f8e4m3;
  return is_tiled(desc.layout) || (is_tiled(layout) && (desc.dtype == DType::s8 || desc.dtype == DType::u8));
}

// The stride of an axis of one element is never used.
Shape used_strides(const TensorDesc& desc) {
  Shape strides = desc.strides;
  for (size_t axis = 0; axis < strides.size(); ++axis) strides[axis] *= desc.shape[axis] > 1 ? 1 : 0;
  return strides;
}

bool is_strided(const TensorDesc& desc) { return desc.strides != contiguous_strides(desc.shape); }

// Of a dense tensor whose axes lie in memory in this order, outermost first.
Shape strides_for_order(const Shape& shape, const std::vector<size_t>& order) {
  Shape strides = shape;
  int64_t stride = 1;
  for (size_t place = order.size(); place-- > 0;) {
    strides[order[place]] = stride;
    stride *= shape[order[place]];
  }
  return strides;
}

TensorView read_copy_as(const StagedTensor& tensor, const TensorDesc& desc) {
  const NewTensor copy(make_desc(desc.dtype, desc.shape));
  copy_elements(tensor.operand().view, copy.view);
  return {desc, copy.data, copy.view.owner};
}

class Lister {
 public:
  Lister(const StagedTensor& tensor, const std::string& name)
      : tensor_(tensor), name_(name), desc_(tensor.desc()), tried_{desc_} {}

  void add_strides(std::span<const StagedTensor> others) {
    const Shape dense = contiguous_strides(desc_.shape);
    if (add_strided(dense, fmt::format("ignores the strides of {} and reads it as contiguous", name_)))
      found.back().what_of_all = "ignores the strides of its inputs and reads them as contiguous";
    Shape unrepeated = desc_.strides;
    for (size_t axis = 0; axis < desc_.rank(); ++axis)
      unrepeated[axis] = unrepeated[axis] == 0 ? dense[axis] : unrepeated[axis];
    add_strided(unrepeated,
                fmt::format("replaces the zero (broadcast) strides of {} with contiguous ones", name_));
    for (size_t axis = desc_.rank(); axis-- > 0;) {
      const int64_t own = desc_.strides[axis];
      const bool is_last = axis + 1 == desc_.rank();
      for (const int64_t stride : {is_last ? 1 : desc_.strides[axis + 1] * desc_.shape[axis + 1], dense[axis],
                                   int64_t{1}, own - own % elements_in(4), own - own % elements_in(16)}) {
        if (stride == 0) continue;
        Shape strides = desc_.strides;
        strides[axis] = stride;
        add_strided(strides, fmt::format("reads axis {} of {} with stride {} instead of {}", axis, name_,
                                         stride, desc_.strides[axis]));
      }
    }
    add_merged_axes();
    for (const StagedTensor& other : others) {
      if (other.desc().shape == desc_.shape && !is_tiled(other.desc().layout))
        add_strided(other.desc().strides, fmt::format("reads {} with the strides of another input, {}", name_,
                                                      to_string(other.desc().strides)));
    }
    for (const StagedTensor& other : others) {
      if (other.desc().rank() == desc_.rank() && !is_tiled(other.desc().layout)) add_borrowed(other.desc());
    }
  }

  // A kernel may take one stride for all the axes up to some axis.
  void add_merged_axes() {
    for (size_t axis = desc_.rank(); axis-- > 1;) {
      Shape strides = desc_.strides;
      for (size_t outer = axis; outer-- > 0;) strides[outer] = strides[outer + 1] * desc_.shape[outer + 1];
      const std::string what =
          fmt::format("takes axes 0 to {} of {} for one axis with stride {}", axis, name_, strides[axis]);
      add_strided(strides, what);
      if (axis + 1 == desc_.rank()) continue;
      strides.back() = 1;
      add_strided(strides, what + ", and the last axis to have stride 1");
    }
  }

  void add_borrowed(const TensorDesc& other) {
    for (size_t axis = 0; axis < desc_.rank(); ++axis) {
      Shape strides = desc_.strides;
      strides[axis] = other.strides[axis];
      // Two dense inputs of different shapes would give every case these.
      if (other.shape[axis] == desc_.shape[axis] && (is_strided(desc_) || is_strided(other)))
        add_strided(strides, fmt::format("reads axis {} of {} with another input's stride, {}, instead of {}",
                                         axis, name_, strides[axis], desc_.strides[axis]));
    }
  }

  // Not deduplicated: for a square matrix stored by columns, it is a rival to ignored strides.
  void add_transposed() {
    if (desc_.rank() < 2) return;
    const size_t rows = desc_.rank() - 2;
    Shape strides = desc_.strides;
    if (desc_.shape[rows] == desc_.shape.back()) {
      std::swap(strides[rows], strides.back());
    } else if (strides == contiguous_strides(desc_.shape)) {
      strides[rows] = 1;
      strides.back() = desc_.shape[rows];
    }
    const TensorDesc desc = make_strided_desc(desc_.dtype, desc_.shape, strides);
    if (used_strides(desc) == used_strides(desc_)) return;
    found.push_back({"transposed", fmt::format("reads {} as if it were stored transposed", name_),
                     [&tensor = tensor_, desc] { return read_as(tensor, desc); }});
  }

  // Other than the last two swapped.
  void add_axis_orders() {
    std::vector<size_t> order(desc_.rank());
    std::iota(order.begin(), order.end(), 0);
    if (desc_.rank() > 3) {
      std::vector<size_t> channels_last = order;
      std::rotate(channels_last.begin() + 1, channels_last.begin() + 2, channels_last.end());
      add_order(channels_last, "channels-last");
    }
    for (size_t axis = 0; axis + 2 < desc_.rank(); ++axis) {
      std::vector<size_t> swapped = order;
      std::swap(swapped[axis], swapped[axis + 1]);
      add_order(swapped, fmt::format("with axes {} and {} swapped", axis, axis + 1));
    }
  }

  void add_layouts() {
    if (desc_.layout == Layout::strided) return;
    add(make_desc(desc_.dtype, desc_.shape, desc_.layout), "strides",
        fmt::format("ignores the leading dimension of {} ({}) and assumes the smallest", name_, desc_.ld));
    if (is_tiled(desc_.layout) && desc_.ld != 0 && desc_.layout != Layout::vnni4) {
      TensorDesc unpadded = desc_;
      unpadded.ld = make_desc(desc_.dtype, desc_.shape, Layout::col32).ld;
      add(unpadded, "strides",
          fmt::format("leaves the tile padding out of the leading dimension of {}", name_));
    }
    for (const std::string_view name : layout_names()) {
      const Layout layout = parse_layout(name).value_or(Layout::row);
      if (!is_confusable(desc_, layout)) continue;
      const std::string what =
          fmt::format("reads {} in layout {} instead of {}", name_, name, name_of(desc_.layout));
      try {
        add(make_desc(desc_.dtype, desc_.shape, layout), "layout", what);
        add(make_desc(desc_.dtype, desc_.shape, layout, desc_.ld), "layout", what);
      } catch (const InvalidProblem&) {  // NOLINT(bugprone-empty-catch): not for this rank, or this ld.
      }
    }
  }

  void add_packing() {
    found.push_back({"packing",
                     fmt::format("reads the even elements of {} from the high half of each byte", name_),
                     [&tensor = tensor_] { return read_with_halves_swapped(tensor); }});
    Shape doubled = desc_.strides;
    for (size_t axis = 0; axis + 1 < desc_.rank(); ++axis) doubled[axis] *= 2;
    add_strided(doubled,
                fmt::format("takes the strides of {} for bytes, but they count 4-bit elements", name_));
  }

  void add_offsets() {
    const int64_t offset = tensor_.offset();
    const int64_t size = size_of(desc_.dtype);
    int64_t last = 0;
    const auto add_back = [&](int64_t back, std::string what) {
      if (back == last || back == 0) return;
      last = back;
      found.push_back(
          {"offset", std::move(what),
           [&tensor = tensor_, back] { return read_as(tensor, tensor.desc(), -back); },
           back == offset ? "ignores the offsets of its inputs and reads them from aligned addresses" : ""});
    };
    add_back(offset, fmt::format("ignores the {}-element offset of {} and reads it from an aligned address",
                                 offset, name_));
    for (const int64_t bytes : {16, 8, 4})
      add_back(offset % elements_in(bytes),
               fmt::format("rounds the address of {} down to a multiple of {} bytes", name_, bytes));
    for (const int64_t period : {int64_t{1} << 32, (int64_t{1} << 32) / size, int64_t{1} << 16}) {
      if (storage_count(desc_) <= period) continue;
      found.push_back({"offset_bits",
                       fmt::format("computes offsets into {} in {} bits, so they wrap", name_,
                                   period > 1 << 16 ? 32 : 16),
                       [&tensor = tensor_, period] { return read_with_wrapped_offsets(tensor, period); }});
    }
  }

  std::vector<Misreading> found;

 private:
  [[nodiscard]] int64_t elements_in(int64_t bytes) const {
    return ceil_div(bytes * elements_per_byte(desc_.dtype), size_of(desc_.dtype));
  }

  bool add(const TensorDesc& desc, const char* id, std::string what) {
    const bool is_new = std::ranges::none_of(tried_, [&](const TensorDesc& other) {
      return is_tiled(desc.layout) || is_tiled(other.layout) ? desc == other
                                                             : used_strides(desc) == used_strides(other);
    });
    if (!is_new) return false;
    tried_.push_back(desc);
    found.push_back({id, std::move(what), [&tensor = tensor_, desc] { return read_as(tensor, desc); }});
    return true;
  }

  void add_order(const std::vector<size_t>& order, const std::string& how) {
    const TensorDesc desc =
        make_strided_desc(desc_.dtype, desc_.shape, strides_for_order(desc_.shape, order));
    const Shape dense = used_strides(make_desc(desc_.dtype, desc_.shape));
    if (used_strides(desc) == dense) return;
    if (used_strides(desc_) == dense) {
      add(desc, "strides", fmt::format("reads {} as if it were stored {}", name_, how));
    } else {
      found.push_back({"strides",
                       fmt::format("reads a contiguous copy of {} as if it were stored {}", name_, how),
                       [&tensor = tensor_, desc] { return read_copy_as(tensor, desc); }});
    }
  }

  bool add_strided(const Shape& strides, std::string what) {
    return add(make_strided_desc(desc_.dtype, desc_.shape, strides), "strides", std::move(what));
  }

  const StagedTensor& tensor_;
  const std::string& name_;
  const TensorDesc& desc_;
  std::vector<TensorDesc> tried_;
};

}  // namespace

std::vector<Misreading> misreadings_of(const StagedTensor& tensor, const std::string& name,
                                       std::span<const StagedTensor> others) {
  if (tensor.desc().count() == 0) return {};
  Lister lister(tensor, name);
  if (is_packed(tensor.desc().dtype)) lister.add_packing();
  if (!is_tiled(tensor.desc().layout)) {
    lister.add_strides(others);
    lister.add_transposed();
    if (!is_packed(tensor.desc().dtype)) lister.add_axis_orders();
  }
  lister.add_layouts();
  lister.add_offsets();
  return std::move(lister.found);
}

}  // namespace conform
