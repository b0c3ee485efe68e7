// A thread rotates a run of pairs, which is two runs of x, or copies a run of the elements after them.
#include "device_impls/kernels/common/rows.h"
#include "device_impls/kernels/ops/rope/kernels.h"

namespace conform::kernels {
namespace {

struct RopeParameters : RopeProblem {
  Divisor threads;  // For a row.
  int64_t rotating_threads;
};

CONFORM_DEVICE void rotate_pair(float& a, float& b, float cos, float sin) {
  const float turned = multiply_add(a, cos, -(b * sin));
  b = multiply_add(b, cos, a * sin);
  a = turned;
}

template <bool kVectors>
CONFORM_DEVICE void rope_kernel(const RopeParameters& p, int64_t block) {
  const auto [row, run] = divide(item_index(block), p.threads);
  if (row >= p.rows) return;
  const Row x = row_of(p.x, row);
  const Row out = row_of(p.out, row);
  if (run >= p.rotating_threads) {
    const RunSpan kept = run_from((2 * p.pairs) + ((run - p.rotating_threads) * kRunLength), p.head_size);
    if constexpr (kVectors) {
      store_vector(&element<uint16_t>(out.data, kept.first),
                   load_vector(&element<uint16_t>(x.data, kept.first)));
    } else {
      move_elements(p.x.bits / 8, out, x, kept);
    }
    return;
  }
  const int64_t position = load_index(p.positions, divide(row, p.heads).quotient);
  const RunSpan pairs = run_from(run * kRunLength, p.pairs);
  const RunSpan first = p.interleaved ? run_from(2 * pairs.first, 2 * p.pairs) : pairs;
  const RunSpan second = run_from(first.first + (p.interleaved ? kRunLength : p.pairs), 2 * p.pairs);
  const Fetched<kVectors> firsts = fetch_run<kVectors>(x, first);
  const Fetched<kVectors> seconds = fetch_run<kVectors>(x, second);
  const Fetched<kVectors> cosines = fetch_run<kVectors>(row_of(p.cos, position), pairs);
  const Run<float> sin = widen_run(p.sin.dtype, fetch_run<kVectors>(row_of(p.sin, position), pairs));
  const Run<float> cos = widen_run(p.cos.dtype, cosines);
  Run<float> a = widen_run(x.dtype, firsts);
  Run<float> b = widen_run(x.dtype, seconds);
  if (p.interleaved) {
    constexpr int kHalf = kRunLength / 2;
    CONFORM_UNROLL
    for (int i = 0; i < kHalf; ++i) {
      rotate_pair(a.at[2 * i], a.at[(2 * i) + 1], cos.at[i], sin.at[i]);
      rotate_pair(b.at[2 * i], b.at[(2 * i) + 1], cos.at[kHalf + i], sin.at[kHalf + i]);
    }
  } else {
    CONFORM_UNROLL
    for (int i = 0; i < kRunLength; ++i) rotate_pair(a.at[i], b.at[i], cos.at[i], sin.at[i]);
  }
  put_run<kVectors>(out, first, a);
  if (second.count > 0) put_run<kVectors>(out, second, b);
}

}  // namespace

void launch_rope(Stream& stream, const RopeProblem& problem) {
  const int64_t rotating = ceil_divide(problem.pairs, kRunLength);
  const int64_t threads = rotating + ceil_divide(problem.head_size - (2 * problem.pairs), kRunLength);
  const RopeParameters p{problem, make_divisor(threads), rotating};
  if (has_vectors(p.head_size, p.out, p.x) && has_vectors(p.pairs, p.cos, p.sin)) {
    launch_items<rope_kernel<true>>(stream, "rope_vectors", p.rows * threads, p);
  } else {
    launch_items<rope_kernel<false>>(stream, "rope", p.rows * threads, p);
  }
}

}  // namespace conform::kernels
