#include "harness/backends/host/call_host.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "harness/backends/host/abi_structs.h"
#include "harness/system/stopwatch.h"
#include "references/tensor/errors.h"

namespace conform {
namespace {

constexpr size_t kLongestText = 16384;
constexpr int32_t kMostOutputAxes = 64;

// Throws InvalidProblem or TooLarge.
TensorDesc requested_desc(DLDataType type, int32_t rank, const int64_t* extents, const char* layout_name,
                          int64_t ld) {
  const std::optional<DType> dtype = dtype_of(type);
  require(dtype.has_value(), "DLPack type code {} with {} bits and {} lanes is not a dtype of conform",
          type.code, type.bits, type.lanes);
  require(rank >= 0 && rank <= kMostOutputAxes && (rank == 0 || extents != nullptr), "the rank is {}", rank);
  const Shape shape(extents, extents + rank);
  require(std::ranges::all_of(shape, [](int64_t extent) { return extent >= 0; }), "the shape is {}",
          to_string(shape));
  const std::optional<Layout> layout = layout_name == nullptr ? Layout::row : parse_layout(layout_name);
  require(layout.has_value(), "there is no layout '{}'", layout ? "" : layout_name);
  TensorDesc desc = make_desc(dtype.value_or(DType::f32), shape, layout.value_or(Layout::row),
                              ld == 0 ? std::nullopt : std::optional(ld));
  check_packable(desc);
  return desc;
}

class CallHost {
 public:
  CallHost(const ConformBackend& backend, const Call& call, Arena& arena, DeviceMirror& mirror)
      : backend_(backend), call_(call), arena_(arena), mirror_(mirror) {
    answer_.free_position = call.free_position;
  }

  Answer run() {
    try {
      expose_inputs();
      const Stopwatch stopwatch;
      const ConformStatus status = call_.as_graph ? run_graph() : run_op();
      const char* error = backend_.synchronize != nullptr ? backend_.synchronize(backend_.self) : nullptr;
      answer_.seconds = std::max(stopwatch.elapsed() - host_seconds_, 0.0);
      const auto code = static_cast<unsigned>(status);
      require<std::runtime_error>(code <= CONFORM_FAILED,
                                  "the backend returned {}, which is not a ConformStatus",
                                  static_cast<int>(code));
      answer_.reply = static_cast<Reply>(code);
      if (answer_.reply != Reply::failed) {
        if (error != nullptr) throw std::runtime_error(error);
        mirror_.download_all();
      }
    } catch (const DeviceFull& error) {
      deny(Denial::device_full, error.what());
      answer_.reply = Reply::failed;
    } catch (const std::exception& error) {
      answer_.reply = Reply::failed;
      answer_.message = error.what();
    }
    answer_.launched.assign(launched_.begin(), launched_.end());
    return std::move(answer_);
  }

  static CallHost& of(const ConformHost* host) { return *static_cast<CallHost*>(host->context); }

  void set_health(Health health) { answer_.health = health; }

  void add_overlap(size_t output, uintptr_t input, size_t other) {
    const auto found = std::ranges::find(
        inputs_, input, [](const ConformTensor* each) { return reinterpret_cast<uintptr_t>(each); });
    const bool is_input = found != inputs_.end();
    answer_.overlaps.push_back(
        {output, is_input, is_input ? static_cast<size_t>(found - inputs_.begin()) : other});
  }

 private:
  [[nodiscard]] ConformHost callbacks() {
    return {.context = this,
            .output =
                [](const ConformHost* host, size_t index, DLDataType dtype, int32_t rank,
                   const int64_t* shape, const char* layout, int64_t ld) {
                  return of(host).serve(Denial::output, fmt::format("output {}", index), [&] {
                    return of(host).add_output(index, requested_desc(dtype, rank, shape, layout, ld));
                  });
                },
            .scratch =
                [](const ConformHost* host, size_t node, size_t bytes) {
                  return of(host).serve(Denial::misuse, "scratch",
                                        [&] { return of(host).add_scratch(node, bytes); });
                },
            .launched = [](const ConformHost* host, size_t node) { of(host).record_launch(node); },
            .message = [](const ConformHost* host,
                          const char* text) { of(host).answer_.message = clipped(text); },
            .note = [](const ConformHost* host, const char* text) { of(host).add_note(clipped(text)); }};
  }

