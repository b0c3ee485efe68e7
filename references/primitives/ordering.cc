// Extremes and sorting along axes. NaN is the largest value, as in NumPy.
#include <numeric>

#include "references/primitives/lines.h"
#include "references/primitives/rounding.h"
#include "references/primitives/simd/vector_math.h"

namespace conform::primitive {
namespace {

bool comes_before(const Bounded& a, const Bounded& b) {
  return a.value < b.value || (std::isnan(b.value) && !std::isnan(a.value));
}

bool may_swap(const Bounded& a, const Bounded& b, double slack) {
  return std::isinf(slack) || std::abs(a.value - b.value) <= slack ||
         !(comes_before(a, b) || comes_before(b, a));
}

double largest_error(std::span<const Bounded> line) {
  return std::ranges::max(line, {}, &Bounded::error).error;
}

Bounded index_between(size_t index, size_t other, const Bounded& so_far) {
  const double error =
      std::max(so_far.error, std::abs(static_cast<double>(index) - static_cast<double>(other)));
  return {static_cast<double>(index), error, error};
}

Step index_step(const Tensor& x, size_t axis, int64_t length) {
  Step step = line_step(rounded(x), {axis}, length, DType::s64);
  step.is_exact = false;
  return step;
}

}  // namespace

Tensor extreme(const Tensor& x, const Axes& axes, bool is_largest) {
  require(count_along(x, axes) > 0, "{} has no element along the axes of a max or min", to_string(x->shape));
  Step step = line_step(rounded(x), axes, 1, x->dtype);
  step.is_not_negative = x->is_not_negative;
  if (step.is_exact && !is_float(x->dtype)) {
    return along_lines<int64_t>(std::move(step), axes, [=](std::span<int64_t> line, std::span<int64_t> out) {
      out[0] = is_largest ? std::ranges::max(line) : std::ranges::min(line);
    });
  }
  return along_lines(
      std::move(step), axes,
      [=](std::span<Bounded> line, std::span<Bounded> out) {
        for (Bounded& element : line) element = is_largest ? element : -element;
        Bounded top = std::ranges::max(line, comes_before);
        // A rival can raise the result only by as much as its own upper end exceeds it.
        for (const Bounded& rival : line) {
          const double reach = std::isinf(rival.error) ? INFINITY : rival.value + rival.error - top.value;
          if (reach > 0)
            top = bounded(top.value, std::max(top.error, reach), std::max(top.typical, rival.typical));
        }
        out[0] = is_largest ? top : -top;
      },
      [sign = is_largest ? 1.0 : -1.0](const Line& line) -> std::optional<Bounded> {
        if (line.errors != 0 || !std::isfinite(sum_of(line.values))) return std::nullopt;
        // Which of two zeros wins depends on their order.
        const double top = largest_of(line.values, sign);
        return top != 0 ? std::optional(Bounded{sign * top}) : std::nullopt;
      });
}

Tensor index_of_extreme(const Tensor& x, size_t axis, bool is_largest) {
  require(x->shape[axis] > 0, "{} has no element along the axis of an argmax or argmin", to_string(x->shape));
  return along_lines(index_step(x, axis, 1), {axis}, [=](std::span<Bounded> line, std::span<Bounded> out) {
    for (Bounded& element : line) element = is_largest ? element : -element;
    const auto top = static_cast<size_t>(std::ranges::max_element(line, comes_before) - line.begin());
    out[0] = {static_cast<double>(top)};
    for (size_t i = 0; i < line.size(); ++i) {
      if (may_swap(line[i], line[top], line[i].error + line[top].error))
        out[0] = index_between(top, i, out[0]);
    }
  });
}

Tensor sorted(const Tensor& x, size_t axis) {
  Step step = line_step(rounded(x), {axis}, x->shape[axis], x->dtype);
  step.is_not_negative = x->is_not_negative;
  if (step.is_exact && !is_float(x->dtype)) {
    return along_lines<int64_t>(std::move(step), {axis}, [](std::span<int64_t> line, std::span<int64_t> out) {
      std::ranges::partial_sort_copy(line, out);
    });
  }
  // Element k lies between the kth smallest of the lower ends and of the upper ends.
  return along_lines(std::move(step), {axis}, [](std::span<Bounded> line, std::span<Bounded> out) {
    const auto sorted_ends = [&](double side) {
      std::vector<Bounded> ends;
      for (const Bounded& element : line)
        ends.push_back({side == 0 ? element.value : element.value + side * element.error});
      std::ranges::sort(ends, comes_before);
      return ends;
    };
    const std::array ends = {sorted_ends(-1), sorted_ends(0), sorted_ends(1)};
    const bool is_unbounded = std::isinf(largest_error(line));
    for (size_t k = 0; k < out.size(); ++k) {
      const double value = ends[1][k].value;
      const double error =
          std::isfinite(value) ? std::max(value - ends[0][k].value, ends[2][k].value - value) : 0;
      out[k] = is_unbounded ? unbounded(value) : bounded(value, error, error);
    }
  });
}

Tensor sorting_indices(const Tensor& x, size_t axis) {
  return along_lines(
      index_step(x, axis, x->shape[axis]), {axis}, [](std::span<Bounded> line, std::span<Bounded> out) {
        std::vector<size_t> order(line.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, [&](size_t a, size_t b) {
          return comes_before(line[a], line[b]) || (!comes_before(line[b], line[a]) && a < b);
        });
        const double slack = 2 * largest_error(line);
        // Any index of a run of neighbours that may swap can stand anywhere in that run.
        for (size_t begin = 0, end = 1; begin < order.size(); begin = end++) {
          while (end < order.size() && may_swap(line[order[end - 1]], line[order[end]], slack)) ++end;
          const auto [low, high] = std::ranges::minmax(std::span(order).subspan(begin, end - begin));
          for (size_t k = begin; k < end; ++k)
            out[k] = index_between(order[k], low, index_between(order[k], high, {}));
        }
      });
}

}  // namespace conform::primitive
