#include "harness/judge/exact_outputs.h"

#include <cmath>
#include <cstring>

#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "references/tensor/convert.h"

namespace conform {
namespace {

class RoundingSink : public OutputSink {
 public:
  explicit RoundingSink(const Problem& problem) {
    for (const ValueId output : problem.graph.outputs) {
      const TensorDesc& desc = problem.inference.values[output].desc;
      const NewTensor rounded(make_desc(desc.dtype, desc.shape));
      data_.push_back(rounded.data);
      outputs.rounded.push_back(rounded.view);
      outputs.exact.emplace_back(static_cast<size_t>(desc.count()));
    }
  }

  void bits(size_t output, int64_t first, int64_t count, const std::byte* elements) override {
    const DType dtype = outputs.rounded[output].desc.dtype;
    std::memcpy(data_[output] + first * size_of(dtype), elements,
                static_cast<size_t>(count * size_of(dtype)));
    widen(dtype, elements, count, outputs.exact[output].data() + first);
  }

  void values(size_t output, int64_t first, std::span<const double> values,
              std::span<const double> /*bounds*/) override {
    if (interrupt_requested()) throw Interrupted();
    const DType dtype = outputs.rounded[output].desc.dtype;
    std::ranges::copy(values, outputs.exact[output].begin() + first);
    for (double value : values) {
      if (!is_float(dtype)) value = std::fmin(std::fmax(value, lowest_of(dtype)), highest_of(dtype));
      store_scalar(dtype, value, data_[output] + first++ * size_of(dtype));
    }
  }

  ExactOutputs outputs;

 private:
  std::vector<std::byte*> data_;
};

}  // namespace

ExactOutputs exact_outputs(const Problem& problem, const Graph& graph) {
  const auto following = [&](std::span<const TensorView> returned) {
    RoundingSink sink(problem);
    evaluate_graph(graph, problem.inference, problem.operands(), problem.precision(), sink, returned);
    return std::move(sink.outputs);
  };
  ExactOutputs outputs = following({});
  // The first pass makes the choices, and the second abides by them. It may echo what the first has rounded.
  if (reads_returned(graph)) outputs.rounded = following(outputs.rounded).rounded;
  return outputs;
}

}  // namespace conform
