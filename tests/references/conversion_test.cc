#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "references/tensor/convert.h"
#include "tests/references/each_target.h"

namespace conform {
namespace {

// Straight from the format's definition, and sharing nothing with the code under test. With `finite`, the
// infinity stands for the next power of two, which is where rounding decides to overflow.
double value_of(DType dtype, unsigned bits, bool finite = false) {
  const int fraction_bits = dtype == DType::f16 ? 10 : 7;
  const int top = (1 << (15 - fraction_bits)) - 1;
  const int exponent = static_cast<int>(bits >> fraction_bits) & top;
  const double fraction = (bits & ((1U << fraction_bits) - 1)) / std::exp2(fraction_bits);
  const int bias = top / 2;
  double magnitude =
      exponent == 0 ? fraction * std::exp2(1 - bias) : (1 + fraction) * std::exp2(exponent - bias);
  if (exponent == top && !finite) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

bool same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
}

uint16_t stored_as(DType dtype, double value) {
  uint16_t bits = 0;
  store_scalar(dtype, value, reinterpret_cast<std::byte*>(&bits));
  return bits;
}

class SixteenBits : public testing::TestWithParam<DType> {
 protected:
  static unsigned infinity_bits() { return GetParam() == DType::f16 ? 0x7c00 : 0x7f80; }
};

TEST_P(SixteenBits, EveryValueWidensExactly) {
  std::vector<uint16_t> all(65536 + 3);
  std::iota(all.begin(), all.end(), 0);
  const auto* bytes = reinterpret_cast<const std::byte*>(all.data());
  std::vector<double> wide(all.size());
  on_each_target([&] {
    // Off by one element, so that the vectors are misaligned and leave a tail.
    widen(GetParam(), bytes + 2, std::ssize(all) - 1, wide.data() + 1);
    for (size_t i = 1; i < all.size(); ++i)
      ASSERT_TRUE(same(wide[i], value_of(GetParam(), all[i]))) << all[i];
    std::vector<float> floats(all.size());
    widen(GetParam(), bytes + 2, std::ssize(all) - 1, floats.data() + 1);
    for (size_t i = 1; i < all.size(); ++i) ASSERT_TRUE(same(floats[i], wide[i])) << all[i];
  });
  for (size_t i = 0; i < 65536; ++i)
    ASSERT_TRUE(same(load_scalar(GetParam(), bytes + 2 * i), value_of(GetParam(), all[i]))) << i;
}

TEST_P(SixteenBits, EveryValueAndEveryTieNarrowsToNearestEven) {
  std::vector<float> values;
  std::vector<uint16_t> expected;
  const auto add = [&](float value, unsigned bits) {
    values.insert(values.end(), {value, -value});
    expected.insert(expected.end(), {static_cast<uint16_t>(bits), static_cast<uint16_t>(bits | 0x8000U)});
  };
  for (unsigned bits = 0; bits < infinity_bits(); ++bits) {
    const auto tie =
        static_cast<float>((value_of(GetParam(), bits) + value_of(GetParam(), bits + 1, true)) / 2);
    add(static_cast<float>(value_of(GetParam(), bits)), bits);
    add(std::nextafter(tie, 0.0F), bits);
    add(tie, bits + bits % 2);
    add(std::nextafter(tie, INFINITY), bits + 1);
  }
  add(INFINITY, infinity_bits());
  add(0x1.fffffep127F, infinity_bits());
  add(0x1p-149F, 0);

  std::vector<uint16_t> got(values.size());
  on_each_target([&] {
    narrow(GetParam(), values.data(), std::ssize(values), reinterpret_cast<std::byte*>(got.data()));
    for (size_t i = 0; i < got.size(); ++i) ASSERT_EQ(got[i], expected[i]) << values[i];
  });
  for (size_t i = 0; i < got.size(); ++i)
    ASSERT_EQ(stored_as(GetParam(), values[i]), expected[i]) << values[i];
}

TEST_P(SixteenBits, NanStaysNan) {
  const std::vector<float> nans = {NAN, std::bit_cast<float>(0x7f800001U), std::bit_cast<float>(0xffffffffU)};
  on_each_target([&] {
    for (const float nan : nans) {
      const std::vector<float> values(37, nan);
      std::vector<uint16_t> got(values.size());
      narrow(GetParam(), values.data(), std::ssize(values), reinterpret_cast<std::byte*>(got.data()));
      for (const uint16_t bits : got) EXPECT_TRUE(std::isnan(value_of(GetParam(), bits)));
    }
  });
}

TEST_P(SixteenBits, DoubleIsRoundedOnce) {
  // Going through f32 would land on the tie, and then go to even.
  for (unsigned bits = 0; bits < infinity_bits(); ++bits) {
    const double tie = (value_of(GetParam(), bits) + value_of(GetParam(), bits + 1, true)) / 2;
    ASSERT_EQ(stored_as(GetParam(), std::nextafter(tie, 0.0)), bits);
    ASSERT_EQ(stored_as(GetParam(), std::nextafter(tie, HUGE_VAL)), bits + 1);
  }
}

INSTANTIATE_TEST_SUITE_P(Floats, SixteenBits, testing::Values(DType::f16, DType::bf16));

TEST(Conversion, BytesKeepTheirSigns) {
  std::vector<uint8_t> all(256);
  std::iota(all.begin(), all.end(), 0);
  std::vector<double> wide(256);
  on_each_target([&] {
    widen(DType::u8, reinterpret_cast<const std::byte*>(all.data()), 256, wide.data());
    for (int i = 0; i < 256; ++i) ASSERT_EQ(wide[i], i);
    widen(DType::s8, reinterpret_cast<const std::byte*>(all.data()), 256, wide.data());
    for (int i = 0; i < 256; ++i) ASSERT_EQ(wide[i], i < 128 ? i : i - 256);
  });
}

// The SIMD forms leave a run that is not all finite to the scalar ones, so each code has a run of its own.
TEST(Conversion, EveryByteWidensAndNarrowsAsOneAloneDoes) {
  constexpr int64_t kRun = 19;
  const auto expect_alike = [](DType dtype, std::byte code) {
    const double value = load_scalar(dtype, &code);
    std::vector<std::byte> codes(kRun, code);
    std::vector<double> doubles(kRun);
    std::vector<float> floats(kRun);
    widen(dtype, codes.data(), kRun, doubles.data());
    widen(dtype, codes.data(), kRun, floats.data());
    for (const double got : {doubles[0], doubles.back(), double{floats[0]}}) ASSERT_TRUE(same(got, value));
    const auto tie =
        static_cast<float>(value + std::copysign(format_of(dtype).ulp(std::abs(value)) / 2, value));
    for (const float near : {floats[0], std::nextafter(tie, 0.0F), tie, std::nextafter(tie, 2 * tie)}) {
      std::byte expected{};
      store_scalar(dtype, near, &expected);
      narrow(dtype, std::vector(kRun, near).data(), kRun, codes.data());
      ASSERT_EQ(codes, std::vector(kRun, expected)) << near;
    }
  };
  on_each_target([&] {
    for (const DType dtype : kCaseDTypes) {
      SCOPED_TRACE(name_of(dtype));
      for (int code = 0; is_storage_only(dtype) && code < 1 << row_of(dtype).bits; ++code)
        expect_alike(dtype, static_cast<std::byte>(code));
    }
  });
}

TEST(Conversion, TargetsAreReallySwitched) {
  std::vector<size_t> chosen;
  on_each_target([&] { chosen.push_back(hwy::GetChosenTarget().GetIndex()); });
  EXPECT_GT(chosen.size(), 1);
  EXPECT_EQ(std::adjacent_find(chosen.begin(), chosen.end()), chosen.end());
}

}  // namespace
}  // namespace conform
