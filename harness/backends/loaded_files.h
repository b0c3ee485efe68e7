// What a backend's workers say that they have loaded.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace conform {

struct LoadedFile {
  std::string path;
  std::string name;  // Set for the backend's own code. It is the same wherever the files lie.
};

// Any thread may use it.
class LoadedFiles {
 public:
  // Notes each as an input of the command.
  void add(const std::vector<LoadedFile>& files);
  // The backend's own code that was added since the last call: each path by its name.
  std::map<std::string, std::string> take_code();

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> code_;
};

}  // namespace conform
