// Results for the tests to render.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "reports/results.h"

namespace conform::samples {

// Ends a script, opens a comment, clears a terminal, reverses text, is no UTF-8, and names a slot of the
// page.
inline const std::string kAwkwardText = "</script><!--<b>\"'&\x1b[2J\xE2\x80\xAE\xE2\x80\xAC\xFF{results}";

inline Result passed(const std::string& id = "matmul/square@dtype=f16") {
  return {{.case_id = id, .op = "matmul", .dtype = "f16"},
          {.checks = {"guards", "values"},
           .outputs_compared = 1,
           .elements_compared = 6,
           .budget_used = 0.25,
           .seconds = {.generate = 0.5, .reference = 1, .backend = 2, .compare = 0.25}},
          {.backend = "sim"}};
}

inline Result failed(const std::string& id = "matmul/ragged@dtype=f16") {
  Result result = passed(id);
  result.status = Status::fail;
  result.kind = FailureKind::mismatch;
  result.message = "2 elements are wrong.";
  result.cause = "The last tile is dropped.";
  result.source = "cases/matmul.yaml:7";
  result.problem = {"a: f16[2, 5]", "b: f16[5, 3]"};
  result.log = "launching\ndone\n";
  result.rerun = "conform run --filter " + id;
  result.budget_used = 40;
  result.discrepancies = {{.output = "y",
                           .dtype = "f16",
                           .shape = {2, 3},
                           .wrong = 2,
                           .worst = {{.index = {1, 2}, .expected = 1.5, .actual = -12.25, .allowed = 0.001},
                                     {.index = {0, 2}, .expected = 2147483647, .unwritten = true}}}};
  return result;
}

inline Result unsupported(const std::string& reason) {
  return {{.case_id = "cat/empty", .op = "cat", .dtype = "bf16"},
          {.status = Status::unsupported, .message = reason},
          {.backend = "sim"}};
}

inline Result inconclusive(const std::string& id = "matmul/long@dtype=f16",
                           const std::string& message = "The sum of 4096 terms lost the bound. Shorten it.") {
  return {{.case_id = id, .op = "matmul", .dtype = "f16"},
          {.status = Status::inconclusive, .message = message, .sharpness = 3},
          {.backend = "sim"},
          "conform run --filter " + id};
}

inline Result rejected() {
  return {{.case_id = "cat/invalid", .op = "cat", .dtype = "f32"}, {}, {.backend = "sim"}};
}

inline Run run_of(std::vector<Result> results) {
  const auto cases = static_cast<int64_t>(results.size());
  return {.backends = {{.label = "sim", .name = "sim", .version = "1.0", .device = "CPU"}},
          .cases_selected = cases,
          .seconds = 2,
          .results = std::move(results)};
}

// Has kAwkwardText in every field that a case file or a backend can fill.
inline Run awkward_run() {
  const std::string& text = kAwkwardText;
  Result result = failed(text);
  result.op = result.dtype = result.about = result.source = result.backend = result.message = result.cause =
      result.node = result.note = result.log = result.tolerance_override = text;
  result.tags = result.problem = result.checks = result.remarks = {text};
  result.kind = FailureKind::plan;
  result.discrepancies.front().output = text;
  result.plan = {.nodes = {{.name = text, .op = text, .inputs = {text}, .outputs = {text}}},
                 .not_checked = text};
  Result skipped = unsupported(text);
  skipped.backend = text;

  Run run = run_of({result, skipped});
  run.backends = {{.label = text,
                   .name = text + "2",
                   .version = text,
                   .device = text,
                   .driver = text,
                   .options = {{text, text}}}};
  run.command = run.tolerance = run.stopped_early = text;
  return run;
}

}  // namespace conform::samples
