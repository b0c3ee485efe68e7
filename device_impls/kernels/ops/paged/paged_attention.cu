// A sequence is split into parts of as many keys as a block has threads. A block takes one part for a few
// query heads that share a KV head, and a second kernel merges the parts. Slots and table entries that a
// sequence does not use are never read.
#include "device_impls/kernels/common/rows.h"
#include "device_impls/kernels/common/teams.h"
#include "device_impls/kernels/ops/paged/kernels.h"

namespace conform::kernels {
namespace {

constexpr int kPagedHeads = 4;  // Of a block.
constexpr int kPagedKeys = 4;   // A thread loads this many at once.
// The threads that share a row of k, and so read a whole cache line. Half as many were a tenth slower.
constexpr int kKeyLanes = 8;
static_assert(kPagedHeads == kPagedKeys, "each head's team has a thread for every kPagedKeys keys");
// The columns of q that are in shared memory at a time: a run for each thread of the smallest block.
constexpr int kQueryStrip = kMinBlockThreads / kPagedHeads * kRunLength;

// Of one part and one query head. The total, and the part's sums, are in units of exp(largest).
struct alignas(8) PartSoftmax {
  float largest;
  float total;
};

struct PagedParameters : PagedAttentionProblem {
  int part_length;
  int value_lanes;  // How many threads share a row of v. A power of two.
  int64_t heads_per_kv;
  Divisor blocks_per_kv;
  Divisor blocks_per_part;
  Divisor parts;
  PartSoftmax* softmaxes;  // (sequences, heads, parts)
  float* sums;             // (sequences, heads, parts, head size)
};

struct alignas(16) PagedShared {
  void* k_rows[kMaxBlockThreads];
  void* v_rows[kMaxBlockThreads];
  float queries[kPagedHeads][kQueryStrip];
  float weights[kMaxBlockThreads][kPagedHeads];
  union {
    float dots[kKeyLanes][kPagedHeads][kMaxBlockThreads + 1];  // The padding spreads lanes over the banks.
    float sums[kPagedHeads][kMaxBlockThreads * kRunLength];
  };
};

// What a block takes.
struct PagedPart {
  int64_t query;  // The row of its first head, in q.
  int heads;
  int64_t part;
  int keys;

