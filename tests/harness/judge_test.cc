#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "harness/judge/compare.h"
#include "harness/judge/output_judge.h"
#include "harness/judge/sharpness.h"
#include "tests/references/each_target.h"

namespace conform {
namespace {

using testing::HasSubstr;

bool passes(double got, double exact, double bound, DType dtype = DType::f16,
            const Tolerance& tolerance = {}) {
  return judge_element(got, exact, bound, dtype, tolerance).passes;
}

TEST(Rule, AllowsHalfAnUlpAndTheBound) {
  EXPECT_TRUE(passes(1025, 1026, 0.5));
  EXPECT_FALSE(passes(1025, 1026, 0.49));
  EXPECT_DOUBLE_EQ(judge_element(1025, 1026, 2, DType::f16, {}).ratio, 0.25);
  EXPECT_EQ(judge_element(1026, 1026.4, 2, DType::f16, {}).ratio, 0);
  EXPECT_TRUE(passes(1025, 1026, 0.01, DType::f16, {.ulps = 1}));
}

TEST(Rule, WithNoBoundOnlyCorrectRoundingPasses) {
  EXPECT_TRUE(passes(2048, 2049, 0));
  EXPECT_FALSE(passes(2050, 2049, 0));
  EXPECT_FALSE(passes(2047, 2048, 0));
}

TEST(Rule, NanAndInfinityPassOnlyWhereTheyAreRight) {
  EXPECT_TRUE(passes(NAN, NAN, 0));
  EXPECT_FALSE(passes(0, NAN, 0));
  EXPECT_FALSE(passes(NAN, 1, 1e9));
  EXPECT_FALSE(passes(-INFINITY, INFINITY, 0));
  EXPECT_FALSE(passes(65504, INFINITY, 0));
  EXPECT_TRUE(passes(INFINITY, 65519, 1));
  EXPECT_FALSE(passes(INFINITY, 65518, 1));
  EXPECT_FALSE(passes(-INFINITY, 1e6, 1));
  EXPECT_FALSE(passes(65504, 65530, 1));
  EXPECT_FALSE(passes(NAN, 1, 0, DType::f16, {.fixed = FixedTolerance{1e9, 1e9}}));
}

TEST(Rule, IntegersAreExactButForATie) {
  EXPECT_FALSE(passes(16777217, 16777216, 0, DType::s32));
  EXPECT_TRUE(passes(3, 3.5, 0.5, DType::s8));
  EXPECT_FALSE(passes(5, 3.5, 0.5, DType::s8));
}

TEST(Screen, NeverPassesWhatTheRuleFails) {
  on_each_target([] {
    std::mt19937 random(1);
    const auto pick = [&](const std::vector<double>& values) { return values[random() % values.size()]; };
    int screened = 0;
    for (int round = 0; round < 20000; ++round) {
      const DType dtype = std::array{DType::f16, DType::bf16, DType::f32}[round % 3];
      const FloatFormat& format = format_of(dtype);
      const double centre =
          pick({0, 1, -2, 0.3, format.smallest_subnormal(), format.largest(), INFINITY, NAN});
      const double ulp = format.ulp(centre);
      std::vector<double> exact(19, 1);
      std::vector<double> got = exact;
      std::vector<double> bounds(19, 1);
      const size_t i = random() % exact.size();
      exact[i] = centre + ulp * pick({0, 0.25, -0.25, 0.5, -0.5});
      bounds[i] = ulp * pick({0, 0.01, 0.5, 1, 3, INFINITY});
      got[i] = format.round(centre + ulp * pick({0, 0, 0.5, -0.5, 1, -1, 2, 5, NAN}));
      const Screen screen = screen_block(got.data(), exact, bounds.data(), dtype);
      if (!screen.all_pass) continue;
      ++screened;
      const ElementVerdict verdict = judge_element(got[i], exact[i], bounds[i], dtype, {});
      ASSERT_TRUE(verdict.passes) << got[i] << " for " << exact[i] << " within " << bounds[i];
      ASSERT_DOUBLE_EQ(screen.ratio, verdict.ratio);
    }
    EXPECT_GT(screened, 4000);
  });
}

// Judges 64 rows of 64 normal values, as `store` rounds them to f16, within a bound of `bound_ulps`.
Judgement judge_rounding(const std::function<double(double, double)>& store, double bound_ulps,
                         double drift = 0) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  const NewTensor got(make_desc(DType::f16, {64, 64}));
  std::vector<double> exact;
  std::vector<double> bounds;
  for (int64_t i = 0; i < 4096; ++i) {
    const double value = exact.emplace_back(normal(random));
    bounds.push_back(bound_ulps * kF16.ulp(value));
    store_scalar(DType::f16, store(value, kF16.ulp(value)), got.data + 2 * i);
  }
  OutputJudge judge("y", got.view, {}, std::nullopt);
  judge.allow({.rms = true, .groups = 64, .group_length = 64, .drift = drift});
  judge.values(0, exact, bounds);
  Judgement found;
  judge.add_to(found);
  return found;
}

TEST(WholeTensor, PassesCorrectRounding) {
  const Judgement verdict = judge_rounding([](double value, double /*ulp*/) { return value; }, 0.01);
  EXPECT_THAT(verdict.checks, testing::ElementsAre("values", "rms", "bias"));
  EXPECT_EQ(verdict.kind, std::nullopt);
}

TEST(WholeTensor, CatchesATruncatingStoreWithinTheBound) {
  const Judgement verdict =
      judge_rounding([](double value, double ulp) { return std::trunc(value / ulp) * ulp; }, 8);
  EXPECT_TRUE(verdict.discrepancies.empty());
  EXPECT_THAT(verdict.message, HasSubstr("ulp toward zero"));
}

TEST(WholeTensor, AllowsDriftOnlyTowardZero) {
  const auto leaning = [](double ulps) {
    return [ulps](double value, double ulp) { return value + std::copysign(1.0, value) * ulps * ulp; };
  };
  const double drift = 0.25 * kF16.unit_roundoff();
  EXPECT_NE(judge_rounding(leaning(-0.4), 8).kind, std::nullopt);
  EXPECT_EQ(judge_rounding(leaning(-0.4), 8, drift).kind, std::nullopt);
  EXPECT_NE(judge_rounding(leaning(0.4), 8, drift).kind, std::nullopt);
}

TEST(WholeTensor, CatchesNoiseWithinTheBound) {
  int sign = 1;
  const Judgement verdict =
      judge_rounding([&](double value, double ulp) { return value + 0.6 * ulp * (sign = -sign); }, 1.2);
  EXPECT_TRUE(verdict.discrepancies.empty());
  EXPECT_THAT(verdict.message, HasSubstr("the RMS error is"));
}

TEST(OutputJudge, MovedDataMustKeepNanPayloadsAndTheSignOfZero) {
  const std::array<uint16_t, 3> expected = {0x7e01, 0x8000, 0x3c00};
  const std::array<uint16_t, 3> got = {0x7e00, 0x0000, 0x3c00};
  OutputJudge judge("y", {make_desc(DType::f16, {3}), reinterpret_cast<const std::byte*>(got.data())}, {},
                    std::nullopt);
  judge.bits(0, 3, reinterpret_cast<const std::byte*>(expected.data()));
  Judgement judgement;
  judge.add_to(judgement);
  const Discrepancy found = judgement.discrepancies.at(0);
  ASSERT_EQ(found.wrong, 2);
  EXPECT_EQ(found.worst[0].expected_bits, "0x7e01");
  EXPECT_EQ(found.worst[1].actual_bits, "0x0000");
  EXPECT_THAT(found.worst[1].index, testing::ElementsAre(1));
}

TEST(OutputJudge, FindsAWrongElementInRowsThatLieApart) {
  std::vector<double> all(5 * 3000);
  std::iota(all.begin(), all.end(), 0);
  const TensorView exact = tensor_of({5, 3000}, all);
  all[3 * 3000 + 2500] += 1;
  OutputJudge judge("y", tensor_of({5, 3000}, all), {}, std::nullopt);
  for (const auto& [first, length] : {std::pair(100, 2900), {0, 100}}) {
    const std::vector<double> values = TensorReader(sliced(exact, 1, first, length)).all_values();
    judge.rows({first, length, 3000}, values, std::vector<double>(values.size(), 1e-3));
  }
  Judgement judgement;
  judge.add_to(judgement);
  ASSERT_EQ(judgement.message, "1 of 15000 elements of y is wrong");
  EXPECT_EQ(judgement.discrepancies[0].worst[0].index, (Shape{3, 2500}));
}

TEST(Sharpness, MissesNoElementOfALaterBlock) {
  const auto after = [](size_t at, double value, double bound) {
    auto sharpness = std::make_unique<Sharpness>(DType::f16, Tolerance());
    std::vector<double> values(37, 4.0);
    std::vector<double> bounds(37, 1.1);
    sharpness->add(values, bounds);
    values[at] = value;
    bounds[at] = bound;
    sharpness->add(values, bounds);
    return sharpness;
  };
  for (const size_t at : {0, 17, 36}) {
    EXPECT_NEAR(after(at, 4, 2)->share(), 0.275 + 0x1p-11, 2e-8);
    EXPECT_NEAR(after(at, 4, 1.09999)->share(), 0.2749975 + 0x1p-11, 2e-8);
    EXPECT_EQ(after(at, 1e-7, 0)->share(), 0);
    EXPECT_EQ(after(at, 4, INFINITY)->looseness(), Looseness::unbounded);
    EXPECT_FALSE(after(at, NAN, 1)->is_finite());
    EXPECT_FALSE(after(at, 1e5, 1e5)->is_finite());
  }
}

TEST(OutputJudge, RejectsAReferenceThatSkippedElements) {
  const NewTensor got(make_desc(DType::f32, {3}));
  OutputJudge judge("y", got.view, {}, std::nullopt);
  judge.bits(0, 2, got.data);
  Judgement judgement;
  EXPECT_THROW(judge.add_to(judgement), std::logic_error);
}

}  // namespace
}  // namespace conform
