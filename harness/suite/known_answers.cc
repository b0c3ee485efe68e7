#include "harness/suite/known_answers.h"

#include <fmt/format.h>

#include "harness/suite/case_inputs.h"
#include "reports/text.h"

namespace conform {
namespace {

TensorView rounded_to(DType dtype, const TensorView& known) {
  if (known.desc.dtype == dtype) return known;
  const NewTensor rounded(make_desc(dtype, known.desc.shape));
  std::byte* element = rounded.data;
  for (const double number : TensorReader(known).all_values()) {
    store_scalar(dtype, number, element);
    element += size_of(dtype);
  }
  return rounded.view;
}

}  // namespace

Judgement judge_known_answers(const Case& problem, uint64_t seed) {
  if (problem.known_outputs.empty()) return {};
  Outputs known;
  for (size_t i = 0; i < problem.known_outputs.size(); ++i) {
    const DType dtype = problem.inference.values[problem.graph.outputs[i]].desc.dtype;
    known.tensors.push_back(rounded_to(dtype, problem.known_outputs[i].tensor));
  }
  return judge(problem_of(problem, seed, {}), {&known, 1}, {.explain_seconds = 0}).front();
}

std::string describe_disagreement(const Case& problem, const Judgement& judgement) {
  std::string text =
      fmt::format("{}: the expected outputs of {} disagree with the reference: {}",
                  problem.known_outputs[0].location.file_and_line(), problem.id, judgement.message);
  for (const Discrepancy& discrepancy : judgement.discrepancies) {
    for (const WrongElement& element : discrepancy.worst) {
      text += fmt::format("\n  {} at {}: the file has {}, and the reference {}", discrepancy.output,
                          to_string(element.index),
                          element_text(element.actual, element.actual_bits, discrepancy.dtype),
                          element_text(element.expected, element.expected_bits, discrepancy.dtype));
    }
  }
  return text;
}

}  // namespace conform
