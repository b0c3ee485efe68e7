// Small graphs around one call, which tempt a compiler to fold a permute or a scale into it, or to merge it
// with a second call.
#pragma once

#include <string>
#include <vector>

#include "harness/suite/case.h"

namespace conform {

struct Neighbour {
  std::string change;  // A part of an id, such as "a=permuted".
  Case problem;        // Valid. It has the call's id, name, tags and stream, and none of its expectations.
};

// At most 14, for the cost of inferring their shapes. None for a graph, an invalid call, or one that works in
// place. Whether they are conclusive is not checked.
std::vector<Neighbour> graphs_around(const Case& call);

}  // namespace conform
