#include "references/operators/attention/sources.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "references/primitives/line_patterns.h"
#include "references/primitives/simd/vector_math.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

// Of `keys` times a share of the sum of squares, what chance gives the worst of many columns.
constexpr double kByChance = 32;

double sampled_rms(const TensorReader& reader) {
  std::vector<double> sample;
  const int64_t count = std::min<int64_t>(reader.desc().count(), 4096);
  reader.block(0, 1, count, count, sample);
  return std::sqrt(sum_of_squares(sample) / static_cast<double>(std::max<int64_t>(count, 1)));
}

// Equal keys get equal weights, which round alike. This gives each distinct key random signs, and says how
// many times their sum of squares the centred values then add up to: about 1, unless they follow the keys.
double dependence_on_keys(const AttentionProblem& problem, const AttentionSources& sources, int64_t head) {
  constexpr size_t kSigns = 8;
  const auto columns = static_cast<size_t>(problem.value_depth);
  std::vector<double> sums((kSigns + 2) * columns);  // Then the plain sums, and the sums of squares.
  std::array<double, kSigns> sign_sums{};
  std::vector<double> row;
  for (int64_t key = head * problem.keys; key < (head + 1) * problem.keys; ++key) {
    sources.k.values.block(key * problem.depth, 1, problem.depth, problem.depth, row);
    const size_t hash = std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(row.data()), row.size() * sizeof(double)});
    sources.v.values.block(key * problem.value_depth, 1, problem.value_depth, problem.value_depth, row);
    for (size_t s = 0; s <= kSigns; ++s) {
      const double sign = s == kSigns || (hash >> s & 1) != 0 ? 1 : -1;
      if (s < kSigns) sign_sums[s] += sign;
      for (size_t c = 0; c < columns; ++c) sums[s * columns + c] += sign * row[c];
    }
    for (size_t c = 0; c < columns; ++c) sums[(kSigns + 1) * columns + c] += row[c] * row[c];
  }
  double worst = 0;
  for (size_t c = 0; c < columns; ++c) {
    const double mean = sums[kSigns * columns + c] / static_cast<double>(problem.keys);
    double squares = 0;
    for (size_t s = 0; s < kSigns; ++s) squares += std::pow(sums[s * columns + c] - mean * sign_sums[s], 2);
    worst = std::fmax(worst, squares / kSigns / sums[(kSigns + 1) * columns + c]);
  }
  return worst;
}

}  // namespace

AttentionSources::AttentionSources(const AttentionProblem& problem, std::span<const Operand* const> inputs,
                                   const Precision& precision)
    : q({inputs[0]->view}),
      k({inputs[1]->view}),
      v({inputs[2]->view}),
      q_patterns(patterns_of_lines(inputs[0]->view, precision.u)),
      k_patterns(patterns_of_lines(inputs[1]->view, precision.u)),
      key_sum_underflow(static_cast<double>(problem.keys) * precision.accumulator.smallest_subnormal()) {
  if (inputs[3] != nullptr) mask.emplace(broadcast_to(inputs[3]->view, problem.score_shape()));
  const TensorView columns = with_last_axes_swapped(inputs[2]->view);
  const std::vector<Pattern> v_patterns = patterns_of_lines(columns, precision.u);
  const Pattern of_values = std::accumulate(v_patterns.begin(), v_patterns.end(), Pattern{}, worse_of);
  parallel_chunks(v.values.desc().count(), kElementsPerTask, [&](int64_t first, int64_t count) {
    std::vector<double> rows;
    v.values.block(first, 1, count, 0, rows);
    if (!std::isfinite(sum_of(rows))) std::atomic_ref(has_finite_values).store(false);
  });

  // Where scores hardly vary, the weights are nearly equal, and all rows share them.
  const double score_deviation =
      std::abs(problem.scale) * std::sqrt(problem.depth) * sampled_rms(q.values) * sampled_rms(k.values);
  const bool has_random_weights = score_deviation >= 0.25 && has_random_lines(inputs[0]->view, q_patterns) &&
                                  has_random_lines(inputs[1]->view, k_patterns);
  double coherent = static_cast<double>(problem.keys) * of_values.order;
  for (int64_t head = 0; !has_random_weights && problem.keys > 0 && head < problem.batch * problem.kv_heads;
       ++head)
    coherent = std::max(coherent, dependence_on_keys(problem, *this, head));
  if (coherent > kByChance) spread = std::sqrt(coherent);
  is_random = has_random_weights && spread == 1 && has_finite_values && has_random_lines(columns, v_patterns);
  const Pattern of_terms{.repeats = has_random_weights ? 0.0 : 1.0, .lost = of_values.lost};
  key_sum_error =
      3 * precision.h + 2 * SumError(precision, problem.keys, true, of_terms).random_form().of_sum;
}

}  // namespace conform
