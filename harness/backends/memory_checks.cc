#include "harness/backends/memory_checks.h"

#include <algorithm>
#include <cstring>

#include "harness/formats/packing.h"
#include "harness/judge/judgement.h"
#include "references/tensor/parallel.h"
#include "reports/wording.h"

namespace conform {
namespace {

// Throws InvalidProblem.
bool is_as_made(const TensorDesc& desc) {
  const bool is_known = std::ranges::count(kCaseDTypes, desc.dtype) > 0 && desc.layout > Layout::strided &&
                        static_cast<size_t>(desc.layout) <= layout_names().size() &&
                        std::ranges::all_of(desc.shape, [](int64_t extent) { return extent >= 0; });
  if (!is_known || desc != make_desc(desc.dtype, desc.shape, desc.layout,
                                     desc.ld == 0 ? std::nullopt : std::optional(desc.ld)))
    return false;
  check_packable(desc);
  return true;
}

BackendFault out_of_bounds_write(int64_t position, const Allocation& allocation, const TensorDesc& desc,
                                 const std::string& name) {
  const int64_t size = size_of(desc.dtype);
  const auto count = [&](int64_t n) { return counted(n, size == 1 ? "byte" : "element"); };
  const int64_t end = allocation.first + storage_count(stored_desc(desc)) * size;
  std::string place = fmt::format("in a gap between the elements of {}, {} from its start", name,
                                  count((position - allocation.first) / size));
  if (position < allocation.first)
    place =
        fmt::format("{} before the start of {}", count(ceil_div(allocation.first - position, size)), name);
  if (position >= end) place = fmt::format("{} past the end of {}", count((position - end) / size + 1), name);
  return {FailureKind::out_of_bounds, "the kernel wrote out of bounds, " + place};
}

void check_elements_unchanged(const TensorView& original, const std::byte* first_element,
                              const std::string& name) {
  const TensorDesc& desc = original.desc;
  const TensorReader before(original);
  const TensorReader after(view_of_stored(desc, first_element));
  const int64_t size = size_of(desc.dtype);
  std::vector<std::byte> before_buffer;
  std::vector<std::byte> after_buffer;
  for (int64_t first = 0; first < desc.count(); first += kElementsPerTask) {
    const int64_t count = std::min(kElementsPerTask, desc.count() - first);
    const std::byte* was = before.bits(first, count, before_buffer);
    const std::byte* is = after.bits(first, count, after_buffer);
    const int64_t i = (std::mismatch(was, was + count * size, is).first - was) / size;
    if (i == count) continue;
    const auto text = [&](const std::byte* run) {
      return number_text(load_number(desc.dtype, run + i * size), desc.dtype);
    };
    throw BackendFault(FailureKind::input_modified,
                       fmt::format("the kernel changed the input {}: element {} was {} and is now {}", name,
                                   to_string(coordinates_of(first + i, desc.shape)), text(was), text(is)));
  }
}

// Damage in an element is its input's, and any other is told from the input that is nearest.
void check_shared_inputs(const Graph& graph, std::span<const StagedTensor> inputs, const StagedTensor& member,
                         const std::byte* memory) {
  const std::optional<int64_t> damage = member.first_difference(memory);
  if (!damage) return;
  std::pair<int64_t, size_t> nearest(INT64_MAX, 0);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].shares_with(member)) continue;
    const int64_t first = inputs[i].allocation().first;
    check_elements_unchanged(inputs[i].operand().view, memory + first, graph.value_names[i]);
    const int64_t end = first + storage_count(inputs[i].desc()) * size_of(inputs[i].desc().dtype);
    nearest = std::min(nearest, {std::max({first - *damage, *damage - end, int64_t{0}}), i});
  }
  const StagedTensor& input = inputs[nearest.second];
  throw out_of_bounds_write(*damage, input.allocation(), input.desc(),
                            "the input " + graph.value_names[nearest.second]);
}

std::string output_name(const Graph& graph, uint64_t index) {
  return index < graph.outputs.size() ? graph.value_names[graph.outputs[index]]
                                      : fmt::format("output {}", index);
}

}  // namespace

