#include "references/primitives/fused_steps.h"

#include <algorithm>
#include <memory>

namespace conform::primitive {

size_t FusedSteps::add_operand(const Operand& part) {
  nodes_.push_back(
      {ElementReader(rearranged(part, [&](const TensorView& view) { return broadcast_to(view, shape_); }))});
  return nodes_.size() - 1;
}

size_t FusedSteps::add_step(const RunRule& rule, bool is_exact, std::vector<size_t> operands) {
  nodes_.push_back({std::nullopt, &rule, is_exact, std::move(operands)});
  return nodes_.size() - 1;
}

std::vector<size_t> FusedSteps::choose_buffers() const {
  std::vector<size_t> last_reader(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    for (const size_t operand : nodes_[i].operands) last_reader[operand] = i;
  }
  std::vector<size_t> busy_until;
  std::vector<size_t> buffer_of;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    // An operand's buffer is its own, since a broadcast element stays there from run to run.
    const auto idle = nodes_[i].reader
                          ? busy_until.end()
                          : std::ranges::find_if(busy_until, [&](size_t reader) { return reader < i; });
    buffer_of.push_back(static_cast<size_t>(idle - busy_until.begin()));
    busy_until.resize(std::max(busy_until.size(), buffer_of.back() + 1));
    busy_until[buffer_of.back()] = nodes_[i].reader ? SIZE_MAX : last_reader[i];
  }
  return buffer_of;
}

void FusedSteps::compute_range(int64_t begin, int64_t end, std::span<const size_t> buffer_of,
                               const ElementWriter& out) const {
  constexpr int64_t kRun = ElementReader::kLongestRun;
  constexpr size_t kMostOperands = 3;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would clear it.
  const auto buffers =
      std::make_unique_for_overwrite<ElementReader::Buffer[]>(std::ranges::max(buffer_of) + 1);
  std::vector<BoundedRun> runs(nodes_.size());
  for (int64_t first = begin; first < end; first += kRun) {
    const int64_t count = std::min(kRun, end - first);
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const auto& [reader, rule, is_exact, operands] = nodes_[i];
      ElementReader::Buffer& buffer = buffers[buffer_of[i]];
      if (reader) {
        if (first == begin || (first - kRun) / reader->repeats() != (first + count - 1) / reader->repeats())
          runs[i] = reader->run(first, count, buffer);
        continue;
      }
      std::array<BoundedRun, kMostOperands> in{};
      std::ranges::transform(operands, in.begin(), [&](size_t operand) { return runs[operand]; });
      Planes<double> planes{buffer[0].data(), buffer[1].data(), buffer[2].data()};
      if (i + 1 == nodes_.size())
        planes =
            is_exact ? Planes<double>{out.values() + first, planes.error, planes.typical} : out.run(first);
      (*rule)(in.data(), count, planes);
      runs[i] = {planes.value, is_exact ? kNoErrors.data() : planes.error,
                 is_exact ? kNoErrors.data() : planes.typical};
    }
  }
}

Operand FusedSteps::compute() const {
  const ElementWriter out(shape_, DType::f64, nodes_.back().is_exact);
  const std::vector<size_t> buffer_of = choose_buffers();
  parallel_chunks(element_count(shape_), kElementsPerTask,
                  [&](int64_t first, int64_t count) { compute_range(first, first + count, buffer_of, out); });
  return out.operand();
}

}  // namespace conform::primitive
