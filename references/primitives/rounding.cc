#include "references/primitives/rounding.h"

#include <cmath>

#include "references/primitives/elements.h"

namespace conform::primitive {
namespace {

bool is_small_whole_number(const Bounded& x, double unit) {
  return x.error == 0 && std::abs(x.value) * unit <= 1 && x.value == std::trunc(x.value);
}

Bounded after_store(const Bounded& x, const FloatFormat& format) {
  if (!std::isfinite(x.value) || std::isinf(x.error)) return x;
  const double most = std::abs(x.value) + x.error;
  if (most > format.largest() && std::isinf(format.round(most))) return unbounded(x.value);
  if (x.error > 0) return with_error(x, format.ulp(most) / 2);
  const double error = std::abs(format.round(x.value) - x.value);
  return {x.value, error, error};
}

// Whole numbers that may be in doubt are carried in doubles, which neither wrap nor hold all 64 bits.
Tensor unbounded_outside(const Tensor& x, DType dtype) {
  if (x->is_exact || x->dtype == DType::boolean) return x;
  const double lowest = std::max(static_cast<double>(lowest_number(dtype)), -0x1p52);
  const double highest = std::min(static_cast<double>(highest_number(dtype)), 0x1p52);
  Step step = broadcasting_step({x}, x->dtype);
  step.is_not_negative = x->is_not_negative;
  return elementwise<1>(std::move(step), [=](const Bounded& a) {
    return a.value >= lowest && a.value <= highest ? a : unbounded(std::clamp(a.value, lowest, highest));
  });
}

bool may_be_stored_narrow(const Tensor& x) {
  return x->is_eager && is_float(x->dtype) && size_of(x->dtype) == 2;
}

QuickRule quickly(const AddedError& added) {
  return [added](const BoundedRun* in, int64_t count, const Planes<double>& out) {
    return round_run(in[0], count, added, out);
  };
}

Tensor after_rounding(const Tensor& x, bool is_factor) {
  if (!is_float(x->dtype)) return unbounded_outside(x, DType::s64);
  if (x->rounding == Rounding::none) return x;
  Step step = broadcasting_step({x}, x->dtype);
  step.is_exact = false;
  step.follows_rounding = true;
  step.is_not_negative = x->is_not_negative;
  if (x->rounding == Rounding::stored) {
    const FloatFormat& format = format_of(x->dtype);
    return elementwise<1>(
        std::move(step), [&format](const Bounded& a) { return after_store(a, format); },
        [&format](const BoundedRun* in, int64_t count, const Planes<double>& out) {
          return store_run(in[0], count, format, out);
        });
  }
  const Precision precision = x->precision();
  double unit = precision.rounding();
  double largest = precision.accumulator.largest();
  double underflow = is_factor ? precision.tau : 0;
  if (may_be_stored_narrow(x)) {
    const FloatFormat& format = format_of(x->dtype);
    unit = std::max(unit, format.unit_roundoff());
    largest = std::min(largest, format.largest());
    underflow = std::max(underflow, format.smallest_subnormal() / 2);
  }
  const double floor = precision.flushed() + underflow;
  const bool may_be_reordered = is_factor && x->is_product;
  const auto rule = [=](const Bounded& a) {
    const double size = std::abs(a.value);
    if (size + a.error > largest && size < INFINITY && a.error < INFINITY)
      return a.error < size / 4 ? Bounded{a.value, INFINITY, kOverflowed} : unbounded(a.value);
    if (is_small_whole_number(a, unit) && (size == 0 || !may_be_reordered)) return a;
    return with_error(a, unit * (size + a.error) + floor);
  };
  const auto keeps = may_be_reordered ? AddedError::Keeps::zeros : AddedError::Keeps::whole_numbers;
  return elementwise<1>(std::move(step), rule, quickly({unit, 1, floor, keeps, largest}));
}

Tensor scalar_step(Step step, Operand scalar) {
  step.is_view = true;
  step.is_exact = !scalar.error;
  step.compute = [scalar = std::move(scalar)](Operands /*parts*/, const Box& box) {
    return rearranged(scalar, [&](const TensorView& view) { return broadcast_to(view, shape_of(box)); });
  };
  return tensor_from(std::move(step));
}

// The dtype of a step that depends on no float input.
DType working_dtype(const Tensor& partner) {
  return partner->narrowest == DType::f64 ? DType::f64 : DType::f32;
}

// Of a step that has this dtype of its own. A scale is a power of two, and as exact as a whole number.
DType narrowest_with(DType dtype, DType otherwise) {
  return is_float(dtype) && format_of(dtype).specials != Specials::exponent_only ? dtype : otherwise;
}

Bounded saturated(const Bounded& x, DType dtype) {
  if (std::isinf(x.error) && !has_overflowed(x)) return x;
  const auto clamped = [&](double value) { return std::clamp(value, lowest_of(dtype), highest_of(dtype)); };
  const double value = clamped(x.value);
  const double reach = has_overflowed(x) ? std::abs(x.value) / 2 : x.error;
  const double error = std::max(value - clamped(x.value - reach), clamped(x.value + reach) - value);
  return std::isnan(value) ? Bounded{value}
                           : Bounded{value, error, has_overflowed(x) ? error : std::min(x.typical, error)};
}

// Where the rounding could go either way, the value is midway, so that both ways pass and no third does.
Tensor cast_to_storage(const Tensor& x, DType dtype, bool saturates) {
  Step step = broadcasting_step({rounded(x)}, dtype);
  const DType own = narrowest_with(dtype, step.narrowest);
  if (format_of(own).digits < format_of(step.narrowest).digits) step.narrowest = own;
  step.is_cast = true;
  step.is_not_negative = x->is_not_negative;
  const FloatFormat& format = format_of(dtype);
  // Hardware differs on a value that the format has no code for.
  const bool lacks_some = format.specials == Specials::none || format.specials == Specials::exponent_only;
  step.is_exact = step.is_exact && !lacks_some;
  return elementwise<1>(std::move(step), [=, &format](const Bounded& given) {
    if (std::isnan(given.value) && format.specials == Specials::none) return unbounded(0);
    if (format.specials == Specials::exponent_only && given.value <= 0 && (given.value < 0 || !saturates))
      return unbounded(NAN);
    const Bounded a = saturates ? saturated(given, dtype) : given;
    // Libraries round up just above the least scale, which is subnormal in f32, though that is not nearest.
    const double least = format.smallest_subnormal();
    if (format.specials == Specials::exponent_only && a.value > least && a.value < 1.5 * least)
      return Bounded{1.5 * least, least / 2, least / 2};
    if (a.error == 0) return Bounded{format.round(a.value)};
    const double low = format.round(a.value - a.error);
    const double high = format.round(a.value + a.error);
    if (std::isinf(a.error)) return unbounded(format.round(a.value));
    if (low == high || (std::isnan(low) && std::isnan(high) && a.error < std::abs(a.value)))
      return Bounded{low};
    return std::isfinite(high - low) ? Bounded{(low + high) / 2, (high - low) / 2, (high - low) / 2}
                                     : unbounded(format.round(a.value));
  });
}

Tensor cast_to_whole_numbers(const Tensor& x, DType dtype, bool saturates) {
  Step step = broadcasting_step({rounded(x)}, dtype);
  step.is_cast = true;
  const DTypeRow& row = row_of(dtype);
  if (step.is_exact && !is_float(x->dtype)) {
    return elementwise<1, int64_t>(std::move(step), [=](int64_t a) {
      if (saturates) return std::clamp(a, row_of(dtype).lowest, row_of(dtype).highest);
      std::array<std::byte, sizeof(int64_t)> element{};
      store_integer(dtype, a, element.data());
      return load_integer(dtype, element.data());
    });
  }
  step.is_exact = false;
  const auto lowest = static_cast<double>(row.lowest);
  const auto highest = static_cast<double>(row.highest);
  return elementwise<1>(std::move(step), [=, least = x->lowest, most = x->highest](const Bounded& given) {
    const Bounded a = saturates ? saturated(given, dtype) : given;
    if (dtype == DType::boolean) {
      const double doubt = a.error > 0 && !(a.error < std::abs(a.value)) ? 1 : 0;
      return Bounded{a.value != 0 ? 1.0 : 0.0, doubt, doubt};
    }
    const double value = std::trunc(a.value);
    const double low = std::trunc(std::max(a.value - a.error, saturates ? lowest : least));
    const double high = std::trunc(std::min(a.value + a.error, saturates ? highest : most));
    // Hardware differs on a float that the type cannot hold.
    if (!(low >= lowest && high <= highest) || std::isinf(a.error)) return unbounded(0);
    const double error = std::max(value - low, high - value);
    return Bounded{value + 0.0, error, error};
  });
}

}  // namespace

Step alias_of(const Tensor& x) {
  Step step = broadcasting_step({x}, x->dtype);
  step.compute = [](Operands parts, const Box& /*box*/) { return parts[0]; };
  step.rounding = x->rounding;
  step.keeps_bits = x->keeps_bits;
  step.is_cast = x->is_cast;
  step.is_not_negative = x->is_not_negative;
  step.keeps_order = step.is_view = true;
  return step;
}

Tensor input(const TensorDesc& desc, const Operand* operand, const PrecisionOf& rules, DType working,
             bool is_eager) {
  Step step(rules, narrowest_with(desc.dtype, working), desc.dtype, desc.shape);
  step.compute = [operand](Operands /*parts*/, const Box& /*box*/) { return *operand; };
  step.memory = OutputDesc{desc};
  step.is_eager = is_eager;
  step.is_view = true;
  step.keeps_bits = step.is_exact = operand == nullptr || !operand->error;
  if (!step.is_exact && is_float(desc.dtype)) step.rounding = Rounding::stored;
  return tensor_from(std::move(step));
}

Tensor constant(double value, const Tensor& partner) {
  const DType dtype = is_float(partner->dtype) ? partner->dtype : working_dtype(partner);
  Step step(*partner->rules, partner->narrowest, dtype, {});
  step.is_not_negative = value >= 0;
  const Precision precision = step.precision();
  const FloatFormat& wide = format_of(working_dtype(partner));
  FloatFormat narrow = wide;
  narrow.digits = -std::ilogb(precision.rounding());
  if (may_be_stored_narrow(partner)) narrow.digits = std::min(narrow.digits, format_of(dtype).digits);
  // No kernel rounds f32's lowest value, a common mask, to an infinity.
  const bool stays =
      !std::isfinite(value) || (std::isinf(narrow.round(value)) && std::abs(value) <= wide.largest());
  double error = stays ? 0 : std::abs(narrow.round(value) - value);
  // A kernel may work out 1 / sqrt(n) or the like for itself.
  if (error > 0 || (wide.digits > kF32.digits && std::isfinite(value) && kF32.round(value) != value))
    error = std::max(error, 2 * precision.u * std::abs(value));
  Operand scalar{tensor_of({}, {value})};
  if (error > 0) scalar.error = tensor_of({}, {error});
  if (error == 0 && !std::isnan(value)) step.lowest = step.highest = value;
  return scalar_step(std::move(step), std::move(scalar));
}

Tensor constant(int64_t value, const Tensor& partner) {
  if (is_float(partner->dtype)) return constant(static_cast<double>(value), partner);
  const bool is_short = can_hold(DType::s32, static_cast<Number>(value));
  const DType dtype = can_hold(partner->dtype, static_cast<Number>(value)) && partner->dtype != DType::boolean
                          ? partner->dtype
                          : (is_short ? DType::s32 : DType::s64);
  return filled({}, static_cast<Number>(value), dtype, partner);
}

Tensor filled(const Shape& shape, Number value, DType dtype, const Tensor& partner) {
  require<OutsideContract>(is_float(dtype) || can_hold(dtype, value), "{} cannot hold {}", name_of(dtype),
                           static_cast<double>(value));
  const NewTensor scalar(make_desc(dtype, {}));
  store_number(dtype, value, scalar.data);
  Step step(*partner->rules, working_dtype(partner), dtype, shape);
  step.is_not_negative = value >= 0;
  return scalar_step(std::move(step), {scalar.view});
}

Tensor rounded(const Tensor& x) { return after_rounding(x, false); }
Tensor rounded_factor(const Tensor& x) { return after_rounding(x, true); }

Tensor cast(const Tensor& x, DType dtype, bool saturates) {
  const bool holds_all =
      is_float(x->dtype) && is_float(dtype) &&
      (x->dtype == dtype || format_of(dtype).digits > std::max(format_of(x->dtype).digits, 16));
  if (!is_float(dtype) && x->dtype != dtype) return cast_to_whole_numbers(x, dtype, saturates);
  if (!saturates && x->is_exact && x->rounding == Rounding::none &&
      (holds_all || (x->dtype == dtype && x->keeps_bits))) {
    Step step = alias_of(x);
    step.dtype = dtype;
    step.keeps_bits = x->keeps_bits && x->dtype == dtype;
    step.is_cast = true;
    return tensor_from(std::move(step));
  }
  if (!is_float(dtype)) return cast_to_whole_numbers(x, dtype, saturates);
  if (is_storage_only(dtype)) return cast_to_storage(x, dtype, saturates);

  // The cast is the rounding that the step before it may have, unless that one is coarser.
  const FloatFormat& format = format_of(dtype);
  const bool is_coarser = x->rounding == Rounding::stored ||
                          x->precision().rounding() > 2 * format.unit_roundoff() ||
                          (may_be_stored_narrow(x) && x->dtype != dtype);
  Step step = broadcasting_step({is_coarser ? rounded(x) : x}, dtype);
  if (format.digits < format_of(step.narrowest).digits) step.narrowest = dtype;
  step.rounding = Rounding::stored;
  step.is_cast = true;
  step.additions = x->additions;
  step.is_not_negative = x->is_not_negative;
  // On its way to 16 bits a value may be rounded to the accumulator first.
  const double first = !x->keeps_bits && x->narrowest != dtype && !is_coarser ? x->precision().u : 0;
  step.is_exact = step.is_exact && first == 0;
  const auto rule = [=](const Bounded& given) {
    const Bounded a = saturates ? saturated(given, dtype) : given;
    const double least = std::abs(a.value) - a.error;
    if (least > format.largest() && std::isinf(format.round(least)))
      return Bounded{std::copysign(INFINITY, a.value)};
    return first == 0 || is_small_whole_number(a, first) ? a : with_error(a, first * std::abs(a.value));
  };
  const auto keeps = first == 0 ? AddedError::Keeps::everything : AddedError::Keeps::whole_numbers;
  return elementwise<1>(std::move(step), rule, quickly({first, 0, 0, keeps, format.largest()}));
}

Tensor exact_shift(const Tensor& x) {
  Step step = broadcasting_step({x}, x->dtype);
  step.is_exact = true;
  return elementwise<1>(std::move(step),
                        [](const Bounded& a) { return Bounded{std::isfinite(a.value) ? a.value : 0}; });
}

Tensor as_output(const Tensor& x, DType dtype) {
  if (!is_float(dtype)) return x->dtype == dtype ? unbounded_outside(x, dtype) : cast(x, dtype);
  if (is_storage_only(dtype))
    return x->dtype == dtype && x->rounding == Rounding::none && (x->is_cast || x->keeps_bits)
               ? x
               : cast(x, dtype);
  const FloatFormat& format = format_of(dtype);
  const Precision precision = x->precision();
  const bool is_coarser = x->rounding == Rounding::stored
                              ? x->dtype != dtype
                              : default_intermediate(x->narrowest).digits < format.digits;
  Tensor y = is_coarser ? rounded(x) : x;
  // A last factor may meet a value that has underflowed, and GPUs may flush what is subnormal in f32.
  const double underflow =
      y->follows_rounding ? (precision.h > 0 ? 8 * precision.tau : 0) + precision.flushed() : 0;
  const double first = format_of(y->narrowest).digits > format.digits && !y->keeps_bits ? precision.u : 0;
  if (underflow == 0 && first == 0) {
    if (y->dtype == dtype) return y;
    Step step = alias_of(y);
    step.dtype = dtype;
    step.keeps_bits = false;
    return tensor_from(std::move(step));
  }
  Step step = broadcasting_step({y}, dtype);
  step.is_exact = false;
  return elementwise_in_runs(std::move(step),
                             [=](const BoundedRun* in, int64_t count, const Planes<double>& out) {
                               widen_errors(in[0], count, first, underflow, out);
                             });
}

}  // namespace conform::primitive
