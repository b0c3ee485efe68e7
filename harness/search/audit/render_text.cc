#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/search/audit/render.h"
#include "reports/terminal/layout.h"
#include "reports/wording.h"

namespace conform {
namespace {

using terminal::indented;
using terminal::paint;
using terminal::Table;
using terminal::Tone;

using Entries = std::vector<std::string>;

std::string listed(const Entries& entries, size_t most = 20) {
  std::string text;
  for (size_t i = 0; i < std::min(entries.size(), most); ++i) text += indented(entries[i], 2);
  if (entries.size() > most)
    text += fmt::format("  ... and {} more, which --json lists\n",
                        with_commas(static_cast<int64_t>(entries.size() - most)));
  return text;
}

std::string reason_list(const CaseReasons& cases) {
  Entries entries;
  for (const auto& [id, reason] : cases) entries.push_back(fmt::format("{} ({})", id, reason));
  return listed(entries);
}

std::string failure_list(const std::vector<FailedAttempt>& failures, const Rerun& rerun) {
  Entries entries;
  for (const auto& [problem, attempt] : failures) {
    const bool is_cause = attempt->is_sampled;
    std::string entry = fmt::format("{} on {} [{}]\n", attempt->variant->name, problem->id,
                                    is_cause ? std::string_view(attempt->cause_id)
                                             : name_of(attempt->failure.value_or(FailureKind::error)));
    entry += indented(is_cause ? attempt->cause : attempt->message, 2);
    entries.push_back(entry + "  rerun: " + rerun(*problem, *attempt->variant));
  }
  return listed(entries);
}

// "matmul (12), split (3)"
std::string by_operator(const Audit& audit, FaultStatus status) {
  std::map<std::string, int> counts;
  for (const VariantScore& fault : audit.faults) {
    if (fault.status == status) ++counts[fault.variant->op];
  }
  Entries parts;
  for (const auto& [op, count] : counts) parts.push_back(fmt::format("{} ({})", op, count));
  return parts.empty() ? "" : indented(fmt::format("{}", fmt::join(parts, ", ")), 2);
}

struct FaultLists {
  explicit FaultLists(const Audit& audit) {
    for (const VariantScore& fault : audit.faults) {
      const Variant& variant = *fault.variant;
      if (fault.status == FaultStatus::caught) add_caught(fault);
      if (fault.status == FaultStatus::unchanged) unchanged.push_back(variant.name + "\n  " + variant.about);
      if (fault.status != FaultStatus::missed) continue;
      const std::string why = fault.reached == 0
                                  ? "no case triggers it"
                                  : "it passes the " + counted(fault.reached, "case") + " that it affects";
      missed.push_back(fmt::format("{} ({})\n  {}", variant.name, why, variant.about));
    }
  }

  void add_caught(const VariantScore& fault) {
    std::vector<terminal::Cell> row = {
        {fault.variant->name}, {with_commas(std::ssize(fault.failed))}, {with_commas(fault.reached)}};
    if (fault.variant->is_from_formula()) {
      row.push_back({fault.failed[0]->id, Tone::faint});
      return mutations.rows.push_back(row);
    }
    const CauseScore& causes = fault.causes;
    const auto usual =
        std::ranges::max_element(causes.counts, {}, [](const auto& entry) { return entry.second; });
    row.insert(row.end(),
               {{fault.variant->kind, Tone::faint},
                {causes.sampled > 0 ? fmt::format("{} of {}", causes.correct, causes.sampled) : ""},
                {usual == causes.counts.end() ? "" : usual->first, Tone::faint}});
    written.rows.push_back(row);
  }

