#include "harness/judge/explain/patterns.h"

#include <algorithm>
#include <cmath>

namespace conform {
namespace {

std::optional<Pattern> unwritten_region(const ComparedOutput& output, Poison poison) {
  const uint64_t pattern = poison_bits(poison_pattern(poison, output.dtype), output.dtype);
  std::vector<uint32_t> unwritten = output.wrong;
  std::erase_if(unwritten, [&](uint32_t position) { return output.bits_at(position) != pattern; });
  if (unwritten.empty()) return std::nullopt;
  if (unwritten.size() == output.got.size()) return Pattern{"unwritten", "does not write its output at all"};
  std::optional<Pattern> region = region_of(output, unwritten);
  if (region) region->what = "leaves elements unwritten, only " + region->what;
  return region;
}

// Of several outputs, as a region.
std::optional<Pattern> wrong_outputs(const Comparison& comparison) {
  std::vector<size_t> wrong;
  size_t filled = 0;
  for (const ComparedOutput& output : comparison) {
    if (!output.wrong.empty()) wrong.push_back(filled);
    filled += output.got.empty() ? 0 : 1;
  }
  if (wrong.size() == filled || wrong.size() != filled - wrong.front()) return std::nullopt;
  return Pattern{"last_outputs", fmt::format("in the last {} of its {} outputs", wrong.size(), filled)};
}

// Many processors drop a NaN's payload, so a gap that was read may show only as some NaN.
std::string source_of_nans(const Failure& failure) {
  std::vector<std::string_view> with_gaps;
  for (size_t i = 0; i < failure.problem.inputs.size(); ++i) {
    const TensorView& input = failure.problem.inputs[i].operand().view;
    if (!is_float(input.desc.dtype)) continue;
    if (std::ranges::any_of(TensorReader(input).all_values(), [](double value) { return std::isnan(value); }))
      return "";
    if (storage_count(input.desc) > input.desc.count())
      with_gaps.push_back(failure.problem.graph.value_names[i]);
  }
  if (with_gaps.empty()) return "";
  return fmt::format(". No input element is NaN, but the gaps between the elements of {} are",
                     with_gaps.size() == 1 ? with_gaps.front() : "its strided inputs");
}

// Those with NaN in elements that the call must not use.
std::string unused_inputs(const Problem& problem) {
  if (problem.graph.nodes.size() != 1) return "";
  std::string names;
  const Node& node = problem.graph.nodes.front();
  for (size_t i = 0; i < node.inputs.size() && !node.op->takes_list(); ++i) {
    const std::optional<ValueId>& input = node.inputs[i];
    if (!input || !node.op->inputs[i].unused) continue;
    const std::vector<double> values = TensorReader(problem.inputs[*input].operand().view).all_values();
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); }))
      names += (names.empty() ? "" : " and ") + problem.graph.value_names[*input];
  }
  return names;
}

Pattern with_source(const Failure& failure, const Pattern& nans) {
  const bool is_poison = nans.name == "poison";
  if (const std::string unused = unused_inputs(failure.problem); !unused.empty()) {
    const std::string holders = fmt::format("the elements of {} that this call must not use", unused);
    return {nans.name, is_poison
                           ? fmt::format("returns the NaN that lies in {}, and around each input", holders)
                           : fmt::format("{}. There are NaNs in {}", nans.what, holders)};
  }
  const std::string source = is_poison ? "" : source_of_nans(failure);
  return source.empty() ? nans : Pattern{"nan_by_gaps", nans.what + source};
}

// Of errors of several kinds, the zeros or NaNs may lie together, as what a kernel never computed does.
std::optional<Pattern> lost_region(const ComparedOutput& output) {
  std::vector<uint32_t> lost = output.wrong;
  std::erase_if(lost, [&](uint32_t at) { return is_telling(output.got[at]); });
  std::optional<Pattern> region =
      4 * lost.size() < output.wrong.size() ? std::nullopt : region_of(output, lost);
  if (region)
    region->what = "returns zeros or non-finite values " + region->what + ", and has other errors too";
  return region;
}