  [[nodiscard]] CONFORM_DEVICE int64_t index(const PagedParameters& p, int head) const {
    return ((query + head) * p.parts.value) + part;
  }
};

// What scores are measured from. If all are -inf, subtracting their maximum would give NaN.
CONFORM_DEVICE float paged_base(float largest) { return largest == -kInfinity ? 0.0F : largest; }

// Spare heads are zeros.
template <bool kVectors>
CONFORM_DEVICE void stage_queries(const PagedParameters& p, const PagedPart& own, int64_t left,
                                  PagedShared& shared) {
  if (thread_index() >= kMinBlockThreads) return;
  const int head = thread_index() * kRunLength / kQueryStrip;
  const int column = thread_index() * kRunLength % kQueryStrip;
  Fetched<kVectors> run{};
  if (head < own.heads)
    run = fetch_run<kVectors>(row_of(p.q, own.query + head), run_from(left + column, p.head_size.value));
  store_vector(&shared.queries[head][column], widen_run(p.q.dtype, run));
}

using KeyDots = float[kPagedHeads][kPagedKeys];

// Adds one run's products to the dots of the keys from `first_key`. Spare keys repeat the last one.
template <bool kVectors>
CONFORM_DEVICE void add_key_products(const PagedParameters& p, int first_key, RunSpan span,
                                     PagedShared& shared, KeyDots& dots) {
  Fetched<kVectors> fetched[kPagedKeys];
  CONFORM_UNROLL
  for (int key = 0; key < kPagedKeys; ++key) {
    fetched[key] =
        fetch_run<kVectors>({shared.k_rows[first_key + key], p.k_cache.stride, p.k_cache.dtype}, span);
  }
  Run<float> k[kPagedKeys];
  CONFORM_UNROLL
  for (int key = 0; key < kPagedKeys; ++key) k[key] = widen_run(p.k_cache.dtype, fetched[key]);
  CONFORM_UNROLL
  for (int head = 0; head < kPagedHeads; ++head) {
    const Run<float> q = load_vector(&shared.queries[head][span.first & (kQueryStrip - 1)]);
    CONFORM_UNROLL
    for (int key = 0; key < kPagedKeys; ++key) {
      CONFORM_UNROLL
      for (int i = 0; i < kRunLength; ++i)
        dots[head][key] = multiply_add(q.at[i], k[key].at[i], dots[head][key]);
    }
  }
}

// Adds this lane's share of one strip to the dots in shared memory.
template <bool kVectors>
CONFORM_DEVICE void take_strip(const PagedParameters& p, int first_key, int64_t left, PagedShared& shared) {
  const int lane = thread_index() % kKeyLanes;
  const int width = live_part(p.head_size.value - left, kQueryStrip);
  KeyDots dots = {};
  CONFORM_NO_UNROLL
  for (int column = lane * kRunLength; column < width; column += kKeyLanes * kRunLength) {
    const RunSpan span{left + column, kVectors ? kRunLength : lesser(width - column, kRunLength)};
    add_key_products<kVectors>(p, first_key, span, shared, dots);
  }
  CONFORM_UNROLL
  for (int head = 0; head < kPagedHeads; ++head) {
    CONFORM_UNROLL
    for (int key = 0; key < kPagedKeys; ++key) {
      float& dot = shared.dots[lane][head][first_key + key];
      dot = left > 0 ? dot + dots[head][key] : dots[head][key];
    }
  }
}

template <bool kVectors>
CONFORM_DEVICE void take_key_dots(const PagedParameters& p, const PagedPart& own, PagedShared& shared) {
  const int step = p.part_length / kKeyLanes * kPagedKeys;
  CONFORM_NO_UNROLL
  for (int64_t left = 0; left < p.head_size.value; left += kQueryStrip) {
    if (left > 0) sync_block();
    stage_queries<kVectors>(p, own, left, shared);
    sync_block();
    CONFORM_NO_UNROLL
    for (int key = thread_index() / kKeyLanes * kPagedKeys; key < own.keys; key += step) {
      take_strip<kVectors>(p, key, left, shared);
    }
  }
}

CONFORM_OUTLINED float softcapped(float score, float cap) { return cap * tanhf(score / cap); }

// A team takes each head. A spare key's weight is 0.
CONFORM_DEVICE void weigh_keys(const PagedParameters& p, const PagedPart& own, PagedShared& shared) {
  const Teams teams{p.part_length / kPagedHeads, kPagedHeads, false};
  const Membership member = membership(teams, 0);
  const auto head = static_cast<int>(member.slice);
  const float k_scale = p.k_scale != nullptr ? *p.k_scale : 1;
  float scores[kPagedKeys];
  float largest = -kInfinity;
  CONFORM_UNROLL
  for (int turn = 0; turn < kPagedKeys; ++turn) {
    const int key = (turn * teams.size) + member.rank;
    scores[turn] = -kInfinity;
    if (key >= own.keys) continue;
    float dot = 0;
    CONFORM_UNROLL
    for (const auto& of_lane : shared.dots) dot += of_lane[head][key];
    scores[turn] = dot * k_scale * p.scale;
    if (p.softcap != 0) scores[turn] = softcapped(scores[turn], p.softcap);
    largest = greater(largest, scores[turn]);
  }
  largest = reduce_team(teams, largest, [](float a, float b) { return greater(a, b); });
  float total = 0;
  CONFORM_UNROLL
  for (int turn = 0; turn < kPagedKeys; ++turn) {
    const float weight = expf(scores[turn] - paged_base(largest));
    shared.weights[(turn * teams.size) + member.rank][head] = weight;
    total += weight;
  }
  total = reduce_team(teams, total, [](float a, float b) { return a + b; });
  if (member.rank == 0 && head < own.heads) p.softmaxes[own.index(p, head)] = {largest, total};
}

// Leaves this thread's weighted sums of its keys, for one run of v's columns.
template <bool kVectors>
CONFORM_DEVICE void sum_values(const PagedParameters& p, const PagedPart& own, RunSpan span,
                               PagedShared& shared) {
  const int step = p.part_length / p.value_lanes * kPagedKeys;
  Run<float> sums[kPagedHeads] = {};
  CONFORM_NO_UNROLL
  for (int first = thread_index() / p.value_lanes * kPagedKeys; first < own.keys; first += step) {
    Fetched<kVectors> fetched[kPagedKeys];
    CONFORM_UNROLL
    for (int key = 0; key < kPagedKeys; ++key) {
      const RunSpan live{span.first, first + key < own.keys ? span.count : 0};
      fetched[key] =
          fetch_run<kVectors>({shared.v_rows[first + key], p.v_cache.stride, p.v_cache.dtype}, live);
    }
    CONFORM_UNROLL
    for (int key = 0; key < kPagedKeys; ++key) {
      const Run<float> v = widen_run(p.v_cache.dtype, fetched[key]);
      CONFORM_UNROLL
      for (int head = 0; head < kPagedHeads; ++head) {
        add_products(sums[head].at, shared.weights[first + key][head], v.at);
        add_products(sums[head].at + 4, shared.weights[first + key][head], v.at + 4);
      }
    }
  }
  CONFORM_UNROLL
  for (int head = 0; head < kPagedHeads; ++head)
    store_vector(&shared.sums[head][thread_index() * kRunLength], sums[head]);
}

template <bool kVectors>
CONFORM_DEVICE void mix_values(const PagedParameters& p, const PagedPart& own, PagedShared& shared) {
  const int width = p.value_lanes * kRunLength;
  CONFORM_NO_UNROLL
  for (int64_t left = 0; left < p.head_size.value; left += width) {
    sync_block();
    sum_values<kVectors>(
        p, own, run_from(left + (thread_index() % p.value_lanes * kRunLength), p.head_size.value), shared);
    sync_block();
    CONFORM_NO_UNROLL
    for (int item = thread_index(); item < own.heads * width; item += p.part_length) {
      const int head = item / width;
      const int column = item % width;
      if (left + column >= p.head_size.value) continue;
      float sum = 0;
      CONFORM_UNROLL_4_TIMES
      for (int i = column; i < p.part_length * kRunLength; i += width) sum += shared.sums[head][i];
      p.sums[(own.index(p, head) * p.head_size.value) + left + column] = sum;
    }
  }
}

template <bool kVectors>
CONFORM_DEVICE void paged_attention_kernel(const PagedParameters& p, int64_t block) {
  // Neighbouring blocks take the heads of the same slots, which are usually neighbours in memory.
  const Division in_part = divide(block, p.blocks_per_part);
  const auto [sequence, part] = divide(in_part.quotient, p.parts);
  const auto [kv_head, turn] = divide(in_part.remainder, p.blocks_per_kv);
  const int64_t length = load_index(p.lengths, sequence);
  const int64_t first_key = length - lesser(length, p.most_seen) + (part * p.part_length);
  if (first_key >= length) return;
  const PagedPart own{(sequence * p.heads.value) + (kv_head * p.heads_per_kv) + (turn * kPagedHeads),
                      live_part(p.heads_per_kv - (turn * kPagedHeads), kPagedHeads), part,
                      live_part(length - first_key, p.part_length)};

  auto& shared = block_shared<PagedShared>();
  const Division in_page = divide(first_key + lesser(thread_index(), own.keys - 1), p.page);
  const int64_t page = load_index(p.block_table, (sequence * p.most_pages) + in_page.quotient);
  const int64_t row = (((page * p.page.value) + in_page.remainder) * p.kv_heads) + kv_head;
  shared.k_rows[thread_index()] = row_of(p.k_cache, row).data;
  shared.v_rows[thread_index()] = row_of(p.v_cache, row).data;
  take_key_dots<kVectors>(p, own, shared);
  sync_block();
  weigh_keys(p, own, shared);
  mix_values<kVectors>(p, own, shared);
}

// One thread for each element of the output.
CONFORM_DEVICE void paged_merge_kernel(const PagedParameters& p, int64_t block) {
  const auto [query, column] = divide(item_index(block), p.head_size);
  const int64_t sequence = divide(query, p.heads).quotient;
  if (sequence >= p.sequences) return;
  const int64_t keys = lesser(load_index(p.lengths, sequence), p.most_seen);
  const int64_t begin = query * p.parts.value;
  const int64_t end = begin + ((keys + p.part_length - 1) / p.part_length);
  float largest = -kInfinity;
  CONFORM_UNROLL_4_TIMES
  for (int64_t part = begin; part < end; ++part) largest = greater(largest, p.softmaxes[part].largest);
  float total = 0;
  float sum = 0;
  CONFORM_UNROLL_4_TIMES
  for (int64_t part = begin; part < end; ++part) {
    const float factor = expf(p.softmaxes[part].largest - paged_base(largest));
    total = multiply_add(factor, p.softmaxes[part].total, total);
    sum = multiply_add(factor, p.sums[(part * p.head_size.value) + column], sum);
  }
  const float y = keys > 0 ? sum / total * (p.v_scale != nullptr ? *p.v_scale : 1) : 0;
  store_float(p.out.data, p.out.dtype, offset_of(p.out.map, query) + (column * p.out.stride), y);
}

}  // namespace

void launch_paged_attention(Stream& stream, const PagedAttentionProblem& problem) {
  PagedParameters p{problem, kMinBlockThreads, 1,      problem.heads.value / problem.kv_heads, {}, {},
                    {},      nullptr,          nullptr};
  while (p.part_length < p.most_seen && p.part_length < kMaxBlockThreads) p.part_length *= 2;
  while (p.value_lanes * kRunLength < p.head_size.value && p.value_lanes < kMinBlockThreads)
    p.value_lanes *= 2;
  p.blocks_per_kv = make_divisor(ceil_divide(p.heads_per_kv, kPagedHeads));
  p.blocks_per_part = make_divisor(p.kv_heads * p.blocks_per_kv.value);
  p.parts = make_divisor(p.most_seen > 0 ? ceil_divide(p.most_seen, p.part_length) : 1);
  const int64_t queries = p.sequences * p.heads.value;
  const int64_t all_parts = checked_product(queries, p.parts.value);
  p.softmaxes = stream.scratch<PartSoftmax>(all_parts);
  p.sums = stream.scratch<float>(checked_product(all_parts, p.head_size.value));
  const int64_t blocks = p.sequences * p.parts.value * p.blocks_per_part.value;
  if (has_vectors(p.head_size.value, p.q, p.k_cache, p.v_cache)) {
    launch<paged_attention_kernel<true>, Occupancy{kMaxBlockThreads, 3}>(stream, "paged_attention_vectors",
                                                                         blocks, p.part_length, p);
  } else {
    launch<paged_attention_kernel<false>>(stream, "paged_attention", blocks, p.part_length, p);
  }
  launch_items<paged_merge_kernel>(stream, "paged_merge", queries * p.head_size.value, p);
}

}  // namespace conform::kernels
