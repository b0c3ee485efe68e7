// What `conform.check` holds a kernel to: a formula, or a stock operator with its attributes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/judge/judge.h"

namespace conform::python {

// In signature order, with null for an absent one.
using Inputs = std::vector<const StagedTensor*>;

struct NamedInputs {
  std::vector<std::string> names;
  Inputs tensors;
};

class Reference {
 public:
  // These two throw InputError. `entry` is an entry of `operators` without its formula, and `call` a map that
  // may have `attrs`, both in YAML. There is an origin for each line of the formula, or none at all.
  Reference(const std::string& entry, const std::string& formula, std::vector<SourceLine> origins,
            const std::string& call);
  Reference(const std::string& stock_name, const std::string& call);

  [[nodiscard]] const Operator& op() const { return *op_; }

  // These three throw InputError for a call that the operator does not define or must reject.
  [[nodiscard]] std::vector<TensorDesc> infer(const NamedInputs& inputs) const;
  [[nodiscard]] std::vector<size_t> view_sources(const NamedInputs& inputs) const;
  // A judgement for each kernel, or with none, one whose status says whether the inputs can be judged.
  // `warmup` may be empty.
  [[nodiscard]] std::vector<Judgement> judge(const NamedInputs& inputs, const Inputs& warmup,
                                             const std::vector<std::string>& output_names,
                                             const std::vector<Outputs>& kernels,
                                             const ToleranceTable& tolerances,
                                             const JudgeOptions& options) const;

 private:
  [[nodiscard]] std::pair<Graph, Inference> graph_of(const NamedInputs& inputs) const;

  std::shared_ptr<const Operator> op_;
  Attributes attrs_;
};

}  // namespace conform::python
