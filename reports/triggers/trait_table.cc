#include "reports/triggers/trait_table.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/triggers/case_ids.h"
#include "reports/triggers/trait_words.h"
#include "reports/wording.h"

namespace conform::triggers {
namespace {

constexpr const char* kKernelSubject = "the kernel";
constexpr int64_t kLargestTile = 1024;
constexpr int64_t kLeastTileWithATail = 8;
constexpr size_t kMostWordsListed = 3;
constexpr double kLargestWhole = 1e15;

// What each form adds to a condition's cost, in bits.
constexpr double kDtypeCost = -2;
constexpr double kAnyInputCost = 0.2;
constexpr double kProductCost = 3;
constexpr double kEachWordCost = 1.5;
constexpr double kAbsenceCost = 1.6;
constexpr double kZeroOrOneCost = 1;
constexpr double kEqualityCost = 3.5;
constexpr double kAtLeastCost = 2;
constexpr double kAtMostCost = 3;
constexpr double kTileCost = 2;
constexpr double kTileOfOneValueCost = 4;
constexpr double kEstimateCost = 1;

std::optional<double> finite_number_in(std::string_view text) {
  double value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  const bool is_number = error == std::errc() && stop == text.end() && std::isfinite(value);
  return is_number ? std::optional(value) : std::nullopt;
}

bool is_whole_number(double value) { return std::abs(value) < kLargestWhole && value == std::trunc(value); }

// Precondition: it is whole, and the tile a power of two.
bool is_multiple(double value, int64_t tile) { return (static_cast<int64_t>(value) & (tile - 1)) == 0; }

std::vector<Rows> partition_by(const Rows& rows, const auto& key_of) {
  std::map<decltype(key_of(0)), size_t> places;
  std::vector<Rows> parts;
  for_each_row(rows, [&](size_t row) {
    const auto [place, is_new] = places.try_emplace(key_of(row), parts.size());
    if (is_new) parts.emplace_back(rows.size());
    parts[place->second].set(row);
  });
  return parts;
}

double cost_of_subject(std::string_view subject) {
  if (subject == kDtypeSubject) return kDtypeCost;
  if (subject == kAnyInputSubject) return kAnyInputCost;
  return is_product(subject) ? kProductCost : 0;
}

// Collects the conditions on one subject.
struct SubjectConditions {
  const std::string& subject;
  const Rows& failures;
  std::vector<Condition>& found;

  void add_words(const std::map<std::string, Rows, std::less<>>& words) const {
    std::vector<std::string_view> seen;
    Rows any(failures.size());
    Rows with_a_word(failures.size());
    bool is_one_of = true;  // No result has two of the words.
    for (const auto& [word, rows] : words) {
      is_one_of = is_one_of && !with_a_word.intersects(rows);
      with_a_word |= rows;
      if (failures.is_subset_of(rows)) {
        found.push_back({{subject, word}, rows});
      } else if (!failures.intersects(rows)) {
        found.push_back({{subject, "not " + word}, ~rows, kAbsenceCost});
      } else {
        seen.push_back(word);
        any |= rows;
      }
    }
    if (!is_one_of || seen.size() > kMostWordsListed || !failures.is_subset_of(any)) return;
    found.push_back({{subject, fmt::format("{}", fmt::join(seen, " or "))},
                     any,
                     kEachWordCost * static_cast<double>(seen.size() - 1)});
  }

  // False if a failure does not pass the test.
  bool add_test(const NumberColumn& column, const std::vector<double>& values, Condition condition,
                const auto& test) const {
    if (!std::ranges::all_of(values, test)) return false;
    condition.trait.subject = subject;
    condition.column = &column;
    condition.cost += column.is_estimate ? kEstimateCost : 0;
    condition.rows.resize(failures.size());
    bool excludes_a_value = false;  // Or else it only says that the subject is there.
    for (size_t row = 0; row < failures.size(); ++row) {
      if (std::isnan(column.values[row])) continue;
      condition.rows[row] = test(column.values[row]);
      excludes_a_value = excludes_a_value || !condition.rows[row];
    }
    if (excludes_a_value) found.push_back(std::move(condition));
    return true;
  }

  // The least tile that no value fills, and the largest that all do.
  void add_tiles(const NumberColumn& column, const std::vector<double>& values) const {
    const double cost =
        std::ranges::min(values) == std::ranges::max(values) ? kTileOfOneValueCost : kTileCost;
    const auto add = [&](const std::string& text, Condition::Form form, int64_t tile) {
      const Condition condition{
          .trait = {"", text}, .cost = cost, .form = form, .number = static_cast<double>(tile)};
      return add_test(column, values, condition, [&](double value) {
        return is_multiple(value, tile) == (form == Condition::Form::multiple);
      });
    };
    for (int64_t tile = 2; tile <= kLargestTile; tile *= 2) {
      const std::string text = tile == 2 ? "odd" : "not a multiple of " + with_commas(tile);
      if (add(text, Condition::Form::no_multiple, tile)) break;
    }
    for (int64_t tile = kLargestTile; tile >= 2; tile /= 2) {
      const std::string text = tile == 2 ? "even" : "a multiple of " + with_commas(tile);
      if (add(text, Condition::Form::multiple, tile)) break;
    }
    // A last tile of one element is a path of its own.
    for (int64_t tile = kLargestTile; tile >= kLeastTileWithATail; tile /= 2) {
      const Condition condition{.trait = {"", "one more than a multiple of " + with_commas(tile)},
                                .cost = cost + 1,
                                .form = Condition::Form::multiple,
                                .number = static_cast<double>(tile),
                                .remainder = 1};
      if (add_test(column, values, condition,
                   [&](double value) { return value > 1 && is_multiple(value - 1, tile); }))
        break;
    }
    add_test(column, values, {.trait = {"", "not a power of two"}, .cost = cost + 1},
             [](double value) { return !std::has_single_bit(static_cast<uint64_t>(value)); });
  }

