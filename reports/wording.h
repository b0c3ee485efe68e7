// How the reports write numbers, and the words that they share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace conform {

inline constexpr std::string_view kWhatInconclusiveMeans =
    "An inconclusive case has so wide an error bound that a wrong output would pass too. Change the case, "
    "not "
    "the backend.";
inline constexpr std::string_view kWhatConventionMeans =
    "Libraries differ on what these cases should give, so this may not be a bug. To skip all such cases, "
    "pass "
    "--exclude-tag convention.";
inline constexpr std::string_view kWhatOperatorsMean =
    "`conform ops NAME` says what an operator and its arguments mean. A graph is a case with several "
    "operators.";
inline constexpr std::string_view kWhatRatioMeans =
    "error/bound is an element's error beyond its final rounding, divided by its error bound. Above 1, the "
    "case fails.";

inline std::string_view verdict_word(bool passed) { return passed ? "PASSED" : "FAILED"; }

// "12,345"
std::string with_commas(int64_t count);

// "1 case", "2 cases". Without `plural`, the noun gets an s.
std::string counted(int64_t count, std::string_view noun, std::string_view plural = "");

// An error/bound: "0.37", "<0.01" or "12". Rounds up, so nothing above the bound reads as 1.00.
std::string ratio_text(double ratio);

// "would fail if all outputs were off by 0.4% or more", for Result::sharpness. Rounds up to two digits.
std::string sharpness_text(double share);

// "0.4 s", "3 min 05 s"
std::string duration_text(double seconds);

}  // namespace conform
