#include "harness/backends/offline/exported_case.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/backends/digest.h"
#include "harness/formats/array_file.h"
#include "harness/suite/additions.h"
#include "harness/suite/in_place.h"
#include "harness/suite/inputs/random.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestReadablePart = 80;

std::string short_hash(std::string_view text) { return fmt::format("{:012x}", derive_key(0, text) >> 16); }

std::string stamp_of(const Task& task) {
  std::string text = fmt::format("{} {}", task.origin.id, task.graph.outputs);
  for (const StagedTensor& input : task.inputs) {
    const TensorDesc& desc = input.desc();
    text += fmt::format("\n{} {} {} {} {} {} {}", name_of(desc.dtype), desc.shape, name_of(desc.layout),
                        desc.ld, desc.strides, input.offset(), digest_of({&input.operand().view, 1}));
  }
  for (const Node& node : task.graph.nodes) {
    text += fmt::format("\n{} {}", node.op->name, node.outputs);
    for (const size_t i : shown_inputs(node)) {
      const std::optional<ValueId> input = node.inputs[i];
      text += input ? fmt::format(" {}", *input) : " -";
    }
    std::vector<const AttrSpec*> attrs = shown_attrs(node);
    std::ranges::sort(attrs, {}, &AttrSpec::name);
    for (const AttrSpec* attr : attrs)
      text += fmt::format(" {}={}", attr->name, to_string(node.attrs.at(attr->name)));
    for (const std::string& keyword : later_keywords(node)) text += " " + keyword;
  }
  for (const auto& [output, input] : in_place_outputs(task.graph, task.inference))
    text += fmt::format("\nin place {} {}", output, input);
  return short_hash(text);
}

}  // namespace

fs::path ExportedCase::input(size_t index, DType dtype) const {
  return folder /
         fmt::format("input-{}{}", index, is_all_safetensors ? kSafetensorsExtension : extension_for(dtype));
}

fs::path ExportedCase::input_buffer(size_t index, DType dtype) const {
  return folder / fmt::format("input-{}-buffer{}", index, input(index, dtype).extension().string());
}

fs::path ExportedCase::output(size_t index) const {
  return folder / fmt::format("output-{}.{}{}", index, stamp,
                              is_all_safetensors ? kSafetensorsExtension : kNpyExtension);
}

fs::path ExportedCase::in_place_of_outputs(std::string_view word) const {
  return folder / fmt::format("{}.{}.txt", word, stamp);
}

// The hash keeps apart ids that differ only in what is dropped here.
fs::path folder_of(std::string_view case_id) {
  std::string name;
  for (const char c : case_id.substr(0, kLongestReadablePart)) {
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_') {
      name += c;
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  if (!name.empty() && !name.ends_with('-')) name += '-';
  return name + short_hash(case_id);
}

ExportedCase exported_case(const Task& task) { return {folder_of(task.origin.id), stamp_of(task)}; }

bool is_written_as_buffer(const Inference& inference, ValueId output) {
  if (inference.refusal) return false;
  const auto& [desc, layout_is_fixed, is_moved] = inference.values[output];
  return layout_is_fixed && desc != make_desc(desc.dtype, desc.shape);
}

Task task_to_export(const Case& problem, uint64_t seed) {
  return task_of(problem, {.seed = seed, .guard_bytes = 0, .single_call = true});
}

}  // namespace conform