  void add_numbers(const NumberColumn& column) const {
    std::vector<double> values;
    for_each_row(failures, [&](size_t row) { values.push_back(column.values[row]); });
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return;
    const double least = std::ranges::min(values);
    const double most = std::ranges::max(values);
    const bool is_edge = least == most && (least == 0 || least == 1);
    if (!column.is_estimate) {
      add_test(column, values,
               {.trait = {"", value_text(least, column)}, .cost = is_edge ? kZeroOrOneCost : kEqualityCost},
               [&](double value) { return value == least; });
    }
    if (column.has_negative) {
      // A negative number is often a flag or an axis counted from the end, and so not less than the others.
      add_test(column, values, {.trait = {"", "negative"}, .cost = kZeroOrOneCost},
               [](double value) { return value < 0; });
      if (least < 0) return;
    }
    const auto bound = [&](const char* words, double number, double cost, Condition::Form form) {
      return Condition{
          .trait = {"", words + value_text(number, column)}, .cost = cost, .form = form, .number = number};
    };
    add_test(column, values, bound("at least ", least, kAtLeastCost, Condition::Form::at_least),
             [&](double value) { return value >= least; });
    if (column.has_negative) return;
    add_test(column, values, bound("at most ", most, kAtMostCost, Condition::Form::at_most),
             [&](double value) { return value <= most; });
    if (column.is_whole && !column.is_estimate && !is_edge) add_tiles(column, values);
  }
};

}  // namespace

std::string value_text(double value, const NumberColumn& column) {
  const std::string text =
      is_whole_number(value) ? with_commas(static_cast<int64_t>(value)) : fmt::format("{:g}", value);
  return column.is_estimate ? std::string(kEstimate) + text : text;
}

TraitTable::TraitTable(std::vector<const Result*> results) : results_(std::move(results)) {
  std::map<std::string_view, size_t> names;
  for (size_t row = 0; row < size(); ++row) {
    const Result& result = *results_[row];
    name_of_.push_back(names.try_emplace(name_part(result.case_id), names.size()).first->second);
    for (const CaseTrait& trait : result.traits) add(row, trait);
    if (!result.note.empty()) add(row, {kKernelSubject, '"' + result.note + '"'});
  }
  names_ = names.size();
}

void TraitTable::add(size_t row, const CaseTrait& trait) {
  const auto [place, is_new] = places_.try_emplace(trait.subject, subjects_.size());
  if (is_new) subjects_.push_back({.text = trait.subject});
  Subject& subject = subjects_[place->second];
  const bool is_estimate = trait.value.starts_with(kEstimate);
  const std::optional<double> number =
      finite_number_in(std::string_view(trait.value).substr(is_estimate ? kEstimate.size() : 0));
  if (!number) {
    subject.words.try_emplace(trait.value, size()).first->second.set(row);
    return;
  }
  NumberColumn& column = subject.numbers;
  column.values.resize(size(), NAN);
  column.values[row] = *number;
  column.is_estimate = is_estimate;
  column.is_whole = column.is_whole && is_whole_number(*number);
  column.has_negative = column.has_negative || *number < 0;
}

Rows TraitTable::having(const CaseTrait& trait) const {
  const auto place = places_.find(trait.subject);
  if (place == places_.end()) return Rows(size());
  const auto word = subjects_[place->second].words.find(trait.value);
  return word == subjects_[place->second].words.end() ? Rows(size()) : word->second;
}

std::vector<Rows> TraitTable::by_call(const Rows& rows) const {
  return partition_by(rows, [&](size_t row) {
    const std::string call = id_but_for_dtype(results_[row]->case_id);
    return std::pair(call, call.empty() ? row : 0);
  });
}

std::vector<Rows> TraitTable::by_name(const Rows& rows) const {
  return partition_by(rows, [&](size_t row) { return name_of_[row]; });
}

std::vector<Condition> TraitTable::conditions_of(const Rows& failures, const Rows& passes) const {
  std::vector<Condition> found;
  double choices = 1;
  double kernels = 0;
  for (const Subject& subject : subjects_) {
    const SubjectConditions conditions{subject.text, failures, found};
    conditions.add_words(subject.words);
    if (!subject.numbers.values.empty()) conditions.add_numbers(subject.numbers);
    (subject.text == kKernelSubject ? kernels : choices) +=
        static_cast<double>(subject.words.size() + (subject.numbers.values.empty() ? 0 : 1));
  }
  std::erase_if(found, [&](const Condition& condition) { return passes.is_subset_of(condition.rows); });
  // The more traits there are to choose from, the likelier that one fits by chance.
  for (Condition& condition : found) {
    condition.is_about_kernel = condition.trait.subject == kKernelSubject;
    condition.cost += cost_of_subject(condition.trait.subject) +
                      std::log2(choices + (condition.is_about_kernel ? kernels : 0));
    condition.cost = std::max(1.0, condition.cost);
  }
  return found;
}

}  // namespace conform::triggers
