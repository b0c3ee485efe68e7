// The mistakes that a kernel of any operator may make, apart from misreading memory.
#include <algorithm>
#include <cmath>

#include "harness/judge/explain/hypotheses.h"
#include "references/formula/mutations.h"

namespace conform {
namespace {

using Map = std::function<double(double)>;

void add_indexing(const Operator& op, const CallDesc& call, size_t input, std::vector<Mistake>& found) {
  const std::string_view name = op.input_name(input);
  if (op.inputs[input].arity == Arity::optional) {
    found.push_back({fmt::format("ignored:{}", name), fmt::format("ignores {}", name),
                     [=](MistakenCall& mistaken) { mistaken.inputs[input].reset(); }});
  }
  const Shape& shape = call.shape(input);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] < 2) continue;
    found.push_back(with_rearranged(
        fmt::format("first_index:{}", name),
        shape.size() == 1 ? fmt::format("reads only the first element of {}", name)
                          : fmt::format("acts as if it read {} only at index 0 of axis {}", name, axis),
        {input}, [=](const TensorView& view) { return broadcast_to(sliced(view, axis, 0, 1), shape); }));
  }
}

void add_other_dtype(const Operator& op, const CallDesc& call, size_t input, std::vector<Mistake>& found) {
  const DType dtype = call.inputs[input]->dtype;
  // Each of a pair has the other's bits, under another meaning.
  constexpr std::array kPairs = {DType::s8,     DType::u8,         DType::s4,     DType::u4,
                                 DType::f8e4m3, DType::f8e4m3fnuz, DType::f8e5m2, DType::f8e5m2fnuz};
  const auto at = static_cast<size_t>(std::ranges::find(kPairs, dtype) - kPairs.begin());
  if (at == kPairs.size()) return;
  const DType other = kPairs.at(at ^ 1U);
  found.push_back(with_rearranged(
      (is_float(dtype) ? "format:" : "sign:") + op.input_name(input),
      fmt::format("reads {} as {} instead of {}", op.input_name(input), name_of(other), name_of(dtype)),
      {input}, [=](TensorView view) {
        if (view.desc.dtype == dtype) view.desc.dtype = other;
        return view;
      }));
}

// `whole` takes a number of ulps to a whole one.
Map rounding_to(const FloatFormat& format, double (*whole)(double)) {
  return [&format, whole](double value) {
    if (!std::isfinite(value)) return value;
    const double ulp = format.ulp(std::abs(value));
    return whole(value / ulp) * ulp;
  };
}

double toward_zero(double ulps) { return std::trunc(ulps); }
double ties_away(double ulps) { return std::round(ulps); }

Map flushing(const FloatFormat& format) {
  return [least = std::ldexp(1.0, format.min_exponent)](double value) {
    return std::abs(value) < least ? 0 : value;
  };
}

Mistake with_operands(const char* id, std::string what, const Map& map, bool is_rare = false) {
  return {id, std::move(what),
          [=](MistakenCall& call) {
            // Hardware that takes narrow operands also truncates its sums.
            call.precision_of = [is_rare, right = call.precision_of](DType dtype) {
              Precision precision = right(dtype);
              precision.has_16_bit_operands |= !is_rare;
              return precision;
            };
            for (size_t i = 0; i < call.inputs.size(); ++i) {
              if (call.inputs[i] && is_float(call.inputs[i]->view.desc.dtype)) call.map_input(i, map);
            }
          },
          is_rare};
}

// `map` must not decrease, so that the ends of an element's interval give the ends of its image.
Mistake with_results(const char* id, std::string what, const Map& map, bool is_rare = false) {
  return {id, std::move(what),
          [=](MistakenCall& call) {
            call.map_output([=](int64_t /*position*/, double& value, double& bound) {
              if (std::isnan(value) || std::isinf(bound)) return;
              const double low = map(value - bound);
              const double high = map(value + bound);
              value = low == high ? low : (low + high) / 2;
              bound = low == high ? 0 : (high - low) / 2;
            });
          },
          is_rare};
}

// As a table of 16-bit values does, or a 16-bit kernel between two casts.
Mistake through_16_bits(const FloatFormat& format) {
  const Map round = [&format](double x) { return format.round(x); };
  const auto is_rounded = [round](const std::optional<Operand>& input) {
    return !input || !is_float(input->view.desc.dtype) ||
           std::ranges::none_of(TensorReader(input->view).all_values(),
                                [&](double x) { return std::abs(round(x) - x) > 0; });
  };
  return {"narrow_operands", fmt::format("rounds both its inputs and its result to {}", format.name),
          [=](MistakenCall& call) {
            require(!std::ranges::all_of(call.inputs, is_rounded), "this is only the rounding of the result");
            with_operands("", "", round).make(call);
            with_results("", "", round).make(call);
          }};
}

