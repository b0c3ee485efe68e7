// The verdict on a run, and on the difference between two.
#include "harness/gate/verdict.h"

#include <gmock/gmock.h>

#include "harness/gate/diff.h"
#include "reports/tally.h"
#include "tests/reports/samples.h"

namespace conform::samples {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> reasons_against(const Run& run) {
  const Verdict verdict = verdict_of(run);
  EXPECT_EQ(verdict.passed, verdict.reasons.empty());
  return verdict.reasons;
}

TEST(Verdict, PassesWithAComparedOutputAndNoFailure) {
  EXPECT_THAT(reasons_against(run_of({passed(), rejected(), unsupported("no bf16")})), IsEmpty());
}

TEST(Verdict, FailsOnAFailure) {
  EXPECT_THAT(reasons_against(run_of({passed(), failed()})), ElementsAre("1 case failed on sim."));
}

TEST(Verdict, AllowsAKnownFailureButNoUnexpectedPass) {
  auto run = run_of({passed(), failed()});
  run.results[1].status = Status::xfail;
  EXPECT_THAT(reasons_against(run), IsEmpty());
  run.results[0].status = Status::xpass;
  EXPECT_THAT(reasons_against(run), ElementsAre("1 case passed unexpectedly on sim."));
}

TEST(Verdict, FailsWhenNothingWasCompared) {
  EXPECT_THAT(reasons_against(run_of({unsupported("a"), unsupported("b"), rejected()})),
              ElementsAre("No output was compared on sim: of its 3 cases, 2 were unsupported and 1 only "
                          "checked that an invalid call is rejected."));
  EXPECT_THAT(reasons_against(run_of({})), ElementsAre("No output was compared on sim: no case ran on it."));
  EXPECT_THAT(reasons_against({}), ElementsAre("No backend was run."));
}

TEST(Verdict, TellsUnjudgedOutputsFromRejections) {
  Result result = rejected();
  result.elements_unjudged = 4;
  EXPECT_THAT(reasons_against(run_of({result})),
              ElementsAre("No output was compared on sim: of its 1 case, 1 had no element with a single "
                          "right value to check."));
}

TEST(Verdict, OneBackendCannotVouchForAnother) {
  auto run = run_of({passed()});
  run.backends.push_back({.label = "cuda"});
  EXPECT_THAT(reasons_against(run), Contains("No output was compared on cuda: no case ran on it."));
}

TEST(Verdict, FailsWhenIncomplete) {
  auto run = run_of({passed()});
  run.cases_selected = 3;
  EXPECT_THAT(reasons_against(run), ElementsAre("There are results for only 1 of 3 selected cases on sim."));
  run.interrupted = true;
  EXPECT_THAT(reasons_against(run), ElementsAre("The run was interrupted."));
  run.interrupted = false;
  run.stopped_early = "--fail-fast";
  EXPECT_THAT(reasons_against(run), ElementsAre("The run stopped early: --fail-fast."));
}

TEST(Inconclusive, FailsTheRunUnlessAllowedOrKnown) {
  conform::Run run = run_of({passed(), inconclusive()});
  EXPECT_THAT(verdict_of(run).reasons, ElementsAre(HasSubstr("1 case was inconclusive on sim")));
  run.allow_inconclusive = true;
  EXPECT_TRUE(verdict_of(run).passed);
  run.allow_inconclusive = false;
  run.results.back().baseline = BaselineMatch{.outcome = BaselineOutcome::known_inconclusive};
  EXPECT_TRUE(verdict_of(run).passed);
  EXPECT_EQ(describe(tally_of(run)), "1 passed, 0 failed, 1 inconclusive (1 in the baseline)");
}

TEST(Inconclusive, CountsAsNothingCompared) {
  conform::Run run = run_of({inconclusive()});
  run.allow_inconclusive = true;
  run.results.front().outputs_compared = 1;
  EXPECT_THAT(verdict_of(run).reasons,
              ElementsAre("No output was compared on sim: of its 1 case, 1 was inconclusive."));
}

TEST(Inconclusive, IsNeverAFixNorAQuietChange) {
  const auto change = [](const Result& before, const Result& after) -> std::optional<Change> {
    const Diff diff = diff_runs(run_of({passed("other"), before}), run_of({passed("other"), after}));
    return diff.changes.empty() ? std::nullopt : std::optional(diff.changes.begin()->first);
  };
  const Result declined = unsupported("no");
  const std::string& id = declined.case_id;
  EXPECT_TRUE(is_regression(Change::now_inconclusive));
  for (const Result& before : {passed(id), failed(id), declined})
    EXPECT_EQ(change(before, inconclusive(id)), Change::now_inconclusive);
  EXPECT_EQ(change(inconclusive(id), inconclusive(id)), std::nullopt);
  EXPECT_EQ(change(inconclusive(id), passed(id)), Change::new_pass);
  EXPECT_EQ(change(inconclusive(id), failed(id)), Change::new_failure);
  EXPECT_EQ(change(inconclusive(id), declined), Change::no_longer_supported);
  EXPECT_TRUE(diff_runs(run_of({passed(), inconclusive()}), run_of({passed()}))
                  .changes.contains(Change::no_longer_run));
  EXPECT_THAT(diff_runs(run_of({inconclusive()}), run_of({inconclusive()})).reasons,
              ElementsAre(HasSubstr("No case was conclusive")));
}

TEST(Sharpness, IsARegressionOnceItHasMoreThanDoubled) {
  const auto changes = [](std::optional<double> before, std::optional<double> after) {
    Result was = passed();
    Result is = passed();
    was.sharpness = before;
    is.sharpness = after;
    return diff_runs(run_of({was}), run_of({is})).changes;
  };
  EXPECT_EQ(changes(0.004, 0.009).at(Change::less_checked).front().detail,
            "before, it would fail if all outputs were off by 0.4% or more; now it would fail if all outputs "
            "were off by 0.9% or more");
  EXPECT_TRUE(changes(0, 1e-7).contains(Change::less_checked));
  EXPECT_TRUE(changes(0, 0).empty());
  EXPECT_TRUE(changes(0.004, 0.007).empty());
  EXPECT_TRUE(changes(0.004, 0.001).empty());
  EXPECT_TRUE(changes(std::nullopt, 0.004).empty());
}

}  // namespace
}  // namespace conform::samples
