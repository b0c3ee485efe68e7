// cache_write and paged_attention.
#include "device_impls/kernels/engine/operator.h"

#include <cmath>

#include "device_impls/kernels/common/moves.h"
#include "device_impls/kernels/ops/paged/kernels.h"

namespace conform::kernels {
namespace {

using enum DType;

enum CacheAxis : uint8_t { kPages, kSlots, kHeads, kFeatures };

OutputTypes infer_cache_write(const Problem& problem) {
  const DType dtype = problem.input("k_cache").dtype;
  const Shape& cache = problem.shape_of("k_cache", 4);
  const int64_t tokens = problem.shape_of("k", 3)[0];
  problem.expect_input("v_cache", cache, {dtype});
  for (const char* name : {"k", "v"})
    problem.expect_input(name, {tokens, cache[kHeads], cache[kFeatures]}, {dtype});
  problem.expect_input("slots", {tokens}, {kS32, kS64});
  if (bits_of(dtype) < 8) unsupported("the caches' elements must be whole bytes");
  return {{dtype, cache}, {dtype, cache}};
}

void run_cache_write(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const auto updated = [&](const char* name, const Tensor& out) {
    // Within a graph, a cache may be given new memory.
    if (out.data != problem.input(name).data) copy(stream, out, problem.input(name));
    return rows_of(out);
  };
  const Tensor& k = problem.input("k");
  if (k.shape[0] == 0) stream.record_empty_launch();
  launch_cache_write(stream, {.k_cache = updated("k_cache", outputs[0]),
                              .v_cache = updated("v_cache", outputs[1]),
                              .k = rows_of(k),
                              .v = rows_of(problem.input("v")),
                              .slots = view_of(problem.input("slots")),
                              .rows = k.shape[0] * k.shape[1],
                              .heads = make_divisor(k.shape[1]),
                              .head_size = k.shape[2]});
}

OutputTypes infer_paged_attention(const Problem& problem) {
  const DType dtype = problem.float_dtype({"q"});
  const Shape& q = problem.shape_of("q", 3);
  Shape cache = problem.shape_of("k_cache", 4);
  cache[kFeatures] = q[2];
  for (const char* name : {"k_cache", "v_cache"}) {
    problem.expect_input(name, cache, {dtype, kF8E4M3, kF8E4M3Fnuz, kF8E5M2, kF8E5M2Fnuz});
  }
  problem.expect_input("block_table", {q[0], problem.shape_of("block_table", 2)[1]}, {kS32, kS64});
  problem.expect_input("lengths", {q[0]}, {kS32, kS64});
  for (const char* name : {"k_scale", "v_scale"}) problem.expect_input(name, {}, {kF32});
  if (element_count(cache) == 0) unsupported("the caches are empty");
  if (q[1] % cache[kHeads] != 0) {
    invalid("the query heads are not a multiple of the KV heads: q is " + to_string(q) + ", and k_cache is " +
            to_string(cache));
  }
  return {{dtype, q}};
}

void run_paged_attention(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& q = problem.input("q");
  const Tensor& k_cache = problem.input("k_cache");
  const Tensor& block_table = problem.input("block_table");
  const int64_t most_keys = checked_product(block_table.shape[1], k_cache.shape[kSlots]);
  const int64_t window = problem.integer("window_left");
  launch_paged_attention(
      stream,
      {.out = rows_of(outputs[0]),
       .q = rows_of(q),
       .k_cache = rows_of(k_cache),
       .v_cache = rows_of(problem.input("v_cache")),
       .block_table = view_of(block_table),
       .lengths = view_of(problem.input("lengths")),
       .k_scale = problem.optional_scalar("k_scale"),
       .v_scale = problem.optional_scalar("v_scale"),
       .sequences = q.shape[0],
       .heads = make_divisor(q.shape[1]),
       .kv_heads = k_cache.shape[kHeads],
       .head_size = make_divisor(q.shape[2]),
       .page = make_divisor(k_cache.shape[kSlots]),
       .most_pages = block_table.shape[1],
       .most_seen = window >= 0 && window < most_keys ? window + 1 : most_keys,
       .scale = problem.has("scale") ? problem.f32("scale") : static_cast<float>(1 / std::sqrt(q.shape[2])),
       .softcap = problem.f32("softcap")});
}

}  // namespace

Family paged_family() {
  return {
      {.name = "cache_write", .infer = infer_cache_write, .run = run_cache_write, .takes_any_dtype = true},
      {.name = "paged_attention",
       .infer = infer_paged_attention,
       .run = run_paged_attention,
       .takes_any_dtype = true}};
}

}  // namespace conform::kernels
