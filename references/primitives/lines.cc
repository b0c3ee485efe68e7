#include "references/primitives/lines.h"

namespace conform::primitive {

bool reduce_quickly(const QuickReduction& quick, const ElementReader& reader, int64_t length, Range lines,
                    const ElementWriter& out) {
  constexpr int64_t kShortestLine = 64;
  constexpr int64_t kLongestKept = int64_t{1} << 18;
  if (length < kShortestLine) return false;
  thread_local ElementReader::LineBuffer kept;
  ElementReader::LineBuffer own;
  ElementReader::LineBuffer& buffer = length <= kLongestKept ? kept : own;
  for (int64_t line = lines.begin; line < lines.end; ++line) {
    const std::optional<Bounded> result =
        quick(reader.line(line * length, length, buffer), static_cast<size_t>(length));
    if (!result) return false;
    out.write(line, *result);
  }
  return true;
}

}  // namespace conform::primitive
