// Sums, products and softmax along axes.
#include <numeric>

#include "references/primitives/arithmetic.h"
#include "references/primitives/lines.h"
#include "references/primitives/rounding.h"
#include "references/primitives/simd/vector_math.h"
#include "references/primitives/sum_error.h"

namespace conform::primitive {
namespace {

Pattern pattern_of_values(std::span<const Bounded> terms, const Precision& precision) {
  thread_local std::vector<double> values;
  values.resize(terms.size());
  std::ranges::transform(terms, values.begin(), &Bounded::value);
  return pattern_of(values, precision.u);
}

class RunningSum {
 public:
  explicit RunningSum(const Precision& precision) : exact_below_(1 / precision.u) {}

  void add(const Bounded& term) {
    sums_.sum += term.value;
    sums_.squares += term.value * term.value;
    if (std::isfinite(term.value)) sums_.absolute += std::abs(term.value) + term.error;
    sums_.largest_partial = std::max(sums_.largest_partial, std::abs(sums_.sum));
    worst_ += term.error;
    one_way_ += term.typical;
    is_whole_ = is_whole_ && term.value == std::trunc(term.value);
  }

  // As adding each to an empty sum would. False if some value or error is not finite.
  bool add_all(const Line& line, const LineSums& of_values) {
    const std::span values = line.values;
    const double sizes = of_values.sizes;
    worst_ = line.errors;
    one_way_ = line.typical_errors;
    if (!std::isfinite(sizes + worst_)) return false;
    sums_ = {of_values.sum, sizes + worst_, of_values.squares, sizes};
    is_whole_ = worst_ == 0 && all_whole_numbers(values);
    if (std::abs(sums_.sum) == sizes) return true;
    // With both signs, the partial sums must be followed in order.
    double sum = 0;
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(sum += value));
    sums_.sum = sum;
    sums_.largest_partial = largest;
    return true;
  }

  // The terms' errors may be all one way, which is never less than if they are independent.
  [[nodiscard]] Bounded total(const SumError& sum_error) const {
    if (std::isinf(worst_) || (std::isinf(sums_.sum) && sum_error.may_overflow(sums_.absolute)))
      return unbounded(sums_.sum);
    if (!std::isfinite(sums_.sum)) return {sums_.sum};
    if (is_whole_ && worst_ == 0 && sums_.absolute < exact_below_) return {sums_.sum};
    TermSums sums = sums_;
    sums.largest_partial += worst_;
    const double own = sum_error(sums);
    return bounded(sums.sum, worst_ + own, in_quadrature(one_way_, own / kDeviations));
  }

