// The parts of a case's id, "name@key=value,key=value".
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace conform::triggers {

std::string_view name_part(std::string_view id);

// The values, by key. They point into the id.
using IdParts = std::map<std::string_view, std::string_view>;
IdParts id_parts(std::string_view id);

// The same for cases that differ only in dtype. Empty if the id has no such part.
std::string id_but_for_dtype(std::string_view id);

}  // namespace conform::triggers
