// Arithmetic hands a NaN on with its payload, so `y += x` on poison looks like no write at all. Starting y as
// zeros and as another number tells them apart: only an unwritten byte is then what it started as, both
// times.
#include "harness/run/early_reads.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "harness/judge/judgement.h"
#include "harness/suite/in_place.h"
#include "harness/system/stopwatch.h"

namespace conform {
namespace {

// Finite and not small in every dtype, and with no half of a byte zero.
constexpr uint32_t kFiniteFill = 0x44444444;
// A race could fail and pass in step with the fills for a while.
constexpr int kConfirmations = 3;
// Each call's outputs are kept.
constexpr int64_t kMostProbedElements = int64_t{1} << 24;

struct CallFailed {};

TensorView dense_copy(const TensorView& view) {
  const NewTensor copy(make_desc(view.desc.dtype, view.desc.shape));
  copy_elements(view, copy.view);
  return copy.view;
}

// With `fill` in the elements that hold poison because the operator calls them unused.
StagedTensor refilled(const StagedTensor& input, uint32_t fill, int64_t guard_bytes) {
  const DType dtype = input.desc().dtype;
  const NewTensor dense(make_desc(dtype, input.desc().shape));
  copy_elements(input.operand().view, dense.view);
  const uint64_t poison = poison_bits(poison_pattern(Poison::input, dtype), dtype);
  const uint64_t bits = poison_bits(fill, dtype);
  for (int64_t i = 0; i < input.desc().count(); ++i) {
    std::byte* element = dense.data + i * size_of(dtype);
    if (load_bits(dtype, element) == poison) std::memcpy(element, &bits, static_cast<size_t>(size_of(dtype)));
  }
  return {input.desc(), input.offset(), guard_bytes,
          [&](std::byte* first) { copy_elements(dense.view, {input.desc(), first}); }};
}

// One call, with a copy of its outputs.
struct Trial {
  Task task;
  std::vector<TensorView> outputs;
  std::string digest;

  [[nodiscard]] Judgement judged(double explain_seconds = 0) const {
    const Outputs given{.tensors = outputs};
    return judge(task, {&given, 1}, {explain_seconds}).front();
  }
  [[nodiscard]] bool is_right() const { return judged().status == Status::pass; }
};

Trial trial_of(const Task& task, const Outputs& outputs, const std::string& digest) {
  Trial trial{task, {}, digest};
  for (const TensorView& output : outputs.tensors) trial.outputs.push_back(dense_copy(output));
  return trial;
}

// How one output's elements depend on what it started as.
struct Dependence {
  bool has_unwritten = false;
  bool has_changed = false;  // These two are in bytes that were written.
  bool has_lost_nan = false;
};

Dependence dependence_of(const TensorView& poisoned, const TensorView& zeros, const TensorView& finite) {
  const DType dtype = poisoned.desc.dtype;
  const int64_t size = size_of(dtype);
  const auto fill = static_cast<std::byte>(poison_bits(kFiniteFill, dtype));
  Dependence found;
  for (int64_t at = 0; at < poisoned.desc.count() * size; at += size) {
    bool differs = false;
    for (int64_t i = at; i < at + size; ++i) {
      const bool is_unwritten = zeros.data[i] == std::byte{0} && finite.data[i] == fill;
      found.has_unwritten |= is_unwritten;
      differs |= !is_unwritten && poisoned.data[i] != zeros.data[i];
    }
    found.has_changed |= differs;
    found.has_lost_nan |= differs && std::isnan(load_scalar(dtype, poisoned.data + at)) &&
                          !std::isnan(load_scalar(dtype, zeros.data + at));
  }
  return found;
}

class Prober {
 public:
  Prober(const Task& task, Backend& backend, RunOptions options, Result& result)
      : task_(task), backend_(backend), options_(std::move(options)), result_(result) {
    options_.single_call = true;
    options_.deterministic = false;
  }

  // Throws CallFailed.
  void probe(const Trial& first, bool uses_scratch) {
    if (!uses_scratch) return probe_outputs(first, first);
    const Trial cleared = call({.zeroes_scratch = true});
    if (cleared.digest == first.digest) return probe_outputs(first, first);
    if (!cleared.is_right()) return probe_outputs(first, cleared);
    // The failure may be that of the repeated call alone.
    if (first.is_right() || !alternates(first, cleared)) return;
    blame("reads_scratch",
          "reads its scratch before writing it: it is right when the scratch starts as zeros. "
          "Scratch comes uncleared, so a sum or a counter there must be set first.");
  }

 private:
  Trial call(const Prefill& prefill) {
    Task task = task_;
    task.prefill = prefill;
    task.warmup_inputs.clear();
    const Node& node = task.graph.nodes.front();
    for (const size_t i : node.op->updates) {
      const std::optional<ValueId> input = node.inputs[i];
      if (input && node.op->inputs[i].unused && prefill.outputs)
        task.inputs[*input] = refilled(task.inputs[*input], *prefill.outputs, options_.guard_bytes);
    }
    const Response response = backend_.run(task, options_);
    if (!response.outputs) throw CallFailed();
    return trial_of(task, *response.outputs, response.result.digest);
  }

