// A row is one head: of a token, of a query, or of a slot in a cache.
#pragma once

#include <cstdint>

#include "device_impls/kernels/engine/stream.h"

namespace conform::kernels {

struct CacheWriteProblem {
  Rows k_cache;
  Rows v_cache;
  Rows k;
  Rows v;
  View slots;
  int64_t rows;
  Divisor heads;
  int64_t head_size;
};

void launch_cache_write(Stream& stream, const CacheWriteProblem& problem);

// The output may be in q's memory.
struct PagedAttentionProblem {
  Rows out;
  Rows q;
  Rows k_cache;
  Rows v_cache;
  View block_table;
  View lengths;
  float* k_scale;  // These two may be null.
  float* v_scale;
  int64_t sequences;
  Divisor heads;
  int64_t kv_heads;
  Divisor head_size;
  Divisor page;
  int64_t most_pages;
  int64_t most_seen;  // Of a sequence's last keys.
  float scale;
  float softcap;
};

void launch_paged_attention(Stream& stream, const PagedAttentionProblem& problem);

}  // namespace conform::kernels
