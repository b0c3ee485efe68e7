// Where a reference sends its results, block by block.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace conform {

struct TensorView;

// As a bound: the element was only moved, so even the sign of a zero counts.
inline constexpr double kKeepsBits = -0.0;

// The whole-tensor tests that are sound for an output.
struct WholeTensorTests {
  bool rms = false;
  // For the bias test: element i is in group i / group_length % groups, and the rounding errors of
  // different groups are independent. 0 groups turns the test off.
  int64_t groups = 0;
  int64_t group_length = 1;
  double drift = 0;  // The share of a value by which correct sums may lean toward zero.
};

// Ranges of an output that are `length` long and `pitch` apart, as in a tile of a matrix.
struct OutputRows {
  int64_t first;
  int64_t length;
  int64_t pitch;
};

// A block is a range of an output's elements in logical row-major order. Each element arrives once.
// Blocks arrive in any order, from several threads at once. A sink must not share out work: its
// thread could then take up another block, whose buffers are the caller's.
class OutputSink {
 public:
  virtual ~OutputSink() = default;

  // Elements that must match bit for bit, in the output's dtype.
  virtual void bits(size_t output, int64_t first, int64_t count, const std::byte* elements) = 0;

  // Exact values, and the error that a correct kernel may make before it rounds to the output's dtype.
  // An infinite bound says that correct kernels disagree, so that anything passes. Bounds are never NaN.
  virtual void values(size_t output, int64_t first, std::span<const double> values,
                      std::span<const double> bounds) = 0;

  // Several blocks of values at once. Precondition: the length is not 0.
  virtual void rows(size_t output, const OutputRows& where, std::span<const double> all_values,
                    std::span<const double> bounds) {
    const auto length = static_cast<size_t>(where.length);
    int64_t first = where.first;
    for (size_t done = 0; done < bounds.size(); done += length, first += where.pitch)
      values(output, first, all_values.subspan(done, length), bounds.subspan(done, length));
  }

  // Follows a block of values, for a sink that feeds further arithmetic: the usual size of each error.
  virtual void typical_errors(size_t /*output*/, int64_t /*first*/, std::span<const double> /*typical*/) {}

  // Offers all of an output's bits at once, in place of its blocks. False if the sink wants blocks.
  virtual bool keep(size_t /*output*/, const TensorView& /*elements*/) { return false; }

  // Comes before the output's first block, if at all.
  virtual void allow(size_t /*output*/, const WholeTensorTests& /*tests*/) {}
};

}  // namespace conform
