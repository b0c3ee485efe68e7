#include "device_impls/audit/core/call.h"

#include <algorithm>

namespace conform::audit {

bool Session::reach(std::string_view name) {
  if (std::ranges::count(reached, name) == 0) reached.emplace_back(name);
  return name == variant;
}

const Tensor& Call::in_own_layout(size_t index) const {
  if (const std::optional<Tensor>& tensor = inputs.at(index)) return *tensor;
  throw Invalid("a required input is absent");
}

Tensor Call::input(size_t index) const {
  const Tensor& tensor = in_own_layout(index);
  return tensor.is_tiled() ? dense_copy(tensor) : tensor;
}

std::optional<Tensor> Call::optional_input(size_t index) const {
  return inputs.at(index) ? std::optional(input(index)) : std::nullopt;
}

Shape Call::integers(const char* name) const {
  return {attr(name).ints, attr(name).ints + attr(name).num_ints};
}

void Call::reject_if(bool is_flawed, std::string_view flaw) {
  if (!is_flawed) return;
  if (!session.reach(std::string(op()).append("/accepts_").append(flaw))) throw Invalid(std::string(flaw));
  skipped_a_check = true;
}

size_t Call::axis(int64_t dim, size_t rank) {
  const auto axes = static_cast<int64_t>(rank);
  reject_if(axes == 0, "rank_0");
  reject_if(dim >= axes, "axis_too_high");
  reject_if(dim < -axes, "axis_too_low");
  return (dim % axes + axes) % axes;
}

bool allocate_outputs(Call& call, Problem& problem) {
  constexpr int64_t kMostMultiplications = int64_t{1} << 30;
  if (problem.multiplications > kMostMultiplications) throw Unsupported{"it takes over 2^30 multiplications"};
  for (size_t i = 0; i < problem.outputs.size(); ++i) {
    const auto byte_offset = problem.outputs[i].byte_offset;
    problem.outputs[i] = call.allocate(i, problem.outputs[i]);
    problem.outputs[i].byte_offset = byte_offset;
  }
  if (call.session.variant != "zeros")
    return std::ranges::any_of(problem.outputs, [](const Tensor& output) { return output.count() > 0; });
  for (const Tensor& output : problem.outputs) store(output, Bits(output.count()));
  return false;
}

}  // namespace conform::audit
