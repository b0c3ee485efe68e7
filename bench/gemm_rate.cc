// Prints the GFLOP/s of the references' matrix product on one core, and those of a loop of nothing but
// multiply-adds. Each is the best of many short runs.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <utility>

#include "references/primitives/simd/gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/gemm_rate.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class D, class... V>
HWY_INLINE float iterate(D d, int steps, V... sums) {
  const auto half = hn::Set(d, 0.5F);
  for (int step = 0; step < steps; ++step) ((sums = hn::MulAdd(sums, half, half)), ...);
  return (hn::GetLane(sums) + ...);
}

template <size_t... kSum>
float iterate_from(int steps, std::index_sequence<kSum...> /*numbers*/) {
  const hn::ScalableTag<float> d;
  return iterate(d, steps, hn::Set(d, static_cast<float>(steps + kSum))...);
}

}  // namespace

// Returns how many operations it did in f32.
double multiply_and_add(int steps) {
  constexpr size_t kSums = 12;
  const float ones = iterate_from(steps, std::make_index_sequence<kSums>());
  return 2.0 * ones * steps * static_cast<double>(hn::Lanes(hn::ScalableTag<float>()));
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(multiply_and_add);

namespace {

template <class Work>
double best_rate(const Work& work) {
  double best = 0;
  for (int run = 0; run < 500; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const double operations = work();
    best = std::max(
        best, operations /
                  std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

// On the references' own tile, with the packing.
template <class Real>
void print_rates(const char* name) {
  constexpr int64_t kSide = 256;
  const Gemm gemm{kSide, kSide, kSide};
  const std::vector<Real> a(kSide * kSide, 1);
  const std::vector<Real> b(kSide * kSide, 2);
  std::vector<Real> c(a.size());
  std::vector<Real> panels;
  const double rate = best_rate([&] {
    pack_panels(gemm, b.data(), false, panels);
    add_product(gemm, a.data(), panels.data(), c.data());
    return 2.0 * kSide * kSide * kSide;
  });
  const double peak = best_rate([] { return HWY_DYNAMIC_DISPATCH(multiply_and_add)(100000); });
  std::printf("%s %f %f\n", name, rate, peak * sizeof(float) / sizeof(Real));
}

}  // namespace
}  // namespace conform

int main() {
  conform::print_rates<float>("f32");
  conform::print_rates<double>("f64");
}
#endif
