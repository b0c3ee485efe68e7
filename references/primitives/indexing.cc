#include "references/primitives/indexing.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

#include "references/primitives/arithmetic.h"
#include "references/primitives/elements.h"
#include "references/primitives/moves.h"
#include "references/primitives/reductions.h"
#include "references/primitives/rounding.h"

namespace conform::primitive {
namespace {

std::vector<int64_t> whole_numbers_of(const TensorView& view) {
  std::vector<int64_t> numbers(static_cast<size_t>(view.desc.count()));
  TensorReader(view).integers(0, std::ssize(numbers), numbers.data());
  return numbers;
}

// `picked` has an index for each element of the result. The view's other axes broadcast to `shape`.
TensorView picked_along(const TensorView& view, size_t axis, std::span<const int64_t> picked,
                        const Shape& shape) {
  Shape spread = shape;
  spread[axis] = view.desc.shape[axis];
  const TensorView source = broadcast_to(is_tiled(view.desc.layout) ? contiguous(view) : view, spread);
  const NewTensor result(make_desc(view.desc.dtype, shape));
  const int64_t size = size_of(view.desc.dtype);
  Shape at(shape.size());
  for (int64_t i = 0; i < std::ssize(picked); ++i) {
    int64_t offset = 0;
    for (size_t k = 0; k < at.size(); ++k)
      offset += (k == axis ? picked[static_cast<size_t>(i)] : at[k]) * source.desc.strides[k];
    std::memcpy(result.data + i * size, source.data + offset * size, static_cast<size_t>(size));
    for (size_t k = at.size(); k-- > 0 && ++at[k] == shape[k];) at[k] = 0;
  }
  return result.view;
}

void pick_along(Step& step, size_t axis) {
  step.needs = [axis, from = step.operands[0]->shape, of_picks = step.operands[1]->shape](Box& box) {
    Box part = box_under_broadcast(box, from);
    part[axis] = {0, from[axis]};
    return std::vector<Box>{part, box_under_broadcast(box, of_picks)};
  };
  step.compute = [axis](Operands parts, const Box& box) {
    const Shape part = shape_of(box);
    const std::vector<int64_t> picked = whole_numbers_of(broadcast_to(parts[1].view, part));
    return rearranged(parts[0],
                      [&](const TensorView& view) { return picked_along(view, axis, picked, part); });
  };
}

// The picked elements of x, with its last elementwise steps done on those alone.
class EarlyPicking {
 public:
  EarlyPicking(Tensor picks, size_t axis) : picks_(std::move(picks)), axis_(axis) {}

  Tensor of(const Tensor& x) {
    if (x->rank() + axis_ < picks_->rank() || x->shape[x->rank() + axis_ - picks_->rank()] == 1) return x;
    Tensor& picked = done_[x.get()];
    if (!picked) picked = x->on_runs ? computed_later(x) : picked_now(x);
    return picked;
  }

 private:
  Tensor computed_later(const Tensor& x) {
    std::vector<Tensor> operands;
    for (const Tensor& operand : x->operands) operands.push_back(of(operand));
    Step step = broadcasting_step(std::move(operands), x->dtype);
    step.is_exact = x->is_exact;
    step.compute = x->compute;
    step.on_runs = x->on_runs;
    return tensor_from(std::move(step));
  }

  [[nodiscard]] Tensor picked_now(const Tensor& x) const {
    Shape shape = x->shape;
    shape.insert(shape.begin(), picks_->rank() - x->rank(), 1);
    const Tensor aligned = reshape(x, shape);
    shape[axis_] = 1;
    Step step({aligned, picks_}, x->dtype, broadcast_shapes(shape, picks_->shape).value_or(Shape()));
    pick_along(step, axis_);
    return tensor_from(std::move(step));
  }