  Table written{{{"fault"},
                 {"cases failed", true},
                 {"cases affected", true},
                 {"kind"},
                 {"right cause named", true},
                 {"usual cause"}}};
  Table mutations{{{"mutation"}, {"cases failed", true}, {"cases affected", true}, {"first failing case"}}};
  Entries unchanged;
  Entries missed;
};

Table correct_table(const Audit& audit) {
  Table table{{{"variant"}, {"cases", true}, {"false alarms", true}, {"worst error/bound", true}}};
  for (const VariantScore& score : audit.correct) {
    if (score.reached == 0) continue;
    table.rows.push_back(
        {{score.variant->name},
         {with_commas(score.reached)},
         {with_commas(std::ssize(score.failed)), score.failed.empty() ? Tone::plain : Tone::bad},
         {ratio_text(score.worst_error_ratio)}});
  }
  return table;
}

std::string totals(const Audit& audit, TerminalStyle style) {
  std::string text =
      fmt::format("{} in {}.\n", counted(audit.cases_run, "case"), duration_text(audit.seconds));
  if (!audit.faults.empty()) {
    const int64_t later = audit.count(FaultStatus::needs_huge_tier);
    const int64_t unchanged = audit.count(FaultStatus::unchanged);
    text += fmt::format(
        "Faults caught: {} of {}{}{}.\n", audit.count(FaultStatus::caught),
        std::ssize(audit.faults) - later - unchanged,
        later > 0 ? fmt::format(", and {} more need --tier huge", later) : "",
        unchanged > 0 ? fmt::format(", not counting {} with no effect on these cases", unchanged) : "");
  }
  if (std::ranges::any_of(audit.faults, &Variant::is_from_formula, &VariantScore::variant)) {
    text +=
        "No kernel ran for the mutations: each is the formula with one mistake. So they do not test "
        "strides,\n"
        "memory errors or invalid calls, nor whether a correct kernel would pass.\n";
  }
  if (audit.sampled_faults > 0) {
    text += fmt::format(
        "Faults explained: {} of the {} that give wrong values ({}%). Wrong causes: {} in {}.\n",
        audit.explained, audit.sampled_faults, 100 * audit.explained / audit.sampled_faults,
        with_commas(std::ssize(audit.wrong_causes)), counted(audit.causes.sampled, "sampled failure"));
  }
  int64_t runs = 0;
  for (const VariantScore& score : audit.correct) runs += score.reached;
  text += fmt::format("False alarms: {} in {} of correct variants.\n",
                      with_commas(std::ssize(audit.false_alarms)), counted(runs, "run"));
  if (const auto& zeros = audit.zeros) {
    text += fmt::format(
        "An all-zero output would wrongly pass {} (not counting {} whose correct output is zeros, {} empty "
        "and {} invalid).\n",
        counted(std::ssize(zeros->vacuous), "case"), zeros->zero_answer.size(), zeros->empty.size(),
        zeros->invalid.size());
  }
  const std::vector<std::string> findings = audit.findings();
  if (findings.empty()) return text + paint("PASSED", Tone::good, style) + "\n";
  return text + paint(fmt::format("FAILED: {}.", fmt::join(findings, ", ")), Tone::bad, style) + "\n";
}

}  // namespace

std::string render_catalogue(std::span<const Variant> variants, TerminalStyle style) {
  Table table{{{"variant"}, {"kind"}, {"what it does"}}};
  for (const Variant& variant : variants) {
    if (variant.role != Role::zeros)
      table.rows.push_back(
          {{variant.name}, {variant.is_fault() ? variant.kind : "correct", Tone::faint}, {variant.about}});
  }
  return render_table(table, 0, style);
}

std::string render_audit(const Audit& audit, const Rerun& rerun, TerminalStyle style) {
  std::string text;
  const auto section = [&](std::string_view title, Tone tone, const std::string& body) {
    if (!body.empty()) text += paint(title, tone, style) + "\n" + body + "\n";
  };
  const auto table = [&](std::string_view title, const Table& rows) {
    if (!rows.rows.empty()) section(title, Tone::strong, render_table(rows, 2, style));
  };
  const FaultLists faults(audit);
  const ZeroPasses zeros = audit.zeros.value_or(ZeroPasses());
  table("Faults caught", faults.written);
  table("Mutations caught", faults.mutations);
  table("Correct variants", correct_table(audit));
  section("Cases whose correct output is all zeros", Tone::strong, listed(zeros.zero_answer));
  section("Cases left out", Tone::warning, reason_list(audit.left_out));
  section("Inconclusive cases", Tone::warning, reason_list(audit.inconclusive));
  section("Mutations with no effect: each is equivalent to the formula, or needs another case", Tone::warning,
          listed(faults.unchanged));
  section("Faults that need --tier huge", Tone::warning, by_operator(audit, FaultStatus::needs_huge_tier));
  section("Failures given the wrong cause", Tone::warning, failure_list(audit.wrong_causes, rerun));
  section("Faults whose operator has no case", Tone::bad, by_operator(audit, FaultStatus::no_case));
  section("Faults missed", Tone::bad, listed(faults.missed, SIZE_MAX));
  section("Cases that an all-zero output would pass", Tone::bad, listed(zeros.vacuous));
  section("False alarms: correct variants that failed", Tone::bad, failure_list(audit.false_alarms, rerun));
  return text + totals(audit, style);
}

}  // namespace conform
