#include <cmath>

#include "references/formula/builtins.h"
#include "references/primitives/indexing.h"
#include "references/primitives/moves.h"
#include "references/primitives/rounding.h"

namespace conform::formula {
namespace {

struct Counted {
  int64_t first;
  int64_t count;
  int64_t step;
};

Counted counted_by(const Call& call) {
  const bool has_start = !call["stop"].is_none();
  const int64_t first = has_start ? call["start"].integer() : 0;
  const int64_t step = call["step"].integer();
  require(step != 0, "a range cannot have the step 0");
  const int64_t sign = step > 0 ? 1 : -1;
  const int64_t distance =
      checked_add(call[has_start ? "stop" : "start"].integer(), checked_multiply(first, -1));
  return {first,
          ceil_div(std::max<int64_t>(checked_multiply(distance, sign), 0), checked_multiply(step, sign)),
          step};
}

Value arange(const Call& call) {
  const auto [first, count, step] = counted_by(call);
  return primitive::arange(first, count, step, call.partner);
}

Value range(const Call& call) {
  const auto [first, count, step] = counted_by(call);
  require<TooLarge>(count < kLongestTuple, "{} items are past the limit of {}", count + 1, kLongestTuple);
  Shape items;
  for (int64_t i = 0; i < count; ++i) items.push_back(first + i * step);
  return items;
}

Tensor full(const Call& call, const Shape& shape, const Value& value, const Value& dtype) {
  Tensor scalar = tensors_of({value}, call.partner)[0];
  if (!dtype.is_none()) scalar = primitive::cast(scalar, dtype.dtype());
  return primitive::broadcast(scalar, shape);
}

Builtin constant_like(std::string_view name, int64_t value) {
  return {fmt::format("{}(x)", name), [value](const Call& call) {
            return primitive::filled(call.x()->shape, static_cast<Number>(value), call.x()->dtype, call.x());
          }};
}

// Of a list of inputs, it gives a tuple.
Builtin of_each_tensor(std::string_view name, Value (*property)(const Tensor&)) {
  return {fmt::format("{}(x)", name), [property](const Call& call) -> Value {
            if (!call["x"].is_tuple()) return property(call.x());
            Tuple each;
            for (const Value& item : call["x"].tuple()) each.push_back(property(item.tensor()));
            return each;
          }};
}

Value length(const Call& call) {
  return call["x"].is_tuple() ? std::ssize(call["x"].tuple())
                              : call.x()->shape[resolve_axis(0, call.x()->rank())];
}

Value whole_part(const Call& call) {
  if (call["x"].is_whole_number()) return call["x"].integer();
  require(std::abs(call["x"].real()) < 0x1p63, "{} is no whole number of 64 bits", call["x"].real());
  return static_cast<int64_t>(call["x"].real());
}

Value broadcast_shape(const Call& call) {
  const std::optional<Shape> both = broadcast_shapes(call["a"].integers(), call["b"].integers());
  return both ? Value(*both) : Value();
}

Value returned(const Call& call) {
  const int64_t output = call["output"].integer();
  const Value& otherwise = call["otherwise"];
  if (call.returned.empty()) return otherwise;
  require<OutsideContract>(output >= 0 && output < std::ssize(call.returned), "there is no output {}",
                           output);
  const Value& own = call.returned[static_cast<size_t>(output)];
  if (own.is_none() || !otherwise.is<Tensor>()) return own.is_none() ? otherwise : own;
  require<OutsideContract>(own.tensor()->dtype == otherwise.tensor()->dtype, "output {} is {}, not {}",
                           output, name_of(own.tensor()->dtype), name_of(otherwise.tensor()->dtype));
  return primitive::reshape(own.tensor(), otherwise.tensor()->shape);
}

Builtin end_of_range(std::string_view name, Number (*end)(DType)) {
  return {fmt::format("{}(dtype)", name), [end](const Call& call) {
            const DType dtype = call["dtype"].dtype();
            return is_float(dtype) ? Value(static_cast<double>(end(dtype)))
                                   : Value(static_cast<int64_t>(end(dtype)));
          }};
}

}  // namespace

std::vector<Builtin> constant_builtins() {
  return {
      {"arange(start, stop=None, step=1)", arange},
      {"full(shape, fill_value, dtype=None)",
       [](const Call& call) {
         return full(call, call["shape"].integers(), call["fill_value"], call["dtype"]);
       }},
      {"zeros(shape, dtype=None)",
       [](const Call& call) { return full(call, call["shape"].integers(), 0.0, call["dtype"]); }},
      {"ones(shape, dtype=None)",
       [](const Call& call) { return full(call, call["shape"].integers(), 1.0, call["dtype"]); }},
      constant_like("zeros_like", 0),
      constant_like("ones_like", 1),
      of_each_tensor("shape", [](const Tensor& x) { return Value(x->shape); }),
      of_each_tensor("ndim", [](const Tensor& x) { return Value(std::ssize(x->shape)); }),
      {"broadcast_shapes(a, b)", broadcast_shape},
      {"fits(a, b)",
       [](const Call& call) {
         return std::ranges::equal(call["a"].integers(), call["b"].integers(), std::less_equal());
       }},
      {"len(x)", length},
      {"range(start, stop=None, step=1)", range},
      {"int(x)", whole_part},
      {"float(x)", [](const Call& call) { return call["x"].real(); }},
      {"returned(output, otherwise=None)", returned},
      end_of_range("lowest", lowest_number),
      end_of_range("highest", highest_number),
  };
}

}  // namespace conform::formula
