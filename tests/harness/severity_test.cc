// When a failure is worse than a baseline records.
#include "harness/gate/severity.h"

#include <gmock/gmock.h>

#include <random>

#include "harness/gate/baseline/apply.h"
#include "harness/gate/baseline/rewrite.h"
#include "harness/system/errors.h"

namespace conform::severity_test {
namespace {

using testing::HasSubstr;

// An output of 160 elements, by how many are at each level.
Discrepancy output_with(const std::map<ErrorMap::Level, int64_t>& levels, const std::string& name = "y") {
  Discrepancy found{.output = name, .shape = {160}, .map = ErrorMap()};
  for (const auto& [level, count] : levels) {
    found.map->histogram.at(level) = count;
    found.wrong += count;
  }
  return found;
}

Result failure_with(std::vector<Discrepancy> outputs, const std::string& id = "a@n=1",
                    const std::string& backend = "sim") {
  const bool is_unwritten = !outputs.empty() && outputs[0].map->histogram[ErrorMap::kUnwritten] > 0;
  return {{.case_id = id, .op = "add", .tags = {"t"}},
          {.status = Status::fail,
           .kind = is_unwritten ? FailureKind::unwritten : FailureKind::mismatch,
           .discrepancies = std::move(outputs),
           .elements_compared = 160},
          {.backend = backend}};
}

bool is_worse(std::vector<Discrepancy> before, std::vector<Discrepancy> after) {
  return !worse_outputs(severity_of(failure_with(std::move(before))),
                        severity_of(failure_with(std::move(after))))
              .empty();
}

bool is_known(const std::string& yaml, Result result) {
  BaselineJudge(parse_baseline(yaml, "b.yaml"), "b.yaml", "2026-06-15").judge(result);
  return result.status == Status::xfail;
}

std::string updated(const std::string& yaml, const std::vector<Result>& results,
                    Tighten tighten = Tighten::no) {
  const conform::Run run{.backends = {{.label = results[0].backend}}, .results = results};
  return render_baseline(rewrite_baseline(parse_baseline(yaml, "b.yaml"), run, tighten).baseline);
}

constexpr ErrorMap::Level kNan = ErrorMap::kNotFinite;

TEST(Severity, AllowsNoiseAndNoMore) {
  const Discrepancy mild = output_with({{3, 2}});
  EXPECT_FALSE(is_worse({mild}, {output_with({{7, 8}})}));
  EXPECT_TRUE(is_worse({mild}, {output_with({{3, 9}})}));
  EXPECT_TRUE(is_worse({mild}, {output_with({{8, 1}})}));
  EXPECT_FALSE(is_worse({output_with({{3, 8}})}, {output_with({{5, 8}})}));
  EXPECT_TRUE(is_worse({output_with({{3, 8}})}, {output_with({{6, 8}})}));
  EXPECT_TRUE(is_worse({mild}, {output_with({{kNan, 1}})}));
  EXPECT_TRUE(is_worse({output_with({{kNan, 2}})}, {output_with({{ErrorMap::kUnwritten, 1}})}));
  EXPECT_TRUE(is_worse({output_with({{3, 79}})}, {output_with({{3, 160}})}));
  EXPECT_TRUE(is_worse({output_with({{3, 150}, {kNan, 1}})}, {output_with({{3, 1}, {kNan, 150}})}));
  EXPECT_FALSE(is_worse({output_with({{3, 1}, {kNan, 9}})}, {output_with({{20, 10}})}));
}

TEST(Severity, JudgesEachOutputAlone) {
  const Discrepancy bad = output_with({{20, 160}});
  EXPECT_TRUE(is_worse({bad}, {bad, output_with({{1, 1}}, "z")}));
  EXPECT_TRUE(is_worse({bad, output_with({{1, 1}}, "z")}, {bad, output_with({{1, 50}}, "z")}));
  // The RMS test alone failed.
  EXPECT_FALSE(is_worse({}, {output_with({{1, 2}})}));
  EXPECT_TRUE(is_worse({}, {bad}));
}

TEST(Severity, MeasuresErrorsBeyondTheMap) {
  const auto off_by = [](double ratio) {
    Discrepancy found = output_with({{ErrorMap::kLargest, 160}});
    found.worst = {{.expected = 0, .actual = ratio, .allowed = 1}};
    return found;
  };
  EXPECT_TRUE(is_worse({off_by(1e9)}, {off_by(1e15)}));
  EXPECT_FALSE(is_worse({off_by(1e9)}, {off_by(2e9)}));
}

TEST(Severity, OfOneCaseOrBackendNeverRaisesAnothers) {
  const Discrepancy bad = output_with({{9, 100}});
  for (const std::string cases : {"a@n=1", "'a@*'"}) {
    const std::string text = updated("failures: [{cases: [" + cases +
                                         ": {'*': {wrong: 2}}]}]\n"
                                         "supported: {hip: {a: all}}",
                                     {failure_with({bad})});
    EXPECT_TRUE(is_known(text, failure_with({bad}))) << text;
    EXPECT_FALSE(is_known(text, failure_with({bad}, "a@n=1", "hip"))) << text;
    EXPECT_FALSE(is_known(text, failure_with({bad}, "a@n=2"))) << text;
  }
}

TEST(Severity, IsAddedToAnOlderLineOnlyWhenAsked) {
  const Result mild = failure_with({output_with({{3, 2}})});
  const Result bad = failure_with({output_with({{kNan, 160}})});
  Result crash = mild;
  crash.kind = FailureKind::crash;
  for (const std::string selector : {"cases: a@n=1", "cases: 'a*'", "tags: t"}) {
    const std::string old = "failures: [{" + selector + "}]";
    EXPECT_TRUE(is_known(updated(old, {mild}), bad));
    const std::string text = updated(old, {mild}, Tighten::yes);
    EXPECT_FALSE(is_known(text, bad)) << text;
    EXPECT_TRUE(is_known(text, crash)) << text;
    EXPECT_EQ(updated(text, {mild}, Tighten::yes), text);
  }
  EXPECT_TRUE(is_known(updated("failures: [{cases: a@n=1, may_pass: true}]", {mild}, Tighten::yes), bad));
}

TEST(Severity, AnUpdatedBaselineFitsItsRun) {
  std::mt19937 random(1);
  const auto any_output = [&](const std::string& name) {
    return output_with({{random() % 27 + 1, random() % 50 + 1}, {kNan, random() % 3 * 20}}, name);
  };
  std::string text = "failures: [{cases: ['a*': {y: {error: 8}}]}]";
  for (int step = 0; step < 100; ++step) {
    std::vector<Result> results;
    const std::string backend = random() % 2 == 0 ? "sim" : "hip";
    for (const std::string& id : {std::string("a@n=1"), std::string("b"), "c@x=" + std::string(1100, 'c')})
      results.push_back(failure_with({any_output(random() % 2 == 0 ? "y" : "z[0]")}, id, backend));
    const auto tighten = static_cast<Tighten>(random() % 2 == 0);
    text = updated(text, results, tighten);
    for (const Result& result : results) ASSERT_TRUE(is_known(text, result)) << text;
    ASSERT_EQ(updated(text, results, tighten), text);
  }
}

TEST(Severity, ABadRecordIsRefusedWithItsPlace) {
  for (const auto& [record, complaint] :
       std::map<std::string, std::string>{{"", "give the case with no colon"},
                                          {"{wrong: 2}", "expected an output's name"},
                                          {"{y: {wrnog: 2}}", "wrnog"},
                                          {"{y: {wrong: -1}}", "negative"},
                                          {"{y: {error: .nan}}", "'error' must be above 0"}}) {
    const std::string text = "failures:\n- cases:\n  - a: " + record;
    EXPECT_THAT([&] { parse_baseline(text, "b.yaml"); }, testing::ThrowsMessage<InputError>(testing::AllOf(
                                                             HasSubstr("b.yaml:3:"), HasSubstr(complaint))));
  }
}

}  // namespace
}  // namespace conform::severity_test
