#pragma once

#include "device_impls/audit/core/family.h"
#include "device_impls/audit/core/summation.h"

namespace conform::audit::matmul {

struct Matmul : Problem {
  Tensor a;       // (..., M, K)
  Tensor b;       // (..., N, K), however it was given.
  Shape a_batch;  // These three have one rank.
  Shape b_batch;
  Shape batch;
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  bool transpose_b = false;
  bool a_is_vector = false;
  bool b_is_vector = false;
  bool is_grouped = false;  // Several matrices of a share each of several of b.
};

// For each matrix of the result, which of an operand's it takes.
inline Offsets matrices_of(const Shape& own, const Shape& batch) {
  Shape shape = batch;
  const int64_t group = own.empty() ? 1 : batch.back() / own.back();
  if (!own.empty()) shape.back() = own.back();
  Offsets matrices;
  for (const int64_t matrix : offsets_of(expanded(describe(DType::f32, own), shape)))
    matrices.insert(matrices.end(), group, matrix);
  return matrices;
}

struct Steps {
  void (*adjust)(Matmul&) = kAsGiven;
  Offsets (*a_matrices)(const Matmul&) = [](auto& p) { return matrices_of(p.a_batch, p.batch); };
  Offsets (*b_matrices)(const Matmul&) = [](auto& p) { return matrices_of(p.b_batch, p.batch); };
  float (*dot)(const Matmul&, Span, Span) = [](auto&, Span a, Span b) { return dot_in_lanes(a, b); };
  uint32_t (*round)(DType, float) = encode;
  void (*write)(const Matmul&, Bits&) = kStoreAll;
};

inline void read_batch(Call& call, Matmul& p) {
  const std::string_view rule = call.word("broadcast");
  p.a_batch.assign(p.a.shape.begin(), p.a.shape.end() - 2);
  p.b_batch.assign(p.b.shape.begin(), p.b.shape.end() - 2);
  call.reject_if(rule == "none" && p.a_batch.size() != p.b_batch.size(), "unequal_ranks_under_none");
  p.a_batch = padded_to_rank(p.a_batch, p.b_batch.size());
  p.b_batch = padded_to_rank(p.b_batch, p.a_batch.size());
  call.reject_if(rule == "none" && p.a_batch != p.b_batch, "broadcast_under_none");
  for (size_t axis = 0; axis < p.a_batch.size(); ++axis) {
    const int64_t h = p.a_batch[axis];
    const int64_t g = p.b_batch[axis];
    p.batch.push_back(h == 1 ? g : h);
    if (h == g || h == 1 || g == 1) continue;
    call.reject_if(g == 0, "unequal_batches");
    call.reject_if(h % g != 0, h > 0 && g % h == 0 && rule == "group" ? "groups_of_b" : "unequal_batches");
    call.reject_if(rule != "group", "groups_under_numpy");
    call.reject_if(axis + 1 < p.a_batch.size(), "groups_on_an_outer_axis");
    p.is_grouped = true;
  }
}

inline Matmul read(Call& call) {
  Matmul p{{}, call.input(0), call.input(1)};
  call.reject_if(p.a.rank() == 0 || p.b.rank() == 0, "rank_0");
  p.transpose_b = call.integer("transpose_b") != 0;
  p.a_is_vector = p.a.rank() == 1;
  p.b_is_vector = p.b.rank() == 1;
  if (p.a_is_vector) p.a = with_unit_axis(p.a, 0);
  if (p.b_is_vector) p.b = with_unit_axis(p.b, 0);
  if (!p.b_is_vector && !p.transpose_b) p.b = transposed(p.b);
  p.m = p.a.extent(-2);
  p.n = p.b.extent(-2);
  p.k = p.a.extent(-1);
  call.reject_if(p.b.extent(-1) != p.k, "unequal_k");
  read_batch(call, p);
  Shape shape = p.batch;
  if (!p.a_is_vector) shape.push_back(p.m);
  if (!p.b_is_vector) shape.push_back(p.n);
  p.outputs = {describe(p.a.dtype, shape)};
  p.multiplications = p.output().count() * p.k;
  return p;
}

inline void compute(const Matmul& p, const Steps& steps) {
  const Floats a = load_floats(p.a);
  const Floats b = load_floats(p.b);
  const Offsets a_matrices = steps.a_matrices(p);
  const Offsets b_matrices = steps.b_matrices(p);
  Floats c;
  for (size_t matrix = 0; matrix < a_matrices.size(); ++matrix) {
    for (int64_t i = 0; i < p.m; ++i) {
      const Span row = row_of(a, a_matrices[matrix] * p.m + i, p.k);
      for (int64_t j = 0; j < p.n; ++j)
        c.push_back(steps.dot(p, row, row_of(b, b_matrices[matrix] * p.n + j, p.k)));
    }
  }
  Bits bits = encode_all(p.dtype(), c, steps.round);
  steps.write(p, bits);
}

}  // namespace conform::audit::matmul
