// One kernel does it all if a team can hold its block of x in registers. Otherwise three find the largest
// magnitude in each part of a block, then the scales, and then the codes.
#include "device_impls/kernels/common/rows.h"
#include "device_impls/kernels/common/teams.h"
#include "device_impls/kernels/ops/quantized/kernels.h"

namespace conform::kernels {
namespace {

// One over a block's scale, as two factors because it may be outside f32's range.
struct alignas(8) InverseScale {
  float power_of_two;
  float rest;
};

struct QuantizeParameters : QuantizeProblem {
  bool has_integer_codes;
  Minifloat format;  // Of the codes. Integers have only a largest value.
  Teams teams;
  Divisor runs_across;  // In a row of what the kernel walks: a block, or x.
  Divisor parts;        // Of a block.
  int64_t part_runs;
  uint32_t* maxima;  // (blocks, parts)
  InverseScale* inverses;
};

// Magnitudes are compared as bits, in which NaN is the largest.
CONFORM_DEVICE uint32_t largest_in(const Run<float>& run, uint32_t largest) {
  CONFORM_UNROLL
  for (const float value : run.at) largest = greater(largest, bits_as<uint32_t>(value) & 0x7fffffffU);
  return largest;
}

CONFORM_DEVICE uint32_t reduce_largest(const Teams& teams, uint32_t largest) {
  return reduce_team(teams, largest, [](uint32_t a, uint32_t b) { return greater(a, b); });
}

CONFORM_DEVICE uint32_t e8m0_scale(uint32_t largest, uint32_t highest, bool rounds_up) {
  constexpr uint32_t kFraction = 0x7fffff;
  if (largest > bits_as<uint32_t>(kInfinity)) return 0xff;
  const bool saturates = (largest & kFraction) > (highest & kFraction);
  const int exponent = static_cast<int>(largest >> 23) - static_cast<int>(highest >> 23);
  return greater(exponent + 127 + (rounds_up && saturates ? 1 : 0), 0);
}

CONFORM_DEVICE InverseScale inverse_of(float scale) {
  // Finite, so that zeros stay zeros and all else saturates.
  if (scale == 0) return {0x1p64F, copysignf(0x1p127F, scale)};
  float power_of_two = fabsf(scale) < 0x1p-64F ? 0x1p64F : 1;
  if (fabsf(scale) > 0x1p64F) power_of_two = 0x1p-64F;
  return {power_of_two, 1 / (scale * power_of_two)};
}

// The codes are made with the scale as it is stored, which only a thread that `stores` does.
CONFORM_DEVICE InverseScale choose_scale(const QuantizeParameters& p, Division block, uint32_t largest,
                                         bool stores) {
  constexpr float kLargestFloat = 0x1.fffffep127F;
  const float highest = p.format.largest;
  const float global = p.global_scale != nullptr ? *p.global_scale : 1;
  const int64_t offset = p.tiles_ld != 0
                             ? scale_tile_offset(p.tiles_ld, block.quotient, block.remainder)
                             : offset_of(p.scales.map, block.quotient) + (block.remainder * p.scales.stride);
  float scale = bits_as<float>(largest) / highest;
  uint32_t code = 0;
  if (p.scales.dtype == DType::kF32) {
    scale = lesser(scale, kLargestFloat);
    if (stores) element<float>(p.scales.data, offset) = scale;
    return inverse_of(scale);
  }
  if (p.scales.dtype == DType::kF8E8M0) {
    code = e8m0_scale(largest, bits_as<uint32_t>(highest), p.rounds_up);
    scale = decode_e8m0(code);
  } else {
    const Minifloat format = minifloat_of(DType::kF8E4M3);
    scale /= global;
    code = is_nan(scale) ? format.nan : encode(format, scale);
    scale = decode(format, code) * global;
  }
  if (stores) element<uint8_t>(p.scales.data, offset) = static_cast<uint8_t>(code);
  return inverse_of(scale);
}

// A byte for each element, the first lowest.
template <class Encode>
CONFORM_DEVICE uint64_t in_bytes(const Run<float>& run, Encode code_of) {
  uint32_t words[2] = {};
  CONFORM_UNROLL
  for (int i = 0; i < kRunLength; ++i) words[i / 4] += code_of(run.at[i]) << (i % 4 * 8);
  return words[0] | (uint64_t{words[1]} << 32);
}

CONFORM_DEVICE uint64_t codes_of(const QuantizeParameters& p, const Run<float>& x, InverseScale inverse) {
  const Minifloat& format = p.format;
  if (p.has_integer_codes) {
    // Adding this rounds to a whole number, and leaves it in the low bits in two's complement.
    constexpr float kRounder = 0x1.8p23F;
    const float highest = format.largest;
    const uint32_t mask = (1U << p.codes.bits) - 1;
    return in_bytes(x, [&](float value) {
      const float y = fminf(fmaxf(value * inverse.power_of_two * inverse.rest, -highest - 1), highest);
      return bits_as<uint32_t>(y + kRounder) & mask;
    });
  }
  // Any NaN in a block has made its scale NaN, so the usual case need not look for one.
  if (is_nan(inverse.rest)) return in_bytes(x, [&](float value) { return value == 0 ? 0 : format.nan; });
  return in_bytes(x,
                  [&](float value) { return encode(format, value * inverse.power_of_two * inverse.rest); });
}

// From eight codes in bytes to eight in half bytes.
CONFORM_DEVICE uint32_t in_nibbles(uint64_t codes) {
  codes = (codes | (codes >> 4)) & 0x00ff00ff00ff00ffU;
  codes = (codes | (codes >> 8)) & 0x0000ffff0000ffffU;
  return static_cast<uint32_t>(codes | (codes >> 16));
}

// `first` is aligned for the whole run.
CONFORM_DEVICE void store_codes(void* first, int bits, uint64_t codes) {
  if (bits == 8) {
    aligned_as<uint64_t>(first) = codes;
  } else {
    aligned_as<uint32_t>(first) = in_nibbles(codes);
  }
}

// For blocks of one row, of an x that has vectors.
CONFORM_DEVICE void quantize_held_kernel(const QuantizeParameters& p, int64_t block) {
  const Membership member = membership(p.teams, block);
  const bool live = member.slice < p.blocks;
  const Division place = divide(live ? member.slice : 0, p.blocks_across);
  const int64_t column = place.remainder * p.block.columns.value;
  const int length = live ? live_part(p.k - column, static_cast<int>(p.block.columns.value)) : 0;
  const Row x = row_at(p.x, offset_of(p.x.map, place.quotient) + column);
  Fetched<true> fetched[kHeldRuns];
  CONFORM_UNROLL
  for (int turn = 0; turn < kHeldRuns; ++turn) {
    fetched[turn] = fetch_run<true>(x, run_from(held_start(p.teams, member.rank, turn), length));
  }
  Run<float> held[kHeldRuns];
  uint32_t largest = 0;
  CONFORM_UNROLL
  for (int turn = 0; turn < kHeldRuns; ++turn) {
    held[turn] = widen_run(x.dtype, fetched[turn]);
    largest = largest_in(held[turn], largest);
  }
  const InverseScale inverse =
      choose_scale(p, place, reduce_largest(p.teams, largest), live && member.rank == 0);
  void* codes = row_at(p.codes, offset_of(p.codes.map, place.quotient) + column).data;
  CONFORM_UNROLL
  for (int turn = 0; turn < kHeldRuns; ++turn) {
    const int first = held_start(p.teams, member.rank, turn);
    if (first >= length) break;
    store_codes(&element<char>(codes, (first * p.codes.bits) >> 3), p.codes.bits,
                codes_of(p, held[turn], inverse));
  }
}

CONFORM_DEVICE void block_maxima_kernel(const QuantizeParameters& p, int64_t block) {
  const Membership member = membership(p.teams, block);
  const auto [scaled_block, part] = divide(member.slice, p.parts);
  const Division place = divide(scaled_block, p.blocks_across);
  const int64_t top = place.quotient * p.block.rows.value;
  const int64_t left = place.remainder * p.block.columns.value;
  const int64_t right = lesser(left + p.block.columns.value, p.k);
  // A spare team's block is below x, and so has no rows.
  const int64_t runs = lesser(p.block.rows.value, p.m - top) * p.runs_across.value;
  const int64_t end = lesser(runs, (part + 1) * p.part_runs);
  uint32_t largest = 0;
  CONFORM_NO_UNROLL
  for (int64_t run = (part * p.part_runs) + member.rank; run < end; run += p.teams.size) {
    const Division in_block = divide(run, p.runs_across);
    const RunSpan span = run_from(left + (in_block.remainder * kRunLength), right);
    largest = largest_in(load_values(row_of(p.x, top + in_block.quotient), span), largest);
  }
  largest = reduce_largest(p.teams, largest);
  if (scaled_block < p.blocks && member.rank == 0) p.maxima[member.slice] = largest;
}

CONFORM_DEVICE void block_scales_kernel(const QuantizeParameters& p, int64_t block) {
  const Membership member = membership(p.teams, block);
  const bool live = member.slice < p.blocks;
  uint32_t largest = 0;
  for (int64_t part = member.rank; live && part < p.parts.value; part += p.teams.size) {
    largest = greater(largest, p.maxima[(member.slice * p.parts.value) + part]);
  }
  largest = reduce_largest(p.teams, largest);
  if (!live || member.rank != 0) return;
  p.inverses[member.slice] = choose_scale(p, divide(member.slice, p.blocks_across), largest, true);
}

// A thread for each run of x, since the two codes of a byte may be in different blocks.
CONFORM_DEVICE void block_codes_kernel(const QuantizeParameters& p, int64_t block) {
  const auto [row, run] = divide(item_index(block), p.runs_across);
  if (row >= p.m) return;
  const RunSpan span = run_from(run * kRunLength, p.k);
  const Run<float> x = load_values(row_of(p.x, row), span);
  const InverseScale* inverses = p.inverses + (divide(row, p.block.rows).quotient * p.blocks_across.value);
  uint64_t codes = 0;
  CONFORM_NO_UNROLL
  for (int64_t done = 0; done < span.count;) {
    const Division across = divide(span.first + done, p.block.columns);
    const uint64_t rest = ~uint64_t{0} << (8 * done);
    codes = (codes & ~rest) | (codes_of(p, x, inverses[across.quotient]) & rest);
    done += p.block.columns.value - across.remainder;
  }
  auto* first = static_cast<uint8_t*>(row_at(p.codes, offset_of(p.codes.map, row) + span.first).data);
  if (span.count == kRunLength && is_aligned_run(first)) return store_codes(first, p.codes.bits, codes);
  if (p.codes.bits == 4) codes = in_nibbles(codes);
  CONFORM_NO_UNROLL
  for (int i = 0; i < span.count * p.codes.bits / 8; ++i) first[i] = static_cast<uint8_t>(codes >> (8 * i));
}

}  // namespace

void launch_quantize(Stream& stream, const QuantizeProblem& problem) {
  constexpr int64_t kRunsPerThread = 16;
  const DType dtype = problem.codes.dtype;
  QuantizeParameters p{
      problem, dtype == DType::kS8 || dtype == DType::kS4, minifloat_of(dtype), {}, {}, {}, 0, nullptr,
      nullptr};
  if (p.has_integer_codes) p.format.largest = dtype == DType::kS8 ? 127 : 7;
  p.runs_across = make_divisor(ceil_divide(p.block.columns.value, kRunLength));
  const int64_t runs = p.block.rows.value * p.runs_across.value;
  p.teams = form_teams(p.blocks, runs * kRunLength, runs * kRunLength);
  const bool is_held = p.block.rows.value == 1 && runs <= int64_t{kHeldRuns} * p.teams.size && p.m > 0;
  const bool has_aligned_codes = reinterpret_cast<uintptr_t>(p.codes.data) % alignof(uint64_t) == 0;
  if (is_held && has_aligned_codes && p.block.columns.value % kRunLength == 0 && has_vectors(p.k, p.x)) {
    launch<quantize_held_kernel, Occupancy{kMaxBlockThreads, 4}>(
        stream, "quantize_held", ceil_divide(p.blocks, p.teams.per_block), p.teams.threads(), p);
    return;
  }
  p.part_runs = kRunsPerThread * p.teams.size;
  p.parts = make_divisor(ceil_divide(runs, p.part_runs));
  p.maxima = stream.scratch<uint32_t>(p.blocks * p.parts.value);
  p.inverses = stream.scratch<InverseScale>(p.blocks);
  launch<block_maxima_kernel>(stream, "block_maxima",
                              ceil_divide(p.blocks * p.parts.value, p.teams.per_block), p.teams.threads(), p);
  p.teams = form_teams(p.blocks, p.parts.value, p.parts.value);
  launch<block_scales_kernel>(stream, "block_scales", ceil_divide(p.blocks, p.teams.per_block),
                              p.teams.threads(), p);
  if (p.k == 0) return;
  p.runs_across = make_divisor(ceil_divide(p.k, kRunLength));
  launch_items<block_codes_kernel>(stream, "block_codes", p.m * p.runs_across.value, p);
}

}  // namespace conform::kernels
