// The k largest of each line, where a kernel may choose among several right answers.
#include <numeric>

#include "references/primitives/arithmetic.h"
#include "references/primitives/indexing.h"
#include "references/primitives/lines.h"
#include "references/primitives/moves.h"
#include "references/primitives/rounding.h"

namespace conform::primitive {
namespace {

// NaN is the largest.
bool is_above(double a, double b) { return a > b || (std::isnan(a) && !std::isnan(b)); }

double end_of(const Bounded& x, double side) {
  return std::isinf(x.error) ? (side > 0 ? NAN : -INFINITY) : x.value + side * x.error;
}

// Takes a line's elements one at a time, from the largest down.
class Ranking {
 public:
  Ranking(std::span<const Bounded> line, size_t k) : line_(line), is_taken_(line.size()) {
    for (const double side : {-1.0, 0.0}) {
      const auto key = [&](size_t i) { return side == 0 ? line[i].value : end_of(line[i], side); };
      std::vector<size_t>& order = side == 0 ? by_value_ : by_lower_end_;
      order.resize(line.size());
      std::iota(order.begin(), order.end(), 0);
      std::partial_sort(order.begin(), order.begin() + static_cast<int64_t>(k), order.end(),
                        [&](size_t a, size_t b) {
                          return is_above(key(a), key(b)) || (!is_above(key(b), key(a)) && a < b);
                        });
    }
  }

  [[nodiscard]] bool is_left(int64_t index) const {
    return index >= 0 && index < std::ssize(line_) && !is_taken_[static_cast<size_t>(index)];
  }
  [[nodiscard]] double upper_end(int64_t index) const {
    return is_left(index) ? end_of(line_[static_cast<size_t>(index)], 1) : -INFINITY;
  }

  // `wanted` if nothing that is left is certainly larger, and else the largest. Precondition: under k are
  // taken.
  int64_t take(int64_t wanted) {
    while (is_taken_[by_lower_end_[lower_at_]]) ++lower_at_;
    while (is_taken_[by_value_[value_at_]]) ++value_at_;
    const bool may_be =
        is_left(wanted) && !is_above(end_of(line_[by_lower_end_[lower_at_]], -1), upper_end(wanted));
    const size_t index = may_be ? static_cast<size_t>(wanted) : by_value_[value_at_];
    is_taken_[index] = true;
    return static_cast<int64_t>(index);
  }

 private:
  std::span<const Bounded> line_;
  std::vector<bool> is_taken_;
  std::vector<size_t> by_lower_end_;
  std::vector<size_t> by_value_;
  size_t lower_at_ = 0;
  size_t value_at_ = 0;
};

void mend_list(Ranking& ranking, std::span<int64_t> indices) {
  for (int64_t& index : indices) index = ranking.take(index);
}

// Those of `indices` that belong stay where they are.
void mend_set(Ranking& ranking, std::span<int64_t> indices) {
  std::vector<int64_t> wanted(indices.begin(), indices.end());
  std::ranges::stable_sort(wanted, is_above, [&](int64_t index) { return ranking.upper_end(index); });
  std::vector<int64_t> unplaced;
  for (auto next = wanted.begin(); unplaced.size() < indices.size();) {
    while (next != wanted.end() && !ranking.is_left(*next)) ++next;
    unplaced.push_back(ranking.take(next == wanted.end() ? -1 : *next));
  }
  std::vector<int64_t*> vacant;
  for (int64_t& index : indices) {
    if (std::erase(unplaced, index) == 0) vacant.push_back(&index);
  }
  for (size_t i = 0; i < vacant.size(); ++i) *vacant[i] = unplaced[i];
}

// Whether the bounds let in every element, though they differ.
bool is_all_in_doubt(std::span<const Bounded> line, size_t k) {
  const auto [least, most] = std::ranges::minmax(line, {}, &Bounded::value);
  if (k == line.size() || !(least.value < most.value)) return false;
  double least_upper_end = INFINITY;
  for (const Bounded& x : line) least_upper_end = std::fmin(least_upper_end, end_of(x, 1));
  return std::ranges::count_if(
             line, [&](const Bounded& x) { return is_above(end_of(x, -1), least_upper_end); }) == 0;
}

Tensor along_last_axis(const Tensor& x, bool in_order, const Tensor& like) {
  const int64_t length = x->shape.back();
  const int64_t k = like->shape.back();
  Step step({rounded(x), like}, DType::s64, like->shape);
  step.needs = [=](Box& box) {
    box.back() = {0, k};
    Box lines = box;
    lines.back() = {0, length};
    return std::vector<Box>{lines, box};
  };
  step.compute = [=, is_exact = step.is_exact](Operands parts, const Box& box) {
    const ElementReader lines(parts[0]);
    const TensorReader proposed(parts[1].view);
    const ElementWriter out(shape_of(box), is_exact ? DType::s64 : DType::f64, is_exact);
    const int64_t rows = element_count(shape_of(box)) / k;
    parallel_chunks(rows, ceil_div(kElementsPerTask / 4, length), [&](int64_t first, int64_t count) {
      std::vector<Bounded> line(static_cast<size_t>(length));
      std::vector<int64_t> indices(static_cast<size_t>(k));
      for (int64_t row = first; row < first + count; ++row) {
        lines.read(row * length, std::span(line));
        proposed.integers(row * k, k, indices.data());
        Ranking ranking(line, indices.size());
        in_order ? mend_list(ranking, indices) : mend_set(ranking, indices);
        const bool is_in_doubt = !is_exact && is_all_in_doubt(line, indices.size());
        for (int64_t at = row * k; const int64_t index : indices) {
          const auto value = static_cast<double>(index);
          is_exact ? out.write(at++, index)
                   : out.write(at++, is_in_doubt ? unbounded(value) : Bounded{value});
        }
      }
    });
    return out.operand();
  };
  return tensor_from(std::move(step));
}

}  // namespace

Tensor top_indices(const Tensor& x, size_t axis, int64_t k, bool in_order, const Tensor& like) {
  require(k >= 0 && k <= x->shape[axis], "k is {}, but axis {} of {} has {} elements", k, axis,
          to_string(x->shape), x->shape[axis]);
  const auto along = static_cast<int64_t>(axis);
  if (!like) {
    // Flipped, so that the first of several equal elements comes first.
    const Tensor from_end = slice(flip(sorting_indices(flip(x, along), axis), along), axis, 0, k);
    return subtract(constant(x->shape[axis] - 1, from_end), from_end);
  }
  require<OutsideContract>(!is_float(like->dtype), "indices must be whole numbers, not {}",
                           name_of(like->dtype));
  Shape shape = x->shape;
  shape[axis] = k;
  return move_axis(
      along_last_axis(move_axis(x, along, -1), in_order, move_axis(reshape(like, shape), along, -1)), -1,
      along);
}

}  // namespace conform::primitive
