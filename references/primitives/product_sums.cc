#include "references/primitives/product_sums.h"

#include <algorithm>
#include <cmath>

#include "references/primitives/simd/product_errors.h"
#include "references/primitives/simd/vector_math.h"

namespace conform {
namespace {

// Stands in for an infinite magnitude, so that its product with an error of zero is zero. Its product with
// any other error is past kUnbounded.
constexpr double kNearlyInfinite = 1e150;
constexpr double kUnbounded = 1e100;

// As a move makes of an exact operand.
bool is_one_zero(const TensorView& view) {
  return storage_count(view.desc) == 1 && load_scalar(view.desc.dtype, view.data) == 0;
}

void keep_finite_sizes(std::vector<double>& values) {
  for (double& value : values) value = std::isfinite(value) ? std::abs(value) : 0;
}

}  // namespace

MatrixSource::MatrixSource(const Operand& operand) : values(operand.view) {
  if (!operand.error || is_one_zero(*operand.error)) return;
  errors.emplace(*operand.error);
  typicals.emplace(operand.typical.value_or(*operand.error));
}

ProductSums::Step::Step(const Block& block, int64_t k)
    : block(block), k(k), gemm{block.rows, block.columns, std::min(kDepth, block.depth - k)} {}

void ProductSums::read(const Step& step, size_t side, const TensorReader& reader, std::vector<double>& out) {
  if (side == 0) return step.read_a(reader, out);
  step.read_b(reader, dense_);
  pack_panels(step.gemm, dense_.data(), step.block.b_is_transposed, out);
}

void ProductSums::carry(const Step& step, size_t side, const MatrixSource& source,
                        const MatrixSource& other) {
  if (!source.errors || !source.typicals) return;
  const auto add_to = [&](std::vector<double>& sums, const std::vector<double>& own,
                          const std::vector<double>& others) {
    sums.resize(sum.size());
    add_product(step.gemm, (side == 0 ? own : others).data(), (side == 0 ? others : own).data(), sums.data());
  };
  const std::vector<double>& w = values_[1 - side];
  std::vector<double>& errors = work_[side];
  // How large the other operand may be, and the square of that.
  const std::vector<double>* reach = &sizes_[1 - side];
  const std::vector<double>* squared_reach = &squares_[1 - side];
  std::vector<double>& own_reach = work_[1 - side];
  const bool needs_own = other.errors || !is_moderate_[1 - side];
  if (needs_own) {
    if (other.errors) read(step, 1 - side, *other.errors, own_reach);
    reaches_of(w, other.errors ? own_reach.data() : nullptr, kNearlyInfinite, own_reach);
    reach = squared_reach = &own_reach;
  }
  read(step, side, *source.errors, errors);
  add_to(carried[side].worst, errors, *reach);
  read(step, side, *source.typicals, typicals_);
  squares_of(typicals_, errors);
  if (needs_own) squares_of(own_reach, own_reach);
  add_to(carried[side].independent, errors, *squared_reach);
  add_to(carried[side].one_way, typicals_, w);
  for (size_t i = 0; i < errors.size(); ++i) errors[i] = std::copysign(typicals_[i], values_[side][i]);
  add_to(carried[side].outward, errors, w);
}

void ProductSums::compute(const MatrixSource& a, const MatrixSource& b, const Block& block) {
  for (std::vector<double>* sums : {&sum, &absolute, &squares, &largest_partial})
    assign_zeros(*sums, block.rows * block.columns);
  carried = {};
  whole_numbers = true;
  for (int64_t k = 0; k < block.depth; k += Step::kDepth) {
    const Step step(block, k);
    if (k > 0) keep_largest_sizes(sum.data(), std::ssize(sum), largest_partial.data());
    read(step, 0, a.values, values_[0]);
    read(step, 1, b.values, values_[1]);
    whole_numbers = whole_numbers && all_whole_numbers(values_[0]) && all_whole_numbers(values_[1]);
    add_product(step.gemm, values_[0].data(), values_[1].data(), sum.data());
    for (size_t side = 0; side < 2; ++side)
      is_moderate_[side] = sizes_and_squares_of(values_[side], kNearlyInfinite, sizes_[side], squares_[side]);
    add_product(step.gemm, squares_[0].data(), squares_[1].data(), squares.data());
    add_product(step.gemm, sizes_[0].data(), sizes_[1].data(), absolute.data());
    carry(step, 0, a, b);
    carry(step, 1, b, a);
  }
  for (Carried& side : carried)
    std::ranges::replace_if(side.worst, [](double error) { return !(error <= kUnbounded); }, INFINITY);
}

void ProductSums::leave_out_infinite_terms(const MatrixSource& a, const MatrixSource& b, const Block& block) {
  std::vector<double> finite(sum.size());
  for (int64_t k = 0; k < block.depth; k += Step::kDepth) {
    const Step step(block, k);
    read(step, 0, a.values, work_[0]);
    read(step, 1, b.values, work_[1]);
    keep_finite_sizes(work_[0]);
    keep_finite_sizes(work_[1]);
    add_product(step.gemm, work_[0].data(), work_[1].data(), finite.data());
  }
  for (size_t i = 0; i < sum.size(); ++i) {
    if (std::isinf(sum[i])) absolute[i] = finite[i];
  }
}

}  // namespace conform
