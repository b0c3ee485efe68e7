// Reading, applying and rewriting baselines.
#include <gmock/gmock.h>

#include <random>

#include <fmt/format.h>

#include "harness/gate/baseline/apply.h"
#include "harness/gate/baseline/rewrite.h"
#include "harness/system/errors.h"

namespace conform {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Outcome = BaselineOutcome;

constexpr const char* kToday = "2026-06-15";

Result result_of(const std::string& id, Status status, const std::string& backend = "sim",
                 FailureKind kind = FailureKind::mismatch) {
  Result result{
      {.case_id = id, .op = "add", .tags = {id.substr(0, 1)}}, {.status = status}, {.backend = backend}};
  if (status == Status::fail) result.kind = kind;
  return result;
}

Run run_of(std::vector<Result> results) {
  Run run{.results = std::move(results)};
  for (const Result& result : run.results) {
    if (std::ranges::count(run.backends, result.backend, &BackendInfo::label) == 0)
      run.backends.push_back({.label = result.backend});
  }
  return run;
}

std::optional<Outcome> outcome_of(const BaselineJudge& judge, Result result) {
  judge.judge(result);
  return result.baseline ? std::optional(result.baseline->outcome) : std::nullopt;
}

std::optional<Outcome> outcome_under(const std::string& yaml, const Result& result) {
  return outcome_of(BaselineJudge(parse_baseline(yaml, "b.yaml"), "b.yaml", kToday), result);
}

std::string rewritten(const std::string& yaml, const Run& run) {
  return render_baseline(rewrite_baseline(parse_baseline(yaml, "b.yaml"), run).baseline);
}

std::string refusal_of(const std::string& yaml) {
  try {
    parse_baseline(yaml, "b.yaml");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Baseline, MatchesByIdNameGlobTagAndBackend) {
  const auto knows = [](const std::string& entry) {
    return outcome_under("failures: [" + entry + "]", result_of("a/b@n=1", Status::fail, "torch:cuda")) ==
           Outcome::known_failure;
  };
  for (const char* entry :
       {"{cases: a/b@n=1}", "{cases: a/b}", "{cases: '*/b'}", "{cases: 'a/*n=[12]'}", "{tags: [x, a]}",
        "{tags: a, cases: a/b, backend: [hip, 'torch*']}", "{tags: a, except: {hip: a/b}}",
        "{tags: a, kind: [crash, mismatch]}", "{tags: a, expires: 2026-06-15}"}) {
    EXPECT_TRUE(knows(entry)) << entry;
  }
  for (const char* entry :
       {"{cases: a/b@n=11}", "{cases: a}", "{cases: 'b*'}", "{tags: x, cases: a/b}",
        "{tags: a, backend: torch}", "{tags: a, except: '*n=1'}", "{tags: a, kind: crash}",
        "{tags: a, expires: 2026-06-14}", "{tags: a}, {cases: a/b@n=1, kind: crash}"}) {
    EXPECT_FALSE(knows(entry)) << entry;
  }
}

TEST(Baseline, KnowsThatAListedCaseUsedToRun) {
  const Result result = result_of("a@n=1", Status::unsupported);
  EXPECT_EQ(outcome_under("failures: [{cases: a@n=1}]", result), Outcome::lost_support);
  EXPECT_EQ(outcome_under("failures: [{cases: 'a*'}]", result), std::nullopt);
  EXPECT_EQ(outcome_under("supported: {'s*': {a: [all, not n=2]}}", result), Outcome::lost_support);
  EXPECT_EQ(outcome_under("supported: {sim: {a: [all, not n=1]}}", result), std::nullopt);
}

TEST(Baseline, TakesTheValuesOfARuleInAnyOrderAndSpacing) {
  EXPECT_EQ(
      outcome_under("supported: {sim: {a: 'n=2, m=1'}}", result_of("a@m=1,k=0,n=2", Status::unsupported)),
      Outcome::lost_support);
}

TEST(Baseline, NamesThePlaceOfAMistake) {
  EXPECT_THAT(refusal_of("version: 2\nnew: 1"),
              HasSubstr("b.yaml:1:10: this conform reads baselines of version 1"));
  EXPECT_THAT(refusal_of("failures:\n- {case: a}"), AllOf(HasSubstr("b.yaml:2:4"), HasSubstr("'cases'")));
  EXPECT_THAT(refusal_of("failures: [{backend: sim}]"), HasSubstr("needs 'cases' or 'tags'"));
  EXPECT_THAT(refusal_of("failures: [{tags: a, cases: []}]"), HasSubstr("this list is empty"));
  EXPECT_THAT(refusal_of("failures: [{tags: a, backend: ~}]"), HasSubstr("'backend' has no value"));
  EXPECT_THAT(refusal_of("failures: [{tags: a, kind: crush}]"), HasSubstr("'crash'"));
  EXPECT_THAT(refusal_of("supported: {sim: {a: most}}"), HasSubstr("expected 'all' or values"));
  EXPECT_THAT(refusal_of("supported: {sim: {'a*': all}}"), HasSubstr("cannot be a glob"));
  for (const std::string date : {"2026-02-30", "01/02/2026", "2026-1-2", "soon"})
    EXPECT_THAT(refusal_of("failures: [{tags: a, expires: " + date + "}]"), HasSubstr("YYYY-MM-DD"));
}

TEST(Baseline, AcceptsAnInconclusiveResultOnlyByName) {
  const auto outcome = [](const std::string& entries, Status status) {
    return outcome_under("failures: [" + entries + "]", result_of("a@n=1", status));
  };
  EXPECT_EQ(outcome("", Status::inconclusive), std::nullopt);
  EXPECT_EQ(outcome("{cases: a}", Status::inconclusive), std::nullopt);
  EXPECT_EQ(outcome("{cases: a, may_pass: true}", Status::inconclusive), std::nullopt);
  EXPECT_EQ(outcome("{cases: b, kind: inconclusive}", Status::inconclusive), std::nullopt);
  EXPECT_EQ(outcome("{cases: a, kind: inconclusive}", Status::inconclusive), Outcome::known_inconclusive);
  EXPECT_EQ(outcome("{cases: a, kind: inconclusive, expires: 2026-06-14}", Status::inconclusive),
            Outcome::expired);

  EXPECT_EQ(outcome("{cases: a, kind: inconclusive}", Status::fail), Outcome::changed_kind);
  EXPECT_EQ(outcome("{cases: a, kind: [inconclusive, mismatch]}", Status::fail), Outcome::known_failure);
  EXPECT_EQ(outcome("{cases: a, kind: inconclusive}", Status::pass), Outcome::unexpected_pass);
  EXPECT_EQ(outcome("{tags: a, kind: inconclusive, may_pass: true}", Status::pass), Outcome::allowed_pass);
  EXPECT_EQ(outcome("{tags: a, kind: inconclusive, may_pass: true}, {cases: a}", Status::pass),
            Outcome::unexpected_pass);
}

TEST(Rewrite, TakesAnInconclusiveResultAsNoEvidence) {
  const conform::Run run =
      run_of({result_of("a@n=1", Status::inconclusive), result_of("b@n=1", Status::inconclusive),
              result_of("c@n=1", Status::inconclusive)});
  const std::string old =
      "failures: [{cases: [a@n=1, 'a*'], kind: crash}, {cases: b, kind: inconclusive}]\n"
      "supported: {sim: {a: all, b: all, c: all}}";
  EXPECT_EQ(rewritten(old, run), render_baseline(parse_baseline(old, "b.yaml")));
  EXPECT_THAT(rewritten(old, run), HasSubstr("kind: inconclusive"));
}

TEST(Rewrite, DropsAnInconclusiveEntryOnceItsCaseIsJudged) {
  const std::string old = "failures: [{cases: a@n=1, kind: inconclusive, reason: Too long.}]";
  EXPECT_THAT(rewritten(old, run_of({result_of("a@n=1", Status::pass)})), HasSubstr("failures: []"));
  EXPECT_THAT(rewritten(old, run_of({result_of("a@n=1", Status::fail)})),
              AllOf(HasSubstr("kind: mismatch"), Not(HasSubstr("inconclusive")), Not(HasSubstr("Too long"))));
}

TEST(Rewrite, KeepsWhatPeopleWrote) {
  const std::string old = R"(# Ours.
failures:
  # The driver's fault.
  - cases:
      - a@n=1
      - a@n=2  # Rare.
      - a@n=3
      - a@n=9
      - other@n=1
    backend: sim
    kind: mismatch
    reason: |
      See #4
      # and this
    link: https://example.com/#4  # Internal.
    expires: 2027-01-31
  - {cases: "b*", reason: 'it''s #5'}
  - {cases: a@n=1, backend: hip}
)";
  const conform::Run run = run_of({result_of("a@n=1", Status::pass), result_of("a@n=2", Status::fail),
                                   result_of("a@n=3", Status::fail, "sim", FailureKind::crash),
                                   result_of("b@n=1", Status::fail), result_of("b@n=2", Status::pass)});
  EXPECT_EQ(rewritten(old, run), R"(# Ours.
version: 1

failures:
  # The driver's fault.
  # Internal.
  - backend: sim
    kind: mismatch
    reason: "See #4\n# and this"
    link: "https://example.com/#4"
    expires: 2027-01-31
    cases:
      # Rare.
      - a@n=2
      - other@n=1

  - reason: "it's #5"
    cases:
      - "b*"
    except:
      sim:
        - b@n=2

  - backend: hip
    cases:
      - a@n=1

  - backend: sim
    kind: crash
    reason: "See #4\n# and this"
    link: "https://example.com/#4"
    expires: 2027-01-31
    cases:
      - a@n=3

supported:
  sim:
    a: all
    b: all
)");
}

TEST(Rewrite, DropsAnEntryForEveryBackendOnlyIfAllRan) {
  const conform::Run run = run_of({result_of("a@n=1", Status::pass)});
  EXPECT_THAT(rewritten("failures: [{cases: a@n=1}]", run), Not(HasSubstr("a@n=1")));
  const std::string shared = rewritten("failures: [{cases: a@n=1}]\nsupported: {hip: {a: all}}", run);
  EXPECT_EQ(outcome_under(shared, result_of("a@n=1", Status::fail, "hip")), Outcome::known_failure);
  EXPECT_EQ(outcome_under(shared, result_of("a@n=1", Status::fail)), Outcome::new_failure);
}

TEST(Rewrite, LetsNoIdActAsAGlob) {
  const std::string text =
      rewritten("", run_of({result_of("a@x=*", Status::fail), result_of("a@x=[]", Status::fail)}));
  EXPECT_EQ(outcome_under(text, result_of("a@x=*", Status::fail)), Outcome::known_failure);
  EXPECT_EQ(outcome_under(text, result_of("a@x=[]", Status::fail)), Outcome::known_failure);
  EXPECT_EQ(outcome_under(text, result_of("a@x=1", Status::fail)), Outcome::new_failure);
}

TEST(Rewrite, RecordsThousandsOfUnsupportedCasesInAFewLines) {
  std::vector<Result> results;
  for (const std::string dtype : {"f16", "bf16", "f32"}) {
    for (int i = 0; i < 2000; ++i) {
      const bool runs = dtype == "f32" || (dtype == "f16" && i % 4 != 3);
      results.push_back(result_of(fmt::format("a@dtype={},m={},k={}", dtype, i / 4, i % 4),
                                  runs ? Status::pass : Status::unsupported));
    }
  }
  const Baseline baseline = rewrite_baseline({}, run_of(results)).baseline;
  EXPECT_THAT(baseline.supported.at(0).names.at("a").rules,
              ElementsAre("all", "not dtype=bf16", "not dtype=f16,k=3"));
}

// Ids with odd shapes, on two backends, of which a run has some.
class RandomRuns {
 public:
  explicit RandomRuns(unsigned seed) : random_(seed) {}

