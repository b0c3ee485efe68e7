// Says in few lines which cases of one name a backend supports.
//
// A rule is "all", or some of the values in an id: "dtype=f16,m=3". With "not " before it, it says that those
// cases are unsupported. The last rule that a case meets decides, and one that meets none is unsupported.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace conform {

bool is_support_rule(std::string_view text);
// False for a rule with "not".
bool gives_support(std::string_view rule);

class SupportRules {
 public:
  explicit SupportRules(const std::vector<std::string>& rules = {});

  // An earlier rule with the same values is dropped.
  void add(const std::string& rule);
  // Costs a look-up for each set of axes that the rules use.
  [[nodiscard]] bool support(std::string_view id) const;
  [[nodiscard]] std::vector<std::string> texts() const;

 private:
  std::vector<std::string> texts_;  // Empty where dropped.
  // By its axes and then by its values, a rule's place in texts_.
  std::map<std::vector<std::string>, std::unordered_map<std::string, size_t>> places_;
};

struct CaseSupport {
  std::string_view id;
  bool supported = false;
};

// Rules that are right about `cases`, which share a name. If those are all of the name, the rules are few.
// If not, the rules say of the others what `old` did. Rules that are right already stay as they are.
std::vector<std::string> update_support(const std::vector<std::string>& old,
                                        const std::vector<CaseSupport>& cases, bool is_whole_name);

}  // namespace conform
