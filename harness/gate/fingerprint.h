// Hashes that tell whether two runs were of the same thing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/suite/case.h"

namespace conform {

// Each gives 16 hex digits.

// Of all that decides the cases' results, and of their order. Not of where their files lie, how they are
// spelt, or what they say about themselves.
std::string hash_of_suite(const std::vector<Case>& cases);

std::string hash_of_text(std::string_view text);

// Of the contents of those that are files.
std::string hash_of_files(const std::vector<std::string>& paths);

}  // namespace conform
