// What an expression of a formula comes to. All but a tensor are known from the shapes and attributes.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "references/formula/operator.h"
#include "references/primitives/step.h"

namespace conform::formula {

using primitive::Tensor;

struct Value;
using Tuple = std::vector<Value>;
struct Ellipsis {};
struct Slice {
  std::optional<int64_t> start;
  std::optional<int64_t> stop;
  int64_t step = 1;
};

inline constexpr int64_t kLongestTuple = 65536;

// The conversions throw OutsideContract, which the caller gives a place.
struct Value {
  Value() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Value(bool value) : held(value) {}
  Value(int64_t value) : held(value) {}
  Value(double value) : held(value) {}
  Value(std::string value);
  Value(Tensor value) : held(std::move(value)) {}
  Value(Slice value) : held(value) {}
  Value(Ellipsis value) : held(value) {}
  Value(Tuple items);
  Value(const Shape& shape);
  // NOLINTEND(google-explicit-constructor)
  explicit Value(const AttrValue& value);

  template <class T>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<T>(held);
  }
  [[nodiscard]] bool is_none() const { return is<std::monostate>(); }
  [[nodiscard]] bool is_tuple() const { return is<std::shared_ptr<const Tuple>>(); }
  [[nodiscard]] bool is_whole_number() const { return is<int64_t>() || is<bool>(); }
  [[nodiscard]] bool is_number() const { return is_whole_number() || is<double>(); }

  [[nodiscard]] bool truth() const;
  [[nodiscard]] int64_t integer() const;
  [[nodiscard]] double real() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] const Tuple& tuple() const;
  // Of a tuple of whole numbers, or of one.
  [[nodiscard]] Shape integers() const;
  [[nodiscard]] const Tensor& tensor() const;
  // Takes a number too, as a constant beside `partner`.
  [[nodiscard]] Tensor tensor_beside(const Tensor& partner) const;
  [[nodiscard]] AttrValue attribute() const;

  // As a message shows it: "[2, 3]", "f16", "a tensor f16 [2, 3]".
  [[nodiscard]] std::string show() const;

  std::variant<std::monostate, bool, int64_t, double, std::string, std::shared_ptr<const Tuple>, Tensor,
               Slice, Ellipsis>
      held;
  int64_t weight = 1;  // Counts the items of its tuples too, at any depth, and a long string as several.
  int depth = 0;

 private:
  [[noreturn]] void fail(std::string_view wanted) const;
};

// Numbers become constants beside the widest tensor among them, or failing that beside `otherwise`.
std::vector<Tensor> tensors_of(const Tuple& values, const Tensor& otherwise);

// Python's operators, but for `and` and `or`.
Value apply_unary(std::string_view symbol, const Value& x);
Value apply_binary(std::string_view symbol, const Value& a, const Value& b);

// x[items], by NumPy's rules.
Value subscript(const Value& x, const Tuple& items);
// x after x[items] = value
Tensor with_items_set(const Tensor& x, const Tuple& items, const Value& value);

}  // namespace conform::formula
