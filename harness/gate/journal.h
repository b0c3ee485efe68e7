// A file that takes each result as it comes, so that a run that is killed can go on later.
#pragma once

#include <chrono>
#include <string>
#include <system_error>
#include <vector>

#include "harness/gate/backend_files.h"
#include "harness/system/file_descriptor.h"
#include "reports/results.h"

namespace conform {

// A line that marks the file and the backends' builds, a line for the run, and then a line for each result
// and for each file that a backend loaded during a case.
class Journal {
 public:
  struct Contents {
    std::vector<Result> results;
    std::vector<BackendFile> files;
  };

  // Reads the journal if there is one. Throws InputError if the file is something else. Precondition:
  // OutputFiles holds the path.
  explicit Journal(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_open() const { return file_.get() >= 0; }

  // The results of the cases that an earlier run finished on every backend. `build` stands for the backends'
  // code. Throws InputError if that run was not like this one, or the file is damaged before its last line.
  [[nodiscard]] Contents earlier(const Run& run, const std::string& build) const;

  // Replaces the file with a journal of this run and these contents. These three throw std::system_error.
  void start(const Run& run, const std::string& build, const Contents& contents);
  void add(const Result& result);
  void add(const BackendFile& file);

  // Call it once the results are safe elsewhere.
  void remove();

 private:
  using Clock = std::chrono::steady_clock;

  void add_line(const std::string& line);

  std::string path_;
  std::string earlier_;
  FileDescriptor file_;
  std::error_code write_error_;
  Clock::time_point last_sync_ = Clock::now();
};

}  // namespace conform
