// Attention with an online softmax, which never holds more than one tile of scores. A block takes a tile of
// queries and a strip of the output's columns, and walks the keys. The head size is summed a panel at a
// time, so it has no limit.
#include "device_impls/kernels/common/panels.h"
#include "device_impls/kernels/ops/attention/kernels.h"
#include "device_impls/kernels/platform/launch.h"

namespace conform::kernels {
namespace {

struct AttentionParameters : AttentionProblem {
  Divisor query_tiles;
  Divisor value_strips;
  Divisor all_heads;
};

// The score of a key that may be masked, from its dot product. `mask` is the head's offset in the mask.
CONFORM_DEVICE float masked_score(const AttentionProblem& p, int64_t mask, int64_t query, int64_t key,
                                  float dot) {
  if (query >= p.queries || key >= p.keys || key > query + p.diagonal) return -kInfinity;
  const float score = dot * p.scale;
  if (!p.has_mask) return score;
  const int64_t offset = mask + (query * p.mask.row_stride) + (key * p.mask.column_stride);
  if (p.mask.dtype == DType::kBool) return element<uint8_t>(p.mask.data, offset) != 0 ? score : -kInfinity;
  return score + load_float(p.mask.data, p.mask.dtype, offset);
}

// What scores are measured from. While every key is masked, subtracting their maximum would give NaN.
CONFORM_DEVICE float score_base(float largest) { return largest == -kInfinity ? 0.0F : largest; }

// A row with nothing to attend to gives zeros.
CONFORM_DEVICE float weighted_mean(float sum, float total) { return total == 0 ? 0.0F : sum / total; }

// One thread per output element, for heads that would leave a tile nearly empty.
CONFORM_DEVICE void attention_direct_kernel(const AttentionParameters& p, int64_t block) {
  const Division column = divide(item_index(block), p.value_strips);
  const auto [head, query] = divide(column.quotient, p.query_tiles);
  if (head >= p.heads) return;
  const int64_t q = matrix_offset(p.q, head, query, 0);
  const int64_t k = matrix_offset(p.k, head, 0, 0);
  const int64_t v = matrix_offset(p.v, head, 0, column.remainder);
  const int64_t mask = offset_of(p.mask.batch, head);
  float largest = -kInfinity;
  float total = 0;
  float sum = 0;
  CONFORM_NO_UNROLL
  for (int64_t key = 0; key < p.keys; ++key) {
    const float dot = serial_dot(p.q, q, p.q.column_stride, p.k, k + (key * p.k.row_stride),
                                 p.k.column_stride, p.head_size);
    const float score = masked_score(p, mask, query, key, dot);
    const float base = score_base(greater(largest, score));
    const float rescale = expf(largest - base);
    const float weight = expf(score - base);
    largest = greater(largest, score);
    total = multiply_add(total, rescale, weight);
    sum = multiply_add(weight, load_float(p.v.data, p.v.dtype, v + (key * p.v.row_stride)), sum * rescale);
  }
  store_float(p.out.data, p.out.dtype, matrix_offset(p.out, head, query, column.remainder),
              weighted_mean(sum, total));
}

// The block is eight rows of threads. Those of a row share kOwnQueries queries, and are within one wave.
// Two rows alternate lane by lane: shared memory serves a vector read twice as fast when lanes read in pairs.
template <int kThreadsPerRow, int kOwnQueries>
struct AttentionTile {
  static constexpr int kDepth = 32;
  static constexpr int kOwnKeys = 4;
  static constexpr int kOwnValues = 8;
  static constexpr int kThreads = 8 * kThreadsPerRow;
  static constexpr int kQueries = 8 * kOwnQueries;
  static constexpr int kKeys = kThreadsPerRow * kOwnKeys;
  static constexpr int kValues = kThreadsPerRow * kOwnValues;
  static constexpr int kDotDepth = kKeys;  // As much as fits in the room of the weights and values.