  // Whether each of the two comes out alike again, turn and turn about. Atomics may change the last bits.
  bool alternates(const Trial& wrong, const Trial& better) {
    const auto recurs = [&](const Trial& trial) {
      const Trial again = call(trial.task.prefill);
      return again.digest == trial.digest || again.judged().message == trial.judged().message;
    };
    for (int round = 0; round < kConfirmations; ++round) {
      if (!recurs(wrong) || !recurs(better)) return false;
    }
    return true;
  }

  // `poisoned` is `first`, or the same with its scratch cleared.
  void probe_outputs(const Trial& first, const Trial& poisoned) {
    const bool zeroes_scratch = poisoned.task.prefill.zeroes_scratch;
    const Trial zeros = call({0, zeroes_scratch});
    if (zeros.digest == poisoned.digest) return;
    const Trial finite = call({kFiniteFill, zeroes_scratch});
    const bool is_right = zeros.is_right();
    for (size_t i = 0; i < zeros.outputs.size(); ++i) {
      const Dependence found = dependence_of(poisoned.outputs[i], zeros.outputs[i], finite.outputs[i]);
      // Sums in a varying order change a float's last bits whatever it started as.
      const bool is_exact = !is_float(zeros.outputs[i].desc.dtype);
      if (!found.has_lost_nan && !(is_right && found.has_changed && (is_exact || !found.has_unwritten)))
        continue;
      const Judgement plain = first.judged();
      if (!plain.kind || !alternates(poisoned, zeros)) return;
      fail(result_, *plain.kind, plain.message);
      result_.discrepancies = plain.discrepancies;
      result_.budget_used = plain.budget_used;
      return blame_output(i, zeros, is_right, is_right && finite.is_right());
    }
  }

  void blame_output(size_t output, const Trial& zeros, bool is_right_on_zeros, bool is_right_on_finite) {
    const std::string name = name_of_output(output);
    const std::string_view starts =
        zeros.task.prefill.zeroes_scratch ? "that and its scratch start" : "that starts";
    std::string shown = fmt::format(
        "it is right when {} as zeros, and wrong when it starts as another number. "
        "It accumulates into memory that it has not cleared.",
        starts);
    if (is_right_on_finite) {
      shown = fmt::format(
          "it is right when {} as zeros or another finite number, but not as NaN. "
          "0 times NaN is NaN, so a factor of 0, such as beta, needs a path that only stores.",
          starts);
    } else if (!is_right_on_zeros) {
      const std::string other = zeros.judged(options_.explain_seconds).cause;
      shown = fmt::format("a NaN there reaches the result. It is wrong even when {} as zeros{}{}", starts,
                          other.empty() ? "." : ": ", other);
    }
    blame("reads_output", fmt::format("reads {} before writing it: {}", name, shown));
  }

  [[nodiscard]] std::string name_of_output(size_t output) const {
    const Graph& graph = task_.graph;
    const std::map<size_t, ValueId> in_place = in_place_outputs(graph, task_.inference);
    if (in_place.contains(output)) return graph.value_names[in_place.at(output)];
    return graph.outputs.size() == 1 ? "its output" : graph.value_names[graph.outputs[output]];
  }

  void blame(std::string_view id, std::string_view sentence) {
    if (options_.explain_seconds <= 0) return;
    const std::vector<Node>& nodes = task_.graph.nodes;
    result_.cause_id = fmt::format("{}/{}", nodes.size() == 1 ? nodes.front().op->name : "graph", id);
    result_.cause = fmt::format("{} {}", nodes.size() == 1 ? nodes.front().op->name : "The graph", sentence);
    result_.cause_line.clear();
  }

  const Task& task_;
  Backend& backend_;
  RunOptions options_;
  Result& result_;
};

}  // namespace

void look_for_early_reads(const Task& task, Backend& backend, const RunOptions& options, Response& response) {
  Result& result = response.result;
  // The kind of a failure must not depend on whether causes are looked for.
  const bool is_open = result.kind == FailureKind::unwritten ||
                       (result.kind == FailureKind::mismatch && options.explain_seconds > 0);
  if (!is_open || !response.outputs || !backend.is_live() || options.single_call) return;
  int64_t elements = 0;
  for (const TensorView& output : response.outputs->tensors) elements += output.desc.count();
  if (elements > kMostProbedElements) return;

  const Stopwatch stopwatch;
  const Trial first = trial_of(task, *response.outputs, result.digest);
  // The next call takes their memory.
  response.outputs = Outputs{.tensors = first.outputs};
  try {
    Prober(task, backend, options, result).probe(first, response.uses_scratch);
  } catch (const CallFailed&) {  // NOLINT(bugprone-empty-catch): the failure stands as it was judged.
  }
  result.seconds.compare += stopwatch.elapsed();
}

}  // namespace conform
