#include "references/primitives/distinct_values.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <tuple>

#include "references/tensor/convert.h"

namespace conform::primitive {

bool DistinctValues::are_few(DType dtype, int64_t count) {
  // Twice as many as there are values in 16 binades, of both signs.
  return is_float(dtype) && size_of(dtype) == 2 && count >= int64_t{32} << format_of(dtype).digits;
}

DistinctValues::DistinctValues(const TensorReader& tensor, int64_t first, int64_t count)
    : codes_(reinterpret_cast<const uint16_t*>(tensor.bits(first, count, buffer_))) {
  constexpr size_t kCodes = size_t{1} << 16;
  constexpr size_t kGroup = 64;
  thread_local std::vector<uint16_t> places(kCodes);
  thread_local std::vector<uint8_t> marks(kCodes);  // All zeros between calls.
  places_ = places.data();
  uint8_t* const is_present = marks.data();
#pragma GCC unroll 4
  for (const uint16_t code : std::span(codes_, static_cast<size_t>(count))) is_present[code] = 1;
  std::vector<uint16_t> distinct;
  for (size_t begin = 0; begin < kCodes; begin += kGroup) {
    std::array<uint64_t, kGroup / 8> words;
    std::memcpy(words.data(), is_present + begin, kGroup);
    if (std::apply([](auto... each) { return (each | ...); }, words) == 0) continue;
    size_t found = distinct.size();
    distinct.resize(found + kGroup);
    for (size_t code = begin; code < begin + kGroup; found += is_present[code++]) {
      distinct[found] = static_cast<uint16_t>(code);
      places_[code] = static_cast<uint16_t>(found);
    }
    distinct.resize(found);
    std::memset(is_present + begin, 0, kGroup);
  }
  values_.resize(distinct.size());
  results_.resize(3 * distinct.size());
  widen(tensor.desc().dtype, reinterpret_cast<const std::byte*>(distinct.data()), std::ssize(distinct),
        values_.data());
}

void DistinctValues::set_results(int64_t first, int64_t count, const BoundedRun& results) {
  for (double* plane = results_.data() + first;
       const double* given : {results.value, results.error, results.typical}) {
    std::copy_n(given, count, plane);
    plane += values_.size();
  }
}

void DistinctValues::look_up(int64_t first, int64_t count, const Planes<double>& out) const {
  const double* const values = results_.data();
  const double* const errors = values + values_.size();
  const double* const typicals = errors + values_.size();
  // Stores that go to three cache lines in turn are slow, so it takes several elements for each.
  const auto take = [&]<size_t... kNext>(int64_t i, std::index_sequence<kNext...> /*numbers*/) {
    const std::array<size_t, sizeof...(kNext)> places = {places_[codes_[first + i + int64_t{kNext}]]...};
    const auto copy = [&](const double* from, double* to) {
      const std::array taken = {from[places[kNext]]...};
      ((to[kNext] = taken[kNext]), ...);
    };
    copy(values, out.value + i);
    copy(errors, out.error + i);
    copy(typicals, out.typical + i);
  };
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) take(i, std::make_index_sequence<8>());
  for (; i < count; ++i) take(i, std::make_index_sequence<1>());
}

}  // namespace conform::primitive
