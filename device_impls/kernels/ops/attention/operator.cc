#include "device_impls/kernels/engine/operator.h"

#include <cmath>
#include <string>

#include "device_impls/kernels/ops/attention/kernels.h"

namespace conform::kernels {
namespace {

enum Axis : uint8_t { kBatch, kHead, kPosition, kFeature };

Shape score_shape(const Tensor& q, const Tensor& k) {
  return {q.shape[kBatch], q.shape[kHead], q.shape[kPosition], k.shape[kPosition]};
}

void check_shapes(const Shape& q, const Shape& k, const Shape& v) {
  if (q.size() != 4 || k.size() != 4 || v.size() != 4) unsupported("q, k and v must have rank 4");
  const std::string shapes =
      ": q is " + to_string(q) + ", k is " + to_string(k) + " and v is " + to_string(v);
  if (q[kFeature] != k[kFeature]) invalid("q and k have different head dims" + shapes);
  if (k[kPosition] != v[kPosition]) invalid("k and v have different lengths" + shapes);
  if (q[kBatch] != k[kBatch] || q[kBatch] != v[kBatch]) {
    broadcast_shapes(broadcast_shapes({q[kBatch]}, {k[kBatch]}), {v[kBatch]});
    unsupported("broadcasting over the batch is not supported" + shapes);
  }
  if (k[kHead] != v[kHead]) unsupported("k and v have different numbers of heads" + shapes);
  if (k[kHead] == 0 || q[kFeature] == 0) unsupported("k has no heads, or a head dim of 0" + shapes);
  if (q[kHead] % k[kHead] != 0) invalid("the query heads are not a multiple of the KV heads" + shapes);
}

void check_mask(const Tensor& mask, DType dtype, const Shape& scores) {
  if (mask.dtype != DType::kBool && !is_float(mask.dtype)) invalid("mask must be bool or float");
  if (mask.dtype != DType::kBool && mask.dtype != dtype) unsupported("a float mask must have the dtype of q");
  if (!broadcasts_to(mask.shape, scores)) {
    invalid("mask of shape " + to_string(mask.shape) + " does not broadcast to " + to_string(scores));
  }
}

float scale_of(const Problem& problem) {
  const auto head_size = static_cast<double>(problem.input("q").shape[kFeature]);
  return problem.has("scale") ? problem.f32("scale") : static_cast<float>(1 / std::sqrt(head_size));
}

OutputTypes infer_attention(const Problem& problem) {
  const DType dtype = problem.float_dtype({"q", "k", "v"});
  const Tensor& q = problem.input("q");
  const Tensor& k = problem.input("k");
  const Tensor& v = problem.input("v");
  check_shapes(q.shape, k.shape, v.shape);
  if (const Tensor* mask = problem.optional_input("mask")) check_mask(*mask, dtype, score_shape(q, k));
  scale_of(problem);
  return {{dtype, {q.shape[kBatch], q.shape[kHead], q.shape[kPosition], v.shape[kFeature]}}};
}

int64_t diagonal_of(std::string_view causal, int64_t queries, int64_t keys) {
  if (causal == "top_left") return 0;
  return causal == "bottom_right" ? keys - queries : keys;
}

void run_attention(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& q = problem.input("q");
  const Tensor& k = problem.input("k");
  const Tensor& v = problem.input("v");
  const Tensor* mask = problem.optional_input("mask");
  const auto per_query_head = [&](const Tensor& shared) {
    return matrices_of(with_repeated_axis(shared, kHead + 1, q.shape[kHead] / k.shape[kHead]));
  };
  launch_attention(
      stream, {.out = matrices_of(outputs[0]),
               .q = matrices_of(q),
               .k = per_query_head(k),
               .v = per_query_head(v),
               .mask = mask != nullptr ? matrices_of(broadcast(*mask, score_shape(q, k))) : MatrixBatch{},
               .has_mask = mask != nullptr,
               .heads = q.shape[kBatch] * q.shape[kHead],
               .queries = q.shape[kPosition],
               .keys = k.shape[kPosition],
               .head_size = q.shape[kFeature],
               .value_size = v.shape[kFeature],
               .diagonal = diagonal_of(problem.word("causal"), q.shape[kPosition], k.shape[kPosition]),
               .scale = scale_of(problem)});
}

}  // namespace

Family attention_family() { return {{"attention", infer_attention, run_attention}}; }

}  // namespace conform::kernels
