// The common ways of sending an output to a sink.
#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "references/primitives/sink.h"
#include "references/tensor/tensor.h"

namespace conform {

// Sends the view's elements, in their logical order, as the bits of an output.
void stream_bits(const TensorView& view, size_t output, OutputSink& sink);

// The same range of elements of each source, and of the output.
struct ElementBlock {
  std::span<const double* const> sources;
  std::span<double> values;
  std::span<double> bounds;
};

// Broadcasts the sources to `shape`, and sends what `formula` makes of them as output 0.
void stream_elementwise(const std::vector<TensorView>& sources, const Shape& shape, OutputSink& sink,
                        const std::function<void(const ElementBlock&)>& formula);

// A bound as a sink takes it: none applies to a value that is not finite.
inline double total_bound(double value, double bound) {
  if (!std::isfinite(value)) return 0;
  return std::isnan(bound) ? INFINITY : bound;
}

}  // namespace conform
