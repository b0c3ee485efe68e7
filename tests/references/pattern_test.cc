#include "references/primitives/pattern.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "references/primitives/line_patterns.h"
#include "tests/references/each_target.h"

namespace conform {
namespace {

constexpr double kUnit = 0x1p-24;

enum Kind : uint8_t {
  kNormal,
  kConstant,
  kSorted,
  kAlternating,
  kLanes,
  kFew,
  kDominant,
  kZeros,
  kWithNan,
  kTiny,
  kHuge,
  kKinds
};

std::vector<double> line_of(int kind, int64_t n) {
  std::mt19937 random(kind);
  std::normal_distribution<double> normal;
  std::vector<double> line;
  for (int64_t i = 0; i < n; ++i) {
    const double x = normal(random);
    const std::array<double, kKinds> of_kinds = {x,
                                                 0.1,
                                                 i < n / 2 ? 1 + x / 8 : -1,
                                                 x / 8 + (i % 2 == 0 ? 1 : -1),
                                                 x / 8 + (i % 64 < 32 ? 1 : -1),
                                                 x > 0 ? 0.3 : -0.7,
                                                 i == 1 ? 1e9 : x,
                                                 0,
                                                 i == 1 ? NAN : x,
                                                 x * 1e-200,
                                                 x * 1e200};
    line.push_back(of_kinds[kind]);
  }
  return line;
}

TEST(Pattern, ShowsHowALineDepartsFromRandomDraws) {
  on_each_target([] {
    const auto of = [](Kind kind) { return pattern_of(line_of(kind, 4099), kUnit); };
    const Pattern normal = of(kNormal);
    EXPECT_EQ(normal.order + normal.mean + normal.lost, 0);
    EXPECT_LT(normal.repeats, 1e-3);
    EXPECT_NEAR(normal.rms, 1, 0.05);
    EXPECT_NEAR(normal.spread, std::sqrt(2), 0.1);
    EXPECT_NEAR(normal.sparsity, 0.2, 0.02);
    EXPECT_GT(of(kConstant).repeats, 0.99);
    EXPECT_NEAR(of(kConstant).mean, 1, 1e-9);
    for (const Kind kind : {kSorted, kAlternating, kLanes}) EXPECT_GT(of(kind).order, 0.95) << kind;
    EXPECT_NEAR(of(kFew).repeats, 0.5, 0.05);
    EXPECT_GT(of(kDominant).lost, 1e-6);
    EXPECT_EQ(of(kWithNan).spread, INFINITY);
  });
}

TEST(Pattern, OfSeveralLinesTogetherIsThatOfEachAlone) {
  for (const int64_t n : {2, 3, 17, 128, 129, 577, 9001}) {
    std::vector<double> all;
    for (int kind = 0; kind < kKinds; ++kind) std::ranges::copy(line_of(kind, n), std::back_inserter(all));
    const TensorView dense = tensor_of({kKinds, n}, all);
    const TensorView strided = with_last_axes_swapped(contiguous(with_last_axes_swapped(dense)));
    on_each_target([&] {
      const std::vector<Pattern> columns = patterns_of_lines(n % 2 == 0 ? dense : strided, kUnit);
      for (int kind = 0; kind < kKinds; ++kind) {
        const Pattern line = pattern_of(line_of(kind, n), kUnit);
        for (const auto member : {&Pattern::repeats, &Pattern::order, &Pattern::mean, &Pattern::lost,
                                  &Pattern::rms, &Pattern::spread, &Pattern::sparsity}) {
          if (columns[kind].*member == line.*member) continue;
          // A constant line's spread is the root of a rounding error.
          EXPECT_NEAR(columns[kind].*member, line.*member,
                      member == &Pattern::spread ? 1e-6 : 1e-10 * (1 + line.*member))
              << n << " terms of kind " << kind;
        }
      }
    });
  }
}

}  // namespace
}  // namespace conform
