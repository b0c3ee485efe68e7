// Teams sum the squares of each slice, a long one in parts that a second kernel merges. A last kernel scales
// the elements. One kernel does it all if a team can hold its slice in registers.
#include "device_impls/kernels/common/teams.h"
#include "device_impls/kernels/ops/weight_norm/kernels.h"

namespace conform::kernels {
namespace {

// The sum of the squares of values that were first divided by 2^(exponent - 127), which is close to the
// largest of them. So it neither overflows nor underflows, and the scaling itself is exact.
struct alignas(8) SquareSum {
  float sum;
  int exponent;  // Biased, from kLeastExponent to kGreatestExponent.
};

// Between these, both a power of two and its inverse are normal.
constexpr int kLeastExponent = 1;
constexpr int kGreatestExponent = 253;

// 0 below the normal range, where a sum is too small to count beside the one that it joins.
CONFORM_DEVICE float two_to_the(int power) { return bits_as<float>(greater(power + 127, 0) << 23); }

CONFORM_DEVICE float sum_at(SquareSum squares, int exponent) {
  return squares.sum * two_to_the(2 * (squares.exponent - exponent));
}

CONFORM_DEVICE SquareSum merge_squares(SquareSum a, SquareSum b) {
  const int exponent = greater(a.exponent, b.exponent);
  return {sum_at(a, exponent) + sum_at(b, exponent), exponent};
}

CONFORM_DEVICE SquareSum squares_of(const Run<float>& run) {
  float largest = 0;
  CONFORM_UNROLL
  for (const float value : run.at) largest = larger_magnitude(largest, value);
  const int exponent = lesser(greater(bits_as<int>(largest) >> 23, kLeastExponent), kGreatestExponent);
  const float scale = two_to_the(127 - exponent);
  float sum = 0;
  CONFORM_UNROLL
  for (const float value : run.at) sum = multiply_add(value * scale, value * scale, sum);
  return {sum, exponent};
}

// A zero slice gives infinity here, and so NaN in every element.
CONFORM_DEVICE InverseNorm inverse_norm(SquareSum squares) {
  return {two_to_the(127 - squares.exponent), 1.0F / sqrtf(squares.sum)};
}

// g comes last: v / n is at most 1, so nothing overflows on the way.
CONFORM_DEVICE float normalized(float v, InverseNorm norm, float g) {
  return v * norm.power_of_two * norm.rest * g;
}

CONFORM_DEVICE SquareSum reduce_squares(const Teams& teams, SquareSum squares) {
  return reduce_team(teams, squares, [](SquareSum a, SquareSum b) { return merge_squares(a, b); });
}

struct NormParameters : NormProblem {
  Teams teams;
  Divisor parts;
  int64_t part_length;
  SquareSum* partials;  // (slices, parts), if there are several parts.
};

CONFORM_DEVICE void sum_squares_kernel(const NormParameters& p, int64_t block) {
  const Division place = divide(block, p.parts);
  const int64_t part = place.remainder;
  const Membership member = membership(p.teams, place.quotient);
  const bool live = member.slice < p.slices;
  SquareSum squares{0, kLeastExponent};
  if (live) {
    const int64_t slice_begin = member.slice * p.length;
    const int64_t begin = slice_begin + (part * p.part_length);
    const int64_t end = lesser(begin + p.part_length, slice_begin + p.length);
    for_each_run(p.teams, member.rank, begin, end,
                 [&](RunSpan span) { squares = merge_squares(squares, squares_of(load_floats(p.v, span))); });
  }
  squares = reduce_squares(p.teams, squares);
  if (!live || member.rank != 0) return;
  if (p.parts.value == 1) {
    p.norms[member.slice] = inverse_norm(squares);
  } else {
    p.partials[(member.slice * p.parts.value) + part] = squares;
  }
}

CONFORM_DEVICE void merge_parts_kernel(const NormParameters& p, int64_t block) {
  const Membership member = membership(p.teams, block);
  const bool live = member.slice < p.slices;
  SquareSum squares{0, kLeastExponent};
  for (int64_t part = member.rank; live && part < p.parts.value; part += p.teams.size) {
    squares = merge_squares(squares, p.partials[(member.slice * p.parts.value) + part]);
  }
  squares = reduce_squares(p.teams, squares);
  if (live && member.rank == 0) p.norms[member.slice] = inverse_norm(squares);
}

CONFORM_DEVICE void normalize_kernel(const NormalizeParameters& p, int64_t block) {
  const RunSpan span = own_run(block, p.elements);
  if (span.count <= 0) return;
  Run<float> v = load_floats(p.v, span);
  const Run<float> g = load_floats(p.g, span);
  const Run<InverseNorm> norms = load_run<InverseNorm>(p.norms, p.norm_map, span);
  CONFORM_UNROLL
  for (int i = 0; i < kRunLength; ++i) v.at[i] = normalized(v.at[i], norms.at[i], g.at[i]);
  store_floats(p.out, span, v);
}

struct HeldParameters : HeldSlicesProblem {
  Teams teams;
};

// With kVectors, v and the output are dense and every run is whole and aligned.
template <class Stored, bool kVectors>
CONFORM_DEVICE RunWords<Stored> load_held(const View& v, RunSpan span) {
  if constexpr (kVectors) return aligned_as<RunWords<Stored>>(&element<Stored>(v.data, span.first));
  return bits_as<RunWords<Stored>>(load_run<Stored>(v.data, v.map, span));
}

template <class Stored, bool kVectors>
CONFORM_DEVICE void store_held(const View& out, RunSpan span, const Run<float>& values) {
  Run<Stored> run;
  if constexpr (sizeof(Stored) == sizeof(float)) {
    run = values;
  } else {
    run = narrow_run(out.dtype, values);
  }
  if constexpr (kVectors) {
    store_vector(&element<Stored>(out.data, span.first), run);
  } else {
    store_run(out, span, run);
  }
}

template <class Stored, bool kVectors>
CONFORM_DEVICE void norm_held_kernel(const HeldParameters& p, int64_t block) {
  const Membership member = membership(p.teams, block);
  const bool live = member.slice < p.slices;
  const int length = live ? static_cast<int>(p.length) : 0;
  const auto span_of = [&](int turn) {
    const int first = held_start(p.teams, member.rank, turn);
    return RunSpan{(member.slice * p.length) + first, lesser(length - first, kRunLength)};
  };
  const float g = live ? load_float(p.g.data, p.g.dtype, offset_of(p.g.map, member.slice)) : 0;
  // All the loads start before the first is needed.
  RunWords<Stored> held[kHeldRuns] = {};
  CONFORM_UNROLL
  for (int turn = 0; turn < kHeldRuns; ++turn) {
    if (span_of(turn).count > 0) held[turn] = load_held<Stored, kVectors>(p.v, span_of(turn));
  }
  const auto widened = [&](const RunWords<Stored>& run) {
    return widen_run(p.v.dtype, bits_as<Run<Stored>>(run));
  };
  SquareSum squares{0, kLeastExponent};
  CONFORM_UNROLL
  for (const RunWords<Stored>& run : held) squares = merge_squares(squares, squares_of(widened(run)));
  const InverseNorm norm = inverse_norm(reduce_squares(p.teams, squares));
  CONFORM_UNROLL
  for (int turn = 0; turn < kHeldRuns; ++turn) {
    if (span_of(turn).count <= 0) continue;
    Run<float> values = widened(held[turn]);
    CONFORM_UNROLL
    for (float& value : values.at) value = normalized(value, norm, g);
    store_held<Stored, kVectors>(p.out, span_of(turn), values);
  }
}

bool is_dense_and_aligned(const View& view) {
  return view.map.rank == 1 && view.map.axes[0].stride == 1 &&
         reinterpret_cast<uintptr_t>(view.data) % alignof(Run<float>) == 0;
}

template <class Stored>
void launch_held_as(Stream& stream, const HeldParameters& p) {
  const int64_t blocks = ceil_divide(p.slices, p.teams.per_block);
  if (p.length % kRunLength == 0 && is_dense_and_aligned(p.v) && is_dense_and_aligned(p.out)) {
    launch<norm_held_kernel<Stored, true>>(stream, "norm_held_vectors", blocks, p.teams.threads(), p);
  } else {
    launch<norm_held_kernel<Stored, false>>(stream, "norm_held", blocks, p.teams.threads(), p);
  }
}

}  // namespace

bool can_hold(const Slices& slices) {
  const Teams teams = form_teams(slices.slices, slices.length, slices.inner);
  return !teams.interleaved && slices.length <= int64_t{kHeldRuns} * kRunLength * teams.size;
}

void launch_held_slices(Stream& stream, const HeldSlicesProblem& problem) {
  const HeldParameters p{problem, form_teams(problem.slices, problem.length, problem.inner)};
  if (problem.v.dtype == DType::kF32) {
    launch_held_as<float>(stream, p);
  } else {
    launch_held_as<uint16_t>(stream, p);
  }
}

void launch_norms(Stream& stream, const NormProblem& problem) {
  constexpr int64_t kRunsPerThread = 8;
  const Teams teams = form_teams(problem.slices, problem.length, problem.inner);
  const int64_t part_length = kRunsPerThread * kRunLength * teams.size;
  const int64_t parts = ceil_divide(problem.length, part_length);
  SquareSum* partials = parts > 1 ? stream.scratch<SquareSum>(problem.slices * parts) : nullptr;
  NormParameters p{problem, teams, make_divisor(parts), part_length, partials};
  launch<sum_squares_kernel>(stream, teams.interleaved ? "norm_columns" : "norm_rows",
                             ceil_divide(p.slices, teams.per_block) * parts, teams.threads(), p);
  if (parts == 1) return;
  p.teams = form_teams(p.slices, parts, parts);
  launch<merge_parts_kernel>(stream, "norm_merge", ceil_divide(p.slices, p.teams.per_block),
                             p.teams.threads(), p);
}

void launch_normalize(Stream& stream, const NormalizeParameters& parameters) {
  launch_runs<normalize_kernel>(stream, "normalize", parameters.elements, parameters);
}

}  // namespace conform::kernels
