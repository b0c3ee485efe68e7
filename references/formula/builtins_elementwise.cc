#include <cmath>

#include "references/formula/builtins.h"
#include "references/primitives/arithmetic.h"
#include "references/primitives/exponents.h"
#include "references/primitives/functions.h"
#include "references/primitives/moves.h"
#include "references/primitives/rounding.h"

namespace conform::formula {
namespace {

Value larger_of(const Value& a, const Value& b, bool is_largest) {
  if (a.is_number() && b.is_number()) return apply_binary(is_largest ? ">" : "<", b, a).truth() ? b : a;
  const std::vector<Tensor> both = tensors_of({a, b}, (a.is<Tensor>() ? a : b).tensor());
  return is_largest ? primitive::maximum(both[0], both[1]) : primitive::minimum(both[0], both[1]);
}

Value magnitude_of(const Value& x) {
  return x.is_number() ? larger_of(x, apply_unary("-", x), true) : primitive::absolute(x.tensor());
}

Value function_of(std::string_view name, const Value& x) {
  return x.is_number() ? Value(primitive::apply_function(name, x.real()))
                       : primitive::apply_function(name, x.tensor());
}

Value clip(const Call& call) {
  const Value raised = call["min"].is_none() ? call["x"] : larger_of(call["x"], call["min"], true);
  return call["max"].is_none() ? raised : larger_of(raised, call["max"], false);
}

Value choose(const Call& call) {
  const Value& given = call["condition"];
  if (!given.is<Tensor>() && !call["a"].is<Tensor>() && !call["b"].is<Tensor>())
    return given.truth() ? call["a"] : call["b"];
  const Tensor condition = tensors_of({given}, call.partner)[0];
  const std::vector<Tensor> both = tensors_of({call["a"], call["b"]}, call.partner);
  return primitive::where(
      condition->dtype == DType::boolean ? condition : apply_binary("!=", condition, false).tensor(), both[0],
      both[1]);
}

Value split_exponent(const Call& call) {
  if (call["x"].is_number()) {
    int exponent = 0;
    const double fraction = std::frexp(call["x"].real(), &exponent);
    return Tuple{fraction, int64_t{exponent}};
  }
  const Tensor exponent = primitive::exponent_of(call.x());
  return Tuple{primitive::times_power_of_two(call.x(), apply_unary("-", exponent).tensor()), exponent};
}

}  // namespace

std::vector<Builtin> elementwise_builtins() {
  std::vector<Builtin> builtins;
  for (const std::string_view name : primitive::function_names())
    builtins.emplace_back(fmt::format("{}(x)", name),
                          [name](const Call& call) { return function_of(name, call["x"]); });
  builtins.insert(
      builtins.end(),
      {
          {"round(x)", [](const Call& call) { return function_of("rint", call["x"]); }},
          {"abs(x)", [](const Call& call) { return magnitude_of(call["x"]); }},
          {"square(x)", [](const Call& call) { return apply_binary("*", call["x"], call["x"]); }},
          {"reciprocal(x)", [](const Call& call) { return apply_binary("/", 1.0, call["x"]); }},
          {"power(x, y)", [](const Call& call) { return apply_binary("**", call["x"], call["y"]); }},
          {"relu(x)", [](const Call& call) { return larger_of(call["x"], int64_t{0}, true); }},

          {"maximum(a, b)", [](const Call& call) { return larger_of(call["a"], call["b"], true); }},
          {"minimum(a, b)", [](const Call& call) { return larger_of(call["a"], call["b"], false); }},
          {"clip(x, min=None, max=None)", clip},
          {"where(condition, a, b)", choose},
          {"isnan(x)",
           [](const Call& call) { return apply_unary("~", apply_binary(">=", call["x"], -HUGE_VAL)); }},
          {"isinf(x)",
           [](const Call& call) { return apply_binary("==", magnitude_of(call["x"]), HUGE_VAL); }},
          {"isfinite(x)",
           [](const Call& call) { return apply_binary("<", magnitude_of(call["x"]), HUGE_VAL); }},
          {"frexp(x)", split_exponent},
          {"ldexp(x, exponent)",
           [](const Call& call) {
             return primitive::times_power_of_two(
                 call.x(), call["exponent"].tensor_beside(primitive::filled({}, 0, DType::s32, call.x())));
           }},
          {"cast(x, dtype, saturate=False)",
           [](const Call& call) {
             return primitive::cast(tensors_of({call["x"]}, call.partner)[0], call["dtype"].dtype(),
                                    call["saturate"].truth());
           }},
      });
  return builtins;
}

}  // namespace conform::formula
