#include "references/primitives/streaming.h"

#include <algorithm>

#include "references/tensor/parallel.h"

namespace conform {
namespace {

constexpr int64_t kCachedElements = 2048;

// A source broadcast to the output's shape. What repeats is not read again.
class BroadcastSource {
 public:
  // One thread's last block.
  struct Held {
    std::vector<double> values;
    int64_t run = -1;  // The run of equal elements that it lay within, if any.
  };

  BroadcastSource(const TensorView& source, const Shape& shape) : reader_(broadcast_to(source, shape)) {
    const TensorDesc& desc = reader_.desc();
    period_ = desc.count();
    if (is_tiled(desc.layout) || period_ <= kCachedElements) return;
    const auto repeats = [&](size_t axis) { return desc.strides[axis] == 0 || shape[axis] == 1; };
    for (size_t axis = 0; axis < shape.size() && repeats(axis); ++axis) period_ /= shape[axis];
    const int64_t length = std::min(period_ + kCachedElements, desc.count());
    if (period_ <= 4 * kCachedElements) reader_.block(0, 1, length, length, pattern_);
  }

  // Precondition: count <= kCachedElements.
  const double* read(int64_t first, int64_t count, Held& held) const {
    if (!pattern_.empty()) return pattern_.data() + first % period_;
    const int64_t run = first / reader_.repeats();
    const bool is_within_run = reader_.is_constant(first, count);
    const int64_t wanted = is_within_run ? std::min(count, kLongestVector) : count;
    if (!is_within_run || held.run != run || std::ssize(held.values) < wanted)
      reader_.block(first, 1, wanted, wanted, held.values);
    if (!is_within_run) reader_.read_ahead_of(first, count);
    held.run = is_within_run ? run : -1;
    return held.values.data();
  }

 private:
  TensorReader reader_;
  int64_t period_ = 0;
  std::vector<double> pattern_;  // A short period and a block more, or else empty.
};

}  // namespace

void stream_bits(const TensorView& view, size_t output, OutputSink& sink) {
  if (sink.keep(output, view)) return;
  const TensorReader reader(view);
  parallel_chunks(view.desc.count(), kElementsPerTask, [&](int64_t first, int64_t count) {
    std::vector<std::byte> buffer;
    sink.bits(output, first, count, reader.bits(first, count, buffer));
  });
}

void stream_elementwise(const std::vector<TensorView>& sources, const Shape& shape, OutputSink& sink,
                        const std::function<void(const ElementBlock&)>& formula) {
  std::vector<BroadcastSource> readers;
  readers.reserve(sources.size());
  for (const TensorView& source : sources) readers.emplace_back(source, shape);
  parallel_chunks(element_count(shape), kElementsPerTask, [&](int64_t begin, int64_t length) {
    std::vector<BroadcastSource::Held> held(readers.size());
    std::vector<const double*> blocks(readers.size());
    std::vector<int64_t> steps(readers.size());
    std::vector<double> values;
    std::vector<double> bounds;
    for (int64_t first = begin; first < begin + length; first += kCachedElements) {
      const int64_t count = std::min(kCachedElements, begin + length - first);
      for (size_t i = 0; i < readers.size(); ++i) {
        blocks[i] = readers[i].read(first, count, held[i]);
        steps[i] = held[i].run < 0 ? 1 : 0;
      }
      values.resize(static_cast<size_t>(count));
      bounds.resize(static_cast<size_t>(count));
      formula({blocks, steps, values, bounds});
      sink.values(0, first, values, bounds);
    }
  });
}

}  // namespace conform
