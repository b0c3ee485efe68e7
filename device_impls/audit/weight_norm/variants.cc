#include "device_impls/audit/core/mistakes.h"
#include "device_impls/audit/weight_norm/plain.h"

namespace conform::audit::weight_norm {
namespace {

double plain_norm(const WeightNorm& p, Span slice) { return scaled_norm<dot_in_lanes>(p, slice); }
double f32_norm(const WeightNorm& /*p*/, Span slice) { return std::sqrt(dot_in_lanes(slice, slice)); }
bool is_on_last_axis(const WeightNorm& p) { return !p.over_all && p.axis > 0 && p.axis + 1 == p.v.rank(); }
bool is_on_middle_axis(const WeightNorm& p) { return !p.over_all && p.axis > 0 && p.axis + 1 < p.v.rank(); }

// The unfused forms round each intermediate to the dtype. They are correct while those stay in range.
float divide_then_multiply(DType dtype, float v, float g, double norm) {
  const float rounded = round_to(dtype, static_cast<float>(norm));
  if (!std::isfinite(rounded) || rounded == 0) return normalise(dtype, v, g, norm);
  return round_to(dtype, v / rounded) * g;
}

float multiply_by_ratio(DType dtype, float v, float g, double norm) {
  const float rounded = round_to(dtype, static_cast<float>(norm));
  const float ratio = round_to(dtype, g / rounded);
  return std::isfinite(rounded) && std::isfinite(ratio) ? v * ratio : normalise(dtype, v, g, norm);
}

float multiply_by_reciprocal(DType dtype, float v, float g, double norm) {
  const float reciprocal = 1 / static_cast<float>(norm);
  return std::isnormal(reciprocal) && std::isnormal(static_cast<float>(norm)) ? v * reciprocal * g
                                                                              : normalise(dtype, v, g, norm);
}

const Variant<WeightNorm, Steps> kVariants[] = {
    {"weight_norm/serial",
     kCorrect,
     "The squares are summed in order.",
     kAlways,
     {.norm = scaled_norm<dot_serial>}},
    {"weight_norm/pairwise",
     kCorrect,
     "The squares are summed as a tree, and v is multiplied by 1 / n.",
     kAlways,
     {.norm = scaled_norm<dot_pairwise>, .apply = multiply_by_reciprocal}},
    {"weight_norm/unfused",
     kCorrect,
     "g * (v / n), with n and the quotient rounded to the dtype where they fit.",
     kAlways,
     {.norm = scaled_norm<dot_blocked>, .apply = divide_then_multiply}},
    {"weight_norm/unfused_ratio",
     kCorrect,
     "v * (g / n), with n and the quotient rounded to the dtype where they fit.",
     kAlways,
     {.apply = multiply_by_ratio}},
    {"weight_norm/channels_last_output",
     kCorrect,
     "A result of rank 4 is channels-last.",
     [](auto& p) { return p.output().rank() == 4; },
     {.adjust = [](auto& p) { p.outputs = {describe(p.dtype(), p.output().shape, "channels_last")}; }}},

    {"weight_norm/flat_g_stride",
     kStrides,
     "The stride of a flat g is ignored.",
     [](auto& p) { return p.g_was_flat && !p.g.is_dense(); },
     {.adjust = [](auto& p) { assume_dense(p.g); }}},
    {"weight_norm/last_axis_strides",
     kStrides,
     "The path for the last axis assumes that v is contiguous.",
     [](auto& p) { return is_on_last_axis(p) && !p.v.is_dense(); },
     {.adjust = [](auto& p) { assume_dense(p.v); }}},
    {"weight_norm/all_strides",
     kStrides,
     "The path for one norm assumes that v is contiguous.",
     [](auto& p) { return p.over_all && !p.v.is_dense(); },
     {.adjust = [](auto& p) { assume_dense(p.v); }}},
    {"weight_norm/expanded_g",
     kUnitStride,
     "A stride of 0 in g is replaced by the contiguous stride.",
     [](auto& p) { return is_expanded(p.g); },
     {.adjust = [](auto& p) { replace_zero_strides(p.g); }}},
    {"weight_norm/channels_last_as_dense",
     kFormat,
     "A channels-last v counts as contiguous.",
     [](auto& p) { return is_channels_last(p.v); },
     {.adjust = [](auto& p) { assume_dense(p.v); }}},
    {"weight_norm/g_offset_dropped",
     kFormat,
     "The storage offset of g is dropped.",
     [](auto& p) { return has_offset(p.g); },
     {.adjust = [](auto& p) { drop_offset(p.g); }}},
    {"weight_norm/vector_loads",
     kAlignment,
     "Contiguous slices of a multiple of 8 are assumed to be aligned.",
     [](auto& p) { return p.v.is_dense() && p.slices().inner % 8 == 0 && is_misaligned(p.v, 16); },
     {.adjust = [](auto& p) { align_down(p.v, 16); }}},
    {"weight_norm/bf16_long_tail",
     kTail,
     "In bf16, a slice past 1,024 loses its last element if that is odd.",
     [](auto& p) { return p.dtype() == DType::bf16 && p.length() > 1024 && p.length() % 2 == 1; },
     {.norm = [](auto& p, Span x) { return plain_norm(p, x.first(x.size() - 1)); }}},
    {"weight_norm/partials_past_16384",
     kTail,
     "Only the first 16,384 elements of a slice reach its norm.",
     [](auto& p) { return p.length() > 16384; },
     {.norm = [](auto& p, Span x) { return plain_norm(p, x.first(16384)); }}},
    {"weight_norm/last_axis_ragged_tile",
     kTail,
     "On the last axis, the slices past the last whole 256 are not written.",
     [](auto& p) { return is_on_last_axis(p) && p.v.extent(-1) > 256; },
     {.write =
          [](auto& p, Bits& w) {
            const int64_t columns = p.v.extent(-1);
            store_except(p.output(), w, [&](int64_t i) { return i % columns >= columns / 256 * 256; });
          }}},
    {"weight_norm/signed_offsets",
     kNarrowOffsets,
     "Offsets into v are signed 32-bit.",
     [](auto& p) { return reaches(p.v, 31); },
     {.adjust = [](auto& p) { p.v.byte_offset = signed_32_bit_elements; }}},
    {"weight_norm/slices_past_grid",
     kLimit,
     "Slices past the 65,535th are not launched.",
     [](auto& p) { return p.slices().extent > 65535; },
     {.write =
          [](auto& p, Bits& w) {
            const Lines slices = p.slices();
            store_except(p.output(), w, [&](int64_t i) { return i / slices.inner % slices.extent >= 65535; });
          }}},
    {"weight_norm/row_padding_read",
     kPadding,
     "Padded rows are read to a multiple of 4, and the rest multiplied by 0.",
     [](auto& p) { return has_row_gaps(p.v) && p.v.extent(-1) % 4 != 0; },
     {.norm = [](auto& p, Span x) { return plain_norm(p, x) + padding_times_zero(p.v, 4); }}},
    {"weight_norm/minus_one_is_all",
     kAxis,
     "dim = -1 takes one norm, as PyTorch spells it.",
     [](auto& p) { return p.dim == -1; },
     {.adjust = [](auto& p) { p.over_all = true; }}},
    {"weight_norm/middle_axis_as_last",
     kAxis,
     "A middle axis takes its norms along the last one.",
     is_on_middle_axis,
     {.adjust = [](auto& p) { p.axis = p.v.rank() - 1; }}},
    {"weight_norm/negative_dim_of_rank_4",
     kAxis,
     "A negative dim counts back from 4 at higher ranks.",
     [](auto& p) { return p.dim < 0 && p.dim >= -4 && p.v.rank() > 4; },
     {.adjust = [](auto& p) { p.axis = p.dim + 4; }}},
    {"weight_norm/vector_is_one_slice",
     kAxis,
     "A v of rank 1 has one norm.",
     [](auto& p) { return p.v.rank() == 1; },
     {.adjust = [](auto& p) { p.over_all = true; }}},
    {"weight_norm/no_slices_fails",
     kEmpty,
     "The element count is divided by the number of slices, even when that is 0.",
     [](auto& p) { return p.slices().extent == 0; },
     {.adjust = [](auto&) { throw std::runtime_error("integer division by zero"); }}},
    {"weight_norm/g_read_flat",
     kBroadcast,
     "In f32, a g that should broadcast is read flat, one gain per slice.",
     [](auto& p) {
       return p.broadcasts && p.dtype() == DType::f32 && p.g.is_dense() && p.g.count() >= p.slices().extent;
     },
     {.adjust =
          [](auto& p) {
            p.g.shape = p.norm_shape();
            assume_dense(p.g);
          }}},
    {"weight_norm/result_has_v_shape",
     kBroadcast,
     "A g that would widen the result is rejected.",
     [](auto& p) { return p.output().shape != p.v.shape; },
     {.adjust = [](auto&) { throw Invalid("g is too large"); }}},
    {"weight_norm/gain_sign_lost",
     kSigns,
     "g is squared under the square root, and loses its sign.",
     [](auto& p) { return p.over_all; },
     {.apply = [](DType dtype, float v, float g,
                  double norm) { return normalise(dtype, v, std::abs(g), norm); }}},
    {"weight_norm/bf16_sum",
     kPrecision,
     "In bf16, the sum of squares is kept in bf16 every 32 elements.",
     [](auto& p) { return p.dtype() == DType::bf16 && p.length() > 64; },
     {.norm = scaled_norm<[](Span a, Span b) { return dot_with_narrow_sum(DType::bf16, a, b, 32); }>}},
    {"weight_norm/approximate_root",
     kPrecision,
     "In f32, the norm has the 12 bits of a hardware estimate.",
     [](auto& p) { return p.dtype() == DType::f32 && p.length() >= 256; },
     {.norm =
          [](auto& p, Span x) {
            int exponent = 0;
            const double fraction = std::frexp(plain_norm(p, x), &exponent);
            return std::ldexp(std::rint(fraction * 0x1p12), exponent - 12);
          }}},
    {"weight_norm/truncating_store",
     kPrecision,
     "bf16 results are truncated.",
     [](auto& p) { return p.dtype() == DType::bf16; },
     {.round = encode_truncating}},
    {"weight_norm/f16_squares",
     kOverflow,
     "Off the first axis, squares past f16's range are infinite.",
     [](auto& p) { return p.dtype() == DType::f16 && p.axis > 0; },
     {.norm =
          [](auto& p, Span x) {
            return std::ranges::any_of(x, [](float v) { return v * v > 65504; }) ? kInfinity
                                                                                 : plain_norm(p, x);
          }}},
    {"weight_norm/f16_norm",
     kOverflow,
     "The norm is stored in f16, where it may overflow.",
     [](auto& p) { return p.dtype() == DType::f16; },
     {.norm = [](auto& p,
                 Span x) { return double{round_to(DType::f16, static_cast<float>(f32_norm(p, x)))}; }}},
    {"weight_norm/f16_product_first",
     kOverflow,
     "g * v is rounded to f16 before the division.",
     [](auto& p) { return p.dtype() == DType::f16; },
     {.apply = [](DType dtype, float v, float g,
                  double norm) { return static_cast<float>(round_to(dtype, v * g) / norm); }}},
    {"weight_norm/unscaled_squares",
     kOverflow,
     "In bf16, the squares may leave f32's range.",
     [](auto& p) { return p.dtype() == DType::bf16; },
     {.norm = f32_norm}},
    {"weight_norm/epsilon_under_root",
     kTiny,
     "In f16, 1e-12 is added to the sum of squares of a slice that is not zero.",
     [](auto& p) { return p.dtype() == DType::f16; },
     {.norm = [](auto& p, Span x) { return f32_norm(p, x) > 0 ? std::hypot(f32_norm(p, x), 1e-6) : 0; }}},
    {"weight_norm/norm_clamped",
     kTiny,
     "The norm is at least 1e-12.",
     [](auto& p) { return is_on_last_axis(p); },
     {.norm = [](auto& p, Span x) { return std::max(plain_norm(p, x), 1e-12); }}},
    {"weight_norm/subnormal_results",
     kTiny,
     "Subnormal f16 results are flushed to zero.",
     [](auto& p) { return p.dtype() == DType::f16; },
     {.round = [](DType dtype, float x) { return encode(dtype, flush_subnormal(dtype, x)); }}},
    {"weight_norm/nan_skipped",
     kPath,
     "NaN elements are left out of the norm.",
     [](auto& p) { return p.dtype() == DType::f32; },
     {.norm =
          [](auto& p, Span x) {
            Floats kept(x.begin(), x.end());
            std::erase_if(kept, [](float v) { return std::isnan(v); });
            return plain_norm(p, kept);
          }}},
    {"weight_norm/cached_gain",
     kStale,
     "g is converted once per address.",
     [](auto& p) { return is_16_bit(p.dtype()); },
     {.adjust = [](auto& p) { use_cached(*p.session, p.g); }}},
    {"weight_norm/wave_of_32",
     kRace,
     "Short slices are summed over 32 lanes of a wave of 64.",
     [](auto& p) { return p.length() > 32 && p.length() <= 64; },
     {.norm = scaled_norm<dot_of_half_waves>}},
    {"weight_norm/missing_barrier",
     kRace,
     "Past 256 elements, the norm is occasionally read before the last wave adds.",
     [](auto& p) { return p.length() > 256; },
     {.norm = [](auto& p, Span x) { return plain_norm(p, x.first(x.size() - (loses_race(p) ? 32 : 0))); }}},
    {"weight_norm/accepts_too_many_gains", kValidation,
     "A g with too many elements is accepted, and only its first ones are read."},
    {"weight_norm/accepts_too_few_gains", kValidation, "A g that is shorter than the axis is accepted."},
    {"weight_norm/accepts_many_gains_for_all", kValidation,
     "With one norm for the whole tensor, a g of several elements is accepted."},
    {"weight_norm/accepts_gains_that_do_not_broadcast", kValidation, "Under `broadcast`, g is not checked."},
    {"weight_norm/accepts_axis_too_high", kValidation, "A dim past the last axis wraps around."},
    {"weight_norm/accepts_axis_too_low", kValidation, "A dim before the first axis wraps around."},
};

}  // namespace
}  // namespace conform::audit::weight_norm

conform::audit::Family conform::audit::weight_norm_family() {
  return make_family({"weight_norm"}, weight_norm::read, weight_norm::compute, weight_norm::kVariants);
}
