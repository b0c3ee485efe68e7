#include "references/formula/call.h"

#include <algorithm>

#include "references/formula/formula.h"
#include "references/formula/signature.h"
#include "references/primitives/blocks.h"
#include "references/primitives/rounding.h"

namespace conform {
namespace {

// Gathers an output of bools.
struct TruthSink : OutputSink {
  explicit TruthSink(const Shape& shape) : truths(make_desc(DType::boolean, shape)) {}

  void bits(size_t /*output*/, int64_t first, int64_t count, const std::byte* elements) override {
    std::copy_n(elements, count, truths.data + first);
  }
  void values(size_t /*output*/, int64_t first, std::span<const double> values,
              std::span<const double> /*bounds*/) override {
    std::ranges::transform(values, truths.data + first,
                           [](double x) { return static_cast<std::byte>(x != 0); });
  }

  NewTensor truths;
};

}  // namespace

namespace formula {

TracedCall::TracedCall(const Operator& op, InputDescs inputs, const Attributes& attrs)
    : op_(op), rules_(default_precision) {
  bind(inputs, {}, attrs);
}

TracedCall::TracedCall(const Operator& op, std::span<const Operand* const> operands, const Attributes& attrs,
                       PrecisionOf rules)
    : op_(op), rules_(std::move(rules)) {
  std::vector<TensorDesc> descs(operands.size());
  std::vector<const TensorDesc*> inputs(descs.size());
  for (size_t i = 0; i < descs.size(); ++i) {
    if (operands[i] == nullptr) continue;
    descs[i] = operands[i]->view.desc;
    descs[i].dtype = operands[i]->dtype;
    inputs[i] = &descs[i];
  }
  bind(inputs, operands, attrs);
}

TracedCall::TracedCall(const Operator& op, const Evaluation& evaluation)
    : TracedCall(op, evaluation.inputs, evaluation.attrs, evaluation.precision_of) {
  for (const Operand* output : evaluation.returned) {
    const DType working = trace_.partner->dtype;
    returned_.push_back(output == nullptr ? Value()
                                          : primitive::input(output->view.desc, output, rules_, working));
  }
}

void TracedCall::bind(InputDescs inputs, std::span<const Operand* const> operands, const Attributes& attrs) {
  check_dtypes(op_, inputs);
  const auto first_float = std::ranges::find_if(
      inputs, [](const TensorDesc* input) { return input != nullptr && is_float(input->dtype); });
  if (first_float != inputs.end()) float_dtype_ = (*first_float)->dtype;
  const DType working = float_dtype_ == DType::f64 ? DType::f64 : DType::f32;
  trace_.partner = primitive::input(make_desc(working, {}), nullptr, rules_, working, op_.is_eager);
  Tuple tensors(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] != nullptr)
      tensors[i] = primitive::input(*inputs[i], operands.empty() ? nullptr : operands[i], rules_, working,
                                    op_.is_eager);
  }
  Names names;
  for (size_t i = 0; i < op_.inputs.size(); ++i)
    names[op_.inputs[i].name] = op_.takes_list() ? Value(tensors) : tensors[i];
  for (const auto& [name, value] : attrs.values) names[name] = Value(value);
  names_ = bind_signature(op_, std::move(names), trace_);
}

std::vector<Tensor> TracedCall::outputs(Intercept intercept) {
  trace_ = {trace_.partner, std::move(intercept), returned_};
  const Value returned = Tracer(op_, names_, trace_).run();
  const Tuple values = returned.is_tuple() ? returned.tuple() : Tuple{returned};
  std::vector<Tensor> outputs;
  at_place(op_, op_.formula.back().value, [&] {
    require<OutsideContract>(!values.empty(), "the formula returns nothing");
    for (const Value& value : values) {
      const Tensor y = value.is_number() ? value.tensor_beside(trace_.partner) : value.tensor();
      DType dtype = is_float(y->dtype) && !y->is_cast ? float_dtype_ : y->dtype;
      if (const size_t left = values.size() - outputs.size(); left <= op_.updates.size()) {
        const std::string& name = op_.inputs[op_.updates[op_.updates.size() - left]].name;
        const Tensor& input = names_.at(name).tensor();
        require<OutsideContract>(y->shape == input->shape,
                                 "{} is updated in place, so it cannot change from {} to {}", name,
                                 to_string(input->shape), to_string(y->shape));
        dtype = input->dtype;
      }
      primitive::Step output = primitive::alias_of(primitive::as_output(y, dtype));
      if (y->memory && y->memory->layout_is_fixed) output.memory = y->memory;
      outputs.push_back(primitive::tensor_from(std::move(output)));
    }
    return Value();
  });
  return outputs;
}

