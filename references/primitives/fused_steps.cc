#include "references/primitives/fused_steps.h"

#include <algorithm>
#include <memory>

#include "references/primitives/distinct_values.h"
#include "references/primitives/simd/vector_math.h"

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

// One thread's range of the elements.
class FusedSteps::Task {
 public:
  Task(const std::vector<Node>& nodes, std::span<const size_t> buffer_of, Range range)
      : nodes_(nodes),
        buffer_of_(buffer_of),
        range_(range),
        // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would clear it.
        buffers_(std::make_unique_for_overwrite<ElementReader::Buffer[]>(std::ranges::max(buffer_of) + 1)),
        runs_(nodes.size()) {
    tabulate();
    needed_ = needed_for(nodes_.size() - 1);
  }

  // Parts come in order, and `out` starts at the part. Where it has no errors, this returns the totals of the
  // errors and of the typical ones.
  std::array<double, 2> compute(Range part, const Planes<double>& out) {
    std::array<double, 2> totals{};
    const bool has_errors = out.error != nullptr;
    for (int64_t first = part.begin; first < part.end; first += kRun) {
      const int64_t count = std::min(kRun, part.end - first);
      for (const size_t i : needed_) {
        if (const std::optional<ElementReader>& reader = nodes_[i].reader) {
          if (first == range_.begin || !reader->is_constant({first - kRun, first + count}))
            runs_[i] = reader->run(first, count, buffers_[buffer_of_[i]]);
          continue;
        }
        Planes<double> planes = planes_of(i);
        if (const int64_t at = first - part.begin; i + 1 == nodes_.size()) {
          planes.value = out.value + at;
          if (has_errors) planes = {out.value + at, out.error + at, out.typical + at};
        }
        if (i == tabulated_) {
          table_->look_up(first - range_.begin, count, planes);
          keep(i, planes);
        } else {
          apply(i, count, planes);
        }
      }
      if (has_errors || nodes_.back().is_exact) continue;
      totals[0] += sum_of_sizes({runs_.back().error, static_cast<size_t>(count)});
      totals[1] += sum_of_sizes({runs_.back().typical, static_cast<size_t>(count)});
    }
    return totals;
  }

 private:
  static constexpr int64_t kRun = ElementReader::kLongestRun;
  static constexpr size_t kNone = SIZE_MAX;
  static constexpr size_t kSeveral = kNone - 1;

  [[nodiscard]] Planes<double> planes_of(size_t i) const {
    ElementReader::Buffer& buffer = buffers_[buffer_of_[i]];
    return {buffer[0].data(), buffer[1].data(), buffer[2].data()};
  }

  void keep(size_t i, const Planes<double>& planes) {
    runs_[i] = nodes_[i].is_exact ? BoundedRun{planes.value, kNoErrors.data(), kNoErrors.data()}
                                  : BoundedRun{planes.value, planes.error, planes.typical};
  }

  void apply(size_t i, int64_t count, const Planes<double>& planes) {
    constexpr size_t kMostOperands = 3;
    std::array<BoundedRun, kMostOperands> in{};
    std::ranges::transform(nodes_[i].operands, in.begin(), [&](size_t operand) { return runs_[operand]; });
    (*nodes_[i].rule)(in.data(), count, planes);
    keep(i, planes);
  }

  // In order, and with `last` itself.
  [[nodiscard]] std::vector<size_t> needed_for(size_t last) const {
    std::vector<bool> is_needed(last + 1);
    is_needed[last] = true;
    std::vector<size_t> needed;
    for (size_t i = last + 1; i-- > 0;) {
      if (!is_needed[i]) continue;
      needed.insert(needed.begin(), i);
      for (const size_t operand : nodes_[i].operands)
        is_needed[operand] = is_needed[operand] || i != tabulated_;
    }
    return needed;
  }

