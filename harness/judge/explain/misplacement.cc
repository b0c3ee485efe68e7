// Right values in the wrong places, and where they came from.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/explain/patterns.h"

namespace conform {
namespace {

constexpr double kLeastMisplacedBits = 16;
constexpr int64_t kMostComparisons = int64_t{1} << 26;
constexpr int64_t kMostMovesShown = 3;

// Whether the wrong values are so many and so sharply known that they would not suit other places by chance.
bool are_traceable(const ComparedOutput& output) {
  std::set<double> seen;
  double bits = 0;
  for (const uint32_t position : output.wrong) {
    const double got = output.got[position];
    if (!is_telling(got) || !seen.insert(got).second) continue;
    const double width = std::max(2.0 * output.right[position].allowed, output.step_at(got));
    bits +=
        output.is_moved
            ? 8
            : std::log2(std::max(
                  std::fmin(std::abs(got - output.right[position].expected), std::abs(got)) / width, 1.0));
    if (bits >= kLeastMisplacedBits) return true;
  }
  return false;
}

std::string place_of(const ComparedOutput& output, size_t position) {
  return to_string(coordinates_of(static_cast<int64_t>(position), output.shape));
}

std::optional<Pattern> copied_input(const Failure& failure, const ComparedOutput& output) {
  for (size_t i = 0; i < failure.problem.inputs.size(); ++i) {
    const TensorView& input = failure.problem.inputs[i].operand().view;
    if (input.desc.dtype != output.dtype || input.desc.count() != std::ssize(output.got)) continue;
    if (std::memcmp(contiguous(input).data, output.bits.data,
                    output.got.size() * static_cast<size_t>(size_of(output.dtype))) != 0)
      continue;
    return Pattern{"copy",
                   fmt::format("copies the input '{}' to its output without reordering or changing it",
                               failure.problem.graph.value_names[i])};
  }
  return std::nullopt;
}

// Whether the output's memory, read as `written`, holds the right values wherever `real` has an element.
bool is_stored_as(const ComparedOutput& output, const TensorDesc& real, const TensorDesc& written,
                  const std::vector<int32_t>& position_at) {
  size_t found = 0;
  for (size_t i = 0; i < output.got.size(); ++i) {
    const int64_t offset = offset_of(written, coordinates_of(static_cast<int64_t>(i), real.shape));
    const int32_t holder = offset < std::ssize(position_at) ? position_at[static_cast<size_t>(offset)] : -1;
    if (holder < 0) continue;
    if (!output.suits(output.got[static_cast<size_t>(holder)], i)) return false;
    ++found;
  }
  return found + output.wrong.size() / 2 >= output.got.size();
}

std::optional<Pattern> other_layout(const ComparedOutput& output, const TensorDesc& real) {
  if (storage_count(real) > 4 * real.count() + 65536) return std::nullopt;
  std::vector<int32_t> position_at(static_cast<size_t>(storage_count(real)), -1);
  for (int32_t i = 0; i < real.count(); ++i)
    position_at[static_cast<size_t>(offset_of(real, coordinates_of(i, real.shape)))] = i;
  for (const std::string_view name : layout_names()) {
    try {
      if (!is_stored_as(output, real,
                        make_desc(real.dtype, real.shape, parse_layout(name).value_or(Layout::row)),
                        position_at))
        continue;
      return Pattern{"output_layout", fmt::format("stores the correct values in layout {} with the smallest "
                                                  "leading dimension, but its output is {}",
                                                  name, to_string(real))};
    } catch (const InvalidProblem&) {  // NOLINT(bugprone-empty-catch): not for this rank.
    }
  }
  return std::nullopt;
}

std::optional<Pattern> swapped_axes(const ComparedOutput& output) {
  const Shape& shape = output.shape;
  for (size_t first = 0; first < shape.size(); ++first) {
    for (size_t second = first + 1; second < shape.size(); ++second) {
      Shape swapped = shape;
      Shape strides = contiguous_strides(shape);
      std::swap(swapped[first], swapped[second]);
      std::swap(strides[first], strides[second]);
      const TensorDesc stored = make_strided_desc(output.dtype, swapped, strides);
      const auto suits = [&](size_t i) {
        return output.suits(output.got[i], static_cast<size_t>(offset_of(
                                               stored, coordinates_of(static_cast<int64_t>(i), swapped))));
      };
      size_t i = 0;
      if (!suits(output.wrong.front())) continue;
      while (i < output.got.size() && suits(i)) ++i;
      if (i == output.got.size())
        return Pattern{"transposed",
                       fmt::format("stores the correct values with axes {} and {} swapped", first, second)};
    }
  }
  return std::nullopt;
}

// Each wrong slice of an axis is the right answer of another.
std::optional<Pattern> moved_slices(const ComparedOutput& output, size_t axis) {
  const AxisSplit around = split_at(output.shape, axis);
  const int64_t inner = around.inner;
  if (around.outer * inner < 2) return std::nullopt;
  std::vector<int64_t> witness(static_cast<size_t>(around.extent), -1);  // A wrong position in each slice.
  for (const uint32_t position : output.wrong)
    witness[static_cast<size_t>(position / inner % around.extent)] = position;
  int64_t work = 0;
  const auto holds = [&](int64_t to, int64_t from) {
    const auto suits = [&](int64_t at) {
      ++work;
      return output.suits(output.got[static_cast<size_t>(at)], static_cast<size_t>(at + (from - to) * inner));
    };
    if (!suits(witness[static_cast<size_t>(to)])) return false;
    for (int64_t i = 0; i < around.outer * inner; ++i) {
      if (!suits((i / inner * around.extent + to) * inner + i % inner)) return false;
    }
    return true;
  };
  std::vector<std::string> moves;
  int64_t count = 0;
  int64_t shift = 0;
  for (int64_t to = 0; to < around.extent; ++to) {
    if (witness[static_cast<size_t>(to)] < 0) continue;
    // Slices that wrap at a limit all move by one distance.
    int64_t from = count > 0 && to + shift < around.extent && holds(to, to + shift) ? to + shift : 0;
    while (from < around.extent && work < kMostComparisons && !holds(to, from)) ++from;
    if (from == around.extent || work >= kMostComparisons) return std::nullopt;
    shift = from - to;
    if (++count <= kMostMovesShown)
      moves.push_back(fmt::format("{0} {1} holds the values of {0} {2}", index_name(output, axis), to, from));
  }
  return Pattern{"misplaced",
                 fmt::format("puts correct values in the wrong places: {}{}", fmt::join(moves, ", "),
                             count > kMostMovesShown ? ", and so on" : "")};
}

Pattern example(const ComparedOutput& output, size_t to, const ComparedOutput& source, size_t from) {
  return {"misplaced",
          fmt::format("puts correct values in the wrong places: for example, {} holds the value of {}{}",
                      place_of(output, to), place_of(source, from),
                      &source == &output ? "" : fmt::format(" of '{}'", source.name))};
}

// The wrong elements have only changed places with each other.
std::optional<Pattern> shuffled(const ComparedOutput& output) {
  const auto key = [](double value) { return std::isnan(value) ? INFINITY : value; };
  std::vector<uint32_t> by_got = output.wrong;
  std::vector<uint32_t> by_right = output.wrong;
  std::ranges::stable_sort(by_got, {}, [&](uint32_t at) { return key(output.got[at]); });
  std::ranges::stable_sort(by_right, {}, [&](uint32_t at) { return key(output.right[at].expected); });
  for (size_t i = 0; i < by_got.size(); ++i) {
    if (!output.suits(output.got[by_got[i]], by_right[i])) return std::nullopt;
  }
  // The extreme value is the least likely to occur twice.
  return example(output, by_got.front(), output, by_right.front());
}

// Moved data in which each wrong value belongs elsewhere, though some are lost and some repeated.
std::optional<Pattern> borrowed(const Comparison& comparison, const ComparedOutput& output) {
  std::vector<double> right;
  for (const ComparedOutput& other : comparison) {
    for (const Judged& element : other.right) {
      if (!std::isnan(element.expected)) right.push_back(element.expected);
    }
  }
  std::ranges::sort(right);
  std::optional<uint32_t> unique;
  size_t uniques = 0;
  for (const uint32_t position : output.wrong) {
    if (std::isnan(output.got[position])) continue;
    const size_t equals = std::ranges::equal_range(right, output.got[position]).size();
    if (equals == 0) return std::nullopt;
    if (equals == 1 && uniques++ == 0) unique = position;
  }
  // Where most values repeat, any value is some other element's.
  if (!unique || uniques * 4 < output.wrong.size()) return std::nullopt;
  for (const ComparedOutput& other : comparison) {
    const auto found = std::ranges::find(other.right, output.got[*unique], &Judged::expected);
    if (found != other.right.end())
      return example(output, *unique, other, static_cast<size_t>(found - other.right.begin()));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Pattern> unchanged_input(const Problem& problem, const ComparedOutput& output) {
  if (!are_traceable(output)) return std::nullopt;
  for (size_t i = 0; i < problem.inputs.size(); ++i) {
    const TensorView& input = problem.inputs[i].operand().view;
    if (input.desc.shape != output.shape) continue;
    const std::vector<double> values = TensorReader(input).all_values();
    const auto is_kept = [&](uint32_t at) {
      return values[at] == output.got[at] || (std::isnan(values[at]) && std::isnan(output.got[at]));
    };
    if (std::ranges::all_of(output.wrong, is_kept))
      return Pattern{"unchanged",
                     fmt::format("returns elements of {} unchanged", problem.graph.value_names[i])};
  }
  return std::nullopt;
}

std::optional<Pattern> misplacement(const Failure& failure, const Comparison& comparison, size_t index) {
  const ComparedOutput& output = comparison[index];
  if (!are_traceable(output)) return std::nullopt;
  if (auto found = copied_input(failure, output)) return found;
  if (auto found = other_layout(output, failure.outputs[index].desc)) return found;
  if (auto found = swapped_axes(output)) return found;
  for (size_t axis = 0; axis < output.shape.size(); ++axis) {
    if (auto found = moved_slices(output, axis)) return found;
  }
  if (auto found = shuffled(output)) return found;
  return output.is_moved ? borrowed(comparison, output) : std::nullopt;
}

}  // namespace conform
