// Reading and writing a step's elements, as Bounded or as exact whole numbers.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "references/primitives/bounded.h"
#include "references/primitives/simd/bounded_runs.h"
#include "references/primitives/step.h"
#include "references/tensor/parallel.h"

namespace conform::primitive {

// Applies a change of shape to the values and to their errors alike.
Operand rearranged(const Operand& operand, const std::function<TensorView(const TensorView&)>& rearrange);

// The operand's error, or zeros of its shape.
TensorView error_or_zero(const Operand& operand);

// The same elements, dense, in another dtype. Floats are rounded and whole numbers wrap.
TensorView converted(const TensorView& view, DType dtype);

struct Line {
  std::span<const double> values;
  double errors;  // These two are totals.
  double typical_errors;
};

class ElementReader {
 public:
  static constexpr int64_t kLongestRun = 512;
  // Planes that lay 4 KiB apart would compete for the same places in the cache.
  using Buffer = std::array<std::array<double, kLongestRun + 40>, 3>;

  explicit ElementReader(const Operand& operand);

  // Whether the range is one element broadcast.
  [[nodiscard]] bool is_constant(Range range) const;

  // Null if it has errors.
  [[nodiscard]] const TensorReader* exact_values() const { return errors_ ? nullptr : &values_; }

  // In place where it can be, and else in the buffer. Precondition: count <= kLongestRun.
  [[nodiscard]] BoundedRun run(int64_t first, int64_t count, Buffer& buffer) const;
  // Likewise, of any length.
  [[nodiscard]] Line line(int64_t first, int64_t count, std::vector<double>& buffer) const;
  void read(int64_t first, std::span<Bounded> out) const;
  // Precondition: the operand holds exact whole numbers.
  void read(int64_t first, std::span<int64_t> out) const {
    values_.integers(first, std::ssize(out), out.data());
  }

 private:
  TensorReader values_;
  std::optional<TensorReader> errors_;
  std::optional<TensorReader> typicals_;
};

// Several threads may write, each to its own elements.
class ElementWriter {
 public:
  // `storage` is f64 for Bounded, and s64 for whole numbers.
  ElementWriter(const Shape& shape, DType storage, bool is_exact);

  void write(int64_t at, const Bounded& element) const {
    planes_[0][at] = element.value;
    if (planes_[1] == nullptr) return;
    planes_[1][at] = element.error;
    planes_[2][at] = element.typical;
  }
  void write(int64_t at, int64_t element) const { whole_numbers_[at] = element; }

  // If it is exact, the errors are null.
  [[nodiscard]] Planes<double> run(int64_t at) const {
    if (planes_[1] == nullptr) return {planes_[0] + at, nullptr, nullptr};
    return {planes_[0] + at, planes_[1] + at, planes_[2] + at};
  }

  [[nodiscard]] const Operand& operand() const { return operand_; }

 private:
  Operand operand_;
  std::array<double*, 3> planes_{};
  int64_t* whole_numbers_ = nullptr;
};

template <class Element>
inline constexpr DType kStorageOf = std::is_same_v<Element, Bounded> ? DType::f64 : DType::s64;

// The errors of a run of exact elements.
inline constexpr std::array<double, ElementReader::kLongestRun> kNoErrors{};

inline Bounded element_of(const BoundedRun& run, int64_t i) {
  const double error = std::abs(run.error[i]);  // Drops kKeepsBits.
  return {run.value[i], error, run.typical == run.error ? error : run.typical[i]};
}

// Gets a run of each operand, and writes the results as a step's rule would. It may decline, with false.
using QuickRule = std::function<bool(const BoundedRun* operands, int64_t count, const Planes<double>& out)>;

// Finishes a broadcasting_step with `rule`, or with `quick` where that does not decline.
Tensor elementwise_in_runs(Step step, RunRule rule, QuickRule quick = nullptr);

// Finishes a broadcasting_step of kArity operands with `rule`, which maps their elements to the step's.
template <size_t kArity, class Element = Bounded, class Rule>
Tensor elementwise(Step step, Rule rule, const QuickRule& quick = nullptr) {
  if constexpr (std::is_same_v<Element, Bounded>) {
    const auto on_runs = [rule = std::move(rule)](const BoundedRun* runs, int64_t count,
                                                  const Planes<double>& out) {
      std::array<BoundedRun, kArity> in;
      std::copy_n(runs, kArity, in.begin());
      for (int64_t i = 0; i < count; ++i) {
        const Bounded result =
            std::apply([&](const auto&... each) { return rule(element_of(each, i)...); }, in);
        out.value[i] = result.value;
        out.error[i] = result.error;
        out.typical[i] = result.typical;
      }
    };
    return elementwise_in_runs(std::move(step), on_runs, quick);
  } else {
    step.compute = [rule = std::move(rule), is_exact = step.is_exact](Operands parts, const Box& box) {
      const Shape shape = shape_of(box);
      const ElementWriter out(shape, kStorageOf<decltype(std::apply(rule, std::array<Element, kArity>()))>,
                              is_exact);
      parallel_chunks(element_count(shape), kElementsPerTask / 8, [&](int64_t first, int64_t count) {
        std::array<std::vector<int64_t>, kArity> in;
        for (size_t k = 0; k < kArity; ++k) {
          in[k].resize(static_cast<size_t>(count));
          TensorReader(broadcast_to(parts[k].view, shape)).integers(first, count, in[k].data());
        }
        for (size_t i = 0; i < in[0].size(); ++i) {
          out.write(first + static_cast<int64_t>(i),
                    std::apply([&](const auto&... each) { return rule(each[i]...); }, in));
        }
      });
      return out.operand();
    };
    return tensor_from(std::move(step));
  }
}

}  // namespace conform::primitive
