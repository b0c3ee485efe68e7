#include "harness/judge/whole_tensor.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "harness/judge/compare.h"
#include "harness/judge/judgement.h"
#include "references/primitives/simd/vector_math.h"

namespace conform {
namespace {

constexpr double kFixedPoint = 1 << 20;
constexpr int64_t kLeastRmsElements = 256;
constexpr double kMostRms = 1.3;
constexpr int64_t kLeastGroups = 32;
constexpr double kMostBias = 0.25;
// A biased store shows everywhere, so a sample of a large output is enough.
constexpr int64_t kMostGroups = 1024;
constexpr int64_t kBiasSample = int64_t{1} << 20;

}  // namespace

WholeTensorJudge::WholeTensorJudge(const WholeTensorTests& tests, DType dtype)
    : tests_(tests),
      dtype_(dtype),
      groups_(size_of(dtype) == 2 && tests.groups >= kLeastGroups
                  ? static_cast<size_t>(std::min(tests.groups, kMostGroups))
                  : 0) {}

void WholeTensorJudge::add_rms(double sum, int64_t count) {
  if (!tests_.rms) return;
  rms_.total += std::llround(sum * kFixedPoint);
  rms_.count += count;
}

void WholeTensorJudge::add_bias(int64_t first, const double* got, std::span<const double> exact) {
  if (groups_.empty() || first >= std::max(kBiasSample, kLeastGroups * tests_.group_length)) return;
  // Small elements are mostly noise. For normal values, this is their median size.
  double threshold = 0.85 * sum_of_sizes(exact) / static_cast<double>(exact.size());
  const FloatFormat& format = format_of(dtype_);
  // Below the normal range every value may round the same way: to zero.
  threshold = std::max(threshold, std::ldexp(1.0, format.min_exponent));
  for (int64_t begin = 0, end = 0; begin < std::ssize(exact); begin = end) {
    end = std::min<int64_t>(std::ssize(exact),
                            begin + tests_.group_length - (first + begin) % tests_.group_length);
    const auto group = static_cast<size_t>((first + begin) / tests_.group_length % tests_.groups);
    if (group >= groups_.size()) continue;
    const auto [total, count] =
        outward_errors(got + begin, {exact.begin() + begin, exact.begin() + end}, threshold, format);
    groups_[group].total += std::llround(total * kFixedPoint);
    groups_[group].count += count;
  }
}

std::string WholeTensorJudge::test(Judgement& judgement) const {
  const auto mean_of = [](const Sum& sum) {
    return static_cast<double>(sum.total) / kFixedPoint / static_cast<double>(sum.count);
  };
  std::string failure;
  if (rms_.count >= kLeastRmsElements) {
    add_check(judgement, "rms");
    if (const double rms = std::sqrt(mean_of(rms_)); rms > kMostRms) {
      failure = fmt::format(
          "every element is within its error bound, but the RMS error is {:.2f} times that of a correct "
          "kernel (the limit is {})",
          rms, kMostRms);
    }
  }
  double groups = 0;
  double total = 0;
  double squares = 0;
  for (const Sum& group : groups_) {
    if (group.count == 0) continue;
    groups += 1;
    total += mean_of(group);
    squares += mean_of(group) * mean_of(group);
  }
  if (groups < kLeastGroups) return failure;
  add_check(judgement, "bias");
  const double mean = total / groups;
  const double deviation = std::sqrt(std::max(squares - groups * mean * mean, 0.0) / (groups - 1));
  const double limit = kMostBias + (mean < 0 ? tests_.drift / format_of(dtype_).unit_roundoff() : 0);
  if (std::abs(mean) - 4 * deviation / std::sqrt(groups) > limit) {
    failure = fmt::format(
        "every element is within its error bound, but the rounding is biased: on average the results are "
        "{:.2f} ulp {} zero (the limit is {:.2f})",
        std::abs(mean), mean < 0 ? "toward" : "away from", limit);
  }
  return failure;
}

}  // namespace conform
