#include "references/primitives/functions.h"

#include <cmath>

#include "references/primitives/arithmetic.h"
#include "references/primitives/elements.h"
#include "references/primitives/rounding.h"
#include "references/primitives/simd/function_runs.h"

namespace conform::primitive {
namespace {

enum class Curve : uint8_t {
  monotone,
  convex,  // And rising.
  pole,    // Monotone on each side of zero, and unbounded there.
  valley,  // Monotone on each side of zero.
  wave,    // Its slope is at most 1.
  stairs,  // Monotone, and it has no error of its own.
};

// The error of a GPU's fast form, in units of u: relative, relative for each unit of |x|, and absolute. Then
// how many inner results a kernel may round, as in 1 / (1 + exp(-x)).
struct OwnError {
  double relative = 0;
  double growing = 0;
  double absolute = 0;
  double inner_roundings = 0;
};

struct Function {
  std::string_view name;
  double (*exact)(double);
  Curve curve;
  OwnError own;
  bool is_not_negative = false;
};

// clang-format off
constexpr auto kFunctions = std::to_array<Function>({
  {"exp",     [](double x) { return std::exp(x); },           Curve::convex,   {4, 2.5}, true},
  {"exp2",    [](double x) { return std::exp2(x); },          Curve::monotone, {4, 2.5}, true},
  {"expm1",   [](double x) { return std::expm1(x); },         Curve::monotone, {4, 2.5, 4}},
  {"log",     [](double x) { return std::log(x); },           Curve::monotone, {6, 0, 6}},
  {"log2",    [](double x) { return std::log2(x); },          Curve::monotone, {6, 0, 8}},
  {"log10",   [](double x) { return std::log10(x); },         Curve::monotone, {6, 0, 6}},
  {"log1p",   [](double x) { return std::log1p(x); },         Curve::monotone, {6, 0, 6}},
  {"sqrt",    [](double x) { return std::sqrt(x); },          Curve::monotone, {4}, true},
  {"rsqrt",   [](double x) { return 1 / std::sqrt(x); },      Curve::monotone, {4, 0, 0, 1}, true},
  {"tanh",    [](double x) { return std::tanh(x); },          Curve::monotone, {4, 0, 8, 1}},
  {"sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }, Curve::monotone, {8, 2.5, 0, 2}, true},
  {"softplus", [](double x) { return std::fmax(x, 0) + std::log1p(std::exp(-std::abs(x))); }, Curve::monotone, {10, 2.5, 6, 2}, true},
  {"erf",     [](double x) { return std::erf(x); },           Curve::monotone, {4, 0, 4}},
  {"erfc",    [](double x) { return std::erfc(x); },          Curve::monotone, {8, 0, 4}, true},
  {"arctan",  [](double x) { return std::atan(x); },          Curve::monotone, {6}},
  {"sinh",    [](double x) { return std::sinh(x); },          Curve::monotone, {6, 2.5, 4}},
  {"cosh",    [](double x) { return std::cosh(x); },          Curve::valley,   {6, 2.5}, true},
  {"sin",     [](double x) { return std::sin(x); },           Curve::wave,     {4, 0, 8}},
  {"cos",     [](double x) { return std::cos(x); },           Curve::wave,     {4, 0, 8}},
  {"floor",   [](double x) { return std::floor(x); },         Curve::stairs,   {}},
  {"ceil",    [](double x) { return std::ceil(x); },          Curve::stairs,   {}},
  {"trunc",   [](double x) { return std::trunc(x); },         Curve::stairs,   {}},
  {"rint",    [](double x) { return std::nearbyint(x); },     Curve::stairs,   {}},
  {"sign",    [](double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }, Curve::stairs, {}},
});
// clang-format on

// Evaluates f at both ends of x's interval, and at its turning point.
template <class F>
Bounded through(const F& f, Curve curve, const Bounded& x, bool is_not_negative) {
  const double value = f(x.value);
  if (x.error == 0) return {value};
  if (std::isinf(x.error) && (!has_overflowed(x) || curve == Curve::wave)) return unbounded(value);
  if (curve == Curve::wave) return bounded(value, std::min(x.error, 2.0), x.typical);
  double low = has_overflowed(x) ? x.value / 2 : x.value - x.error;
  const double high = has_overflowed(x) ? x.value * INFINITY : x.value + x.error;
  if (is_not_negative) low = std::max(low, 0.0);
  const bool spans_zero = low <= 0 && high >= 0;
  if (curve == Curve::pole && spans_zero) return unbounded(value);
  double error = 0;
  for (const double end : {f(low), f(high), curve == Curve::valley && spans_zero ? f(0.0) : value}) {
    if (end == value || (std::isnan(end) && std::isnan(value))) continue;
    if (!std::isfinite(end - value)) return unbounded(value);
    error = std::max(error, std::abs(end - value));
  }
  return bounded(value, error,
                 curve == Curve::stairs || has_overflowed(x) ? error : error * (x.typical / x.error));
}

template <class F>
Tensor function_step(const Tensor& x, F f, Curve curve, const OwnError& own, bool is_not_negative,
                     FunctionOnRuns on_runs = nullptr) {
  Step step = broadcasting_step({rounded(x)}, float_dtype({&x, 1}));
  if (curve == Curve::stairs) {
    step.lowest = f(x->lowest);
    step.highest = f(x->highest);
  } else {
    mark_computed(step);
  }
  step.is_not_negative = is_not_negative;
  const Precision precision = step.precision();
  const double relative = precision.u * own.relative + precision.h * own.inner_roundings;
  const double growing = precision.u * own.growing;
  // Past where it saturates, the error of a function no longer grows with x.
  const FunctionError added{relative,
                            growing,
                            relative + 128 * growing,
                            precision.u * own.absolute + precision.flushed(),
                            x->is_not_negative,
                            curve == Curve::convex};
  // An f64 kernel's bound has no room for the SIMD form's last bits.
  if (precision.u < kF32.unit_roundoff()) on_runs = nullptr;
  // Equal elements must stay equal, whichever rule takes each.
  const auto alike = [=](double argument) {
    double value = argument;
    if (on_runs != nullptr) on_runs(&value, 1);
    return on_runs == nullptr || std::isnan(value) ? f(argument) : value;
  };
  const auto rule = [=](const Bounded& a) {
    const Bounded y = through(alike, curve, a, added.is_from_zero_up);
    if (curve == Curve::stairs || (y.value == 0 && a.error == 0 && (a.value == 0 || std::isinf(a.value))))
      return y;
    const double share = relative + (std::isfinite(a.value) ? growing * std::abs(a.value) : 0);
    return with_error(y,
                      std::min(share, added.most_relative) * (std::abs(y.value) + y.error) + added.absolute);
  };
  if (on_runs == nullptr) return elementwise<1>(std::move(step), rule);
  return elementwise<1>(std::move(step), rule,
                        [=](const BoundedRun* in, int64_t count, const Planes<double>& out) {
                          return function_run(on_runs, in[0], count, added, out);
                        });
}

const Function& function_named(std::string_view name) {
  return *std::ranges::find(kFunctions, name, &Function::name);
}

}  // namespace

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names;
  names.reserve(kFunctions.size());
  for (const Function& function : kFunctions) names.push_back(function.name);
  return names;
}

Tensor apply_function(std::string_view name, const Tensor& x) {
  const Function& f = function_named(name);
  if (f.curve == Curve::stairs && !is_float(x->dtype))
    return name == "sign" ? maximum(minimum(x, constant(int64_t{1}, x)), constant(int64_t{-1}, x)) : x;
  return function_step(x, f.exact, f.curve, f.own, f.is_not_negative, function_on_runs(name));
}

double apply_function(std::string_view name, double x) { return function_named(name).exact(x); }

Tensor power(const Tensor& x, double exponent) {
  constexpr double kMostFactors = 4;
  if (exponent == 0.5) return apply_function("sqrt", x);
  if (exponent == -0.5) return apply_function("rsqrt", x);
  const bool is_whole = exponent == std::trunc(exponent);
  if (is_whole && exponent >= 1 && exponent <= kMostFactors) {
    if (exponent == 1) return x;
    const Tensor square = multiply(x, x);
    return exponent == 2 ? square : multiply(square, exponent == 3 ? x : square);
  }
  if (!is_whole) return power(x, constant(exponent, x));
  const double factors = std::abs(exponent);
  return function_step(
      x, [exponent](double a) { return std::pow(a, exponent); }, exponent < 0 ? Curve::pole : Curve::valley,
      {8 + 2 * factors, 0, 0, factors}, std::fmod(exponent, 2) == 0);
}

Tensor power(const Tensor& x, const Tensor& exponent) {
  Step step = broadcasting_step({rounded(x), rounded(exponent)}, float_dtype(std::array{x, exponent}));
  mark_computed(step);
  step.is_not_negative = x->is_not_negative;
  const Precision precision = step.precision();
  return elementwise<2>(
      std::move(step), [u = precision.u, floor = precision.flushed(), from_zero_up = x->is_not_negative](
                           const Bounded& a, const Bounded& b) {
        const Bounded of_base = through([&](double t) { return std::pow(t, b.value); },
                                        b.value < 0 ? Curve::pole : Curve::valley, a, from_zero_up);
        const Bounded of_exponent =
            through([&](double t) { return std::pow(a.value, t); }, Curve::monotone, b, false);
        const double size = std::abs(of_base.value);
        const double both = of_exponent.error > 0 && size > 0 ? of_base.error * of_exponent.error / size : 0;
        const Bounded y = bounded(of_base.value, of_base.error + of_exponent.error + both,
                                  of_base.typical + of_exponent.typical + both);
        // GPUs take exp2(b * log2(a)).
        const double share = size > 0 ? u * (8 + 6 * std::abs(b.value) + 8 * std::abs(std::log(size))) : 0;
        return with_error(y, share * size + floor);
      });
}

}  // namespace conform::primitive