  // For each node, the one operand that makes it vary within the range.
  [[nodiscard]] std::vector<size_t> varying_operands() const {
    std::vector<size_t> sources(nodes_.size(), kNone);
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (const auto& reader = nodes_[i].reader; reader && !reader->is_constant(range_)) sources[i] = i;
      for (const size_t operand : nodes_[i].operands) {
        if (sources[operand] != kNone && sources[operand] != sources[i])
          sources[i] = sources[i] == kNone ? sources[operand] : kSeveral;
      }
    }
    return sources;
  }

  // Steps that vary with one 16-bit operand alone, as in an activation, are computed once for each of its
  // values.
  void tabulate() {
    constexpr int kFewestSteps = 3;
    // No dtype has fewer values.
    if (!DistinctValues::are_few(DType::bf16, range_.size())) return;
    const std::vector<size_t> sources = varying_operands();
    for (size_t last = nodes_.size(); last-- > 0;) {
      const size_t source = sources[last];
      const TensorReader* values = source < last ? nodes_[source].reader->exact_values() : nullptr;
      if (values == nullptr || !DistinctValues::are_few(values->desc().dtype, range_.size())) continue;
      const std::vector<size_t> needed = needed_for(last);
      if (std::ranges::count_if(needed, [&](size_t i) { return i != source && sources[i] == source; }) <
          kFewestSteps)
        continue;
      table_.emplace(*values, range_.begin, range_.size());
      fill_table(needed, source);
      tabulated_ = last;
      return;
    }
  }

  void fill_table(const std::vector<size_t>& needed, size_t source) {
    const std::span<const double> values = table_->values();
    for (int64_t first = 0; first < std::ssize(values); first += kRun) {
      const int64_t count = std::min(kRun, std::ssize(values) - first);
      runs_[source] = {values.data() + first, kNoErrors.data(), kNoErrors.data()};
      for (const size_t i : needed) {
        const std::optional<ElementReader>& reader = nodes_[i].reader;
        if (!reader) apply(i, count, planes_of(i));
        if (reader && i != source && first == 0)
          runs_[i] = reader->run(range_.begin, count, buffers_[buffer_of_[i]]);
      }
      table_->set_results(first, count, runs_[needed.back()]);
    }
  }

  const std::vector<Node>& nodes_;
  std::span<const size_t> buffer_of_;
  Range range_;
  std::unique_ptr<ElementReader::Buffer[]> buffers_;  // NOLINT(modernize-avoid-c-arrays)
  std::vector<BoundedRun> runs_;                      // By node.
  size_t tabulated_ = kNone;                          // The node whose results are in the table.
  std::optional<DistinctValues> table_;
  std::vector<size_t> needed_;
};

Operand FusedSteps::compute() const {
  const ElementWriter out(shape_, DType::f64, nodes_.back().is_exact);
  const std::vector<size_t> buffer_of = choose_buffers();
  parallel_chunks(element_count(shape_), kElementsPerTask, [&](int64_t first, int64_t count) {
    const Range range{first, first + count};
    Task(nodes_, buffer_of, range).compute(range, out.run(first));
  });
  return out.operand();
}

void FusedSteps::stream(const ReceiveRun& receive) const {
  constexpr int64_t kStreamed = 8 * ElementReader::kLongestRun;
  const std::vector<size_t> buffer_of = choose_buffers();
  parallel_chunks(element_count(shape_), kElementsPerTask, [&](int64_t begin, int64_t length) {
    Task task(nodes_, buffer_of, {begin, begin + length});
    const ElementWriter out({std::min(kStreamed, length)}, DType::f64, false);
    const Planes<double> planes = out.run(0);
    for (int64_t first = begin; first < begin + length; first += kStreamed) {
      const int64_t count = std::min(kStreamed, begin + length - first);
      task.compute({first, first + count}, planes);
      receive(first, count, {planes.value, planes.error, planes.typical});
    }
  });
}

Operand FusedSteps::compute_for_sum() const {
  if (nodes_.back().is_exact) return compute();
  const ElementWriter out(shape_, DType::f64, true);
  const std::vector<size_t> buffer_of = choose_buffers();
  const int64_t length = shape_.back();
  const int64_t lines = element_count(shape_) / length;
  const int64_t piece = 2 * kElementsPerTask;
  const int64_t pieces = ceil_div(length, piece);
  std::vector<std::array<double, 2>> totals(static_cast<size_t>(lines * pieces));
  parallel_chunks(lines * pieces, 1, [&](int64_t index, int64_t /*count*/) {
    const int64_t start = index / pieces * length;
    const int64_t first = start + index % pieces * piece;
    const Range range{first, std::min(first + piece, start + length)};
    totals[static_cast<size_t>(index)] = Task(nodes_, buffer_of, range).compute(range, out.run(first));
  });
  Shape kept = shape_;
  kept.back() = 1;
  const auto means = [&](size_t plane) {
    std::vector<double> each(static_cast<size_t>(lines));
    for (size_t i = 0; i < totals.size(); ++i)
      each[i / static_cast<size_t>(pieces)] += totals[i][plane] / static_cast<double>(length);
    return broadcast_to(tensor_of(kept, std::move(each)), shape_);
  };
  return {out.operand().view, means(0), means(1)};
}

}  // namespace conform::primitive
