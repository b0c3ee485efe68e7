// A team takes each row. It keeps the row in registers if that fits, and otherwise reads it twice.
#include "device_impls/kernels/common/rows.h"
#include "device_impls/kernels/common/teams.h"
#include "device_impls/kernels/ops/rms_norm/kernels.h"

namespace conform::kernels {
namespace {

struct RmsNormParameters : RmsNormProblem {
  Teams teams;
};

// One thread's runs in a stretch of a row, with the residual added.
template <bool kVectors>
struct RmsShare {
  const RmsNormParameters& p;
  int64_t row;
  int64_t length;
  int rank;
  Run<float> held[kHeldRuns];

  [[nodiscard]] CONFORM_DEVICE RunSpan span_of(int64_t start, int turn) const {
    return run_from(start + held_start(p.teams, rank, turn), length);
  }

  CONFORM_DEVICE void load(int64_t start) {
    const Row x = row_of(p.x, row);
    const Row residual = row_of(p.residual, row);
    Fetched<kVectors> xs[kHeldRuns];
    Fetched<kVectors> residuals[kHeldRuns] = {};
    CONFORM_UNROLL
    for (int turn = 0; turn < kHeldRuns; ++turn) {
      xs[turn] = fetch_run<kVectors>(x, span_of(start, turn));
      if (p.residual.data != nullptr) residuals[turn] = fetch_run<kVectors>(residual, span_of(start, turn));
    }
    CONFORM_UNROLL
    for (int turn = 0; turn < kHeldRuns; ++turn) {
      held[turn] = widen_run(x.dtype, xs[turn]);
      if (p.residual.data == nullptr) continue;
      const Run<float> added = widen_run(x.dtype, residuals[turn]);
      CONFORM_UNROLL
      for (int i = 0; i < kRunLength; ++i) held[turn].at[i] += added.at[i];
    }
  }

  CONFORM_DEVICE void store(int64_t start, float factor) const {
    const Row out = row_of(p.out, row);
    const Row total = row_of(p.total, row);
    CONFORM_UNROLL
    for (int turn = 0; turn < kHeldRuns; ++turn) {
      const RunSpan span = span_of(start, turn);
      if (span.count <= 0) continue;
      Run<float> y = held[turn];
      CONFORM_UNROLL
      for (float& value : y.at) value *= factor;
      if (p.weight.data != nullptr) {
        const Run<float> weight = widen_run(p.weight.dtype, fetch_run<kVectors>(row_at(p.weight, 0), span));
        CONFORM_UNROLL
        for (int i = 0; i < kRunLength; ++i) y.at[i] *= p.weight_offset + weight.at[i];
      }
      put_run<kVectors>(out, span, y);
      if (p.total.data != nullptr) put_run<kVectors>(total, span, held[turn]);
    }
  }
};

template <bool kVectors>
CONFORM_DEVICE void rms_norm_kernel(const RmsNormParameters& p, int64_t block) {
  const Membership member = membership(p.teams, block);
  RmsShare<kVectors> share{p, member.slice, member.slice < p.rows ? p.length : 0, member.rank, {}};
  const int64_t stretch = held_start(p.teams, 0, kHeldRuns);
  float squares = 0;
  CONFORM_NO_UNROLL
  for (int64_t start = 0; start < share.length; start += stretch) {
    share.load(start);
    CONFORM_UNROLL
    for (const Run<float>& run : share.held) {
      CONFORM_UNROLL
      for (const float value : run.at) squares = multiply_add(value, value, squares);
    }
  }
  squares = reduce_team(p.teams, squares, [](float a, float b) { return a + b; });
  const float factor = 1.0F / sqrtf((squares / static_cast<float>(p.length)) + p.eps);
  CONFORM_NO_UNROLL
  for (int64_t start = 0; start < share.length; start += stretch) {
    if (p.length > stretch) share.load(start);
    share.store(start, factor);
  }
}

}  // namespace

void launch_rms_norm(Stream& stream, const RmsNormProblem& problem) {
  const RmsNormParameters p{problem, form_teams(problem.rows, problem.length, problem.length)};
  const int64_t blocks = ceil_divide(p.rows, p.teams.per_block);
  if (has_vectors(p.length, p.out, p.total, p.x, p.residual, p.weight)) {
    launch<rms_norm_kernel<true>, Occupancy{kMaxBlockThreads, 3}>(stream, "rms_norm_vectors", blocks,
                                                                  p.teams.threads(), p);
  } else {
    launch<rms_norm_kernel<false>>(stream, "rms_norm", blocks, p.teams.threads(), p);
  }
}

}  // namespace conform::kernels
