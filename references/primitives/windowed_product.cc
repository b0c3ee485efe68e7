#include "references/primitives/windowed_product.h"

#include <numeric>

#include "references/primitives/arithmetic.h"
#include "references/primitives/box_product.h"
#include "references/primitives/elements.h"
#include "references/primitives/line_patterns.h"
#include "references/primitives/matmul.h"
#include "references/primitives/offset_matrix.h"
#include "references/primitives/reductions.h"
#include "references/primitives/rounding.h"

namespace conform::primitive {
namespace {

constexpr int64_t kWindowElementsAtOnce = 1 << 16;

// Along one axis, the outputs that meet the same taps. Output i and tap j meet the input at starts[i] +
// reaches[j]. A transposed convolution has one of these for each remainder of its stride.
struct Phase {
  Shape outputs;  // Counted within the box.
  Shape starts;
  Shape padded;  // 1 where the output meets the padding.
  Shape taps;
  Shape reaches;
};

struct AxisGeometry {
  [[nodiscard]] std::vector<Phase> phases(Range outputs) const {
    const int64_t period = is_transposed ? stride : 1;
    std::vector<Phase> found;
    for (int64_t first = outputs.begin; first < std::min(outputs.end, outputs.begin + period); ++first) {
      Phase& phase = found.emplace_back();
      for (int64_t at = first; at < outputs.end; at += period) {
        phase.outputs.push_back(at - outputs.begin);
        phase.starts.push_back(is_transposed ? (at + padding) / stride : at * stride - padding);
      }
      for (int64_t tap = 0; tap < taps; ++tap) {
        const int64_t reach = is_transposed ? (first + padding) % stride - tap * dilation : tap * dilation;
        if (reach % period != 0) continue;
        phase.taps.push_back(tap);
        phase.reaches.push_back(reach / period);
      }
    }
    return found;
  }

  // The inputs that those outputs meet, and perhaps one more. It reaches into the padding.
  [[nodiscard]] Range met_by(Range outputs) const {
    const int64_t span = (taps - 1) * dilation;
    if (!is_transposed)
      return {outputs.begin * stride - padding, (outputs.end - 1) * stride - padding + span + 1};
    return {(outputs.begin + padding) / stride - ceil_div(span, stride),
            (outputs.end - 1 + padding) / stride + 1};
  }

  [[nodiscard]] Range within(Range range) const {
    return {std::clamp<int64_t>(range.begin, 0, extent), std::clamp<int64_t>(range.end, 0, extent)};
  }

