#include "references/primitives/sum_error.h"

#include "references/primitives/simd/gemm.h"

namespace conform {
namespace {

SumRules sum_rules(const Precision& precision, double n, bool products) {
  const double u = precision.u;
  const double operand_error = products ? precision.operand_error : 0;
  const double lost = products ? precision.lost_in_products : 0;
  // Tensor cores truncate their sums, so with 16-bit operands the errors add up instead of cancelling.
  const double truncated = products && precision.has_16_bit_operands ? n / 2 : 0;
  // A long serial sum drops every term under half an ulp of it, as many squares are.
  const double dropped = 0.1 * n * u * std::sqrt(n * u);
  return {.n = n,
          .worst = u * (4 + 2 * n) + 2 * operand_error + 2 * lost,
          .independent = u * (8 + 4 * std::sqrt(n) + truncated) + dropped + lost,
          .of_alike = u * n,
          .operand_error = operand_error,
          .underflow = n * precision.accumulator.smallest_subnormal()};
}

}  // namespace

SumError::SumError(const Precision& precision, int64_t n, bool products, const Pattern& pattern)
    : rules_(sum_rules(precision, static_cast<double>(n), products)),
      largest_(precision.accumulator.largest()) {
  *this = with(pattern);
}

// Its errors are independent of the kernel's, and it rounds to nearest. Half a kernel's 4 sqrt(n) is then
// seven deviations.
SumError SumError::with_f32_reference() const {
  constexpr auto kRun = static_cast<double>(kGemmRun);
  const double additions = std::min(rules_.n, kRun) + std::floor(rules_.n / kRun);
  const double u = kF32.unit_roundoff();
  SumError result = *this;
  result.rules_.worst += u * additions;
  result.rules_.independent += 2 * u * std::sqrt(additions);
  result.rules_.of_alike += u * additions;
  return result.with({});
}

}  // namespace conform
