#include "harness/gate/shard.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <queue>

#include <fmt/format.h>

#include "harness/system/errors.h"

namespace conform {
namespace {

constexpr int64_t kMostShards = 100'000;
// The calls of an empty case take about as long as this many bytes do.
constexpr int64_t kOverheadBytes = 4096;
// Keeps any sum of costs within 64 bits.
constexpr int64_t kMostCountedBytes = int64_t{1} << 36;

// A whole number, so that every machine finds the same. An invalid call computes nothing.
int64_t cost_of(const Case& problem) {
  return kOverheadBytes +
         (problem.inference.refusal ? 0 : std::min(size_of(problem).dense, kMostCountedBytes));
}

// 0 if it is not a number.
int64_t number_in(std::string_view text) {
  int64_t number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ptr == text.data() + text.size() ? number : 0;
}

}  // namespace

Shard parse_shard(const std::string& text) {
  const size_t slash = text.find('/');
  const Shard shard{.index = number_in(text.substr(0, slash)),
                    .count = slash == std::string::npos ? 0 : number_in(text.substr(slash + 1))};
  if (shard.index < 1 || shard.index > shard.count || shard.count > kMostShards) {
    throw InputError(fmt::format("--shard: expected I/N, with I from 1 to N and N up to {}, but found '{}'",
                                 kMostShards, text));
  }
  return shard;
}

// The costliest case that is left goes to the shard with the least so far.
void keep_shard(const Shard& shard, std::vector<Case>& cases) {
  std::vector<int64_t> costs(cases.size());
  std::ranges::transform(cases, costs.begin(), cost_of);
  std::vector<size_t> order(cases.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t position) { return costs[position]; });

  using Load = std::pair<int64_t, int64_t>;  // The cost so far, and the shard.
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (int64_t index = 1; index <= shard.count; ++index) loads.emplace(0, index);
  std::vector<size_t> own;
  for (const size_t position : order) {
    const auto [load, index] = loads.top();
    loads.pop();
    loads.emplace(load + costs[position], index);
    if (index == shard.index) own.push_back(position);
  }

  std::ranges::sort(own);
  std::vector<Case> kept;
  kept.reserve(own.size());
  for (const size_t position : own) kept.push_back(std::move(cases[position]));
  cases = std::move(kept);
}

}  // namespace conform
