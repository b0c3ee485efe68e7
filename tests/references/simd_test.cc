// Highway's loops against scalar ones. These need no case files, so scripts/test-aarch64 --quick runs them.
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include "harness/memory/uncached.h"
#include "harness/suite/inputs/random.h"
#include "references/operators/int8_gemm/packed_rows.h"
#include "references/primitives/simd/f32_sizes.h"
#include "references/primitives/simd/function_runs.h"
#include "references/primitives/simd/gemm.h"
#include "references/primitives/simd/vector_math.h"
#include "tests/references/each_target.h"

namespace conform {
namespace {

// From -100 to 100, so that any order of summing them is exact.
template <class T>
std::vector<T> small_whole_numbers(int64_t count, uint64_t key) {
  std::vector<T> values;
  for (int64_t i = 0; i < count; ++i)
    values.push_back(static_cast<T>(static_cast<int>(mix_bits(key++) % 201) - 100));
  return values;
}

// b is columns x depth. Each sum starts from 1, and the gaps between rows stay 1.
template <class Sum, class T>
std::vector<Sum> plain_product(const Gemm& gemm, const std::vector<T>& a, const std::vector<T>& b) {
  std::vector<Sum> sums(gemm.rows * gemm.c_pitch, 1);
  for (int64_t i = 0; i < gemm.rows * gemm.columns; ++i) {
    const T* row = &a[i / gemm.columns * gemm.a_pitch];
    Sum& sum = sums[i / gemm.columns * gemm.c_pitch + i % gemm.columns];
    sum = std::inner_product(row, row + gemm.depth, &b[i % gemm.columns * gemm.depth], sum);
  }
  return sums;
}

// Whole tiles and parts of them, several runs, and more columns than are cached at once.
constexpr std::array<Gemm, 3> kProducts = {{{1, 1, 1}, {13, 71, 260, 263, 75}, {7, 261, 5}}};

template <class Part>
void expect_exact_integer_products(Packed packed) {
  constexpr int64_t kParts = sizeof(int32_t) / sizeof(Part);
  for (const Gemm& gemm : kProducts) {
    auto a = small_whole_numbers<Part>(gemm.rows * gemm.a_pitch * kParts, 0);
    const auto b = small_whole_numbers<Part>(gemm.columns * gemm.depth * kParts, 5000);
    if (packed == Packed::four_bytes) std::ranges::for_each(a, [](Part& x) { x &= 0x7f; });
    std::vector<int32_t> panels;
    std::vector<int32_t> sums(gemm.rows * gemm.c_pitch, 1);
    pack_panels(gemm, reinterpret_cast<const int32_t*>(b.data()), true, panels);
    add_product(gemm, packed, reinterpret_cast<const int32_t*>(a.data()), panels.data(), sums.data());
    EXPECT_EQ(sums,
              plain_product<int32_t>(
                  {gemm.rows, gemm.columns, gemm.depth * kParts, gemm.a_pitch * kParts, gemm.c_pitch}, a, b));
  }
}

TEST(Simd, IntegerProductsAreExact) {
  const auto bytes = small_whole_numbers<int8_t>(201, 0);
  on_each_target([&] {
    expect_exact_integer_products<int16_t>(Packed::two_s16);
    if (can_multiply_bytes()) expect_exact_integer_products<int8_t>(Packed::four_bytes);

    const std::byte* row = std::as_bytes(std::span(bytes)).data();
    const int sum = std::accumulate(bytes.begin(), bytes.end(), 0);
    std::vector<int16_t> widened(bytes.size());
    EXPECT_EQ(widen_row(DType::s8, row, std::ssize(bytes), reinterpret_cast<std::byte*>(widened.data())),
              sum);
    EXPECT_EQ(widened, std::vector<int16_t>(bytes.begin(), bytes.end()));
    std::vector<std::byte> shifted(bytes.size());
    EXPECT_EQ(shift_row(DType::s8, row, std::ssize(bytes), DType::u8, shifted.data()),
              sum + 128 * std::ssize(bytes));
    EXPECT_EQ(static_cast<int>(shifted[7]), bytes[7] + 128);
  });
}

template <class Real>
void expect_exact_float_products(bool is_transposed) {
  for (const Gemm& gemm : kProducts) {
    const auto a = small_whole_numbers<Real>(gemm.rows * gemm.a_pitch, 0);
    const auto b = small_whole_numbers<Real>(gemm.columns * gemm.depth, 5000);
    std::vector<Real> given = b;
    for (int64_t i = 0; !is_transposed && i < std::ssize(b); ++i)
      given[i % gemm.depth * gemm.columns + i / gemm.depth] = b[i];
    std::vector<Real> panels(9, NAN);
    std::vector<Real> sums(gemm.rows * gemm.c_pitch, 1);
    pack_panels(gemm, given.data(), is_transposed, panels);
    add_product(gemm, a.data(), panels.data(), sums.data());
    EXPECT_EQ(sums, plain_product<Real>(gemm, a, b));
    Gemm again = gemm;
    again.overwrites = true;
    add_product(again, a.data(), panels.data(), sums.data());
    for (int64_t i = 0; i < std::ssize(sums); ++i) sums[i] += i % gemm.c_pitch < gemm.columns ? 1 : 0;
    EXPECT_EQ(sums, plain_product<Real>(gemm, a, b));
  }
}

TEST(Simd, FloatProductsOfWholeNumbersAreExact) {
  on_each_target([] {
    for (const bool is_transposed : {false, true}) {
      expect_exact_float_products<float>(is_transposed);
      expect_exact_float_products<double>(is_transposed);
    }
  });
}

TEST(Simd, FunctionsAreWithinTheirLimit) {
  std::vector<double> values = {NAN, INFINITY, -701, 0, 1e-300, -700, 700};
  for (int i = 0; i < 500; ++i) values.push_back(std::pow(1.05, i - 370) * (i % 2 == 0 ? 1 : -1));
  const auto expect_like = [&](std::string_view name, double (*exact)(double), size_t declined) {
    std::vector<double> got = values;
    function_on_runs(name)(got.data(), std::ssize(got));
    for (size_t i = 0; i < declined; ++i) EXPECT_TRUE(std::isnan(got[i])) << name << values[i];
    for (size_t i = declined; i < got.size(); ++i)
      EXPECT_NEAR(got[i], exact(values[i]), 2e-14 * std::abs(got[i])) << name << values[i];
  };
  on_each_target([&] {
    expect_like("exp", [](double x) { return std::exp(x); }, 3);
    expect_like("sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }, 3);
    expect_like("tanh", [](double x) { return std::tanh(x); }, 1);
  });
}

TEST(Simd, LoopsReachEveryElement) {
  const auto values = small_whole_numbers<double>(203, 0);
  on_each_target([&] {
    EXPECT_EQ(sum_of(values), std::accumulate(values.begin(), values.end(), 0.0));
    std::vector<float> sizes;
    ASSERT_TRUE(sizes_in_f32(values, Power::first, sizes));
    std::vector<double> powers;
    for (const double value : values) powers.push_back(-std::abs(value));
    exponentiate(powers);
    for (size_t i = 0; i < values.size(); ++i) {
      EXPECT_EQ(sizes[i], std::abs(values[i]));
      EXPECT_NEAR(powers[i] / std::exp(-std::abs(values[i])), 1, 1e-15);
    }
  });
}

TEST(Simd, RandomBitsOfARangeAreThoseOfEachElement) {
  for (const Shape& shape : {Shape{3, 4, 70}, Shape{5, 3, 7}, Shape{2, 1, 64}, Shape{300}}) {
    RandomBits random(shape);
    std::vector<uint32_t> each(static_cast<size_t>(element_count(shape)));
    for (size_t i = 0; i < each.size(); ++i) random.draw(5, static_cast<int64_t>(i), 1, &each[i]);
    on_each_target([&] {
      for (const int64_t margin : {0, 9}) {
        std::vector<uint32_t> range(each.size() - static_cast<size_t>(2 * margin));
        random.draw(5, margin, std::ssize(range), range.data());
        EXPECT_TRUE(std::equal(range.begin(), range.end(), each.begin() + margin)) << to_string(shape);
      }
    });
  }
}

TEST(Simd, UncachedWritesCoverTheirRangeAlone) {
  on_each_target([] {
    alignas(64) std::array<uint32_t, 80> words{};
    auto* second_line = reinterpret_cast<std::byte*>(&words[16]);
    fill_uncached(0x01020304, 192, second_line);
    for (size_t i = 0; i < words.size(); ++i) EXPECT_EQ(words[i], i >= 16 && i < 64 ? 0x01020304 : 0) << i;
    std::array<uint8_t, 200> from{};
    std::iota(from.begin(), from.end(), 1);
    copy_uncached(reinterpret_cast<const std::byte*>(&from[3]), 192, second_line);
    EXPECT_EQ(std::memcmp(second_line, &from[3], 192), 0);
    EXPECT_EQ(words[15] | words[64], 0);
  });
}

// One fused multiply-add would change the digest.
TEST(Simd, RandomNumbersAreTheSameBitsOnEveryMachine) {
  constexpr int64_t kCount = 3 * 301;
  on_each_target([] {
    std::vector<uint32_t> bits(kCount);
    RandomBits({3, 301}).draw(derive_key(0, "\xc3\xa9"), 0, kCount, bits.data());
    uint64_t digest = 0;
    for (const auto shape : {bits_to_uniform, bits_to_normal}) {
      std::vector<float> values(kCount);
      shape(bits.data(), kCount, {0.1F, 3.3F, -9, 9}, values.data());
      for (const float value : values) digest = mix_bits(digest ^ std::bit_cast<uint32_t>(value));
    }
    EXPECT_EQ(digest, 13348657000422948572U);
  });
}

}  // namespace
}  // namespace conform
