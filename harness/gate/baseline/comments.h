// A YAML file's comments, which the parser drops and a rewritten file must keep.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "harness/gate/baseline/baseline.h"

namespace conform {

// A comment belongs to the line that it ends, or else to the next line that has anything else.
class CommentFinder {
 public:
  // Precondition: the text is UTF-8, and the documents are its own.
  CommentFinder(std::string_view text, const std::vector<YamlPointer>& documents);

  // Those that belong to these lines, both included, and have not been taken yet.
  Comments take(int first_line, int last_line);

 private:
  std::multimap<int, std::string> by_line_;
};

}  // namespace conform
