#include "harness/gate/journal.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/gate/results_file.h"
#include "harness/gate/same_run.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"
#include "reports/json.h"

namespace conform {
namespace {

constexpr std::string_view kMark = R"({"conform_journal":1,)";
// A machine whose driver hangs gets its power cut, and that loses what has not reached the disk.
constexpr std::chrono::seconds kSyncInterval{5};

std::string first_line(const std::string& build) { return fmt::format(R"({}"build":"{}"}})", kMark, build); }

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

std::string journal_beside(const std::string& report) { return report + ".journal"; }

Journal::Journal(std::string path) : path_(std::move(path)) {
  std::error_code ignored;
  if (!std::filesystem::exists(path_, ignored)) return;
  if (std::filesystem::is_regular_file(path_, ignored)) {
    open_and_lock();
    earlier_ = read_file(path_, kMostResultsBytes);
    if (earlier_.empty() || earlier_.starts_with(kMark)) return;
  }
  throw InputError(
      fmt::format("{}: this is not a journal of this conform; name another with --journal", path_));
}

std::vector<Result> Journal::earlier_results(const Run& run, const std::string& build) const {
  const std::vector<std::string_view> lines = whole_lines(earlier_);
  if (lines.size() < 2) return {};
  const auto reject = [&](const std::string& why) {
    throw InputError(fmt::format("{}; leave out --resume to start again", why));
  };
  const auto place = [&](size_t index) { return fmt::format("{}:{}", path_, index + 1); };
  std::vector<Result> results;
  try {
    std::optional<std::string> why = why_not_resumable(run, parse_run_line(lines[1], place(1)));
    if (!why && lines[0] != first_line(build)) why = "a backend's file has changed";
    if (why) reject(fmt::format("{} is the journal of another run: {}", path_, *why));
    results.reserve(lines.size());
    for (size_t i = 2; i < lines.size(); ++i) results.push_back(parse_result_line(lines[i], place(i)));
  } catch (const BadResults& error) {
    reject(error.what());
  }
  keep_finished_cases(run, results);
  return results;
}

void Journal::start(const Run& run, const std::string& build, const std::vector<Result>& results) {
  earlier_ = std::string();
  std::string text = first_line(build) + "\n" + render_run_line(run) + "\n";
  for (const Result& result : results) text += render_result_line(result) + "\n";
  write_file(path_, text);
  open_and_lock();
}

void Journal::add(const Result& result) {
  const std::string action = path_ + ": cannot write it";
  const std::string line = render_result_line(result) + "\n";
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

// A file system without locks is let be.
void Journal::open_and_lock() {
  const std::string action = path_ + ": cannot write it";
  file_ = FileDescriptor(check_errno(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), action.c_str()));
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError(
        fmt::format("{}: another run is writing this journal; give each its own reports", path_));
}

}  // namespace conform
