#include <algorithm>
#include <numeric>

#include "references/formula/builtins.h"
#include "references/primitives/convolution.h"
#include "references/primitives/indexing.h"
#include "references/primitives/moves.h"
#include "references/primitives/rounding.h"
#include "references/tensor/suggest.h"

namespace conform::formula {
namespace {

Shape rising_axes(const Tensor& x) {
  Shape axes(x->rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Value transpose(const Call& call) {
  const Shape axes = rising_axes(call.x());
  return primitive::transpose(
      call.x(), call["axes"].is_none() ? Shape(axes.rbegin(), axes.rend()) : call["axes"].integers());
}

Value swapaxes(const Call& call) {
  Shape axes = rising_axes(call.x());
  std::swap(axes[resolve_axis(call["axis1"].integer(), axes.size())],
            axes[resolve_axis(call["axis2"].integer(), axes.size())]);
  return primitive::transpose(call.x(), axes);
}

Tensor with_new_axis(const Tensor& x, int64_t axis) {
  Shape shape = x->shape;
  shape.insert(shape.begin() + static_cast<int64_t>(resolve_axis(axis, shape.size() + 1)), 1);
  return primitive::reshape(x, shape);
}

Value squeeze(const Call& call) {
  const Shape& from = call.x()->shape;
  const primitive::Axes axes = call.axes();
  Shape shape;
  for (size_t axis = 0; axis < from.size(); ++axis) {
    const bool is_named = std::ranges::binary_search(axes, axis);
    require(!is_named || from[axis] == 1 || call["axis"].is_none(), "axis {} of {} does not have size 1",
            axis, to_string(from));
    if (!is_named || from[axis] != 1) shape.push_back(from[axis]);
  }
  return primitive::reshape(call.x(), shape);
}

Value flip(const Call& call) {
  Tensor x = call.x();
  for (const size_t axis : call.axes()) x = primitive::flip(x, static_cast<int64_t>(axis));
  return x;
}

Value take(const Call& given) {
  const Call call = given.flattened();
  return primitive::take(call.x(), tensors_of({call["indices"]}, call.partner)[0], call["axis"].integer());
}

// As in PyTorch's expand, -1 keeps an extent.
Value broadcast_to(const Call& call) {
  Shape shape = call["shape"].integers();
  const Tensor x = tensors_of({call["x"]}, call.partner)[0];
  for (size_t back = 1; back <= std::min(shape.size(), x->rank()); ++back) {
    if (shape[shape.size() - back] == -1) shape[shape.size() - back] = x->shape[x->rank() - back];
  }
  return primitive::broadcast(x, shape);
}

// Repeats each index of the axis, or the whole axis.
Tensor repeated_along(const Tensor& x, size_t axis, int64_t times, bool each_index) {
  require(times >= 0, "repeats is negative: {}", times);
  Shape shape = x->shape;
  shape[axis] = checked_multiply(shape[axis], times);
  const size_t added = each_index ? axis + 1 : axis;
  const Tensor once = with_new_axis(x, static_cast<int64_t>(added));
  Shape spread = once->shape;
  spread[added] = times;
  return primitive::reshape(primitive::broadcast(once, spread), shape);
}

Value repeat(const Call& given) {
  const Call call = given.flattened();
  return repeated_along(call.x(), call.axis(), call["repeats"].integer(), true);
}

Value tile(const Call& call) {
  Tensor x = call.x();
  const Shape times = call["reps"].integers();
  while (x->rank() < times.size()) x = with_new_axis(x, 0);
  for (size_t i = 0; i < times.size(); ++i)
    x = repeated_along(x, x->rank() - times.size() + i, times[i], false);
  return x;
}

Value stack(const Call& call) {
  std::vector<Tensor> pieces = tensors_of(call["arrays"].tuple(), call.partner);
  for (Tensor& piece : pieces) piece = with_new_axis(piece, call["axis"].integer());
  return primitive::concatenate(pieces, call["axis"].integer());
}

// Tuples within tuples are further axes.
Value array(const Call& call) {
  if (!call["values"].is_tuple()) return tensors_of({call["values"]}, call.partner)[0];
  Tuple rows;
  for (const Value& item : call["values"].tuple())
    rows.push_back(item.is_tuple() ? array({call.builtin, {{"values", item}}, call.partner}) : item);
  return stack({call.builtin, {{"arrays", rows}, {"axis", int64_t{0}}}, call.partner});
}

Value split(const Call& call) {
  const int64_t extent = call.x()->shape[call.axis()];
  Shape ends = call["indices_or_sections"].integers();
  if (!call["indices_or_sections"].is_tuple()) {
    const int64_t pieces = ends[0];
    require(pieces > 0 && extent % pieces == 0, "{} pieces do not divide an axis of size {}", pieces, extent);
    require<TooLarge>(pieces <= kLongestTuple, "{} pieces are past the limit of {}", pieces, kLongestTuple);
    ends.clear();
    for (int64_t i = 1; i < pieces; ++i) ends.push_back(extent / pieces * i);
  }
  ends.push_back(extent);
  Tuple pieces;
  Tuple items(call.axis() + 1, Slice{});
  for (int64_t begin = 0; const int64_t end : ends) {
    items.back() = Slice{std::exchange(begin, end), end};
    pieces.push_back(subscript(call["x"], items));
  }
  return pieces;
}

Value roll(const Call& given) {
  const Call call = given.flattened();
  const int64_t extent = call.x()->shape[call.axis()];
  const int64_t cut = extent == 0 ? 0 : (extent - call["shift"].integer() % extent) % extent;
  const Tensor rolled = primitive::concatenate({primitive::slice(call.x(), call.axis(), cut, extent - cut),
                                                primitive::slice(call.x(), call.axis(), 0, cut)},
                                               call["axis"].integer());
  return primitive::reshape(rolled, given.x()->shape);
}

Value pad(const Call& call) {
  Tensor x = call.x();
  const Value& widths = call["pad_width"];
  const bool is_per_axis = widths.is_tuple() && !widths.tuple().empty() && widths.tuple()[0].is_tuple();
  require(!is_per_axis || widths.tuple().size() == x->rank(), "pad_width {} does not fit {}", widths.show(),
          to_string(x->shape));
  for (size_t axis = 0; axis < x->rank(); ++axis) {
    const Shape ends = (is_per_axis ? widths.tuple()[axis] : widths).integers();
    require<OutsideContract>(ends.size() == 1 || ends.size() == 2,
                             "a pad_width is one number or (before, after)");
    x = primitive::pad(x, axis, ends.front(), ends.back(), call["constant_values"].tensor_beside(x));
  }
  return x;
}

Value resize(const Call& call) {
  Tensor x = call.x();
  const Shape shape = call["shape"].integers();
  require(
      shape.size() == x->rank() && std::ranges::all_of(shape, [](int64_t extent) { return extent >= -1; }),
      "{} cannot be resized to {}", to_string(x->shape), to_string(shape));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != -1 && shape[axis] != x->shape[axis])
      x = primitive::pad(x, axis, 0, shape[axis] - x->shape[axis], primitive::filled({}, 0, x->dtype, x));
  }
  return x;
}

Builtin triangle(std::string_view name, std::string_view comparison) {
  return {fmt::format("{}(x, k=0)", name), [=](const Call& call) {
            const Tensor& x = call.x();
            const Tensor rows = primitive::arange(0, x->shape[resolve_axis(-2, x->rank())], 1, x);
            const Value above =
                apply_binary("-", primitive::arange(0, x->shape.back(), 1, x), with_new_axis(rows, 1));
            return primitive::where(apply_binary(comparison, above, call["k"].integer()).tensor(), x,
                                    primitive::filled({}, 0, x->dtype, x));
          }};
}

// x with `values` where `pick` would read, but for the indices that `where` leaves out, which may be
// anything.
Tensor put(const Call& call, bool adds, Tensor (*pick)(const Tensor&, const Tensor&, int64_t)) {
  const Tensor& x = call.x();
  const Tensor is_used = call["where"].tensor_beside(call["indices"].tensor());
  const Tensor zero = primitive::filled({}, 0, DType::s64, x);
  const Tensor indices = primitive::where(is_used, call["indices"].tensor(), zero);
  const int64_t axis = call["axis"].integer();
  Tensor positions = primitive::positions_in(x, [&](const Tensor& all) { return pick(all, indices, axis); });
  // Picking from (0, 1) along the axis spreads `where` to the shape of the positions.
  Shape pair(x->rank(), 1);
  pair[call.axis()] = 2;
  Shape marks = x->shape;
  marks[call.axis()] = 2;
  const Tensor used =
      pick(primitive::broadcast(primitive::reshape(primitive::arange(0, 2, 1, x), pair), marks),
           primitive::cast(primitive::broadcast(is_used, indices->shape), DType::s32), axis);
  positions = primitive::where(apply_binary("==", used, true).tensor(), positions,
                               primitive::filled({}, -1, DType::s64, x));
  return (adds ? primitive::scatter_add : primitive::scatter)(x, positions, call["values"].tensor_beside(x));
}

Layout layout_of(const Call& call) {
  if (const std::optional<Layout> layout = parse_layout(call["layout"].text())) return *layout;
  throw OutsideContract(unknown_name("layout", call["layout"].text(), layout_names()));
}

Value with_layout(const Call& call) {
  primitive::Step step = primitive::alias_of(call.x());
  step.memory = {make_desc(step.dtype, step.shape, layout_of(call),
                           call["ld"].is_none() ? std::nullopt : std::optional(call["ld"].integer())),
                 true};
  return primitive::tensor_from(std::move(step));
}

}  // namespace

std::vector<Builtin> moving_builtins() {
  return {
      {"reshape(x, shape)",
       [](const Call& call) { return primitive::reshape(call.x(), call["shape"].integers()); }},
      {"transpose(x, axes=None)", transpose},
      {"swapaxes(x, axis1, axis2)", swapaxes},
      {"moveaxis(x, source, destination)",
       [](const Call& call) {
         return primitive::move_axis(call.x(), call["source"].integer(), call["destination"].integer());
       }},
      {"expand_dims(x, axis)",
       [](const Call& call) { return with_new_axis(call.x(), call["axis"].integer()); }},
      {"squeeze(x, axis=None)", squeeze},
      {"broadcast_to(x, shape)", broadcast_to},
      {"repeat(x, repeats, axis=None)", repeat},
      {"tile(x, reps)", tile},
      {"concatenate(arrays, axis=0)",
       [](const Call& call) {
         return primitive::concatenate(tensors_of(call["arrays"].tuple(), call.partner),
                                       call["axis"].integer());
       }},
      {"stack(arrays, axis=0)", stack},
      {"array(values)", array},
      {"split(x, indices_or_sections, axis=0)", split},
      {"flip(x, axis=None)", flip},
      {"roll(x, shift, axis=None)", roll},
      {"pad(x, pad_width, constant_values=0)", pad},
      {"resize(x, shape)", resize},
      triangle("tril", "<="),
      triangle("triu", ">="),
      {"windows(x, size, axis=-1, stride=1, dilation=1)",
       [](const Call& call) {
         return primitive::windows(call.x(), call.axis(), call["size"].integer(), call["stride"].integer(),
                                   call["dilation"].integer());
       }},
      {"take(x, indices, axis=None)", take},
      {"take_along_axis(x, indices, axis)",
       [](const Call& call) {
         return primitive::take_along_axis(call.x(), call["indices"].tensor(), call["axis"].integer());
       }},
      {"put(x, indices, values, axis=0, where=True)",
       [](const Call& call) { return put(call, false, primitive::take); }},
      {"put_along_axis(x, indices, values, axis, where=True)",
       [](const Call& call) { return put(call, false, primitive::take_along_axis); }},
      {"index_add(x, indices, values, axis=0, where=True)",
       [](const Call& call) { return put(call, true, primitive::take); }},
      {"scatter_add(x, indices, values, axis, where=True)",
       [](const Call& call) { return put(call, true, primitive::take_along_axis); }},
      {"pack(x, layout)", [](const Call& call) { return primitive::pack(call.x(), layout_of(call)); }},
      {"unpack(x, layout, shape)",
       [](const Call& call) {
         return primitive::unpack(call.x(), layout_of(call), call["shape"].integers());
       }},
      {"with_layout(x, layout, ld=None)", with_layout},
  };
}

}  // namespace conform::formula
