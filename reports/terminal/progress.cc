#include <fmt/format.h>

#include <algorithm>

#include "reports/terminal.h"
#include "reports/terminal/layout.h"
#include "reports/wording.h"

namespace conform {
namespace {

constexpr std::chrono::milliseconds kRedrawInterval{50};
constexpr std::chrono::seconds kLogInterval{15};
constexpr int64_t kCountsPerLog = 10;
constexpr int64_t kFewestResultsPerCount = 100;

}  // namespace

Progress::Progress(std::FILE* stream, TerminalStyle style, int64_t total_results)
    : stream_(stream), style_(style), total_results_(total_results) {}

void Progress::add(const Result& result) {
  tally_.add(result);
  const bool crashed = result.kind == FailureKind::crash || result.kind == FailureKind::timeout;
  if ((is_unexpected(result) || is_new_inconclusive(result)) &&
      (style_.verbose || (crashed && crashed_.emplace(result.backend, result.op).second))) {
    finish();
    print(fmt::format("{} {} on {}: {}\n", terminal::status_word(result.status, style_),
                      terminal::one_line(result.case_id), terminal::one_line(result.backend),
                      result.kind ? label_of(*result.kind) : label_of(result.status)));
  }
  if (!count_is_due()) return;
  last_count_ = Clock::now();
  if (style_.interactive) {
    // A line that reached the last column would wrap, and could not be rewritten.
    print("\r" + terminal::abridged(count_line(), std::max(style_.width - 1, 0)) + "\x1b[K");
    count_on_screen_ = true;
  } else {
    print(count_line() + "\n");
  }
}

bool Progress::count_is_due() const {
  const auto waited = Clock::now() - last_count_;
  if (style_.interactive) return !count_on_screen_ || waited >= kRedrawInterval;
  const int64_t step = std::max(total_results_ / kCountsPerLog, kFewestResultsPerCount);
  return waited >= kLogInterval || tally_.total % step == 0;
}

std::string Progress::count_line() const {
  return "[" + with_commas(tally_.total) + "/" + with_commas(total_results_) + "] " + describe(tally_);
}

void Progress::finish() {
  if (count_on_screen_) print("\r\x1b[K");
  count_on_screen_ = false;
}

void Progress::print(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stream_);
  std::fflush(stream_);
}

}  // namespace conform
