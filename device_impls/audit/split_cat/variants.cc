#include "device_impls/audit/core/mistakes.h"
#include "device_impls/audit/split_cat/plain.h"

namespace conform::audit::split_cat {
namespace {

bool is_uneven(const Split& p) { return p.length(0) != p.length(p.outputs.size() - 1); }
bool is_strided(const Tensor& tensor) { return !tensor.is_dense(); }

bool has_empty_piece(const Split& p) {
  return std::ranges::any_of(p.outputs, [&](const Tensor& piece) { return piece.shape[p.axis] == 0; });
}

const Variant<Split, SplitSteps> kSplitVariants[] = {
    {"split/column_major_pieces",
     kCorrect,
     "Pieces of rank 2 are column-major.",
     [](auto& p) { return p.x.rank() == 2; },
     {.adjust =
          [](auto& p) {
            for (Tensor& piece : p.outputs) piece = describe(piece.dtype, piece.shape, "col");
          }}},

    {"split/first_axis_copies_flat",
     kStrides,
     "On the first axis, pieces are copied as flat memory.",
     [](auto& p) { return p.axis == 0 && !p.x.is_dense(); },
     {.adjust = [](auto& p) { assume_dense(p.x); }}},
    {"split/start_from_shape",
     kStrides,
     "A piece's start comes from the shape, not from the stride.",
     [](auto& p) { return !p.x.is_dense(); },
     {.load =
          [](auto& p, size_t piece) {
            Tensor view = p.view(piece);
            view.data =
                p.x.data + p.starts[piece] * lines_along(p.x.shape, p.axis).inner * bytes_of(p.dtype());
            return load_bits(view);
          }}},
    {"split/expanded_input",
     kUnitStride,
     "A stride of 0 is replaced by the contiguous stride.",
     [](auto& p) { return is_expanded(p.x); },
     {.adjust = [](auto& p) { replace_zero_strides(p.x); }}},
    {"split/one_piece_offset",
     kFormat,
     "A single piece is copied from the start of the storage.",
     [](auto& p) { return p.outputs.size() == 1 && has_offset(p.x); },
     {.adjust = [](auto& p) { drop_offset(p.x); }}},
    {"split/vector_loads",
     kAlignment,
     "A piece with rows of whole 16-byte vectors is assumed to start on one.",
     [](auto& p) { return p.x.is_dense() && p.axis + 1 == p.x.rank(); },
     {.load =
          [](auto& p, size_t piece) {
            Tensor view = p.view(piece);
            if (p.length(piece) * bytes_of(p.dtype()) % 16 == 0) align_down(view, 16);
            return load_bits(view);
          }}},
    {"split/signed_offsets",
     kNarrowOffsets,
     "A piece's start is a signed 32-bit offset.",
     [](auto& p) { return reaches(p.x, 31); },
     {.load =
          [](auto& p, size_t piece) {
            Tensor view = p.view(piece);
            view.data =
                p.x.data + signed_32_bit_elements(p.starts[piece] * p.x.strides[p.axis], bytes_of(p.dtype()));
            return load_bits(view);
          }}},
    {"split/pieces_past_256",
     kLimit,
     "A piece's number is held in a byte.",
     [](auto& p) { return p.outputs.size() > 256; },
     {.adjust =
          [](auto& p) {
            for (size_t piece = 256; piece < p.starts.size(); ++piece)
              p.starts[piece] = p.starts[piece % 256];
          }}},
    {"split/lowest_dim_refused",
     kAxis,
     "dim = -rank is refused.",
     [](auto& p) { return p.dim == -static_cast<int64_t>(p.x.rank()); },
     {.adjust = [](auto&) { throw Invalid("dim is out of range"); }}},
    {"split/empty_axis_gives_nothing",
     kEmpty,
     "An empty axis gives no piece.",
     [](auto& p) { return p.has_one_size && has_empty_piece(p); },
     {.adjust = [](auto& p) { p.cut({}); }}},
    {"split/start_after_empty_piece",
     kEmpty,
     "The piece after an empty one starts one too early.",
     has_empty_piece,
     {.adjust =
          [](auto& p) {
            for (size_t piece = 1; piece < p.starts.size(); ++piece) {
              if (p.length(piece - 1) == 0 && p.starts[piece] > 0) --p.starts[piece];
            }
          }}},
    {"split/remainder_dropped",
     kPieces,
     "With one size, a shorter last piece is dropped.",
     [](auto& p) { return p.has_one_size && is_uneven(p); },
     {.adjust = [](auto& p) { p.outputs.pop_back(); }}},
    {"split/last_start_from_own_length",
     kPieces,
     "With one size, a piece starts at its number times its own length.",
     [](auto& p) { return p.has_one_size && is_uneven(p); },
     {.adjust =
          [](auto& p) { p.starts.back() = (std::ssize(p.starts) - 1) * p.length(p.starts.size() - 1); }}},
    {"split/equal_ends_mean_even",
     kPieces,
     "When the first and last pieces have the same size, all are assumed to have it.",
     [](auto& p) { return !p.has_one_size && p.outputs.size() > 2 && !is_uneven(p); },
     {.adjust =
          [](auto& p) {
            p.starts.back() = std::min(p.starts.back(), (std::ssize(p.starts) - 1) * p.length(0));
          }}},
    {"split/accepts_sizes_that_fall_short", kValidation,
     "Sizes that add up to less than the axis are accepted."},
    {"split/accepts_sizes_that_run_over", kValidation, "The last piece is cut short without an error."},
    {"split/accepts_negative_sizes", kValidation, "Only the sum of the sizes is checked."},
    {"split/accepts_a_negative_size", kValidation, "A negative size is accepted."},
    {"split/accepts_axis_too_high", kValidation, "A dim past the last axis wraps around."},
};

const Variant<Cat, CatSteps> kCatVariants[] = {
    {"cat/channels_last_output",
     kCorrect,
     "A result of rank 4 is channels-last.",
     [](auto& p) { return p.output().rank() == 4; },
     {.adjust = [](auto& p) { p.outputs = {describe(p.dtype(), p.output().shape, "channels_last")}; }}},

    {"cat/only_first_piece_inspected",
     kStrides,
     "If the first piece is contiguous, all are assumed to be.",
     [](auto& p) { return p.pieces[0].is_dense() && std::ranges::any_of(p.pieces, is_strided); },
     {.adjust = [](auto& p) { std::ranges::for_each(p.pieces, assume_dense); }}},
    {"cat/expanded_piece",
     kUnitStride,
     "A stride of 0 is replaced by the contiguous stride.",
     [](auto& p) { return std::ranges::any_of(p.pieces, is_expanded); },
     {.adjust = [](auto& p) { std::ranges::for_each(p.pieces, replace_zero_strides); }}},
    {"cat/format_of_first_piece",
     kFormat,
     "If the first piece is channels-last, contiguous ones are assumed to be too.",
     [](auto& p) { return is_channels_last(p.pieces[0]); },
     {.adjust =
          [](auto& p) {
            for (Tensor& piece : p.pieces) {
              if (piece.is_dense())
                piece.strides = describe(piece.dtype, piece.shape, "channels_last").strides;
            }
          }}},
    {"cat/vector_stores",
     kAlignment,
     "A piece with rows of whole 16-byte vectors is assumed to land on one.",
     [](auto& p) { return p.axis + 1 == p.output().rank(); },
     {.write =
          [](Tensor& place, size_t, auto& bits) {
            if (place.extent(-1) * bytes_of(place.dtype) % 16 == 0) align_down(place, 16);
            store(place, bits);
          }}},
    {"cat/grid_from_first_piece",
     kTail,
     "Past 1,024 elements, the launch is sized for the first piece.",
     [](auto& p) { return p.output().count() > 1024; },
     {.load =
          [](auto& p, size_t piece) {
            Bits bits = load_bits(p.pieces[piece]);
            for (size_t i = (p.pieces[0].count() / 1024 + 1) * 1024; i < bits.size(); ++i) bits[i] = 0;
            return bits;
          }}},
    {"cat/unsigned_offsets",
     kNarrowOffsets,
     "Offsets into a piece are unsigned 32-bit.",
     [](auto& p) { return std::ranges::any_of(p.pieces, [](auto& piece) { return reaches(piece, 32); }); },
     {.adjust =
          [](auto& p) {
            for (Tensor& piece : p.pieces) piece.byte_offset = unsigned_32_bit_elements;
          }}},
    {"cat/pieces_past_128",
     kLimit,
     "Pieces past the 128th are not copied.",
     [](auto& p) { return p.pieces.size() > 128; },
     {.write =
          [](Tensor& place, size_t piece, auto& bits) {
            if (piece < 128) store(place, bits);
          }}},
    {"cat/rank_over_4",
     kAxis,
     "Past rank 4, a strided piece's outer axes are folded together.",
     [](auto& p) { return p.output().rank() > 4 && std::ranges::any_of(p.pieces, is_strided); },
     {.adjust =
          [](auto& p) {
            for (Tensor& piece : p.pieces) assume_packed(piece, 0);
          }}},
    {"cat/stops_at_empty_piece",
     kEmpty,
     "An empty piece after the first ends the list.",
     [](auto& p) { return p.pieces.size() > 2; },
     {.adjust =
          [](auto& p) {
            const auto is_empty = [](const Tensor& piece) { return piece.count() == 0; };
            p.pieces.erase(std::find_if(p.pieces.begin() + 1, p.pieces.end(), is_empty), p.pieces.end());
          }}},
    {"cat/empty_takes_first_shape",
     kEmpty,
     "An empty result has the first piece's shape.",
     [](auto& p) { return p.output().count() == 0; },
     {.adjust = [](auto& p) { p.outputs = {describe(p.dtype(), p.pieces[0].shape)}; }}},
    {"cat/through_f32",
     kPath,
     "f16 elements pass through arithmetic, which changes NaNs and -0.",
     [](auto& p) { return p.dtype() == DType::f16; },
     {.load =
          [](auto& p, size_t piece) {
            Bits bits = load_bits(p.pieces[piece]);
            canonicalise(p.dtype(), bits);
            return bits;
          }}},
    {"cat/s32_through_f32",
     kPrecision,
     "s32 elements keep 24 bits.",
     [](auto& p) { return p.dtype() == DType::s32; },
     {.load =
          [](auto& p, size_t piece) {
            Bits bits;
            for (const float x : load_floats(p.pieces[piece])) bits.push_back(std::llrint(x));
            return bits;
          }}},
    {"cat/accepts_unequal_ranks", kValidation, "The ranks are not compared."},
    {"cat/accepts_unequal_outer_extents", kValidation, "Sizes before the axis are not compared."},
    {"cat/accepts_unequal_inner_extents", kValidation, "Sizes after the axis are not compared."},
    {"cat/accepts_a_misshapen_empty_piece", kValidation, "The shape of an empty piece is not checked."},
    {"cat/accepts_axis_too_low", kValidation, "A dim before the first axis wraps around."},
};

}  // namespace
}  // namespace conform::audit::split_cat

conform::audit::Family conform::audit::split_family() {
  return make_family({"split"}, split_cat::read_split, split_cat::compute_split, split_cat::kSplitVariants);
}

conform::audit::Family conform::audit::cat_family() {
  return make_family({"cat"}, split_cat::read_cat, split_cat::compute_cat, split_cat::kCatVariants);
}
