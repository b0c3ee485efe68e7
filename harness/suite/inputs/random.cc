// Built with -ffp-contract=off, and uses only operations that IEEE 754 rounds one way.
#include "harness/suite/inputs/random.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/suite/inputs/random.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

using Counter = RandomBits::Counter;

// The finaliser of MurmurHash3.
template <class D, class V>
HWY_INLINE V mix_lanes(D d, V x) {
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(d, 0x85ebca6bU));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<13>(x)), hn::Set(d, 0xc2b2ae35U));
  return hn::Xor(x, hn::ShiftRight<16>(x));
}

template <class D, class V>
HWY_INLINE V hash_lanes(D d, V low, V high) {
  return mix_lanes(d, hn::Add(mix_lanes(d, low), high));
}

// Highest power first.
template <class D, class V, size_t kTerms>
HWY_INLINE V polynomial(D d, V x, const std::array<float, kTerms>& coefficients) {
  V sum = hn::Set(d, coefficients[0]);
#pragma GCC unroll 8
  for (size_t i = 1; i < kTerms; ++i) sum = hn::Add(hn::Mul(sum, x), hn::Set(d, coefficients[i]));
  return sum;
}

// Within 2e-4, for a positive normal x.
template <class D, class V>
HWY_INLINE V rough_log2(D d, V x) {
  const hn::RebindToSigned<D> di;
  const auto bits = hn::BitCast(di, x);
  const V one = hn::Set(d, 1.0F);
  const V exponent = hn::ConvertTo(d, hn::Sub(hn::ShiftRight<23>(bits), hn::Set(di, 127)));
  const V m = hn::Sub(hn::Or(hn::BitCast(d, hn::And(bits, hn::Set(di, 0x7fffff))), one), one);
  const V bow = hn::Mul(hn::Mul(m, hn::Sub(one, m)),
                        polynomial(d, m, std::array{0.0803073F, -0.23669342F, 0.43807325F}));
  return hn::Add(exponent, hn::Add(m, bow));
}

// The normal quantile z of x in [-1, 1] comes from a least-squares fit of (z/x)^2 to this: -log2(1 - x^2).
template <class D, class V>
HWY_INLINE V tail_depth(D d, V x) {
  const V one = hn::Set(d, 1.0F);
  return hn::Neg(rough_log2(d, hn::Max(hn::Mul(hn::Sub(one, x), hn::Add(one, x)), hn::Set(d, 0x1p-23F))));
}

constexpr std::array kQuantileFit = {-7.7340417e-07F, 1.1015282e-04F, -4.6639848e-03F,
                                     0.086894356F,    0.5563677F,     1.5729338F};

template <class D>
HWY_INLINE auto uniform_of(D d, const uint32_t* bits) {
  const auto whole = hn::BitCast(hn::RebindToSigned<D>(), hn::LoadU(hn::RebindToUnsigned<D>(), bits));
  return hn::Mul(hn::ConvertTo(d, whole), hn::Set(d, 0x1p-31F));
}

}  // namespace

void hash_counters_simd(const uint32_t* low, const uint32_t* high, int64_t count, uint32_t* out) {
  for_each_vector<uint32_t>(count, [=](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(hash_lanes(d, hn::LoadU(d, low + i), hn::LoadU(d, high + i)), d, out + i);
  });
}

// The counters of consecutive elements are `step` apart, and those of consecutive rows `row_step`.
void hash_rows_simd(Counter first, Counter step, Counter row_step, int64_t rows, int64_t length,
                    uint32_t* out) {
  for (int64_t row = 0; row < rows; ++row, out += length, first.advance(row_step, 1)) {
    for_each_vector<uint32_t>(length, [=](auto d, int64_t i) HWY_ATTR {
      const auto counter = [=](uint32_t start, uint32_t apart) HWY_ATTR {
        return hn::Add(hn::Set(d, start + static_cast<uint32_t>(i) * apart),
                       hn::Mul(hn::Iota(d, 0), hn::Set(d, apart)));
      };
      hn::StoreU(hash_lanes(d, counter(first.low, step.low), counter(first.high, step.high)), d, out + i);
    });
  }
}

void add_constant_simd(const uint32_t* values, uint32_t constant, int64_t count, uint32_t* out) {
  for_each_vector<uint32_t>(count, [=](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(hn::Add(hn::LoadU(d, values + i), hn::Set(d, constant)), d, out + i);
  });
}

void bits_to_bytes_simd(const uint32_t* bits, int64_t count, uint32_t lowest, uint32_t range, uint8_t* out) {
  for_each_vector<uint32_t>(count, [=](auto d, int64_t i) HWY_ATTR {
    // The top 32 bits of a 64-bit product, from its halves.
    const auto x = hn::LoadU(d, bits + i);
    const auto low = hn::ShiftRight<16>(hn::Mul(hn::And(x, hn::Set(d, 0xffffU)), hn::Set(d, range)));
    const auto drawn = hn::ShiftRight<16>(hn::Add(hn::Mul(hn::ShiftRight<16>(x), hn::Set(d, range)), low));
    const auto byte = hn::And(hn::Add(drawn, hn::Set(d, lowest)), hn::Set(d, 0xffU));
    const hn::Rebind<uint8_t, decltype(d)> d8;
    hn::StoreU(hn::DemoteTo(d8, hn::BitCast(hn::RebindToSigned<decltype(d)>(), byte)), d8, out + i);
  });
}

