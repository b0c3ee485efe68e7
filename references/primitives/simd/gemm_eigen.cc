// Eigen picks its instructions at compile time, so this file is built once per instruction set, with
// CONFORM_GEMM_NAME naming the function and with Eigen's namespace renamed to keep the builds apart.
#include <Eigen/Core>

#include "references/primitives/simd/gemm.h"

namespace conform {

template <class T>
void CONFORM_GEMM_NAME(const Gemm& gemm, const T* a, const T* b, T* c) {
  using RowMajor = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Pitch = Eigen::OuterStride<>;
  const Eigen::Map<const RowMajor, 0, Pitch> left(a, gemm.rows, gemm.depth, Pitch(gemm.a_pitch));
  Eigen::Map<RowMajor, 0, Pitch> result(c, gemm.rows, gemm.columns, Pitch(gemm.c_pitch));
  if (gemm.b_is_transposed) {
    result.noalias() += left * Eigen::Map<const RowMajor>(b, gemm.columns, gemm.depth).transpose();
  } else {
    result.noalias() += left * Eigen::Map<const RowMajor>(b, gemm.depth, gemm.columns);
  }
}

template void CONFORM_GEMM_NAME(const Gemm&, const double*, const double*, double*);
template void CONFORM_GEMM_NAME(const Gemm&, const float*, const float*, float*);

}  // namespace conform
