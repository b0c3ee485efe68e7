#include "references/operators/attention/problem.h"

#include <cmath>

namespace conform {

AttentionProblem attention_problem(const Shape& q, const Shape& k, const Shape& v, const Attributes& attrs) {
  AttentionProblem problem{.batch = q[0],
                           .heads = q[1],
                           .kv_heads = k[1],
                           .queries = q[2],
                           .keys = k[2],
                           .depth = q[3],
                           .value_depth = v[3],
                           .scale = attrs.find<double>("scale").value_or(1 / std::sqrt(q[3])),
                           .causal_shift = k[2]};
  const auto& causal = attrs.get<std::string>("causal");
  if (causal == "top_left") problem.causal_shift = 0;
  if (causal == "bottom_right") problem.causal_shift = problem.keys - problem.queries;
  return problem;
}

void evaluate_attention(const Evaluation& evaluation) {
  const auto shape = [&](size_t input) -> const Shape& { return evaluation.inputs[input]->view.desc.shape; };
  evaluate_attention(attention_problem(shape(0), shape(1), shape(2), evaluation.attrs), evaluation);
}

}  // namespace conform
