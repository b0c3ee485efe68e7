#include "reports/triggers/peers.h"

#include <algorithm>

#include "reports/triggers/trait_words.h"

namespace conform::triggers {
namespace {

std::vector<const Result*> results_at(const Run& run, std::span<const size_t> indices) {
  std::vector<const Result*> results;
  for (const size_t index : indices) results.push_back(&run.results[index]);
  return results;
}

}  // namespace

Peers::Peers(const Run& run, std::vector<size_t> indices)
    : indices_(std::move(indices)),
      table_(results_at(run, indices_)),
      passes_(table_.size()),
      invalid_(table_.size()),
      idle_(table_.having({std::string(kOutputSubject), std::string(kEmptyValue)})) {
  for (size_t row = 0; row < table_.size(); ++row) {
    const Result& result = table_[row];
    passes_[row] = has_passed(result);
    invalid_[row] = std::ranges::count(result.checks, "refusal") > 0;
    if (passes_[row] && !invalid_[row] && result.elements_compared == 0) idle_.set(row);
  }
}

size_t Peers::row_of(size_t index) const {
  return static_cast<size_t>(std::ranges::lower_bound(indices_, index) - indices_.begin());
}

Rows Peers::rows_of(std::span<const size_t> indices) const {
  Rows rows(table_.size());
  for (const size_t index : indices) rows.set(row_of(index));
  return rows;
}

Rows Peers::passes_beside(const Rows& failures) const {
  if (failures.is_subset_of(invalid_)) return passes_ & invalid_;
  return failures.intersects(idle_) ? passes_ - invalid_ : passes_ - invalid_ - idle_;
}

std::optional<Trigger> Peers::trigger_of(std::span<const size_t> failures, Proof proof) const {
  const Rows rows = rows_of(failures);
  const auto [found, is_new] = found_.try_emplace({rows, proof});
  if (is_new) found->second = find_trigger(table_, rows, passes_beside(rows), proof);
  return found->second;
}

std::optional<Trigger> Peers::trigger_of_most(std::span<const size_t> failures) const {
  const Rows rows = rows_of(failures);
  return find_trigger_of_most(table_, rows, passes_beside(rows));
}

double Peers::bits_to_tell(std::span<const size_t> failures) const {
  const Rows rows = rows_of(failures);
  return triggers::bits_to_tell(table_, rows, passes_beside(rows));
}

std::vector<const Result*> Peers::passes_like(std::span<const size_t> failures,
                                              const std::optional<Trigger>& trigger) const {
  Rows rows = passes_beside(rows_of(failures));
  if (trigger && !trigger->parts.empty()) rows -= trigger->passes_meeting();
  std::vector<const Result*> passes;
  for_each_row(rows, [&](size_t row) { passes.push_back(&table_[row]); });
  return passes;
}

bool Peers::meets(size_t failure, const Trigger& trigger) const {
  return std::ranges::all_of(trigger.parts,
                             [&](const Trigger::Part& part) { return part.condition.rows[row_of(failure)]; });
}

}  // namespace conform::triggers
