// The memory around a tensor: guard bytes and gaps. They, and outputs before a call, hold "poison": a pattern
// that is NaN in float types, so that a write or a read shows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "references/tensor/layout.h"

namespace conform {

inline constexpr int64_t kAllocationAlignment = 256;

struct ByteRange {
  int64_t begin;
  int64_t end;
};

// Positions are in bytes from the allocation's start, which is aligned.
struct Allocation {
  int64_t bytes = 0;
  int64_t base = 0;   // The aligned address from which the tensor's offset counts.
  int64_t first = 0;  // The first element.
  // What is poisoned, moved and checked: everything but the inside of gaps over 1 MiB. In rising order.
  std::vector<ByteRange> live;
};

// Throws TooLarge.
Allocation plan_allocation(const TensorDesc& desc, int64_t offset, int64_t guard_bytes);
// Makes the plans of tensors that count their offsets from one address the plans of one allocation: they then
// differ only in `first`. Precondition: they have the same guard bytes.
void join_allocations(std::span<Allocation> allocations);
// Large scratch is live only at its ends.
Allocation plan_scratch(int64_t bytes, int64_t guard_bytes);

// Each has its own pattern, so that poison copied from one place is not mistaken for another's.
enum class Poison : uint8_t { input, output, repeated_output, scratch };

uint32_t poison_pattern(Poison poison, DType dtype);
// What load_bits gives for an element that holds the pattern.
uint64_t poison_bits(uint32_t pattern, DType dtype);

void fill_poison(std::byte* memory, ByteRange range, uint32_t pattern);

// The first damaged byte among the guard bytes and gaps. Precondition: the layout is not `strided`.
std::optional<int64_t> find_damage_outside(const std::byte* memory, const Allocation& allocation,
                                           const TensorDesc& desc, uint32_t pattern);

}  // namespace conform
