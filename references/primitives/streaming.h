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

// In doubles, on any processor.
inline constexpr int64_t kLongestVector = 32;

// The same range of elements of each source, and of the output.
struct ElementBlock {
  [[nodiscard]] double at(size_t source, size_t i) const {
    return sources[source][steps[source] == 0 ? 0 : i];
  }

  std::span<const double* const> sources;
  std::span<const int64_t> steps;  // 1, or 0 for a source that has only a vector of its equal elements.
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
