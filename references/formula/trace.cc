#include "references/formula/trace.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "references/formula/signature.h"
#include "references/primitives/moves.h"
#include "references/tensor/suggest.h"

namespace conform::formula {
namespace {

using Kind = Expression::Kind;

// Both count over all the formulas that one problem runs. Work is expressions and the items of their tuples.
constexpr int64_t kMostWork = int64_t{1} << 21;
constexpr int64_t kMostSteps = int64_t{1} << 17;
constexpr int64_t kWorkOfParameter = 32;  // Of an operator that is called.
constexpr int kDeepestCall = 16;

// It has its place already.
template <class Error>
struct Placed : Error {
  using Error::Error;
};

// A user's own formula may be what is wrong, so the message says where it failed.
template <class Error>
[[noreturn]] void rethrow_at(const Operator& op, const Expression& expression, const Error& error) {
  if (op.is_stock) throw Placed<Error>(error.what());
  throw Placed<Error>(fmt::format("{}, in `{}` at {}:{}:{}", error.what(), expression.source, op.file,
                                  expression.place.line, expression.place.column));
}

}  // namespace

Value at_place(const Operator& op, const Expression& expression, const std::function<Value()>& action) {
  try {
    return action();
  } catch (const FormulaError&) {
    throw;
  } catch (const BrokenAssumption&) {
    throw;
  } catch (const Placed<InvalidProblem>&) {
    throw;
  } catch (const Placed<TooLarge>&) {
    throw;
  } catch (const OutsideContract& error) {
    throw FormulaError(op.file, expression.place, error.what());
  } catch (const InvalidProblem& error) {
    rethrow_at(op, expression, error);
  } catch (const TooLarge& error) {
    rethrow_at(op, expression, error);
  }
}

const Names& predefined_names() {
  static const Names kNames = [] {
    Names names = {{"inf", HUGE_VAL}, {"nan", std::nan("")}, {"pi", std::numbers::pi}};
    for (const DType dtype : kCaseDTypes) names[std::string(name_of(dtype))] = std::string(name_of(dtype));
    return names;
  }();
  return kNames;
}

bool calls_operator(const Expression& call) {
  const Expression& callee = call.parts[0];
  return callee.kind == Kind::member && callee.parts[0].kind == Kind::name && callee.parts[0].text == "ops";
}

const Operator& callee_of(const Operator& op, const Expression& call) {
  return **std::ranges::find(op.callees, call.parts[0].text, &Operator::name);
}

const Builtin& builtin_of(const Expression& call) {
  const Expression& callee = call.parts[0];
  require<OutsideContract>(callee.kind == Kind::name || callee.kind == Kind::member,
                           "only a function's name can be called");
  return builtin_named(callee.text == "astype" ? "cast" : callee.text);
}

std::vector<size_t> match_arguments(std::string_view signature, const std::vector<std::string>& parameters,
                                    size_t positional, const std::vector<std::string>& keywords) {
  require<OutsideContract>(positional <= parameters.size(), "{} arguments are too many for {}", positional,
                           signature);
  std::vector<size_t> matched(positional);
  std::iota(matched.begin(), matched.end(), 0);
  for (const std::string& keyword : keywords) {
    const auto index = static_cast<size_t>(std::ranges::find(parameters, keyword) - parameters.begin());
    require<OutsideContract>(
        index < parameters.size() || keyword != "dim" || std::ranges::count(parameters, "axis") == 0,
        "unknown keyword 'dim'; did you mean 'axis', as in NumPy?");
    if (index == parameters.size())
      throw OutsideContract(unknown_name("keyword", keyword, {parameters.begin(), parameters.end()}));
    require<OutsideContract>(std::ranges::count(matched, index) == 0, "'{}' is given twice to {}", keyword,
                             signature);
    matched.push_back(index);
  }
  return matched;
}

std::vector<std::string> parameters_of(const Operator& op) {
  std::vector<std::string> parameters;
  parameters.reserve(op.inputs.size() + op.attrs.size());
  for (const InputSpec& input : op.inputs) parameters.push_back(input.name);
  for (const AttrSpec& attr : op.attrs) parameters.push_back(attr.name);
  return parameters;
}

Value Tracer::run() {
  for (const Statement& statement : op_.formula) {
    Value value = evaluate(statement.value);
    if (!statement.target) return value;
    const Expression& target = *statement.target;
    at_place(op_, target, [&] {
      assign(target, value);
      return Value();
    });
  }
  return {};
}

void Tracer::assign(const Expression& target, const Value& value) {
  if (target.kind == Kind::name) {
    names_[target.text] = value;
  } else if (target.kind == Kind::subscript) {
    const Tensor whole = plain(target.parts[0]).tensor();
    names_[target.parts[0].text] = with_items_set(whole, items_of(std::span(target.parts).subspan(1)), value);
  } else {
    require(value.tuple().size() == target.parts.size(), "{} does not unpack into {} names", value.show(),
            target.parts.size());
    for (size_t i = 0; i < target.parts.size(); ++i) assign(target.parts[i], value.tuple()[i]);
  }
}

Value Tracer::evaluate(const Expression& expression) {
  if (!trace_.intercept || trace_.depth > 0) return plain(expression);
  return at_place(op_, expression, [&] { return trace_.intercept(*this, expression); });
}

Value Tracer::plain(const Expression& expression) {
  return at_place(op_, expression, [&] {
    Value value = unplaced(expression);
    trace_.work += value.weight;
    require<TooLarge>(trace_.work <= kMostWork, "the formula is past the limit of {} values", kMostWork);
    require<TooLarge>(primitive::steps_made() - trace_.steps_before <= kMostSteps,
                      "the formula is past the limit of {} steps", kMostSteps);
    return value;
  });
}

Tuple Tracer::items_of(std::span<const Expression> parts) {
  Tuple items;
  for (const Expression& part : parts) {
    const Value value = evaluate(part);
    if (part.kind == Kind::starred) {
      items.insert(items.end(), value.tuple().begin(), value.tuple().end());
    } else {
      items.push_back(value);
    }
  }
  return items;
}

Value Tracer::unplaced(const Expression& expression) {
  const std::vector<Expression>& parts = expression.parts;
  switch (expression.kind) {
    case Kind::constant:
      return Value(expression.value);
    case Kind::ellipsis:
      return Ellipsis();
    case Kind::name: {
      if (const auto found = names_.find(expression.text); found != names_.end()) return found->second;
      const auto found = predefined_names().find(expression.text);
      require<OutsideContract>(found != predefined_names().end(), "'{}' has no value here", expression.text);
      return found->second;
    }
    case Kind::member:
      return member(expression);
    case Kind::call:
      return calls_operator(expression) ? call_operator(expression) : call_of(expression).run();
    case Kind::tuple:
      return items_of(parts);
    case Kind::starred:
      return evaluate(parts[0]);
    case Kind::subscript: {
      const Value whole = evaluate(parts[0]);
      return subscript(whole, items_of(std::span(parts).subspan(1)));
    }
    case Kind::slice: {
      const Tuple ends = items_of(parts);
      const auto end = [&](size_t i) {
        return ends[i].is_none() ? std::nullopt : std::optional(ends[i].integer());
      };
      return Slice{end(0), end(1), end(2).value_or(1)};
    }
    case Kind::unary:
      return apply_unary(expression.text, evaluate(parts[0]));
    case Kind::binary:
      return binary(expression);
    case Kind::conditional:
      return evaluate(parts[evaluate(parts[1]).truth() ? 0 : 2]);
  }
  return {};
}

Value Tracer::binary(const Expression& expression) {
  Value left = evaluate(expression.parts[0]);
  if (expression.text == "and" || expression.text == "or")
    return left.truth() == (expression.text == "or") ? left : evaluate(expression.parts[1]);
  return apply_binary(expression.text, left, evaluate(expression.parts[1]));
}

Value Tracer::member(const Expression& expression) {
  const Tensor x = evaluate(expression.parts[0]).tensor();
  const std::string& name = expression.text;
  if (name == "shape") return x->shape;
  if (name == "ndim") return std::ssize(x->shape);
  if (name == "size") return x->count();
  if (name == "dtype") return std::string(name_of(x->dtype));
  if (name == "layout") return std::string(name_of(x->memory ? x->memory->desc.layout : Layout::row));
  if (name == "mT") return primitive::move_axis(x, -1, -2);
  return Call{&builtin_named("transpose"), {{"x", x}, {"axes", Value()}}}.run();
}

Call Tracer::call_of(const Expression& call) {
  const Builtin& builtin = builtin_of(call);
  const Expression& callee = call.parts[0];
  const bool is_method = callee.kind == Kind::member;
  Tuple values = is_method ? Tuple{evaluate(callee.parts[0])} : Tuple();
  std::ranges::move(items_of(std::span(call.parts).subspan(1)), std::back_inserter(values));
  if (is_method && values.size() > 2 && call.keywords.empty() &&
      (builtin.name == "reshape" || builtin.name == "transpose"))
    values = {values[0], Tuple(values.begin() + 1, values.end())};
  if (values.size() > 1 && values[0].is_number() && call.keywords.empty() &&
      (builtin.name == "max" || builtin.name == "min"))
    values = {Value(values)};

  Call bound{&builtin, {}, trace_.partner, trace_.depth == 0 ? trace_.returned : Tuple()};
  const std::vector<size_t> matched = match_arguments(builtin.signature, builtin.parameters,
                                                      values.size() - call.keywords.size(), call.keywords);
  for (size_t i = 0; i < values.size(); ++i) bound.arguments[builtin.parameters[matched[i]]] = values[i];
  const size_t required = builtin.parameters.size() - builtin.defaults.size();
  for (size_t i = 0; i < builtin.parameters.size(); ++i) {
    const std::string& parameter = builtin.parameters[i];
    if (bound.arguments.contains(parameter)) continue;
    require<OutsideContract>(i >= required, "{} needs '{}'", builtin.signature, parameter);
    bound.arguments[parameter] = plain(builtin.defaults[i - required]);
  }
  return bound;
}

Value Tracer::call_operator(const Expression& call) {
  const Operator& callee = callee_of(op_, call);
  const Tuple values = items_of(std::span(call.parts).subspan(1));
  const std::vector<std::string> parameters = parameters_of(callee);
  const std::vector<size_t> matched =
      match_arguments(signature_of(callee), parameters, values.size() - call.keywords.size(), call.keywords);
  Names names;
  for (size_t i = 0; i < values.size(); ++i) names[parameters[matched[i]]] = values[i];
  for (const InputSpec& input : callee.inputs) {
    const Value& given = names[input.name];
    require<OutsideContract>(input.arity == Arity::list
                                 ? given.is_tuple()
                                 : given.is<Tensor>() || (given.is_none() && input.arity == Arity::optional),
                             "{} takes {} as '{}', not {}", signature_of(callee),
                             input.arity == Arity::list ? "a tuple of tensors" : "a tensor", input.name,
                             given.show());
  }
  for (const AttrSpec& attr : callee.attrs) {
    require<OutsideContract>(!attr.required || names.contains(attr.name), "{} needs '{}'",
                             signature_of(callee), attr.name);
    const Value& given = names.try_emplace(attr.name, attr.default_value).first->second;
    if (attr.type == AttrType::word && !attr.words.empty() && !given.is_none() &&
        std::ranges::count(attr.words, given.text()) == 0)
      throw OutsideContract(unknown_name(attr.name, given.text(), {attr.words.begin(), attr.words.end()}));
  }
  require<TooLarge>(trace_.depth < kDeepestCall, "operators call each other past the limit of {} deep",
                    kDeepestCall);
  trace_.work += kWorkOfParameter * (1 + std::ssize(parameters));
  ++trace_.depth;
  Value result = Tracer(callee, bind_signature(callee, std::move(names), trace_), trace_).run();
  --trace_.depth;
  return result;
}

}  // namespace conform::formula