void bits_to_floats_simd(const uint32_t* bits, int64_t count, bool normal, const Scaling& scaling,
                         float* out) {
  const Scaling to = scaling;
  // Two short loops overlap their iterations far better than one long one.
  if (normal) {
    for_each_vector<float>(count, [=](auto d, int64_t i) HWY_ATTR {
      hn::StoreU(tail_depth(d, uniform_of(d, bits + i)), d, out + i);
    });
  }
  for_each_vector<float>(count, [=](auto d, int64_t i) HWY_ATTR {
    auto x = uniform_of(d, bits + i);
    if (normal) x = hn::Mul(x, hn::Sqrt(polynomial(d, hn::LoadU(d, out + i), kQuantileFit)));
    x = hn::Add(hn::Mul(x, hn::Set(d, to.spread)), hn::Set(d, to.centre));
    hn::StoreU(x, d, out + i);
  });
  // No draw is six deviations from the mean.
  const double reach = 6 * std::abs(double{to.spread});
  if (to.centre - reach > to.lowest && to.centre + reach < to.highest) return;
  for_each_vector<float>(count, [=](auto d, int64_t i) HWY_ATTR {
    auto x = hn::LoadU(d, out + i);
    x = hn::IfThenElse(hn::Lt(x, hn::Set(d, to.lowest)), hn::Set(d, to.lowest), x);
    hn::StoreU(hn::IfThenElse(hn::Gt(x, hn::Set(d, to.highest)), hn::Set(d, to.highest), x), d, out + i);
  });
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(hash_counters_simd);
HWY_EXPORT(hash_rows_simd);
HWY_EXPORT(add_constant_simd);
HWY_EXPORT(bits_to_bytes_simd);
HWY_EXPORT(bits_to_floats_simd);

namespace {

// Extends a first row of counters to `rows` of them, each `step` past the one before.
void repeat_rows(uint32_t* counters, int64_t length, int64_t rows, uint32_t step) {
  for (int64_t done = 1; done < rows; done *= 2) {
    HWY_DYNAMIC_DISPATCH(add_constant_simd)(counters, step * static_cast<uint32_t>(done),
                                            std::min(done, rows - done) * length, counters + done * length);
  }
}

}  // namespace

uint64_t mix_bits(uint64_t value) {
  value += 0x9e3779b97f4a7c15U;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31);
}

uint64_t derive_key(uint64_t key, std::string_view text) {
  key = mix_bits(mix_bits(key) + text.size());
  for (const char c : text) key = mix_bits(key ^ static_cast<unsigned char>(c));
  return key;
}

RandomBits::RandomBits(const Shape& shape) : extents_(shape), at_(std::max<size_t>(shape.size(), 2)) {
  extents_.insert(extents_.begin(), at_.size() - shape.size(), 1);
  // Axes count from the end, so that a leading axis of one element changes nothing.
  for (size_t back = at_.size(); back-- > 0;) steps_.emplace_back(mix_bits(back) | 0x100000001U);
}

void RandomBits::draw(uint64_t key, int64_t first, int64_t count, uint32_t* out) {
  const size_t last = extents_.size() - 1;
  Counter counter(key);
  for (size_t axis = last + 1; axis-- > 0; first /= extents_[axis]) {
    at_[axis] = first % extents_[axis];
    counter.advance(steps_[axis], at_[axis]);
  }
  // Short rows have their counters laid out first, and are hashed together.
  const bool has_short_rows = extents_[last] < 64;
  if (has_short_rows) high_.resize(static_cast<size_t>(count));
  for (int64_t done = 0; done < count;) {
    const int64_t run = std::min(extents_[last] - at_[last], count - done);
    const int64_t rows =
        run == extents_[last] ? std::min(extents_[last - 1] - at_[last - 1], (count - done) / run) : 1;
    if (has_short_rows) {
      Counter each = counter;
      for (int64_t i = done; i < done + run; ++i, each.advance(steps_[last], 1)) {
        out[i] = each.low;
        high_[static_cast<size_t>(i)] = each.high;
      }
      repeat_rows(out + done, run, rows, steps_[last - 1].low);
      repeat_rows(high_.data() + done, run, rows, steps_[last - 1].high);
    } else {
      HWY_DYNAMIC_DISPATCH(hash_rows_simd)(counter, steps_[last], steps_[last - 1], rows, run, out + done);
    }
    done += rows * run;
    counter.advance(steps_[last - 1], rows - 1);
    at_[last - 1] += rows - 1;
    counter.advance(steps_[last], run);
    at_[last] += run;
    for (size_t axis = last; axis > 0 && at_[axis] == extents_[axis]; --axis) {
      counter.advance(steps_[axis], -std::exchange(at_[axis], 0));
      counter.advance(steps_[axis - 1], 1);
      ++at_[axis - 1];
    }
  }
  if (has_short_rows) HWY_DYNAMIC_DISPATCH(hash_counters_simd)(out, high_.data(), count, out);
}

void bits_to_bytes(const uint32_t* bits, int64_t count, uint32_t lowest, uint32_t range, uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(bits_to_bytes_simd)(bits, count, lowest, range, out);
}

void bits_to_uniform(const uint32_t* bits, int64_t count, const Scaling& scaling, float* out) {
  HWY_DYNAMIC_DISPATCH(bits_to_floats_simd)(bits, count, false, scaling, out);
}

void bits_to_normal(const uint32_t* bits, int64_t count, const Scaling& scaling, float* out) {
  HWY_DYNAMIC_DISPATCH(bits_to_floats_simd)(bits, count, true, scaling, out);
}

}  // namespace conform
#endif
