// The common ways of sending an output to a sink.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "references/core/operator.h"

namespace conform {

// Sends the view's elements, in their logical order, as the bits of an output.
void stream_bits(const TensorView& view, size_t output, OutputSink& sink);

// Sends a dense block of `columns` columns as part of output 0, whose rows are `pitch` long.
void stream_matrix(int64_t first, int64_t columns, int64_t pitch, std::span<const double> values,
                   std::span<const double> bounds, OutputSink& sink);

// The same range of elements of each source, and of the output.
struct ElementBlock {
  std::span<const double* const> sources;
  std::span<double> values;
  std::span<double> bounds;
};

// Broadcasts the sources to `shape`, and sends what `formula` makes of them as output 0.
void stream_elementwise(const std::vector<TensorView>& sources, const Shape& shape, OutputSink& sink,
                        const std::function<void(const ElementBlock&)>& formula);

// The operand's error, or a zero that broadcasts to its shape.
TensorView error_or_zero(const Operand& operand);

// A bound as a sink takes it. `rounding` does not apply to a value that is not finite, but `carried`,
// the part that comes from inexact operands, may make it undefined.
inline double total_bound(double value, double rounding, double carried = 0) {
  if (!std::isfinite(value)) return std::isinf(carried) ? INFINITY : 0;
  const double bound = rounding + carried;
  return std::isnan(bound) ? INFINITY : bound;
}

// What an operand's error adds to its product with another operand. One with an infinite error may be
// infinite itself, so not even a zero bounds the product.
inline double times(double error, double magnitude) {
  if (error == 0 || std::isinf(error)) return error;
  return magnitude == 0 ? 0 : error * magnitude;
}

}  // namespace conform