void TracedCall::check_following(std::span<const OutputDesc> inferred) {
  for (const OutputDesc& output : inferred)
    returned_.emplace_back(primitive::input(output.desc, nullptr, rules_, trace_.partner->dtype));
  const auto is_alike = [](const Tensor& y, const OutputDesc& output) {
    return y->dtype == output.desc.dtype && y->shape == output.desc.shape;
  };
  try {
    require(std::ranges::equal(outputs(), inferred, is_alike), "an output changes its shape or dtype");
  } catch (const InvalidProblem& error) {
    throw FormulaError(op_.file, op_.formula.back().place,
                       fmt::format("the formula fails on what `returned` gives: {}", error.what()));
  }
}

Tensor TracedCall::unused_in(const InputSpec& input) {
  trace_ = {trace_.partner};
  Tracer tracer(op_, names_, trace_);
  tracer.run();
  const Expression& unused = input.unused.value();  // NOLINT(bugprone-unchecked-optional-access)
  return at_place(op_, unused,
                  [&] {
                    const Tensor mask = tracer.plain(unused).tensor();
                    const Shape& shape = names_.at(input.name).tensor()->shape;
                    require<OutsideContract>(
                        mask->dtype == DType::boolean && broadcast_shapes(mask->shape, shape) == shape,
                        "`unused` is {}, not bools that broadcast to {}", describe(mask), to_string(shape));
                    return mask;
                  })
      .tensor();
}

}  // namespace formula

std::vector<OutputDesc> Operator::infer(InputDescs given, const Attributes& attributes) const {
  formula::TracedCall call(*this, given, attributes);
  const std::vector<formula::Tensor> outputs = call.outputs();
  std::vector<OutputDesc> descs;
  double elements = 0;
  for (const formula::Tensor& output : outputs) {
    descs.push_back(output->memory.value_or(OutputDesc{make_desc(output->dtype, output->shape)}));
    descs.back().desc.dtype = output->dtype;
    check_packable(descs.back().desc);
    descs.back().is_moved = output->keeps_bits;
    elements += static_cast<double>(output->count());
  }
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i] == nullptr) continue;
    elements += static_cast<double>(given[i]->count());
    if (!takes_list() && inputs[i].unused && !is_stock) call.unused_in(inputs[i]);
  }
  if (reads_returned && !is_stock) call.check_following(descs);
  // Only C++ of its own says what an operator that has some will cost.
  if (native == nullptr || !is_coded(given, attributes)) primitive::check_cost(outputs, elements);
  return descs;
}

void evaluate_formula(const Operator& op, const Evaluation& evaluation) {
  formula::TracedCall call(op, evaluation);
  primitive::stream_outputs(call.outputs(), evaluation.sink);
}

void Operator::evaluate(const Evaluation& evaluation) const {
  const bool are_exact = std::ranges::none_of(
      evaluation.inputs, [](const Operand* input) { return input != nullptr && input->error; });
  if (stand_in) return stand_in(evaluation);
  if (native != nullptr && are_exact && is_coded(evaluation.inputs, evaluation.attrs))
    return native(evaluation);
  evaluate_formula(*this, evaluation);
}

TensorView evaluate_unused(const Operator& op, size_t input, std::span<const Operand* const> inputs,
                           const Attributes& attrs) {
  formula::TracedCall call(op, inputs, attrs, default_precision);
  const formula::Tensor mask = call.unused_in(op.inputs[input]);
  TruthSink sink(mask->shape);
  primitive::stream_outputs({&mask, 1}, sink);
  return sink.truths.view;
}

Attributes bind_axes(const Operator& op, InputDescs inputs, const Attributes& attrs) {
  const formula::TracedCall call(op, inputs, attrs);
  Attributes bound = attrs;
  for (const std::string& name : formula::axis_names_of(op))
    bound.values[name] = call.names().at(name).attribute();
  return bound;
}

AttrValue evaluate_constant(const Operator& op, const Expression& expression, const Attributes& names) {
  const PrecisionOf rules = default_precision;
  formula::Trace trace{primitive::input(make_desc(DType::f32, {}), nullptr, rules, DType::f32)};
  formula::Tracer tracer(op, {}, trace);
  for (const auto& [name, value] : names.values) tracer.names()[name] = formula::Value(value);
  return formula::at_place(op, expression,
                           [&] { return formula::Value(tracer.plain(expression).attribute()); })
      .attribute();
}

}  // namespace conform
