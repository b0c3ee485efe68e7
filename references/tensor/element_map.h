// Moves ranges of a tensor's elements, in logical row-major order, to and from dense buffers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "references/tensor/layout.h"

namespace conform {

// Elements whose addresses form a grid.
struct Patch {
  int64_t offset;
  int64_t rows;
  int64_t row_step;
  int64_t columns;
  int64_t column_step;
};

void gather_patch(const std::byte* data, int64_t element_bytes, const Patch& patch, std::byte* dense);

// `data` is the tensor's first element. Precondition: [first, first + count) is within the tensor.
class ElementMap {
 public:
  explicit ElementMap(const TensorDesc& desc);

  [[nodiscard]] DType dtype() const { return desc_.dtype; }
  [[nodiscard]] bool is_contiguous() const { return contiguous_; }
  // The extent of the last axes, if they are broadcast.
  [[nodiscard]] int64_t repeats() const {
    return !contiguous_ && !is_tiled(desc_.layout) && desc_.strides.back() == 0 ? desc_.shape.back() : 1;
  }

  void gather(const std::byte* data, int64_t first, int64_t count, std::byte* dense) const;
  // Where elements overlap, the last in logical order wins.
  void scatter(const std::byte* dense, int64_t first, int64_t count, std::byte* data) const;

 private:
  template <class Visit>
  void for_each_patch(int64_t first, int64_t count, Visit visit) const;

  TensorDesc desc_;  // If strided, with axes merged where possible and at least two of them.
  bool contiguous_ = false;
};

}  // namespace conform
