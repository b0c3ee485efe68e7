#pragma once

#include "device_impls/audit/core/family.h"

namespace conform::audit::elementwise {

// add, mul, div and where.
struct Elementwise : Problem {
  std::string_view op;
  Tensor condition;  // These three are not yet broadcast.
  Tensor a;
  Tensor b;
};

inline float arithmetic(const Elementwise& p, float a, float b) {
  if (p.op == "div") return a / b;
  return p.op == "add" ? a + b : a * b;
}

struct Steps {
  void (*adjust)(Elementwise&) = kAsGiven;
  float (*apply)(const Elementwise&, float a, float b) = arithmetic;
  uint32_t (*select)(DType, bool, uint32_t a, uint32_t b) = [](DType, bool takes_a, uint32_t a, uint32_t b) {
    return takes_a ? a : b;
  };
  uint32_t (*round)(DType, float) = encode;
  void (*write)(const Elementwise&, Bits&) = kStoreAll;
};

inline Elementwise read(Call& call) {
  const size_t count = call.inputs.size();
  Elementwise p{{}, call.op(), call.input(0), call.input(count - 2), call.input(count - 1)};
  call.reject_if(p.op == "where" && p.condition.dtype != DType::boolean, "a_condition_that_is_not_bool");
  Shape shape;
  for (const Tensor* operand : {&p.condition, &p.a, &p.b}) {
    const std::optional<Shape> common = common_shape(shape, operand->shape);
    call.reject_if(!common, "shapes_that_do_not_broadcast");
    shape = common.value_or(shape);
  }
  p.outputs = {describe(p.a.dtype, shape)};
  return p;
}

inline void compute(const Elementwise& p, const Steps& steps) {
  const Shape& shape = p.output().shape;
  Bits y = load_bits(expanded(p.a, shape));
  const Bits b = load_bits(expanded(p.b, shape));
  const DType dtype = p.dtype();
  if (p.op == "where") {
    const Bits condition = load_bits(expanded(p.condition, shape));
    for (size_t i = 0; i < y.size(); ++i) y[i] = steps.select(dtype, condition[i] != 0, y[i], b[i]);
  } else {
    for (size_t i = 0; i < y.size(); ++i)
      y[i] = steps.round(dtype, steps.apply(p, decode(dtype, y[i]), decode(dtype, b[i])));
  }
  steps.write(p, y);
}

}  // namespace conform::audit::elementwise
