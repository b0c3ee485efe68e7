#include "references/primitives/moves.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "references/primitives/elements.h"
#include "references/primitives/rounding.h"

namespace conform::primitive {
namespace {

// A move of one operand that `rearrange` does to each of its planes, given the shape of the result.
template <class Needs, class Rearrange>
Step view_step(const Tensor& x, Shape shape, Needs needs, Rearrange rearrange) {
  Step step = moving_step({x}, 1, std::move(shape));
  step.is_view = true;
  step.needs = [needs = std::move(needs)](Box& box) { return std::vector<Box>{needs(box)}; };
  step.compute = [rearrange = std::move(rearrange)](Operands parts, const Box& box) {
    return rearranged(parts[0], [&](const TensorView& view) { return rearrange(view, shape_of(box)); });
  };
  return step;
}

TensorView restrided(const TensorView& view, const Shape& shape, const std::function<void(Shape&)>& change) {
  TensorView result = is_tiled(view.desc.layout) ? contiguous(view) : view;
  Shape strides = result.desc.strides;
  change(strides);
  result.desc = make_strided_desc(view.desc.dtype, shape, std::move(strides));
  return result;
}

// Axes of two shapes that hold the same elements. Those of extent 1 are in no group.
struct AxisGroup {
  std::vector<size_t> from;
  std::vector<size_t> to;
};

// Precondition: the shapes have as many elements, and not none.
std::vector<AxisGroup> axis_groups(const Shape& from, const Shape& to) {
  std::vector<AxisGroup> groups;
  int64_t from_count = 1;
  int64_t to_count = 1;
  for (size_t i = 0, j = 0;;) {
    const bool takes_from = from_count <= to_count;
    const Shape& shape = takes_from ? from : to;
    size_t& axis = takes_from ? i : j;
    while (axis < shape.size() && shape[axis] == 1) ++axis;
    if (axis == shape.size()) return groups;
    if (from_count == to_count) groups.emplace_back();
    (takes_from ? groups.back().from : groups.back().to).push_back(axis);
    (takes_from ? from_count : to_count) *= shape[axis++];
  }
}

// Copies only if a group's axes are not evenly spaced.
TensorView reshaped_view(const TensorView& view, const Shape& shape) {
  const TensorDesc& desc = view.desc;
  if (is_tiled(desc.layout)) return reshaped(view, shape);
  Shape strides = contiguous_strides(shape);
  for (const auto& [from, to] : axis_groups(desc.shape, shape)) {
    for (size_t k = 1; k < from.size(); ++k) {
      if (desc.strides[from[k - 1]] != desc.strides[from[k]] * desc.shape[from[k]])
        return reshaped(view, shape);
    }
    strides[to.back()] = desc.strides[from.back()];
    for (size_t k = to.size() - 1; k-- > 0;) strides[to[k]] = strides[to[k + 1]] * shape[to[k + 1]];
  }
  return {make_strided_desc(desc.dtype, shape, std::move(strides)), view.data, view.owner};
}

// Within a group, only the first axis on each side is cut.
Box box_before_reshape(Box& box, const Shape& from, const Shape& to) {
  Box part = box_of(from);
  for (const AxisGroup& group : axis_groups(from, to)) {
    int64_t from_inner = 1;
    int64_t to_inner = 1;
    for (const size_t axis : std::span(group.from).subspan(1)) from_inner *= from[axis];
    for (const size_t axis : std::span(group.to).subspan(1)) {
      to_inner *= to[axis];
      box[axis] = {0, to[axis]};
    }
    const int64_t unit = std::lcm(from_inner, to_inner);
    Range& range = box[group.to.front()];
    const Range flat{range.begin * to_inner / unit * unit, round_up(range.end * to_inner, unit)};
    range = {flat.begin / to_inner, flat.end / to_inner};
    part[group.from.front()] = {flat.begin / from_inner, flat.end / from_inner};
  }
  return part;
}

Shape with_unknown_extent(const Shape& from, const Shape& asked) {
  const auto check = [&](bool fits) {
    if (!fits)
      throw InvalidProblem(fmt::format("{} cannot be reshaped to {}", to_string(from), to_string(asked)));
  };
  Shape shape = asked;
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) *unknown = 1;
  int64_t known = 1;
  for (const int64_t extent : shape) check(extent >= 0 && !__builtin_mul_overflow(known, extent, &known));
  if (unknown != shape.end()) {
    check(known > 0);
    *unknown = element_count(from) / known;
  }
  check(element_count(shape) == element_count(from));
  return shape;
}

// Whether its elements are known to lie in row-major order, in memory that exists already.
bool is_dense(const Step& x) {
  if (x.keeps_order) return is_dense(*x.operands.front());
  return x.operands.empty() && x.memory && ElementMap(x.memory->desc).is_contiguous();
}

bool joins_axes(const Shape& from, const Shape& to) {
  return element_count(from) > 0 && std::ranges::any_of(axis_groups(from, to), [](const AxisGroup& group) {
           return group.from.size() > 1;
         });
}

TensorView chosen(const TensorView& condition, const TensorView& a, const TensorView& b, const Shape& shape) {
  const int64_t count = element_count(shape);
  const int64_t size = size_of(a.desc.dtype);
  const TensorView takes_a = contiguous(broadcast_to(condition, shape));
  const TensorView dense = contiguous(broadcast_to(a, shape));
  const NewTensor result(make_desc(a.desc.dtype, shape));
  TensorReader(broadcast_to(b, shape)).copy_bits(0, count, result.data);
  for (int64_t i = 0; i < count; ++i) {
    if (takes_a.data[i] != std::byte{0})
      std::memcpy(result.data + i * size, dense.data + i * size, static_cast<size_t>(size));
  }
  return result.view;
}

}  // namespace

