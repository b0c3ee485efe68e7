// Moves ranges of a tensor's elements, in logical row-major order, to and from dense buffers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "references/tensor/layout.h"

namespace conform {

// `data` is the tensor's first element. Precondition: [first, first + count) is within the tensor.
class ElementMap {
 public:
  explicit ElementMap(const TensorDesc& desc);

  [[nodiscard]] DType dtype() const { return desc_.dtype; }
  [[nodiscard]] bool is_contiguous() const { return contiguous_; }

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
