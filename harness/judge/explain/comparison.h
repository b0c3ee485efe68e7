// A backend's outputs beside the reference's, element by element.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/judge/explain/explain.h"
#include "harness/system/stopwatch.h"

namespace conform {

struct OutOfTime {};
// Ends an evaluation early, at an element that it does not pass.
struct Misfit {};

class Deadline {
 public:
  explicit Deadline(double seconds) : seconds_(seconds) {}

  // Throws OutOfTime or Interrupted.
  void check() const;
  [[nodiscard]] double share_used() const { return stopwatch_.elapsed() / seconds_; }

 private:
  Stopwatch stopwatch_;
  double seconds_;
};

// What some reference makes of one element.
struct Judged {
  double expected = 0;
  float allowed = 0;  // The largest passing distance from that. Infinite where anything passes.
  bool passes = true;
};

struct ComparedOutput {
  std::string name;
  DType dtype;
  Shape shape;
  std::vector<std::string_view> axis_names;  // One per axis, and empty where the operator has none.
  TensorView bits;                           // The backend's, contiguous.
  std::vector<double> got;
  std::vector<Judged> right;
  std::vector<uint32_t> wrong;  // The positions that fail, in rising order.
  bool is_moved = false;        // It is held to the same bits.

  // Whether `value` would pass at this position.
  [[nodiscard]] bool suits(double value, size_t position) const;
  [[nodiscard]] uint64_t bits_at(size_t position) const;
  // The distance between neighbouring values of the dtype.
  [[nodiscard]] double step_at(double value) const;
};

using Comparison = std::vector<ComparedOutput>;

// Then only a test on a whole tensor can have failed.
bool is_each_element_right(const Comparison& comparison);
std::vector<TensorView> bits_of(const Comparison& comparison);

// Throws OutOfTime or Interrupted.
Comparison compare_outputs(const Failure& failure, const Deadline& deadline);

// Judges the outputs by another graph, inputs or precision. `receive` runs on several threads.
using JudgedReceiver = std::function<void(size_t output, size_t first, std::span<const Judged> block)>;
void judge_by(const Graph& graph, std::span<const Operand> inputs, const OperatorPrecision& precision,
              const Problem& problem, const Comparison& comparison, const JudgedReceiver& receive);

// Zero, NaN and the infinities come of too many faults to say which.
inline bool is_telling(double value) { return std::isfinite(value) && value != 0; }
bool has_telling_errors(const Comparison& comparison);

}  // namespace conform