bool is_well_formed(const Call& call, const Answer& answer, const Arena& arena) {
  const auto fits = [&](int64_t position, const Allocation& allocation) {
    return position >= call.free_position && position % kAllocationAlignment == 0 &&
           arena.holds(position, allocation.bytes);
  };
  const auto output_fits = [&](const PlacedOutput& output) {
    return is_as_made(output.tensor.desc) &&
           std::ranges::count(call.in_place, output.index, &CallInPlace::output) == 0 &&
           fits(output.tensor.position, plan_allocation(output.tensor.desc, 0, call.guard_bytes));
  };
  const auto scratch_fits = [&](const PlacedScratch& scratch) {
    return scratch.node < call.nodes.size() && scratch.bytes >= 0 &&
           fits(scratch.position, plan_scratch(scratch.bytes, call.guard_bytes));
  };
  try {
    return answer.reply <= Reply::failed && fits(answer.free_position, {}) &&
           std::ranges::all_of(answer.outputs, output_fits) &&
           std::ranges::all_of(answer.scratch, scratch_fits) &&
           std::ranges::all_of(answer.launched, [&](uint64_t node) { return node < call.nodes.size(); });
  } catch (const InvalidProblem&) {
    return false;
  } catch (const TooLarge&) {
    return false;
  }
}

void check_memory(const Graph& graph, std::span<const StagedTensor> inputs, const Call& call,
                  const Answer& answer, Arena& arena) {
  for (const auto& [index, tensor] : answer.outputs) {
    const Allocation allocation = plan_allocation(tensor.desc, 0, call.guard_bytes);
    const std::byte* memory = arena.at(tensor.position, allocation.bytes);
    if (const auto damage =
            find_damage_outside(memory, allocation, tensor.desc, call.output_pattern(tensor.desc.dtype))) {
      throw out_of_bounds_write(*damage, allocation, tensor.desc, output_name(graph, index));
    }
  }
  for (const PlacedScratch& scratch : answer.scratch) {
    const Allocation allocation = plan_scratch(scratch.bytes, call.guard_bytes);
    const TensorDesc desc = make_desc(DType::u8, {scratch.bytes});
    const std::byte* memory = arena.at(scratch.position, allocation.bytes);
    if (const auto damage = find_damage_outside(memory, allocation, desc, call.scratch_pattern)) {
      throw out_of_bounds_write(
          *damage, allocation, desc,
          fmt::format("its {} bytes of scratch for '{}'", scratch.bytes, graph.nodes[scratch.node].name));
    }
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::byte* memory = arena.at(call.inputs[i].position, inputs[i].allocation().bytes);
    if (!inputs[i].is_shared()) {
      check_input(inputs[i], memory, graph.value_names[i], false);
    } else if (first_in_allocation(inputs, i) == i) {
      check_shared_inputs(graph, inputs, inputs[i], memory);
    }
  }
}

void check_input(const StagedTensor& input, const std::byte* memory, const std::string& name,
                 bool may_change) {
  const Allocation& allocation = input.allocation();
  std::optional<int64_t> damage = input.first_difference(memory);
  if (!damage) return;
  if (may_change) {
    std::vector<std::byte> restored(memory, memory + allocation.bytes);
    (void)input.swap_out(restored.data());
    damage = input.first_difference(restored.data());
  } else {
    check_elements_unchanged(input.operand().view, memory + allocation.first, name);
  }
  if (damage) throw out_of_bounds_write(*damage, allocation, input.desc(), "the input " + name);
}

void check_output_shapes(const Task& task, const Call& call, const Answer& answer) {
  const Graph& graph = task.graph;
  std::vector<PlacedOutput> outputs = answer.outputs;
  for (const CallInPlace& pair : call.in_place) outputs.push_back({pair.output, call.inputs[pair.input]});
  std::vector<bool> present(graph.outputs.size());
  for (const auto& [index, tensor] : outputs) {
    if (index >= present.size()) continue;
    present[index] = true;
    const auto& [expected, layout_is_fixed, is_moved] = task.inference.values[graph.outputs[index]];
    const TensorDesc& got = tensor.desc;
    const bool same_place = got.layout == expected.layout && (got.ld == expected.ld || expected.count() == 0);
    if (got.dtype != expected.dtype || got.shape != expected.shape || (layout_is_fixed && !same_place))
      throw BackendFault(FailureKind::shape, describe_wrong_shape(output_name(graph, index), got, expected));
  }
  if (outputs.size() != present.size())
    throw BackendFault(FailureKind::shape, describe_wrong_count(outputs.size(), present.size()));
  for (size_t index = 0; index < present.size(); ++index) {
    if (!present[index])
      throw BackendFault(FailureKind::shape,
                         "the backend never asked for the memory of " + output_name(graph, index));
  }
}

}  // namespace conform