  static std::string clipped(const char* text) {
    return text == nullptr ? "" : std::string(std::string_view(text).substr(0, kLongestText));
  }

  // Inputs at one position share their allocation, which reaches the device once.
  void expose_inputs() {
    std::map<int64_t, std::vector<size_t>> by_position;
    for (size_t i = 0; i < call_.inputs.size(); ++i) by_position[call_.inputs[i].position].push_back(i);
    inputs_.resize(call_.inputs.size());
    for (const auto& [position, members] : by_position) {
      std::vector<Allocation> plans;
      for (const size_t i : members)
        plans.push_back(plan_allocation(call_.inputs[i].desc, call_.inputs[i].offset, call_.guard_bytes));
      if (plans.size() > 1) join_allocations(plans);
      std::byte* memory = mirror_.upload(arena_.at(position, plans[0].bytes), plans[0]);
      for (size_t k = 0; k < members.size(); ++k) {
        const PlacedTensor& input = call_.inputs[members[k]];
        // The same tensor twice is one object too, since code tests for it with `q is k`.
        const size_t first = *std::ranges::find_if(members, [&](size_t other) {
          return call_.inputs[other].desc == input.desc && call_.inputs[other].offset == input.offset;
        });
        inputs_[members[k]] = first < members[k] ? inputs_[first] : expose(input.desc, plans[k], memory);
      }
    }
  }

  ConformStatus run_op() {
    const CallNode& node = call_.nodes.at(0);
    std::vector<const ConformTensor*> inputs;
    inputs.reserve(node.inputs.size());
    for (const int32_t value : node.inputs)
      inputs.push_back(value < 0 ? nullptr : inputs_.at(static_cast<size_t>(value)));
    const ConformHost host = callbacks();
    return backend_.run_op(backend_.self, AbiNode(node, false).get(), inputs.data(), &host);
  }

  ConformStatus run_graph() {
    std::deque<AbiNode> storage;
    std::vector<const ConformNode*> nodes;
    nodes.reserve(call_.nodes.size());
    for (const CallNode& node : call_.nodes) nodes.push_back(storage.emplace_back(node, true).get());
    const std::vector<const char*> names = c_strings(call_.value_names);
    const ConformGraph graph{names.size(), names.data(), inputs_.size(),       inputs_.data(),
                             nodes.size(), nodes.data(), call_.outputs.size(), call_.outputs.data()};
    const ConformHost host = callbacks();
    return backend_.run_graph(backend_.self, &graph, &host);
  }

  // No exception may cross the ABI, and the time is not the backend's.
  template <class Request>
  auto serve(Denial denial, const std::string& what, const Request& request) -> decltype(request()) {
    const Stopwatch stopwatch;
    decltype(request()) result = nullptr;
    try {
      result = request();
    } catch (const DeviceFull& error) {
      deny(Denial::device_full, error.what());
    } catch (const InvalidProblem& error) {
      deny(denial, fmt::format("the backend asked for {}, but {}", what, error.what()));
    } catch (const TooLarge& error) {
      deny(denial, fmt::format("the backend asked for {}, but {}", what, error.what()));
    } catch (const std::exception& error) {
      deny(Denial::misuse, error.what());
    }
    host_seconds_ += stopwatch.elapsed();
    return result;
  }

  void deny(Denial denial, const std::string& message) {
    if (answer_.denial != Denial::none) return;
    answer_.denial = denial;
    answer_.denial_message = message;
  }

  const ConformTensor* expose(const TensorDesc& desc, const Allocation& allocation, std::byte* memory) {
    const DLDevice device = backend_.allocate != nullptr ? backend_.dl_device : DLDevice{kDLCPU, 0};
    return tensors_.emplace_back(desc, allocation, memory, device).get();
  }

