#include "references/primitives/arithmetic.h"

#include <cmath>

#include "references/primitives/elements.h"
#include "references/primitives/functions.h"
#include "references/primitives/rounding.h"

namespace conform::primitive {
namespace {

bool is_on_whole_numbers(const Step& step) {
  return step.is_exact &&
         std::ranges::none_of(step.operands, [](const Tensor& x) { return is_float(x->dtype); });
}

int64_t wrapped(uint64_t value) { return static_cast<int64_t>(value); }

// Hardware rounds a sum or product of two inputs correctly. Any other is first rounded to the accumulator.
class OwnRounding {
 public:
  explicit OwnRounding(const Step& step) {
    if (!is_float(step.dtype)) return;
    const Precision precision = step.precision();
    const double unit = format_of(step.narrowest).unit_roundoff();
    share_ = precision.u + precision.operand_error;
    is_always_ =
        precision.operand_error > 0 || precision.u > unit ||
        std::ranges::any_of(step.operands, [&](const Tensor& x) { return x->dtype != step.narrowest; });
    is_once_ = precision.u == unit && !is_always_;
  }

  Bounded operator()(const Bounded& x) const {
    if (is_once_ || (x.error == 0 && !is_always_)) return x;
    const double error = share_ * std::abs(x.value);
    return x.error == 0 && error <= 1 && x.value == std::trunc(x.value) ? x : with_error(x, error);
  }

  [[nodiscard]] AddedError on_runs() const {
    using Keeps = AddedError::Keeps;
    return {.share = share_,
            .keeps = is_once_     ? Keeps::everything
                     : is_always_ ? Keeps::whole_numbers
                                  : Keeps::exact_elements};
  }

