// How quantised products go wrong: narrow sums, the zero points and vectors, and requantisation.
#include "references/operators/diagnostics.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "references/formula/mistakes.h"
#include "references/operators/int8_gemm/problem.h"
#include "references/operators/int8_gemm/requantize.h"

namespace conform {
namespace {

using namespace int8_input;  // NOLINT(google-build-using-namespace)

// The values of an optional input, in which a scalar repeats.
class Entries {
 public:
  Entries(const Evaluation& evaluation, size_t input, double if_absent = 0)
      : values_(evaluation.inputs[input] != nullptr
                    ? TensorReader(evaluation.inputs[input]->view).all_values()
                    : std::vector{if_absent}) {}

  double operator[](int64_t index) const { return values_[static_cast<size_t>(index) % values_.size()]; }

 private:
  std::vector<double> values_;
};

double wrapped(double whole_number, DType dtype) {
  const double range = highest_of(dtype) - lowest_of(dtype) + 1;
  return whole_number - range * std::floor((whole_number - lowest_of(dtype)) / range);
}

// One element of the output, with its exact sum and all that an epilogue reads.
struct Element {
  int64_t row;
  int64_t column;
  double sum;
  const Entries& za;
  const Entries& zb;
  const Entries& bias;
  const Entries& scales;
  DType dtype;
  double zero_point;