Step moving_step(std::vector<Tensor> operands, size_t sources, Shape shape) {
  const std::span<Tensor> moved = std::span(operands).first(sources);
  const DType dtype = common_dtype(moved);
  const bool is_mixed = std::ranges::any_of(
      moved, [&](const Tensor& x) { return x->rounding == Rounding::precision || x->dtype != dtype; });
  for (Tensor& x : moved) {
    if (is_mixed && x->rounding == Rounding::stored) x = rounded(x);
  }
  Step step(operands, dtype, std::move(shape));
  step.keeps_bits = step.is_exact;
  step.is_not_negative = true;
  for (const Tensor& x : moved) {
    step.rounding = std::max(step.rounding, x->rounding);
    step.keeps_bits = step.keeps_bits && x->keeps_bits && x->dtype == dtype;
    step.is_not_negative = step.is_not_negative && x->is_not_negative;
    step.is_cast = step.is_cast || x->is_cast;
    step.is_product = step.is_product || x->is_product;
    step.additions = std::max(step.additions, x->additions);
  }
  return step;
}

std::function<Operand(Operands, const MovePlanes&)> plane_mover(const Step& step, size_t sources) {
  std::vector<bool> keeps_bits(sources);
  for (size_t i = 0; i < sources; ++i) keeps_bits[i] = step.operands[i]->keeps_bits && is_float(step.dtype);
  const bool is_whole = step.is_exact && !is_float(step.dtype);
  const DType storage = step.keeps_bits ? step.dtype : is_whole ? DType::s64 : DType::f64;
  return [keeps_bits, storage, has_errors = !step.keeps_bits && !is_whole](Operands parts,
                                                                           const MovePlanes& move) {
    std::vector<TensorView> planes(keeps_bits.size());
    const auto move_each = [&](const auto& plane_of) {
      for (size_t i = 0; i < planes.size(); ++i) planes[i] = plane_of(parts[i], keeps_bits[i]);
      return move(planes);
    };
    const DType first = parts[0].view.desc.dtype;
    const bool are_alike = std::ranges::all_of(
        parts.first(planes.size()), [&](const Operand& part) { return part.view.desc.dtype == first; });
    const DType held = storage == DType::f64 && are_alike && is_float(first) ? first : storage;
    Operand result{
        move_each([&](const Operand& part, bool /*is_moved*/) { return converted(part.view, held); })};
    if (!has_errors) return result;
    result.error = move_each([](const Operand& part, bool is_moved) {
      return is_moved ? broadcast_to(tensor_of({}, {kKeepsBits}), part.view.desc.shape) : error_or_zero(part);
    });
    result.typical = move_each([](const Operand& part, bool /*is_moved*/) {
      return part.typical ? *part.typical : error_or_zero(part);
    });
    return result;
  };
}

