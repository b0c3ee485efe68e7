#include "harness/gate/journal.h"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/gate/fingerprint.h"
#include "harness/gate/results_file.h"
#include "harness/gate/same_run.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"
#include "reports/json.h"

namespace conform {
namespace {

constexpr std::string_view kMark = R"({"conform_journal":1,)";
constexpr std::string_view kFileMark = R"({"loaded":)";
// A machine whose driver hangs gets its power cut, and that loses what has not reached the disk.
constexpr std::chrono::seconds kSyncInterval{5};

std::string first_line(const std::string& build) { return fmt::format(R"({}"build":"{}"}})", kMark, build); }

std::string render_file_line(const BackendFile& file) {
  const nlohmann::json line = {{"loaded", {file.backend, file.name, file.path, file.hash}}};
  return line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

BackendFile parse_file_line(std::string_view line, const std::string& place) {
  try {
    const nlohmann::json words = nlohmann::json::parse(line).at("loaded");
    return {words.at(0), words.at(1), words.at(2), words.at(3)};
  } catch (const nlohmann::json::exception&) {
    throw BadResults(place + ": this line is damaged");
  }
}

std::string has_changed(const std::string& name) { return "a backend's file has changed: " + name; }

// A last line with no newline was torn by a kill, and is left out.
std::vector<std::string_view> whole_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return lines;
}

std::string describe_part(const Run& run) {
  std::vector<std::string_view> labels;
  for (const BackendInfo& backend : run.backends) labels.push_back(backend.label);
  std::ranges::sort(labels);
  const std::string shard =
      run.shard ? fmt::format("shard {}/{}", run.shard->index, run.shard->count) : "unsharded";
  return fmt::format("{} on {}", shard, fmt::join(labels, " and "));
}

// Stricter than for shards, since nothing in the results would show that the machine had changed.
std::optional<std::string> why_not_resumable(const Run& run, const Run& earlier) {
  if (auto difference = find_difference(run, earlier)) return difference;
  if (describe_part(run) != describe_part(earlier))
    return fmt::format("this run is {}, not {}", describe_part(run), describe_part(earlier));
  for (const BackendInfo& now : run.backends) {
    const BackendInfo& then = *std::ranges::find(earlier.backends, now.label, &BackendInfo::label);
    if (auto difference = find_difference(now, then)) return difference;
    if (const auto name = find_changed_file(now, then)) return has_changed(*name);
    if (!now.name.empty() && !then.name.empty() && (now.device != then.device || now.driver != then.driver)) {
      return fmt::format("the backend {} is on '{}' ({}), not on '{}' ({})", now.label, now.device,
                         now.driver, then.device, then.driver);
    }
  }
  return std::nullopt;
}

void keep_finished_cases(const Run& run, std::vector<Result>& results) {
  std::map<std::string, std::set<std::string>> backends_by_case;
  std::erase_if(results, [&](const Result& result) {
    return std::ranges::count(run.backends, result.backend, &BackendInfo::label) == 0 ||
           !backends_by_case[result.case_id].insert(result.backend).second;
  });
  std::erase_if(results, [&](const Result& result) {
    return backends_by_case[result.case_id].size() < run.backends.size();
  });
}

}  // namespace

Journal::Journal(std::string path) : path_(std::move(path)) {
  std::error_code ignored;
  if (!std::filesystem::exists(path_, ignored)) return;
  if (std::filesystem::is_regular_file(path_, ignored)) {
    require_not_input(path_);
    earlier_ = read_file(path_, kMostResultsBytes);
    forget_input(path_);
    if (earlier_.empty() || earlier_.starts_with(kMark)) return;
  }
  throw InputError(
      fmt::format("{}: this is not a journal of this conform; name another with --journal", path_));
}

Journal::Contents Journal::earlier(const Run& run, const std::string& build) const {
  const std::vector<std::string_view> lines = whole_lines(earlier_);
  if (lines.size() < 2) return {};
  const auto reject = [&](const std::string& why) {
    throw InputError(fmt::format("{}; leave out --resume to start again", why));
  };
  const auto place = [&](size_t index) { return fmt::format("{}:{}", path_, index + 1); };
  Contents contents;
  std::optional<std::string> why;
  try {
    why = why_not_resumable(run, parse_run_line(lines[1], place(1)));
    if (!why && lines[0] != first_line(build)) why = "a backend's file has changed";
    contents.results.reserve(lines.size());
    for (size_t i = 2; i < lines.size() && !why; ++i) {
      if (!lines[i].starts_with(kFileMark)) {
        contents.results.push_back(parse_result_line(lines[i], place(i)));
        continue;
      }
      // This run has not loaded it yet, and may never.
      const BackendFile& file = contents.files.emplace_back(parse_file_line(lines[i], place(i)));
      if (hash_of_files({file.path}) != file.hash) why = has_changed(file.name);
    }
  } catch (const BadResults& error) {
    reject(error.what());
  }
  if (why) reject(fmt::format("{} is the journal of another run: {}", path_, *why));
  keep_finished_cases(run, contents.results);
  return contents;
}

void Journal::start(const Run& run, const std::string& build, const Contents& contents) {
  earlier_ = std::string();
  std::string text = first_line(build) + "\n" + render_run_line(run) + "\n";
  for (const BackendFile& file : contents.files) text += render_file_line(file) + "\n";
  for (const Result& result : contents.results) text += render_result_line(result) + "\n";
  write_file(path_, text);
  const std::string action = path_ + ": cannot write it";
  file_ = FileDescriptor(check_errno(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), action.c_str()));
}

void Journal::add(const Result& result) { add_line(render_result_line(result) + "\n"); }

void Journal::add(const BackendFile& file) { add_line(render_file_line(file) + "\n"); }

void Journal::add_line(const std::string& line) {
  const std::string action = path_ + ": cannot write it";
  // Only the last line may be torn, so one failed write fails every later one, and for the same cause.
  for (std::string_view rest = line; !rest.empty() && !write_error_;) {
    const ssize_t written = ::write(file_.get(), rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<size_t>(written));
    } else if (errno != EINTR) {
      write_error_ = std::error_code(errno, std::generic_category());
    }
  }
  if (write_error_) throw std::system_error(write_error_, action);
  if (Clock::now() - last_sync_ < kSyncInterval) return;
  if (::fdatasync(file_.get()) != 0 && errno != EINVAL) check_errno(-1, action.c_str());
  last_sync_ = Clock::now();
}

void Journal::remove() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace conform
