// The JSON file, and the HTML page that embeds it.
#include <gmock/gmock.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "reports/html.h"
#include "reports/json.h"
#include "tests/reports/samples.h"

namespace conform::samples {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

TEST(Json, HasTheFieldsOfTheContract) {
  auto run = run_of({passed(), failed()});
  run.verdict.reasons = {"1 case failed on sim."};
  run.seed = std::numeric_limits<uint64_t>::max();
  const json file = json::parse(render_json(run));
  EXPECT_EQ(file["version"], 1);
  EXPECT_EQ(file["seed"].dump(), "18446744073709551615");
  EXPECT_EQ(file["verdict"], json::parse(R"({"holds": false, "reasons": ["1 case failed on sim."]})"));
  EXPECT_EQ(file["results"][0], json::parse(R"({
    "case": "matmul/square@dtype=f16", "op": "matmul", "dtype": "f16", "backend": "sim", "status": "pass",
    "position": 0, "checks": ["guards", "values"], "outputs_compared": 1, "elements_compared": 6, "budget_used": 0.25,
    "seconds": {"generate": 0.5, "reference": 1, "backend": 2, "compare": 0.25}})"));
  const json& failure = file["results"][1];
  EXPECT_EQ(failure["status"], "fail");
  EXPECT_EQ(failure["kind"], "mismatch");
  EXPECT_EQ(failure["message"], "2 elements are wrong.");
  EXPECT_EQ(failure["cause"], "The last tile is dropped.");
  EXPECT_EQ(failure["discrepancies"][0]["worst"][0],
            json::parse(R"({"index": [1, 2], "expected": 1.5, "actual": -12.25, "allowed": 0.001})"));
}

TEST(Json, HasAListEvenWithNoResults) { EXPECT_EQ(json::parse(render_json({}))["results"], json::array()); }

TEST(Json, SpellsNumbersThatAreNotFinite) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Result result = failed();
  result.budget_used = kInfinity;
  result.discrepancies[0].worst = {
      {.expected = -kInfinity, .actual = std::numeric_limits<double>::quiet_NaN(), .allowed = kInfinity}};
  const json written = json::parse(render_json(run_of({result})))["results"][0];
  EXPECT_EQ(written["budget_used"], "inf");
  EXPECT_EQ(written["discrepancies"][0]["worst"][0],
            json::parse(R"({"index": [], "expected": "-inf", "actual": "nan", "allowed": "inf"})"));
}

TEST(Json, StaysValidWithAnyText) {
  const json file = json::parse(render_json(awkward_run()));
  const std::string valid = std::string(kAwkwardText).replace(kAwkwardText.find('\xFF'), 1, "\uFFFD");
  EXPECT_EQ(file["results"][0]["case"], valid);
  EXPECT_EQ(file["results"][0]["plan"]["nodes"][0]["name"], valid);
}

TEST(Html, StatesTheVerdictWithoutScripts) {
  auto run = run_of({passed()});
  run.verdict = {.complete = true, .reasons = {"It broke."}};
  EXPECT_THAT(render_html(run),
              testing::AllOf(HasSubstr("<h1>FAILED</h1>"), HasSubstr("<li>It broke.</li>")));
  run.verdict = {.passed = true, .complete = true};
  EXPECT_THAT(render_html(run), HasSubstr("<h1>PASSED</h1>"));
  run.shard = {.index = 2, .count = 3, .cases_in_all = 3};
  EXPECT_THAT(render_html(run), HasSubstr("<h1>Shard 2 of 3 PASSED</h1>"));
  run.verdict = {};
  EXPECT_THAT(render_html(run), HasSubstr("<h1>FAILED: incomplete run</h1>"));
}

TEST(Html, LoadsNothing) {
  const std::string page = render_html(run_of({failed()}));
  for (const char* text : {" src=", "@import", "url(", "fetch("}) {
    EXPECT_EQ(page.find(text), std::string::npos) << text;
  }
}

TEST(Html, EmbedsTheResultsSoThatTextStaysText) {
  const auto run = awkward_run();
  const std::string page = render_html(run);
  EXPECT_EQ(page.find('\xFF'), std::string::npos);
  EXPECT_THAT(page, Not(HasSubstr("<b>")));
  EXPECT_THAT(page, Not(HasSubstr("<!--")));

  const std::string opening = R"(<script id="results" type="application/json">)";
  const size_t start = page.find(opening) + opening.size();
  const std::string data = page.substr(start, page.find("</script", start) - start);
  EXPECT_EQ(json::parse(data), json::parse(render_json(run)));
}

}  // namespace
}  // namespace conform::samples
