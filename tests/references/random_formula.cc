#include "tests/references/random_formula.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace conform {
namespace {

class FormulaMaker {
 public:
  FormulaMaker(uint64_t seed, RandomFormula& formula) : random_(seed), formula_(formula) {}

  void make() {
    formula_.dtype = pick({DType::f16, DType::bf16, DType::f32});
    const int64_t rows = pick({1, 2, 3, 8, 40});
    const int64_t columns =
        rows < 3 && below(8) == 0 ? pick({2048, 4099, 20000}) : pick({1, 2, 5, 16, 33, 64, 130, 300});
    size_t last = input(rows, columns);
    for (size_t count = 1 + below(8); count > 0; --count) last = grow(last);
    if (last + 1 != formula_.steps.size()) step("neg", {last});
  }

 private:
  size_t below(size_t count) { return random_() % count; }
  double uniform() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  double normal() { return std::sqrt(-2 * std::log(1 - uniform())) * std::cos(2 * M_PI * uniform()); }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  [[nodiscard]] Matrix2 extents(size_t of) const {
    return {formula_.steps[of].matrix.rows, formula_.steps[of].matrix.columns};
  }

  size_t push(FormulaStep made) {
    formula_.steps.push_back(std::move(made));
    return formula_.steps.size() - 1;
  }
  size_t constant(double value) { return push({"constant", {}, value}); }

  size_t step(const std::string& op, const std::vector<size_t>& operands, double number = 0) {
    Matrix2 matrix;
    for (const size_t operand : operands)
      matrix = {std::max(matrix.rows, extents(operand).rows),
                std::max(matrix.columns, extents(operand).columns)};
    if (op == "sum" || op == "mean" || op == "max" || op == "var" || op == "logsumexp")
      (number == 0 ? matrix.rows : matrix.columns) = 1;
    if (op == "@") matrix = {extents(operands[0]).rows, extents(operands[1]).columns};
    return push({op, operands, number, matrix});
  }

  // `x` is a normal draw, and `a` and `b` are the line's own.
  double element_of(const std::string& fill, double x, double a, double b) {
    if (fill == "positive") return uniform();
    if (fill == "shifted") return x + 5;
    if (fill == "constant") return a;
    if (fill == "near_constant") return a * (1 + x * 1e-5);
    if (fill == "two_values") return x > 0 ? a : b;
    if (fill == "small") return x * 0.01;
    if (fill == "large") return x * 8;
    if (fill == "heavy") return std::exp(3 * x - 6);
    return fill == "sparse" && below(8) != 0 ? 0 : x;
  }

  std::vector<double> line_of(const std::string& fill, int64_t length, double scale) {
    const double a = normal();
    const double b = normal();
    std::vector<double> values(length);
    for (int64_t i = 0; i < length; ++i) {
      double& x = values[i] = element_of(fill, normal(), a, b);
      if (fill == "halves") x = 2 * i < length ? std::abs(x) : -values[i - (length + 1) / 2];
      if (fill == "alternating") x = i % 2 == 0 ? std::abs(x) : -std::abs(x);
      if (fill == "whole") x = std::round(2 * x) / scale;
    }
    if (fill == "sorted") std::ranges::sort(values);
    return values;
  }

  // Most of the fills are those that break a rule of independent roundings.
  size_t input(int64_t rows, int64_t columns, double scale = 1, bool runs_down = false) {
    const std::string fill =
        pick({"normal", "normal", "normal", "normal", "positive", "shifted", "constant", "near_constant",
              "sorted", "halves", "alternating", "two_values", "whole", "small", "large", "heavy", "sparse"});
    formula_.fills += fill + " ";
    const int64_t length = runs_down ? rows : columns;
    Matrix2 matrix{rows, columns, std::vector<float>(rows * columns)};
    for (int64_t line = 0; line < rows * columns / length; ++line) {
      const std::vector<double> values = line_of(fill, length, scale);
      for (int64_t i = 0; i < length; ++i)
        matrix.values[runs_down ? i * columns + line : line * columns + i] =
            static_cast<float>(format_of(formula_.dtype).round(values[i] * scale));
    }
    return push({"input", {}, 0, std::move(matrix)});
  }

