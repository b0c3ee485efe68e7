// A command's hold on the files that it is going to write.
#pragma once

#include <filesystem>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "harness/system/file_descriptor.h"

namespace conform {

class OutputFiles {
 public:
  // Throws InputError unless each is writable, distinct from the others, neither code nor an input so far,
  // and held by no other command. Empty paths are passed over. `noun` is for the last of those messages.
  explicit OutputFiles(std::vector<std::string> paths, std::string_view noun = "file");

  // Throws InputError if the command has read one since. Call it before any long work, which write_file would
  // only refuse to save.
  void require_unread() const;

 private:
  // A file beside the output, since that is replaced and may not exist. The kernel ends the lock with the
  // process. python/conform/report_files.py takes the same one.
  class Lock {
   public:
    explicit Lock(const std::filesystem::path& target);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

    [[nodiscard]] bool is_anothers() const { return is_anothers_; }

   private:
    std::filesystem::path path_;
    FileDescriptor file_;
    bool is_anothers_ = false;
  };

  std::vector<std::string> paths_;
  std::list<Lock> locks_;
};

}  // namespace conform
