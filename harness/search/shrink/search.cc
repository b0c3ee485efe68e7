#include "harness/search/shrink/search.h"

#include <algorithm>

#include "harness/search/shrink/edit.h"
#include "harness/search/shrink/symptom.h"
#include "harness/suite/write_case.h"

namespace conform {
namespace {

// A simpler attribute or a tensor that is no longer empty may make a case this large.
constexpr int64_t kFreeElements = 4096;
constexpr size_t kFreeValues = 16;

size_t hash_of(Case problem) {
  for (TensorSpec& input : problem.inputs) {
    if (!input.literal) continue;
    const std::string_view bytes(reinterpret_cast<const char*>(input.literal->data()), input.literal->size());
    problem.about += std::to_string(std::hash<std::string_view>()(bytes)) + " ";
    input.literal.reset();
  }
  return std::hash<std::string>()(write_case(problem));
}

bool is_invalid_alike(const Case& a, const Case& b) {
  const std::optional<Refusal>& x = a.inference.refusal;
  const std::optional<Refusal>& y = b.inference.refusal;
  if (!x || !y) return !x && !y;
  return a.graph.nodes[x->node].op == b.graph.nodes[y->node].op && gist_of(x->reason) == gist_of(y->reason);
}

}  // namespace

int64_t element_total(const Case& problem) {
  int64_t total = 0;
  for (const OutputDesc& value : problem.inference.values) total += value.desc.count();
  return total;
}

bool has_empty_tensor(const Case& problem) {
  return std::ranges::any_of(problem.inference.values,
                             [](const OutputDesc& value) { return value.desc.count() == 0; });
}

Search::Search(Case start, std::function<bool(const Case&)> still_fails, std::function<void()> keep_going)
    : best_(std::move(start)),
      still_fails_(std::move(still_fails)),
      keep_going_(std::move(keep_going)),
      tried_{hash_of(best_)} {}

bool Search::admits(Case& candidate) const {
  keep_going_();
  return settle(candidate) && is_invalid_alike(candidate, best_);
}

bool Search::attempt(Case candidate) {
  if (!admits(candidate) || !keep_declared_values(best_, candidate)) return false;
  // Empty tensors have faults of their own, which the search must not slip into.
  if (has_empty_tensor(candidate) && !has_empty_tensor(best_)) return false;
  if (element_total(candidate) > std::max(element_total(best_), kFreeElements) ||
      candidate.inference.values.size() > std::max(best_.inference.values.size(), kFreeValues)) {
    return false;
  }
  follow_in_earlier_call(best_, candidate);
  if (!tried_.insert(hash_of(candidate)).second || !still_fails_(candidate)) return false;
  best_ = std::move(candidate);
  ++steps_;
  return true;
}

bool Search::attempt_edit(const std::function<void(Case&)>& edit) {
  Case candidate = best_;
  try {
    edit(candidate);
  } catch (const TooLarge&) {
    return false;
  }
  return attempt(std::move(candidate));
}

void lower(int64_t least, const std::function<int64_t()>& current,
           const std::function<bool(int64_t)>& attempt) {
  const int64_t start = current();
  std::set<int64_t> ladder = {least};
  for (int bit = 0; bit < 62 && int64_t{1} << bit < start; ++bit) {
    const int64_t power = int64_t{1} << bit;
    // A remainder keeps the number's place in a tile.
    ladder.insert({power, power + 1, start % (2 * power)});
  }
  int64_t passing = least - 1;
  for (const int64_t number : ladder) {
    if (number < least) continue;
    if (number >= start || attempt(number)) break;
    passing = number;
  }
  while (current() - passing > 1) {
    const int64_t middle = passing + (current() - passing) / 2;
    if (!attempt(middle)) passing = middle;
  }
}

void for_each_range(const std::function<size_t()>& count,
                    const std::function<void(size_t, size_t)>& attempt) {
  for (size_t length = count(); length > 0; length = length == 1 ? 0 : (length + 1) / 2) {
    for (size_t end = count(); end > 0; end = std::min(end - std::min(length, end), count()))
      attempt(end - std::min(length, end), end);
  }
}

}  // namespace conform
