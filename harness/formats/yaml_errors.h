// The place and the cause of a mistake in YAML text, where the parser would give neither.
#pragma once

#include <string_view>

#include "harness/formats/yaml_tree.h"

namespace conform {

inline constexpr std::string_view kNoBreakSpace = "\u00a0";
inline constexpr std::string_view kNoBreakSpaceMessage =
    "this is a no-break space, and YAML needs an ordinary one";

// These throw InputError. `text` is decoded, and `file` is any place in its file.

// The parser would take some control characters for the end of the file.
void require_printable(std::string_view text, const Location& file);

// Fails if a tab, a no-break space or a line that is no YAML lies next to where the parser gave up.
void blame_common_mistakes(std::string_view text, const Location& parser_error);

}  // namespace conform
