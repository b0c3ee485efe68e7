// Help for a misspelt name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace conform {

// "unknown key 'shpae'; did you mean 'shape'? The choices are: ..."
std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string_view>& choices);

}  // namespace conform