  struct Operands {
    Panel<float, kDotDepth, kQueries> q;
    Panel<float, kDotDepth, kKeys> k;
  };

  struct Weighted {
    Panel<float, kKeys, kQueries> weights;
    Panel<float, kDepth, kValues> v;
  };

  union Shared {
    Operands dot;
    Weighted mix;
  };

  using Scores = float[kOwnQueries][kOwnKeys];

  // Everything so far, for one thread's queries. `total` and `sums` are in units of exp(largest).
  struct Running {
    float largest[kOwnQueries];
    float total[kOwnQueries];  // Of this thread's keys alone.
    float sums[kOwnQueries][kOwnValues];
  };

  static CONFORM_DEVICE int own_query() {
    return ((thread_index() / (2 * kThreadsPerRow) * 2) + (thread_index() % 2)) * kOwnQueries;
  }
  // The first of this thread's keys, and of its columns of v.
  static CONFORM_DEVICE int own_column() { return thread_index() / 2 % kThreadsPerRow * 4; }

  template <class Merge>
  static CONFORM_DEVICE float reduce_row(float value, Merge merge) {
    CONFORM_UNROLL
    for (int mask = 2; mask <= kThreadsPerRow; mask *= 2) value = merge(value, wave_xor(value, mask));
    return value;
  }

  static CONFORM_DEVICE void take_dots(Operands& panels, const PanelSource& q, const PanelSource& k,
                                       int64_t head_size, Scores& dots) {
    for (int64_t d = 0; d < head_size; d += kDotDepth) {
      const int depth = live_part(head_size - d, kDotDepth);
      stage<kThreads>(panels.q, q, d, depth);
      stage<kThreads>(panels.k, k, d, depth);
      sync_block();
      if (own_query() < q.width && own_column() < k.width) {
        accumulate(dots, panels.q.at, own_query(), panels.k, own_column(), depth);
      }
      sync_block();
    }
  }

  // Most tiles hide no key, and need only the scale.
  static CONFORM_DEVICE void dots_to_scores(const AttentionProblem& p, int64_t head, int64_t first_query,
                                            int64_t first_key, Scores& scores) {
    if (!p.has_mask && first_key + kKeys <= lesser(p.keys, first_query + p.diagonal + 1)) {
      CONFORM_UNROLL
      for (int i = 0; i < kOwnQueries; ++i) {
        CONFORM_UNROLL
        for (float& score : scores[i]) score *= p.scale;
      }
      return;
    }
    const int64_t mask = offset_of(p.mask.batch, head);
    CONFORM_UNROLL
    for (int i = 0; i < kOwnQueries; ++i) {
      CONFORM_UNROLL
      for (int j = 0; j < kOwnKeys; ++j) {
        scores[i][j] =
            masked_score(p, mask, first_query + own_query() + i, first_key + own_column() + j, scores[i][j]);
      }
    }
  }

  // Turns scores into weights in shared memory, and rescales what came before if they raise the maximum.
  static CONFORM_DEVICE void weigh(Weighted& shared, Scores& scores, Running& running) {
    CONFORM_UNROLL
    for (int i = 0; i < kOwnQueries; ++i) {
      float largest = running.largest[i];
      CONFORM_UNROLL
      for (const float score : scores[i]) largest = greater(largest, score);
      largest = reduce_row(largest, [](float a, float b) { return greater(a, b); });
      const float base = score_base(largest);
      const float rescale = expf(running.largest[i] - base);
      running.largest[i] = largest;
      running.total[i] *= rescale;
      CONFORM_UNROLL
      for (float& sum : running.sums[i]) sum *= rescale;
      CONFORM_UNROLL
      for (float& score : scores[i]) {
        score = expf(score - base);
        running.total[i] += score;
      }
    }
    CONFORM_UNROLL
    for (int j = 0; j < kOwnKeys; ++j) {
      CONFORM_UNROLL
      for (int i = 0; i < kOwnQueries; ++i)
        shared.weights.at[own_column() + j][own_query() + i] = scores[i][j];
    }
  }