  [[nodiscard]] Bounded with_sum(double other) const {
    return requantize(other, scales[column], dtype, zero_point);
  }
  [[nodiscard]] Bounded plus(double term) const { return with_sum(wrapped(sum + term, DType::s32)); }
};

using Epilogue = std::function<Bounded(const Element&)>;

void evaluate_epilogue(const Evaluation& evaluation, const Epilogue& epilogue) {
  const TensorDesc& output = evaluation.outputs[0].desc;
  const Entries za(evaluation, kAZeroPoint);
  const Entries zb(evaluation, kBZeroPoint);
  const Entries bias(evaluation, kBias);
  const Entries scales(evaluation, kScale, 1);
  const auto zero_point = static_cast<double>(evaluation.attrs.get<int64_t>("out_zero_point"));
  const int64_t n = output.shape.back();
  const std::vector<OutputDesc> sums = {{make_desc(DType::s32, output.shape)}};
  evaluate_blocks(evaluate_int8_gemm,
                  {evaluation.inputs, evaluation.attrs, sums, evaluation.precision_of, evaluation.sink},
                  [&](int64_t first, std::span<const double> block, std::span<const double> /*bounds*/) {
                    for (const double sum : block) {
                      const Bounded result = epilogue(
                          {first / n, first % n, sum, za, zb, bias, scales, output.dtype, zero_point});
                      evaluation.sink.values(0, first++, {&result.value, 1}, {&result.error, 1});
                    }
                  });
}

Mistake with_epilogue(const char* id, std::string what, const Epilogue& epilogue) {
  return with_evaluator(id, std::move(what),
                        [=](const Evaluation& given) { evaluate_epilogue(given, epilogue); });
}

// As x86's vpmaddubsw does. A kernel that needs an unsigned a adds `shift` to it, and corrects for that
// exactly.
Mistake saturated_pairs(int64_t depth, int shift) {
  const std::string what = fmt::format("adds pairs of products with 16-bit saturation, as vpmaddubsw does{}",
                                       shift == 0 ? "" : ", after adding 128 to a");
  return with_evaluator("saturated_pairs", what, [=](const Evaluation& evaluation) {
    const auto values = [&](size_t input) {
      const std::vector<double> wide = TensorReader(evaluation.inputs[input]->view).all_values();
      return std::vector<int16_t>(wide.begin(), wide.end());
    };
    evaluate_epilogue(evaluation, [&, a = values(kA), b = values(kB)](const Element& at) {
      const int16_t* x = a.data() + at.row * depth;
      const int16_t* y = b.data() + at.column * depth;
      int64_t lost = 0;
      for (int64_t k = 0; k + 1 < depth; k += 2) {
        const int pair = (x[k] + shift) * y[k] + (x[k + 1] + shift) * y[k + 1];
        lost += pair - std::clamp(pair, -32768, 32767);
      }
      return at.plus(-static_cast<double>(lost));
    });
  });
}

void add_sums(const CallDesc& call, int64_t depth, std::vector<Mistake>& found) {
  found.push_back(saturated_pairs(depth, 0));
  if (call.inputs[kA]->dtype == DType::s8) found.push_back(saturated_pairs(depth, 128));
  found.push_back(with_epilogue(
      "sum_in_16_bits", "accumulates in 16 bits, so the sum wraps",
      [](const Element& at) { return at.with_sum(static_cast<int16_t>(static_cast<int64_t>(at.sum))); }));
  found.push_back(with_epilogue(
      "sum_in_f32", "rounds the sum to f32, which loses its low bits above 2^24",
      [](const Element& at) { return at.with_sum(std::min(kF32.round(at.sum), highest_of(DType::s32))); }));
  for (const PartialSum& sum : partial_sums(depth, "terms along K")) {
    found.push_back(with_rearranged(sum.id, sum.what, {kA, kB}, [=](const TensorView& view) {
      return sliced(view, view.desc.rank() - 1, sum.first, sum.count);
    }));
  }
}

// The zero points of one operand are indexed as the other's are.
Mistake crossed_zero_points(bool of_a, int64_t depth) {
  return with_evaluator(of_a ? "by_column:a_zero_point" : "by_row:b_zero_point",
                        of_a ? "indexes a_zero_point by column instead of by row"
                             : "indexes b_zero_point by row instead of by column",
                        [=](const Evaluation& evaluation) {
                          const Entries elements(evaluation, of_a ? kB : kA);
                          evaluate_epilogue(evaluation, [&](const Element& at) {
                            const auto [own, other] = of_a ? std::tie(at.za, at.zb) : std::tie(at.zb, at.za);
                            const auto [right, taken] =
                                of_a ? std::pair(at.row, at.column) : std::pair(at.column, at.row);
                            double sum = 0;
                            for (int64_t k = 0; k < depth; ++k)
                              sum += elements[taken * depth + k] - other[taken];
                            return at.plus((own[right] - own[taken]) * sum);
                          });
                        });
}

// A part of a split sum may omit the whole of its correction, or only the term with the other operand's sum.
Mistake lost_correction(bool of_a, int64_t depth, std::pair<int64_t, int64_t> range, bool keeps_product) {
  const auto [first, count] = range;
  const std::string name = of_a ? "a_zero_point" : "b_zero_point";
  const std::string where =
      count == depth ? ""
                     : fmt::format(" for terms {} to {} of the {} along K", first, first + count - 1, depth);
  Mistake mistake = with_evaluator(
      "lost_correction:" + name,
      fmt::format("leaves out the correction {} * sum({}){}", name, of_a ? "b" : "a", where),
      [=](const Evaluation& evaluation) {
        const TensorView& other = evaluation.inputs[of_a ? kB : kA]->view;
        const std::vector<double> terms =
            TensorReader(sliced(other, other.desc.rank() - 1, range.first, range.second)).all_values();
        std::vector<double> sums(terms.size() / static_cast<size_t>(range.second));
        for (size_t i = 0; i < terms.size(); ++i) sums[i / static_cast<size_t>(range.second)] += terms[i];
        evaluate_epilogue(evaluation, [&](const Element& at) {
          const double product =
              keeps_product ? 0 : static_cast<double>(range.second) * at.za[at.row] * at.zb[at.column];
          const double zero = of_a ? at.za[at.row] : at.zb[at.column];
          return at.plus(zero * sums[static_cast<size_t>(of_a ? at.column : at.row)] - product);
        });
      });
  mistake.is_one_of_many = count < depth;
  return mistake;
}

void add_lost_corrections(const CallDesc& call, int64_t depth, std::vector<Mistake>& found) {
  const bool has_both = call.inputs[kAZeroPoint] != nullptr && call.inputs[kBZeroPoint] != nullptr;
  for (const bool of_a : {true, false}) {
    if (call.inputs[of_a ? kAZeroPoint : kBZeroPoint] == nullptr || depth == 0) continue;
    if (has_both) found.push_back(lost_correction(of_a, depth, {0, depth}, true));
    for (const auto& range : likely_ranges(depth)) {
      found.push_back(lost_correction(of_a, depth, range, false));
      if (has_both) found.push_back(lost_correction(of_a, depth, range, true));
    }
  }
}

void add_zero_points(const CallDesc& call, int64_t depth, std::vector<Mistake>& found) {
  for (const size_t input : {kAZeroPoint, kBZeroPoint}) {
    if (call.inputs[input] == nullptr) continue;
    const std::string name = input == kAZeroPoint ? "a_zero_point" : "b_zero_point";
    if (call.inputs[input]->count() > 1) found.push_back(crossed_zero_points(input == kAZeroPoint, depth));
    found.push_back(with_values("negated:" + name, fmt::format("adds {} instead of subtracting it", name),
                                input, std::negate<>()));
    for (const DType dtype : {DType::s8, DType::u8}) {
      found.push_back(with_values("narrowed:" + name, fmt::format("truncates {} to {}", name, name_of(dtype)),
                                  input, [=](double zero) { return wrapped(zero, dtype); }));
    }
  }
  if (call.inputs[kAZeroPoint] == nullptr || call.inputs[kBZeroPoint] == nullptr) return;
  const auto add_cross_term = [&](const std::string& verb, int64_t used) {
    if (used == depth) return;
    found.push_back(with_epilogue(
        "zero_point_product", verb + " the term K * a_zero_point * b_zero_point", [=](const Element& at) {
          return at.plus(static_cast<double>(used - depth) * at.za[at.row] * at.zb[at.column]);
        }));
  };
  add_cross_term("leaves out", 0);
  add_cross_term("gives the wrong sign to", -depth);
  for (const int64_t tile : {4, 8, 16, 32, 64})
    add_cross_term(fmt::format("pads K to {} in", round_up(depth, tile)), round_up(depth, tile));
}

void add_vectors(const CallDesc& call, std::vector<Mistake>& found) {
  if (call.inputs[kBias] != nullptr) {
    found.push_back(
        with_epilogue("by_row:bias", "indexes bias by row instead of by column",
                      [](const Element& at) { return at.plus(at.bias[at.row] - at.bias[at.column]); }));
  }
  if (call.inputs[kScale] == nullptr) return;
  found.push_back(with_epilogue(
      "by_row:scale", "indexes scale by row instead of by column",
      [](const Element& at) { return requantize(at.sum, at.scales[at.row], at.dtype, at.zero_point); }));
  if (call.inputs[kBias] == nullptr) return;
  found.push_back(
      with_epilogue("bias_after_scale", "adds bias after scaling instead of before", [](const Element& at) {
        return at.with_sum(at.sum + at.bias[at.column] * (1 / at.scales[at.column] - 1));
      }));
}

// `quantize` gives the output for a product. Where f32 may round that, the outputs on both sides pass.
using Quantize = std::function<double(double product, const Element&)>;
Mistake with_quantizer(const char* id, const char* what, const Quantize& quantize) {
  return with_epilogue(id, what, [=](const Element& element) -> Bounded {
    const double product = element.sum * element.scales[element.column];
    if (!std::isfinite(product)) return {0, INFINITY};
    const bool is_exact = kF32.round(element.sum) == element.sum && kF32.round(product) == product;
    const double slack = is_exact ? 0 : 0x1p-22 * (std::abs(product) + std::abs(element.zero_point));
    const double low = quantize(product - slack, element);
    const double high = quantize(product + slack, element);
    return {(low + high) / 2, slack < 0.5 ? std::abs(high - low) / 2 : INFINITY};
  });
}

void add_requantization(const CallDesc& call, std::vector<Mistake>& found) {
  const auto clamped = [](double value, const Element& at) {
    return std::clamp(value, lowest_of(at.dtype), highest_of(at.dtype));
  };
  const auto add_rounding = [&](const char* id, const char* what, double (*round)(double)) {
    found.push_back(with_quantizer(
        id, what, [=](double x, const Element& at) { return clamped(round(x) + at.zero_point, at); }));
  };
  add_rounding("ties", "rounds ties away from zero instead of to even",
               [](double x) { return std::round(x); });
  add_rounding("ties", "rounds ties up instead of to even", [](double x) { return std::floor(x + 0.5); });
  add_rounding("truncated", "truncates the scaled sum instead of rounding it to nearest",
               [](double x) { return std::trunc(x); });
  add_rounding("truncated", "rounds the scaled sum down instead of to nearest",
               [](double x) { return std::floor(x); });
  found.push_back(with_quantizer(
      "no_clamp", "wraps the result to 8 bits instead of clamping it",
      [](double x, const Element& at) { return wrapped(std::nearbyint(x) + at.zero_point, at.dtype); }));
  found.push_back(with_quantizer("clamp_range", "clamps the result at -127 instead of -128",
                                 [=](double x, const Element& at) {
                                   return std::max(clamped(std::nearbyint(x) + at.zero_point, at), -127.0);
                                 }));
  found.back().is_rare = true;
  if (call.attrs.get<int64_t>("out_zero_point") == 0) return;
  found.push_back(
      with_attribute("ignored:out_zero_point", "ignores out_zero_point", "out_zero_point", int64_t{0}));
  found.push_back(with_quantizer(
      "zero_point_before_rounding",
      "adds out_zero_point before rounding instead of after, so ties round the wrong way when it is odd",
      [=](double x, const Element& at) { return clamped(std::nearbyint(x + at.zero_point), at); }));
  found.push_back(with_quantizer("zero_point_after_clamp",
                                 "adds out_zero_point after clamping instead of before",
                                 [=](double x, const Element& at) {
                                   return wrapped(clamped(std::nearbyint(x), at) + at.zero_point, at.dtype);
                                 }));
}

std::vector<Mistake> int8_gemm_mistakes(const CallDesc& call) {
  const int64_t depth = call.shape(kA).back();
  std::vector<Mistake> found;
  add_sums(call, depth, found);
  add_zero_points(call, depth, found);
  add_lost_corrections(call, depth, found);
  add_vectors(call, found);
  if (size_of(call.outputs[0].desc.dtype) == 1) add_requantization(call, found);
  return found;
}

std::vector<Trait> int8_gemm_traits(const CallDesc& call) {
  const Shape& a = call.shape(kA);
  return {
      {"M", std::to_string(element_count(std::span(a).first(a.size() - 1)))},  // With the batch folded in.
      {"N", std::to_string(call.shape(kB)[0])},
      {"K", std::to_string(a.back())}};
}

std::vector<std::string_view> int8_gemm_axis_names(const CallDesc& /*call*/) {
  return {"batch", "row", "column"};
}

}  // namespace

const Diagnostics kInt8GemmDiagnostics = {int8_gemm_mistakes, int8_gemm_traits, int8_gemm_axis_names};

}  // namespace conform
