// matmul, gemm and int8_gemm in the form that libraries take. Nothing is validated: extents that disagree are
// passed on for the library to refuse.
#pragma once

#include <optional>

#include "device_impls/adapter/view.h"

namespace conform::adapter {

// a (..., M, K) times b (..., K, N) gives c (..., M, N). The three have one rank, and a batch axis of
// extent 1 broadcasts.
struct Product {
  View a;
  View b;  // If tiled, it is as stored: (N, K) where `b_is_transposed`.
  View c;
  bool b_is_transposed = false;
  View output;  // The memory of c, with the shape that the operator gives it.

  bool is_int8 = false;
  std::optional<View> a_zero_point;
  std::optional<View> b_zero_point;
  std::optional<View> bias;
  std::optional<View> scale;
  int64_t out_zero_point = 0;

  float alpha = 1;  // These two are gemm's, whose c is an input too.
  float beta = 0;
};

Product gemm_of(const ConformNode& node, const ConformTensor* const* inputs);

// Of matmul or int8_gemm. Nothing if the node is another operator.
std::optional<Product> product_of(const ConformNode& node, const ConformTensor* const* inputs);

}  // namespace conform::adapter
