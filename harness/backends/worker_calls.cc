// A small task is called three times: with warm-up inputs, with the real ones at the same addresses, and
// again with the outputs pre-filled with another pattern.
#include "harness/backends/worker_calls.h"

#include <algorithm>

#include "harness/backends/digest.h"
#include "harness/backends/fusion_check.h"
#include "harness/backends/make_call.h"
#include "harness/backends/memory_checks.h"
#include "harness/backends/undeclared.h"
#include "harness/formats/packing.h"
#include "harness/judge/judgement.h"
#include "harness/memory/huge_pages.h"
#include "harness/system/stopwatch.h"
#include "references/tensor/pages.h"

namespace conform {
namespace {

class WorkerCalls {
 public:
  WorkerCalls(Worker& worker, const Capabilities& backend, const Task& task, const RunOptions& options)
      : task_(task),
        worker_(worker),
        options_(options),
        call_(make_call(task, backend.takes_graphs && (task.is_graph || !backend.takes_operators),
                        options.guard_bytes)) {
    call_.has_output_fill = task.prefill.outputs.has_value();
    call_.output_fill = task.prefill.outputs.value_or(0);
    if (task.prefill.zeroes_scratch) call_.scratch_pattern = 0;
  }

  Response run() {
    worker_.arena().reset();
    std::optional<Outputs> outputs;
    try {
      outputs = make_calls();
    } catch (const BackendFault& fault) {
      fail(result_, fault.kind, fault.what());
    }
    result_.seconds.compare += stopwatch_.lap();
    return {.result = std::move(result_),
            .outputs = std::move(outputs),
            .warmup_outputs = std::move(warmup_outputs_),
            .overlaps = std::move(overlaps_),
            .uses_scratch = uses_scratch_};
  }

 private:
  using Tensors = std::optional<std::vector<TensorView>>;

  [[nodiscard]] bool is_valid() const { return !task_.inference.refusal; }

  std::optional<Outputs> make_calls() {
    if (is_valid()) {
      prepare_room_for_outputs();
    } else {
      add_check(result_, "refusal");
    }
    std::string warmup_digest;
    if (!task_.warmup_inputs.empty()) {
      place(task_.warmup_inputs);
      const Tensors warmup = call(task_.warmup_inputs);
      if (!warmup) return std::nullopt;
      warmup_digest = digest_of(*warmup);
      // These are copies, and the others are overwritten by the next call.
      if (call_.in_place.size() == warmup->size()) warmup_outputs_ = *warmup;
      add_check(result_, "stale");
    }
    place(task_.inputs);
    const Tensors first = call(task_.inputs);
    if (!first) return std::nullopt;
    if (call_.as_graph && task_.is_graph) result_.plan = plan_of(task_.graph, answer_);
    keep_overlaps();
    uses_scratch_ =
        std::ranges::any_of(answer_.scratch, [](const PlacedScratch& each) { return each.bytes > 0; });
    result_.digest = digest_of(*first);
    Outputs outputs{
        .tensors = *first, .poison = Poison::output, .equal_warmup = result_.digest == warmup_digest};
    if (!needs_repeat(*first)) return outputs;

    call_.free_position = answer_.free_position;
    call_.output_poison = Poison::repeated_output;
    const Tensors second = call(task_.inputs);
    if (!second) return std::nullopt;
    add_check(result_, "repeat");
    if (digest_of(*second) == result_.digest) {
      outputs.poison.reset();  // Equal outputs over two patterns prove that every element was written.
    } else {
      outputs.repeated = *second;
    }
    return outputs;
  }

  void keep_overlaps() {
    const size_t outputs = task_.graph.outputs.size();
    for (const Overlap& each : answer_.overlaps) {
      if (each.output < outputs && each.other < (each.is_with_input ? task_.inputs.size() : outputs))
        overlaps_.push_back(each);
    }
  }

  // Outputs follow the inputs, and most backends make them dense. A worker would pre-fill them on one thread.
  void prepare_room_for_outputs() {
    int64_t bytes = 0;
    for (const ValueId output : task_.graph.outputs) {
      const TensorDesc& desc = task_.inference.values[output].desc;
      bytes += desc.count() * size_of(desc.dtype) / elements_per_byte(desc.dtype);
    }
    if (bytes < kHugePageBytes) return;
    call_.ready_until = call_.free_position + bytes;
    call_.ready_pattern = call_.output_pattern(task_.inference.values[task_.graph.outputs[0]].desc.dtype);
    poison_in_huge_pages(worker_.arena().at(call_.free_position, bytes), {0, bytes}, call_.ready_pattern);
    result_.seconds.generate += stopwatch_.lap();
  }

