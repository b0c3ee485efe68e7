// Indexing by NumPy's rules.
#include <algorithm>
#include <numeric>

#include "references/formula/value.h"
#include "references/primitives/indexing.h"
#include "references/primitives/moves.h"
#include "references/primitives/rounding.h"

namespace conform::formula {
namespace {

struct Picked {
  int64_t first;
  int64_t count;
  int64_t step;
};

Picked picked_by(const Slice& slice, int64_t extent) {
  require(slice.step != 0 && slice.step != INT64_MIN, "a slice cannot have the step {}", slice.step);
  const bool rises = slice.step > 0;
  const auto place = [&](const std::optional<int64_t>& given, int64_t otherwise) {
    if (!given) return otherwise;
    return std::clamp<int64_t>(*given < 0 ? *given + extent : *given, rises ? 0 : -1,
                               rises ? extent : extent - 1);
  };
  const int64_t first = place(slice.start, rises ? 0 : extent - 1);
  const int64_t stop = place(slice.stop, rises ? extent : -1);
  const int64_t count =
      ceil_div(std::max<int64_t>(rises ? stop - first : first - stop, 0), std::abs(slice.step));
  return {count > 0 ? first : 0, count, count > 1 ? slice.step : 1};
}

int64_t index_within(int64_t index, int64_t extent) {
  require(index >= -extent && index < extent, "the index {} is out of range for an axis of size {}", index,
          extent);
  return index < 0 ? index + extent : index;
}

Value tuple_subscript(const Tuple& tuple, const Tuple& items) {
  require<OutsideContract>(items.size() == 1, "a tuple takes one index");
  if (!items[0].is<Slice>())
    return tuple[static_cast<size_t>(index_within(items[0].integer(), std::ssize(tuple)))];
  const auto [first, count, step] = picked_by(std::get<Slice>(items[0].held), std::ssize(tuple));
  Tuple part;
  for (int64_t i = 0; i < count; ++i) part.push_back(tuple[static_cast<size_t>(first + i * step)]);
  return part;
}

// With the ellipsis, or the end, spelt out as whole slices.
Tuple one_for_each_axis(const Tensor& x, Tuple items) {
  const auto is_ellipsis = [](const Value& item) { return item.is<Ellipsis>(); };
  require<OutsideContract>(std::ranges::count_if(items, is_ellipsis) <= 1, "an index may have only one ...");
  const int64_t named =
      std::ranges::count_if(items, [&](const Value& item) { return !item.is_none() && !is_ellipsis(item); });
  require(named <= std::ssize(x->shape), "{} indices are too many for {}", named, to_string(x->shape));
  auto rest = std::ranges::find_if(items, is_ellipsis);
  if (rest != items.end()) rest = items.erase(rest);
  items.insert(rest, x->rank() - static_cast<size_t>(named), Slice{});
  return items;
}

// The indices' axes stand where the indexed ones did if those are neighbours, and else come first.
Tensor gathered(const Tensor& x, const Shape& axes, const std::vector<Tensor>& indices) {
  Shape order = axes;
  for (int64_t axis = 0; axis < std::ssize(x->shape); ++axis) {
    if (std::ranges::count(axes, axis) == 0) order.push_back(axis);
  }
  Tensor result = primitive::gather(primitive::transpose(x, order), indices);
  if (axes.back() - axes.front() >= std::ssize(axes)) return result;
  order.resize(result->rank());
  std::iota(order.begin(), order.end(), 0);
  const auto leading = order.end() - (std::ssize(x->shape) - std::ssize(axes));
  std::rotate(order.begin(), leading, leading + axes.front());
  return primitive::transpose(result, order);
}

Tensor tensor_subscript(Tensor x, const Tuple& given) {
  const Tuple items = one_for_each_axis(x, given);
  const bool has_tensors = std::ranges::any_of(items, [](const Value& item) { return item.is<Tensor>(); });
  Shape shape;
  Shape indexed;
  std::vector<Tensor> indices;
  size_t axis = 0;
  for (const Value& item : items) {
    if (item.is_none()) {
      shape.push_back(1);
      continue;
    }
    const int64_t extent = x->shape[axis];
    if (item.is<Slice>()) {
      const auto [first, count, step] = picked_by(std::get<Slice>(item.held), extent);
      x = step > 0 ? primitive::slice(x, axis, first, count, step)
                   : primitive::take(x, primitive::arange(first, count, step, x), static_cast<int64_t>(axis));
      shape.push_back(count);
    } else if (has_tensors) {
      require<OutsideContract>(
          !item.is<Tensor>() || item.tensor()->dtype != DType::boolean,
          "a mask cannot be an index, since the shape would depend on values; use where");
      indexed.push_back(std::ssize(shape));
      indices.push_back(item.is<Tensor>()
                            ? item.tensor()
                            : primitive::filled({}, static_cast<Number>(index_within(item.integer(), extent)),
                                                DType::s64, x));
      shape.push_back(extent);
    } else {
      x = primitive::slice(x, axis, index_within(item.integer(), extent), 1);
    }
    ++axis;
  }
  x = primitive::reshape(x, shape);
  return has_tensors ? gathered(x, indexed, indices) : x;
}

}  // namespace

Value subscript(const Value& x, const Tuple& items) {
  return x.is_tuple() ? tuple_subscript(x.tuple(), items) : tensor_subscript(x.tensor(), items);
}

Tensor with_items_set(const Tensor& x, const Tuple& items, const Value& value) {
  const Tensor positions =
      primitive::positions_in(x, [&](const Tensor& all) { return tensor_subscript(all, items); });
  return primitive::scatter(x, positions, value.tensor_beside(x));
}

}  // namespace conform::formula
