// One problem, with its matrix values filled in.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/formats/yaml_field.h"
#include "harness/judge/tolerance.h"
#include "harness/suite/inputs/tensor_spec.h"
#include "references/formula/graph.h"

namespace conform {

enum class Tier : uint8_t { smoke, full, huge };

inline std::vector<std::string_view> tier_names() { return {"smoke", "full", "huge"}; }

struct KnownOutput {
  Location location;
  TensorView tensor;  // Contiguous. In the output's dtype, but literal floats are in f64.
};

inline std::vector<std::string_view> fusion_names() {
  return {"split_into_cat", "cancel_pair", "split_into_matmul"};
}

struct PlanExpectation {
  std::vector<size_t> eliminated;  // These two index Graph::nodes.
  std::vector<size_t> kept;
  std::vector<std::string> needs;
};

// Those that a case file defines or imports, by name.
using OwnOperators = std::map<std::string, std::shared_ptr<const Operator>, std::less<>>;

struct Case {
  std::string id;
  std::string name;
  std::string about;
  std::vector<std::string> tags;
  Tier tier = Tier::full;
  Location location;
  std::string stream;
  DType dtype = DType::f32;  // The case's, else its first input's.

  bool is_derived = false;  // By a rule, from a typical call or an operator's definition.
  bool is_graph = false;    // Written with `graph`, not with `op`.
  std::vector<TensorSpec> inputs;
  Graph graph;
  std::shared_ptr<const OwnOperators> operators;  // Keeps those of its file alive. May be null.
  Inference inference;                            // Has a refusal exactly if the case expects an error.

  std::vector<KnownOutput> known_outputs;
  std::optional<PlanExpectation> plan;
  std::optional<FixedTolerance> tolerance;
  std::optional<RoundingRule> rounding;
  // A valid call that the backend gets just before this one, and that is not judged. May be null.
  std::shared_ptr<const Case> after;

  [[nodiscard]] std::string_view op_name() const {
    return is_graph ? std::string_view("graph") : graph.nodes[0].op->name;
  }
};

// A line per input and per node.
std::vector<std::string> describe(const Case& problem);

// The bytes of its tensors, intermediates included: with gaps, and of their elements alone.
struct CaseSize {
  int64_t span = 0;
  int64_t dense = 0;
};
// Throws TooLarge.
CaseSize size_of(const Case& problem);

}  // namespace conform
