#include "tests/references/float_kernel.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <numeric>
#include <span>

namespace conform {
namespace {

using Line = std::vector<float>;

float sum_in_order(std::span<const float> terms, SumOrder order) {
  if (order == SumOrder::backward) return std::accumulate(terms.rbegin(), terms.rend(), 0.0F);
  if (order == SumOrder::serial || terms.size() < 3) return std::accumulate(terms.begin(), terms.end(), 0.0F);
  if (order == SumOrder::pairwise)
    return sum_in_order(terms.first(terms.size() / 2), order) +
           sum_in_order(terms.subspan(terms.size() / 2), order);
  Line parts(order == SumOrder::lanes ? 4 : terms.size() / 32 + 1);
  for (size_t i = 0; i < terms.size(); ++i) parts[order == SumOrder::lanes ? i % 4 : i / 32] += terms[i];
  return sum_in_order(parts, SumOrder::serial);
}

// Eight products at a time are added exactly, and the sum is cut toward zero.
float truncating_sum(std::span<const float> terms) {
  float sum = 0;
  for (size_t i = 0; i < terms.size(); i += 8) {
    const std::span some = terms.subspan(i, std::min<size_t>(8, terms.size() - i));
    const double exact = std::accumulate(some.begin(), some.end(), static_cast<double>(sum));
    sum = static_cast<float>(exact);
    if (std::abs(sum) > std::abs(exact) && std::isfinite(sum)) sum = std::nextafter(sum, 0.0F);
  }
  return sum;
}

class FloatKernel {
 public:
  FloatKernel(const RandomFormula& formula, const KernelStyle& style) : formula_(formula), style_(style) {}

  Matrix2 run() {
    for (const FormulaStep& step : formula_.steps) {
      rounds_ = style_.rounding == StepRounding::always ||
                (style_.rounding == StepRounding::sometimes && random_() % 2 == 0);
      Matrix2 result = compute(step);
      const bool is_last = &step == &formula_.steps.back();
      for (float& value : result.values) value = is_last || step.op == "input" ? value : narrow(value);
      values_.push_back(std::move(result));
    }
    return values_.back();
  }

 private:
  [[nodiscard]] float narrow(float value) const {
    // What would underflow the dtype stays in f32.
    if (!rounds_ || !std::isnormal(value) || std::ilogb(value) < format_of(formula_.dtype).min_exponent)
      return value;
    const int shift = format_of(formula_.dtype).digits - 1 - std::ilogb(value);
    return static_cast<float>(
        std::ldexp(std::nearbyint(std::ldexp(static_cast<double>(value), shift)), -shift));
  }
  [[nodiscard]] float exp(float x) const {
    return style_.is_fast ? std::exp2(x * std::numbers::log2e_v<float>) : std::exp(x);
  }
  [[nodiscard]] float divide(float a, float b) const { return style_.is_fast ? a * (1 / b) : a / b; }
  [[nodiscard]] float sum(const Line& terms) const { return sum_in_order(terms, style_.order); }

  [[nodiscard]] float element(const std::string& op, float a, float b, float c) const {
    switch (op.size() == 1 ? op[0] : ' ') {
      case '+':
        return a + b;
      case '-':
        return a - b;
      case '*':
        return a * b;
      case '/':
        return divide(a, b);
      case '>':
        return a > b ? 1 : 0;
      default:
        break;
    }
    if (op == "where") return a != 0 ? b : c;
    if (op == "maximum") return a > b || std::isnan(a) ? a : b;
    if (op == "exp") return exp(a);
    if (op == "sigmoid") return divide(1, narrow(1 + narrow(exp(-a))));
    if (op == "rsqrt") return divide(1, narrow(std::sqrt(a)));
    if (op == "cast")
      return rounds_ || std::abs(a) > 6e4 ? static_cast<float>(format_of(formula_.dtype).round(a)) : a;
    if (op == "softplus") return a > 20 ? a : std::log1p(exp(a));
    static const std::map<std::string, float (*)(float)> kOthers = {
        {"tanh", tanhf},
        {"erf", erff},
        {"sin", sinf},
        {"cos", cosf},
        {"sqrt", sqrtf},
        {"log", logf},
        {"log1p", log1pf},
        {"expm1", expm1f},
        {"abs", fabsf},
        {"neg", [](float x) { return -x; }},
        {"relu", [](float x) { return x < 0 ? 0 : x; }}};
    return kOthers.at(op)(a);
  }

