#pragma once

#include <algorithm>

#include "device_impls/audit/core/family.h"

namespace conform::audit::reshaping {

// reshape, permute, expand and repeat_interleave: each copies a view of x in row-major order.
struct Reshaping : Problem {
  Tensor x;
  Tensor view;
  std::vector<size_t> axes;  // Of x: all of them for permute, and the one for repeat_interleave.
};

struct Steps {
  void (*adjust)(Reshaping&) = kAsGiven;
  void (*write)(const Reshaping&, Bits&) = kStoreAll;
};

inline Shape read_reshape(Call& call, Reshaping& p) {
  Shape shape = call.integers("shape");
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) *unknown = 1;
  for (const int64_t extent : shape) call.reject_if(extent < 0, "a_negative_extent");
  if (unknown != shape.end()) {
    call.reject_if(product(shape) == 0, "an_ambiguous_extent");
    *unknown = p.x.count() / product(shape);
  }
  call.reject_if(product(shape) != p.x.count(), "another_count");
  return shape;
}

inline Shape read_permute(Call& call, Reshaping& p) {
  const Shape dims = call.integers("dims");
  call.reject_if(dims.size() != p.x.rank(), "another_rank");
  for (size_t i = 0; i < dims.size(); ++i) {
    const size_t axis = call.axis(dims[i], p.x.rank());
    call.reject_if(std::ranges::count(p.axes, axis) > 0, "a_repeated_axis");
    p.axes.push_back(axis);
    p.view.shape[i] = p.x.shape[axis];
    p.view.strides[i] = p.x.strides[axis];
  }
  return p.view.shape;
}

inline Shape read_expand(Call& call, Reshaping& p) {
  Shape shape = call.integers("shape");
  call.reject_if(shape.size() < p.x.rank(), "a_lower_rank");
  const Shape own = padded_to_rank(p.x.shape, shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == -1 && axis + p.x.rank() >= shape.size()) shape[axis] = own[axis];
    call.reject_if(shape[axis] < 0, "a_negative_extent");
    call.reject_if(own[axis] != 1 && own[axis] != shape[axis], "an_extent_other_than_1");
  }
  p.view = expanded(p.x, shape);
  return shape;
}

inline Shape read_repeat_interleave(Call& call, Reshaping& p) {
  const int64_t repeats = call.integer("repeats");
  call.reject_if(repeats < 0, "negative_repeats");
  const size_t axis = call.axis(call.integer("dim"), p.x.rank());
  p.axes = {axis};
  p.view = with_unit_axis(p.x, axis + 1);
  p.view.shape[axis + 1] = repeats;
  Shape shape = p.x.shape;
  shape[axis] = product(Shape{shape[axis], repeats});
  return shape;
}

inline Reshaping read(Call& call) {
  Reshaping p{{}, call.input(0)};
  p.view = p.x;
  auto* read_shape = read_repeat_interleave;
  if (call.op() == "reshape") read_shape = read_reshape;
  if (call.op() == "permute") read_shape = read_permute;
  if (call.op() == "expand") read_shape = read_expand;
  p.outputs = {describe(p.x.dtype, read_shape(call, p))};
  return p;
}

inline void compute(const Reshaping& p, const Steps& steps) {
  Bits bits = load_bits(p.view);
  steps.write(p, bits);
}

}  // namespace conform::audit::reshaping
