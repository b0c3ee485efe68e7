// The JSON Schema of case files, for editors.
#pragma once

#include <string>

namespace conform {

// schema.json, with the operators and the other names that the loader knows filled in.
std::string case_file_schema();

}  // namespace conform
