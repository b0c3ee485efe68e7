#include "reports/terminal.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/ioctl.h>

#include <cstdlib>
#include <memory>

#include "reports/text.h"
#include "tests/reports/samples.h"

namespace conform::samples {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::string progress_of(const std::vector<Result>& results, TerminalStyle style) {
  const File file(std::tmpfile(), std::fclose);
  Progress progress(file.get(), style, static_cast<int64_t>(results.size()));
  for (const Result& result : results) progress.add(result);
  progress.finish();
  std::string text(std::ftell(file.get()), '\0');
  std::rewind(file.get());
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  return text;
}

TEST(Style, FollowsTheStreamAndTheEnvironment) {
  const File terminal(fdopen(posix_openpt(O_RDWR | O_NOCTTY), "w"), std::fclose);
  ASSERT_TRUE(terminal);
  const winsize size{.ws_row = 24, .ws_col = 61};
  ASSERT_EQ(ioctl(fileno(terminal.get()), TIOCSWINSZ, &size), 0);
  setenv("TERM", "xterm", 1);
  setenv("NO_COLOR", "", 1);
  EXPECT_THAT(detect_style(terminal.get()), testing::FieldsAre(true, true, 61, false));
  EXPECT_THAT(detect_style(File(std::tmpfile(), std::fclose).get()),
              testing::FieldsAre(false, false, 100, false));
  setenv("NO_COLOR", "1", 1);
  EXPECT_THAT(detect_style(terminal.get()), testing::FieldsAre(true, false, 61, false));
  setenv("TERM", "dumb", 1);
  EXPECT_FALSE(detect_style(terminal.get()).interactive);
}

TEST(Progress, WritesPlainLinesToALog) {
  std::vector<Result> results(250, passed());
  results[150] = failed();
  EXPECT_EQ(progress_of(results, {}), "[100/250] 100 passed, 0 failed\n[200/250] 199 passed, 1 failed\n");
  EXPECT_THAT(progress_of(results, {.verbose = true}),
              HasSubstr("failed\nFAIL matmul/ragged@dtype=f16 on sim: wrong values\n[200/250]"));
}

TEST(Progress, ShowsAnOperatorsFirstCrashAtOnce) {
  std::vector<Result> results = {failed("a"), failed("b"), failed("c")};
  for (Result& result : results) result.kind = FailureKind::crash;
  results[2].op = "add";
  EXPECT_EQ(progress_of(results, {}), "FAIL a on sim: crash\nFAIL c on sim: crash\n");
}

TEST(Progress, RewritesOneLineThatFitsTheTerminal) {
  EXPECT_EQ(
      progress_of({passed(), failed("b")}, {.interactive = true, .width = 18, .verbose = true}),
      "\r[1/2] 1 passed...\x1b[K\r\x1b[KFAIL b on sim: wrong values\n\r[2/2] 1 passed...\x1b[K\r\x1b[K");
}

TEST(Failures, SayWhatIsWrongAndHowToRerunIt) {
  EXPECT_EQ(render_failures(run_of({passed(), unsupported("no")}), {}), "");
  EXPECT_EQ(render_failures(run_of({passed(), failed()}), {}), R"(
Failures, grouped by cause, largest group first:

FAIL The last tile is dropped.
  1 case of matmul on sim: wrong values
  example: matmul/ragged@dtype=f16
  defined in: cases/matmul.yaml:7
  call:
    a: f16[2, 5]
    b: f16[5, 3]
  result: 2 elements are wrong.
  y: f16[2, 3], 2 wrong elements
    worst elements    expected       actual  allowed error
    [1, 2]                 1.5       -12.25          0.001
    [0, 2]          2147483647  not written      0 (exact)
  backend log:
    launching
    done
  rerun: conform run --filter matmul/ragged@dtype=f16

)");
}

TEST(Failures, SetTheExpectedPlanAgainstTheActual) {
  Result result = failed();
  result.kind = FailureKind::plan;
  result.plan = {.nodes = {{.name = "cut", .op = "split", .scratch_bytes = 64, .expected_kept = false},
                           {.name = "join", .op = "cat", .expected_kept = false},
                           {.name = "use", .op = "add", .launched = true}}};
  EXPECT_THAT(render_failures(run_of({result}), {}), HasSubstr(R"(
    node  op     expected    actual
    cut   split  fused away  executed (no kernel launched, but 64 bytes of scratch memory)  <- differs
    join  cat    fused away  fused away
    use   add    either      executed
)"));
}

TEST(Failures, OfOneCauseReadAsOne) {
  std::vector<Result> results(20, passed());
  for (int i = 1; i <= 9; ++i) {
    results.push_back(failed("case" + std::to_string(i)));
    results.back().traits = {{"k", "strided"}};
    results.back().tags = {"convention"};
  }
  const std::string text = render_failures(run_of(results), {});
  EXPECT_THAT(text, HasSubstr(R"(FAIL The last tile is dropped.
  9 cases of matmul on sim: wrong values
  occurs: only when k is strided
  only a convention: )"));
  EXPECT_THAT(text, HasSubstr("--exclude-tag convention"));
  EXPECT_THAT(text, EndsWith("  other cases:\n    case2\n    case4\n    case7\n    and 5 more\n\n"));
}

TEST(Failures, AreBriefAfterTenGroupsUnlessVerbose) {
  std::vector<Result> results;
  for (int i = 1; i <= 11; ++i) {
    results.push_back(failed("case" + std::to_string(i)));
    results.back().cause_id = results.back().case_id;
  }
  EXPECT_THAT(render_failures(run_of(results), {}), EndsWith(R"(
  rerun: conform run --filter case10

1 more group, in brief (--verbose and --html have the details):

FAIL The last tile is dropped.
  1 case of matmul on sim: wrong values
  example: case11
  rerun: conform run --filter case11

)"));
  EXPECT_THAT(render_failures(run_of(results), {.verbose = true}),
              HasSubstr("example: case11\n  defined in:"));
}

TEST(Summary, CountsWhatRanAndWhatDidNot) {
  auto run = run_of(
      {passed(), passed(), failed(), unsupported("empty"), unsupported("no bf16"), unsupported("no bf16")});
  run.results[0].budget_used = 0.5;
  run.results[0].tolerance_override = "atol=1";
  run.results[1].plan = {.not_checked = "It declares no fusion."};
  run.cases_excluded = 1200;
  run.results[1].dtype = "f32";
  run.verdict.reasons = {"1 case failed on sim."};
  EXPECT_EQ(render_summary(run, {}), R"(sim: 1.0 on CPU
  operator  passed  failed  unsupported  worst passing error/bound
  cat            -       -            3                          -
  matmul         2       1            -                       0.50
  total          2       1            3                       0.50
  error/bound is an element's error beyond its final rounding, divided by its error bound. Above 1, the case fails.

  unsupported  the backend's reason
            2  no bf16
            1  empty

`conform ops NAME` says what an operator and its arguments mean. A graph is a case with several operators.
sim was not tested on 1 operator, since it took none of its cases: cat.
Filters, tags and --tier (smoke, full or huge) excluded 1,200 cases.
1 case used a custom tolerance in place of the default error bound.
In 1 case only the values were fully checked, since the backend does not declare which kernels it fuses.
2 passed, 1 failed, 3 unsupported in 2.0 s.
FAILED: 1 case failed on sim.
)");
  EXPECT_THAT(render_summary(run, {.verbose = true}), testing::ContainsRegex("matmul f16 .*matmul f32 "));
  run.verdict = {.passed = true};
  EXPECT_THAT(render_summary(run, {}), EndsWith("\nPASSED: no case failed.\n"));
}

TEST(Summary, SaysWhatPassesLeftOpen) {
  auto run = run_of({passed(), passed(), failed()});
  run.results[0].elements_unjudged = 4;
  for (Result& result : run.results) result.remarks = {"It varies."};
  EXPECT_THAT(render_summary(run, {}), HasSubstr("1 case passed with some elements unchecked"));
  EXPECT_THAT(render_summary(run, {}), HasSubstr("2 cases passed with a warning"));
}

TEST(Terminal, ColoursOnlyWhenAsked) {
  EXPECT_THAT(render_failures(run_of({failed()}), {.color = true}), HasSubstr("\n\x1b[1;31mFAIL\x1b[0m "));
}

TEST(Terminal, LetsNoControlCharacterThrough) {
  const auto run = awkward_run();
  for (const std::string& text :
       {render_failures(run, {}), render_summary(run, {}), progress_of(run.results, {.verbose = true})}) {
    EXPECT_EQ(terminal_safe(text), text);
    EXPECT_THAT(text, HasSubstr(terminal_safe(kAwkwardText)));
  }
}

TEST(Terminal, LetsNoTextPassForTheVerdict) {
  Result result = failed("a\nPASS");
  result.message = result.cause = result.log = result.op = "a\nPASS";
  const auto run = run_of({result, unsupported("a\nPASS")});
  EXPECT_THAT(render_failures(run, {}) + render_summary(run, {}), Not(HasSubstr("\nPASS")));
}

}  // namespace
}  // namespace conform::samples
