#include "references/primitives/convolution.h"

#include <numeric>

#include "references/primitives/arithmetic.h"
#include "references/primitives/indexing.h"
#include "references/primitives/moves.h"
#include "references/primitives/reductions.h"
#include "references/primitives/rounding.h"
#include "references/primitives/windowed_product.h"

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
                      bool ceil_mode, const Tensor& beyond) {
  // All the padding comes first, so that a corner which is beyond on any axis is `beyond`.
  for (size_t i = 0; i < size.size(); ++i) x = pad(x, i + 2, window.padding[i], window.padding[i], padding);
  for (size_t i = 0; i < size.size(); ++i) {
    const int64_t room = x->shape[i + 2] - checked_multiply(size[i] - 1, window.dilation[i]) - 1;
    const int64_t last = room > 0 ? round_up(room, window.stride[i]) : 0;
    if (ceil_mode && last > room && room > -window.stride[i] && last < x->shape[i + 2] - window.padding[i])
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

int64_t span_of(int64_t taps, int64_t dilation) {
  require(taps >= 1, "the weight has an empty window");
  return checked_add(checked_multiply(taps - 1, dilation), 1);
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
  const Window full = resolved(window, x);
  Shape shape = {x->shape[0], weight->shape[0]};
  for (size_t i = 0; i < full.stride.size(); ++i) {
    const int64_t padded = checked_add(x->shape[i + 2], 2 * full.padding[i]);
    const int64_t span = span_of(weight->shape[i + 2], full.dilation[i]);
    require(span <= padded, "a window that spans {} does not fit in an axis of size {}", span, padded);
    shape.push_back((padded - span) / full.stride[i] + 1);
  }
  return windowed_product(x, weight, full, groups, false, shape);
}

Tensor convolve_transposed(const Tensor& x, const Tensor& weight, const Window& window,
                           const Shape& output_padding, int64_t groups) {
  check_operands(x, weight, groups);
  require(weight->shape[0] == x->shape[1], "the weight {} does not take {} channels",
          to_string(weight->shape), x->shape[1]);
  const Window full = resolved(window, x);
  const Shape extra = per_spatial_axis(output_padding, x, "output_padding", 0);
  Shape shape = {x->shape[0], checked_multiply(groups, weight->shape[1])};
  for (size_t i = 0; i < extra.size(); ++i) {
    require(extra[i] < std::max(full.stride[i], full.dilation[i]),
            "output_padding {} is not under the stride or the dilation", extra[i]);
    const int64_t reach = checked_add(checked_multiply(x->shape[i + 2] - 1, full.stride[i]),
                                      span_of(weight->shape[i + 2], full.dilation[i]));
    shape.push_back(checked_add(reach, extra[i] - 2 * full.padding[i]));
    require(shape.back() >= 0, "the padding {} cuts more than an axis of size {}", full.padding[i], reach);
  }
  Shape taps = weight->shape;
  taps[0] = shape[1];
  taps[1] = x->shape[1] / groups;
  const Tensor grouped =
      reshape(weight, {groups, taps[1], weight->shape[1], element_count(spatial_extents(weight))});
  return windowed_product(x, reshape(move_axis(grouped, 1, 2), taps), full, groups, true, shape);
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
