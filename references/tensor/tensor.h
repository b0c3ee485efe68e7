// Read-only views of tensors, and ways to re-describe and read them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "references/tensor/element_map.h"
#include "references/tensor/layout.h"

namespace conform {

struct TensorView {
  TensorDesc desc;
  const std::byte* data = nullptr;    // The first element.
  std::shared_ptr<const void> owner;  // Keeps `data` alive, if the view's maker does not.
};

// A new tensor of zero bits. Write through `data` before reading through `view`.
struct NewTensor {
  explicit NewTensor(const TensorDesc& desc) : NewTensor(desc, true) {}
  // For a maker that writes every byte.
  static NewTensor uncleared(const TensorDesc& desc) { return {desc, false}; }

  std::byte* data;
  TensorView view;

 private:
  NewTensor(const TensorDesc& desc, bool clears);
};

// Precondition: there is a value for each element, in row-major order.
TensorView tensor_of(Shape shape, std::vector<double> values);

// The same elements in contiguous row-major order. Copies only if it must.
TensorView contiguous(const TensorView& view);
// The same elements in f64.
TensorView widened(const TensorView& view);

// These copy only a tensor whose layout cannot express the result. Precondition: the arguments fit.
TensorView reshaped(const TensorView& view, Shape shape);
TensorView permuted(const TensorView& view, std::span<const size_t> axes);
TensorView broadcast_to(const TensorView& view, const Shape& shape);
TensorView sliced(const TensorView& view, size_t axis, int64_t first, int64_t count);

// Precondition: the two have one shape and dtype, and `to` views a NewTensor.
void copy_elements(const TensorView& from, const TensorView& to);

// Reads ranges of elements, counted in logical row-major order. Safe to share between threads.
class TensorReader {
 public:
  explicit TensorReader(TensorView view) : view_(std::move(view)), map_(view_.desc) {}

  [[nodiscard]] const TensorDesc& desc() const { return view_.desc; }
  // Each run of this many elements, counted from the first, is one element broadcast.
  [[nodiscard]] int64_t repeats() const { return map_.repeats(); }
  [[nodiscard]] bool is_constant(int64_t first, int64_t count) const {
    return first / repeats() == (first + count - 1) / repeats();
  }

  // The processor does not foresee a jump to the next row of a block, so readers ask for this many ahead.
  static constexpr int64_t kRowsAhead = 4;
  void prefetch(int64_t first, int64_t count) const;
  // Adds what `block` would read to the thread's ReadAhead, where that is cheap. One row may lie past the
  // end.
  void read_ahead(int64_t first, int64_t rows, int64_t columns, int64_t pitch) const;
  // For a caller that reads range after range. `values` itself prefetches the start of the next.
  void read_ahead_of(int64_t first, int64_t count) const { read_ahead(first + 2 * count, 1, count, 0); }

  void copy_bits(int64_t first, int64_t count, std::byte* out) const;
  // The elements in place if they are contiguous, else copied into `buffer`.
  const std::byte* bits(int64_t first, int64_t count, std::vector<std::byte>& buffer) const;
  // Real is double or float, here and below.
  template <class Real>
  void values(int64_t first, int64_t count, Real* out) const;
  [[nodiscard]] bool has_doubles_in_place() const {
    return map_.dtype() == DType::f64 && map_.is_contiguous();
  }
  // Where they lie if it has, and else in `buffer`.
  const double* values_in_place(int64_t first, int64_t count, double* buffer) const;
  void values_at(std::span<const int64_t> positions, double* out) const;
  // Precondition: the dtype is not a float.
  void integers(int64_t first, int64_t count, int64_t* out) const;
  // Reads `rows` ranges of `columns` elements, `pitch` apart, into a dense matrix.
  template <class Real>
  void block(int64_t first, int64_t rows, int64_t columns, int64_t pitch, std::vector<Real>& out) const;
  [[nodiscard]] std::vector<double> all_values() const;

 private:
  // Nothing unless those ranges lie in the rows of one strided matrix.
  [[nodiscard]] std::optional<Patch> patch_of(int64_t first, int64_t rows, int64_t columns,
                                              int64_t pitch) const;

  TensorView view_;
  ElementMap map_;
};

}  // namespace conform
