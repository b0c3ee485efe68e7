#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/triggers/trigger.h"
#include "reports/wording.h"

namespace conform::triggers {
namespace {

constexpr size_t kMostRivalsTold = 2;

// `values` are those of the passes that only this condition rules out. Precondition: there is one.
std::string bracket_of(const Condition& condition, const std::vector<double>& values) {
  using Form = Condition::Form;
  const auto text_of = [&](double value) { return value_text(value, *condition.column); };
  if (condition.form == Form::at_least || condition.form == Form::at_most) {
    const double nearest =
        condition.form == Form::at_least ? std::ranges::max(values) : std::ranges::min(values);
    return std::abs(nearest - condition.number) == 1 ? "" : fmt::format(" (passes at {})", text_of(nearest));
  }
  // The furthest tile that rules out the same passes.
  const double step = condition.form == Form::multiple ? 0.5 : 2;
  const auto rules_out_all = [&](double tile) {
    return tile >= 2 && tile <= 1024 && std::ranges::all_of(values, [&](double value) {
             return (std::fmod(value, tile) == condition.remainder) != (condition.form == Form::multiple);
           });
  };
  double tile = condition.number;
  while (rules_out_all(tile * step)) tile *= step;
  if (tile == condition.number) return "";
  return fmt::format(" (or just {}of {})", condition.form == Form::multiple ? "" : "not a multiple ",
                     text_of(tile));
}

// Without its subject.
std::string part_text(const Trigger& trigger, const Trigger::Part& part) {
  const Condition& condition = part.condition;
  if (condition.form == Condition::Form::plain) return condition.trait.value;
  std::vector<double> values;
  for_each_row(trigger.passes_meeting(&part) - condition.rows, [&](size_t row) {
    if (condition.column->values[row] >= 0) values.push_back(condition.column->values[row]);
  });
  return condition.trait.value + (values.empty() ? "" : bracket_of(condition, values));
}

}  // namespace

std::string describe(const Trigger& trigger) {
  const auto failing = static_cast<int64_t>(trigger.failures.count());
  const auto passing = static_cast<int64_t>(trigger.passes_meeting().count());
  if (trigger.parts.empty() && passing == 0) return "in every comparable case";
  if (trigger.parts.empty())
    return fmt::format("in {} of the {} comparable cases", with_commas(failing),
                       with_commas(failing + passing));
  std::vector<CaseTrait> clauses;
  for (const Trigger::Part& part : trigger.parts) {
    const std::string& subject = part.condition.trait.subject;
    if (!clauses.empty() && clauses.back().subject == subject) {
      clauses.back().value += " and is " + part_text(trigger, part);
    } else {
      clauses.push_back({subject, part_text(trigger, part)});
    }
  }
  std::string text = "only when " + clauses.front().text();
  if (trigger.strays > 0)
    text = fmt::format("but for {}, {}", counted(static_cast<int64_t>(trigger.strays), "case"), text);
  for (size_t i = 1; i < clauses.size(); ++i)
    text += (i + 1 == clauses.size() ? ", and " : ", ") + clauses[i].text();
  if (passing == 0) return text;
  return fmt::format("{}; then {} and {}", text, counted(failing, "case fails", "cases fail"),
                     counted(passing, "passes", "pass"));
}

std::string describe_rivals(const Trigger& trigger) {
  std::vector<std::string> sentences;
  for (const Trigger::Part& part : trigger.parts) {
    std::vector<std::string> rivals;
    for (const Condition& rival : part.rivals) {
      if (rivals.size() < kMostRivalsTold) rivals.push_back(rival.trait.text());
    }
    if (!rivals.empty())
      sentences.push_back(fmt::format("whether it matters that {}, or that {}", part.condition.trait.text(),
                                      fmt::join(rivals, ", or that ")));
  }
  return fmt::format("{}", fmt::join(sentences, "; "));
}

}  // namespace conform::triggers
