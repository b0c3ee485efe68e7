// The SIMD rules for runs of elements give what the plain rules do.
#include "references/primitives/simd/bounded_runs.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "references/primitives/bounded.h"
#include "tests/references/each_target.h"

namespace conform {
namespace {

class BoundedRuns : public testing::Test {
 protected:
  static constexpr size_t kCount = 203;  // No multiple of a vector's length.

  struct Elements {
    std::vector<double> value = std::vector<double>(kCount);
    std::vector<double> error = value;
    std::vector<double> typical = value;

    [[nodiscard]] Bounded at(size_t i) const { return {value[i], error[i], typical[i]}; }
    [[nodiscard]] BoundedRun in() const { return {value.data(), error.data(), typical.data()}; }
    Planes<double> out() { return {value.data(), error.data(), typical.data()}; }
  };

  // From f16's subnormals up. Some are whole numbers, and some are exact.
  static Elements random_elements(unsigned seed) {
    std::mt19937 rng(seed);
    std::uniform_real_distribution<double> unit(0, 1);
    Elements x;
    for (size_t i = 0; i < kCount; ++i) {
      x.value[i] = (unit(rng) - 0.5) * std::exp2(40 * unit(rng) - 26);
      if (rng() % 4 == 0) x.value[i] = std::trunc(x.value[i]);
      x.error[i] = rng() % 3 == 0 ? 0 : std::abs(x.value[i]) * unit(rng) / 100;
      x.typical[i] = x.error[i] / (1 + (kDeviations - 1) * unit(rng));
    }
    return x;
  }

  template <class Quick, class Plain>
  void expect_alike(const Quick& quick, const Plain& plain) {
    on_each_target([&] {
      ASSERT_TRUE(quick());
      for (size_t i = 0; i < kCount; ++i) {
        const Bounded expected = plain(a.at(i), b.at(i));
        EXPECT_EQ(got.value[i], expected.value) << i;
        EXPECT_NEAR(got.error[i], expected.error, 0x1p-24 * expected.error) << i;
        EXPECT_NEAR(got.typical[i], expected.typical, 0x1p-24 * expected.typical) << i;
      }
    });
  }

  Elements a = random_elements(1);
  Elements b = random_elements(2);
  Elements got;
};

TEST_F(BoundedRuns, AddAndMultiply) {
  const AddedError none = {.keeps = AddedError::Keeps::everything};
  expect_alike([&] { return add_runs(a.in(), b.in(), -1, kCount, none, got.out()); },
               [](const Bounded& x, const Bounded& y) { return x + -y; });
  expect_alike([&] { return multiply_runs(a.in(), b.in(), kCount, none, got.out()); },
               [](const Bounded& x, const Bounded& y) { return x * y; });
}

TEST_F(BoundedRuns, MultiplyByExactFactors) {
  expect_alike(
      [&] {
        return scale_run(a.in(), b.value.data(), kCount, {.keeps = AddedError::Keeps::everything}, got.out());
      },
      [](const Bounded& x, const Bounded& y) { return x * Bounded{y.value}; });
}

TEST_F(BoundedRuns, AddAnErrorOfAnySize) {
  for (size_t i = 0; i < kCount; ++i) a.error[i] = 3 * (a.typical[i] = std::abs(a.value[i]) / 512);
  for (double share = 0x1p-30; share < 1; share *= 1.7) {
    expect_alike(
        [&] { return round_run(a.in(), kCount, {.share = share}, got.out()); },
        [&](const Bounded& x, const Bounded& /*other*/) { return with_error(x, share * std::abs(x.value)); });
  }
}

TEST_F(BoundedRuns, RoundAllButSmallWholeNumbers) {
  const AddedError added = {.share = 0x1p-8, .of_error = 1, .floor = 1e-9};
  expect_alike([&] { return round_run(a.in(), kCount, added, got.out()); },
               [](const Bounded& x, const Bounded& /*other*/) {
                 const bool stays =
                     x.error == 0 && x.value == std::trunc(x.value) && std::abs(x.value) <= 256;
                 return stays ? x : with_error(x, (std::abs(x.value) + x.error) / 256 + 1e-9);
               });
}

TEST_F(BoundedRuns, Store) {
  expect_alike([&] { return store_run(a.in(), kCount, kF16, got.out()); },
               [](const Bounded& x, const Bounded& /*other*/) {
                 const double lost = std::abs(kF16.round(x.value) - x.value);
                 return x.error == 0 ? Bounded{x.value, lost, lost}
                                     : with_error(x, kF16.ulp(std::abs(x.value) + x.error) / 2);
               });
}

TEST_F(BoundedRuns, LeaveWhatIsNotFiniteToThePlainRules) {
  for (size_t round = 0; round < 6; ++round) {
    const Bounded odd = std::array{Bounded{NAN}, Bounded{-INFINITY}, unbounded(0)}[round / 2];
    const size_t at = round % 2 == 0 ? 5 : kCount - 1;
    a = random_elements(1);
    a.value[at] = odd.value;
    a.error[at] = a.typical[at] = odd.error;
    on_each_target([&] {
      EXPECT_FALSE(round_run(a.in(), kCount, {}, got.out()));
      EXPECT_FALSE(store_run(a.in(), kCount, kF16, got.out()));
      EXPECT_FALSE(add_runs(b.in(), a.in(), 1, kCount, {}, got.out()));
      EXPECT_FALSE(multiply_runs(b.in(), a.in(), kCount, {}, got.out()));
      EXPECT_FALSE(scale_run(a.in(), b.value.data(), kCount, {}, got.out()));
    });
  }
}

}  // namespace
}  // namespace conform
