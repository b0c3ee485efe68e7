// A sum over tiles may have the right terms, with a wrong factor for some tiles. That is fitted, not guessed.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/explain/causes.h"

namespace conform {
namespace {

constexpr size_t kRowsFitted = 4;
constexpr int64_t kShortestTile = 16;
constexpr size_t kMostTiles = 16;
// A row must have so many more elements than there are factors, and errors of so many bounds, to prove a fit.
constexpr size_t kSpareElements = 12;
constexpr double kLeastRmsError = 6;

// A row of the first output less its right values, in units of each element's bound.
using Row = std::vector<double>;
using Rows = std::vector<Row>;

double dot(const Row& a, const Row& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

void add_multiple(Row& to, const Row& from, double times) {
  for (size_t i = 0; i < to.size(); ++i) to[i] += from[i] * times;
}

// Some rows of the first output that are far from right.
class Sample {
 public:
  Sample(const Problem& problem, const Comparison& comparison)
      : problem_(problem),
        comparison_(comparison),
        output_(comparison.front()),
        length_(static_cast<size_t>(output_.shape.back())) {
    for (size_t k = 0; k < kRowsFitted; ++k) {
      const size_t first = output_.wrong[output_.wrong.size() * k / kRowsFitted] / length_ * length_;
      Row row(length_);
      for (size_t i = 0; i < length_; ++i) row[i] = in_bounds(output_.got[first + i], first + i);
      const double rms = std::sqrt(dot(row, row) / static_cast<double>(length_));
      if (!std::isfinite(rms) || rms < kLeastRmsError || std::ranges::count(firsts, first) > 0) continue;
      firsts.push_back(first);
      errors.push_back(std::move(row));
    }
  }

  // How the rows change if the elements of an input that `is_chosen` accepts are multiplied by `times`.
  [[nodiscard]] Rows change(size_t input, const std::function<bool(int64_t)>& is_chosen, double times,
                            const Deadline& deadline) const {
    deadline.check();
    std::vector<Operand> inputs = problem_.operands();
    inputs[input] = with_elements(
        inputs[input], [&](double x, int64_t position) { return is_chosen(position) ? x * times : x; });
    Rows rows(firsts.size(), Row(length_, NAN));
    const auto receive = [&](size_t output, size_t first, std::span<const Judged> block) {
      deadline.check();
      for (size_t k = 0; k < firsts.size() && output == 0; ++k) {
        for (size_t at = std::max(first, firsts[k]); at < std::min(first + block.size(), firsts[k] + length_);
             ++at)
          rows[k][at - firsts[k]] = in_bounds(block[at - first].expected, at);
      }
    };
    is_possible(
        [&] { judge_by(problem_.graph, inputs, problem_.precision(), problem_, comparison_, receive); });
    return rows;
  }

  std::vector<size_t> firsts;
  Rows errors;

 private:
  [[nodiscard]] double in_bounds(double value, size_t position) const {
    const Judged& right = output_.right[position];
    return (value - right.expected) / std::max<double>(right.allowed, output_.step_at(output_.got[position]));
  }

  const Problem& problem_;
  const Comparison& comparison_;
  const ComparedOutput& output_;
  size_t length_;
};

bool is_linear_in(const Sample& sample, size_t input, const Deadline& deadline) {
  const auto all = [](int64_t /*position*/) { return true; };
  Row sum = sample.change(input, all, 2, deadline).front();
  const double size = dot(sum, sum);
  add_multiple(sum, sample.change(input, all, 0, deadline).front(), 1);
  return size > 0 && dot(sum, sum) < size * 1e-6;
}

// The multiple of each of `terms` in `error`, by least squares. Nothing unless that leaves it within bounds.
std::optional<Row> fit_multiples(Row error, const Rows& terms) {
  constexpr int kSweeps = 200;
  Row multiples(terms.size());
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (size_t k = 0; k < terms.size(); ++k) {
      const double size = dot(terms[k], terms[k]);
      const double step = size < 1 ? 0 : dot(error, terms[k]) / size;
      multiples[k] += step;
      add_multiple(error, terms[k], -step);
    }
  }
  return std::ranges::all_of(error, [](double left) { return std::abs(left) <= 1; })
             ? std::optional(multiples)
             : std::nullopt;
}

// For the first row, if every row fits. `terms` is by tile and then by row, and `together` tiles share a
// factor.
std::optional<Row> fit_factors(const Sample& sample, const std::vector<Rows>& terms, size_t together) {
  std::optional<Row> factors;
  for (size_t k = sample.errors.size(); k-- > 0;) {
    Rows merged((terms.size() + together - 1) / together, Row(sample.errors[k].size()));
    for (size_t tile = 0; tile < terms.size(); ++tile)
      add_multiple(merged[tile / together], terms[tile][k], 1);
    // Otherwise the axis is one of the output's own, and nothing is summed along it.
    const auto reaches_first = [](const Row& term) { return std::abs(term.front()) > 1e-3; };
    if (std::ranges::count_if(merged, reaches_first) < 2) return std::nullopt;
    factors = fit_multiples(sample.errors[k], merged);
    if (!factors) return std::nullopt;
  }
  if (!factors) return std::nullopt;
  for (double& factor : *factors) factor = std::round((1 + factor) * 100) / 100 + 0.0;
  return factors;
}

std::string describe_axis(const Sample& sample, const Problem& problem, size_t input, size_t axis,
                          const Deadline& deadline) {
  const AxisSplit around = split_at(problem.inputs[input].desc().shape, axis);
  const auto most = static_cast<int64_t>(std::min(kMostTiles, sample.errors.front().size() - kSpareElements));
  int64_t tile = kShortestTile;
  while (ceil_div(around.extent, tile) > most) tile *= 2;
  std::vector<Rows> terms;
  for (int64_t index = 0; index * tile < around.extent && tile < around.extent; ++index) {
    const auto is_in_tile = [&](int64_t position) {
      return position / around.inner % around.extent / tile == index;
    };
    terms.push_back(sample.change(input, is_in_tile, 2, deadline));
  }
  for (size_t together = kMostTiles; together > 0; together /= 2) {
    const std::optional<Row> factors = fit_factors(sample, terms, together);
    if (!factors) continue;
    if (std::ranges::max(*factors) - std::ranges::min(*factors) < 0.05) break;
    return fmt::format(
        "A wrong row is the sum of the right terms from each tile of {} along axis {} of {}, but with a "
        "factor "
        "for each tile that should be 1, such as {}.",
        tile * static_cast<int64_t>(together), axis, problem.graph.value_names[input],
        fmt::join(*factors, ", "));
  }
  return "";
}

}  // namespace

std::string describe_tile_factors(const Problem& problem, const Comparison& comparison,
                                  const Deadline& deadline) {
  const ComparedOutput& output = comparison.front();
  if (output.is_moved || output.wrong.empty() || output.shape.empty() ||
      std::cmp_less(output.shape.back(), kSpareElements + 2))
    return "";
  const Sample sample(problem, comparison);
  try {
    for (size_t input = 0; input < problem.inputs.size() && !sample.errors.empty(); ++input) {
      const TensorDesc& desc = problem.inputs[input].desc();
      if (!is_float(desc.dtype) || desc.count() <= kShortestTile || !is_linear_in(sample, input, deadline))
        continue;
      for (size_t axis = desc.rank(); axis-- > 0;) {
        if (std::string text = describe_axis(sample, problem, input, axis, deadline); !text.empty())
          return text;
      }
    }
  } catch (const OutOfTime&) {  // NOLINT(bugprone-empty-catch): there is nothing to tell.
  }
  return "";
}

}  // namespace conform