 private:
  double share_ = 0;
  bool is_always_ = false;
  bool is_once_ = false;  // The accumulator is the dtype, so the rounding that follows is the only one.
};

Step arithmetic_step(std::vector<Tensor> operands) {
  const DType dtype = arithmetic_dtype(operands);
  Step step = broadcasting_step(std::move(operands), dtype);
  mark_computed(step);
  return step;
}

Tensor sizes_of_terms(const Tensor& a, const Tensor& b) {
  Step step =
      broadcasting_step({a->term_sizes ? a->term_sizes : a, b->term_sizes ? b->term_sizes : b}, DType::f64);
  step.is_exact = true;
  return elementwise_in_runs(std::move(step),
                             [](const BoundedRun* in, int64_t count, const Planes<double>& out) {
                               add_sizes(in[0].value, in[1].value, count, out.value);
                             });
}

// A kernel may start an accumulator from the other operand, as from a bias. Each addition then rounds that
// too.
StartedSum started_sum(const Step& step, const Tensor& sum) {
  const Precision precision = step.precision();
  const auto n = static_cast<double>(sum->additions);
  const double worst = 2 * precision.u * n;
  return {worst,
          std::min(worst, precision.u * (4 * std::sqrt(n) + (precision.has_16_bit_operands ? n / 2 : 0)))};
}

// The sum's own relative error tells how alike its terms round. Terms too small for `start` are all lost.
double started_error(const StartedSum& rule, const Bounded& sum, double start) {
  const double most = rule.worst * std::abs(start);
  const double size = std::abs(sum.value);
  return size <= 2 * most ? most
                          : std::clamp(sum.error / size, rule.independent, rule.worst) * std::abs(start);
}

// A factor may be applied to each term of a short sum, and a single number to those of any.
int64_t additions_times(const Tensor& x, const Tensor& factor) {
  const int64_t kept = factor->count() == 1 ? x->additions : std::min<int64_t>(x->additions, 1);
  return std::max<int64_t>(kept, x->term_sizes ? 1 : 0);
}

Tensor signed_sum(const Tensor& a, const Tensor& b, bool subtracts) {
  Step step = arithmetic_step({rounded(a), rounded(b)});
  if (is_on_whole_numbers(step)) {
    return elementwise<2, int64_t>(
        std::move(step), [subtracts](uint64_t x, uint64_t y) { return wrapped(subtracts ? x - y : x + y); });
  }
  const OwnRounding own(step);
  const Tensor sizes = is_float(step.dtype) ? sizes_of_terms(a, b) : nullptr;
  const int64_t additions = std::max(a->additions, b->additions);
  const bool has_more_terms = a->term_sizes || b->term_sizes;
  const bool has_other_orders = sizes && (has_more_terms || additions > 0);
  if (has_other_orders) step = arithmetic_step({step.operands[0], step.operands[1], sizes});
  step.dtype = arithmetic_dtype(std::array{a, b});
  step.term_sizes = sizes;
  step.additions = additions;
  step.is_not_negative = !subtracts && a->is_not_negative && b->is_not_negative;
  const auto rule = [=](const Bounded& x, const Bounded& y) { return own(x + (subtracts ? -y : y)); };
  const auto quick = [=](const BoundedRun* in, int64_t count, const Planes<double>& out) {
    return add_runs(in[0], in[1], subtracts ? -1 : 1, count, own.on_runs(), out);
  };
  if (!has_other_orders) return elementwise<2>(std::move(step), rule, quick);
  const OtherOrders orders{has_more_terms ? step.precision().rounding() : step.precision().u, has_more_terms,
                           started_sum(step, a), started_sum(step, b)};
  const auto in_any_order = [=](const Bounded& x, const Bounded& y, const Bounded& size) {
    Bounded sum = rule(x, y);
    const double error = orders.unit * size.value;
    if (sum.error == 0 && error <= 1 && size.value == std::trunc(size.value)) return sum;
    if (has_more_terms) sum = with_error(sum, error);
    if (additions == 0 || !std::isfinite(sum.value) || std::isinf(sum.error)) return sum;
    const double more =
        std::max(started_error(orders.first, x, y.value), started_error(orders.second, y, x.value));
    return bounded(sum.value, sum.error + more, sum.typical + more / kDeviations);
  };
  return elementwise<3>(
      std::move(step), in_any_order, [=](const BoundedRun* in, int64_t count, const Planes<double>& out) {
        return quick(in, count, out) && add_other_orders(in[0], in[1], in[2].value, count, orders, out);
      });
}

// A kernel may multiply each term of a sum, as a batch norm does that folds its mean into its bias.
Tensor factor_of(const Tensor& x) {
  if (!x->term_sizes) return rounded_factor(x);
  Step step = broadcasting_step({rounded_factor(x), x->term_sizes}, x->dtype);
  return elementwise<2>(std::move(step),
                        [share = 3 * x->precision().u](const Bounded& sum, const Bounded& sizes) {
                          return with_error(sum, share * sizes.value);
                        });
}

// Picks one of its operands, so it has no error of its own.
Tensor extreme(const Tensor& a, const Tensor& b, bool is_largest) {
  Step step = broadcasting_step({rounded(a), rounded(b)}, common_dtype(std::array{a, b}));
  step.is_not_negative =
      is_largest ? a->is_not_negative || b->is_not_negative : a->is_not_negative && b->is_not_negative;
  if (is_on_whole_numbers(step)) {
    return elementwise<2, int64_t>(
        std::move(step), [=](int64_t x, int64_t y) { return is_largest ? std::max(x, y) : std::min(x, y); });
  }
  if (a->dtype != b->dtype) mark_computed(step);
  const auto picked = [&](double x, double y) { return is_largest ? std::max(x, y) : std::min(x, y); };
  step.lowest = picked(a->lowest, b->lowest);
  step.highest = picked(a->highest, b->highest);
  return elementwise<2>(std::move(step), [=](const Bounded& x, const Bounded& y) {
    return is_largest ? larger(x, y) : -larger(-x, -y);
  });
}

// Which of less, equal, greater and unordered make a comparison true.
struct Outcomes {
  explicit Outcomes(std::string_view symbol)
      : less(symbol[0] == '<' || symbol == "!="),
        equal(symbol.ends_with('=') && symbol != "!="),
        greater(symbol[0] == '>' || symbol == "!=") {}

