#pragma once

#include "device_impls/audit/core/family.h"
#include "device_impls/audit/core/summation.h"

namespace conform::audit::weight_norm {

struct WeightNorm : Problem {
  Tensor v;
  Tensor g;  // In a shape that broadcasts to the result's.
  bool g_was_flat = false;
  bool broadcasts = false;
  bool over_all = false;
  int64_t dim = 0;  // As it was given.
  size_t axis = 0;

  [[nodiscard]] Lines slices() const {
    return over_all ? Lines{1, 1, v.count()} : lines_along(v.shape, axis);
  }
  [[nodiscard]] int64_t length() const { return slices().outer * slices().inner; }
  [[nodiscard]] Shape norm_shape() const {
    Shape shape(v.rank(), 1);
    if (!over_all) shape[axis] = v.shape[axis];
    return shape;
  }
};

// A power of two is taken out first, so that the squares stay in f32's range.
template <Dot kDot>
double scaled_norm(const WeightNorm& /*p*/, Span slice) {
  float largest = 0;
  for (const float x : slice) largest = std::max(largest, std::abs(x));
  const int exponent = largest > 0 && std::isfinite(largest) ? std::ilogb(largest) : 0;
  const double factor = std::ldexp(1.0, -exponent);
  Floats scaled(slice.size());
  std::ranges::transform(slice, scaled.begin(), [&](float x) { return static_cast<float>(x * factor); });
  return std::sqrt(kDot(scaled, scaled)) / factor;
}

inline float normalise(DType /*dtype*/, float v, float g, double norm) {
  return static_cast<float>(v / norm) * g;
}

struct Steps {
  void (*adjust)(WeightNorm&) = kAsGiven;
  double (*norm)(const WeightNorm&, Span slice) = scaled_norm<dot_in_lanes>;
  float (*apply)(DType, float v, float g, double norm) = normalise;
  uint32_t (*round)(DType, float) = encode;
  void (*write)(const WeightNorm&, Bits&) = kStoreAll;
};

inline void read_gain_per_slice(Call& call, WeightNorm& p) {
  const Shape shape = p.norm_shape();
  p.g_was_flat = p.g.shape != shape && p.g.rank() == 1;
  call.reject_if(p.over_all && p.g.count() != 1, "many_gains_for_all");
  call.reject_if(!p.over_all && p.g.count() != product(shape),
                 p.g.count() > product(shape) ? "too_many_gains" : "too_few_gains");
  call.reject_if(!p.over_all && p.g.shape != shape && !p.g_was_flat, "misshapen_gains");
  if (p.g.shape == shape) return;
  p.g.strides.assign(shape.size(), p.g_was_flat ? p.g.strides[0] : 0);
  p.g.shape = shape;
}

inline WeightNorm read(Call& call) {
  WeightNorm p{{}, call.input(0), call.input(1)};
  p.over_all = call.attr("dim").kind == CONFORM_ATTR_STRING;
  p.dim = p.over_all ? 0 : call.integer("dim");
  if (!p.over_all) p.axis = call.axis(p.dim, p.v.rank());
  p.broadcasts = call.word("g_rule") == "broadcast";
  if (!p.broadcasts) read_gain_per_slice(call, p);
  const std::optional<Shape> shape = common_shape(p.v.shape, p.g.shape);
  call.reject_if(!shape, "gains_that_do_not_broadcast");
  p.outputs = {describe(p.v.dtype, shape.value_or(p.v.shape))};
  return p;
}

inline void compute(const WeightNorm& p, const Steps& steps) {
  const auto [outer, extent, inner] = p.slices();
  Floats w = load_floats(p.v);
  std::vector<double> norms;
  for (int64_t index = 0; index < extent; ++index) {
    Floats slice;
    for (int64_t o = 0; o < outer; ++o) {
      for (const float x : row_of(w, o * extent + index, inner)) slice.push_back(x);
    }
    norms.push_back(steps.norm(p, slice));
  }
  const Shape& shape = p.output().shape;
  if (shape != p.v.shape) w = load_floats(expanded(p.v, shape));
  const Floats g = load_floats(expanded(p.g, shape));
  const Offsets slice_of = offsets_of(expanded(describe(DType::f32, p.norm_shape()), shape));
  for (size_t i = 0; i < w.size(); ++i) w[i] = steps.apply(p.dtype(), w[i], g[i], norms[slice_of[i]]);
  Bits bits = encode_all(p.dtype(), w, steps.round);
  steps.write(p, bits);
}

}  // namespace conform::audit::weight_norm
