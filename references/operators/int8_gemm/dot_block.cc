#include "references/operators/int8_gemm/dot_block.h"

#include <algorithm>

#include "references/operators/int8_gemm/packed_rows.h"
#include "references/primitives/simd/gemm.h"

namespace conform {
namespace {

// So that b's panels and some rows of a stay in the second cache.
constexpr int64_t kWordsPerStep = 256;
constexpr int64_t kRowsAtOnce = 48;

// Reads a step of the rows' depth at a time, packed into words.
class PackedRows {
 public:
  // `held` is the type that the product wants if it takes bytes.
  PackedRows(const RowRange& rows, Packed packed, DType held)
      : rows_(rows), reader_(rows.operand), packed_(packed), held_(held) {
    shifted.sums.resize(static_cast<size_t>(rows.count));
    if (packed == Packed::four_bytes)
      shifted.shift =
          static_cast<uint32_t>(static_cast<int>(lowest_of(held) - lowest_of(reader_.desc().dtype)));
  }

  void read(int64_t begin, int64_t end, int64_t k, int64_t count, int64_t words, std::vector<int32_t>& out) {
    const DType dtype = reader_.desc().dtype;
    out.resize(static_cast<size_t>((end - begin) * words));
    for (int64_t row = begin; row < end; ++row) {
      const int64_t pitch = reader_.desc().shape.back();
      const int64_t first = (rows_.first + row) * pitch + k;
      if (row + TensorReader::kRowsAhead < rows_.count)
        reader_.prefetch(first + TensorReader::kRowsAhead * pitch, count);
      const std::byte* bits = reader_.bits(first, count, buffer_);
      out[static_cast<size_t>((row - begin + 1) * words - 1)] = 0;
      auto* line = reinterpret_cast<std::byte*>(out.data() + (row - begin) * words);
      shifted.sums[static_cast<size_t>(row)] +=
          static_cast<uint32_t>(packed_ == Packed::four_bytes ? shift_row(dtype, bits, count, held_, line)
                                                              : widen_row(dtype, bits, count, line));
    }
  }

  // The same arguments, which may reach past the rows or the depth.
  void read_ahead(int64_t begin, int64_t end, int64_t k, int64_t count) const {
    const int64_t pitch = reader_.desc().shape.back();
    if (k < pitch)
      reader_.read_ahead((rows_.first + begin) * pitch + k, std::min(end, rows_.count) - begin,
                         std::min(count, pitch - k), pitch);
  }

  ShiftedRows shifted;

 private:
  RowRange rows_;
  TensorReader reader_;
  Packed packed_;
  DType held_;
  std::vector<std::byte> buffer_;
};

}  // namespace

DotBlock multiply_rows(const RowRange& a_rows, const RowRange& b_rows) {
  const Packed packed = can_multiply_bytes() ? Packed::four_bytes : Packed::two_s16;
  const int64_t per_word = packed == Packed::four_bytes ? 4 : 2;
  const int64_t depth = b_rows.operand.desc.shape.back();
  PackedRows a(a_rows, packed, DType::u8);
  PackedRows b(b_rows, packed, DType::s8);
  thread_local std::vector<int32_t> a_words;
  thread_local std::vector<int32_t> b_words;
  thread_local std::vector<int32_t> panels;
  std::vector<uint32_t> dots(static_cast<size_t>(a_rows.count * b_rows.count));
  for (int64_t k = 0; k < depth; k += kWordsPerStep * per_word) {
    const int64_t count = std::min(kWordsPerStep * per_word, depth - k);
    Gemm gemm{0, b_rows.count, ceil_div(count, per_word)};
    b.read(0, b_rows.count, k, count, gemm.depth, b_words);
    pack_panels(gemm, b_words.data(), true, panels);
    b.read_ahead(0, b_rows.count, k + count, count);
    for (int64_t row = 0; row < a_rows.count; row += kRowsAtOnce) {
      gemm.rows = std::min(kRowsAtOnce, a_rows.count - row);
      a.read(row, row + gemm.rows, k, count, gemm.depth, a_words);
      const int64_t next = row + gemm.rows < a_rows.count ? row + gemm.rows : 0;
      a.read_ahead(next, next + kRowsAtOnce, next > 0 ? k : k + count, count);
      add_product(gemm, packed, a_words.data(), panels.data(),
                  reinterpret_cast<int32_t*>(dots.data()) + row * gemm.columns);
    }
  }
  return {std::move(a.shifted), std::move(b.shifted), std::move(dots)};
}

}  // namespace conform