  Tensor picks_;
  size_t axis_;
  std::map<const Step*, Tensor> done_;
};

Shape along_one_axis(size_t rank, size_t axis, int64_t extent) {
  Shape shape(rank, 1);
  shape[axis] = extent;
  return shape;
}

Tensor axis_indices(const Tensor& x, size_t axis, int64_t stride) {
  return reshape(arange(0, x->shape[axis], stride, x), along_one_axis(x->rank(), axis, x->shape[axis]));
}

}  // namespace

Tensor checked_indices(const Tensor& indices, int64_t extent) {
  require<OutsideContract>(!is_float(indices->dtype) && indices->dtype != DType::boolean,
                           "indices must be whole numbers, not {}", name_of(indices->dtype));
  require(extent > 0 || indices->count() == 0, "an axis of size 0 has nothing to index");
  const auto check = [extent](int64_t index) {
    require<OutsideContract>(index >= -extent && index < extent,
                             "the index {} is out of range for an axis of size {}", index, extent);
    return index < 0 ? index + extent : index;
  };
  Step step = broadcasting_step({indices}, DType::s64);
  if (step.is_exact) return elementwise<1, int64_t>(std::move(step), check);
  return elementwise<1>(std::move(step), [check](const Bounded& index) {
    if (index.error > 0) return Bounded{0, 1, 1};
    return Bounded{
        static_cast<double>(check(static_cast<int64_t>(std::clamp(index.value, -0x1p62, 0x1p62))))};
  });
}

Tensor with_doubt(const Tensor& x, const Tensor& doubt) {
  if (doubt->is_exact) return x;
  Step step = broadcasting_step({x, doubt}, x->dtype);
  step.rounding = x->rounding;
  step.is_cast = x->is_cast;
  return elementwise<2>(std::move(step), [](const Bounded& a, const Bounded& index) {
    return index.error > 0 ? unbounded(a.value) : a;
  });
}

Tensor arange(int64_t first, int64_t count, int64_t stride, const Tensor& partner) {
  Step step(*partner->rules, partner->narrowest == DType::f64 ? DType::f64 : DType::f32, DType::s64, {count});
  step.needs = [](Box& /*box*/) { return std::vector<Box>(); };
  step.compute = [=](Operands /*parts*/, const Box& box) {
    const ElementWriter out(shape_of(box), DType::s64, true);
    for (int64_t i = 0; i < box[0].size(); ++i) out.write(i, first + (box[0].begin + i) * stride);
    return out.operand();
  };
  return tensor_from(std::move(step));
}

Tensor gather(const Tensor& x, const std::vector<Tensor>& indices) {
  require(indices.size() <= x->rank(), "{} indices are too many for {}", indices.size(), to_string(x->shape));
  Tensor rows = checked_indices(indices[0], x->shape[0]);
  for (size_t axis = 1; axis < indices.size(); ++axis)
    rows =
        add(multiply(rows, constant(x->shape[axis], rows)), checked_indices(indices[axis], x->shape[axis]));
  const auto indexed = std::ssize(indices);
  const auto leading = std::ssize(rows->shape);
  Shape shape = rows->shape;
  shape.insert(shape.end(), x->shape.begin() + indexed, x->shape.end());
  Step step = moving_step({x, rows}, 1, shape);
  step.narrowest = x->narrowest;
  step.needs = [=, whole = box_of(x->shape)](Box& box) {
    Box part = whole;
    std::copy(box.begin() + leading, box.end(), part.begin() + indexed);
    return std::vector<Box>{part, Box(box.begin(), box.begin() + leading)};
  };
  step.compute = [](Operands parts, const Box& box) {
    const std::vector<int64_t> picked = whole_numbers_of(parts[1].view);
    const Shape part = shape_of(box);
    const int64_t length = element_count(part) / std::ssize(picked);
    return rearranged(parts[0], [&](const TensorView& view) {
      const TensorReader reader(view);
      const NewTensor result = NewTensor::uncleared(make_desc(view.desc.dtype, part));
      std::byte* out = result.data;
      for (const int64_t row : picked) {
        reader.copy_bits(row * length, length, out);
        out += length * size_of(view.desc.dtype);
      }
      return result.view;
    });
  };
  Shape beside = rows->shape;
  beside.resize(shape.size(), 1);
  return with_doubt(tensor_from(std::move(step)), reshape(rows, beside));
}

Tensor take(const Tensor& x, const Tensor& indices, int64_t axis) {
  const auto along = static_cast<int64_t>(resolve_axis(axis, x->rank()));
  const Tensor taken = gather(move_axis(x, along, 0), {indices});
  Shape order(taken->rank());
  std::iota(order.begin(), order.end(), 0);
  const auto leading = order.begin() + std::ssize(indices->shape);
  std::rotate(order.begin(), leading, leading + along);
  return transpose(taken, order);
}

Tensor take_along_axis(const Tensor& x, const Tensor& indices, int64_t axis) {
  require(indices->rank() == x->rank(), "the indices {} and the tensor {} differ in rank",
          to_string(indices->shape), to_string(x->shape));
  const size_t along = resolve_axis(axis, x->rank());
  const Tensor picks = checked_indices(indices, x->shape[along]);
  Shape others = x->shape;
  others[along] = 1;
  const std::optional<Shape> shape = broadcast_shapes(others, indices->shape);
  require(shape.has_value(), "the indices {} do not fit the tensor {} off axis {}", to_string(indices->shape),
          to_string(x->shape), along);
  Step step = moving_step({x, picks}, 1, shape.value_or(Shape()));
  if (step.operands[0]->on_runs && 2 * step.count() < x->count() && x->shape[along] > 1 &&
      x->depth + picks->depth < kLongestChain / 2) {
    const Step picked = alias_of(EarlyPicking(picks, along).of(step.operands[0]));
    step.operands = picked.operands;
    step.depth = picked.depth;
    step.needs = picked.needs;
    step.compute = picked.compute;
  } else {
    pick_along(step, along);
  }
  return with_doubt(tensor_from(std::move(step)), picks);
}

Tensor flip(const Tensor& x, int64_t axis) {
  const int64_t extent = x->shape[resolve_axis(axis, x->rank())];
  return take(x, arange(extent - 1, extent, -1, x), axis);
}

Tensor positions_in(const Tensor& x, const std::function<Tensor(const Tensor&)>& pick) {
  const Shape strides = contiguous_strides(x->shape);
  Tensor positions = pick(filled(x->shape, 0, DType::s64, x));
  for (size_t axis = 0; axis < x->rank(); ++axis)
    positions = add(positions, pick(broadcast(axis_indices(x, axis, strides[axis]), x->shape)));
  return positions;
}

Tensor scatter(const Tensor& x, const Tensor& positions, const Tensor& values) {
  const bool is_converted =
      is_float(x->dtype) != is_float(values->dtype) || (!is_float(x->dtype) && x->dtype != values->dtype);
  Step step =
      moving_step({x, broadcast(is_converted ? cast(values, x->dtype) : values, positions->shape), positions},
                  2, x->shape);
  step.compute = [mover = plane_mover(step, 2)](Operands parts, const Box& box) {
    const std::vector<int64_t> targets = whole_numbers_of(parts[2].view);
    return mover(parts, [&](std::span<const TensorView> sources) {
      const NewTensor result(make_desc(sources[0].desc.dtype, shape_of(box)));
      copy_elements(sources[0], result.view);
      const TensorView dense = contiguous(sources[1]);
      const int64_t size = size_of(dense.desc.dtype);
      for (int64_t i = 0; i < std::ssize(targets); ++i) {
        const int64_t target = targets[static_cast<size_t>(i)];
        if (target >= 0)
          std::memcpy(result.data + target * size, dense.data + i * size, static_cast<size_t>(size));
      }
      return result.view;
    });
  };
  return with_doubt(tensor_from(std::move(step)), sum(positions, all_axes(positions)));
}

Tensor scatter_add(const Tensor& x, const Tensor& positions, const Tensor& values) {
  Step step({rounded(x), broadcast(rounded(values), positions->shape), positions},
            arithmetic_dtype(std::array{x, values}), x->shape);
  mark_computed(step);
  const auto add_all = [](Operands parts, const ElementWriter& out, auto zero, const auto& sum_of) {
    std::vector<decltype(zero)> starts(static_cast<size_t>(parts[0].view.desc.count()));
    std::vector<decltype(zero)> added(static_cast<size_t>(parts[1].view.desc.count()));
    ElementReader(parts[0]).read(0, std::span(starts));
    ElementReader(parts[1]).read(0, std::span(added));
    const std::vector<int64_t> targets = whole_numbers_of(parts[2].view);
    std::vector<std::pair<int64_t, size_t>> order;
    for (size_t i = 0; i < targets.size(); ++i) {
      if (targets[i] >= 0) order.emplace_back(targets[i], i);
    }
    std::ranges::sort(order);
    auto next = order.begin();
    std::vector<decltype(zero)> terms;
    for (int64_t at = 0; at < std::ssize(starts); ++at) {
      terms.assign(1, starts[static_cast<size_t>(at)]);
      for (; next != order.end() && next->first == at; ++next) terms.push_back(added[next->second]);
      out.write(at, terms.size() == 1 ? terms[0] : sum_of(terms));
    }
    return out.operand();
  };
  step.compute = [=, is_exact = step.is_exact, precision = summing_precision(step)](Operands parts,
                                                                                    const Box& box) {
    const ElementWriter out(shape_of(box), is_exact ? DType::s64 : DType::f64, is_exact);
    if (is_exact)
      return add_all(parts, out, int64_t{0},
                     [](std::span<const int64_t> terms) { return sum_of_terms(terms); });
    return add_all(parts, out, Bounded{},
                   [&](std::span<const Bounded> terms) { return sum_of_terms(terms, precision); });
  };
  return with_doubt(tensor_from(std::move(step)), sum(positions, all_axes(positions)));
}

}  // namespace conform::primitive
