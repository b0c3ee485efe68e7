#include "device_impls/audit/core/mistakes.h"
#include "device_impls/audit/pixel_shuffle/plain.h"

namespace conform::audit::pixel_shuffle {
namespace {

void use_other_order(Shuffle& p) { p.is_dcr = !p.is_dcr; }
void write_channels_last(Shuffle& p) { p.outputs = {describe(p.dtype(), p.output().shape, "channels_last")}; }
int64_t transposed_block(const Shuffle& p, int64_t c, int64_t i, int64_t j) {
  return deep_channel(p, c, j, i);
}

const Variant<Shuffle, Steps> kVariants[] = {
    {"pixel_shuffle/channels_last_output",
     kCorrect,
     "A result of rank 4 is channels-last.",
     [](auto& p) { return p.x.rank() == 4; },
     {.adjust = write_channels_last}},
    {"pixel_unshuffle/keeps_format",
     kCorrect,
     "A channels-last input gives a channels-last result.",
     [](auto& p) { return is_channels_last(p.x); },
     {.adjust = write_channels_last}},

    {"pixel_shuffle/width_stride",
     kStrides,
     "Unless it is channels-last, a row is assumed to be contiguous.",
     [](auto& p) { return has_inner_stride(p.x) && !is_channels_last(p.x); },
     {.adjust = [](auto& p) { assume_unit_inner_stride(p.x); }}},
    {"pixel_unshuffle/cropped_rows",
     kStrides,
     "The rows of a cropped image are assumed to be adjacent.",
     [](auto& p) { return has_row_gaps(p.x); },
     {.adjust = [](auto& p) { assume_packed(p.x, p.x.rank() - 2); }}},
    {"pixel_shuffle/batch_axes_folded",
     kStrides,
     "Two batch axes are folded into one without checking strides.",
     [](auto& p) { return p.x.rank() > 4 && p.x.shape[1] > 1 && !p.x.is_dense(); },
     {.adjust = [](auto& p) { assume_packed(p.x, 0); }}},
    {"pixel_unshuffle/expanded_input",
     kUnitStride,
     "A stride of 0 is replaced by the contiguous stride.",
     [](auto& p) { return is_expanded(p.x); },
     {.adjust = [](auto& p) { replace_zero_strides(p.x); }}},
    {"pixel_shuffle/channels_last_offset",
     kFormat,
     "A channels-last input loses its storage offset.",
     [](auto& p) { return is_channels_last(p.x) && has_offset(p.x); },
     {.adjust = [](auto& p) { drop_offset(p.x); }}},
    {"pixel_unshuffle/channels_last_order",
     kFormat,
     "The channels-last path knows only the order dcr.",
     [](auto& p) { return is_channels_last(p.x) && !p.is_dcr; },
     {.adjust = use_other_order}},
    {"pixel_unshuffle/pair_loads",
     kAlignment,
     "With factor 2, pairs of elements are assumed to be aligned.",
     [](auto& p) { return p.r == 2 && p.x.is_dense() && is_misaligned(p.x, 2 * bytes_of(p.dtype())); },
     {.adjust = [](auto& p) { align_down(p.x, 2 * bytes_of(p.dtype())); }}},
    {"pixel_shuffle/ragged_row_tile",
     kTail,
     "Past 256 columns, a row's last partial tile is not written.",
     [](auto& p) { return p.width * p.r > 256; },
     {.write =
          [](auto& p, Bits& y) {
            const int64_t columns = p.width * p.r;
            store_except(p.output(), y, [&](int64_t i) { return i % columns >= columns / 256 * 256; });
          }}},
    {"pixel_shuffle/byte_offsets",
     kNarrowOffsets,
     "Byte offsets into x are unsigned 32-bit.",
     [](auto& p) { return reaches(p.x, 30); },
     {.adjust = [](auto& p) { p.x.byte_offset = unsigned_32_bit_bytes; }}},
    {"pixel_unshuffle/planes_past_grid",
     kLimit,
     "Planes past the 65,535th are not launched.",
     [](auto& p) { return p.images * p.channels > 65535; },
     {.write =
          [](auto& p, Bits& y) {
            store_except(p.output(), y,
                         [&](int64_t i) { return i / (p.height * p.width * p.r * p.r) >= 65535; });
          }}},
    {"pixel_unshuffle/rank_3_refused",
     kAxis,
     "An image without a batch axis is rejected.",
     [](auto& p) { return p.x.rank() == 3; },
     {.adjust = [](auto&) { throw Invalid("x is not of rank 4"); }}},
    {"pixel_unshuffle/empty_keeps_shape",
     kEmpty,
     "An empty input is returned as it is.",
     [](auto& p) { return p.x.count() == 0; },
     {.adjust = [](auto& p) { p.outputs = {describe(p.dtype(), p.x.shape)}; }}},
    {"pixel_shuffle/no_channels_refused",
     kEmpty,
     "Fewer channels than the factor squared are rejected, even zero channels.",
     [](auto& p) { return p.channels == 0; },
     {.adjust = [](auto&) { throw Invalid("too few channels"); }}},
    {"pixel_shuffle/factor_1_copies_flat",
     kPath,
     "Factor 1 copies memory flat, whatever the strides.",
     [](auto& p) { return p.r == 1 && !p.x.is_dense(); },
     {.adjust = [](auto& p) { assume_dense(p.x); }}},
    {"pixel_shuffle/through_f32",
     kPath,
     "bf16 elements pass through arithmetic, which changes NaNs and -0.",
     [](auto& p) { return p.dtype() == DType::bf16; },
     {.write =
          [](auto& p, Bits& y) {
            canonicalise(p.dtype(), y);
            store(p.output(), y);
          }}},
    {"pixel_shuffle/dcr_ignored_for_bytes",
     kShuffleOrder,
     "The path for one-byte elements knows only the order crd.",
     [](auto& p) { return p.is_dcr && bytes_of(p.dtype()) == 1; },
     {.adjust = use_other_order}},
    {"pixel_shuffle/block_transposed",
     kShuffleOrder,
     "Past factor 4, each block is transposed.",
     [](auto& p) { return p.r > 4; },
     {.channel = transposed_block}},
    {"pixel_unshuffle/dcr_block_transposed",
     kShuffleOrder,
     "In the order dcr with factor 3, each block is transposed.",
     [](auto& p) { return p.is_dcr && p.r == 3; },
     {.channel = transposed_block}},
    {"pixel_shuffle/square_as_double",
     kShuffleOrder,
     "r * r is computed as 2 r.",
     [](auto& p) { return !p.is_dcr && p.r > 2; },
     {.channel = [](auto& p, int64_t c, int64_t i, int64_t j) { return (2 * c + i) * p.r + j; }}},
    {"pixel_unshuffle/height_for_width",
     kShuffleOrder,
     "The row stride is the lesser of the height and the width.",
     [](auto& p) { return p.height < p.width; },
     {.pixel = [](auto& p, int64_t h, int64_t w) { return h * p.height + w; }}},
    {"pixel_shuffle/vector_store_overrun",
     kWrites,
     "Bytes are stored four at a time, past a ragged end.",
     [](auto& p) { return bytes_of(p.dtype()) == 1 && p.width * p.r % 4 != 0; },
     {.write = [](auto& p, Bits& y) { store_whole_vectors(p.output(), y, 4); }}},
    {"pixel_shuffle/cached_contiguous_copy",
     kStale,
     "A strided input is made contiguous once and cached by address.",
     [](auto& p) { return !p.x.is_dense(); },
     {.adjust = [](auto& p) { use_cached(*p.session, p.x); }}},
    {"pixel_shuffle/accepts_rank_under_3", kValidation, "An input of rank 2 is accepted."},
    {"pixel_shuffle/accepts_a_negative_factor", kValidation,
     "A negative factor is accepted, since only its square is checked."},
    {"pixel_shuffle/accepts_a_factor_that_overflows", kValidation,
     "A factor whose square overflows is accepted."},
    {"pixel_shuffle/accepts_channels_divisible_once", kValidation,
     "Channels that are a multiple of the factor, but not of its square, are accepted."},
    {"pixel_unshuffle/accepts_factor_0", kValidation, "A factor of 0 is treated as 1."},
    {"pixel_unshuffle/accepts_ragged_height", kValidation,
     "A height that is not a multiple of the factor is accepted."},
    {"pixel_unshuffle/accepts_ragged_width", kValidation,
     "A width that is not a multiple of the factor is accepted."},
};

}  // namespace
}  // namespace conform::audit::pixel_shuffle

conform::audit::Family conform::audit::pixel_shuffle_family() {
  return make_family({"pixel_shuffle", "pixel_unshuffle"}, pixel_shuffle::read, pixel_shuffle::compute,
                     pixel_shuffle::kVariants);
}
