#include "reports/triggers/case_ids.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/triggers/trait_words.h"

namespace conform::triggers {

std::string_view name_part(std::string_view id) { return id.substr(0, id.find('@')); }

// A piece with no = belongs to the value before it.
IdParts id_parts(std::string_view id) {
  IdParts parts;
  for (size_t begin = name_part(id).size() + 1; begin < id.size();) {
    const size_t equals = id.find('=', begin);
    if (equals == id.npos) break;
    const size_t next = id.find('=', equals + 1);
    const size_t comma = next == id.npos ? id.npos : id.rfind(',', next);
    const size_t end = comma == id.npos || comma < equals ? id.size() : comma;
    parts[id.substr(begin, equals - begin)] = id.substr(equals + 1, end - equals - 1);
    begin = end + 1;
  }
  return parts;
}

std::string id_but_for_dtype(std::string_view id) {
  IdParts parts = id_parts(id);
  return parts.erase(kDtypeSubject) == 0 ? "" : fmt::format("{}@{}", name_part(id), parts);
}

}  // namespace conform::triggers
