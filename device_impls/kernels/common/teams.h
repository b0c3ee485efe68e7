// Reductions. A team is a power-of-two number of a block's threads that share one slice of a tensor.
#pragma once

#include <cstdint>

#include "device_impls/kernels/common/runs.h"

namespace conform::kernels {

// How many runs a thread keeps in registers, in the kernels that read a slice only once.
constexpr int kHeldRuns = 4;

struct Teams {
  int size;
  int per_block;
  // Neighbouring threads are in different teams, which coalesces when neighbouring slices are neighbours in
  // memory. Otherwise they are in the same one.
  bool interleaved;

  [[nodiscard]] int threads() const { return size * per_block; }
};

// Depends on shapes alone, because it fixes the order of summation. `inner` is how many of a slice's
// elements are neighbours in a row-major tensor.
inline Teams form_teams(int64_t slices, int64_t length, int64_t inner) {
  constexpr int kMostInterleaved = 32;
  constexpr int64_t kElementsPerThread = int64_t{kHeldRuns} * kRunLength;
  Teams teams{1, 1, inner < kRunLength && inner < length && slices > 1};
  while (teams.interleaved && teams.per_block < slices && teams.per_block < kMostInterleaved) {
    teams.per_block *= 2;
  }
  while (teams.size * kElementsPerThread < length && teams.threads() < kMaxBlockThreads) teams.size *= 2;
  while (teams.threads() < (teams.per_block < slices ? kMaxBlockThreads : kMinBlockThreads)) {
    teams.per_block *= 2;
  }
  return teams;
}

struct Membership {
  int64_t slice;  // Past the last slice in a spare team, whose threads must still join reductions.
  int rank;       // Within the team.
};

// `group` numbers the sets of teams.per_block slices.
CONFORM_DEVICE Membership membership(const Teams& teams, int64_t group) {
  const int thread = thread_index();
  const int64_t first = group * teams.per_block;
  if (teams.interleaved) return {first + (thread % teams.per_block), thread / teams.per_block};
  return {first + (thread / teams.size), thread % teams.size};
}

// Where in its slice the run starts that a thread holds at this turn.
CONFORM_DEVICE int held_start(const Teams& teams, int rank, int turn) {
  return ((turn * teams.size) + rank) * kRunLength;
}

// Calls visit(RunSpan) on this thread's share of the logical indices from `begin` to `end`.
template <class Visit>
CONFORM_DEVICE void for_each_run(const Teams& teams, int rank, int64_t begin, int64_t end, Visit visit) {
  const int64_t step = int64_t{teams.size} * kRunLength;
  CONFORM_NO_UNROLL
  for (int64_t first = begin + (int64_t{rank} * kRunLength); first < end; first += step) {
    visit(RunSpan{first, live_part(end - first, kRunLength)});
  }
}

template <class T>
struct TeamExchange {
  T values[kMaxBlockThreads];
};

// Gives each thread the merge of its team's values. The whole block must call it, and `merge` must commute.
// The tree is the same at any wave size: only where shuffles give way to shared memory moves.
template <class T, class Merge>
CONFORM_DEVICE T reduce_team(const Teams& teams, T value, Merge merge) {
  const int spacing = teams.interleaved ? teams.per_block : 1;
  CONFORM_NO_UNROLL
  for (int mask = spacing; mask < spacing * teams.size; mask *= 2) {
    if (mask < wave_size()) {
      value = merge(value, wave_xor(value, mask));
    } else {
      auto& exchange = block_shared<TeamExchange<T>>();
      exchange.values[thread_index()] = value;
      sync_block();
      value = merge(value, exchange.values[thread_index() ^ mask]);
      sync_block();
    }
  }
  return value;
}

}  // namespace conform::kernels
