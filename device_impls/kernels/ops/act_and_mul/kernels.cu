// One thread for each run of the output.
#include "device_impls/kernels/common/rows.h"
#include "device_impls/kernels/ops/act_and_mul/kernels.h"

namespace conform::kernels {
namespace {

struct ActAndMulParameters : ActAndMulProblem {
  Divisor runs;  // In a row.
};

CONFORM_DEVICE float times_sigmoid(float factor, float x) { return factor / (1 + expf(-x)); }

CONFORM_OUTLINED float activate(Activation kind, float x) {
  constexpr float kRootOfHalf = 0.70710678F;
  constexpr float kRootOf8OverPi = 1.59576912F;
  if (kind == Activation::kRelu) return greater(x, 0.0F);
  if (kind == Activation::kGelu) return 0.5F * x * (1 + erff(x * kRootOfHalf));
  if (kind == Activation::kTanh) return tanhf(x);
  if (kind == Activation::kSoftplus) return greater(x, 0.0F) + log1pf(expf(-fabsf(x)));
  float gate = x;
  // (1 + tanh(z)) / 2 is sigmoid(2 z), which does not cancel.
  if (kind == Activation::kGeluTanh) gate = kRootOf8OverPi * (x + (0.044715F * x * x * x));
  if (kind == Activation::kGeluQuick) gate = 1.702F * x;
  return times_sigmoid(kind == Activation::kSigmoid ? 1 : x, gate);
}

template <bool kVectors>
CONFORM_DEVICE void act_and_mul_kernel(const ActAndMulParameters& p, int64_t block) {
  const Division place = divide(item_index(block), p.runs);
  if (place.quotient >= p.rows) return;
  const Row x = row_of(p.x, place.quotient);
  const RunSpan span = run_from(place.remainder * kRunLength, p.length);
  const Fetched<kVectors> gates = fetch_run<kVectors>(x, span);
  const Run<float> up = widen_run(x.dtype, fetch_run<kVectors>(x, {p.length + span.first, span.count}));
  Run<float> y = widen_run(x.dtype, gates);
  // Most models use SiLU, so only that is worth inlining.
  if (kVectors && p.kind == Activation::kSilu) {
    CONFORM_UNROLL
    for (float& value : y.at) value = times_sigmoid(value, value);
  } else {
    CONFORM_UNROLL
    for (float& value : y.at) value = activate(p.kind, value);
  }
  CONFORM_UNROLL
  for (int i = 0; i < kRunLength; ++i) y.at[i] *= up.at[i];
  put_run<kVectors>(row_of(p.out, place.quotient), span, y);
}

}  // namespace

void launch_act_and_mul(Stream& stream, const ActAndMulProblem& problem) {
  const ActAndMulParameters p{problem, make_divisor(ceil_divide(problem.length, kRunLength))};
  if (has_vectors(p.length, p.out, p.x)) {
    launch_items<act_and_mul_kernel<true>>(stream, "act_and_mul_vectors", p.rows * p.runs.value, p);
  } else {
    launch_items<act_and_mul_kernel<false>>(stream, "act_and_mul", p.rows * p.runs.value, p);
  }
}

}  // namespace conform::kernels
