// A small problem is called three times: with decoy inputs, with the real ones at the same addresses, and
// again with another poison in the outputs.
#include "harness/run/trial.h"

#include <algorithm>

#include "harness/judge/digest.h"
#include "harness/judge/plan_check.h"
#include "harness/memory/huge_pages.h"
#include "harness/run/make_call.h"
#include "harness/run/memory_checks.h"
#include "harness/system/stopwatch.h"
#include "references/core/pages.h"

namespace conform {
namespace {

constexpr int64_t kLargestRepeated = int64_t{4} << 20;

class TrialRunner {
 public:
  TrialRunner(const Task& task, const Hello& backend, Worker& worker, const RunOptions& options)
      : task_(task),
        worker_(worker),
        options_(options),
        call_(make_call(task.graph, task.inference, task.inputs,
                        backend.takes_graphs && (task.is_graph || !backend.takes_operators),
                        options.guard_bytes)) {}

  Trial run() {
    worker_.arena().reset();
    if (is_valid()) {
      run_valid();
    } else {
      place(task_.inputs);
      trial_.checks.emplace_back("refusal");
      (void)call(task_.inputs);
    }
    trial_.seconds.compare += stopwatch_.lap();
    return std::move(trial_);
  }

 private:
  [[nodiscard]] bool is_valid() const { return !task_.inference.refusal; }

  // Outputs follow the inputs, and most backends make them dense. A worker would poison them on one thread.
  void prepare_room_for_outputs() {
    int64_t bytes = 0;
    for (const ValueId output : task_.graph.outputs) {
      const TensorDesc& desc = task_.inference.values[output].desc;
      bytes += desc.count() * size_of(desc.dtype);
    }
    if (bytes < kHugePageBytes) return;
    call_.ready_until = call_.free_position + bytes;
    call_.ready_pattern =
        poison_pattern(call_.output_poison, task_.inference.values[task_.graph.outputs[0]].desc.dtype);
    std::byte* memory = worker_.arena().at(call_.free_position, bytes);
    fill_in_huge_pages(memory, {0, bytes},
                       [&](ByteRange part) { fill_poison(memory, part, call_.ready_pattern); });
    trial_.seconds.generate += stopwatch_.lap();
  }

  void run_valid() {
    prepare_room_for_outputs();
    std::string decoy_digest;
    if (!task_.decoys.empty()) {
      place(task_.decoys);
      const std::optional<Answer> answer = call(task_.decoys);
      if (!answer) return;
      decoy_digest = digest_of(outputs_of(*answer));
      trial_.checks.emplace_back("stale");
    }
    place(task_.inputs);
    const std::optional<Answer> answer = call(task_.inputs);
    if (!answer) return;
    if (call_.as_graph && task_.is_graph) trial_.plan = plan_of(task_.graph, *answer);
    Submission first{outputs_of(*answer), Poison::output};
    trial_.digest = digest_of(first.outputs);
    trial_.repeats_decoy = trial_.digest == decoy_digest;
    if (!needs_repeat(first)) {
      trial_.submissions = {first};
      return;
    }
    call_.free_position = answer->free_position;
    call_.output_poison = Poison::repeated_output;
    const std::optional<Answer> repeated = call(task_.inputs);
    if (!repeated) return;
    trial_.checks.emplace_back("repeat");
    trial_.submissions = {first, {outputs_of(*repeated), Poison::repeated_output}};
    // Under two poisons, equal outputs prove that every element was written.
    if (digest_of(trial_.submissions[1].outputs) == trial_.digest) {
      trial_.submissions = {{first.outputs, std::nullopt}};
    }
  }

  [[nodiscard]] bool needs_repeat(const Submission& first) const {
    int64_t bytes = 0;
    for (const OutputDesc& value : task_.inference.values)
      bytes += value.desc.count() * size_of(value.desc.dtype);
    // One poison is the right answer too often in 8 bits.
    const bool has_bytes = std::ranges::any_of(
        first.outputs, [](const TensorView& output) { return size_of(output.desc.dtype) == 1; });
    return has_bytes || options_.deterministic || is_worth_repeating(bytes, options_);
  }

