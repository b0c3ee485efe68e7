#include "harness/suite/inputs/indices.h"

#include <bit>
#include <utility>

#include <hwy/base.h>

#include "harness/suite/inputs/random.h"

namespace conform {

uint64_t scale_bits(uint64_t bits, uint64_t range) {
  uint64_t upper = 0;
  hwy::Mul128(bits, range, &upper);
  return range == 0 ? bits : upper;
}

// A Feistel network permutes the next power of four, and is applied until it lands within the size.
uint64_t permute_position(uint64_t key, uint64_t size, uint64_t position) {
  constexpr uint64_t kRounds = 6;
  // Under four bits it would reach only some of the permutations.
  const auto half = (std::bit_width((size - 1) | 15U) + 1) / 2;
  const uint64_t mask = (uint64_t{1} << half) - 1;
  do {
    uint64_t left = position >> half;
    uint64_t right = position & mask;
    for (uint64_t round = 0; round < kRounds; ++round)
      left = std::exchange(right, left ^ (mix_bits(key ^ (right * kRounds + round)) & mask));
    position = left << half | right;
  } while (position >= size);
  return position;
}

uint64_t segment_offset(uint64_t key, uint64_t length, uint64_t segments, uint64_t segment) {
  if (segments == 0) return 0;
  const auto draw = [key](uint64_t use, uint64_t index) { return mix_bits(mix_bits(key + use) + index); };
  const uint64_t kept = scale_bits(draw(0, 0), segments);
  const uint64_t emptied = segments < 3 ? kept : (kept + 1 + scale_bits(draw(0, 1), segments - 1)) % segments;
  const auto is_empty = [&](uint64_t i) { return i != kept && (i == emptied || draw(1, i) % 4 == 0); };
  // An empty segment gives its share to its neighbour on the side of the one that is kept.
  while (segment > 0 && segment <= kept && is_empty(segment - 1)) --segment;
  while (segment < segments && segment > kept && is_empty(segment)) ++segment;
  if (segment == 0 || segment == segments) return segment == 0 ? 0 : length;
  // Each cut is within half a share of where an even one would be, so they are in order.
  const uint64_t share = UINT64_MAX / segments;
  return scale_bits(segment * share - share / 2 + scale_bits(draw(2, segment), share), length + 1);
}

}  // namespace conform
