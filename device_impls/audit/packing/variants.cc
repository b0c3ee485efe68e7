#include "device_impls/audit/core/mistakes.h"
#include "device_impls/audit/packing/plain.h"

namespace conform::audit::packing {
namespace {

const Variant<Packing, Steps> kVariants[] = {
    {"pack/source_pitch",
     kStrides,
     "A padded source's rows are assumed to be adjacent.",
     [](auto& p) { return has_row_gaps(p.x); },
     {.adjust = [](auto& p) { assume_dense(p.x); }}},
    {"unpack/buffer_stride",
     kStrides,
     "The buffer is assumed to be contiguous.",
     [](auto& p) { return has_inner_stride(p.x); },
     {.adjust = [](auto& p) { assume_dense(p.x); }}},
    {"pack/channels_last_source",
     kFormat,
     "A channels-last source counts as contiguous.",
     [](auto& p) { return is_channels_last(p.x); },
     {.adjust = [](auto& p) { assume_dense(p.x); }}},
    {"unpack/word_loads",
     kAlignment,
     "A buffer of bytes is assumed to be aligned to 4.",
     [](auto& p) { return bytes_of(p.dtype()) == 1 && is_misaligned(p.x, 4); },
     {.adjust = [](auto& p) { align_down(p.x, 4); }}},
    {"pack/signed_offsets",
     kNarrowOffsets,
     "Offsets into x are signed 32-bit.",
     [](auto& p) { return reaches(p.x, 31); },
     {.adjust = [](auto& p) { p.x.byte_offset = signed_32_bit_elements; }}},
    {"pack/padding_unwritten",
     kWrites,
     "In chw4, the padding is left as it was.",
     [](auto& p) { return p.packed.layout == "chw4"; },
     {.padding = [](auto& p) { return load_bits(p.output()); }}},
    {"pack/padding_rows_unwritten",
     kWrites,
     "With whole panels, col32_2r_4r4 leaves its padding rows as they were.",
     [](auto& p) { return p.packed.layout == "col32_2r_4r4" && p.columns() % 32 == 0; },
     {.padding = [](auto& p) { return load_bits(p.output()); }}},
    {"pack/padding_is_128",
     kPadding,
     "u8 is padded with 128, the usual zero point.",
     [](auto& p) { return p.dtype() == DType::u8; },
     {.padding = [](auto& p) { return Bits(p.output().count(), 128); }}},
    {"pack/empty_has_a_tile",
     kEmpty,
     "An empty matrix packs into one tile.",
     [](auto& p) { return p.packed.is_tiled() && p.x.count() == 0; },
     {.adjust = [](auto& p) { p.outputs = {describe(p.dtype(), {32})}; }, .write = [](auto&, Bits&) {}}},
    {"pack/ampere_rows_in_order",
     kTiledOrder,
     "col32_2r_4r4 does not interleave its rows.",
     [](auto& p) { return p.packed.layout == "col32_2r_4r4"; },
     {.adjust = [](auto& p) { p.packed.layout = "col32"; }}},
    {"pack/vnni_by_bytes",
     kTiledOrder,
     "For 16-bit elements, vnni4 groups four bytes, not four elements.",
     [](auto& p) { return p.packed.layout == "vnni4" && is_16_bit(p.dtype()); },
     {.places =
          [](auto& p) {
            Offsets places;
            for (int64_t i = 0; i < p.x.count(); ++i)
              places.push_back(i % p.columns() / 2 * 2 * p.rows() + i / p.columns() * 2 +
                               i % p.columns() % 2);
            return places;
          }}},
    {"unpack/panels_not_padded",
     kTiledOrder,
     "The panels of col4_4r2_8c are assumed to be 32 R apart.",
     [](auto& p) { return p.packed.layout == "col4_4r2_8c"; },
     {.adjust = [](auto& p) { p.packed.ld = 32 * p.rows(); }}},
    {"unpack/images_not_padded",
     kTiledOrder,
     "Past 32 channels, images in chw32 are assumed to be C H W apart.",
     [](auto& p) { return p.packed.layout == "chw32" && p.packed.shape[1] > 32; },
     {.places =
          [](auto& p) {
            Offsets places = offsets_of(p.packed);
            const int64_t image = p.packed.count() / p.packed.shape[0];
            for (int64_t i = 0; i < std::ssize(places); ++i)
              places[i] = places[i % image] + i / image * image;
            return places;
          }}},
    {"unpack/third_panel",
     kTail,
     "In col32, panels alternate between the first two.",
     [](auto& p) { return p.packed.layout == "col32"; },
     {.places =
          [](auto& p) {
            Offsets places = offsets_of(p.packed);
            for (int64_t& place : places) place %= 2 * p.packed.ld;
            return places;
          }}},
    {"reorder/same_layout_keeps_pitch",
     kTiledOrder,
     "Within one tiled layout, the source's pitch is assumed to be the smallest.",
     [](auto& p) { return p.x.is_tiled() && p.x.layout == p.packed.layout; },
     {.adjust = [](auto& p) { p.x.ld = p.packed.ld; }}},
    {"reorder/tiled_source_as_col32",
     kTiledOrder,
     "A source in col4_4r2_8c is read as col32.",
     [](auto& p) { return p.x.layout == "col4_4r2_8c"; },
     {.adjust = [](auto& p) { p.x.layout = "col32"; }}},
    {"reorder/cached",
     kStale,
     "Weights are reordered once and cached by address.",
     [](auto& p) { return p.packed.is_tiled(); },
     {.adjust = [](auto& p) { use_cached(*p.session, p.x); }}},
    {"unpack/accepts_a_misshapen_buffer", kValidation, "The buffer's length is not checked."},
};

}  // namespace
}  // namespace conform::audit::packing

conform::audit::Family conform::audit::packing_family() {
  return make_family({"pack", "unpack", "reorder"}, packing::read, packing::compute, packing::kVariants);
}