  template <class T>
  bool operator()(T a, T b) const {
    return a < b ? less : a > b ? greater : a == b ? equal : less && greater;
  }

  bool less;
  bool equal;
  bool greater;
};

}  // namespace

DType arithmetic_dtype(std::span<const Tensor> operands) {
  const DType dtype = common_dtype(operands);
  return is_float(dtype) || dtype == DType::s64 ? dtype : DType::s32;
}

DType float_dtype(std::span<const Tensor> operands) {
  const DType dtype = common_dtype(operands);
  if (is_float(dtype)) return dtype;
  return operands.front()->narrowest == DType::f64 ? DType::f64 : DType::f32;
}

void mark_computed(Step& step) {
  if (!is_float(step.dtype)) return;
  step.rounding = Rounding::precision;
  step.is_exact = false;
}

Tensor add(const Tensor& a, const Tensor& b) { return signed_sum(a, b, false); }
Tensor subtract(const Tensor& a, const Tensor& b) { return signed_sum(a, b, true); }

Tensor multiply(const Tensor& a, const Tensor& b) {
  const Tensor x = a == b ? rounded_factor(a) : factor_of(a);
  Step step = arithmetic_step({x, a == b ? x : factor_of(b)});
  if (is_on_whole_numbers(step))
    return elementwise<2, int64_t>(std::move(step), [](uint64_t p, uint64_t q) { return wrapped(p * q); });
  step.is_product = true;
  step.additions = std::max(additions_times(a, b), additions_times(b, a));
  step.is_not_negative = a == b || (a->is_not_negative && b->is_not_negative);
  const OwnRounding own(step);
  const std::array is_exact = {step.operands[0]->is_exact, step.operands[1]->is_exact};
  return elementwise<2>(
      std::move(step), [own](const Bounded& p, const Bounded& q) { return own(p * q); },
      [own, is_exact](const BoundedRun* in, int64_t count, const Planes<double>& out) {
        if (is_exact[0] || is_exact[1])
          return scale_run(in[is_exact[1] ? 0 : 1], in[is_exact[1] ? 1 : 0].value, count, own.on_runs(), out);
        return multiply_runs(in[0], in[1], count, own.on_runs(), out);
      });
}

Tensor divide(const Tensor& a, const Tensor& b) {
  Step step = broadcasting_step({factor_of(a), rounded_factor(b)}, float_dtype(std::array{a, b}));
  mark_computed(step);
  step.is_product = true;
  step.additions = additions_times(a, b);
  step.is_not_negative = a->is_not_negative && b->is_not_negative;
  const Precision precision = step.precision();
  // GPUs divide approximately, or multiply by a rounded reciprocal.
  const double share = 4 * precision.u + precision.h + precision.operand_error;
  const auto rule = [share, tau = precision.tau](const Bounded& x, const Bounded& y) {
    const Bounded quotient = x / y;
    return with_error(quotient, share * std::abs(quotient.value) + tau * std::abs(x.value));
  };
  return elementwise<2>(
      std::move(step), rule,
      [share, tau = precision.tau](const BoundedRun* in, int64_t count, const Planes<double>& out) {
        return divide_runs(in[0], in[1], count, share, tau, out);
      });
}

Tensor negative(const Tensor& x) {
  Step step = broadcasting_step({x}, arithmetic_dtype({&x, 1}));
  step.rounding = x->rounding;
  step.term_sizes = x->term_sizes;
  step.additions = x->additions;
  step.is_product = x->is_product;
  if (is_on_whole_numbers(step))
    return elementwise<1, int64_t>(std::move(step), [](uint64_t a) { return wrapped(-a); });
  return elementwise<1>(std::move(step), [](const Bounded& a) { return -a; });
}

Tensor absolute(const Tensor& x) {
  Step step = broadcasting_step({x}, arithmetic_dtype({&x, 1}));
  step.rounding = x->rounding;
  step.is_not_negative = true;
  if (is_on_whole_numbers(step)) {
    return elementwise<1, int64_t>(std::move(step),
                                   [](int64_t a) { return a < 0 ? wrapped(-static_cast<uint64_t>(a)) : a; });
  }
  return elementwise<1>(std::move(step), [](const Bounded& a) { return std::signbit(a.value) ? -a : a; });
}

Tensor maximum(const Tensor& a, const Tensor& b) { return extreme(a, b, true); }
Tensor minimum(const Tensor& a, const Tensor& b) { return extreme(a, b, false); }

Tensor compare(std::string_view symbol, const Tensor& a, const Tensor& b) {
  const Outcomes holds(symbol);
  Step step = broadcasting_step({rounded(a), rounded(b)}, DType::boolean);
  if (is_on_whole_numbers(step))
    return elementwise<2, int64_t>(std::move(step),
                                   [holds](int64_t x, int64_t y) -> int64_t { return holds(x, y); });
  return elementwise<2>(std::move(step), [holds](const Bounded& x, const Bounded& y) {
    const double slack = x.error + y.error;
    const double doubt = std::isinf(slack) || (slack > 0 && std::abs(x.value - y.value) <= slack) ? 1 : 0;
    return Bounded{holds(x.value, y.value) ? 1.0 : 0.0, doubt, doubt};
  });
}

int64_t whole_number_operation(std::string_view symbol, int64_t a, int64_t b) {
  const bool shifts_out = b < 0 || b > 63;
  switch (symbol[0]) {
    case '&':
      return a & b;
    case '|':
      return a | b;
    case '^':
      return a ^ b;
    case '<':
      return shifts_out ? 0 : wrapped(static_cast<uint64_t>(a) << b);
    case '>':
      return a >> (shifts_out ? 63 : b);
    default:
      break;
  }
  if (b == 0) return 0;
  if (b == -1) return symbol == "%" ? 0 : wrapped(-static_cast<uint64_t>(a));
  const bool rounds_down = a % b != 0 && (a < 0) != (b < 0);
  return symbol == "%" ? a % b + (rounds_down ? b : 0) : a / b - (rounds_down ? 1 : 0);
}

Tensor whole_number_operation(std::string_view symbol, const Tensor& a, const Tensor& b) {
  const DType dtype = common_dtype(std::array{a, b});
  if (dtype == DType::boolean && symbol == "&") return minimum(a, b);
  if (dtype == DType::boolean && symbol == "|") return maximum(a, b);
  if (dtype == DType::boolean && symbol == "^") return compare("!=", a, b);
  if (is_float(dtype)) {
    require<OutsideContract>(symbol == "//" || symbol == "%", "{} takes whole numbers or bools, not {}",
                             symbol, name_of(dtype));
    const Tensor quotient = apply_function("floor", divide(a, b));
    return symbol == "//" ? quotient : subtract(a, multiply(quotient, b));
  }
  Step step = arithmetic_step({a, b});
  const auto rule = [name = std::string(symbol)](int64_t x, int64_t y) {
    return whole_number_operation(name, x, y);
  };
  if (step.is_exact) return elementwise<2, int64_t>(std::move(step), rule);
  return elementwise<2>(std::move(step), [rule](const Bounded& x, const Bounded& y) {
    if (x.error + y.error > 0 || !(std::abs(x.value) + std::abs(y.value) < 0x1p53)) return unbounded(0);
    return Bounded{static_cast<double>(rule(static_cast<int64_t>(x.value), static_cast<int64_t>(y.value)))};
  });
}

}  // namespace conform::primitive
