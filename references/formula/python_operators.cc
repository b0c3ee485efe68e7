// Python's operators, on numbers, tuples and tensors.
#include <cmath>

#include "references/formula/value.h"
#include "references/primitives/arithmetic.h"
#include "references/primitives/functions.h"
#include "references/primitives/matmul.h"
#include "references/primitives/rounding.h"

namespace conform::formula {
namespace {

bool is_comparison(std::string_view symbol) {
  return symbol == "<" || symbol == "<=" || symbol == ">" || symbol == ">=" || symbol == "==" ||
         symbol == "!=";
}

bool are_equal(const Value& a, const Value& b) {
  if (a.is_whole_number() && b.is_whole_number()) return a.integer() == b.integer();
  if (a.is_number() && b.is_number()) return a.real() == b.real();
  if (a.is_tuple() && b.is_tuple()) return std::ranges::equal(a.tuple(), b.tuple(), are_equal);
  if (a.is<std::string>() && b.is<std::string>()) return a.text() == b.text();
  return a.is<Tensor>() && b.is<Tensor>() ? a.tensor() == b.tensor() : a.is_none() && b.is_none();
}

// Whole numbers stay whole, and wrap. Precondition: exponent >= 0.
Tensor whole_power(Tensor base, int64_t exponent) {
  Tensor result = primitive::filled(base->shape, 1, primitive::arithmetic_dtype({&base, 1}), base);
  for (; exponent > 0; exponent /= 2, base = primitive::multiply(base, base)) {
    if (exponent % 2 == 1) result = primitive::multiply(result, base);
  }
  return result;
}

Tensor on_tensors(std::string_view symbol, const Value& left, const Value& right) {
  const std::vector<Tensor> both = tensors_of({left, right}, nullptr);
  const Tensor& a = both[0];
  const Tensor& b = both[1];
  if (symbol == "+") return primitive::add(a, b);
  if (symbol == "-") return primitive::subtract(a, b);
  if (symbol == "*") return primitive::multiply(a, b);
  if (symbol == "/") return primitive::divide(a, b);
  if (symbol == "@") return primitive::matmul(a, b);
  if (symbol == "**" && !is_float(a->dtype)) {
    if (right.is_whole_number() && right.integer() >= 0) return whole_power(a, right.integer());
    return primitive::power(a, b);
  }
  if (symbol == "**") return right.is_number() ? primitive::power(a, right.real()) : primitive::power(a, b);
  return is_comparison(symbol) ? primitive::compare(symbol, a, b)
                               : primitive::whole_number_operation(symbol, a, b);
}

template <class T>
bool is_ordered(std::string_view symbol, T a, T b) {
  return (symbol[0] == '<' ? a < b : a > b) || (symbol.ends_with('=') && a == b);
}

Value on_whole_numbers(std::string_view symbol, int64_t a, int64_t b) {
  if (is_comparison(symbol)) return is_ordered(symbol, a, b);
  if (symbol == "+") return checked_add(a, b);
  if (symbol == "-") return checked_add(a, checked_multiply(b, -1));
  if (symbol == "*") return checked_multiply(a, b);
  if (symbol == "**" || symbol == "<<") {
    require(b >= 0, "{} {} {} has a negative count", a, symbol, b);
    int64_t result = symbol == "<<" ? a : 1;
    // Only 0, 1 and -1 get past 64 factors without overflowing.
    for (int64_t i = 0; i < std::min(b, 64 + b % 2); ++i)
      result = checked_multiply(result, symbol == "<<" ? 2 : a);
    return result;
  }
  require(b != 0 || (symbol != "//" && symbol != "%"), "{} {} 0 divides by zero", a, symbol);
  return primitive::whole_number_operation(symbol, a, b);
}

Value on_reals(std::string_view symbol, double a, double b) {
  if (is_comparison(symbol)) return is_ordered(symbol, a, b);
  if (symbol == "+") return a + b;
  if (symbol == "-") return a - b;
  if (symbol == "*") return a * b;
  if (symbol == "/") return a / b;
  if (symbol == "**") return std::pow(a, b);
  require<OutsideContract>(symbol == "//" || symbol == "%", "{} takes whole numbers, not {} and {}", symbol,
                           a, b);
  return symbol == "//" ? std::floor(a / b) : a - std::floor(a / b) * b;
}

Value repeated(const Value& items, int64_t times) {
  Tuple result;
  require<TooLarge>(checked_multiply(items.weight - 1, times) <= kLongestTuple,
                    "a tuple is past the limit of {} items", kLongestTuple);
  for (int64_t i = 0; i < times && !items.tuple().empty(); ++i)
    result.insert(result.end(), items.tuple().begin(), items.tuple().end());
  return result;
}

}  // namespace

Value apply_unary(std::string_view symbol, const Value& x) {
  if (symbol == "not") return !x.truth();
  if (symbol == "~") {
    const bool is_bool = x.is<bool>() || (x.is<Tensor>() && x.tensor()->dtype == DType::boolean);
    return is_bool ? apply_binary("==", x, false) : apply_binary("^", x, int64_t{-1});
  }
  if (x.is<Tensor>()) return symbol == "-" ? primitive::negative(x.tensor()) : x;
  const int64_t sign = symbol == "-" ? -1 : 1;
  return x.is_whole_number() ? Value(checked_multiply(x.integer(), sign))
                             : Value(x.real() * static_cast<double>(sign));
}

Value apply_binary(std::string_view symbol, const Value& a, const Value& b) {
  if (symbol == "is") return are_equal(a, b);
  if (symbol == "in")
    return std::ranges::any_of(b.tuple(), [&](const Value& item) { return are_equal(a, item); });
  if (a.is<Tensor>() || b.is<Tensor>()) return on_tensors(symbol, a, b);
  if (symbol == "==" || symbol == "!=") return are_equal(a, b) == (symbol == "==");
  if (a.is_tuple() && b.is_tuple() && symbol == "+") {
    Tuple both = a.tuple();
    both.insert(both.end(), b.tuple().begin(), b.tuple().end());
    return both;
  }
  if (a.is_tuple() != b.is_tuple() && symbol == "*")
    return a.is_tuple() ? repeated(a, b.integer()) : repeated(b, a.integer());
  require<OutsideContract>(a.is_number() && b.is_number() && symbol != "@", "{} does not take {} and {}",
                           symbol, a.show(), b.show());
  if (a.is<bool>() && b.is<bool>() && (symbol == "&" || symbol == "|" || symbol == "^"))
    return on_whole_numbers(symbol, a.integer(), b.integer()).truth();
  const bool stays_whole =
      a.is_whole_number() && b.is_whole_number() && symbol != "/" && (symbol != "**" || b.integer() >= 0);
  return stays_whole ? on_whole_numbers(symbol, a.integer(), b.integer())
                     : on_reals(symbol, a.real(), b.real());
}

}  // namespace conform::formula
