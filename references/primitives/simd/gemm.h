// Eigen's matrix product, at the vector width of the machine.
#pragma once

#include <cstdint>

namespace conform {

// All three matrices are row-major, and b is dense.
struct Gemm {
  int64_t rows;
  int64_t columns;
  int64_t depth;
  bool b_is_transposed;  // b is columns x depth, and not depth x columns.
  int64_t a_pitch = depth;
  int64_t c_pitch = columns;
};

// c += a b
void add_product(const Gemm& gemm, const double* a, const double* b, double* c);
void add_product(const Gemm& gemm, const float* a, const float* b, float* c);

}  // namespace conform
