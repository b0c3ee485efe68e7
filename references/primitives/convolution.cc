#include "references/primitives/convolution.h"

#include <numeric>

#include "references/primitives/arithmetic.h"
#include "references/primitives/indexing.h"
#include "references/primitives/matmul.h"
#include "references/primitives/moves.h"
#include "references/primitives/reductions.h"
#include "references/primitives/rounding.h"

namespace conform::primitive {
namespace {

Shape per_spatial_axis(const Shape& given, const Tensor& x, std::string_view name, int64_t least) {
  constexpr int64_t kLargest = int64_t{1} << 30;
  require(x->rank() >= 3, "x {} is not (N, C, ...)", to_string(x->shape));
  const size_t axes = x->rank() - 2;
  require(given.size() == 1 || given.size() == axes, "{} {} does not fit {} spatial axes", name,
          to_string(given), axes);
  require(std::ranges::min(given) >= least, "{} {} is under {}", name, to_string(given), least);
  require<TooLarge>(std::ranges::max(given) <= kLargest, "{} {} is past the limit of {}", name,
                    to_string(given), kLargest);
  return given.size() == axes ? given : Shape(axes, given[0]);
}

Window resolved(const Window& window, const Tensor& x) {
  return {per_spatial_axis(window.stride, x, "stride", 1), per_spatial_axis(window.padding, x, "padding", 0),
          per_spatial_axis(window.dilation, x, "dilation", 1)};
}

Tensor zero_like(const Tensor& x) { return filled({}, 0, x->dtype, x); }

Shape spatial_extents(const Tensor& x) { return {x->shape.begin() + 2, x->shape.end()}; }

// (N, C, places..., window...). With `ceil_mode`, a last window may hang over the padding, where it meets
// `beyond`.
Tensor padded_windows(Tensor x, const Shape& size, const Window& window, const Tensor& padding,
                      bool ceil_mode = false, const Tensor& beyond = nullptr) {
  for (size_t i = 0; i < size.size(); ++i) {
    const int64_t extent = x->shape[i + 2];
    x = pad(x, i + 2, window.padding[i], window.padding[i], padding);
    const int64_t room = x->shape[i + 2] - checked_multiply(size[i] - 1, window.dilation[i]) - 1;
    const int64_t last = room > 0 ? round_up(room, window.stride[i]) : 0;
    if (ceil_mode && last > room && room > -window.stride[i] && last < extent + window.padding[i])
      x = pad(x, i + 2, 0, last - room, beyond);
  }
  for (size_t i = 0; i < size.size(); ++i)
    x = windows(x, i + 2, size[i], window.stride[i], window.dilation[i]);
  return x;
}

template <class Reduce>
Tensor over_windows(const Tensor& x, size_t spatial_axes, const Reduce& reduce) {
  Axes axes(spatial_axes);
  std::iota(axes.begin(), axes.end(), spatial_axes + 2);
  return reshape(reduce(x, axes),
                 Shape(x->shape.begin(), x->shape.end() - static_cast<int64_t>(spatial_axes)));
}

void check_operands(const Tensor& x, const Tensor& weight, int64_t groups) {
  require(x->rank() >= 3 && weight->rank() == x->rank(),
          "x {} and the weight {} must have one rank, of 3 or more", to_string(x->shape),
          to_string(weight->shape));
  require(groups >= 1 && x->shape[1] % groups == 0 && weight->shape[0] % groups == 0,
          "{} groups do not divide the channels of x {} and the weight {}", groups, to_string(x->shape),
          to_string(weight->shape));
}

void check_pool(const Shape& size, const Window& window) {
  for (size_t i = 0; i < size.size(); ++i)
    require(2 * window.padding[i] <= size[i], "the padding {} is over half of the window {}",
            window.padding[i], size[i]);
}

}  // namespace

Tensor pad(const Tensor& x, size_t axis, int64_t before, int64_t after, const Tensor& value) {
  const int64_t kept =
      checked_add(checked_add(x->shape[axis], std::min<int64_t>(before, 0)), std::min<int64_t>(after, 0));
  require(kept >= 0, "the widths {} and {} cut more than the axis has, which is {}", before, after,
          x->shape[axis]);
  Tensor middle = slice(x, axis, std::max<int64_t>(-before, 0), kept);
  if (before <= 0 && after <= 0) return middle;
  const auto side = [&](int64_t width) {
    Shape shape = x->shape;
    shape[axis] = std::max<int64_t>(width, 0);
    return broadcast(value, shape);
  };
  return concatenate({side(before), middle, side(after)}, static_cast<int64_t>(axis));
}

Tensor convolve(const Tensor& x, const Tensor& weight, const Window& window, int64_t groups) {
  check_operands(x, weight, groups);
  const int64_t channels = x->shape[1] / groups;
  require(weight->shape[1] == channels, "the weight {} does not take {} channels in each group",
          to_string(weight->shape), channels);
  const Shape size = spatial_extents(weight);
  // Rounded before its elements are repeated, which saves doing it for each window.
  const Tensor patches = padded_windows(rounded_factor(x), size, resolved(window, x), zero_like(x));
  Shape shape(patches->shape.begin(), patches->shape.end() - std::ssize(size));
  Shape grouped = patches->shape;
  grouped[1] = channels;
  grouped.insert(grouped.begin() + 1, groups);
  const int64_t places = element_count(std::span(shape).subspan(2));
  const int64_t depth = checked_multiply(channels, element_count(size));
  const Tensor rows =
      reshape(move_axis(reshape(patches, grouped), 2, std::ssize(shape)), {shape[0], groups, places, depth});
  shape[1] = weight->shape[0];
  return reshape(matmul(reshape(weight, {groups, shape[1] / groups, depth}), move_axis(rows, -1, -2)), shape);
}

// A convolution of the input, spread out by the stride, with the weight turned round.
Tensor convolve_transposed(const Tensor& x, const Tensor& weight, const Window& window,
                           const Shape& output_padding, int64_t groups) {
  check_operands(x, weight, groups);
  require(weight->shape[0] == x->shape[1], "the weight {} does not take {} channels",
          to_string(weight->shape), x->shape[1]);
  const auto [stride, padding, dilation] = resolved(window, x);
  const Shape extra = per_spatial_axis(output_padding, x, "output_padding", 0);
  Tensor spread = x;
  Tensor turned = weight;
  for (size_t i = 0; i < stride.size(); ++i) {
    require(extra[i] < std::max(stride[i], dilation[i]),
            "output_padding {} is not under the stride or the dilation", extra[i]);
    const size_t axis = i + 2;
    Shape shape = spread->shape;
    shape.insert(shape.begin() + static_cast<int64_t>(axis) + 1, 1);
    spread = pad(reshape(spread, shape), axis + 1, 0, stride[i] - 1, zero_like(x));
    shape.erase(shape.begin() + static_cast<int64_t>(axis) + 1);
    shape[axis] *= stride[i];
    const int64_t reach = checked_multiply(weight->shape[axis] - 1, dilation[i]);
    spread = pad(reshape(spread, shape), axis, reach, checked_add(reach, extra[i]), zero_like(x));
    spread = pad(spread, axis, -padding[i], 1 - stride[i] - padding[i], zero_like(x));
    turned = flip(turned, static_cast<int64_t>(axis));
  }
  const int64_t channels = x->shape[1] / groups;
  Shape shape = weight->shape;
  turned =
      move_axis(reshape(turned, {groups, channels, shape[1], element_count(spatial_extents(weight))}), 1, 2);
  shape[0] = checked_multiply(groups, shape[1]);
  shape[1] = channels;
  return convolve(spread, reshape(turned, shape), {{1}, {0}, dilation}, groups);
}

Tensor max_pool(const Tensor& x, const Shape& size, const Window& window, bool ceil_mode) {
  const Shape sizes = per_spatial_axis(size, x, "the window", 1);
  check_pool(sizes, resolved(window, x));
  const Tensor lowest = filled({}, is_float(x->dtype) ? -INFINITY : lowest_number(x->dtype), x->dtype, x);
  return over_windows(padded_windows(rounded(x), sizes, resolved(window, x), lowest, ceil_mode, lowest),
                      sizes.size(),
                      [](const Tensor& all, const Axes& axes) { return extreme(all, axes, true); });
}

Tensor average_pool(const Tensor& x, const Shape& size, const Window& window, bool ceil_mode,
                    bool counts_padding) {
  const Shape sizes = per_spatial_axis(size, x, "the window", 1);
  const Window full = resolved(window, x);
  check_pool(sizes, full);
  const Tensor all = padded_windows(rounded(x), sizes, full, zero_like(x), ceil_mode, zero_like(x));
  if (counts_padding && !ceil_mode) {
    return over_windows(all, sizes.size(), [&](const Tensor& each, const Axes& axes) {
      return mean(each, axes, static_cast<double>(element_count(sizes)));
    });
  }
  Shape image = x->shape;
  image[0] = image[1] = 1;
  const auto count = [&](const Shape& shape, bool counts) {
    return filled(shape, counts ? 1 : 0, DType::s32, x);
  };
  const Tensor counted =
      padded_windows(count(image, true), sizes, full, count({}, counts_padding), ceil_mode, count({}, false));
  return divide(over_windows(all, sizes.size(), sum), over_windows(counted, sizes.size(), sum));
}

}  // namespace conform::primitive
