#include "device_impls/audit/core/mistakes.h"
#include "device_impls/audit/softmax/plain.h"

namespace conform::audit::softmax {
namespace {

const Variant<Softmax, Steps> kVariants[] = {
    {"softmax/exp2",
     kCorrect,
     "exp2, a serial sum, and a multiplication by its reciprocal.",
     kAlways,
     {.exponential = [](DType, float x) { return std::exp2(x * 1.44269504F); },
      .sum = dot_serial,
      .divide = [](float x, float total) { return x * (1 / total); }}},
    {"softmax/rounded_exponentials",
     kCorrect,
     "The exponentials are stored in the dtype.",
     [](auto& p) { return is_16_bit(p.dtype()); },
     {.exponential = [](DType dtype, float x) { return round_to(dtype, std::exp(x)); }, .sum = dot_pairwise}},

    {"softmax/last_axis_strides",
     kStrides,
     "On the last axis, x is assumed to be contiguous.",
     [](auto& p) { return p.lines.inner == 1 && !p.x.is_dense(); },
     {.adjust = [](auto& p) { assume_dense(p.x); }}},
    {"softmax/trailing_axes_flattened",
     kAxis,
     "A middle axis is flattened together with those after it, as in old ONNX.",
     [](auto& p) { return p.lines.outer > 1 && p.lines.inner > 1; },
     {.adjust = [](auto& p) { p.lines = {p.lines.outer, p.lines.extent * p.lines.inner, 1}; }}},
    {"softmax/long_line_tail",
     kTail,
     "Past 1,024, elements after the last whole 4 are left out of the sum.",
     [](auto& p) { return p.lines.extent > 1024; },
     {.sum = [](Span a, Span b) { return dot_without_tail(a, b, 4); }}},
    {"softmax/maximum_of_first_tile",
     kOverflow,
     "The maximum comes from the first 128 elements.",
     [](auto& p) { return p.lines.extent > 128; },
     {.shift = [](Span line) { return maximum(line.first(128)); }}},
    {"softmax/maximum_starts_at_zero",
     kFiniteMask,
     "The running maximum starts at 0.",
     kAlways,
     {.shift = [](Span line) { return std::max(maximum(line), 0.0F); }}},
    {"softmax/nothing_gives_zeros",
     kNothingToAttend,
     "A row that is all -inf gives zeros, not NaN.",
     kAlways,
     {.shift = [](Span line) { return std::max(maximum(line), -0x1.fffffep127F); },
      .divide = [](float x, float total) { return total == 0 ? 0 : x / total; }}},
    {"softmax/bf16_sum",
     kPrecision,
     "In bf16, the sum is kept in bf16 every 8 elements.",
     [](auto& p) { return p.dtype() == DType::bf16; },
     {.sum = [](Span a, Span b) { return dot_with_narrow_sum(DType::bf16, a, b, 8); }}},
    {"softmax/subnormal_results",
     kTiny,
     "Subnormal f16 probabilities are flushed to zero.",
     [](auto& p) { return p.dtype() == DType::f16; },
     {.round = [](DType dtype, float x) { return encode(dtype, flush_subnormal(dtype, x)); }}},
    {"softmax/wave_of_32",
     kRace,
     "Short rows are summed over 32 lanes of a wave of 64.",
     [](auto& p) { return p.lines.extent > 32 && p.lines.extent <= 64; },
     {.sum = dot_of_half_waves}},
    {"softmax/accepts_axis_too_high", kValidation, "A dim past the last axis wraps around."},
};

}  // namespace
}  // namespace conform::audit::softmax

conform::audit::Family conform::audit::softmax_family() {
  return make_family({"softmax"}, softmax::read, softmax::compute, softmax::kVariants);
}
