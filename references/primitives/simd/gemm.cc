#include "references/primitives/simd/gemm.h"

#include <hwy/targets.h>

namespace conform {

// The builds of gemm_eigen.cc.
template <class T>
void add_product_baseline(const Gemm& gemm, const T* a, const T* b, T* c);
template <class T>
void add_product_avx2(const Gemm& gemm, const T* a, const T* b, T* c);
template <class T>
void add_product_avx512(const Gemm& gemm, const T* a, const T* b, T* c);

namespace {

template <class T>
auto choose_build() {
#ifdef __x86_64__
  const int64_t targets = hwy::SupportedTargets();
  if ((targets & HWY_AVX3) != 0) return add_product_avx512<T>;
  if ((targets & HWY_AVX2) != 0) return add_product_avx2<T>;
#endif
  return add_product_baseline<T>;
}

}  // namespace

void add_product(const Gemm& gemm, const double* a, const double* b, double* c) {
  static const auto kBuild = choose_build<double>();
  kBuild(gemm, a, b, c);
}

void add_product(const Gemm& gemm, const float* a, const float* b, float* c) {
  static const auto kBuild = choose_build<float>();
  kBuild(gemm, a, b, c);
}

}  // namespace conform
