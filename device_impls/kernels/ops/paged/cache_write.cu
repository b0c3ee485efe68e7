// A thread moves 16 bytes of k, and the same of v.
#include "device_impls/kernels/common/rows.h"
#include "device_impls/kernels/ops/paged/kernels.h"

namespace conform::kernels {
namespace {

struct CacheWriteParameters : CacheWriteProblem {
  Divisor pieces;  // In a row.
  int piece_length;
};

template <bool kVectors>
CONFORM_DEVICE void cache_write_kernel(const CacheWriteParameters& p, int64_t block) {
  using Piece = RunWords<uint16_t>;
  const auto [row, piece] = divide(item_index(block), p.pieces);
  if (row >= p.rows) return;
  const Division token = divide(row, p.heads);
  const int64_t slot = load_index(p.slots, token.quotient);
  const int64_t stored = (slot * p.heads.value) + token.remainder;
  if constexpr (kVectors) {
    const auto piece_of = [index = piece](const Rows& rows, int64_t at) -> Piece& {
      return aligned_as<Piece>(&element<Piece>(row_of(rows, at).data, index));
    };
    // These do not wait for the slot.
    const Piece k = piece_of(p.k, row);
    const Piece v = piece_of(p.v, row);
    if (slot < 0) return;
    piece_of(p.k_cache, stored) = k;
    piece_of(p.v_cache, stored) = v;
  } else if (slot >= 0) {
    const int64_t first = piece * p.piece_length;
    const RunSpan span{first, live_part(p.head_size - first, p.piece_length)};
    move_elements(p.k.bits / 8, row_of(p.k_cache, stored), row_of(p.k, row), span);
    move_elements(p.v.bits / 8, row_of(p.v_cache, stored), row_of(p.v, row), span);
  }
}

}  // namespace

void launch_cache_write(Stream& stream, const CacheWriteProblem& problem) {
  const int piece_length = 128 / problem.k.bits;
  const CacheWriteParameters p{problem, make_divisor(ceil_divide(problem.head_size, piece_length)),
                               piece_length};
  if (p.head_size % piece_length == 0 && is_aligned(p.k) && is_aligned(p.v) && is_aligned(p.k_cache) &&
      is_aligned(p.v_cache)) {
    launch_items<cache_write_kernel<true>>(stream, "cache_write_vectors", p.rows * p.pieces.value, p);
  } else {
    launch_items<cache_write_kernel<false>>(stream, "cache_write", p.rows * p.pieces.value, p);
  }
}

}  // namespace conform::kernels
