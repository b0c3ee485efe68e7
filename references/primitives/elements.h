// Reading and writing a step's elements, as Bounded or as exact whole numbers.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "references/primitives/bounded.h"
#include "references/primitives/step.h"
#include "references/tensor/parallel.h"

namespace conform::primitive {

// Applies a change of shape to the values and to their errors alike.
Operand rearranged(const Operand& operand, const std::function<TensorView(const TensorView&)>& rearrange);

// The operand's error, or zeros of its shape.
TensorView error_or_zero(const Operand& operand);

// The same elements, dense, in another dtype. Floats are rounded and whole numbers wrap.
TensorView converted(const TensorView& view, DType dtype);

class ElementReader {
 public:
  explicit ElementReader(const Operand& operand);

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

  [[nodiscard]] const Operand& operand() const { return operand_; }

 private:
  Operand operand_;
  std::array<double*, 3> planes_{};
  int64_t* whole_numbers_ = nullptr;
};

template <class Element>
inline constexpr DType kStorageOf = std::is_same_v<Element, Bounded> ? DType::f64 : DType::s64;

// Finishes a broadcasting_step of kArity operands with `rule`, which maps their elements to the step's.
template <size_t kArity, class Element = Bounded, class Rule>
Tensor elementwise(Step step, Rule rule) {
  step.compute = [rule = std::move(rule), is_exact = step.is_exact](Operands parts, const Box& box) {
    constexpr int64_t kCached = 512;
    const Shape shape = shape_of(box);
    std::vector<ElementReader> readers;
    readers.reserve(kArity);
    for (const Operand& part : parts)
      readers.emplace_back(
          rearranged(part, [&](const TensorView& view) { return broadcast_to(view, shape); }));
    using Result = decltype(std::apply(rule, std::array<Element, kArity>()));
    const ElementWriter out(shape, kStorageOf<Result>, is_exact);
    parallel_chunks(element_count(shape), kElementsPerTask, [&](int64_t begin, int64_t length) {
      std::array<std::vector<Element>, kArity> in;
      for (int64_t first = begin; first < begin + length; first += kCached) {
        const auto count = static_cast<size_t>(std::min(kCached, begin + length - first));
        for (size_t k = 0; k < kArity; ++k) {
          if (first > begin && parts[k].view.desc.count() == 1) continue;
          in[k].resize(count);
          readers[k].read(first, std::span(in[k]));
        }
        for (size_t i = 0; i < count; ++i) {
          out.write(first + static_cast<int64_t>(i),
                    std::apply([&](const auto&... each) { return rule(each[i]...); }, in));
        }
      }
    });
    return out.operand();
  };
  return tensor_from(std::move(step));
}

}  // namespace conform::primitive
