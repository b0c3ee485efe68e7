// A plain tiled product, without tensor cores. Each thread decodes one row of a or of b into the panels.
#include "device_impls/kernels/common/panels.h"
#include "device_impls/kernels/common/rows.h"
#include "device_impls/kernels/ops/quantized/kernels.h"

namespace conform::kernels {
namespace {

struct ScaledMmParameters : ScaledMmProblem {
  Divisor column_tiles;
};

struct ScaledMmTile {
  static constexpr int kSide = 32;
  static constexpr int kDepth = 32;
  static constexpr int kOwn = 4;  // A thread has a square of sums.
  static constexpr int kThreads = 2 * kSide;
  static_assert(kThreads * kOwn * kOwn == kSide * kSide);

  struct Shared {
    Panel<float, kDepth, kSide> operands[2];
  };

  static CONFORM_DEVICE Row scales_of(const ScaledOperand& operand, int64_t row) {
    return row_of(operand.scales, divide(row, operand.block.rows).quotient);
  }

  static CONFORM_DEVICE void stage_row(const ScaledMmProblem& p, const ScaledOperand& operand, int64_t row,
                                       int64_t k, Panel<float, kDepth, kSide>& panel) {
    const int place = thread_index() % kSide;
    const int depth = live_part(p.k - k, kDepth);
    const Row codes = row_of(operand.codes, row);
    CONFORM_NO_UNROLL
    for (int d = 0; d < depth; d += kRunLength) {
      const Run<float> run = load_values(codes, run_from(k + d, p.k));
      CONFORM_UNROLL
      for (int i = 0; i < kRunLength; ++i) panel.at[d + i][place] = run.at[i];
    }
    if (p.scales_sums) return;
    const Row scales = scales_of(operand, row);
    CONFORM_NO_UNROLL
    for (int d = 0; d < depth;) {
      const Division across = divide(k + d, operand.block.columns);
      const float scale = load_value(scales, across.quotient);
      const int end = d + live_part(operand.block.columns.value - across.remainder, depth - d);
      CONFORM_NO_UNROLL
      for (; d < end; ++d) panel.at[d][place] *= scale;
    }
  }

  static CONFORM_DEVICE void store(const ScaledMmProblem& p, int64_t row, int64_t column, float y) {
    if (row >= p.operands[0].rows || column >= p.operands[1].rows) return;
    if (p.scales_sums) {
      y *= load_value(scales_of(p.operands[0], row), 0);
      y *= load_value(scales_of(p.operands[1], column), 0);
    }
    if (p.global_scale != nullptr) y *= *p.global_scale;
    if (p.bias.data != nullptr) y += load_value(row_at(p.bias, 0), column);
    store_float(p.out.data, p.out.dtype, matrix_offset(p.out, 0, row, column), y);
  }

  static CONFORM_DEVICE void kernel(const ScaledMmParameters& p, int64_t block) {
    auto& shared = block_shared<Shared>();
    const Division tile = divide(block, p.column_tiles);
    const int64_t top = tile.quotient * kSide;
    const int64_t left = tile.remainder * kSide;
    const int side = thread_index() / kSide;
    const int64_t staged = (side == 0 ? top : left) + (thread_index() % kSide);
    const int row = thread_index() / (kSide / kOwn) * kOwn;
    const int column = thread_index() % (kSide / kOwn) * kOwn;
    const bool live = top + row < p.operands[0].rows && left + column < p.operands[1].rows;

    // A panel's sums of s8 products are exact in f32, and their totals are in f64.
    double totals[kOwn * kOwn] = {};
    for (int64_t k = 0; k < p.k; k += kDepth) {
      if (k > 0) sync_block();
      if (staged < p.operands[side].rows) stage_row(p, p.operands[side], staged, k, shared.operands[side]);
      sync_block();
      if (!live) continue;
      float sums[kOwn][kOwn] = {};
      accumulate(sums, shared.operands[0].at, row, shared.operands[1], column, live_part(p.k - k, kDepth));
      CONFORM_UNROLL
      for (int i = 0; i < kOwn * kOwn; ++i) totals[i] += sums[i / kOwn][i % kOwn];
    }
    CONFORM_NO_UNROLL
    for (int i = 0; live && i < kOwn * kOwn; ++i) {
      store(p, top + row + (i / kOwn), left + column + (i % kOwn), static_cast<float>(totals[i]));
    }
  }
};

}  // namespace

void launch_scaled_mm(Stream& stream, const ScaledMmProblem& problem) {
  using Tile = ScaledMmTile;
  const ScaledMmParameters p{problem, make_divisor(ceil_divide(problem.operands[1].rows, Tile::kSide))};
  launch<Tile::kernel, Occupancy{Tile::kThreads, 0}>(
      stream, "scaled_mm", ceil_divide(p.operands[0].rows, Tile::kSide) * p.column_tiles.value,
      Tile::kThreads, p);
}

}  // namespace conform::kernels
