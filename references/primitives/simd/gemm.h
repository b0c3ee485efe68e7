// The matrix product, at the vector width of the machine. Each element is summed in the same order at any
// width.
#pragma once

#include <cstdint>
#include <vector>

namespace conform {

// A term is added up with this many neighbours at most, and their sum is then added to the result.
inline constexpr int64_t kGemmRun = 128;

// a is rows x depth, and c is rows x columns. Both are row-major.
struct Gemm {
  int64_t rows;
  int64_t columns;
  int64_t depth;
  int64_t a_pitch = depth;
  int64_t c_pitch = columns;
  bool overwrites = false;  // The result is c = a b. Precondition: the depth is not 0.
};

// Lays out a dense depth x columns matrix, or its transpose, as the product's right operand. Padding is zero,
// so a function of each element that keeps zero may be applied afterwards.
void pack_panels(const Gemm& gemm, const double* b, bool is_transposed, std::vector<double>& panels);
void pack_panels(const Gemm& gemm, const float* b, bool is_transposed, std::vector<float>& panels);
void pack_panels(const Gemm& gemm, const int32_t* b, bool is_transposed, std::vector<int32_t>& panels);

// c += a b
void add_product(const Gemm& gemm, const double* a, const double* panels, double* c);
void add_product(const Gemm& gemm, const float* a, const float* panels, float* c);

// What each 32-bit element of an integer product holds. It stands for that many steps of the depth.
enum class Packed : uint8_t {
  two_s16,
  four_bytes,  // u8 in a, and s8 in b.
};

[[nodiscard]] bool can_multiply_bytes();
// Wraps at 32 bits. Precondition: for four_bytes, can_multiply_bytes().
void add_product(const Gemm& gemm, Packed packed, const int32_t* a, const int32_t* panels, int32_t* c);

}  // namespace conform