void add_operand_precision(DType dtype, std::vector<Mistake>& found) {
  const auto add = [&](const char* what, const Map& map) {
    found.push_back(with_operands("narrow_operands", what, map));
  };
  if (format_of(dtype).digits > kF32.digits)
    add("rounds its inputs to f32", [](double x) { return kF32.round(x); });
  if (dtype == DType::f32) {
    add("rounds its inputs to 11 significant bits, as in TF32 or f16",
        [](double x) { return kTf32.round(x); });
    add("rounds its inputs to TF32", rounding_to(kTf32, ties_away));
    add("truncates its inputs to TF32", rounding_to(kTf32, toward_zero));
  }
  if (dtype != DType::f16) add("rounds its inputs to f16", [](double x) { return kF16.round(x); });
  if (dtype != DType::bf16) {
    add("rounds its inputs to bf16", [](double x) { return kBf16.round(x); });
    add("truncates its inputs to bf16", rounding_to(kBf16, toward_zero));
  }
  if (dtype == DType::f32) found.insert(found.end(), {through_16_bits(kF16), through_16_bits(kBf16)});
  found.push_back(
      with_operands("flushed", "flushes subnormal inputs to zero", flushing(format_of(dtype)), true));
}

// A kernel may convert only one of its operands by a path that flushes.
void add_flushed_inputs(const Operator& op, const CallDesc& call, std::vector<Mistake>& found) {
  for (size_t input = 0; input < call.inputs.size() && call.inputs.size() > 1 && !op.takes_list(); ++input) {
    if (call.inputs[input] == nullptr || !is_float(call.inputs[input]->dtype)) continue;
    found.push_back(with_values("flushed",
                                fmt::format("flushes the subnormals of {} to zero", op.input_name(input)),
                                input, flushing(format_of(call.inputs[input]->dtype))));
  }
}

Mistake fast_accumulation(DType dtype) {
  const auto make = [](MistakenCall& call) {
    call.precision_of = [right = call.precision_of](DType each) {
      return is_storage_only(each) ? Precision(format_of(each), kFp22, default_intermediate(each))
                                   : right(each);
    };
  };
  return {
      .id = "fast_accumulation",
      .what = fmt::format(
          "truncates its sums to about 14 bits, as fp8 tensor cores do with fast accumulation. If that is "
          "meant, put `{}: {{accumulator: fp22}}` in a tolerance file",
          name_of(dtype)),
      .make = make,
      .is_hint = true,
      .truncates = true};
}

void add_result_precision(DType dtype, std::vector<Mistake>& found) {
  const FloatFormat& format = format_of(dtype);
  for (const FloatFormat* narrow : {&kF16, &kBf16, &kF32}) {
    if (narrow->digits >= format.digits) continue;
    found.push_back(with_results("narrow_result",
                                 fmt::format("rounds its result to {} before storing it", narrow->name),
                                 [narrow](double x) { return narrow->round(x); }));
  }
  if (format.digits < kF32.digits) {
    found.push_back(with_results(
        "truncated", fmt::format("truncates its result to {} instead of rounding to nearest", format.name),
        [cut = rounding_to(format, toward_zero)](double x) { return cut(kF32.round(x)); }));
  }
  found.push_back(
      with_results("ties", "rounds ties away from zero instead of to even", rounding_to(format, ties_away)));
  found.push_back(with_results("flushed", "flushes subnormal results to zero", flushing(format), true));
  found.push_back(with_results(
      "saturated",
      fmt::format("gives the largest finite {} for an infinity: it saturates, or starts a maximum from that",
                  format.name),
      [largest = format.largest()](double x) { return std::clamp(x, -largest, largest); }, true));
}

}  // namespace

std::vector<Mistake> mistakes_of(const Operator& op, const CallDesc& call) {
  const bool has_own = diagnostics_for(op, call) != nullptr && op.diagnostics->mistakes != nullptr;
  const bool moves_data = std::ranges::all_of(call.outputs, &OutputDesc::is_moved);
  std::vector<Mistake> found = has_own ? op.diagnostics->mistakes(call) : mutations_of(op, call);
  for (size_t input = 0; input < call.inputs.size() && !op.takes_list(); ++input) {
    if (call.inputs[input] == nullptr) continue;
    add_indexing(op, call, input, found);
    if (!moves_data) add_other_dtype(op, call, input, found);
  }
  if (moves_data) return found;
  const auto first_float = std::ranges::find_if(
      call.inputs, [](const TensorDesc* input) { return input != nullptr && is_float(input->dtype); });
  if (first_float != call.inputs.end() && (!has_own || first_float == call.inputs.begin())) {
    add_operand_precision((*first_float)->dtype, found);
    add_flushed_inputs(op, call, found);
  }
  const auto is_narrow = [](const TensorDesc* input) {
    return input != nullptr && is_storage_only(input->dtype);
  };
  if (call.inputs.size() > 1 && is_narrow(call.inputs[0]) && is_narrow(call.inputs[1])) {
    const auto digits = [](DType dtype) { return format_of(dtype).digits; };
    found.push_back(
        fast_accumulation(std::ranges::min(call.inputs[0]->dtype, call.inputs[1]->dtype, {}, digits)));
  }
  if (is_float(call.outputs[0].desc.dtype)) add_result_precision(call.outputs[0].desc.dtype, found);
  return found;
}

}  // namespace conform
