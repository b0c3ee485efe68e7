// What an operator knows about the ways in which its kernels go wrong. docs/causes.md has the rules.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "references/formula/operator.h"

namespace conform {

// A valid call of an operator, without its values.
struct CallDesc {
  InputDescs inputs;
  const Attributes& attrs;
  std::span<const OutputDesc> outputs;
  // For each input that an earlier node made, its place among the values of the graph. Empty if any is not.
  std::span<const size_t> made_at;

  [[nodiscard]] const Shape& shape(size_t input) const { return inputs[input]->shape; }
};

using Evaluate = std::function<void(const Evaluation&)>;

// A call that a mistake may change in any way. It starts as the right one.
struct MistakenCall {
  std::vector<std::optional<Operand>> inputs;
  Attributes attrs;
  PrecisionOf precision_of;
  Evaluate evaluate;

  // These two skip an absent input.
  void rearrange_input(size_t input, const std::function<TensorView(const TensorView&)>& rearrange);
  void map_input(size_t input, const std::function<double(double)>& map);
  // Of the first output. `map` runs on several threads.
  void map_output(std::function<void(int64_t position, double& value, double& bound)> map);
};

struct Mistake {
  std::string id;    // Mistakes with one id are forms of one, and the first that fits is named.
  std::string what;  // Follows the operator's name, as in the title of a bug report: "ignores bias".
  std::function<void(MistakenCall&)> make;
  // It gives zeros, NaNs or the like, and only on rare inputs, so that these alone are evidence of it.
  bool is_rare = false;
  std::string site;  // Where a mutation is in its formula. Forms of one mistake share it.
  // It has so many forms that one of them is likely to come near any small error.
  bool is_one_of_many = false;
  // It only makes errors larger, so that fitting it proves nothing. It is mentioned if nothing else fits.
  bool is_hint = false;
  std::string source;  // The line of a traced function that it is in, or empty.
  // A hint whose errors lean toward zero. It is named if the kernel's do too.
  bool truncates = false;
};

// Something that kernels dispatch on. It reads as "SUBJECT is VALUE": "K is 33", "dim is the last axis".
struct Trait {
  std::string subject;
  std::string value;
};

// Each member may be null.
struct Diagnostics {
  // Those that are the operator's own. The harness adds misread memory, dropped inputs and lost precision.
  std::vector<Mistake> (*mistakes)(const CallDesc& call) = nullptr;
  std::vector<Trait> (*traits)(const CallDesc& call) = nullptr;
  // Singular nouns for the last axes of an output.
  std::vector<std::string_view> (*axis_names)(const CallDesc& call) = nullptr;
};

// The operator's, if they cover this call.
inline const Diagnostics* diagnostics_for(const Operator& op, const CallDesc& call) {
  return op.is_coded(call.inputs, call.attrs) ? op.diagnostics : nullptr;
}

// Sends what a kernel with the mistake would give. `call` describes `right`. Throws InvalidProblem,
// OutsideContract or TooLarge if the mistake leaves no problem with outputs of the same sizes.
void evaluate_mistake(const Operator& op, const Mistake& mistake, const CallDesc& call,
                      const Evaluation& right);

// Runs `action`, and says false if it throws one of those three.
bool is_possible(const std::function<void()>& action);

// Runs `evaluate`, and hands the blocks of its first output to `receive`. Any others go to the sink.
using BlockReceiver =
    std::function<void(int64_t first, std::span<const double> values, std::span<const double> bounds)>;
void evaluate_blocks(const Evaluate& evaluate, const Evaluation& evaluation, const BlockReceiver& receive);

using Rearrange = std::function<TensorView(const TensorView&)>;

// Mistakes that change one thing: an attribute, which elements some inputs hold, an input's values, or the
// whole computation.
Mistake with_attribute(std::string id, std::string what, std::string name, AttrValue value);
Mistake with_rearranged(std::string id, std::string what, std::vector<size_t> inputs, Rearrange rearrange);
Mistake with_values(std::string id, std::string what, size_t input, std::function<double(double)> map);
Mistake with_evaluator(std::string id, std::string what, Evaluate evaluate);

TensorView flattened(const TensorView& view);

// Index i of the result's axis is index source(i) of the view's, or zeros where that is out of range.
TensorView taken(const TensorView& view, size_t axis, int64_t extent,
                 const std::function<int64_t(int64_t)>& source);

// The terms that a loop over tiles may be left with, if it drops its tail, stops early or starts afresh.
struct PartialSum {
  int64_t first;
  int64_t count;
  std::string id;
  std::string what;  // As in Mistake.
};
// `terms` is their plural name: "keys".
std::vector<PartialSum> partial_sums(int64_t length, std::string_view terms);

// The terms that such a loop may lose, and those of each part of a split sum: the first, and their count.
std::vector<std::pair<int64_t, int64_t>> likely_ranges(int64_t length);

}  // namespace conform