// A kernel that returns early for an empty input leaves what was in its output, or in a buffer of its own.
std::optional<Pattern> empty_sum(const Failure& failure, const ComparedOutput& output) {
  const std::vector<StagedTensor>& inputs = failure.problem.inputs;
  const auto empty =
      std::ranges::find(inputs, 0, [](const StagedTensor& input) { return input.desc().count(); });
  const auto is_zero = [&](uint32_t at) { return output.right[at].expected == 0; };
  if (empty == inputs.end() || output.is_moved || !std::ranges::all_of(output.wrong, is_zero))
    return std::nullopt;
  return Pattern{
      "empty_sum",
      fmt::format("does not write zeros when {} has no elements, as a sum of no terms requires: {}",
                  failure.problem.graph.value_names[static_cast<size_t>(empty - inputs.begin())],
                  failure.unwritten
                      ? "it leaves the output as it was"
                      : fmt::format("the output holds {:.6g}", output.got[output.wrong.front()]))};
}

// So few errors, each beyond any 16-bit rounding, are no measure of precision.
bool has_a_few_other_numbers(const ComparedOutput& output) {
  constexpr size_t kFewestErrors = 4;
  const auto is_far = [&](uint32_t at) {
    return std::abs(output.got[at] - output.right[at].expected) > std::abs(output.right[at].expected) / 128;
  };
  return size_of(output.dtype) > 1 && output.wrong.size() < kFewestErrors &&
         std::ranges::all_of(output.wrong, is_far);
}

std::optional<Pattern> pattern_of(const Failure& failure, const Comparison& comparison, size_t index) {
  const ComparedOutput& output = comparison[index];
  std::optional<Pattern> values = failure.unwritten ? std::nullopt : special_values(output);
  // A NaN may be 0 / 0, and poison says where it was read.
  if (!values || values->name == "infinite" || values->name == "constant") {
    if (auto empty = empty_sum(failure, output)) return empty;
  }
  if (failure.unwritten) return unwritten_region(output, *failure.unwritten);
  // An output that is all NaN says nothing of where they came from.
  const bool is_partly_nan = values && values->name == "nan" && output.wrong.size() < output.got.size();
  if (values && (is_partly_nan || values->name == "poison")) values = with_source(failure, *values);
  if (!values) {
    // It says where by itself.
    if (auto moved = misplacement(failure, comparison, index)) return moved;
    values = unchanged_input(failure.problem, output);
    if (!values) values = affine_error(output);
  }
  std::optional<Pattern> where = region_of(output, output.wrong);
  // Only the pieces of one tensor form a sequence.
  if (!where && output.is_moved) where = wrong_outputs(comparison);
  if (!where && !values && !has_a_few_other_numbers(output)) values = small_errors(output);
  if (!where) return values ? values : lost_region(output);
  return values ? Pattern{values->name, values->what + ". The output is wrong only " + where->what}
                : Pattern{where->name, "is wrong only " + where->what};
}

}  // namespace

bool has_small_errors(const Comparison& comparison) {
  return std::ranges::all_of(
      comparison, [](const ComparedOutput& output) { return output.wrong.empty() || small_errors(output); });
}

std::string index_name(const ComparedOutput& output, size_t axis) {
  const std::string_view name = output.axis_names[axis];
  const bool is_unique = !name.empty() && std::ranges::count(output.axis_names, name) == 1;
  return is_unique ? std::string(name) : fmt::format("axis-{} index", axis);
}

std::string subject_of(const Failure& failure) {
  const std::vector<Node>& nodes = failure.problem.graph.nodes;
  return nodes.size() == 1 ? nodes.front().op->name : "The graph";
}

std::string describe_region(const Comparison& comparison) {
  for (const ComparedOutput& output : comparison) {
    if (output.wrong.empty()) continue;
    const std::optional<Pattern> region = region_of(output, output.wrong);
    if (!region) break;
    return fmt::format("The errors{} are only {}.", comparison.size() > 1 ? " in " + output.name : "",
                       region->what);
  }
  return "";
}

Explanation describe_pattern(const Failure& failure, const Comparison& comparison) {
  const auto first_wrong =
      std::ranges::find_if(comparison, [](const ComparedOutput& output) { return !output.wrong.empty(); });
  std::optional<Pattern> pattern;
  if (first_wrong != comparison.end()) {
    pattern = pattern_of(failure, comparison, static_cast<size_t>(first_wrong - comparison.begin()));
  } else if (comparison.size() == 1 && !failure.unwritten) {
    // A test on the whole tensor failed. Of several outputs, it is not known which.
    pattern = small_errors(comparison[0]);
  }
  if (!pattern) return {};
  std::string subject = subject_of(failure);
  if (comparison.size() > 1 && pattern->name != "last_outputs")
    subject += fmt::format(" (in {})", first_wrong->name);
  return {"pattern/" + pattern->name, fmt::format("{} {}.", subject, pattern->what)};
}

}  // namespace conform
