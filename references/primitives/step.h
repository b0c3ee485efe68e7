// A tensor as the step that computes it. Building steps checks shapes, and computes nothing.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "references/primitives/operand.h"
#include "references/primitives/precision.h"
#include "references/primitives/sink.h"
#include "references/tensor/errors.h"

namespace conform {
template <class Number>
struct Planes;
}

namespace conform::primitive {

struct Range {
  int64_t begin = 0;
  int64_t end = 0;

  [[nodiscard]] int64_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

// A part of a tensor: a range of each axis.
using Box = std::vector<Range>;

Box box_of(const Shape& shape);
Shape shape_of(const Box& box);
// The part of an operand of this shape that broadcasts to the box.
Box box_under_broadcast(const Box& box, const Shape& shape);
TensorView part_of(const TensorView& view, const Box& box);

struct Step;
using Tensor = std::shared_ptr<const Step>;
using Operands = std::span<const Operand>;

// Gets a run of each operand, and writes as many elements. An exact step need not write their errors.
using RunRule =
    std::function<void(const Planes<const double>* operands, int64_t count, const Planes<double>& out)>;

// What a kernel may have done to a step's result by the time that arithmetic reads it.
enum class Rounding : uint8_t {
  none,
  precision,  // Rounded it to the precision of `narrowest`, within the accumulator's range.
  stored,     // Stored it in its dtype, where it may overflow.
};

inline constexpr size_t kMostAxes = 64;
inline constexpr int kLongestChain = 2000;

struct Step {
  // A step that takes what it can from its operands. Throws TooLarge.
  Step(std::vector<Tensor> operands, DType dtype, Shape shape);
  // One with no operands. `rules` must outlive it.
  Step(const PrecisionOf& rules, DType narrowest, DType dtype, Shape shape);

  [[nodiscard]] size_t rank() const { return shape.size(); }
  [[nodiscard]] int64_t count() const { return element_count(shape); }
  [[nodiscard]] Precision precision() const { return (*rules)(narrowest); }

  std::vector<Tensor> operands;
  DType dtype;
  Shape shape;
  // The part of each operand that a box needs. It may enlarge the box. If null, the step needs and gives all.
  std::function<std::vector<Box>(Box& box)> needs;
  // Gets those parts. Floats may come out in f64, and whole numbers in s64 or f64. The box is never empty.
  std::function<Operand(Operands parts, const Box& box)> compute;
  // The tests that suit it as an output, from its whole operands. May be null.
  std::function<WholeTensorTests(Operands operands)> tests;

  const PrecisionOf* rules;
  DType narrowest;  // Of the float inputs and casts that it depends on.
  Rounding rounding = Rounding::none;
  int depth = 0;
  int64_t products = 0;          // How many each element sums, in a matmul or a convolution.
  int64_t additions = 0;         // How many more a term may pass through, if its sum starts from that term.
  bool is_exact = true;          // Its error is zero.
  bool keeps_bits = false;       // It only moves the inputs' elements.
  bool keeps_order = false;      // Its elements are those of its one operand, in row-major order.
  bool is_view = false;          // Computing it costs nothing.
  bool is_cast = false;          // It has its own dtype as an output.
  bool is_matmul = false;        // It needs large blocks to be quick.
  bool sums_lines = false;       // It needs only the total error along its operand's last axis.
  bool is_product = false;       // Of elements, so a kernel may take the next factor first.
  bool is_not_negative = false;  // In any kernel, whatever its error.
  bool follows_rounding = false;
  bool is_eager = false;              // See Operator::is_eager.
  std::optional<size_t> joined_axis;  // If its operands lie side by side along one.
  double lowest = -INFINITY;          // No kernel's value is outside these two, as after a clip.
  double highest = INFINITY;
  std::optional<OutputDesc> memory;  // An input's layout, or the one that an output must have.
  Tensor term_sizes;                 // For a + b, |a| + |b|: a kernel may add the next term first.
  RunRule on_runs;  // If it is elementwise, in f64. Neighbouring such steps are computed together.
};

inline Tensor tensor_from(Step step) { return std::make_shared<const Step>(std::move(step)); }

// By this thread, so far.
int64_t steps_made();

// "f16 [2, 3]"
std::string describe(const Tensor& tensor);

// Throws InvalidProblem if they do not broadcast.
Shape common_shape(std::span<const Tensor> tensors);
// Of floats, the widest, or f32 for f16 with bf16. Any float wins over whole numbers.
DType common_dtype(std::span<const Tensor> tensors);

// A step whose element depends on the same element of each operand, after broadcasting.
Step broadcasting_step(std::vector<Tensor> operands, DType dtype);

}  // namespace conform::primitive
