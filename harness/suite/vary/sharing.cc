#include "harness/suite/vary/sharing.h"

#include <algorithm>
#include <numeric>

namespace conform {
namespace {

using Sharers = std::vector<TensorSpec*>;

// Either could hold the other's values.
bool is_alike(const TensorSpec& a, const TensorSpec& b) {
  const auto is_plain = [](const TensorSpec& input) {
    return input.desc.rank() > 0 && input.desc.count() > 1 && !is_tiled(input.desc.layout) &&
           !is_packed(input.desc.dtype) && !input.literal && input.overwrites.empty() &&
           !input.fill.is_for_indices() && input.storage.empty();
  };
  return is_plain(a) && is_plain(b) && a.desc.dtype == b.desc.dtype && a.desc.rank() == b.desc.rank() &&
         a.fill.kind == b.fill.kind && a.fill.first == b.fill.first && a.fill.second == b.fill.second &&
         a.fill.choices == b.fill.choices;
}

bool start_together(const Sharers& inputs) {
  inputs[1]->offset = inputs[0]->offset;
  return true;
}

bool start_a_row_later(const Sharers& inputs) {
  const TensorDesc& first = inputs[0]->desc;
  inputs[1]->offset = inputs[0]->offset + (first.rank() > 1 ? first.strides[first.rank() - 2] : 1);
  return true;
}

bool transpose_the_first(const Sharers& inputs) {
  TensorDesc desc = inputs[0]->desc;
  if (desc.rank() < 2) return false;
  std::iter_swap(desc.shape.rbegin(), desc.shape.rbegin() + 1);
  std::iter_swap(desc.strides.rbegin(), desc.strides.rbegin() + 1);
  if (desc.shape != inputs[1]->desc.shape) return false;
  inputs[1]->desc = make_strided_desc(desc.dtype, desc.shape, desc.strides);
  return start_together(inputs);
}

// As slices of their concatenation along the one axis in which they differ, or else along the last.
bool pack_together(const Sharers& inputs) {
  Shape whole = inputs[0]->desc.shape;
  std::vector<size_t> differing;
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    if (std::ranges::any_of(inputs,
                            [&](const auto* input) { return input->desc.shape[axis] != whole[axis]; }))
      differing.push_back(axis);
  }
  if (differing.size() > 1) return false;
  const size_t axis = differing.empty() ? whole.size() - 1 : differing[0];
  whole[axis] = 0;
  for (const TensorSpec* input : inputs) whole[axis] += input->desc.shape[axis];
  const Shape strides = contiguous_strides(whole);
  int64_t offset = 0;
  for (TensorSpec* input : inputs) {
    input->desc = make_strided_desc(input->desc.dtype, input->desc.shape, strides);
    input->offset = std::exchange(offset, offset + input->desc.shape[axis] * strides[axis]);
  }
  return true;
}

Oddity sharing(const std::vector<std::string>& names, std::string input, std::string label,
               bool (*place)(const Sharers&)) {
  const auto apply = [names, place](Case& problem) {
    Sharers inputs;
    for (TensorSpec& each : problem.inputs) {
      if (std::ranges::count(names, each.name) > 0) inputs.push_back(&each);
    }
    const auto fits = [&](const TensorSpec* each) { return is_alike(*inputs[0], *each); };
    if (inputs.size() != names.size() || !std::ranges::all_of(inputs, fits) || !place(inputs)) return false;
    for (TensorSpec* each : inputs) each->storage = names[0];
    return true;
  };
  return {Oddity::Kind::storage, std::move(input), std::move(label), apply};
}

}  // namespace

void add_sharing(const std::vector<TensorSpec>& inputs, std::vector<Oddity>& oddities) {
  constexpr size_t kMostPartners = 2;
  bool is_packed_already = false;
  for (auto first = inputs.begin(); first != inputs.end(); ++first) {
    std::vector<std::string> alike = {first->name};
    for (const TensorSpec& second : std::span(first + 1, inputs.end())) {
      if (!is_alike(*first, second) || alike.size() > kMostPartners) continue;
      alike.push_back(second.name);
      const std::vector<std::string> pair = {first->name, second.name};
      oddities.push_back(sharing(pair, second.name, "at_" + first->name, start_together));
      oddities.push_back(sharing(pair, second.name, "overlaps_" + first->name, start_a_row_later));
      oddities.push_back(sharing(pair, second.name, "transpose_of_" + first->name, transpose_the_first));
      oddities.push_back(sharing(pair, second.name, "beside_" + first->name, pack_together));
    }
    if (alike.size() > 2 && !std::exchange(is_packed_already, true))
      oddities.push_back(sharing(alike, "all", "one_buffer", pack_together));
  }
}

}  // namespace conform
