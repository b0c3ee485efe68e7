#include "references/formula/mistakes.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "references/primitives/elements.h"
#include "references/tensor/convert.h"

namespace conform {
namespace {

class ReceiverSink : public OutputSink {
 public:
  ReceiverSink(const Evaluation& evaluation, const BlockReceiver& receive)
      : evaluation_(evaluation), receive_(receive) {}

  void bits(size_t output, int64_t first, int64_t count, const std::byte* elements) override {
    if (output > 0) return evaluation_.sink.bits(output, first, count, elements);
    std::vector<double> values(static_cast<size_t>(count));
    widen(evaluation_.outputs[0].desc.dtype, elements, count, values.data());
    receive_(first, values, std::vector<double>(values.size()));
  }
  void values(size_t output, int64_t first, std::span<const double> values,
              std::span<const double> bounds) override {
    output > 0 ? evaluation_.sink.values(output, first, values, bounds) : receive_(first, values, bounds);
  }

 private:
  const Evaluation& evaluation_;
  const BlockReceiver& receive_;
};

// Lets a mistake be careless about which problems it applies to: the operator's own validation decides.
std::vector<OutputDesc> infer_mistaken(const Operator& op, const CallDesc& right, const MistakenCall& call) {
  std::vector<TensorDesc> descs(call.inputs.size());
  std::vector<const TensorDesc*> present(descs.size());
  for (size_t i = 0; i < descs.size(); ++i) {
    if (!call.inputs[i]) continue;
    descs[i] = call.inputs[i]->view.desc;
    descs[i].dtype = call.inputs[i]->dtype;
    present[i] = &descs[i];
  }
  std::vector<OutputDesc> outputs = op.infer(present, call.attrs);
  require(std::ranges::equal(outputs, right.outputs,
                             [](const OutputDesc& a, const OutputDesc& b) {
                               return a.desc.count() == b.desc.count() && a.desc.dtype == b.desc.dtype;
                             }),
          "the mistake changes the size of an output");
  return outputs;
}

}  // namespace

void MistakenCall::rearrange_input(size_t input,
                                   const std::function<TensorView(const TensorView&)>& rearrange) {
  std::optional<Operand>& operand = inputs[input];
  if (operand) operand = primitive::rearranged(*operand, rearrange);
}

void MistakenCall::map_input(size_t input, const std::function<double(double)>& map) {
  std::optional<Operand>& operand = inputs[input];
  if (!operand) return;
  const TensorDesc desc = make_desc(operand->view.desc.dtype, operand->view.desc.shape);
  std::vector<double> values = TensorReader(operand->view).all_values();
  for (double& value : values) value = map(value);
  if (is_float(desc.dtype)) {
    operand->view = tensor_of(desc.shape, std::move(values));
    return;
  }
  const NewTensor mapped(desc);
  for (int64_t i = 0; i < desc.count(); ++i) {
    const double value =
        std::clamp(values[static_cast<size_t>(i)], lowest_of(desc.dtype), highest_of(desc.dtype));
    store_scalar(desc.dtype, value, mapped.data + i * size_of(desc.dtype));
  }
  operand->view = mapped.view;
}

void MistakenCall::map_output(std::function<void(int64_t, double&, double&)> map) {
  evaluate = [inner = std::move(evaluate), map = std::move(map)](const Evaluation& evaluation) {
    evaluate_blocks(inner, evaluation,
                    [&](int64_t first, std::span<const double> right, std::span<const double> right_bounds) {
                      std::vector<double> values(right.begin(), right.end());
                      std::vector<double> bounds(right_bounds.begin(), right_bounds.end());
                      for (size_t i = 0; i < values.size(); ++i)
                        map(first + static_cast<int64_t>(i), values[i], bounds[i]);
                      evaluation.sink.values(0, first, values, bounds);
                    });
  };
}

void evaluate_mistake(const Operator& op, const Mistake& mistake, const CallDesc& call,
                      const Evaluation& right) {
  MistakenCall mistaken{
      {}, right.attrs, right.precision_of, [&op](const Evaluation& evaluation) { op.evaluate(evaluation); }};
  for (const Operand* input : right.inputs)
    mistaken.inputs.push_back(input != nullptr ? std::optional(*input) : std::nullopt);
  mistake.make(mistaken);
  const std::vector<OutputDesc> outputs = infer_mistaken(op, call, mistaken);
  std::vector<const Operand*> inputs;
  for (const std::optional<Operand>& input : mistaken.inputs) inputs.push_back(input ? &*input : nullptr);
  mistaken.evaluate({inputs, mistaken.attrs, outputs, mistaken.precision_of, right.sink, right.returned});
}

bool is_possible(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const InvalidProblem&) {
    return false;
  } catch (const OutsideContract&) {
    return false;
  } catch (const TooLarge&) {
    return false;
  }
}

