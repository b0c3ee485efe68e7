#include "references/primitives/lines.h"

namespace conform::primitive {

bool reduce_quickly(const QuickReduction& quick, const ElementReader& reader, int64_t length, Range lines,
                    const ElementWriter& out) {
  constexpr int64_t kShortestLine = 64;
  constexpr int64_t kLongestKept = int64_t{1} << 18;
  if (length < kShortestLine) return false;
  thread_local std::vector<double> kept;
  std::vector<double> own;
  std::vector<double>& buffer = length <= kLongestKept ? kept : own;
  for (int64_t line = lines.begin; line < lines.end; ++line) {
    const std::optional<Bounded> result = quick(reader.line(line * length, length, buffer));
    if (!result) return false;
    out.write(line, *result);
  }
  return true;
}

}  // namespace conform::primitive
