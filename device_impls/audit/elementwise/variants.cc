#include "device_impls/audit/core/mistakes.h"
#include "device_impls/audit/elementwise/plain.h"

namespace conform::audit::elementwise {
namespace {

const Variant<Elementwise, Steps> kVariants[] = {
    {"div/reciprocal",
     kCorrect,
     "a is multiplied by 1 / b, rounded to the dtype where that fits.",
     kAlways,
     {.apply =
          [](auto& p, float a, float b) {
            const float reciprocal = round_to(p.dtype(), 1 / b);
            return std::isnormal(reciprocal) ? a * reciprocal : a / b;
          }}},

    {"add/equal_shapes_are_flat",
     kStrides,
     "Operands of one shape are read as flat memory.",
     [](auto& p) { return p.a.shape == p.b.shape && !p.b.is_dense(); },
     {.adjust = [](auto& p) { assume_dense(p.b); }}},
    {"add/column_as_row",
     kBroadcast,
     "A column b of a square result is added as a row.",
     [](auto& p) {
       return p.b.rank() >= 2 && p.b.extent(-1) == 1 && p.b.extent(-2) == p.output().extent(-1);
     },
     {.adjust = [](auto& p) { p.b = transposed(p.b); }}},
    {"add/truncating_store",
     kPrecision,
     "bf16 sums are truncated.",
     [](auto& p) { return p.dtype() == DType::bf16; },
     {.round = encode_truncating}},
    {"add/f16_saturates",
     kFiniteMask,
     "f16 sums are clamped to finite values.",
     [](auto& p) { return p.dtype() == DType::f16; },
     {.apply = [](auto&, float a, float b) { return std::clamp(a + b, -65504.0F, 65504.0F); }}},
    {"add/vector_tail",
     kTail,
     "Past 1,024 elements, those after the last whole 4 are not written.",
     [](auto& p) { return p.output().count() > 1024; },
     {.write =
          [](auto& p, Bits& y) {
            store_except(p.output(), y, [&](int64_t i) { return i >= std::ssize(y) / 4 * 4; });
          }}},
    {"add/accepts_shapes_that_do_not_broadcast", kValidation, "The shapes are not compared."},
    {"mul/scalar_offset_dropped",
     kFormat,
     "A b of one element loses its storage offset.",
     [](auto& p) { return p.b.count() == 1 && has_offset(p.b); },
     {.adjust = [](auto& p) { drop_offset(p.b); }}},
    {"mul/subnormal_results",
     kTiny,
     "Subnormal products are flushed to zero.",
     kAlways,
     {.apply = [](auto& p, float a, float b) { return flush_subnormal(p.dtype(), a * b); }}},
    {"mul/cached_scalar",
     kStale,
     "A b of one element is read once and cached by address.",
     [](auto& p) { return p.b.count() == 1; },
     {.adjust = [](auto& p) { use_cached(*p.session, p.b); }}},
    {"div/epsilon",
     kTiny,
     "1e-12 is added to the divisor.",
     kAlways,
     {.apply = [](auto&, float a, float b) { return a / (b + 1e-12F); }}},
    {"div/scalar_on_the_left",
     kBroadcast,
     "A scalar is moved to the right, as if division commuted.",
     [](auto& p) { return p.a.count() == 1 && p.b.count() > 1; },
     {.adjust = [](auto& p) { std::swap(p.a, p.b); }}},
    {"div/f16_reciprocal_overflows",
     kOverflow,
     "1 / b is rounded to f16 even where it overflows.",
     [](auto& p) { return p.dtype() == DType::f16; },
     {.apply = [](auto&, float a, float b) { return a * round_to(DType::f16, 1 / b); }}},
    {"where/by_arithmetic",
     kPadding,
     "The operand that is not selected is multiplied by zero, so its NaNs leak.",
     [](auto& p) { return is_float(p.dtype()); },
     {.select =
          [](DType dtype, bool takes_a, uint32_t a, uint32_t b) {
            const float product = 0 * decode(dtype, takes_a ? b : a);
            return std::isnan(product) ? encode(dtype, product) : Steps().select(dtype, takes_a, a, b);
          }}},
    {"where/condition_strides",
     kStrides,
     "The condition is assumed to be contiguous.",
     [](auto& p) { return !p.condition.is_dense(); },
     {.adjust = [](auto& p) { assume_dense(p.condition); }}},
    {"where/shape_without_condition",
     kBroadcast,
     "A condition that would widen the result is rejected.",
     [](auto& p) { return common_shape(p.a.shape, p.b.shape) != p.output().shape; },
     {.adjust = [](auto&) { throw Invalid("the condition is too large"); }}},
};

}  // namespace
}  // namespace conform::audit::elementwise

conform::audit::Family conform::audit::elementwise_family() {
  return make_family({"add", "mul", "div", "where"}, elementwise::read, elementwise::compute,
                     elementwise::kVariants);
}
