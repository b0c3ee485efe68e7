// Making text from case files and backends safe to show.
#pragma once

#include <string>
#include <string_view>

namespace conform {

// Spells out whatever could act on a terminal or disguise the text around it: control characters and
// invalid bytes as \x1b, invisible and direction-changing characters as \u202e. Likewise one character of
// whatever a CI system would obey in a log: \x3a:error:: and #\x23[error]. Keeps newlines.
std::string terminal_safe(std::string_view text);

// At most about `most_bytes` of valid UTF-8: its start and its end, with a line between that says so.
std::string clipped(std::string_view text, size_t most_bytes);

// A WrongElement's value, with enough digits to tell it from any other of the dtype. `bits` may be empty.
std::string element_text(double value, std::string_view bits, std::string_view dtype);

// One shell word that stands for `text`, without quotes where it needs none. Text that terminal_safe
// would change, or that has a newline, is written as $'...', so the word is always one printable line.
std::string shell_quote(std::string_view text);

}  // namespace conform