Tensor reshape(const Tensor& x, const Shape& shape) {
  const Shape to = with_unknown_extent(x->shape, shape);
  if (to == x->shape) return x;
  Step step = view_step(
      x, to, [from = x->shape, to](Box& box) { return box_before_reshape(box, from, to); }, reshaped_view);
  step.keeps_order = true;
  step.is_view = !joins_axes(x->shape, to) || is_dense(*x);
  return tensor_from(std::move(step));
}

Tensor transpose(const Tensor& x, const Shape& axes) {
  require(axes.size() == x->rank(), "dims {} does not name each of {} axes", to_string(axes), x->rank());
  std::vector<size_t> order;
  Shape shape;
  for (const int64_t given : axes) {
    const size_t axis = resolve_axis(given, x->rank());
    require(std::ranges::count(order, axis) == 0, "dims {} repeats axis {}", to_string(axes), axis);
    order.push_back(axis);
    shape.push_back(x->shape[axis]);
  }
  if (std::ranges::is_sorted(order)) return x;
  const auto needs = [order](const Box& box) {
    Box part(box.size());
    for (size_t axis = 0; axis < box.size(); ++axis) part[order[axis]] = box[axis];
    return part;
  };
  return tensor_from(view_step(x, shape, needs, [order](const TensorView& view, const Shape& /*shape*/) {
    return permuted(view, order);
  }));
}

Tensor move_axis(const Tensor& x, int64_t source, int64_t destination) {
  Shape axes(x->rank());
  std::iota(axes.begin(), axes.end(), 0);
  const auto moved = static_cast<int64_t>(resolve_axis(source, x->rank()));
  axes.erase(axes.begin() + moved);
  axes.insert(axes.begin() + static_cast<int64_t>(resolve_axis(destination, x->rank())), moved);
  return transpose(x, axes);
}

Tensor broadcast(const Tensor& x, const Shape& shape) {
  require(std::ranges::all_of(shape, [](int64_t extent) { return extent >= 0; }) &&
              broadcast_shapes(x->shape, shape) == shape,
          "{} cannot be expanded to {}", to_string(x->shape), to_string(shape));
  if (shape == x->shape) return x;
  return tensor_from(view_step(
      x, shape, [from = x->shape](const Box& box) { return box_under_broadcast(box, from); }, broadcast_to));
}

Tensor slice(const Tensor& x, size_t axis, int64_t first, int64_t count, int64_t stride) {
  if (count == x->shape[axis]) return x;
  if (count <= 1) stride = 1;
  Shape shape = x->shape;
  shape[axis] = count;
  const auto needs = [=](Box box) {
    box[axis] = {first + box[axis].begin * stride, first + (box[axis].end - 1) * stride + 1};
    return box;
  };
  return tensor_from(view_step(x, shape, needs, [=](const TensorView& view, const Shape& part) {
    return restrided(view, part, [&](Shape& strides) { strides[axis] *= stride; });
  }));
}

Tensor windows(const Tensor& x, size_t axis, int64_t size, int64_t stride, int64_t dilation) {
  require(size >= 1 && stride >= 1 && dilation >= 1,
          "a window's size {}, stride {} and dilation {} must be positive", size, stride, dilation);
  const int64_t span = checked_add(checked_multiply(size - 1, dilation), 1);
  require(span <= x->shape[axis], "a window that spans {} does not fit in an axis of size {}", span,
          x->shape[axis]);
  Shape shape = x->shape;
  shape[axis] = (shape[axis] - span) / stride + 1;
  shape.push_back(size);
  if (shape[axis] == 1) stride = 1;
  if (size == 1) dilation = 1;
  const auto needs = [=](Box& box) {
    box.back() = {0, size};
    Box part(box.begin(), box.end() - 1);
    part[axis] = {box[axis].begin * stride, (box[axis].end - 1) * stride + span};
    return part;
  };
  Step step = view_step(x, shape, needs, [=](const TensorView& view, const Shape& part) {
    return restrided(view, part, [&](Shape& strides) {
      strides.push_back(strides[axis] * dilation);
      strides[axis] *= stride;
    });
  });
  step.is_view = false;  // Or a reshape of it would copy every window at once.
  return tensor_from(std::move(step));
}