  Result result(const std::string& id, const std::string& backend) {
    const auto status = static_cast<Status>(random_() % 3);
    return result_of(id, status, backend, random_() % 2 == 0 ? FailureKind::mismatch : FailureKind::crash);
  }

  // `others` gets results of what the run leaves out.
  conform::Run run(std::vector<Result>& others) {
    const bool is_partial = random_() % 2 == 0;
    const bool has_both = random_() % 2 == 0;
    std::vector<Result> results;
    std::vector<std::string> partly_selected;
    for (const std::string id : {"a@m=1,n=1", "a@m=1,n=2", "a@m=2,n=1", "a@m=2,n=2", "a@m=3,n=1", "b",
                                 "c@x=*", "c@x=p,q", "c@x=[],y=[]", "e*@x=1", "d@all", "d@not x=1"}) {
      const bool is_selected = id == "b" || !is_partial || random_() % 2 == 0;
      if (!is_selected) partly_selected.emplace_back(name_in(id));
      (is_selected ? results : others).push_back(result(id, "sim"));
      (is_selected && has_both ? results : others).push_back(result(id, "hip"));
    }
    conform::Run run = run_of(std::move(results));
    run.partly_selected = partly_selected;
    return run;
  }

 private:
  std::mt19937 random_;
};

bool holds(std::optional<Outcome> outcome) {
  return !outcome || outcome == Outcome::known_failure || outcome == Outcome::allowed_pass;
}

TEST(Rewrite, FitsTheRunAndChangesNothingElse) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    RandomRuns random(seed);
    std::string text = seed % 2 == 0 ? "supported: {sim: {}, hip: {}}" : R"(
failures:
  - {cases: ["a@*n=1", "c*"], kind: crash}
  - {tags: d, backend: sim}
  - {cases: "a@m=2,n=2", may_pass: true, kind: mismatch}
supported: {sim: {a: all}, hip: {}})";
    for (int step = 0; step < 5; ++step) {
      std::vector<Result> others;
      const conform::Run run = random.run(others);
      const BaselineJudge before(parse_baseline(text, ""), "", kToday);
      text = rewritten(text, run);
      SCOPED_TRACE(text);
      const BaselineJudge after(parse_baseline(text, ""), "", kToday);
      ASSERT_EQ(rewritten(text, run), text);
      for (const Result& result : run.results) {
        ASSERT_TRUE(holds(outcome_of(after, result))) << result.case_id << " on " << result.backend;
        const Result lost = result_of(result.case_id, Status::unsupported, result.backend);
        ASSERT_EQ(holds(outcome_of(after, lost)), result.status == Status::unsupported) << result.case_id;
      }
      for (const Result& other : others)
        ASSERT_EQ(outcome_of(after, other), outcome_of(before, other))
            << other.case_id << " on " << other.backend;
    }
  }
}

}  // namespace
}  // namespace conform
