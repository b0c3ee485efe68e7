#include "references/core/product_sums.h"

#include <algorithm>
#include <cmath>

#include "references/simd/vector_math.h"

namespace conform {
namespace {

// Stands in for an infinite magnitude, so that its product with an error of zero is zero. Its product with
// any other error is past kUnbounded.
constexpr double kNearlyInfinite = 1e150;
constexpr double kUnbounded = 1e100;

void cap(std::vector<double>& magnitudes) {
  for (double& magnitude : magnitudes) magnitude = std::fmin(magnitude, kNearlyInfinite);
}

void keep_finite_sizes(std::vector<double>& values) {
  for (double& value : values) value = std::isfinite(value) ? std::abs(value) : 0;
}

}  // namespace

MatrixSource::MatrixSource(const Operand& operand) : values(operand.view) {
  if (operand.error) errors.emplace(*operand.error);
}

ProductSums::Step::Step(const Block& block, int64_t k)
    : block(block),
      k(k),
      gemm{block.rows, block.columns, std::min(kDepth, block.depth - k), block.b_is_transposed} {}

void ProductSums::Step::read_a(const TensorReader& reader, std::vector<double>& out) const {
  reader.block(block.a_first + k, gemm.rows, gemm.depth, block.depth, out);
}

void ProductSums::Step::read_b(const TensorReader& reader, std::vector<double>& out) const {
  if (block.b_is_transposed) {
    reader.block(block.b_first + k, gemm.columns, gemm.depth, block.b_pitch, out);
  } else {
    reader.block(block.b_first + k * block.b_pitch, gemm.depth, gemm.columns, block.b_pitch, out);
  }
}

void ProductSums::compute(const MatrixSource& a, const MatrixSource& b, const Block& block,
                          bool with_squares) {
  for (std::vector<double>* sums : {&sum, &absolute, &squares, &carried}) {
    assign_zeros(*sums, block.rows * block.columns);
  }
  whole_numbers = !a.errors && !b.errors;
  for (int64_t k = 0; k < block.depth; k += Step::kDepth) {
    const Step step(block, k);
    const Gemm& gemm = step.gemm;
    step.read_a(a.values, a_);
    step.read_b(b.values, b_);
    whole_numbers = whole_numbers && all_whole_numbers(a_) && all_whole_numbers(b_);
    add_product(gemm, a_.data(), b_.data(), sum.data());
    if (with_squares) {
      squares_of(a_, a_work_);
      squares_of(b_, b_work_);
      add_product(gemm, a_work_.data(), b_work_.data(), squares.data());
    }
    absolutes_of(a_, a_);
    absolutes_of(b_, b_);
    add_product(gemm, a_.data(), b_.data(), absolute.data());

    // (|a| + ea) (|b| + eb) - |a| |b| = ea |b| + (|a| + ea) eb
    if (a.errors) {
      step.read_a(*a.errors, a_work_);
      cap(b_);
      add_product(gemm, a_work_.data(), b_.data(), carried.data());
      for (size_t i = 0; i < a_.size(); ++i) a_[i] += a_work_[i];
    }
    if (b.errors) {
      step.read_b(*b.errors, b_work_);
      cap(a_);
      add_product(gemm, a_.data(), b_work_.data(), carried.data());
    }
  }
  if (!a.errors && !b.errors) return;
  for (size_t i = 0; i < carried.size(); ++i) {
    if (!(carried[i] <= kUnbounded)) carried[i] = INFINITY;
    absolute[i] += carried[i];
  }
}

void ProductSums::leave_out_infinite_terms(const MatrixSource& a, const MatrixSource& b, const Block& block) {
  std::vector<double> finite(sum.size());
  for (int64_t k = 0; k < block.depth; k += Step::kDepth) {
    const Step step(block, k);
    step.read_a(a.values, a_);
    step.read_b(b.values, b_);
    keep_finite_sizes(a_);
    keep_finite_sizes(b_);
    add_product(step.gemm, a_.data(), b_.data(), finite.data());
  }
  for (size_t i = 0; i < sum.size(); ++i) {
    if (std::isinf(sum[i])) absolute[i] = finite[i] + carried[i];
  }
}

}  // namespace conform