  void place(std::span<const StagedTensor> inputs) {
    trial_.seconds.compare += stopwatch_.lap();
    worker_.arena().at(0, call_.free_position);
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs[i].copy_to(worker_.arena().at(call_.inputs[i].position, inputs[i].allocation().bytes));
    }
    trial_.seconds.generate += stopwatch_.lap();
  }

  std::vector<TensorView> outputs_of(const Answer& answer) {
    std::vector<TensorView> views(answer.outputs.size());
    for (const auto& [index, tensor] : answer.outputs) {
      const Allocation allocation = plan_allocation(tensor.desc, 0, call_.guard_bytes);
      views[index] = {tensor.desc, worker_.arena().at(tensor.position, allocation.bytes) + allocation.first};
    }
    return views;
  }

  // The answer if it has outputs to judge. Otherwise the trial says why not.
  std::optional<Answer> call(std::span<const StagedTensor> inputs) {
    trial_.seconds.compare += stopwatch_.lap();
    std::optional<Answer> answer;
    try {
      answer = worker_.call(call_);
    } catch (const WorkerLost& lost) {
      trial_.finding = {lost.timed_out ? FailureKind::timeout : FailureKind::crash,
                        fmt::format("the backend {}", lost.what())};
    }
    call_.ready_until = 0;
    const double round_trip = stopwatch_.lap();
    const double own = answer && answer->seconds >= 0 ? std::min(answer->seconds, round_trip) : round_trip;
    trial_.seconds.backend += own;
    trial_.seconds.generate += round_trip - own;
    trial_.log = worker_.log();
    if (!answer) return std::nullopt;
    trial_.note = answer->note;
    trial_.finding = inspect(*answer, inputs);
    return trial_.finding || trial_.unsupported || !is_valid() ? std::nullopt : answer;
  }

  std::optional<Finding> inspect(const Answer& answer, std::span<const StagedTensor> inputs) {
    if (!is_well_formed(call_, answer, worker_.arena()))
      return Finding{FailureKind::crash, "the backend corrupted its worker's reply"};
    const std::string reason = answer.message.empty() ? "(no message)" : answer.message;
    if (answer.denial == Denial::device_full) {
      trial_.unsupported = answer.denial_message;
      return std::nullopt;
    }
    const bool went_on = answer.reply == Reply::done || answer.reply == Reply::failed;
    if (went_on && answer.denial == Denial::misuse) return Finding{FailureKind::error, answer.denial_message};
    if (went_on && answer.denial == Denial::output) {
      return is_valid() ? Finding{FailureKind::shape, answer.denial_message}
                        : accepted_invalid(answer.denial_message);
    }
    if (answer.reply == Reply::failed) return Finding{FailureKind::error, "the backend failed: " + reason};
    if (answer.reply == Reply::done && !is_valid()) return accepted_invalid("the backend accepted it");

    if (call_.guard_bytes > 0) trial_.checks.emplace_back("guards");
    trial_.checks.emplace_back("inputs");
    if (auto finding = check_memory(task_.graph, inputs, call_, answer, worker_.arena())) return finding;
    if (answer.reply == Reply::unsupported) trial_.unsupported = reason;
    if (answer.reply == Reply::invalid && is_valid())
      return Finding{FailureKind::rejected_valid, "the backend refused a valid problem: " + reason};
    if (answer.reply != Reply::done) return std::nullopt;
    trial_.checks.emplace_back("shape");
    return check_output_shapes(task_.graph, task_.inference, answer);
  }

  [[nodiscard]] Finding accepted_invalid(const std::string& behaviour) const {
    return {FailureKind::accepted_invalid,
            fmt::format("the problem is invalid, since {}; {}",
                        task_.inference.refusal.value_or(Refusal{}).reason, behaviour)};
  }

  const Task& task_;
  Worker& worker_;
  const RunOptions& options_;
  Stopwatch stopwatch_;
  Call call_;
  Trial trial_;
};

}  // namespace

bool is_worth_repeating(int64_t bytes, const RunOptions& options) {
  return !options.single_call && bytes <= kLargestRepeated;
}

Trial run_trial(const Task& task, const Hello& backend, Worker& worker, const RunOptions& options) {
  return TrialRunner(task, backend, worker, options).run();
}

}  // namespace conform
