#include <gmock/gmock.h>

#include <fmt/format.h>

#include <functional>
#include <random>

#include "reports/failure_groups.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/terminal.h"
#include "tests/reports/samples.h"

namespace conform::samples {
namespace {

using testing::HasSubstr;

struct Call {
  std::string dtype;
  bool strided;
  int k;
};

// A cause's id, which is empty for wrong values with no cause, or nothing for a pass.
using Outcome = std::optional<std::string>;

Outcome fails_if(bool condition, const std::string& cause = "") {
  return condition ? Outcome(cause) : std::nullopt;
}

// Every dtype, with b strided or not, for K from 4 to 160 in steps of 4.
std::vector<Result> results_of(const std::function<Outcome(const Call&)>& outcome_of) {
  std::vector<Result> results;
  for (const std::string dtype : {"f16", "bf16", "f32"}) {
    for (int i = 0; i < 80; ++i) {
      const Call call{dtype, i % 2 == 1, (i / 2 + 1) * 4};
      const std::string id =
          fmt::format("linear@dtype={},K={}{}", dtype, call.k, call.strided ? ",b=pitched" : "");
      const Outcome outcome = outcome_of(call);
      Result& result = results.emplace_back(outcome ? failed(id) : passed(id));
      result.dtype = dtype;
      result.cause_id = outcome.value_or("");
      result.cause = result.cause_id;
      if (outcome) result.discrepancies[0].worst.resize(1);
      result.traits = {{"dtype", dtype}, {"K", std::to_string(call.k)}, {"rank", "2"}};
      if (call.strided) result.traits.push_back({"b", "strided"});
    }
  }
  return results;
}

std::vector<FailureGroup> groups_if(const std::function<Outcome(const Call&)>& outcome_of) {
  return group_failures(run_of(results_of(outcome_of)));
}

std::string in_common_if(const std::function<bool(const Call&)>& fails) {
  return groups_if([&](const Call& call) { return fails_if(fails(call)); }).at(0).in_common;
}

TEST(Triggers, AreTheRuleThatTheFailuresFollow) {
  EXPECT_EQ(in_common_if([](const Call& c) { return c.dtype == "f16" && c.strided; }),
            "only when dtype is f16, and b is strided");
  EXPECT_EQ(in_common_if([](const Call& c) { return c.dtype != "f32"; }), "only when dtype is bf16 or f16");
  EXPECT_EQ(in_common_if([](const Call& c) { return c.k % 16 != 0 && !c.strided; }),
            "only when K is not a multiple of 16, and b is not strided");
  EXPECT_EQ(in_common_if([](const Call& c) { return c.k > 101 && c.k % 8 == 0; }),
            "only when K is at least 104 (passes at 96) and is a multiple of 8");
  EXPECT_EQ(in_common_if([](const Call& c) { return c.k < 10; }), "only when K is at most 8 (passes at 12)");
}

TEST(Triggers, CountThePassesThatMeetThem) {
  EXPECT_EQ(in_common_if([](const Call& c) { return c.dtype == "f16" && c.k != 28; }),
            "only when dtype is f16; then 78 cases fail and 2 pass");
  EXPECT_EQ(in_common_if([](const Call&) { return true; }), "in every comparable case");
}

TEST(Triggers, MayLeaveOutAStrayFailure) {
  EXPECT_EQ(in_common_if([](const Call& c) {
              return c.dtype == "f16" ? c.strided && c.k < 20 : c.dtype == "f32" && c.k == 156 && !c.strided;
            }),
            "but for 1 case, only when dtype is f16, K is at most 16 (passes at 20), and b is strided");
}

TEST(Triggers, NameWhatTheRunCannotTellApart) {
  std::vector<Result> results = results_of([](const Call& c) { return fails_if(c.strided); });
  EXPECT_EQ(group_failures(run_of(results)).at(0).undecided, "");
  for (Result& result : results) {
    if (has_failed(result)) result.traits.push_back({"bias", "given"});
  }
  EXPECT_EQ(group_failures(run_of(results)).at(0).undecided,
            "whether it matters that b is strided, or that bias is given");
}

TEST(Triggers, AreAboutTheKernelOnlyIfTheCallDoesNotTell) {
  const auto in_common_with_notes = [](const std::function<bool(const Call&)>& fails) {
    std::vector<Result> results = results_of([&](const Call& c) { return fails_if(fails(c)); });
    for (Result& result : results) result.note = has_failed(result) ? "split_k" : "plain";
    return group_failures(run_of(results)).at(0).in_common;
  };
  EXPECT_EQ(in_common_with_notes([](const Call& c) { return c.strided; }), "only when b is strided");
  EXPECT_EQ(in_common_with_notes([](const Call& c) { return c.k % 3 == 1; }),
            "only when the kernel is \"split_k\"");
}

TEST(Triggers, DiscountPassesThatCouldNotHaveFailed) {
  std::vector<Result> results = results_of([](const Call& c) { return fails_if(c.strided && c.k > 8); });
  for (Result& result : results) {
    if (result.case_id.ends_with("K=4,b=pitched")) result.checks = {"refusal"};
    if (result.case_id.ends_with("K=8,b=pitched")) result.elements_compared = 0;
  }
  EXPECT_EQ(group_failures(run_of(results)).at(0).in_common, "only when b is strided");
}

TEST(Triggers, AreNotFoundInRandomFailures) {
  std::mt19937 random(7);
  std::vector<Result> calls = results_of([](const Call&) { return fails_if(false); });
  for (Result& result : calls) {
    for (int i = 0; i < 8; ++i) {
      result.traits.push_back({fmt::format("size {}", i), std::to_string(1 + random() % (8U << i))});
      if (random() % (2 + i) == 0) result.traits.push_back({fmt::format("input {}", i), "strided"});
    }
  }
  auto run = run_of(calls);
  for (int trial = 0; trial < 100; ++trial) {
    for (Result& result : run.results) result.status = Status::pass;
    for (int i = 0; i < 3 + trial % 5 * (trial % 20); ++i) {
      Result& result = run.results[random() % calls.size()];
      result.status = Status::fail;
      result.kind = FailureKind::mismatch;
    }
    EXPECT_EQ(group_failures(run).at(0).in_common, "") << trial;
  }
}

TEST(NearPasses, StandInForATriggerWhereOneCallFails) {
  const FailureGroup group = groups_if([](const Call& c) { return fails_if(c.k == 84 && c.strided); }).at(0);
  EXPECT_EQ(group.in_common, "");
  EXPECT_EQ(group.near_passes, "the example without b=pitched; with K=88 or 80 or 92 or 36 more");
}

TEST(NearPasses, AreFoundByTraitsWhereIdsSayNothing) {
  Result failure = failed("one");
  Result near = passed("near");
  Result far = passed("far");
  failure.traits = {{"dtype", "f16"}, {"K", "8"}, {"b", "strided"}};
  near.traits = {{"dtype", "f16"}, {"K", "9"}};
  far.traits = {{"dtype", "f32"}, {"K", "9"}};
  EXPECT_EQ(group_failures(run_of({far, failure, near})).at(0).near_passes,
            "near, which differs from the example in that K is 9, b is not strided");
}

Outcome one_fault_in_three_guises(const Call& c) {
  return fails_if(c.strided, c.k <= 40 ? "matmul/strides:b" : c.k <= 120 ? "pattern/nan" : "");
}

TEST(Joining, PutsTheSymptomsOfOneTriggerUnderItsMistake) {
  const auto groups = groups_if(one_fault_in_three_guises);
  ASSERT_EQ(groups.size(), 1U);
  EXPECT_EQ(groups[0].title, "matmul/strides:b Only 30 of the 120 cases show this.");
  EXPECT_EQ(groups[0].in_common, "only when b is strided");
  EXPECT_EQ(groups[0].other_symptoms, "in 60 cases: pattern/nan\nin 30 cases: other wrong values.");
}

TEST(Joining, TakesTheSameCaseInAnotherDtype) {
  const auto groups = groups_if([](const Call& c) {
    return fails_if(c.k == 84 && c.strided, c.dtype == "f32" ? "matmul/tail_dropped" : "");
  });
  ASSERT_EQ(groups.size(), 1U);
  EXPECT_EQ(groups[0].title, "matmul/tail_dropped");
}

TEST(Joining, KeepsTwoFaultsApart) {
  const auto count_with = [](const std::string& second) {
    return groups_if([&](const Call& c) {
             return c.strided && c.k <= 40 ? Outcome("matmul/strides:b") : fails_if(c.k >= 140, second);
           })
        .size();
  };
  EXPECT_EQ(count_with(""), 2U);
  EXPECT_EQ(count_with("pattern/nan"), 2U);
  // Even under one trigger.
  EXPECT_EQ(groups_if([](const Call& c) {
              return fails_if(c.strided, c.k <= 80 ? "matmul/a" : "matmul/b");
            }).size(),
            2U);
}

TEST(Joining, TakesAMistakeThatMostCasesContradictForChance) {
  for (const std::string usual : {"pattern/small", "matmul/strides:b"}) {
    const auto groups =
        groups_if([&](const Call& c) { return fails_if(c.strided, c.k == 80 ? "matmul/ties" : usual); });
    ASSERT_EQ(groups.size(), 1U);
    EXPECT_EQ(groups[0].title, usual);
    EXPECT_EQ(groups[0].other_symptoms, "in 3 cases: other wrong values.");
  }
}

TEST(Joining, PutsASpecialCaseUnderTheGeneralMistake) {
  const auto groups = groups_if([](const Call& c) {
    return fails_if(c.strided, c.k <= 120 ? "matmul/first_index:b" : "matmul/index:b");
  });
  ASSERT_EQ(groups.size(), 1U);
  EXPECT_EQ(groups[0].title, "matmul/index:b");
}

TEST(Joining, LetsNoRareGuessHeadAGroup) {
  for (const std::string rare : {"pattern/nan_by_gaps", "pattern/small", "matmul/a|matmul/b"}) {
    const auto groups =
        groups_if([&](const Call& c) { return fails_if(c.strided, c.k == 80 ? rare : "pattern/nan"); });
    ASSERT_EQ(groups.size(), 1U);
    EXPECT_EQ(groups[0].title, "pattern/nan");
    EXPECT_THAT(groups[0].other_symptoms, testing::Not(HasSubstr("gaps")));
  }
}

TEST(Joining, PutsAGraphWithItsWrongNodesOperator) {
  std::vector<Result> results = results_of([](const Call& c) { return fails_if(c.strided); });
  Result graph = results[1];
  graph.op = "graph";
  graph.node = "n";
  graph.message = fmt::format("at node 'n' ({}), 1 of 2 elements is wrong", results[1].op);
  results.push_back(graph);
  const auto groups = group_failures(run_of(results));
  ASSERT_EQ(groups.size(), 1U);
  EXPECT_EQ(groups[0].results.size(), 121U);
  results.back().message = "at node 'n' (other), 1 of 2 elements is wrong";
  EXPECT_EQ(group_failures(run_of(results)).size(), 2U);
}

TEST(Triggers, AreTriedOnAllOfAnOperatorsFailures) {
  const auto groups =
      groups_if([](const Call& c) { return fails_if(c.strided, fmt::format("matmul/{}", c.k)); });
  EXPECT_THAT(groups.back().in_common,
              testing::AllOf(HasSubstr("with the other failures"), HasSubstr("only when b is strided")));
}

TEST(Triggers, AreInEveryReportOfAFileReadBack) {
  auto run = parse_results(render_json(run_of(results_of(one_fault_in_three_guises))), "");
  run.verdict.failing_results = {1};
  for (const std::string& text :
       {render_failures(run, {}), render_markdown(run), render_junit(run), render_json(run)})
    EXPECT_THAT(text, HasSubstr("only when b is strided"));
}

}  // namespace
}  // namespace conform::samples