  [[nodiscard]] Line along(const std::string& op, Line line) const {
    const auto n = static_cast<float>(line.size());
    if (op == "sum") return {sum(line)};
    if (op == "mean") return {divide(sum(line), n)};
    if (op == "var") {
      const float mean = narrow(divide(sum(line), n));
      for (float& x : line) x = narrow(narrow(x - mean) * narrow(x - mean));
      return {divide(sum(line), n)};
    }
    if (op == "cumsum") {
      // Hillis and Steele's scan, or a serial one.
      for (size_t gap = 1; style_.order == SumOrder::pairwise && gap < line.size(); gap *= 2) {
        for (size_t i = line.size(); i-- > gap;) line[i] += line[i - gap];
      }
      if (style_.order != SumOrder::pairwise) std::partial_sum(line.begin(), line.end(), line.begin());
      return line;
    }
    const float top = std::accumulate(line.begin(), line.end(), -INFINITY,
                                      [](float a, float b) { return a > b || std::isnan(a) ? a : b; });
    if (op == "max") return {top};
    const float shift = std::isfinite(top) || op == "softmax" ? top : 0;
    Line weights = line;
    for (float& x : weights) x = narrow(exp(narrow(x - shift)));
    const float total = sum(weights);
    if (op == "logsumexp") return {shift + narrow(std::log(narrow(total)))};
    for (size_t i = 0; i < line.size(); ++i)
      line[i] =
          op == "softmax" ? divide(weights[i], total) : narrow(line[i] - shift) - narrow(std::log(total));
    return line;
  }

  [[nodiscard]] Matrix2 product(const Matrix2& a, const Matrix2& b) const {
    Matrix2 result{a.rows, b.columns};
    Line terms(a.columns);
    for (int64_t i = 0; i < a.rows * b.columns; ++i) {
      for (int64_t k = 0; k < a.columns; ++k) terms[k] = a.at(i / b.columns, k) * b.at(k, i % b.columns);
      result.values.push_back(style_.is_fast && formula_.dtype != DType::f32 ? truncating_sum(terms)
                                                                             : sum(terms));
    }
    return result;
  }

  [[nodiscard]] Matrix2 compute(const FormulaStep& step) const {
    const std::string& op = step.op;
    if (op == "input") return step.matrix;
    if (op == "constant") return {1, 1, {static_cast<float>(step.number)}};
    const auto operand = [&](size_t i) -> const Matrix2& {
      return values_[step.operands[std::min(i, step.operands.size() - 1)]];
    };
    const Matrix2& x = operand(0);
    if (op == "@") return product(x, operand(1));
    Matrix2 result{step.matrix.rows, step.matrix.columns, Line(step.matrix.rows * step.matrix.columns)};
    if (op.ends_with("max") || op.ends_with("sum") || op == "mean" || op == "var" || op == "logsumexp") {
      const bool runs_down = step.number == 0;
      for (int64_t at = 0; at < (runs_down ? x.columns : x.rows); ++at) {
        Line line(runs_down ? x.rows : x.columns);
        for (int64_t i = 0; i < std::ssize(line); ++i) line[i] = runs_down ? x.at(i, at) : x.at(at, i);
        line = along(op, line);
        for (int64_t i = 0; i < std::ssize(line); ++i)
          result.values[runs_down ? i * result.columns + at : at * result.columns + i] = line[i];
      }
      return result;
    }
    const FormulaStep& first = formula_.steps[step.operands[0]];
    const bool distributes = style_.is_fast && style_.rounding == StepRounding::never && op == "*" &&
                             (first.op == "+" || first.op == "-") && step.operands[0] != step.operands[1];
    for (int64_t i = 0; i < std::ssize(result.values); ++i) {
      const auto at = [&](size_t k) { return operand(k).at(i / result.columns, i % result.columns); };
      const auto term = [&](size_t k) {
        return values_[first.operands[k]].at(i / result.columns, i % result.columns) * at(1);
      };
      result.values[i] =
          distributes ? element(first.op, term(0), term(1), 0) : element(op, at(0), at(1), at(2));
    }
    return result;
  }

  const RandomFormula& formula_;
  KernelStyle style_;
  std::mt19937 random_{static_cast<uint32_t>(formula_.steps.size())};
  bool rounds_ = false;
  std::vector<Matrix2> values_;
};

}  // namespace

Matrix2 run_float_kernel(const RandomFormula& formula, const KernelStyle& style) {
  return FloatKernel(formula, style).run();
}

}  // namespace conform
