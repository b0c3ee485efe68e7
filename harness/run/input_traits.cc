#include "harness/run/input_traits.h"

#include <cmath>
#include <span>

#include <fmt/format.h>

#include "references/tensor/tensor.h"
#include "reports/triggers/trait_words.h"

namespace conform {
namespace {

constexpr int64_t kMostLiteralsRead = 4096;
constexpr int64_t kVectorBytes = 16;

// Traits of one input. A fault often hits whichever input has some trait, so those are told of "an input"
// too.
struct InputTraits {
  std::string_view name;  // Empty in a graph or a list, where names differ from case to case.
  TraitList& list;

  void add(std::string_view value) const { list.add(name.empty() ? kAnyInputSubject : name, value); }
  void add_for_any(std::string_view value) const {
    add(value);
    list.add(kAnyInputSubject, value);
  }
};

// Those of the axes that are stepped along.
Shape strides_in_use(const TensorDesc& desc) {
  Shape strides;
  for (size_t axis = 0; axis < desc.rank(); ++axis) {
    if (desc.shape[axis] > 1) strides.push_back(desc.strides[axis]);
  }
  return strides;
}

// Whether one stride would reach all its rows.
bool has_even_rows(const TensorDesc& desc) {
  std::optional<int64_t> expected;
  for (size_t axis = desc.rank() - 1; axis-- > 0;) {
    if (desc.shape[axis] == 1) continue;
    if (expected && desc.strides[axis] != *expected) return false;
    expected = desc.strides[axis] * desc.shape[axis];
  }
  return true;
}

// Of rank 4 or more, with axis 1 innermost and the others in order.
bool is_channels_last(TensorDesc desc) {
  if (desc.rank() < 4 || desc.shape[1] == 1 || desc.strides[1] != 1) return false;
  desc.shape[1] = 1;
  const Shape others = strides_in_use(desc);
  return !others.empty() && others.back() > 1 && std::ranges::is_sorted(others, std::greater());
}

// Precondition: it is not contiguous.
void add_stride_traits(const TensorDesc& desc, const InputTraits& traits) {
  traits.add_for_any("strided");
  Shape strides = strides_in_use(desc);
  const bool has_dense_rows = desc.shape.back() == 1 || desc.strides.back() == 1;
  if (!has_dense_rows) traits.add_for_any("strided along its last axis");
  if (!has_even_rows(desc)) traits.add("unevenly spaced from row to row");
  if (std::erase(strides, 0) > 0) {
    traits.add_for_any("broadcast by a stride of 0");
  } else if (may_overlap(desc)) {
    traits.add("a view that repeats elements");
  }
  if (!std::ranges::is_sorted(strides, std::greater())) traits.add_for_any("transposed in memory");
  if (is_channels_last(desc)) traits.add_for_any("channels-last");
  if (storage_count(desc) > desc.count()) traits.add("a view with gaps");
  if (strides.size() < 2 || std::ranges::min(strides) != 1) return;
  std::ranges::sort(strides);
  const int64_t pitch = strides[1];
  if (pitch * size_of(desc.dtype) % kVectorBytes != 0) traits.add("strided with a pitch off 16 bytes");
  if (!traits.name.empty() && std::ranges::count(desc.shape, pitch) == 0)
    traits.list.add(fmt::format("the padded pitch of {}", traits.name), pitch);
}

void add_memory_traits(const TensorSpec& input, const InputTraits& traits) {
  const TensorDesc& desc = input.desc;
  if (desc.layout != Layout::row && desc.layout != Layout::strided)
    traits.add(fmt::format("in the {} layout", name_of(desc.layout)));
  if (is_tiled(desc.layout)) {
    traits.add("tiled");
  } else if (!ElementMap(desc).is_contiguous()) {
    add_stride_traits(desc, traits);
  } else if (desc.strides != make_desc(desc.dtype, desc.shape).strides) {
    traits.add_for_any("contiguous but for the stride of an axis of 1");
  }
  if (input.offset * size_of(desc.dtype) % kVectorBytes != 0) traits.add_for_any("misaligned");
  if (checked_multiply(storage_count(desc), size_of(desc.dtype)) > INT32_MAX)
    traits.add_for_any("spread over more than 2 GiB");
}

// Values that stand for all that it gives: its choices, or its ends.
std::vector<double> samples_of(const Fill& fill, const TensorDesc& desc) {
  const auto first = static_cast<double>(fill.first);
  const auto second = static_cast<double>(fill.second);
  if (fill.kind == Fill::Kind::choice) return {fill.choices.begin(), fill.choices.end()};
  if (fill.kind == Fill::Kind::normal) return {first - 3 * second, first + 3 * second};
  if (fill.kind == Fill::Kind::index || fill.permutes_positions())
    return {0, static_cast<double>(desc.count() - 1)};
  if (fill.kind != Fill::Kind::bits && fill.kind != Fill::Kind::every) return {first, second};
  std::vector<double> ends = {static_cast<double>(lowest_number(desc.dtype)),
                              static_cast<double>(highest_number(desc.dtype))};
  if (is_float(desc.dtype)) ends.insert(ends.end(), {NAN, INFINITY, -INFINITY});
  return ends;
}

// One list for each box with a fill of its own.
std::vector<std::vector<double>> samples_of(const TensorSpec& input) {
  if (input.literal) {
    const TensorReader reader({make_desc(input.desc.dtype, input.desc.shape), input.literal->data()});
    std::vector<double> values(static_cast<size_t>(std::min(input.desc.count(), kMostLiteralsRead)));
    reader.values(0, std::ssize(values), values.data());
    return {values};
  }
  std::vector<std::vector<double>> boxes = {samples_of(input.fill, input.desc)};
  for (const Overwrite& overwrite : input.overwrites) boxes.push_back(samples_of(overwrite.fill, input.desc));
  return boxes;
}

// Precondition: there is a value, and each is finite.
void add_spread_traits(std::span<const double> values, const InputTraits& traits) {
  const auto [least, most] = std::ranges::minmax(values);
  const double largest = std::max(-least, most);
  if (largest == 0) traits.add("zero in places");
  if (largest > 0 && largest < 0.05) traits.add("tiny in places");
  if (least == most) traits.add("constant in places");
  if (least < most && (most - least) * 4 < largest) traits.add("far from zero for its spread");
}

void add_value_traits(const TensorSpec& input, const InputTraits& traits) {
  double largest = 0;
  for (std::vector<double>& values : samples_of(input)) {
    for (const double value : values) {
      if (std::isfinite(value)) {
        largest = std::max(largest, std::abs(value));
      } else {
        traits.add(std::isnan(value) ? "NaN in places" : fmt::format("{:+} in places", value));
        traits.add_for_any("infinite or NaN in places");
      }
    }
    if (std::ranges::all_of(values, [](double value) { return value < 0; }))
      traits.add("all negative in places");
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (!values.empty()) add_spread_traits(values, traits);
  }
  if (!traits.name.empty() && input.desc.dtype != DType::boolean)
    traits.list.add(fmt::format("max|{}|", traits.name), fmt::format("{}{:.3g}", kEstimate, largest));
}

void add_pair_traits(const TensorSpec& earlier, const TensorSpec& input, const InputTraits& traits) {
  const std::string other = traits.name.empty() ? "another" : earlier.name;
  if (!input.storage.empty() && input.storage == earlier.storage) {
    traits.add("in one buffer with " + other);
    traits.list.add(kAnyInputSubject, "in one buffer with another");
    if (input.offset == earlier.offset) traits.add("at the address of " + other);
  }
  const bool have_strides = !is_tiled(input.desc.layout) && !is_tiled(earlier.desc.layout);
  if (have_strides && input.desc.shape == earlier.desc.shape &&
      strides_in_use(input.desc) != strides_in_use(earlier.desc))
    traits.add("laid out differently from " + other);
}

}  // namespace

void add_input_traits(const Case& problem, TraitList& list) {
  constexpr size_t kMostPaired = 16;
  const bool has_names = !problem.is_graph && !problem.graph.nodes.front().op->takes_list();
  for (size_t i = 0; i < problem.inputs.size(); ++i) {
    const TensorSpec& input = problem.inputs[i];
    const InputTraits traits{has_names ? std::string_view(input.name) : "", list};
    const DType dtype = input.desc.dtype;
    if (dtype != problem.dtype) traits.add(name_of(dtype));
    if (is_float(dtype) && is_storage_only(dtype)) traits.add("a float of 8 bits or fewer");
    if (input.desc.count() == 0) {
      traits.add_for_any("empty");
      continue;
    }
    add_memory_traits(input, traits);
    add_value_traits(input, traits);
    for (size_t j = 0; j < std::min(i, kMostPaired); ++j) add_pair_traits(problem.inputs[j], input, traits);
  }
}

}  // namespace conform
