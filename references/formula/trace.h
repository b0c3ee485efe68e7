// Runs a formula on shapes and attributes, and builds the steps that compute its outputs.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "references/formula/builtins.h"
#include "references/formula/operator.h"
#include "references/formula/value.h"

namespace conform::formula {

using Names = std::map<std::string, Value, std::less<>>;

class Tracer;

// What a formula shares with those that it calls.
struct Trace {
  Tensor partner;  // A tensor, for the precision of constants.
  // Stands in for Tracer::plain on the outermost formula's expressions. May be null.
  std::function<Value(Tracer&, const Expression&)> intercept;
  Tuple returned;  // As in Evaluation.
  int64_t work = 0;
  int depth = 0;
  int64_t steps_before = primitive::steps_made();
};

// Errors that are the definition's fault are FormulaErrors. The others are those of Operator::infer.
class Tracer {
 public:
  Tracer(const Operator& op, Names names, Trace& trace) : op_(op), names_(std::move(names)), trace_(trace) {}

  // The value of `return`.
  Value run();
  Value evaluate(const Expression& expression);
  // Without `intercept`, though its parts have it.
  Value plain(const Expression& expression);
  // The arguments of a call of a builtin.
  Call call_of(const Expression& call);

  [[nodiscard]] const Operator& op() const { return op_; }
  [[nodiscard]] Names& names() { return names_; }

 private:
  Value unplaced(const Expression& expression);
  Tuple items_of(std::span<const Expression> parts);
  Value member(const Expression& expression);
  Value binary(const Expression& expression);
  Value call_operator(const Expression& call);
  void assign(const Expression& target, const Value& value);

  const Operator& op_;
  Names names_;
  Trace& trace_;
};

// Runs `action`, and gives an error in it the expression's place if it has none.
Value at_place(const Operator& op, const Expression& expression, const std::function<Value()>& action);

// inf, pi, f32 and the like.
const Names& predefined_names();
inline constexpr auto kMembers =
    std::to_array<std::string_view>({"shape", "ndim", "size", "dtype", "layout", "T", "mT"});

// Whether the call is ops.NAME(...).
bool calls_operator(const Expression& call);
const Operator& callee_of(const Operator& op, const Expression& call);
// A method is the builtin of that name, with the tensor as its first argument.
const Builtin& builtin_of(const Expression& call);
// Which parameter each argument is for. Throws OutsideContract.
std::vector<size_t> match_arguments(std::string_view signature, const std::vector<std::string>& parameters,
                                    size_t positional, const std::vector<std::string>& keywords);
// Its inputs and then its attributes.
std::vector<std::string> parameters_of(const Operator& op);

}  // namespace conform::formula
