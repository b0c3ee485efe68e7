// Reading a results file back.
#include <gmock/gmock.h>

#include <limits>

#include "reports/json.h"
#include "tests/reports/samples.h"

namespace conform::samples {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string edited(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.rfind(from), from.size(), to);
}

std::string error_of(const std::string& text) {
  try {
    parse_results(text, "r.json");
  } catch (const BadResults& error) {
    return error.what();
  }
  return "accepted";
}

std::string plain_file() { return render_json(run_of({passed(), failed()})); }

TEST(ReadJson, GivesBackWhatWasWritten) {
  conform::Run run = awkward_run();
  run.seed = std::numeric_limits<uint64_t>::max();
  run.shard = {.index = 2, .count = 3, .cases_in_all = 9};
  run.baselines = {{.path = "b.yaml", .expired = {{.source = "b.yaml:3", .expires = "2020-01-31"}}}};
  Result& result = run.results[0];
  result.baseline = {.outcome = BaselineOutcome::changed_kind, .reason = "why"};
  result.traits = {{"x is y", "z"}, {"no value is "}, {"plain"}};
  result.budget_used = std::numeric_limits<double>::infinity();
  result.discrepancies[0].worst[0].expected = -std::numeric_limits<double>::infinity();
  result.discrepancies[0].worst[0].actual = std::numeric_limits<double>::quiet_NaN();
  result.discrepancies[0].map = blank_error_map(result.discrepancies[0].shape);
  result.plan->nodes[0].expected_kept = false;

  const std::string text = render_json(run);
  const conform::Run read = parse_results(text, "r.json");
  EXPECT_EQ(render_json(read), text);
  EXPECT_EQ(read.results[0].traits, result.traits);
  EXPECT_EQ(read.seed, run.seed);
  EXPECT_EQ(read.results[0].plan->nodes[0].expected_kept, std::optional(false));
  EXPECT_EQ(render_run_line(parse_run_line(render_run_line(run), "")), render_run_line(run));
  EXPECT_EQ(render_result_line(parse_result_line(render_result_line(result), "")),
            render_result_line(result));
}

TEST(ReadJson, PassesOverAByteOrderMarkAndUnknownKeys) {
  std::string text = edited(plain_file(), R"("status")", R"("later": {"results": [1]}, "status")");
  text = "\xEF\xBB\xBF" + edited(text, R"("seed")", "\"later\": [{}],\r\n\"seed\"");
  EXPECT_EQ(render_json(parse_results(text, "r.json")), plain_file());
}

TEST(ReadJson, DoesNotTrustTheVerdict) {
  const std::string text = edited(plain_file(), R"("holds":false)", R"("holds":true)");
  EXPECT_FALSE(parse_results(text, "r.json").verdict.passed);
}

TEST(ReadJson, RejectsAnotherVersionBeforeAnythingElse) {
  EXPECT_EQ(error_of(R"({"results": [{"new": 1}], "version": 2})"),
            "r.json: this conform reads results of version 1, and this file's is 2");
  EXPECT_EQ(error_of("[]"), "r.json: this is not a results file: it has no 'version'");
}

TEST(ReadJson, NamesThePlaceAndTheCause) {
  const auto with = [](const std::string& from, const std::string& to) {
    return error_of(edited(plain_file(), from, to));
  };
  EXPECT_EQ(with(R"("fail")", R"("fial")"),
            "r.json:3:1: results[1].status: expected one of pass, fail, unsupported, xfail, xpass, "
            "inconclusive, found "
            "\"fial\"");
  EXPECT_EQ(with("[1,2]", "[1,-2]"),
            "r.json:3:1: results[1].discrepancies[0].worst[0].index[1]: expected a whole number that is not "
            "negative, found -2");
  EXPECT_EQ(with(R"("kind")", R"("sort")"), "r.json:3:1: results[1]: a failure needs a 'kind'");
  EXPECT_EQ(with(R"("status")", R"("state")"), "r.json:3:1: results[1]: the key 'status' is missing");
  EXPECT_EQ(with(R"("backend":"sim")", R"("backend":"hip")"),
            "r.json:3:1: results[1]: hip is not among the 'backends'");
  EXPECT_EQ(with("cases_selected", "cases"), "r.json: the key 'cases_selected' is missing");
  EXPECT_EQ(with("\n]}", ",\n7]}"), "r.json:4:2: results[2]: expected an object, found 7");
  EXPECT_THAT(with(R"("fail")", "oops"), StartsWith("r.json:3:"));
  EXPECT_THAT(error_of(render_json(run_of({passed(), passed()}))), HasSubstr("has a second result on sim"));
  EXPECT_THAT(error_of(std::string(1000, '[')), HasSubstr("nests past 32 levels"));
}

TEST(ReadJson, RejectsAFileCutAnywhere) {
  const std::string text = plain_file();
  EXPECT_THAT(error_of(""), HasSubstr("it is empty"));
  for (size_t size = 1; size + 1 < text.size(); ++size)
    EXPECT_THAT(error_of(text.substr(0, size)), HasSubstr("cut short")) << size;
}

}  // namespace
}  // namespace conform::samples
