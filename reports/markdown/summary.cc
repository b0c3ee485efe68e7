#include <fmt/format.h>

#include <algorithm>

#include "reports/failure_groups.h"
#include "reports/markdown.h"
#include "reports/markdown/syntax.h"
#include "reports/tally.h"
#include "reports/terminal.h"
#include "reports/wording.h"

namespace conform {
namespace {

using markdown::code;
using markdown::prose;
using markdown::Row;

// Each list and table gets one share, and the groups of failures get what is left.
constexpr size_t kShare = 4000;
constexpr size_t kMostGroups = 20;

std::string section(std::string_view heading, const std::string& blocks) {
  return blocks.empty() ? "" : fmt::format("### {}\n\n{}", heading, blocks);
}

std::string list_of_sentences(std::vector<std::string> sentences) {
  std::ranges::transform(sentences, sentences.begin(), prose);
  return markdown::list(sentences, kShare);
}

std::string render_title(const Run& run) {
  const std::string shard =
      run.shard ? fmt::format(", shard {} of {}", run.shard->index, run.shard->count) : "";
  return fmt::format("## conform{}: {}\n\n{} in {}.\n\n", shard, verdict_word(run.verdict.passed),
                     describe(tally_of(run)), duration_text(run.seconds));
}

std::string render_backends(const Run& run) {
  const std::vector<Status> statuses = statuses_to_show(tally_of(run));
  Row headings = {"backend", "runs on"};
  for (const Status status : statuses) headings.emplace_back(label_of(status));
  headings.emplace_back("worst passing error/bound");
  std::vector<Row> rows;
  for (const BackendInfo& backend : run.backends) {
    const Tally tally = tally_of(run, backend.label);
    const char* between = backend.device.empty() || backend.driver.empty() ? "" : ", ";
    Row& row = rows.emplace_back(Row{code(backend.label), prose(backend.device + between + backend.driver)});
    for (const Status status : statuses) row.push_back(with_commas(tally[status]));
    row.push_back(tally.worst_ratio ? prose(ratio_text(*tally.worst_ratio)) : "");
  }
  return markdown::table(headings, rows, 2, kShare) + prose(kWhatRatioMeans) + "\n\n";
}

std::string render_group(const Run& run, const FailureGroup& group) {
  std::string text = fmt::format("#### {}\n\n{}\n\n", prose(group.title), prose(describe(group)));
  for (const GroupNote& note : notes_of(group)) text += prose(note.sentence()) + "\n\n";
  std::string details = markdown::code_block(render_result(run.results.at(group.results.front())), kShare);
  std::vector<std::string> others;
  for (size_t i = 1; i < group.results.size(); ++i)
    others.push_back(code(run.results.at(group.results[i]).case_id));
  details += markdown::list(others, kShare / 4);
  return text + markdown::folded(others.empty() ? "The case" : "One case in full, and the others", details);
}

// Leaves out those that a baseline knows.
std::string render_groups(const Run& run, const std::vector<FailureGroup>& groups, size_t most_bytes,
                          std::string_view left_out_noun) {
  std::string text;
  size_t shown = 0;
  int64_t left_out = 0;
  for (const FailureGroup& group : groups) {
    if (group.known) continue;
    const std::string block = left_out == 0 && shown < kMostGroups ? render_group(run, group) : "";
    if (block.empty() || text.size() + block.size() > most_bytes) {
      left_out += std::ssize(group.results);
      continue;
    }
    text += block;
    ++shown;
  }
  if (left_out > 0)
    text += fmt::format("And {}, which the other reports list.\n\n", counted(left_out, left_out_noun));
  return text;
}

std::string render_inconclusive(const Run& run) {
  const std::string groups =
      render_groups(run, group_inconclusive(run), 3 * kShare, "more inconclusive result");
  return groups.empty() ? "" : fmt::format("{}\n\n{}", kWhatInconclusiveMeans, groups);
}

// Whatever fails the run because of a baseline.
std::string render_baseline_failures(const Run& run) {
  std::vector<Row> rows;
  for (const BaselineUse& baseline : run.baselines) {
    for (const BaselineNote& note : baseline.expired)
      rows.push_back(
          {code(note.text), code(note.source), prose("The entry expired on " + note.expires + ".")});
  }
  for (const Result& result : run.results) {
    if (!is_unexpected(result) || !result.baseline ||
        result.baseline->outcome == BaselineOutcome::new_failure)
      continue;
    rows.push_back({code(result.case_id) + " on " + code(result.backend), code(result.baseline->source),
                    prose(result.baseline->message)});
  }
  return markdown::table({"Case", "Entry", "Why it fails the run"}, rows, 3, 2 * kShare);
}

std::string render_known_failures(const Run& run, const std::vector<FailureGroup>& groups) {
  std::vector<Row> rows;
  for (const FailureGroup& group : groups) {
    if (!group.known) continue;
    rows.push_back({prose(group.title), prose(describe(group))});
  }
  if (rows.empty()) return "";
  return markdown::folded(counted(tally_of(run)[Status::xfail], "known failure"),
                          markdown::table({"What is wrong", "Where"}, rows, 2, kShare));
}

std::string render_provenance(const Run& run) {
  return prose(fmt::format("conform {}, suite hash {}, run with --tier {} --seed {} --tolerance {}.",
                           run.conform_version, run.suite_hash, run.tier, run.seed, run.tolerance)) +
         "\n\n";
}

}  // namespace

std::string render_markdown(const Run& run) {
  const std::vector<FailureGroup> groups = group_failures(run);
  const std::string head = render_title(run) + list_of_sentences(run.verdict.reasons) + render_backends(run) +
                           list_of_sentences(caveats_of(run));
  const std::string tail = section("Inconclusive", render_inconclusive(run)) +
                           section("Differences from the baseline", render_baseline_failures(run)) +
                           render_known_failures(run, groups) +
                           markdown::folded("By operator, and what was unsupported",
                                            markdown::code_block(render_summary(run, {}), 2 * kShare)) +
                           render_provenance(run);
  const size_t used = std::min(head.size() + tail.size(), markdown::kMostBytes);
  return head + section("Failures", render_groups(run, groups, markdown::kMostBytes - used, "more failure")) +
         tail;
}

}  // namespace conform