  int64_t extent;
  int64_t taps;
  int64_t stride;
  int64_t padding;
  int64_t dilation;
  bool is_transposed;
};

// Each of `offsets` with each of `indices` along a further axis.
Shape crossed(const Shape& offsets, const Shape& indices, int64_t stride) {
  Shape all;
  all.reserve(offsets.size() * indices.size());
  for (const int64_t offset : offsets) {
    for (const int64_t index : indices) all.push_back(offset + index * stride);
  }
  return all;
}

Shape first_indices(int64_t count) {
  Shape indices(static_cast<size_t>(count));
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// One box of the result, with all its channels.
class WindowedBox {
 public:
  WindowedBox(Operands parts, const Box& box, const std::vector<AxisGeometry>& axes, int64_t groups,
              std::optional<Precision> precision, bool sums_in_f32)
      : shape_(shape_of(box)),
        groups_(groups),
        precision_(precision),
        sums_in_f32_(sums_in_f32),
        out_(shape_, storage(), !precision) {
    Shape padded = parts[0].view.desc.shape;
    Box inside = box_of(padded);
    for (size_t i = 0; i < axes.size(); ++i) {
      const Range met = axes[i].met_by(box[i + 2]);
      const Range held = axes[i].within(met);
      padded[i + 2] = met.size();
      inside[i + 2] = {held.begin - met.begin, held.end - met.begin};
      for (Phase& phase : phases_.emplace_back(axes[i].phases(box[i + 2]))) {
        for (int64_t& start : phase.starts) {
          const auto is_padding = [&](int64_t reach) {
            return start + reach < 0 || start + reach >= axes[i].extent;
          };
          phase.padded.push_back(std::ranges::any_of(phase.reaches, is_padding) ? 1 : 0);
          start -= met.begin;
        }
      }
    }
    const auto widened = [&](const TensorView& plane) { return converted(plane, held_as(plane.desc.dtype)); };
    x_ = rearranged(parts[0], [&](const TensorView& plane) {
      const NewTensor zeros(make_desc(held_as(plane.desc.dtype), padded));
      if (plane.desc.count() > 0) copy_elements(widened(plane), part_of(zeros.view, inside));
      return zeros.view;
    });
    weight_ = rearranged(parts[1], [&](const TensorView& plane) { return contiguous(widened(plane)); });
  }

  [[nodiscard]] Operand compute() const {
    Shape counts = {groups_};
    for (const std::vector<Phase>& phases : phases_) counts.push_back(std::ssize(phases));
    parallel_chunks(element_count(counts), 1,
                    [&](int64_t index, int64_t /*count*/) { compute_phase(coordinates_of(index, counts)); });
    return out_.operand();
  }

 private:
  [[nodiscard]] DType storage() const { return precision_ ? DType::f64 : DType::s64; }
  // Not every 8-bit float has a zero to pad with.
  [[nodiscard]] DType held_as(DType dtype) const {
    return !is_float(dtype) ? storage() : size_of(dtype) == 1 ? DType::f32 : dtype;
  }

  // `choice` has a group, and then a phase for each axis.
  void compute_phase(const Shape& choice) const {
    const Shape& x_strides = x_.view.desc.strides;
    const Shape& weight_strides = weight_.view.desc.strides;
    const Shape out_strides = contiguous_strides(shape_);
    const Shape channels = first_indices(weight_.view.desc.shape[1]);
    const int64_t filters = shape_[1] / groups_;
    Shape terms = crossed({choice[0] * std::ssize(channels) * x_strides[1]}, channels, x_strides[1]);
    Shape taps = crossed({choice[0] * filters * weight_strides[0]}, channels, weight_strides[1]);
    Shape windows = crossed({0}, first_indices(shape_[0]), x_strides[0]);
    Shape places = crossed({0}, first_indices(shape_[0]), out_strides[0]);
    Shape padded(windows.size());
    for (size_t i = 0; i < phases_.size(); ++i) {
      const Phase& phase = phases_[i][static_cast<size_t>(choice[i + 1])];
      terms = crossed(terms, phase.reaches, x_strides[i + 2]);
      taps = crossed(taps, phase.taps, weight_strides[i + 2]);
      windows = crossed(windows, phase.starts, x_strides[i + 2]);
      places = crossed(places, phase.outputs, out_strides[i + 2]);
      padded = crossed(padded, phase.padded, 1);
    }
    const Operand weights =
        gathered_matrix(weight_, crossed({0}, first_indices(filters), weight_strides[0]), taps);
    const LineProducts products(weights, precision_, sums_in_f32_);
    const Shape planes =
        crossed({choice[0] * filters * out_strides[1]}, first_indices(filters), out_strides[1]);
    // Windows with zeros in them go apart, since in f32 a tile that has one needs a second product.
    std::array<std::array<Shape, 2>, 2> kinds;
    for (size_t i = 0; i < windows.size(); ++i) {
      auto& [own_windows, own_places] = kinds[sums_in_f32_ && padded[i] > 0 ? 1 : 0];
      own_windows.push_back(windows[i]);
      own_places.push_back(places[i]);
    }
    const int64_t at_once =
        std::clamp<int64_t>(round_up(kWindowElementsAtOnce / (std::ssize(terms) + 1), 64), 64, 1024);
    for (const std::array<Shape, 2>& kind : kinds) {
      parallel_chunks(std::ssize(kind[0]), at_once, [&](int64_t first, int64_t count) {
        const auto some = [&](const Shape& all) {
          return std::span(all.data() + first, static_cast<size_t>(count));
        };
        const Operand lines = rearranged(gathered_matrix(x_, terms, some(kind[0])), with_last_axes_swapped);
        scatter_matrix(products.with(lines), planes, some(kind[1]), out_.operand());
      });
    }
  }

  Shape shape_;
  int64_t groups_;
  std::optional<Precision> precision_;  // Nothing for exact whole numbers.
  bool sums_in_f32_;
  ElementWriter out_;
  std::vector<std::vector<Phase>> phases_;  // By axis.
  Operand x_;                               // With its padding.
  Operand weight_;
};

}  // namespace

Tensor windowed_product(const Tensor& x, const Tensor& weight, const Window& window, int64_t groups,
                        bool is_transposed, const Shape& shape) {
  std::vector<AxisGeometry> axes;
  for (size_t i = 0; i + 2 < x->rank(); ++i) {
    axes.push_back({x->shape[i + 2], weight->shape[i + 2], window.stride[i], window.padding[i],
                    window.dilation[i], is_transposed});
  }
  Step step({rounded_factor(x), rounded_factor(weight)}, arithmetic_dtype(std::array{x, weight}), shape);
  mark_computed(step);
  step.is_product = true;
  step.is_not_negative = x->is_not_negative && weight->is_not_negative;
  step.additions = step.products = element_count(std::span(weight->shape).subspan(1));
  step.needs = [axes, filters = shape[1], channels = x->shape[1], taps = box_of(weight->shape)](Box& box) {
    box[1] = {0, filters};
    Box part = {box[0], {0, channels}};
    for (size_t i = 0; i < axes.size(); ++i) part.push_back(axes[i].within(axes[i].met_by(box[i + 2])));
    return std::vector<Box>{part, taps};
  };
  const auto precision = step.is_exact ? std::nullopt : std::optional(summing_precision(step));
  step.compute = [axes, groups, precision, in_f32 = may_sum_in_f32(step)](Operands parts, const Box& box) {
    return WindowedBox(parts, box, axes, groups, precision, in_f32).compute();
  };
  return tensor_from(std::move(step));
}

}  // namespace conform::primitive
