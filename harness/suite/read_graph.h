// A case's `graph` and `outputs`.
#pragma once

#include <string>
#include <vector>

#include "harness/formats/yaml_field.h"
#include "harness/suite/case.h"

namespace conform {

struct LocatedGraph {
  Graph graph;
  std::vector<Location> node_locations;
};

// The nodes may come in any order in the file. They keep it as far as their inputs allow.
LocatedGraph read_graph(const Field& nodes, const Field& outputs, const std::vector<std::string>& input_names,
                        const OwnOperators* own);

}  // namespace conform
