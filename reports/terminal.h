// A run as text, for a terminal or a log. Text from cases and backends is passed through terminal_safe.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <set>
#include <string>

#include "reports/results.h"
#include "reports/tally.h"

namespace conform {

struct TerminalStyle {
  bool interactive = false;  // A line may be rewritten.
  bool color = false;
  int width = 100;
  bool verbose = false;
};

// Honours TERM=dumb and NO_COLOR.
TerminalStyle detect_style(std::FILE* stream, bool verbose = false);

// A count: rewritten in place on a terminal, occasional in a log. An operator's first crash or timeout gets a
// line at once, and if the style is verbose, so does every failure. Not thread-safe.
class Progress {
 public:
  Progress(std::FILE* stream, TerminalStyle style, int64_t total_results);

  void add(const Result& result);

  // Erases the rewritten line. Call it before anything else is printed.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool count_is_due() const;
  [[nodiscard]] std::string count_line() const;
  void print(const std::string& text);

  std::FILE* stream_;
  TerminalStyle style_;
  int64_t total_results_;
  Tally tally_;
  std::set<std::pair<std::string, std::string>> crashed_;  // Backends and operators.
  Clock::time_point last_count_ = Clock::now();
  bool count_on_screen_ = false;
};

// The groups of failures, largest first, each with one example. Past the tenth they are brief, unless the
// style is verbose. Then the same for the inconclusive results. Leaves out what a baseline knows.
std::string render_failures(const Run& run, TerminalStyle style);

// One result that is no pass, for the reports that quote it.
std::string render_result(const Result& result);

// A row for each operator, or for each of its dtypes if the style is verbose. Then what was left unchecked,
// and the verdict on the last line.
std::string render_summary(const Run& run, TerminalStyle style);

}  // namespace conform
