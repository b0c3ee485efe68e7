// What it means for two cases to fail in the same way.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "harness/suite/case.h"
#include "reports/results.h"

namespace conform {

// The first line, without the numbers, lists, quoted names and dtypes that vary from case to case. It is only
// ever compared with another, so no wording matters.
std::string gist_of(std::string_view message);

struct Symptom {
  FailureKind kind = FailureKind::mismatch;
  std::set<std::string> causes;  // The mistakes that fit. A pattern is none: it changes with the size.
  std::string gist;              // Of the backend's or the system's message, or of why the call is invalid.

  auto operator<=>(const Symptom&) const = default;
};

// Precondition: the result is a failure.
Symptom symptom_of(const Case& problem, const Result& result);

// A failure with no known cause may turn out to have one, but a named cause has to stay, and gain no rival.
bool shows(const Case& problem, const Result& result, const Symptom& symptom);

}  // namespace conform
