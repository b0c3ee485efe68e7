// Results that could not be judged, and how sharp the others were.
#include <gmock/gmock.h>

#include <limits>

#include "reports/failure_groups.h"
#include "reports/json.h"
#include "reports/terminal.h"
#include "reports/wording.h"
#include "tests/reports/samples.h"

namespace conform::samples {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Inconclusive, IsGroupedByMessageWhateverItsNumbers) {
  const conform::Run run = run_of({inconclusive("a", "An overflow lost the bound."), failed(),
                                   inconclusive("b", "The sum of 64 terms lost the bound."),
                                   inconclusive("c", "The sum of 99 terms lost the bound.")});
  const std::vector<FailureGroup> groups = group_inconclusive(run);
  ASSERT_EQ(groups.size(), 2U);
  EXPECT_EQ(groups[0].title, "matmul: The sum of 64 terms lost the bound.");
  EXPECT_THAT(groups[0].results, ElementsAre(2, 3));
  EXPECT_EQ(group_failures(run).size(), 1U);
  EXPECT_THAT(render_failures(run, {}), AllOf(HasSubstr("Change the case, not the backend."),
                                              HasSubstr("INCONCLUSIVE matmul: An overflow lost"),
                                              HasSubstr("2 cases of matmul on sim: inconclusive\n"),
                                              HasSubstr("rerun: conform run --filter b\n")));
}

TEST(Sharpness, IsPutInWordsAndRoundedUp) {
  for (const auto& [share, percent] : std::vector<std::pair<double, std::string>>{{0.004, "0.4"},
                                                                                  {0.07, "7"},
                                                                                  {0.01231, "1.3"},
                                                                                  {0.00999, "1"},
                                                                                  {0.1, "10"},
                                                                                  {1.2e-7, "0.000012"},
                                                                                  {12, "1200"},
                                                                                  {2e-16, "2e-14"}}) {
    EXPECT_EQ(sharpness_text(share), "would fail if all outputs were off by " + percent + "% or more");
  }
  EXPECT_EQ(sharpness_text(0), "would fail if all outputs were off in the last bit");
  EXPECT_THAT(sharpness_text(std::numeric_limits<double>::infinity()), HasSubstr("any size"));
  EXPECT_THAT(sharpness_text(std::numeric_limits<double>::quiet_NaN()), HasSubstr("any size"));
}

TEST(Sharpness, OfTheLeastSensitivePassIsInTheSummary) {
  conform::Run run = run_of({passed("a"), passed("b"), passed("c"), inconclusive()});
  EXPECT_THAT(render_summary(run, {}), Not(HasSubstr("Least sensitive")));
  run.results[0].sharpness = 0;
  run.results[1].sharpness = 0.004;
  EXPECT_THAT(
      render_summary(run, {}),
      HasSubstr("Least sensitive passing case: b would fail if all outputs were off by 0.4% or more."));
}

TEST(Sharpness, IsReadBackEvenIfZeroOrInfinite) {
  for (const double share : {0.0, 0.25, std::numeric_limits<double>::infinity()}) {
    Result result = inconclusive();
    result.sharpness = share;
    EXPECT_EQ(parse_result_line(render_result_line(result), "line").sharpness, share);
  }
}

}  // namespace
}  // namespace conform::samples