  // Takes the next part of the arena, and returns the backend's address of it.
  std::byte* allocate(const Allocation& allocation, uint32_t poison) {
    std::byte* memory = arena_.at(answer_.free_position, allocation.bytes);
    const int64_t ready = poison == call_.ready_pattern ? call_.ready_until - answer_.free_position : 0;
    for (const ByteRange& range : allocation.live)
      fill_poison(memory, {std::max(range.begin, ready), range.end}, poison);
    std::byte* mirrored = mirror_.upload(memory, allocation);
    answer_.free_position += round_up(allocation.bytes, kAllocationAlignment);
    return mirrored;
  }

  const ConformTensor* add_output(size_t index, const TensorDesc& desc) {
    require(output_indexes_.insert(index).second, "it had asked for that already");
    if (const auto pair = std::ranges::find(call_.in_place, index, &CallInPlace::output);
        pair != call_.in_place.end()) {
      const TensorDesc& own = call_.inputs.at(pair->input).desc;
      require(desc.dtype == own.dtype && desc.shape == own.shape,
              "as {}, and it takes the memory of an input that is {}", to_string(desc), to_string(own));
      return inputs_.at(pair->input);
    }
    const int64_t bytes = checked_multiply(storage_count(desc), size_of(desc.dtype));
    output_bytes_ = checked_add(output_bytes_, checked_add(bytes, kAllocationAlignment));
    require(output_bytes_ <= call_.output_limit, "{} is far larger than this problem's outputs can be",
            to_string(desc));
    const Allocation allocation = plan_allocation(desc, 0, call_.guard_bytes);
    const int64_t position = answer_.free_position;
    std::byte* memory = allocate(allocation, call_.output_pattern(desc.dtype));
    answer_.outputs.push_back({index, {desc, 0, position}});
    return expose(desc, allocation, memory);
  }

  void* add_scratch(size_t node, size_t bytes) {
    require(node < call_.nodes.size(), "there is no node {}", node);
    require(bytes <= static_cast<size_t>(call_.scratch_limit - scratch_bytes_),
            "{} bytes more are past this problem's limit of {}", bytes, call_.scratch_limit);
    scratch_bytes_ += static_cast<int64_t>(bytes);
    const PlacedScratch placed{node, static_cast<int64_t>(bytes), answer_.free_position};
    const Allocation allocation = plan_scratch(placed.bytes, call_.guard_bytes);
    std::byte* memory = allocate(allocation, call_.scratch_pattern);
    answer_.scratch.push_back(placed);
    return memory + allocation.base;
  }

  void record_launch(size_t node) {
    if (node < call_.nodes.size()) {
      launched_.insert(node);
    } else {
      deny(Denial::misuse,
           fmt::format("the backend reported a launch for node {}, which does not exist", node));
    }
  }

  void add_note(const std::string& note) {
    if (note.empty() || answer_.note.size() > kLongestText || !notes_.insert(note).second) return;
    answer_.note += answer_.note.empty() ? note : "; " + note;
  }

  const ConformBackend& backend_;
  const Call& call_;
  Arena& arena_;
  DeviceMirror& mirror_;

  std::deque<AbiTensor> tensors_;
  std::vector<const ConformTensor*> inputs_;
  std::set<size_t> output_indexes_;
  std::set<size_t> launched_;
  std::set<std::string> notes_;
  int64_t output_bytes_ = 0;
  int64_t scratch_bytes_ = 0;
  double host_seconds_ = 0;
  Answer answer_;
};

}  // namespace

void report_overlap(const ConformHost* host, size_t output, uintptr_t input, size_t other) {
  CallHost::of(host).add_overlap(output, input, other);
}

void report_health(const ConformHost* host, Health health) { CallHost::of(host).set_health(health); }

Answer run_call(const ConformBackend& backend, const Call& call, Arena& arena, DeviceMirror& mirror) {
  arena.reset();
  mirror.begin_call(call.guard_bytes == 0);
  Answer answer = CallHost(backend, call, arena, mirror).run();
  mirror.end_call();
  return answer;
}

}  // namespace conform
