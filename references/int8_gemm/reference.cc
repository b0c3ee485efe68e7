// The quantised product in blocks. Unsigned arithmetic gives the wrap at 32 bits.
#include <algorithm>
#include <cmath>

#include "references/core/parallel.h"
#include "references/core/product_sums.h"
#include "references/core/streaming.h"
#include "references/int8_gemm/dot_block.h"
#include "references/int8_gemm/problem.h"
#include "references/int8_gemm/requantize.h"
#include "references/simd/convert.h"

namespace conform {
namespace {

using namespace int8_input;  // NOLINT(google-build-using-namespace)

constexpr int64_t kBlockRows = 240;
constexpr int64_t kBlockColumns = 480;

uint32_t wrapped(double whole_number) { return static_cast<uint32_t>(static_cast<int64_t>(whole_number)); }

// An optional scalar or vector, as one entry per row or column.
std::vector<Bounded> per_index(const Operand* input, int64_t length, double if_absent) {
  std::vector<Bounded> entries(static_cast<size_t>(length), {if_absent, 0});
  if (input == nullptr) return entries;
  const std::vector<double> values = TensorReader(broadcast_to(input->view, {length})).all_values();
  const std::vector<double> errors = TensorReader(broadcast_to(error_or_zero(*input), {length})).all_values();
  for (size_t i = 0; i < entries.size(); ++i) entries[i] = {values[i], errors[i]};
  return entries;
}

// An operand that an earlier node left between two whole numbers is taken at the nearer one.
Operand on_whole_numbers(const Operand& operand) {
  if (operand.view.desc.dtype != DType::f64) return operand;
  std::vector<double> values = TensorReader(operand.view).all_values();
  std::vector<double> errors = TensorReader(error_or_zero(operand)).all_values();
  for (size_t i = 0; i < values.size(); ++i) {
    errors[i] += values[i] - std::floor(values[i]);
    values[i] = std::floor(values[i]);
  }
  Operand result{tensor_of(operand.view.desc.shape, std::move(values))};
  if (operand.error) result.error = tensor_of(operand.view.desc.shape, std::move(errors));
  return result;
}

// The operand less its zero points, for the rare product whose operands are inexact.
Operand centered(const Operand& operand, const std::vector<Bounded>& zero_points) {
  std::vector<double> values = TensorReader(operand.view).all_values();
  const auto depth = static_cast<size_t>(operand.view.desc.shape.back());
  for (size_t i = 0; i < values.size(); ++i) values[i] -= zero_points[i / depth].value;
  return {tensor_of(operand.view.desc.shape, std::move(values)), operand.error};
}

class Product {
 public:
  explicit Product(const Evaluation& evaluation)
      : output_(evaluation.outputs[0].desc),
        n_(output_.shape.back()),
        m_(output_.count() / n_),
        k_(evaluation.inputs[kB]->view.desc.shape[1]),
        a_(on_whole_numbers(*evaluation.inputs[kA])),
        b_(on_whole_numbers(*evaluation.inputs[kB])),
        a_zero_(per_index(evaluation.inputs[kAZeroPoint], m_, 0)),
        b_zero_(per_index(evaluation.inputs[kBZeroPoint], n_, 0)),
        bias_(per_index(evaluation.inputs[kBias], n_, 0)),
        scale_(per_index(evaluation.inputs[kScale], n_, 1)),
        out_zero_point_(static_cast<double>(evaluation.attrs.get<int64_t>("out_zero_point"))) {
    if (a_.error || b_.error) inexact_.emplace(centered(a_, a_zero_), centered(b_, b_zero_));
    const auto has_error = [](const Bounded& entry) { return entry.error > 0; };
    sums_are_final_ = output_.dtype == DType::s32 && !inexact_ && std::ranges::none_of(a_zero_, has_error) &&
                      std::ranges::none_of(b_zero_, has_error) && std::ranges::none_of(bias_, has_error);
  }