 private:
  double exact_below_;
  TermSums sums_;
  double worst_ = 0;
  double one_way_ = 0;
  bool is_whole_ = true;
};

std::optional<Bounded> quick_sum(const Line& line, const Precision& precision) {
  RunningSum running(precision);
  const LineSums sums = line_sums(line.values);
  if (!running.add_all(line, sums)) return std::nullopt;
  return running.total(
      SumError(precision, std::ssize(line.values), false, pattern_of(line.values, sums, precision.u)));
}

bool is_last_axis(const Tensor& x, const Axes& axes) { return axes.size() == 1 && axes[0] + 1 == x->rank(); }

Step summing_step(const Tensor& x, const Axes& axes, int64_t length) {
  Step step = line_step(rounded(x), axes, length, arithmetic_dtype({&x, 1}));
  mark_computed(step);
  step.is_not_negative = x->is_not_negative;
  return step;
}

// In any order, no partial product strays further from 1 than the factors on one side of 1 together.
void running_products(std::span<Bounded> line, const Precision& precision) {
  Bounded running{1};
  double largest = 1;
  double smallest = 1;
  const double smallest_normal =
      std::max(precision.flushed(), std::ldexp(1.0, precision.accumulator.min_exponent));
  double lost = 0;  // To subnormals, in an accumulator that keeps them.
  for (Bounded& factor : line) {
    const double size = std::abs(factor.value);
    if (std::isfinite(size) && size > 0) (size > 1 ? largest : smallest) *= size;
    running = running * factor;
    const bool is_whole = running.error == 0 && running.value == std::trunc(running.value) && smallest == 1;
    if (!is_whole || largest * precision.u > 1) {
      // Equal factors round alike, so these errors add up.
      const double own = precision.u * std::abs(running.value);
      running = bounded(running.value, running.error + own, running.typical + own / 2);
    }
    lost += precision.accumulator.smallest_subnormal() / 2;
    const double underflow = std::max(2 * precision.flushed(), lost) * largest;
    factor = smallest < 2 * smallest_normal ? with_error(running, underflow) : running;
    if (largest > precision.accumulator.largest() / 2) factor = unbounded(running.value);
  }
}

Tensor products_along(const Tensor& x, const Axes& axes, bool keeps_all) {
  Step step = summing_step(x, axes, keeps_all ? count_along(x, axes) : 1);
  const auto last_of = [](auto line, auto out, auto one) {
    if (line.empty()) out[0] = one;
    std::ranges::copy(line.last(std::min(line.size(), out.size())), out.begin());
  };
  if (step.is_exact) {
    return along_lines<int64_t>(std::move(step), axes, [=](std::span<int64_t> line, std::span<int64_t> out) {
      std::partial_sum(line.begin(), line.end(), line.begin(),
                       [](uint64_t a, uint64_t b) { return static_cast<int64_t>(a * b); });
      last_of(line, out, int64_t{1});
    });
  }
  const Precision precision = summing_precision(step);
  return along_lines(std::move(step), axes, [=](std::span<Bounded> line, std::span<Bounded> out) {
    running_products(line, precision);
    last_of(line, out, Bounded{1});
  });
}

// Its own bound knows that the probabilities sum to one.
void softmax_line(std::span<Bounded> x, std::span<Bounded> out, const Precision& precision,
                  bool is_recomputed) {
  Bounded top{-INFINITY};
  for (const Bounded& score : x) top = larger(top, score);
  if (!std::isfinite(top.value) || std::isinf(top.error)) {
    std::ranges::fill(out, Bounded{NAN, top.error, top.error});
    return;
  }
  thread_local std::vector<double> weights;
  thread_local std::vector<double> falls;  // exp(-error)
  weights.resize(x.size());
  falls.resize(x.size());
  for (size_t j = 0; j < x.size(); ++j) {
    // Scaling by log2(e), subtracting the maximum and exponentiating each round once.
    const double below = top.value - x[j].value;
    const double rounding =
        2 * precision.u * std::abs(x[j].value) + (4 * precision.u + precision.h) * (1 + below);
    weights[j] = -below;
    x[j] = std::isinf(below)
               ? Bounded{-below}
               : Bounded{-below, x[j].error + rounding, in_quadrature(x[j].typical, rounding / 2)};
    falls[j] = -x[j].error;
  }
  exponentiate(weights);
  exponentiate(falls);
  const double total = sum_of(weights);
  const auto raised = [&](size_t j) {
    const double d = x[j].error;
    if (d < kSmallExponent) return weights[j] * (1 + expm1_at_most(d));
    return d < 100 ? weights[j] / falls[j] : std::exp(x[j].value + d);
  };
  const auto lowered = [&](size_t j) {
    return weights[j] * (x[j].error < kSmallExponent ? exp_minus_at_least(x[j].error) : falls[j]);
  };
  double least_total = 0;
  double most_total = 0;
  Bounded average;
  double squares = 0;
  for (size_t j = 0; j < x.size(); ++j) {
    least_total += lowered(j);
    most_total += raised(j);
    average.error += weights[j] * x[j].error / total;
    average.typical += weights[j] * x[j].typical / total;
    squares += weights[j] * weights[j];
  }
  // An online softmax rescales its sum as it goes, which costs as much again.
  const SumError sum_error(precision, std::ssize(x), false, pattern_of(weights, precision.u));
  const double worst_sum = precision.u * (8 + 2 * static_cast<double>(x.size()));
  const double of_sum =
      std::min(worst_sum, 4 * precision.u + 2 * sum_error({total, total, squares}) / total) + 2 * precision.h;
  // A backward kernel takes exp(x - logsumexp) with scores that it has summed again, which can pass one.
  const double highest = is_recomputed ? std::exp(32 * precision.u * std::abs(top.value)) : 1;
  for (size_t j = 0; j < x.size(); ++j) {
    const double d = x[j].error;
    const double probability = weights[j] / total;
    const double most = std::min(highest, raised(j) / std::max(least_total, 1e-300));
    const double least = lowered(j) / most_total;
    // Exponentials may flush what is subnormal in f32, and a binade more if they double 2^(n - 1).
    const double underflow =
        std::isinf(x[j].value) ? 0 : 2 * precision.tau + std::min(most, 2 * precision.flushed());
    const double error = std::max(most - probability, probability - least) + most * of_sum;
    const double share = (x[j].typical + average.typical + of_sum / 3) / (d + average.error + of_sum);
    // Where another key may win, both keys' probabilities are off by their whole bounds at once.
    const double typical = error * share * (1 + std::min(error, 0.5));
    // Underflow is mostly far smaller than its bound, which the last term leaves whole.
    out[j] = bounded(probability, error + underflow, typical + underflow / kDeviations);
  }
}

}  // namespace

