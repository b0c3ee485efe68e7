// Numbers and truth values as people write them in YAML, quoted or not.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace conform {

// Decimal or 0x hexadecimal, with optional underscores. Also a whole number written as 1e3 or 4.0.
std::optional<int64_t> parse_integer(std::string_view text);
// Also inf, .inf, infinity, nan and .nan, in either case.
std::optional<double> parse_real(std::string_view text);
// true, false, yes, no, on and off, in either case.
std::optional<bool> parse_boolean(std::string_view text);

}  // namespace conform
