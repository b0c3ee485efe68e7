// The cases and backends of a baseline that a run can speak for.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/gate/baseline/matcher.h"

namespace conform {

// The run must outlive this.
class RunCoverage {
 public:
  RunCoverage(const Baseline& baseline, const Run& run) {
    for (const Result& result : run.results) {
      ids_.insert(result.case_id);
      ++case_counts_[name_in(result.case_id)];
    }
    for (auto& [name, count] : case_counts_) count /= run.backends.size();
    for (const std::string& name : run.partly_selected) case_counts_.erase(name);
    for (const BackendInfo& backend : run.backends) labels_.push_back(backend.label);
    for (const SupportRecord& record : baseline.supported) note_backend(record.backend);
    for (const KnownFailure& entry : baseline.failures) {
      for (const std::string& backend : entry.backends) note_backend(backend);
    }
  }

  // How many cases the name has, or 0 unless the run has them all.
  [[nodiscard]] size_t cases_of(std::string_view name) const {
    const auto found = case_counts_.find(name);
    return found == case_counts_.end() ? 0 : found->second;
  }

  // Whether the run has every case that the pattern could match.
  [[nodiscard]] bool has_cases_of(const std::string& pattern) const {
    const FixedStart start = fixed_start_of(pattern);
    const bool is_id = start.text.find('@') != std::string::npos;
    if (is_id && start.is_whole && ids_.contains(start.text)) return true;
    return (is_id || start.is_whole) && cases_of(name_in(start.text)) > 0;
  }

  // Whether the run has all the entry's backends, of those that the baseline mentions.
  [[nodiscard]] bool has_backends_of(const KnownFailure& entry) const {
    return std::ranges::none_of(absent_,
                                [&](const std::string& backend) { return applies_to(entry, backend); });
  }

  // Whether the entry is for one of the run's backends, and no other.
  [[nodiscard]] bool has_only_backend_of(const KnownFailure& entry) const {
    const auto is_its_backend = [&](const std::string& label) { return applies_to(entry, label); };
    return has_backends_of(entry) && std::ranges::count_if(labels_, is_its_backend) == 1;
  }

 private:
  void note_backend(const std::string& pattern) {
    if (std::ranges::none_of(labels_, [&](const std::string& label) { return glob_matches(pattern, label); }))
      absent_.insert(pattern);
  }

  std::set<std::string_view> ids_;
  std::map<std::string_view, size_t> case_counts_;
  std::vector<std::string> labels_;
  std::set<std::string> absent_;
};

}  // namespace conform