  static CONFORM_DEVICE void add_values(Weighted& shared, const PanelSource& v, int64_t first_key, int keys,
                                        bool live, Running& running) {
    for (int key = 0; key < keys; key += kDepth) {
      const int depth = lesser(keys - key, kDepth);
      stage<kThreads>(shared.v, v, first_key + key, depth);
      sync_block();
      if (live) accumulate(running.sums, shared.weights.at + key, own_query(), shared.v, own_column(), depth);
      sync_block();
    }
  }

  static CONFORM_DEVICE void normalize(Running& running) {
    CONFORM_UNROLL
    for (int i = 0; i < kOwnQueries; ++i) {
      const float total = reduce_row(running.total[i], [](float a, float b) { return a + b; });
      CONFORM_UNROLL
      for (float& sum : running.sums[i]) sum = weighted_mean(sum, total);
    }
  }

  static CONFORM_DEVICE void kernel(const AttentionParameters& p, int64_t block) {
    auto& shared = block_shared<Shared>();
    const Division strip = divide(block, p.value_strips);
    const auto [turn, head] = divide(strip.quotient, p.all_heads);
    // Under a causal rule the last queries see the most keys, so they start first.
    const int64_t first_query = (p.query_tiles.value - 1 - turn) * kQueries;
    const int64_t first_value = strip.remainder * kValues;
    const PanelSource q =
        rows_as_panels(p.q, head, first_query, live_part(p.queries - first_query, kQueries));
    const PanelSource v =
        columns_as_panels(p.v, head, first_value, live_part(p.value_size - first_value, kValues));
    const bool live = own_query() < q.width && own_column() < v.width;

    Running running{};
    CONFORM_UNROLL
    for (float& largest : running.largest) largest = -kInfinity;
    const int64_t visible_keys = lesser(p.keys, first_query + q.width + p.diagonal);
    for (int64_t first_key = 0; first_key < visible_keys; first_key += kKeys) {
      const int keys = live_part(visible_keys - first_key, kKeys);
      Scores scores = {};
      take_dots(shared.dot, q, rows_as_panels(p.k, head, first_key, keys), p.head_size, scores);
      dots_to_scores(p, head, first_query, first_key, scores);
      weigh(shared.mix, scores, running);
      add_values(shared.mix, v, first_key, keys, live, running);
    }
    normalize(running);
    if (!live) return;
    store_tile<kValues>(p.out, head, first_query + own_query(), first_value + own_column(), running.sums,
                        q.width - own_query(), v.width - own_column());
  }
};

template <class Tile, int kResidentBlocks>
void launch_attention_tiles(Stream& stream, const char* name, const AttentionProblem& problem) {
  const AttentionParameters p{problem, make_divisor(ceil_divide(problem.queries, Tile::kQueries)),
                              make_divisor(ceil_divide(problem.value_size, Tile::kValues)),
                              make_divisor(problem.heads)};
  launch<Tile::kernel, Occupancy{Tile::kThreads, kResidentBlocks}>(
      stream, name, p.heads * p.query_tiles.value * p.value_strips.value, Tile::kThreads, p);
}

}  // namespace

void launch_attention(Stream& stream, const AttentionProblem& problem) {
  if (problem.queries <= 8 && problem.keys <= 8 && problem.head_size <= 16 && problem.value_size <= 16) {
    const AttentionParameters p{problem, make_divisor(problem.queries), make_divisor(problem.value_size), {}};
    launch_items<attention_direct_kernel>(stream, "attention_direct", p.heads * p.queries * p.value_size, p);
  } else if (problem.queries <= 48) {
    launch_attention_tiles<AttentionTile<8, 2>, 8>(stream, "attention_16x32", problem);
  } else {
    launch_attention_tiles<AttentionTile<16, 8>, 2>(stream, "attention_64x64", problem);
  }
}

}  // namespace conform::kernels