Tensor concatenate(const std::vector<Tensor>& pieces, int64_t axis) {
  require(!pieces.empty(), "there is nothing to concatenate");
  const size_t along = resolve_axis(axis, pieces.front()->rank());
  Shape shape = pieces.front()->shape;
  Shape starts = {0};
  for (const Tensor& piece : pieces) {
    Shape off_axis = piece->shape;
    if (off_axis.size() == shape.size()) off_axis[along] = shape[along];
    require(off_axis == shape, "the pieces {} and {} differ off axis {}", to_string(shape),
            to_string(piece->shape), along);
    starts.push_back(checked_add(starts.back(), piece->shape[along]));
  }
  shape[along] = starts.back();
  Step step = moving_step(pieces, pieces.size(), shape);
  step.joined_axis = along;
  step.needs = [along, starts](Box& box) {
    std::vector<Box> parts(starts.size() - 1, box);
    for (size_t i = 0; i < parts.size(); ++i) {
      const auto within = [&](int64_t at) { return std::clamp(at, starts[i], starts[i + 1]) - starts[i]; };
      parts[i][along] = {within(box[along].begin), within(box[along].end)};
    }
    return parts;
  };
  step.compute = [along, mover = plane_mover(step, pieces.size())](Operands parts, const Box& box) {
    return mover(parts, [&](std::span<const TensorView> sources) {
      const NewTensor result = NewTensor::uncleared(make_desc(sources.front().desc.dtype, shape_of(box)));
      int64_t at = 0;
      for (const TensorView& source : sources) {
        const int64_t length = source.desc.shape[along];
        if (length > 0) copy_elements(source, sliced(result.view, along, at, length));
        at += length;
      }
      return result.view;
    });
  };
  return tensor_from(std::move(step));
}

Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b) {
  require(condition->dtype == DType::boolean, "the condition is {}, not bool", name_of(condition->dtype));
  Step step = moving_step({a, b, condition}, 2, common_shape(std::array{condition, a, b}));
  step.needs = broadcasting_step(step.operands, step.dtype).needs;
  if (!condition->is_exact) {
    return elementwise<3>(std::move(step), [](const Bounded& x, const Bounded& y, const Bounded& takes_x) {
      const Bounded& taken = takes_x.value != 0 ? x : y;
      return takes_x.error == 0 ? taken : either(taken, takes_x.value != 0 ? y : x);
    });
  }
  step.compute = [mover = plane_mover(step, 2)](Operands parts, const Box& box) {
    const TensorView truths = contiguous(converted(parts[2].view, DType::boolean));
    const int64_t zeros = std::count(truths.data, truths.data + truths.desc.count(), std::byte{0});
    if (zeros > 0 && zeros < truths.desc.count()) {
      return mover(parts, [&](std::span<const TensorView> sources) {
        return chosen(truths, sources[0], sources[1], shape_of(box));
      });
    }
    // Most blocks lie on one side of a mask.
    const size_t side = zeros == 0 ? 0 : 1;
    return mover(std::array{parts[side], parts[side]}, [&](std::span<const TensorView> sources) {
      return broadcast_to(sources[side], shape_of(box));
    });
  };
  return tensor_from(std::move(step));
}

Tensor pack(const Tensor& x, Layout layout) {
  Step step = moving_step({x}, 1, {storage_count(make_desc(x->dtype, x->shape, layout))});
  step.compute = [layout](Operands parts, const Box& box) {
    return rearranged(parts[0], [&](const TensorView& view) {
      TensorView packed = NewTensor(make_desc(view.desc.dtype, view.desc.shape, layout)).view;
      copy_elements(view, packed);
      packed.desc = make_desc(view.desc.dtype, shape_of(box));
      return packed;
    });
  };
  return tensor_from(std::move(step));
}

Tensor unpack(const Tensor& buffer, Layout layout, const Shape& shape) {
  Step step = moving_step({buffer}, 1, shape);
  const TensorDesc packed = make_desc(buffer->dtype, shape, layout);
  require(buffer->shape == Shape{storage_count(packed)}, "x is {}, but {} packs into [{}]",
          to_string(buffer->shape), to_string(packed), storage_count(packed));
  step.is_view = true;
  step.compute = [layout, shape](Operands parts, const Box& /*box*/) {
    return rearranged(parts[0], [&](const TensorView& view) {
      TensorView result = contiguous(view);
      result.desc = make_desc(view.desc.dtype, shape, layout);
      return result;
    });
  };
  return tensor_from(std::move(step));
}

}  // namespace conform::primitive
