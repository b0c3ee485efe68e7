#include "references/primitives/exponents.h"

#include "references/primitives/elements.h"
#include "references/primitives/rounding.h"

namespace conform::primitive {
namespace {

double exponent_at(double x) { return std::isfinite(x) && x != 0 ? std::logb(x) + 1 : 0; }

}  // namespace

Tensor exponent_of(const Tensor& x) {
  Step step = broadcasting_step({rounded(x)}, DType::s32);
  step.is_exact = false;
  return elementwise<1>(std::move(step), [](const Bounded& a) {
    const double value = exponent_at(a.value);
    if (!std::isfinite(a.value)) return unbounded(value);
    if (a.error == 0) return Bounded{value};
    const double size = std::abs(a.value);
    if (!(a.error < size)) return unbounded(value);
    const double error = std::max(value - exponent_at(size - a.error), exponent_at(size + a.error) - value);
    return Bounded{value, error, error};
  });
}

Tensor times_power_of_two(const Tensor& x, const Tensor& exponent) {
  require<OutsideContract>(is_float(x->dtype) && !is_float(exponent->dtype),
                           "ldexp takes a float and a whole number, not {} and {}", name_of(x->dtype),
                           name_of(exponent->dtype));
  Step step = broadcasting_step({rounded(x), exponent}, x->dtype);
  step.is_exact = false;
  step.is_not_negative = x->is_not_negative;
  const Precision precision = step.precision();
  return elementwise<2>(std::move(step), [precision](const Bounded& a, const Bounded& n) {
    if (!std::isfinite(a.value)) return a;
    // The power itself may be past f64's range where the product is not.
    const auto scaled = [by = static_cast<int>(std::clamp(n.value, -4096.0, 4096.0))](double x) {
      return std::ldexp(x, by);
    };
    const double doubt = std::exp2(n.error) - 1;
    const Bounded y = Bounded{scaled(a.value), scaled(a.error), scaled(a.typical)} * Bounded{1, doubt, doubt};
    const double size = std::abs(y.value);
    if (size > precision.accumulator.largest() && std::isfinite(a.value)) return unbounded(y.value);
    return size > 0 && size < precision.flushed() ? with_error(y, size) : y;
  });
}

}  // namespace conform::primitive
