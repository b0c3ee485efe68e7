#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "reports/failure_groups.h"
#include "reports/terminal.h"
#include "reports/terminal/layout.h"
#include "reports/text.h"
#include "reports/wording.h"

namespace conform {
namespace {

using terminal::indented;
using terminal::paint;
using terminal::Table;
using terminal::Tone;

constexpr size_t kGroupsInFull = 10;
constexpr size_t kElementsShown = 4;
constexpr size_t kOthersListed = 3;
constexpr size_t kWorseShown = 10;
constexpr size_t kLongestTitle = 300;

std::string value_text(double value, const std::string& bits, const std::string& dtype) {
  const std::string text = element_text(value, bits, dtype);
  return bits.empty() || dtype == "s64" ? text : fmt::format("{} ({})", text, bits);
}

// `allowed` counts the final rounding and error/bound does not, so both together would give two sizes of
// error.
std::string size_text(const WrongElement& element) {
  if (element.allowed == 0) return element.budget_used ? "must be exact" : "0 (exact)";
  return element.budget_used ? ratio_text(*element.budget_used) : fmt::format("{:.3g}", element.allowed);
}

std::string render_discrepancy(const Discrepancy& discrepancy, TerminalStyle style) {
  std::string text =
      indented(fmt::format("{}: {}[{}], {}", discrepancy.output, discrepancy.dtype,
                           fmt::join(discrepancy.shape, ", "), counted(discrepancy.wrong, "wrong element")),
               2);
  if (discrepancy.worst.empty()) return text;
  const char* size = discrepancy.worst.front().budget_used ? "error/bound" : "allowed error";
  Table table{.columns = {{"worst elements"}, {"expected", true}, {"actual", true}, {size, true}}};
  for (const WrongElement& element : discrepancy.worst) {
    if (!style.verbose && table.rows.size() == kElementsShown) break;
    table.rows.push_back(
        {{fmt::format("[{}]", fmt::join(element.index, ", "))},
         {value_text(element.expected, element.expected_bits, discrepancy.dtype)},
         {element.unwritten ? "not written"
                            : value_text(element.actual, element.actual_bits, discrepancy.dtype)},
         {size_text(element)}});
  }
  return text + render_table(table, 4, style);
}

std::string render_plan(const Plan& plan, TerminalStyle style) {
  const auto fate = [](bool kept) { return std::string(kept ? "executed" : "fused away"); };
  Table table{.columns = {{"node"}, {"op"}, {"expected"}, {"actual"}, {""}}};
  for (const PlanNode& node : plan.nodes) {
    std::string actual = fate(node.kept());
    if (node.scratch_bytes > 0) {
      actual += fmt::format(" ({}{} of scratch memory)", node.launched ? "" : "no kernel launched, but ",
                            counted(node.scratch_bytes, "byte"));
    }
    const bool differs = node.expected_kept && *node.expected_kept != node.kept();
    table.rows.push_back({{node.name},
                          {node.op},
                          {node.expected_kept ? fate(*node.expected_kept) : "either"},
                          {actual},
                          {differs ? "<- differs" : "", Tone::bad}});
  }
  return "  " + paint("fusion:", Tone::faint, style) + "\n" + render_table(table, 4, style);
}

// Empty if the value is.
std::string labelled(std::string_view label, std::string_view value, TerminalStyle style) {
  if (value.empty()) return "";
  const std::string lead = "  " + paint(label, Tone::faint, style);
  if (value.find('\n') != std::string_view::npos) return lead + "\n" + indented(value, 4);
  return lead + " " + terminal::one_line(value) + "\n";
}

// All but its id and its cause. A message that the title has is not repeated.
std::string render_details(const Result& result, std::string_view title, TerminalStyle style) {
  std::string text;
  const auto add = [&](std::string_view label, std::string_view value) {
    text += labelled(label, value, style);
  };
  add("reference line:", result.cause_line);
  add("about:", result.about);
  add("defined in:", result.source);
  add("call:", fmt::format("{}", fmt::join(result.problem, "\n")));
  if (!title.ends_with(result.message)) add("result:", result.message);
  if (const std::optional<BaselineMatch>& match = result.baseline) {
    add("baseline:", match->message);
    add("baseline entry:", match->source);
    add("its reason:", match->reason);
    add("its link:", match->link);
  }
  add("first wrong node:", result.node);
  add("kernel:", result.note);
  add("custom tolerance:", result.tolerance_override);
  if (result.status == Status::inconclusive && result.sharpness)
    add("sensitivity:", sharpness_text(*result.sharpness));
  for (const std::string& remark : result.remarks) add("warning:", remark);
  for (const Discrepancy& discrepancy : result.discrepancies) text += render_discrepancy(discrepancy, style);
  if (result.plan && result.kind == FailureKind::plan) text += render_plan(*result.plan, style);
  add("backend log:", result.log);
  return text;
}

std::string others_of(const FailureGroup& group, const Run& run) {
  std::string lines;
  const size_t others = group.results.size() - 1;
  const size_t listed = std::min(others, kOthersListed);
  // Neighbours come from one matrix, so a spread says more.
  for (size_t i = 0; i < listed; ++i)
    lines += run.results[group.results[1 + i * others / listed]].case_id + "\n";
  if (others > listed)
    lines += fmt::format("and {} more", with_commas(static_cast<int64_t>(others - listed)));
  return lines;
}

std::string render_group(const FailureGroup& group, const Run& run, bool in_full, TerminalStyle style) {
  const Result& example = run.results[group.results.front()];
  const std::string title = terminal::abridged(group.title, kLongestTitle);
  std::string text = terminal::status_word(group.status, style) + " " + paint(title, Tone::strong, style) +
                     "\n" + indented(describe(group), 2);
  for (const GroupNote& note : notes_of(group))
    text += labelled(fmt::format("{}:", note.label), note.text, style);
  text += labelled("example:", example.case_id, style);
  if (in_full) text += render_details(example, title, style);
  text += labelled("rerun:", example.rerun, style);
  if (in_full) text += labelled("other cases:", others_of(group, run), style);
  return text + "\n";
}

std::string render_groups(std::vector<FailureGroup> groups, const Run& run, TerminalStyle style) {
  std::erase_if(groups, [](const FailureGroup& group) { return group.known; });
  std::string text;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (i == kGroupsInFull && !style.verbose) {
      text += fmt::format("{}, in brief (--verbose and --html have the details):\n\n",
                          counted(static_cast<int64_t>(groups.size() - i), "more group"));
    }
    text += render_group(groups[i], run, i < kGroupsInFull || style.verbose, style);
  }
  return text;
}

// A group shows one example, which need not be among these.
std::string render_worse(const Run& run, TerminalStyle style) {
  std::string text;
  size_t count = 0;
  for (const Result& result : run.results) {
    if (!result.baseline || result.baseline->outcome != BaselineOutcome::worse) continue;
    if (++count > kWorseShown && !style.verbose) continue;
    text += fmt::format("{} on {} ({})\n{}", paint(result.case_id, Tone::strong, style),
                        terminal::one_line(result.backend), terminal::one_line(result.baseline->source),
                        indented(result.baseline->message, 2));
  }
  if (count > kWorseShown && !style.verbose)
    text += fmt::format("and {} more, which --verbose lists\n",
                        with_commas(static_cast<int64_t>(count - kWorseShown)));
  return text.empty() ? "" : text + "\n";
}

}  // namespace

std::string render_failures(const Run& run, TerminalStyle style) {
  std::vector<FailureGroup> groups = group_failures(run);
  std::ranges::move(group_baseline_changes(run), std::back_inserter(groups));
  const std::string failures = render_groups(std::move(groups), run, style);
  const std::string inconclusive = render_groups(group_inconclusive(run), run, style);
  const auto section = [&](std::string_view heading, const std::string& body) {
    return body.empty() ? "" : "\n" + paint(heading, Tone::warning, style) + "\n\n" + body;
  };
  return section("Failures, grouped by cause, largest group first:", failures) +
         section("Worse than in the baseline:", render_worse(run, style)) +
         section(kWhatInconclusiveMeans, inconclusive);
}

std::string render_result(const Result& result) {
  return fmt::format("{} {} on {}\n", terminal::status_word(result.status, {}),
                     terminal::one_line(result.case_id), terminal::one_line(result.backend)) +
         labelled("cause:", result.cause, {}) + render_details(result, "", {}) +
         labelled("rerun:", result.rerun, {});
}

}  // namespace conform
