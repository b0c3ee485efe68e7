// The few parts of traits that the reports give a meaning. All else in a trait is only text or a number.
#pragma once

#include <string_view>

namespace conform {

inline constexpr std::string_view kDtypeSubject = "dtype";
// Its traits repeat those of the inputs by name.
inline constexpr std::string_view kAnyInputSubject = "an input";
// Together they mark a call with nothing to compute.
inline constexpr std::string_view kOutputSubject = "the output";
inline constexpr std::string_view kEmptyValue = "empty";
// Subjects that begin so are products of other sizes. They track those, and so often fit by accident.
inline constexpr std::string_view kProductSubject = "the product of ";
inline constexpr std::string_view kBytesSubject = "the number of bytes in ";
inline constexpr std::string_view kOutputSizeSubject = "the output's size";
inline bool is_product(std::string_view subject) {
  return subject.starts_with(kProductSubject) || subject.starts_with(kBytesSubject) ||
         subject == kOutputSizeSubject;
}
// Comes before a number that is only an estimate.
inline constexpr std::string_view kEstimate = "about ";

}  // namespace conform
