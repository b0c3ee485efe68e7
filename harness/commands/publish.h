// What `run` and `report` share: applying a baseline, and giving the results as files, on the terminal and as
// the exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/commands/command_line.h"
#include "harness/gate/baseline/apply.h"
#include "harness/system/output_files.h"

namespace conform {

// An empty path means that the option was not given.
struct PublishOptions {
  bool allow_inconclusive = false;
  bool verbose = false;
  bool tighten = false;
  std::string baseline;
  std::string write_baseline;
  std::string json;
  std::string junit;
  std::string markdown;
  std::string html;

  // Of the reports that are wanted, the JSON file's first.
  [[nodiscard]] std::vector<std::string> report_paths() const;
  // Those, and the baseline that is to be written.
  [[nodiscard]] std::vector<std::string> output_paths() const;
};

void add_publish_options(const Command& command, PublishOptions& options);

class Publisher {
 public:
  // Takes hold of the outputs, retires earlier reports, and reads the baselines. Make it before anything else
  // that can fail. Throws InputError.
  explicit Publisher(PublishOptions options);

  // As in OutputFiles.
  void require_unread() const { outputs_.require_unread(); }

  // For each selected case of all the shards, so that part of a run can tell which cases the suite has lost.
  void note_selected(const std::string& id) { selected_.push_back(id); }

  // Does nothing without --baseline.
  void apply_baseline(Result& result) const;

  // Decides the verdict, and writes the baseline and the reports. Precondition: the baseline has been applied
  // to each result.
  ExitStatus publish(Run& run) const;

 private:
  void write_baseline(const Run& run) const;

  PublishOptions options_;
  OutputFiles outputs_;
  std::optional<BaselineJudge> judge_;
  Baseline to_rewrite_;
  std::vector<std::string> selected_;
};

}  // namespace conform
