// The text of a file, however an editor or a shell saved it.
#pragma once

#include <string>
#include <string_view>

namespace conform {

// UTF-8 with line feeds alone and no byte-order marks. Takes UTF-8, UTF-16 and UTF-32, with or without a
// mark, and reads a byte that is not UTF-8 as Windows-1252. Broken UTF-16 or UTF-32 ends in a NUL.
std::string decode_text(std::string_view bytes);

}  // namespace conform
