#include "harness/gate/merge.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/gate/same_run.h"
#include "harness/gate/side_by_side.h"
#include "harness/gate/verdict.h"
#include "harness/system/errors.h"
#include "reports/wording.h"

namespace conform {
namespace {

constexpr size_t kMissingShardsNamed = 10;

[[noreturn]] void reject_pair(const RunFile& file, const RunFile& other, const std::string& why) {
  throw InputError(fmt::format("{} cannot be merged with {}: {}", file.path, other.path, why));
}

// A run that was not sharded is its own only shard.
Shard shard_of(const Run& run) { return run.shard.value_or(Shard{.cases_in_all = run.cases_selected}); }

template <class Item, class Key = std::identity>
void add_distinct(const std::vector<Item>& items, std::vector<Item>& all, Key key = {}) {
  std::set<std::string> seen;
  for (const Item& item : all) seen.insert(key(item));
  for (const Item& item : items) {
    if (seen.insert(key(item)).second) all.push_back(item);
  }
}

// An unavailable backend is reported in the merged run, as the whole run would have.
void require_finished(const RunFile& file) {
  const Run& run = file.run;
  if (!run.shard || is_complete(run) || has_unavailable_backend(run)) return;
  throw InputError(fmt::format(
      "{}: shard {}/{} is unfinished{}; run it again, with --resume if it has a journal", file.path,
      run.shard->index, run.shard->count, run.stopped_early.empty() ? "" : " (" + run.stopped_early + ")"));
}

std::string baseline_hash(const Run& run, const std::string& label) {
  for (const BaselineUse& use : run.baselines) {
    if (std::ranges::count(use.backends, label) > 0) return use.hash;
  }
  return "";
}

// One backend's share of a file.
struct Part {
  const RunFile* file;
  const BackendInfo* backend;
};

void require_every_shard(const std::vector<Part>& parts) {
  const RunFile& first = *parts.front().file;
  const std::string& label = parts.front().backend->label;
  const int64_t count = shard_of(first.run).count;
  std::map<int64_t, const RunFile*> by_index;
  for (const Part& part : parts) {
    const Shard shard = shard_of(part.file->run);
    if (const auto difference = find_difference(part.file->run, first.run))
      reject_pair(*part.file, first, *difference);
    if (shard.cases_in_all != shard_of(first.run).cases_in_all)
      reject_pair(*part.file, first, "they select different numbers of cases");
    if (shard.count != count) {
      reject_pair(*part.file, first,
                  fmt::format("it divides the cases on {} into {}, not {}", label,
                              counted(shard.count, "shard"), count));
    }
    if (const auto [earlier, is_new] = by_index.emplace(shard.index, part.file); !is_new) {
      reject_pair(*part.file, *earlier->second,
                  count == 1 ? fmt::format("the backend {} is repeated", label)
                             : fmt::format("shard {}/{} on {} is repeated", shard.index, count, label));
    }
  }
  std::vector<int64_t> missing;
  for (int64_t index = 1; index <= count && missing.size() < kMissingShardsNamed; ++index) {
    if (!by_index.contains(index)) missing.push_back(index);
  }
  if (missing.empty()) return;
  const int64_t absent = count - std::ssize(by_index);
  throw InputError(fmt::format("{} of the {} shards on {} {} missing: {}{}", absent, count, label,
                               absent == 1 ? "is" : "are", fmt::join(missing, ", "),
                               absent > std::ssize(missing) ? ", ..." : ""));
}

// The parts are the shards of one run, or else whole runs of different selections.
int64_t count_selected(const std::vector<Part>& parts) {
  const bool is_sharded =
      std::ranges::any_of(parts, [](const Part& part) { return part.file->run.shard.has_value(); });
  std::map<std::string, std::vector<Part>> by_run;
  for (const Part& part : parts) by_run[is_sharded ? "" : part.file->run.suite_hash].push_back(part);
  int64_t selected = 0;
  for (const auto& [hash, shards] : by_run) {
    require_every_shard(shards);
    const auto& [file, backend] = shards.front();
    selected +=
        std::min(backend->cases_selected.value_or(shard_of(file->run).cases_in_all), INT64_MAX - selected);
  }
  return selected;
}

// A part has only the files that its own cases loaded, and a file from the first release has none.
void merge_files(const std::vector<Part>& parts, BackendInfo& merged) {
  for (const auto& [file, backend] : parts) {
    if (const std::optional<std::string> name = find_changed_file(*backend, merged)) {
      const auto other = std::ranges::find_if(parts, [&](const Part& part) {
        return part.backend->files.contains(*name) && part.backend->files.at(*name) == merged.files.at(*name);
      });
      reject_pair(*file, *other->file,
                  fmt::format("they ran different versions of {}, a file of the backend {}; run both on one "
                              "build, or pass --allow-different-builds",
                              *name, merged.label));
    }
    merged.files.insert(backend->files.begin(), backend->files.end());
  }
}

// Shards may have run on different devices and drivers, and then all are named.
BackendInfo merge_backend(std::vector<Part> parts) {
  const int64_t selected = count_selected(parts);
  std::ranges::sort(parts, {}, [](const Part& part) { return shard_of(part.file->run).index; });
  const auto loaded =
      std::ranges::find_if(parts, [](const Part& part) { return !part.backend->name.empty(); });
  const Part& model = loaded == parts.end() ? parts.front() : *loaded;
  BackendInfo merged = *model.backend;
  merged.cases_selected = selected;
  std::vector<std::string> devices;
  std::vector<std::string> drivers;
  for (const auto& [file, backend] : parts) {
    if (const auto difference = find_difference(*backend, merged))
      reject_pair(*file, *model.file, *difference);
    if (baseline_hash(file->run, merged.label) != baseline_hash(model.file->run, merged.label))
      reject_pair(*file, *model.file, "their baselines differ; give `report` a --baseline for them all");
    if (!backend->device.empty()) add_distinct({backend->device}, devices);
    if (!backend->driver.empty()) add_distinct({backend->driver}, drivers);
    if (merged.unavailable.empty()) merged.unavailable = backend->unavailable;
  }
  merge_files(parts, merged);
  merged.device = fmt::format("{}", fmt::join(devices, "; "));
  merged.driver = fmt::format("{}", fmt::join(drivers, "; "));
  return merged;
}

std::vector<BackendInfo> merge_backends(const std::vector<RunFile>& files) {
  std::vector<std::string> labels;
  std::map<std::string, std::vector<Part>> parts;
  for (const RunFile& file : files) {
    if (file.run.backends.empty() && files.size() > 1)
      throw InputError(fmt::format("{}: no backend was run", file.path));
    for (const BackendInfo& backend : file.run.backends) {
      if (!parts.contains(backend.label)) labels.push_back(backend.label);
      parts[backend.label].push_back({&file, &backend});
    }
  }
  std::vector<BackendInfo> backends;
  backends.reserve(labels.size());
  for (const std::string& label : labels) backends.push_back(merge_backend(parts[label]));
  return backends;
}

void require_distinct_results(const std::vector<RunFile>& files) {
  std::map<std::pair<std::string_view, std::string_view>, const RunFile*> holders;
  for (const RunFile& file : files) {
    for (const Result& result : file.run.results) {
      const auto [holder, is_new] = holders.try_emplace({result.case_id, result.backend}, &file);
      if (!is_new)
        reject_pair(file, *holder->second,
                    fmt::format("{} on {} is repeated", result.case_id, result.backend));
    }
  }
}

void keep_shared(const std::vector<BaselineNote>& others, std::vector<BaselineNote>& notes) {
  std::set<std::string_view> texts;
  for (const BaselineNote& note : others) texts.insert(note.text);
  std::erase_if(notes, [&](const BaselineNote& note) { return !texts.contains(note.text); });
}

// An entry matches nothing only if it does so in every file. A case that one suite lacks may be in another.
void merge_baseline(const BaselineUse& use, bool is_one_suite, std::vector<BaselineUse>& all) {
  const auto merged = std::ranges::find(all, use.hash, &BaselineUse::hash);
  if (merged == all.end()) {
    all.push_back(use);
    return;
  }
  keep_shared(use.unmatched, merged->unmatched);
  if (is_one_suite) {
    add_distinct(use.lost, merged->lost, [](const BaselineNote& note) { return note.text; });
  } else {
    keep_shared(use.lost, merged->lost);
  }
  add_distinct(use.expired, merged->expired,
               [](const BaselineNote& note) { return note.text + note.expires; });
  add_distinct(use.backends, merged->backends);
  add_distinct(use.unrecorded_backends, merged->unrecorded_backends);
  merged->newly_supported += std::min(use.newly_supported, INT64_MAX - merged->newly_supported);
}

std::string unsharded_command(const Run& run) {
  std::string command = run.command;
  const Shard shard = shard_of(run);
  for (const char separator : {' ', '='}) {
    const std::string option = fmt::format(" --shard{}{}/{}", separator, shard.index, shard.count);
    if (const size_t at = command.find(option); at != std::string::npos) command.erase(at, option.size());
  }
  return command;
}

void absorb(Run part, Run& whole) {
  if (shard_of(part).index == 1) whole.command += "; " + unsharded_command(part);
  whole.started = std::min(whole.started, part.started);
  whole.seconds = std::max(whole.seconds, part.seconds);
  whole.timeout_seconds = std::max(whole.timeout_seconds, part.timeout_seconds);
  whole.interrupted = whole.interrupted || part.interrupted;
  whole.allow_inconclusive = whole.allow_inconclusive && part.allow_inconclusive;
  whole.single_call = whole.single_call || part.single_call;
  whole.deterministic = whole.deterministic && part.deterministic;
  whole.guard_bytes = std::min(whole.guard_bytes, part.guard_bytes);
  if (whole.tier != part.tier) whole.tier.clear();
  if (whole.suite_hash.find(part.suite_hash) == std::string::npos) {
    whole.suite_hash += "+" + part.suite_hash;
    whole.cases_excluded = 0;  // One run may have selected what another left out.
    whole.exclusions.clear();
  }
  if (shard_of(part).index == 1) add_distinct(part.base_commands, whole.base_commands);
  if (whole.stopped_early.empty()) whole.stopped_early = part.stopped_early;
  add_distinct(part.partly_selected, whole.partly_selected);
  if (!part.excluded_names) whole.excluded_names.reset();
  if (whole.excluded_names && part.excluded_names) add_distinct(*part.excluded_names, *whole.excluded_names);
  for (const BaselineUse& use : part.baselines)
    merge_baseline(use, whole.suite_hash == part.suite_hash, whole.baselines);
  std::ranges::move(part.results, std::back_inserter(whole.results));
}

}  // namespace

bool select_alike(const std::vector<RunFile>& files) {
  const Run& first = files.front().run;
  const auto has_its_own = [](const BackendInfo& backend) { return backend.cases_selected.has_value(); };
  return std::ranges::all_of(files, [&](const RunFile& file) {
    return file.run.suite_hash == first.suite_hash &&
           shard_of(file.run).cases_in_all == shard_of(first).cases_in_all &&
           std::ranges::none_of(file.run.backends, has_its_own);
  });
}

Run merge_runs(std::vector<RunFile> files) {
  size_t results = 0;
  for (const RunFile& file : files) {
    if (const auto difference = find_incomparable(file.run, files.front().run))
      reject_pair(file, files.front(), *difference);
    require_finished(file);
    results += file.run.results.size();
  }
  tell_backends_apart(files);
  std::vector<BackendInfo> backends = merge_backends(files);
  require_distinct_results(files);
  int64_t cases = select_alike(files) ? shard_of(files.front().run).cases_in_all : number_cases(files);
  // A run that stopped early has no result for some of its cases.
  for (const BackendInfo& backend : backends) cases = std::max(cases, backend.cases_selected.value_or(0));
  for (BackendInfo& backend : backends) {
    if (backend.cases_selected == cases) backend.cases_selected.reset();
  }

  std::ranges::stable_sort(files, {}, [](const RunFile& file) { return shard_of(file.run).index; });
  Run whole = std::move(files.front().run);
  whole.command = unsharded_command(whole);
  whole.cases_selected = cases;
  whole.shard.reset();
  whole.backends = std::move(backends);
  whole.results.reserve(results);
  for (size_t i = 1; i < files.size(); ++i) absorb(std::move(files[i].run), whole);
  sort_results(whole);
  return whole;
}

}  // namespace conform
