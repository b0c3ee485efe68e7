#include "references/formula/statements.h"

#include "references/primitives/blocks.h"
#include "references/primitives/rounding.h"

namespace conform {

StatementValues::StatementValues(const Operator& op, const Evaluation& evaluation) : call_(op, evaluation) {
  auto next = op.formula.begin();
  call_.outputs([&](formula::Tracer& tracer, const Expression& expression) {
    formula::Value value = tracer.plain(expression);
    if (&expression != &next->value || !next->target) return value;
    if (value.is<formula::Tensor>() && is_float(value.tensor()->dtype) && value.tensor()->count() > 0) {
      statements_.push_back(&*next);
      values_.push_back(primitive::rounded(value.tensor()));
    }
    ++next;
    return value;
  });
  statements_.push_back(&op.formula.back());
}

void StatementValues::stream(size_t i, OutputSink& sink) const {
  primitive::stream_outputs({&values_[i], 1}, sink);
}

}  // namespace conform