void evaluate_blocks(const Evaluate& evaluate, const Evaluation& evaluation, const BlockReceiver& receive) {
  ReceiverSink sink(evaluation, receive);
  evaluate(evaluation.into(sink));
}

Mistake with_attribute(std::string id, std::string what, std::string name, AttrValue value) {
  return {std::move(id), std::move(what),
          [name = std::move(name), value = std::move(value)](MistakenCall& call) {
            call.attrs.values[name] = value;
          }};
}

Mistake with_rearranged(std::string id, std::string what, std::vector<size_t> inputs, Rearrange rearrange) {
  return {std::move(id), std::move(what),
          [inputs = std::move(inputs), rearrange = std::move(rearrange)](MistakenCall& call) {
            for (const size_t input : inputs) call.rearrange_input(input, rearrange);
          }};
}

Mistake with_values(std::string id, std::string what, size_t input, std::function<double(double)> map) {
  return {std::move(id), std::move(what),
          [input, map = std::move(map)](MistakenCall& call) { call.map_input(input, map); }};
}

Mistake with_evaluator(std::string id, std::string what, Evaluate evaluate) {
  return {std::move(id), std::move(what),
          [evaluate = std::move(evaluate)](MistakenCall& call) { call.evaluate = evaluate; }};
}

TensorView flattened(const TensorView& view) { return reshaped(view, {view.desc.count()}); }

TensorView taken(const TensorView& view, size_t axis, int64_t extent,
                 const std::function<int64_t(int64_t)>& source) {
  const TensorView dense = contiguous(view);
  const AxisSplit from = split_at(view.desc.shape, axis);
  Shape shape = view.desc.shape;
  shape[axis] = extent;
  const NewTensor result(make_desc(view.desc.dtype, shape));
  const int64_t run = from.inner * size_of(view.desc.dtype);
  for (int64_t i = 0; i < extent && run > 0; ++i) {
    const int64_t index = source(i);
    if (index < 0 || index >= from.extent) continue;
    for (int64_t outer = 0; outer < from.outer; ++outer) {
      std::memcpy(result.data + (outer * extent + i) * run, dense.data + (outer * from.extent + index) * run,
                  static_cast<size_t>(run));
    }
  }
  return result.view;
}

std::vector<PartialSum> partial_sums(int64_t length, std::string_view terms) {
  constexpr int64_t kLargestTile = 1 << 16;
  std::set<int64_t> cuts;  // Symmetric, so that equal terms cannot make a lost end look like a lost start.
  for (int64_t tile = 1; tile < length && tile <= kLargestTile; tile *= 2) {
    const int64_t whole_tiles = (length - 1) / tile * tile;
    cuts.insert({whole_tiles, length - whole_tiles});
    if (tile >= 8) cuts.insert({tile, length - tile});
  }
  std::vector<PartialSum> sums;
  for (const int64_t cut : cuts) {
    sums.push_back(
        {0, cut, "tail_dropped", fmt::format("uses only the first {} of the {} {}", cut, length, terms)});
    sums.push_back({cut, length - cut, "start_dropped",
                    fmt::format("skips the first {} of the {} {}", cut, length, terms)});
  }
  return sums;
}

std::vector<std::pair<int64_t, int64_t>> likely_ranges(int64_t length) {
  std::vector<std::pair<int64_t, int64_t>> ranges;
  const auto add = [&](int64_t first, int64_t end) {
    const std::pair range(first, std::min(end, length) - first);
    if (range.second > 0 && range.second < length && std::ranges::count(ranges, range) == 0)
      ranges.push_back(range);
  };
  for (int64_t tile = 1; tile < length; tile *= 2) add((length - 1) / tile * tile, length);
  for (const int64_t parts : {2, 4, 3, 8}) {
    const int64_t each = ceil_div(length, parts);
    for (int64_t part = 0; part < parts; ++part) add(part * each, (part + 1) * each);
    add(each, length);
    add(0, (parts - 1) * each);
    add(length / parts * parts, length);
  }
  for (int64_t tile = 8; tile < length; tile *= 2) {
    add(tile, length);
    add(0, tile);
  }
  return ranges;
}

}  // namespace conform
