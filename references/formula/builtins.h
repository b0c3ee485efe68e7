// The functions that a formula may call.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "references/formula/syntax.h"
#include "references/formula/value.h"
#include "references/primitives/reductions.h"

namespace conform::formula {

struct Builtin;

// A call's arguments by the names of the parameters, with defaults filled in.
struct Call {
  const Builtin* builtin;
  std::map<std::string, Value, std::less<>> arguments;
  Tensor partner;  // An input, for the precision of constants.
  Tuple returned;  // As in Evaluation. Empty within an operator that another calls.

  [[nodiscard]] const Value& operator[](std::string_view name) const { return arguments.find(name)->second; }
  // These three read `x` and `axis`.
  [[nodiscard]] const Tensor& x() const { return (*this)["x"].tensor(); }
  [[nodiscard]] size_t axis() const;
  [[nodiscard]] primitive::Axes axes() const;  // All of them for None.
  // If the axis is None, the same call along x's elements in row-major order.
  [[nodiscard]] Call flattened() const;
  [[nodiscard]] Value run() const;
};

struct Builtin {
  Builtin(std::string signature, std::function<Value(const Call&)> run);

  std::string signature;  // "sum(x, axis=None, keepdims=False)"
  std::function<Value(const Call&)> run;
  std::string name;
  std::vector<std::string> parameters;
  std::vector<Expression> defaults;  // Of the last parameters.
};

struct BuiltinTopic {
  std::string_view topic;
  std::vector<Builtin> builtins;
};

const std::vector<BuiltinTopic>& builtin_topics();
// Throws OutsideContract, with the nearest name.
const Builtin& builtin_named(std::string_view name);

// The topics, each in a file of its own.
std::vector<Builtin> elementwise_builtins();
std::vector<Builtin> reducing_builtins();
std::vector<Builtin> product_builtins();
std::vector<Builtin> moving_builtins();
std::vector<Builtin> constant_builtins();

}  // namespace conform::formula
