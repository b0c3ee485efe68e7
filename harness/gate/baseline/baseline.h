// A baseline file: the failures that are known, and the cases that each backend supports.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/formats/yaml_tree.h"
#include "harness/gate/severity.h"
#include "reports/results.h"

namespace conform {

// Each starts with its '#'.
using Comments = std::vector<std::string>;

// An id, a name, or a glob over either.
struct CasePattern {
  std::string text;
  Location location;
  Comments comments;
  Severity severity;  // How bad each of its failures may be. Any, if this is empty.
};

// A result must meet each of the three lists that is not empty, by any of its items.
struct KnownFailure {
  std::vector<CasePattern> cases;
  std::vector<std::string> tags;
  std::vector<std::string> backends;                       // Labels or globs.
  std::map<std::string, std::vector<CasePattern>> except;  // By backend; "*" is all of the entry's.

  std::vector<FailureKind> kinds;  // Any kind of failure, if this is empty and `inconclusive` is false.
  bool inconclusive = false;       // It is among the file's `kind`s.
  bool may_pass = false;
  std::string reason;
  std::string link;
  std::string expires;  // YYYY-MM-DD, the last day on which it holds.
  Location location;
  Comments comments;
};

// Which cases of one name run. See support.h.
struct SupportedCases {
  std::vector<std::string> rules;
  Comments comments;
  Location location;
};

struct SupportRecord {
  std::string backend;                          // A label or a glob.
  std::map<std::string, SupportedCases> names;  // One with no supported case is left out.
  Comments comments;
};

struct Baseline {
  std::vector<KnownFailure> failures;
  std::vector<SupportRecord> supported;
  Comments comments;
};

// Throws InputError.
Baseline parse_baseline(const std::string& text, const std::string& file_name);
Baseline read_baseline(const std::string& path);

enum class WithComments : bool { no, yes };

// One case to a line, in the order that the baseline has them.
std::string render_baseline(const Baseline& baseline, WithComments comments = WithComments::yes);

}  // namespace conform