Axes all_axes(const Tensor& x) {
  Axes axes(x->rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

int64_t count_along(const Tensor& x, const Axes& axes) {
  int64_t count = 1;
  for (const size_t axis : axes) count *= x->shape[axis];
  return count;
}

Precision summing_precision(const Step& step) {
  return is_float(step.dtype) ? step.precision() : Precision(kF64, kF64, kF64);
}

Bounded sum_of_terms(std::span<const Bounded> terms, const Precision& precision) {
  RunningSum running(precision);
  for (const Bounded& term : terms) running.add(term);
  return running.total(SumError(precision, std::ssize(terms), false, pattern_of_values(terms, precision)));
}

int64_t sum_of_terms(std::span<const int64_t> terms) {
  uint64_t total = 0;  // Unsigned, so that it wraps.
  for (const int64_t term : terms) total += static_cast<uint64_t>(term);
  return static_cast<int64_t>(total);
}

Tensor sum(const Tensor& x, const Axes& axes) {
  Step step = summing_step(x, axes, 1);
  step.additions = count_along(x, axes);
  step.sums_lines = is_last_axis(x, axes);
  if (step.is_exact) {
    return along_lines<int64_t>(std::move(step), axes, [](std::span<int64_t> line, std::span<int64_t> out) {
      out[0] = sum_of_terms(line);
    });
  }
  const Precision precision = summing_precision(step);
  return along_lines(
      std::move(step), axes,
      [precision](std::span<Bounded> line, std::span<Bounded> out) {
        out[0] = sum_of_terms(line, precision);
      },
      [precision](const Line& line) { return quick_sum(line, precision); });
}

Tensor mean(const Tensor& x, const Axes& axes, double divisor) {
  Step step = summing_step(x, axes, 1);
  step.dtype = float_dtype({&x, 1});
  step.sums_lines = is_last_axis(x, axes);
  mark_computed(step);
  const Precision precision = step.precision();
  const auto divided = [=](const Bounded& total) {
    const Bounded quotient = total / Bounded{divisor};
    return with_error(quotient, (4 * precision.u + precision.h) * std::abs(quotient.value));
  };
  const auto rule = [=](std::span<Bounded> line, std::span<Bounded> out) {
    Bounded total = sum_of_terms(line, precision);
    // A kernel may scale each term, or keep a running mean, and then whole numbers are no longer exact.
    if (total.error == 0 && std::isfinite(total.value)) {
      TermSums sums{total.value};
      for (const Bounded& term : line)
        sums = {total.value, sums.absolute + std::abs(term.value), sums.squares + term.value * term.value};
      const double own =
          SumError(precision, std::ssize(line), false, pattern_of_values(line, precision))(sums);
      total = bounded(total.value, own, own / kDeviations);
    }
    out[0] = divided(total);
  };
  return along_lines(std::move(step), axes, rule, [=](const Line& line) {
    const std::optional<Bounded> total = quick_sum(line, precision);
    return total && total->error > 0 ? std::optional(divided(*total)) : std::nullopt;
  });
}

Tensor product(const Tensor& x, const Axes& axes) { return products_along(x, axes, false); }
Tensor cumulative_product(const Tensor& x, size_t axis) { return products_along(x, {axis}, true); }

Tensor cumulative_sum(const Tensor& x, size_t axis) {
  Step step = summing_step(x, {axis}, x->shape[axis]);
  if (step.is_exact) {
    return along_lines<int64_t>(std::move(step), {axis}, [](std::span<int64_t> line, std::span<int64_t> out) {
      std::partial_sum(line.begin(), line.end(), out.begin(),
                       [](uint64_t a, uint64_t b) { return static_cast<int64_t>(a + b); });
    });
  }
  const Precision precision = summing_precision(step);
  return along_lines(std::move(step), {axis}, [precision](std::span<Bounded> line, std::span<Bounded> out) {
    RunningSum running(precision);
    // Each part of the line takes the bound of the prefix that it ends, which is at most twice as long.
    for (size_t begin = 0, end = 0; begin < line.size(); begin = end) {
      end = std::min(line.size(), std::max<size_t>(2 * begin, 4));
      const Pattern pattern = worse_of(pattern_of_values(line.first(begin), precision),
                                       pattern_of_values(line.first(end), precision));
      const SumError sum_error(precision, static_cast<int64_t>(end), false, pattern);
      for (size_t i = begin; i < end; ++i) {
        running.add(line[i]);
        out[i] = running.total(sum_error);
      }
    }
  });
}

Tensor softmax(const Tensor& x, size_t axis) {
  Step step = line_step(rounded(x), {axis}, x->shape[axis], float_dtype({&x, 1}));
  mark_computed(step);
  step.is_not_negative = true;
  const Precision precision = step.precision();
  return along_lines(std::move(step), {axis},
                     [precision, is_eager = x->is_eager](std::span<Bounded> line, std::span<Bounded> out) {
                       softmax_line(line, out, precision, is_eager);
                     });
}

}  // namespace conform::primitive
