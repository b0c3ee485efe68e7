// A YAML tree as text again, without its aliases and comments.
#pragma once

#include <string>

#include "harness/formats/yaml_tree.h"

namespace conform {

// The outer `block_levels` have a line for each entry, and deeper ones are in brackets.
std::string to_yaml(const YamlNode& node, int block_levels = 0);

}  // namespace conform
