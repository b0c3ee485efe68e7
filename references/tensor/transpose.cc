#include "references/tensor/transpose.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace conform {
namespace {

// A square with a vector for each row. Weaving its halves together log2(side) times transposes it.
template <class T, size_t... kLane>
void transpose_square(const std::byte* from, int64_t from_pitch, std::byte* to, int64_t to_pitch,
                      std::index_sequence<kLane...> /*lanes*/) {
  constexpr size_t kSide = sizeof...(kLane);
  struct Row {
    T __attribute__((vector_size(16))) lanes;
  };
  std::array<Row, kSide> rows;
  (std::memcpy(&rows[kLane], from + static_cast<int64_t>(kLane * sizeof(T)) * from_pitch, sizeof(Row)), ...);
#pragma GCC unroll 4
  for (size_t woven = 1; woven < kSide; woven *= 2) {
    const std::array<Row, kSide> before = rows;
#pragma GCC unroll 8
    for (size_t i = 0; i < kSide / 2; ++i) {
      const auto a = before[i].lanes;
      const auto b = before[i + kSide / 2].lanes;
      rows[2 * i].lanes = decltype(a){(kLane % 2 == 0 ? a : b)[kLane / 2]...};
      rows[2 * i + 1].lanes = decltype(a){(kLane % 2 == 0 ? a : b)[(kSide + kLane) / 2]...};
    }
  }
  (std::memcpy(to + static_cast<int64_t>(kLane * sizeof(T)) * to_pitch, &rows[kLane], sizeof(Row)), ...);
}

template <class T>
void transpose_as(const MatrixBytes from, std::byte* to, int64_t to_pitch) {
  constexpr auto kSize = static_cast<int64_t>(sizeof(T));
  constexpr int64_t kSide = 16 / kSize;
  // So that a cache line of the result is filled before it is evicted.
  constexpr int64_t kStrip = 64;
  const auto source = [=](int64_t i, int64_t j) { return from.first + (i * from.pitch + j) * kSize; };
  const auto target = [=](int64_t i, int64_t j) { return to + (j * to_pitch + i) * kSize; };
  for (int64_t begin = 0; begin < from.columns; begin += kStrip) {
    const int64_t end = std::min(from.columns, begin + kStrip);
    for (int64_t i = 0; i < from.rows; i += kSide) {
      int64_t j = begin;
      for (; i + kSide <= from.rows && j + kSide <= end; j += kSide)
        transpose_square<T>(source(i, j), from.pitch, target(i, j), to_pitch,
                            std::make_index_sequence<kSide>());
      for (const int64_t last = std::min(from.rows, i + kSide); j < end; ++j) {
        for (int64_t row = i; row < last; ++row) std::memcpy(target(row, j), source(row, j), kSize);
      }
    }
  }
}

}  // namespace

void copy_transposed(const MatrixBytes& from, std::byte* to, int64_t to_pitch) {
  const int64_t size = from.element_bytes;
  (size == 1   ? transpose_as<uint8_t>
   : size == 2 ? transpose_as<uint16_t>
   : size == 4 ? transpose_as<uint32_t>
               : transpose_as<uint64_t>)(from, to, to_pitch);
}

}  // namespace conform
