// Tries each likely mistake on a failure, as a changed graph or changed inputs, and names those that fit.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "harness/judge/explain/comparison.h"
#include "references/formula/mistakes.h"

namespace conform {

struct MistakenProblem {
  Graph graph;
  std::vector<Operand> inputs;
  std::deque<Operator> operators;  // Those that stand in for the graph's own.
};

// `map` gets each element and its row-major position.
Operand with_elements(const Operand& operand, const std::function<double(double, int64_t)>& map);

// The mistake of using an earlier call's inputs.
inline constexpr const char* kStaleId = "stale";

// A mistake, and where it is made.
struct Hypothesis {
  std::string op;       // "graph" if it could be any node.
  std::string subject;  // Starts the sentence: "split (node 'cut')".
  Mistake mistake;
  // This, and evaluating its result, may throw InvalidProblem, OutsideContract or TooLarge.
  std::function<void(MistakenProblem&)> apply;
  std::string input;         // The one that is misread, by its name in the operator's signature.
  bool is_combined = false;  // It is made at several nodes or inputs at once.
  bool misreads = false;     // It reads an input's memory wrongly.
  // It takes the gaps of a strided input for indices. What a kernel makes of those cannot be predicted.
  bool reads_bad_indices = false;

  [[nodiscard]] std::string id() const { return op + "/" + mistake.id + (input.empty() ? "" : ":" + input); }
  [[nodiscard]] std::string sentence() const { return subject + " " + mistake.what + "."; }
  [[nodiscard]] std::string as_possible() const { return "One possible cause: " + sentence(); }
};

// The simpler forms of a mistake come first. They must not outlive what the failure refers to.
std::vector<Hypothesis> hypotheses_for(const Failure& failure);

// For a failure that none of those explains.
std::vector<Hypothesis> last_hypotheses_for(const Failure& failure);

// Indices into `hypotheses`, with those first that are likeliest to give these errors.
std::vector<size_t> likeliest_first(std::span<const Hypothesis> hypotheses, const Comparison& comparison);

// The operator's own, or failing those the mutations of its formula; and then those of any operator.
std::vector<Mistake> mistakes_of(const Operator& op, const CallDesc& call);

// Wrong indices into an input, and parts of it that are lost or counted twice.
std::vector<Mistake> indexing_mistakes_of(const Operator& op, const CallDesc& call);

// A way in which a kernel of any operator may misread an input's memory.
struct Misreading {
  std::string id;  // These two are as in Mistake.
  std::string what;
  std::function<TensorView()> read;  // May throw InvalidProblem.
  std::string_view what_of_all;      // Only for one that a kernel is likely to make on every input at once.
};

// `others` are the inputs of the same call. The results must not outlive the tensor.
std::vector<Misreading> misreadings_of(const StagedTensor& tensor, const std::string& name,
                                       std::span<const StagedTensor> others);

}  // namespace conform
