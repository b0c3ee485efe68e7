// After this pass, a dtype other than f32, an attribute or an `in_place` that is given is one that the fault
// needs.
#include <algorithm>

#include "harness/search/shrink/passes.h"

namespace conform {
namespace {

// The default, then the words that come before the present one.
std::vector<AttrValue> plainer_values(const AttrSpec& spec, const AttrValue& value) {
  std::vector<AttrValue> values;
  if (value == spec.default_value) return values;
  if (!spec.required) values.push_back(spec.default_value);
  for (const std::string_view word : spec.words) {
    if (spec.type != AttrType::word || value == AttrValue(std::string(word))) break;
    values.emplace_back(std::string(word));
  }
  return values;
}

void shrink_attributes(Search& search, size_t node) {
  for (const AttrSpec& spec : search.best().graph.nodes[node].op->attrs) {
    for (const AttrValue& value : plainer_values(spec, search.best().graph.nodes[node].attrs.at(spec.name))) {
      const auto set = [&](Case& problem) {
        problem.graph.nodes[node].attrs.values[std::string(spec.name)] = value;
      };
      if (search.attempt_edit(set)) break;
    }
  }
}

void retype(TensorSpec& input, DType dtype) {
  const bool is_widened = is_float(input.desc.dtype) && size_of(input.desc.dtype) <= 4 && dtype == DType::f32;
  const bool keeps_fill = is_widened && !input.literal;
  input.desc.dtype = dtype;
  if (!keeps_fill) set_fill(input, default_fill(dtype));
}

// Of the inputs in this range that have the dtype.
void shrink_dtype(Search& search, DType dtype, size_t begin, size_t end) {
  for (const DType plainer : {DType::f32, DType::f16, DType::s8}) {
    const auto change = [&](Case& problem) {
      for (TensorSpec& input : std::span(problem.inputs).subspan(begin, end - begin)) {
        if (input.desc.dtype == dtype && !input.fill.is_for_indices()) retype(input, plainer);
      }
    };
    if (plainer == dtype || search.attempt_edit(change)) return;
  }
}

}  // namespace

void shrink_options(Search& search) {
  search.attempt_edit([](Case& problem) {
    for (Node& node : problem.graph.nodes) node.in_place.clear();
  });
  for (size_t node = 0; node < search.best().graph.nodes.size(); ++node) shrink_attributes(search, node);
  const size_t inputs = search.best().inputs.size();
  std::set<DType> dtypes;
  for (const TensorSpec& input : search.best().inputs) dtypes.insert(input.desc.dtype);
  for (const DType dtype : dtypes) shrink_dtype(search, dtype, 0, inputs);
  for (size_t input = 0; input < inputs; ++input)
    shrink_dtype(search, search.best().inputs[input].desc.dtype, input, input + 1);
}

}  // namespace conform
