#include "references/operators/int8_gemm/dot_block.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <type_traits>

#include "references/operators/int8_gemm/dot_products.h"

namespace conform {
namespace {

constexpr int64_t kRowBytesPerStep = 4160;

// Rows that lie a large power of two apart would compete for the same places in the cache.
template <class Held>
int64_t padded_depth(int64_t depth) {
  constexpr int64_t kMultiple = kDotRowBytesMultiple / sizeof(Held);
  const int64_t lines = ceil_div(depth, kMultiple);
  return (lines % 8 == 0 ? lines + 1 : lines) * kMultiple;
}

// A step of the rows' depth at a time, converted and padded for add_dot_products.
template <class Held>
class Panel {
 public:
  Panel(const RowRange& rows, int64_t most_depth)
      : rows_(rows),
        reader_(rows.operand),
        storage_(std::make_unique_for_overwrite<Held[]>(  // NOLINT(modernize-avoid-c-arrays)
            static_cast<size_t>(padded_rows() * padded_depth<Held>(most_depth)))) {
    shifted.sums.resize(static_cast<size_t>(rows.count));
    if (sizeof(Held) == 1)
      shifted.shift = static_cast<uint32_t>(static_cast<int>(lowest_of(kBytes) - lowest_of(dtype())));
  }

  [[nodiscard]] int64_t padded_rows() const { return round_up(rows_.count, kDotRowMultiple); }

  const Held* load(int64_t k, int64_t depth) {
    const int64_t pitch = padded_depth<Held>(depth);
    Held* const elements = storage_.get();
    for (int64_t row = 0; row < rows_.count; ++row) {
      const int64_t first = (rows_.first + row) * reader_.desc().shape.back() + k;
      Held* out = elements + row * pitch;
      shifted.sums[static_cast<size_t>(row)] +=
          static_cast<uint32_t>(convert(reader_.bits(first, depth, buffer_), depth, out));
      std::fill(out + depth, out + pitch, 0);
    }
    std::fill(elements + rows_.count * pitch, elements + padded_rows() * pitch, 0);
    return elements;
  }

  ShiftedRows shifted;

 private:
  static constexpr DType kBytes = std::is_signed_v<Held> ? DType::s8 : DType::u8;

  [[nodiscard]] DType dtype() const { return reader_.desc().dtype; }

  int32_t convert(const std::byte* bits, int64_t count, Held* out) const {
    if constexpr (sizeof(Held) == 1) {
      return shift_row(dtype(), bits, count, kBytes, reinterpret_cast<std::byte*>(out));
    } else {
      if (dtype() != DType::f64) return widen_row(dtype(), bits, count, out);
      std::copy_n(reinterpret_cast<const double*>(bits), count, out);
      return std::accumulate(out, out + count, 0);
    }
  }

  RowRange rows_;
  TensorReader reader_;
  std::unique_ptr<Held[]> storage_;  // NOLINT(modernize-avoid-c-arrays): a vector would clear it.
  std::vector<std::byte> buffer_;
};

template <class A, class B>
DotBlock multiply_as(const RowRange& a_rows, const RowRange& b_rows) {
  const int64_t depth = b_rows.operand.desc.shape.back();
  const int64_t step = std::min<int64_t>(depth, kRowBytesPerStep / sizeof(A));
  Panel<A> a(a_rows, step);
  Panel<B> b(b_rows, step);
  std::vector<uint32_t> dots(static_cast<size_t>(a.padded_rows() * b.padded_rows()));
  for (int64_t k = 0; k < depth; k += step) {
    const int64_t count = std::min(step, depth - k);
    add_dot_products({a.padded_rows(), b.padded_rows(), padded_depth<A>(count)}, a.load(k, count),
                     b.load(k, count), dots.data());
  }
  return {std::move(a.shifted), std::move(b.shifted), std::move(dots), b.padded_rows()};
}

}  // namespace

DotBlock multiply_rows(const RowRange& a, const RowRange& b) {
  const bool are_bytes = a.operand.desc.dtype != DType::f64 && b.operand.desc.dtype != DType::f64;
  return are_bytes && can_multiply_bytes() ? multiply_as<uint8_t, int8_t>(a, b)
                                           : multiply_as<int16_t, int16_t>(a, b);
}

}  // namespace conform
