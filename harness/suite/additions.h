// What has been added since the first release. A backend, an export or a stored result of that release must
// meet none of it unasked.
#pragma once

#include <string>
#include <vector>

#include "references/formula/graph.h"

namespace conform {

struct Addition {
  enum class Kind : uint8_t { op, keyword, dtype, in_place };

  Kind kind;
  // As a backend lists it: "rope", "attention.window", "f64", and for an in-place output its operator.
  std::string name;

  bool operator==(const Addition&) const = default;
};

// Those that a backend must ask for to be sent this problem. An operator's `updates` and the dtypes that its
// definition names come with it, and a case file's own operators need nothing.
std::vector<Addition> additions_in(const Graph& graph, const Inference& inference);

// A node as backends, manifests and hashes see it: without the later inputs and attributes that it does not
// use. The inputs are positions in Node::inputs.
std::vector<size_t> shown_inputs(const Node& node);
std::vector<const AttrSpec*> shown_attrs(const Node& node);
// The names of the later ones that it does use.
std::vector<std::string> later_keywords(const Node& node);

}  // namespace conform