  void stream(OutputSink& sink) const {
    const int64_t column_blocks = ceil_div(n_, kBlockColumns);
    parallel_chunks(ceil_div(m_, kBlockRows) * column_blocks, 1, [&](int64_t block, int64_t /*count*/) {
      const int64_t row = block / column_blocks * kBlockRows;
      const int64_t column = block % column_blocks * kBlockColumns;
      stream_block({a_.view, row, std::min(kBlockRows, m_ - row)},
                   {b_.view, column, std::min(kBlockColumns, n_ - column)}, sink);
    });
  }

 private:
  // sum (a - za) (b - zb) = sum a b - zb sum a - za (sum b - K zb), whatever shifts both a and za, or b and
  // zb.
  void add_zero_points_and_bias(DotBlock& block, size_t first_row, size_t first_column) const {
    const size_t columns = block.b.sums.size();
    std::vector<uint32_t> zb(columns);
    std::vector<uint32_t> bias(columns);
    for (size_t j = 0; j < columns; ++j) {
      zb[j] = wrapped(b_zero_[first_column + j].value) + block.b.shift;
      bias[j] = wrapped(bias_[first_column + j].value);
      block.b.sums[j] -= static_cast<uint32_t>(k_) * zb[j];
    }
    for (size_t i = 0; i < block.a.sums.size(); ++i) {
      const uint32_t za = wrapped(a_zero_[first_row + i].value) + block.a.shift;
      const uint32_t a_sum = block.a.sums[i];
      uint32_t* dots = block.dots.data() + i * static_cast<size_t>(block.pitch);
      for (size_t j = 0; j < columns; ++j) dots[j] += bias[j] - zb[j] * a_sum - za * block.b.sums[j];
    }
  }

  void stream_block(const RowRange& a, const RowRange& b, OutputSink& sink) const {
    DotBlock block = multiply_rows(a, b);
    add_zero_points_and_bias(block, static_cast<size_t>(a.first), static_cast<size_t>(b.first));
    ProductSums errors;
    if (inexact_) {
      errors.compute(inexact_->first, inexact_->second,
                     {a.count, b.count, k_, a.first * k_, b.first * k_, k_, true}, false);
    }
    std::vector<double> values(static_cast<size_t>(b.count));
    std::vector<double> bounds(values.size());
    for (int64_t i = 0; i < a.count; ++i) {
      widen(DType::s32, reinterpret_cast<const std::byte*>(block.dots.data() + i * block.pitch), b.count,
            values.data());
      for (size_t j = 0; !sums_are_final_ && j < values.size(); ++j) {
        const size_t n = static_cast<size_t>(b.first) + j;
        Bounded sum{values[j], 2 * bias_[n].error};
        if (inexact_) sum.error += errors.carried[static_cast<size_t>(i) * values.size() + j];
        if (a_zero_[static_cast<size_t>(a.first + i)].error > 0 || b_zero_[n].error > 0) sum.error = INFINITY;
        const Bounded result = requantize(sum, scale_[n], output_.dtype, out_zero_point_);
        values[j] = result.value;
        bounds[j] = result.error;
      }
      sink.values(0, (a.first + i) * n_ + b.first, values, bounds);
    }
  }

  const TensorDesc& output_;
  int64_t n_;
  int64_t m_;  // With the batch folded in.
  int64_t k_;
  Operand a_;
  Operand b_;
  std::vector<Bounded> a_zero_;
  std::vector<Bounded> b_zero_;
  std::vector<Bounded> bias_;
  std::vector<Bounded> scale_;
  double out_zero_point_;
  std::optional<std::pair<MatrixSource, MatrixSource>> inexact_;
  bool sums_are_final_ = false;
};

}  // namespace

void evaluate_int8_gemm(const Evaluation& evaluation) { Product(evaluation).stream(evaluation.sink); }

}  // namespace conform
