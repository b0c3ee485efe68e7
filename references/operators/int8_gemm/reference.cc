// The quantised product in blocks. Unsigned arithmetic gives the wrap at 32 bits.
#include <algorithm>
#include <cmath>

#include "references/operators/int8_gemm/dot_block.h"
#include "references/operators/int8_gemm/packed_rows.h"
#include "references/operators/int8_gemm/problem.h"
#include "references/operators/int8_gemm/requantize.h"
#include "references/primitives/elements.h"
#include "references/tensor/convert.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

using namespace int8_input;  // NOLINT(google-build-using-namespace)

constexpr int64_t kBlockRows = 516;
constexpr int64_t kBlockColumns = 256;
constexpr int64_t kRowsSent = 32;

uint32_t wrapped(double whole_number) { return static_cast<uint32_t>(static_cast<int64_t>(whole_number)); }

// An optional scalar or vector, as one entry per row or column.
std::vector<double> per_index(const Operand* input, int64_t length, double if_absent) {
  return input != nullptr ? TensorReader(broadcast_to(input->view, {length})).all_values()
                          : std::vector<double>(static_cast<size_t>(length), if_absent);
}

// A mistake is also tried on an operand that an earlier node left in doubt.
TensorView in_its_dtype(const Operand& operand) {
  return operand.view.desc.dtype == DType::f64 ? primitive::converted(operand.view, operand.dtype)
                                               : operand.view;
}

class Product {
 public:
  explicit Product(const Evaluation& evaluation)
      : output_(evaluation.outputs[0].desc),
        n_(output_.shape.back()),
        m_(output_.count() / n_),
        k_(evaluation.inputs[kB]->view.desc.shape[1]),
        a_(in_its_dtype(*evaluation.inputs[kA])),
        b_(in_its_dtype(*evaluation.inputs[kB])),
        a_zero_(per_index(evaluation.inputs[kAZeroPoint], m_, 0)),
        b_zero_(per_index(evaluation.inputs[kBZeroPoint], n_, 0)),
        bias_(per_index(evaluation.inputs[kBias], n_, 0)),
        scale_(per_index(evaluation.inputs[kScale], n_, 1)),
        out_zero_point_(static_cast<double>(evaluation.attrs.get<int64_t>("out_zero_point"))) {}

  void stream(OutputSink& sink) const {
    const int64_t column_blocks = ceil_div(n_, kBlockColumns);
    parallel_chunks(ceil_div(m_, kBlockRows) * column_blocks, 1, [&](int64_t block, int64_t /*count*/) {
      const int64_t row = block / column_blocks * kBlockRows;
      const int64_t column = block % column_blocks * kBlockColumns;
      stream_block({a_, row, std::min(kBlockRows, m_ - row)},
                   {b_, column, std::min(kBlockColumns, n_ - column)}, sink);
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
      zb[j] = wrapped(b_zero_[first_column + j]) + block.b.shift;
      bias[j] = wrapped(bias_[first_column + j]);
      block.b.sums[j] -= static_cast<uint32_t>(k_) * zb[j];
    }
    const bool has_zb = std::ranges::any_of(zb, [](uint32_t zero) { return zero != 0; });
    std::optional<uint32_t> last_za;
    std::vector<uint32_t> of_columns(columns);
    for (size_t i = 0; i < block.a.sums.size(); ++i) {
      const uint32_t za = wrapped(a_zero_[first_row + i]) + block.a.shift;
      for (size_t j = 0; last_za != za && j < columns; ++j) of_columns[j] = bias[j] - za * block.b.sums[j];
      last_za = za;
      const std::span dots(block.dots.data() + i * columns, columns);
      add_row(of_columns, dots);
      for (size_t j = 0; has_zb && j < columns; ++j) dots[j] -= zb[j] * block.a.sums[i];
    }
  }

  void stream_block(const RowRange& a, const RowRange& b, OutputSink& sink) const {
    DotBlock block = multiply_rows(a, b);
    add_zero_points_and_bias(block, static_cast<size_t>(a.first), static_cast<size_t>(b.first));
    std::vector<double> values(static_cast<size_t>(std::min(kRowsSent, a.count) * b.count));
    std::vector<double> bounds(values.size());
    for (int64_t i = 0; i < a.count; i += kRowsSent) {
      const auto count = static_cast<size_t>(std::min(kRowsSent, a.count - i) * b.count);
      widen(DType::s32, reinterpret_cast<const std::byte*>(block.dots.data() + i * b.count),
            static_cast<int64_t>(count), values.data());
      for (size_t j = 0; output_.dtype != DType::s32 && j < count; ++j) {
        const double scale = scale_[static_cast<size_t>(b.first) + j % static_cast<size_t>(b.count)];
        const Bounded result = requantize(values[j], scale, output_.dtype, out_zero_point_);
        values[j] = result.value;
        bounds[j] = result.error;
      }
      sink.rows(0, {(a.first + i) * n_ + b.first, b.count, n_}, {values.data(), count},
                {bounds.data(), count});
    }
  }

  const TensorDesc& output_;
  int64_t n_;
  int64_t m_;  // With the batch folded in.
  int64_t k_;
  TensorView a_;
  TensorView b_;
  std::vector<double> a_zero_;
  std::vector<double> b_zero_;
  std::vector<double> bias_;
  std::vector<double> scale_;
  double out_zero_point_;
};

}  // namespace

void evaluate_int8_gemm(const Evaluation& evaluation) { Product(evaluation).stream(evaluation.sink); }

}  // namespace conform
