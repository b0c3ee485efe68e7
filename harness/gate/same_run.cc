#include "harness/gate/same_run.h"

#include <algorithm>

#include <fmt/format.h>

namespace conform {
namespace {

template <class Value>
std::string contrast(std::string_view what, const Value& found, const Value& expected) {
  return fmt::format("{} is {}, not {}", what, found, expected);
}

std::string_view on_or_off(bool flag) { return flag ? "on" : "off"; }

}  // namespace

std::optional<std::string> find_incomparable(const Run& run, const Run& expected) {
  if (run.conform_version != expected.conform_version)
    return contrast("conform's version", run.conform_version, expected.conform_version);
  if (run.seed != expected.seed) return contrast("the seed", run.seed, expected.seed);
  if (run.tolerances == expected.tolerances) return std::nullopt;
  return run.tolerance == expected.tolerance ? fmt::format("the tolerances in {} differ", run.tolerance)
                                             : contrast("the tolerance", run.tolerance, expected.tolerance);
}

std::optional<std::string> find_difference(const Run& run, const Run& expected) {
  if (auto difference = find_incomparable(run, expected)) return difference;
  if (run.suite_hash != expected.suite_hash) {
    return contrast("the suite's hash", run.suite_hash, expected.suite_hash) +
           ", so the cases, their order or the selection differ";
  }
  if (run.guard_bytes != expected.guard_bytes)
    return contrast("--guard-bytes", run.guard_bytes, expected.guard_bytes);
  if (run.single_call != expected.single_call)
    return contrast("--single-call", on_or_off(run.single_call), on_or_off(expected.single_call));
  if (run.deterministic != expected.deterministic)
    return contrast("--deterministic", on_or_off(run.deterministic), on_or_off(expected.deterministic));
  return std::nullopt;
}

std::optional<std::string> find_difference(const BackendInfo& backend, const BackendInfo& expected) {
  const auto identity = [](const BackendInfo& info) {
    return info.version.empty() ? info.name : info.name + " " + info.version;
  };
  if (backend.name.empty() || expected.name.empty() || identity(backend) == identity(expected))
    return std::nullopt;
  return contrast("the backend " + backend.label, identity(backend), identity(expected));
}

std::optional<std::string> find_changed_file(const BackendInfo& backend, const BackendInfo& expected) {
  for (const auto& [name, hash] : backend.files) {
    const auto other = expected.files.find(name);
    if (other != expected.files.end() && other->second != hash) return name;
  }
  return std::nullopt;
}

void sort_results(Run& run) {
  std::map<std::string, size_t> ranks;
  for (const BackendInfo& backend : run.backends) ranks.emplace(backend.label, ranks.size());
  // A result is large, so each is moved once.
  std::vector<std::tuple<int64_t, size_t, size_t>> order;
  order.reserve(run.results.size());
  for (const Result& result : run.results)
    order.emplace_back(result.position, ranks.at(result.backend), order.size());
  if (std::ranges::is_sorted(order)) return;
  std::ranges::sort(order);
  std::vector<Result> sorted;
  sorted.reserve(order.size());
  for (const auto& [position, rank, index] : order) sorted.push_back(std::move(run.results[index]));
  run.results = std::move(sorted);
}

}  // namespace conform
