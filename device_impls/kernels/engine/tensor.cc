#include "device_impls/kernels/engine/tensor.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <utility>

#include "device_impls/kernels/engine/layouts.h"
#include "device_impls/kernels/engine/refusal.h"

namespace conform::kernels {
namespace {

struct DTypeFacts {
  std::string_view name;
  uint8_t code;
  uint8_t bits;
};

// In the order of DType.
constexpr std::array<DTypeFacts, 15> kDTypes{{{"f16", kDLFloat, 16},
                                              {"bf16", kDLBfloat, 16},
                                              {"f32", kDLFloat, 32},
                                              {"s8", kDLInt, 8},
                                              {"u8", kDLUInt, 8},
                                              {"s32", kDLInt, 32},
                                              {"bool", CONFORM_DL_BOOL, 8},
                                              {"s64", kDLInt, 64},
                                              {"f8e4m3", CONFORM_DL_F8E4M3, 8},
                                              {"f8e4m3fnuz", CONFORM_DL_F8E4M3FNUZ, 8},
                                              {"f8e5m2", CONFORM_DL_F8E5M2, 8},
                                              {"f8e5m2fnuz", CONFORM_DL_F8E5M2FNUZ, 8},
                                              {"f8e8m0", CONFORM_DL_F8E8M0, 8},
                                              {"f4e2m1", CONFORM_DL_F4E2M1, 4},
                                              {"s4", kDLInt, 4}}};

template <class Matches>
DType find_dtype(Matches matches) {
  const auto index = static_cast<size_t>(std::ranges::find_if(kDTypes, matches) - kDTypes.begin());
  if (index == kDTypes.size()) unsupported("the kernels do not support this dtype");
  return static_cast<DType>(index);
}

Shape::iterator position(Shape& shape, size_t axis) { return shape.begin() + static_cast<ptrdiff_t>(axis); }

}  // namespace

int bits_of(DType dtype) { return to_dlpack(dtype).bits; }

int bytes_of(DType dtype) { return (bits_of(dtype) + 7) / 8; }

bool is_float(DType dtype) { return dtype == DType::kF16 || dtype == DType::kBf16 || dtype == DType::kF32; }

DType parse_dtype(std::string_view name) {
  return find_dtype([&](const DTypeFacts& facts) { return facts.name == name; });
}

DLDataType to_dlpack(DType dtype) {
  const DTypeFacts& facts = kDTypes[static_cast<size_t>(dtype)];
  return {facts.code, facts.bits, 1};
}

Tensor from_abi(const ConformTensor& tensor) {
  const DLTensor& dl = tensor.dl;
  Tensor result;
  result.dtype = find_dtype([&](const DTypeFacts& facts) {
    return facts.code == dl.dtype.code && facts.bits == dl.dtype.bits && dl.dtype.lanes == 1;
  });
  result.shape.assign(dl.shape, dl.shape + dl.ndim);
  result.layout = parse_layout(tensor.layout);
  result.ld = tensor.ld;
  if (!is_tiled(result.layout)) result.strides.assign(dl.strides, dl.strides + dl.ndim);
  result.data = conform_data(&tensor);
  return result;
}

Tensor narrowed(Tensor tensor, size_t axis, int64_t start, int64_t length) {
  tensor.shape[axis] = length;
  tensor.layout = Layout::kStrided;
  if (element_count(tensor.shape) > 0) {
    tensor.data = static_cast<char*>(tensor.data) + (start * tensor.strides[axis] * bytes_of(tensor.dtype));
  }
  return tensor;
}

Tensor permuted(const Tensor& tensor, const std::vector<size_t>& order) {
  Tensor result = tensor;
  result.layout = Layout::kStrided;
  for (size_t axis = 0; axis < order.size(); ++axis) {
    result.shape[axis] = tensor.shape[order[axis]];
    result.strides[axis] = tensor.strides[order[axis]];
  }
  return result;
}

Tensor with_axis_moved(const Tensor& tensor, size_t from, size_t to) {
  std::vector<size_t> order(tensor.rank());
  std::iota(order.begin(), order.end(), 0);
  std::erase(order, from);
  order.insert(order.begin() + static_cast<ptrdiff_t>(to), from);
  return permuted(tensor, order);
}

Tensor unflattened(Tensor tensor, size_t axis, const Shape& extents) {
  Shape strides(extents.size(), tensor.strides[axis]);
  for (size_t i = 0; i < extents.size(); ++i) {
    // The stride of an axis of extent 1 may be anything, and is never used.
    strides[i] = extents[i] == 1 ? 0 : strides[i] * element_count(axes_after(extents, i));
  }
  tensor.shape.insert(tensor.shape.erase(position(tensor.shape, axis)), extents.begin(), extents.end());
  tensor.strides.insert(tensor.strides.erase(position(tensor.strides, axis)), strides.begin(), strides.end());
  tensor.layout = Layout::kStrided;
  return tensor;
}

Tensor with_repeated_axis(Tensor tensor, size_t axis, int64_t extent) {
  tensor.shape.insert(position(tensor.shape, axis), extent);
  tensor.strides.insert(position(tensor.strides, axis), 0);
  tensor.layout = Layout::kStrided;
  return tensor;
}

Tensor broadcast(Tensor tensor, const Shape& shape) {
  while (tensor.rank() < shape.size()) tensor = with_repeated_axis(std::move(tensor), 0, 1);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (tensor.shape[axis] == 1) tensor.strides[axis] = 0;
  }
  tensor.shape = shape;
  tensor.layout = Layout::kStrided;
  return tensor;
}

IndexMap index_map(const Shape& shape, const Shape& strides) {
  IndexMap map{};
  const bool empty = element_count(shape) == 0;
  for (size_t axis = empty ? 0 : shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    if (map.rank > 0) {
      IndexMap::Axis& inner = map.axes[map.rank - 1];
      if (strides[axis] == inner.extent.value * inner.stride) {
        inner.extent = make_divisor(inner.extent.value * shape[axis]);
        continue;
      }
    }
    if (map.rank == kMaxAxes)
      unsupported("a tensor has over " + std::to_string(kMaxAxes) + " axes that cannot be merged");
    map.axes[map.rank++] = {make_divisor(shape[axis]), strides[axis]};
  }
  if (map.rank == 0) map.axes[map.rank++] = {make_divisor(1), 0};
  return map;
}

View view_of(const Tensor& tensor) {
  return {tensor.data, tensor.dtype, index_map(tensor.shape, tensor.strides)};
}

Rows rows_of(const Tensor& tensor) {
  return {tensor.data, tensor.dtype, bits_of(tensor.dtype), tensor.strides.back(),
          index_map(axes_before(tensor.shape, tensor.rank() - 1), tensor.strides)};
}

MatrixBatch matrices_of(const Tensor& tensor) {
  const size_t rows = tensor.rank() - 2;
  const auto stride = [&](size_t axis) { return tensor.shape[axis] > 1 ? tensor.strides[axis] : 0; };
  return {tensor.data, tensor.dtype, index_map(axes_before(tensor.shape, rows), tensor.strides), stride(rows),
          stride(rows + 1)};
}

}  // namespace conform::kernels