  [[nodiscard]] bool needs_repeat(const std::vector<TensorView>& outputs) const {
    int64_t bytes = 0;
    for (const OutputDesc& value : task_.inference.values)
      bytes += value.desc.count() * size_of(value.desc.dtype);
    // In 8 bits, one pattern is too often the right value.
    const bool has_bytes = std::ranges::any_of(
        outputs, [](const TensorView& output) { return size_of(output.desc.dtype) == 1; });
    return has_bytes || options_.deterministic || is_worth_repeating(bytes, options_);
  }

  std::byte* memory_of_input(size_t index) {
    return worker_.arena().at(call_.inputs[index].position, task_.inputs[index].allocation().bytes);
  }

  void place(std::span<const StagedTensor> inputs) {
    result_.seconds.compare += stopwatch_.lap();
    worker_.arena().at(0, call_.free_position);
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i].copy_to(memory_of_input(i));
    result_.seconds.generate += stopwatch_.lap();
  }

  // Nothing if the call is unsupported, or was rightly rejected. Throws BackendFault.
  Tensors call(std::span<const StagedTensor> inputs) {
    result_.seconds.compare += stopwatch_.lap();
    try {
      answer_ = worker_.call(call_);
    } catch (const WorkerLost& lost) {
      result_.seconds.backend += stopwatch_.lap();
      result_.log = worker_.log();
      throw BackendFault(lost.timed_out ? FailureKind::timeout : FailureKind::crash,
                         fmt::format("the backend {}", lost.what()));
    }
    call_.ready_until = 0;
    const double round_trip = stopwatch_.lap();
    const double own = answer_.seconds >= 0 ? std::min(answer_.seconds, round_trip) : round_trip;
    result_.seconds.backend += own;
    result_.seconds.generate += round_trip - own;
    result_.log = worker_.log();
    result_.note = answer_.note;
    if (!is_well_formed(call_, answer_, worker_.arena()))
      throw BackendFault(FailureKind::crash, "the backend corrupted its worker's reply");
    if (answer_.denial == Denial::device_full) {
      check_reply(task_, Reply::unsupported, answer_.denial_message, result_);
      return std::nullopt;
    }
    // A wrong reply matters more than the state that it left memory in, unless it declines the call.
    if (answer_.reply == Reply::done || answer_.reply == Reply::failed) {
      check_requests();
      check_reply(task_, answer_.reply, answer_.message, result_);
    }
    return read_memory(inputs);
  }

  // For a backend that went on after its worker had denied it something.
  void check_requests() const {
    if (answer_.denial == Denial::misuse) throw BackendFault(FailureKind::error, answer_.denial_message);
    if (answer_.denial != Denial::output) return;
    if (const std::optional<Refusal>& refusal = task_.inference.refusal) {
      throw BackendFault(FailureKind::accepted_invalid,
                         fmt::format("{}; {}", describe_accepted(*refusal), answer_.denial_message));
    }
    throw BackendFault(FailureKind::shape, answer_.denial_message);
  }

  Tensors read_memory(std::span<const StagedTensor> inputs) {
    if (call_.guard_bytes > 0) add_check(result_, "guards");
    add_check(result_, "inputs");
    std::vector<TensorView> outputs(task_.graph.outputs.size());
    // The inputs are then as they were: for the check of their gaps and guard bytes, and for the next call.
    for (const CallInPlace& pair : call_.in_place) {
      if (answer_.reply == Reply::done)
        outputs[pair.output] = inputs[pair.input].swap_out(memory_of_input(pair.input));
    }
    check_memory(task_.graph, inputs, call_, answer_, worker_.arena());
    if (!check_reply(task_, answer_.reply, answer_.message, result_)) return std::nullopt;
    add_check(result_, "shape");
    check_output_shapes(task_, call_, answer_);
    for (const auto& [index, tensor] : answer_.outputs) {
      const Allocation allocation = plan_allocation(tensor.desc, 0, call_.guard_bytes);
      outputs[index] = view_of_stored(
          tensor.desc, worker_.arena().at(tensor.position, allocation.bytes) + allocation.first);
    }
    return outputs;
  }

  const Task& task_;
  Worker& worker_;
  const RunOptions& options_;
  Stopwatch stopwatch_;
  Call call_;
  Answer answer_;  // To the last call.
  Result result_;
  std::vector<TensorView> warmup_outputs_;
  std::vector<Overlap> overlaps_;  // These two are of the first call with the real inputs.
  bool uses_scratch_ = false;
};

}  // namespace

Response call_worker(Worker& worker, const Task& task, const RunOptions& options) {
  const Capabilities& backend = worker.start();
  if (const auto reason = first_undeclared(task.graph, task.inference, backend, worker.spec()))
    return Response::unsupported(*reason);
  return WorkerCalls(worker, backend, task, options).run();
}

}  // namespace conform
