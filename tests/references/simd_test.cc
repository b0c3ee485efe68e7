// Highway's loops against scalar ones. These need no case files, so scripts/test-aarch64 --quick runs them.
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include "harness/suite/inputs/random.h"
#include "references/operators/int8_gemm/dot_products.h"
#include "references/primitives/simd/f32_sizes.h"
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

// b is columns x depth.
template <class Sum, class T>
std::vector<Sum> plain_dot_products(const DotShape& shape, const std::vector<T>& a, const std::vector<T>& b) {
  std::vector<Sum> sums;
  for (auto row = a.begin(); row != a.end(); row += shape.depth) {
    for (auto column = b.begin(); column != b.end(); column += shape.depth)
      sums.push_back(std::inner_product(row, row + shape.depth, column, Sum{1}));
  }
  return sums;
}

TEST(Simd, IntegerProductsAreExact) {
  const DotShape shape{kDotRowMultiple, 2 * kDotRowMultiple, 2 * kDotRowBytesMultiple};
  const auto a = small_whole_numbers<int16_t>(shape.rows * shape.depth, 0);
  const auto b = small_whole_numbers<int16_t>(shape.columns * shape.depth, 5000);
  const auto expected = plain_dot_products<uint32_t>(shape, a, b);
  const auto bytes = small_whole_numbers<int8_t>(201, 0);
  on_each_target([&] {
    std::vector<uint32_t> sums(expected.size(), 1);
    add_dot_products(shape, a.data(), b.data(), sums.data());
    EXPECT_EQ(sums, expected);

    std::vector<int16_t> widened(bytes.size());
    EXPECT_EQ(widen_row(DType::s8, std::as_bytes(std::span(bytes)).data(), std::ssize(bytes), widened.data()),
              std::accumulate(bytes.begin(), bytes.end(), 0));
    EXPECT_EQ(widened, std::vector<int16_t>(bytes.begin(), bytes.end()));
  });
}

TEST(Simd, FloatProductsOfWholeNumbersAreExact) {
  const DotShape shape{13, 37, 19};
  const auto a = small_whole_numbers<double>(shape.rows * shape.depth, 0);
  const auto b = small_whole_numbers<double>(shape.columns * shape.depth, 5000);
  const auto expected = plain_dot_products<double>(shape, a, b);
  on_each_target([&] {
    std::vector<double> sums(expected.size(), 1);
    add_product(Gemm{shape.rows, shape.columns, shape.depth, true}, a.data(), b.data(), sums.data());
    EXPECT_EQ(sums, expected);
  });
}

TEST(Simd, LoopsReachEveryElement) {
  const auto values = small_whole_numbers<double>(203, 0);
  on_each_target([&] {
    EXPECT_EQ(sum_of(values), std::accumulate(values.begin(), values.end(), 0.0));
    std::vector<float> sizes;
    ASSERT_TRUE(sizes_in_f32(values, sizes));
    std::vector<double> powers;
    for (const double value : values) powers.push_back(-std::abs(value));
    exponentiate(powers);
    for (size_t i = 0; i < values.size(); ++i) {
      EXPECT_EQ(sizes[i], std::abs(values[i]));
      EXPECT_NEAR(powers[i] / std::exp(-std::abs(values[i])), 1, 1e-15);
    }
  });
}

// One fused multiply-add would change the digest.
TEST(Simd, RandomNumbersAreTheSameBitsOnEveryMachine) {
  constexpr int64_t kCount = 3 * 301;
  on_each_target([] {
    std::vector<uint32_t> bits(kCount);
    random_bits(derive_key(0, "\xc3\xa9"), {3, 301}, 0, kCount, bits.data());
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
