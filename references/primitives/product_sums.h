// A block of a matrix product, with the sums that its error bound needs.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "references/primitives/operand.h"
#include "references/primitives/simd/gemm.h"
#include "references/primitives/sum_error.h"

namespace conform {

// An operand seen as a stack of matrices.
struct MatrixSource {
  explicit MatrixSource(const Operand& operand);

  TensorReader values;
  std::optional<TensorReader> errors;
  std::optional<TensorReader> typicals;  // There if `errors` is.
};

// Each vector has an entry per element of the block, over the terms t = a * b of that element.
class ProductSums {
 public:
  struct Block {
    int64_t rows;
    int64_t columns;
    int64_t depth;
    int64_t a_first;  // The position in a of the block's first row. Rows of a are `depth` long.
    int64_t b_first;  // Likewise in b.
    int64_t b_pitch;  // The length of b's rows.
    bool b_is_transposed;
  };

  // The part of a block's terms that starts at depth k.
  struct Step {
    static constexpr int64_t kDepth = 256;

    Step(const Block& block, int64_t k);
    template <class Real>
    void read_a(const TensorReader& reader, std::vector<Real>& out) const {
      reader.block(block.a_first + k, gemm.rows, gemm.depth, block.depth, out);
    }
    // Dense, and transposed if the block's b is.
    template <class Real>
    void read_b(const TensorReader& reader, std::vector<Real>& out) const {
      const Patch b = of_b();
      reader.block(b.offset, b.rows, b.columns, b.row_step, out);
    }
    // Counted in b's logical order.
    [[nodiscard]] Patch of_b() const {
      if (block.b_is_transposed) return {block.b_first + k, gemm.columns, block.b_pitch, gemm.depth, 1};
      return {block.b_first + k * block.b_pitch, gemm.depth, block.b_pitch, gemm.columns, 1};
    }

    const Block& block;
    int64_t k;
    Gemm gemm;
  };

  // What one operand's errors do to each sum. With s their typical sizes and w the other operand:
  struct Carried {
    std::vector<double> worst;        // Never NaN.
    std::vector<double> independent;  // sum (s w)^2
    std::vector<double> one_way;      // sum s w
    std::vector<double> outward;      // The same, with each s away from zero.
  };

  void compute(const MatrixSource& a, const MatrixSource& b, const Block& block);
  // After `compute`: where the sum is infinite, makes `absolute` that of the finite terms alone.
  void leave_out_infinite_terms(const MatrixSource& a, const MatrixSource& b, const Block& block);

  [[nodiscard]] TermSums at(size_t i) const { return {sum[i], absolute[i], squares[i], largest_partial[i]}; }

  std::vector<double> sum;
  std::vector<double> absolute;
  std::vector<double> squares;
  std::vector<double> largest_partial;  // At the ends of the steps.
  std::array<Carried, 2> carried;       // Of a and of b. Empty for an exact operand.
  bool whole_numbers = false;           // Every value of the operands is one.

 private:
  // Side 1 is b, which it packs.
  void read(const Step& step, size_t side, const TensorReader& reader, std::vector<double>& out);
  void carry(const Step& step, size_t side, const MatrixSource& source, const MatrixSource& other);

  std::array<std::vector<double>, 2> values_;  // Of a and of b, like the next four.
  std::array<std::vector<double>, 2> sizes_;
  std::array<std::vector<double>, 2> squares_;
  std::array<bool, 2> is_moderate_{};  // No value is nearly infinite, or NaN.
  std::array<std::vector<double>, 2> work_;
  std::vector<double> typicals_;
  std::vector<double> dense_;
};

}  // namespace conform
