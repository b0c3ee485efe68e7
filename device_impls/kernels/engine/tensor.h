// The host's handle on a tensor in device memory, and views of one that move no data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "conform/backend.h"
#include "device_impls/kernels/common/view.h"
#include "device_impls/kernels/engine/shape.h"

namespace conform::kernels {

// All that is known of a tensor before it has memory.
struct TensorType {
  DType dtype = DType::kF32;
  Shape shape;
  Layout layout = Layout::kRow;
  int64_t ld = 0;  // 0 for the smallest.

  [[nodiscard]] size_t rank() const { return shape.size(); }
};

struct Tensor : TensorType {
  Shape strides;         // In elements. Empty if the layout is tiled, and then `ld` is the real one.
  void* data = nullptr;  // The first element.
};

int bits_of(DType dtype);
int bytes_of(DType dtype);   // Rounded up.
bool is_float(DType dtype);  // f16, bf16 or f32.
inline bool is_basic(DType dtype) { return dtype <= DType::kBool; }
DType parse_dtype(std::string_view name);
DLDataType to_dlpack(DType dtype);

Tensor from_abi(const ConformTensor& tensor);

// The rest take strided tensors only.

// Keeps `length` indices of `axis`, from `start`.
Tensor narrowed(Tensor tensor, size_t axis, int64_t start, int64_t length);

// Axis i of the result is axis order[i] of the tensor.
Tensor permuted(const Tensor& tensor, const std::vector<size_t>& order);

// Moves one axis, and keeps the order of the others.
Tensor with_axis_moved(const Tensor& tensor, size_t from, size_t to);

// Replaces an axis by several, outermost first, whose product is its extent.
Tensor unflattened(Tensor tensor, size_t axis, const Shape& extents);

// Inserts an axis along which every element repeats.
Tensor with_repeated_axis(Tensor tensor, size_t axis, int64_t extent);

// The tensor's shape must broadcast to `shape`.
Tensor broadcast(Tensor tensor, const Shape& shape);

IndexMap index_map(const Shape& shape, const Shape& strides);
View view_of(const Tensor& tensor);

// The tensor has an axis.
Rows rows_of(const Tensor& tensor);

// The last two axes are the rows and columns.
MatrixBatch matrices_of(const Tensor& tensor);

}  // namespace conform::kernels
