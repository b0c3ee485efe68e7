#include "harness/suite/case_inputs.h"

#include <algorithm>
#include <cstring>

#include "harness/suite/inputs/generate.h"
#include "harness/suite/storage.h"
#include "harness/suite/strict_tags.h"
#include "references/formula/formula.h"
#include "references/formula/mistakes.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

// Copies the elements to `data`, with poison where the mask is true.
void copy_poisoned(const TensorView& elements, const TensorView& mask, std::byte* data) {
  const TensorDesc& desc = elements.desc;
  const auto size = static_cast<size_t>(size_of(desc.dtype));
  const uint64_t bits = poison_bits(poison_pattern(Poison::input, desc.dtype), desc.dtype);
  const TensorReader source(elements);
  const TensorReader truths(broadcast_to(mask, desc.shape));
  const ElementMap map(desc);
  parallel_chunks(desc.count(), kElementsPerTask, [&](int64_t first, int64_t count) {
    std::vector<std::byte> dense(static_cast<size_t>(count) * size);
    std::vector<std::byte> buffer;
    source.copy_bits(first, count, dense.data());
    const std::byte* is_unused = truths.bits(first, count, buffer);
    for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
      if (is_unused[i] != std::byte{0}) std::memcpy(&dense[i * size], &bits, size);
    }
    map.scatter(dense.data(), first, count, data);
  });
}

// Only a case of one call has all the operands of a mask before it runs.
const Operator* operator_with_unused(const Case& problem) {
  if (problem.graph.nodes.size() != 1 || problem.inference.refusal) return nullptr;
  const Operator* op = problem.graph.nodes[0].op;
  return std::ranges::any_of(op->inputs, [](const InputSpec& input) { return input.unused.has_value(); })
             ? op
             : nullptr;
}

// By position among the inputs.
std::map<size_t, StagedTensor> make_shared_inputs(const Case& problem, uint64_t key, int64_t guard_bytes) {
  std::map<size_t, StagedTensor> inputs;
  for (const std::vector<size_t>& members : storages_of(problem)) {
    std::vector<SharingTensor> tensors;
    for (const size_t member : members) {
      const TensorSpec& spec = problem.inputs[member];
      tensors.push_back(
          {spec.desc, spec.offset, [&spec, key](std::byte* first) { generate_elements(spec, key, first); }});
    }
    const std::vector<StagedTensor> staged = StagedTensor::together(tensors, guard_bytes);
    for (size_t i = 0; i < members.size(); ++i) inputs.emplace(members[i], staged[i]);
  }
  return inputs;
}

}  // namespace

StagedTensor make_input(const TensorSpec& spec, uint64_t key, int64_t guard_bytes) {
  return {spec.desc, spec.offset, guard_bytes,
          [&](std::byte* first) { generate_elements(spec, key, first); }};
}

std::vector<StagedTensor> make_inputs(const Case& problem, uint64_t key, int64_t guard_bytes,
                                      std::span<const StagedTensor> earlier) {
  const Operator* op = operator_with_unused(problem);
  const std::map<size_t, StagedTensor> shared = make_shared_inputs(problem, key, guard_bytes);
  std::vector<StagedTensor> inputs;
  for (const TensorSpec& spec : problem.inputs) {
    if (!spec.storage.empty()) {
      inputs.push_back(shared.at(inputs.size()));
      continue;
    }
    const bool is_same = !earlier.empty() && op == nullptr && !depends_on_key(spec);
    inputs.push_back(is_same ? earlier[inputs.size()] : make_input(spec, key, guard_bytes));
  }
  if (op == nullptr) return inputs;

  const Node& node = problem.graph.nodes[0];
  const std::vector<StagedTensor> plain = inputs;
  std::vector<const Operand*> operands;
  for (const std::optional<ValueId>& id : node.inputs)
    operands.push_back(id ? &plain[*id].operand() : nullptr);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const std::optional<ValueId>& id = node.inputs[i];
    if (!id || !op->inputs[i].unused || std::ranges::count(node.inputs, id) > 1) continue;
    const TensorSpec& spec = problem.inputs[*id];
    // An element that is unused here may be used under another index or name.
    if (spec.literal || may_overlap(spec.desc) || !spec.storage.empty()) continue;
    // The judge reports an index that is out of range.
    is_possible([&] {
      const TensorView mask = evaluate_unused(*op, i, operands, node.attrs);
      if (std::count(mask.data, mask.data + mask.desc.count(), std::byte{0}) == mask.desc.count()) return;
      inputs[*id] = {spec.desc, spec.offset, guard_bytes,
                     [&](std::byte* first) { copy_poisoned(operands[i]->view, mask, first); }};
    });
  }
  return inputs;
}

Problem problem_of(const Case& problem, uint64_t seed, const ToleranceTable& tolerances,
                   int64_t guard_bytes) {
  const uint64_t key = stream_key(seed, problem.stream);
  Problem made{problem.graph, problem.inference, make_inputs(problem, key, guard_bytes),
               tolerances.with(problem.rounding), problem.tolerance};
  made.tolerances.keeps_nan_payloads = is_tagged(problem, kNanPayloadTag);
  // A user's formula may multiply them by zero. A stock one never reads them, so a mutation that does is a
  // cause.
  const Operator* op = operator_with_unused(problem);
  for (size_t i = 0; op != nullptr && !op->is_stock && i < op->inputs.size(); ++i) {
    const std::optional<ValueId>& id = problem.graph.nodes[0].inputs[i];
    if (id && op->inputs[i].unused && std::ranges::count(op->updates, i) == 0 &&
        !made.inputs[*id].is_shared())
      made.unpoisoned[*id] = make_input(problem.inputs[*id], key).operand();
  }
  return made;
}

}  // namespace conform