  // An earlier value that broadcasts with x, a new input, or a constant.
  size_t partner(size_t x) {
    const Matrix2 own = extents(x);
    const size_t earlier = below(formula_.steps.size());
    const Matrix2 other = extents(earlier);
    const auto fits = [](int64_t a, int64_t b) { return a == b || b == 1; };
    if (below(2) == 0 && fits(own.rows, other.rows) && fits(own.columns, other.columns)) return earlier;
    if (below(3) == 0) return constant(pick({0.5, 2.0, 0.1, 1.702, -3.0, 1 / std::sqrt(48.0)}));
    return input(below(2) == 0 ? 1 : own.rows, own.columns);
  }

  size_t positive(size_t x) {
    return step("+",
                {below(2) == 0 ? step("abs", {x}) : step("*", {x, x}), constant(pick({1e-6, 1e-2, 1.0}))});
  }

  size_t grow(size_t x) {
    const Matrix2 own = extents(x);
    const double axis = below(5) == 0 ? 0 : 1;
    switch (below(14)) {
      case 0:
      case 1:
      case 2:
        return step(pick({"+", "-", "*", "*", "maximum"}), {x, partner(x)});
      case 3:
        return step("/", {x, positive(below(2) == 0 ? x : input(1, own.columns))});
      case 4:
      case 5:
        return step(pick({"tanh", "sigmoid", "erf", "sin", "cos", "relu", "neg", "softplus", "expm1", "exp"}),
                    {x});
      case 6:
        return step(pick({"sqrt", "rsqrt", "log", "log1p"}), {positive(x)});
      case 7:
        return step(pick({"sum", "mean", "max", "var", "logsumexp"}), {x}, axis);
      case 8:
        return step(pick({"softmax", "softmax", "cumsum", "log_softmax"}), {x}, axis);
      case 9: {
        const size_t centred = below(2) == 0 || own.columns < 3 ? x : step("-", {x, step("mean", {x}, 1)});
        const size_t variance = step("mean", {step("*", {centred, centred})}, 1);
        return step("*", {centred, step("rsqrt", {step("+", {variance, constant(1e-5)})})});
      }
      case 10: {
        const size_t condition = step(">", {x, partner(x)});
        return step("where", {condition, x, partner(x)});
      }
      case 11:
        return below(3) == 0 ? step("cast", {x}) : step("*", {x, step("sigmoid", {x})});
      default: {
        const int64_t columns = own.columns > 300 ? 3 : pick({1, 7, 16, 48});
        return step("@",
                    {x, input(own.columns, columns, 1 / std::sqrt(static_cast<double>(own.columns)), true)});
      }
    }
  }

  std::mt19937_64 random_;
  RandomFormula& formula_;
};

std::string text_of(const FormulaStep& step, DType dtype) {
  const auto name = [&](size_t i) { return fmt::format("t{}", step.operands[i]); };
  const auto axis = static_cast<int>(step.number);
  const std::string& op = step.op;
  if (op == "constant") return fmt::format("{:#}", step.number);
  if (op == "neg") return "-" + name(0);
  if (op == "cast") return fmt::format("cast({}, {})", name(0), name_of(dtype));
  if (op == "where") return fmt::format("where({}, {}, {})", name(0), name(1), name(2));
  if (op == "maximum") return fmt::format("maximum({}, {})", name(0), name(1));
  if (op.size() == 1) return fmt::format("{} {} {}", name(0), op, name(1));
  if (op == "sum" || op == "mean" || op == "max" || op == "var" || op == "logsumexp")
    return fmt::format("{}({}, axis={}, keepdims=True)", op, name(0), axis);
  if (op == "softmax" || op == "log_softmax" || op == "cumsum")
    return fmt::format("{}({}, axis={})", op, name(0), axis);
  return fmt::format("{}({})", op, name(0));
}

}  // namespace

RandomFormula::RandomFormula(uint64_t seed) { FormulaMaker(seed, *this).make(); }

std::string RandomFormula::definition() const {
  std::string inputs;
  std::string lines;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].op == "input") {
      inputs += fmt::format("  t{}: \"{} {}\"\n", i, steps[i].matrix.rows, steps[i].matrix.columns);
    } else {
      lines += fmt::format("  t{} = {}\n", i, text_of(steps[i], dtype));
    }
  }
  return fmt::format("name: random\ninputs:\n{}formula: |\n{}  return t{}\n", inputs, lines,
                     steps.size() - 1);
}

}  // namespace conform
