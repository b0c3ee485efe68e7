#include "device_impls/audit/core/mistakes.h"
#include "device_impls/audit/fusion/plain.h"

namespace conform::audit::fusion {
namespace {

bool feeds_cat(const Fusion& p) { return p.feeds("cat"); }
bool feeds_matmul(const Fusion& p) { return p.feeds("matmul"); }
bool in_any_case(const Fusion& /*p*/, const Consumer& /*use*/) { return true; }
bool has_only_pieces(const Consumer& cat) { return std::ranges::count(cat.pieces, -1) == 0; }

// What a matmul that loads whole words makes of a piece.
Tensor read_in_words(const Fusion& p, size_t piece) {
  Tensor view = p.view(piece);
  align_down(view, 4);
  for (const size_t axis : outer_axes(p)) align_stride_down(view, axis, 4);
  return view;
}

const Variant<Fusion, Steps> kVariants[] = {
    {"split/always_views",
     kCorrect,
     "Every consumer of a split reads its pieces in place, without a copy.",
     kAlways,
     {.reads_in_place = in_any_case}},

    {"split/cancels_permuted",
     kFusion,
     "A split and cat cancel when the cat takes every piece, in any order.",
     feeds_cat,
     {.cancels =
          [](auto& p, auto& cat) {
            Consumer sorted = cat;
            std::ranges::sort(sorted.pieces);
            return Steps().cancels(p, sorted);
          }}},
    {"split/cancels_repeated",
     kFusion,
     "A split and cat cancel when the cat takes as many pieces as there are, in rising order.",
     feeds_cat,
     {.cancels =
          [](auto& p, auto& cat) {
            return p.is_cat_on_axis(cat) && has_only_pieces(cat) && cat.pieces.size() == p.starts.size() &&
                   std::ranges::is_sorted(cat.pieces);
          }}},
    {"split/cancels_dropped",
     kFusion,
     "A split and cat cancel when the cat takes the first pieces in order.",
     feeds_cat,
     {.cancels =
          [](auto& p, auto& cat) {
            return p.is_cat_on_axis(cat) &&
                   cat.pieces == offsets_of(describe(p.dtype(), {std::ssize(cat.pieces)}));
          }}},
    {"split/cancels_with_extra_input",
     kFusion,
     "A split and cat cancel although the cat has another input.",
     feeds_cat,
     {.cancels =
          [](auto& p, auto& cat) {
            Consumer own = cat;
            std::erase(own.pieces, -1);
            return Steps().cancels(p, own);
          }}},
    {"split/cancels_across_axes",
     kFusion,
     "A split and cat cancel without checking the cat's axis.",
     feeds_cat,
     {.cancels = takes_all_in_order}},
    {"split/cancels_into_output",
     kFusion,
     "A split and cat cancel although the cat's result is a graph output.",
     feeds_cat,
     {.adjust = [](auto& p) { p.consumers[0].makes_graph_output = false; }}},
    {"split/output_piece_overlooked",
     kFusion,
     "Only the first piece is checked for being a graph output.",
     feeds_cat,
     {.adjust = [](auto& p) { p.is_graph_output.resize(1); }}},
    {"split/cancelled_pair_is_dense",
     kFusion,
     "After a split and cat cancel, its input is read as the contiguous result.",
     [](auto& p) { return feeds_cat(p) && !p.x.is_dense(); },
     {.whole =
          [](auto& p) {
            Tensor whole = p.x;
            assume_dense(whole);
            return whole;
          }}},
    {"split/pieces_in_original_order",
     kFusion,
     "A fused cat takes pieces in the split's order.",
     [](auto& p) {
       return p.consumers.size() == 1 && p.is_cat_on_axis(p.consumers[0]) && has_only_pieces(p.consumers[0]);
     },
     {.view =
          [](auto& p, size_t piece) {
            Shape order = p.consumers[0].pieces;
            const size_t place = std::ranges::find(order, static_cast<int64_t>(piece)) - order.begin();
            std::ranges::sort(order);
            return p.view(place < order.size() ? order[place] : piece);
          }}},
    {"split/negative_dim_not_fused",
     kFusion,
     "Axes are compared as written, so -1 against 1 is not fused.",
     [](auto& p) { return feeds_cat(p) && p.dim != p.consumers[0].dim; },
     {.adjust = [](auto& p) { p.consumers.clear(); }}},
    {"split/several_consumers_not_fused",
     kFusion,
     "A split with several consumers is not fused, though the backend declares that fusion.",
     [](auto& p) { return p.consumers.size() > 1; },
     {.adjust = [](auto& p) { p.consumers.clear(); }}},
    {"split/never_cancels",
     kFusion,
     "A split and cat never cancel, though the backend declares that fusion.",
     feeds_cat,
     {.cancels = [](auto&, auto&) { return false; }}},
    {"split/unaligned_pitch_into_matmul",
     kAlignment,
     "Only the pieces' starts are checked for a matmul, not the pitch.",
     [](auto& p) { return feeds_matmul(p) && starts_are_aligned(p) && !pitches_are_aligned(p); },
     {.reads_in_place = in_any_case, .view = read_in_words}},
    {"split/unaligned_start_into_matmul",
     kAlignment,
     "Only the pitch is checked for a matmul, not the pieces' starts.",
     [](auto& p) { return feeds_matmul(p) && !starts_are_aligned(p) && pitches_are_aligned(p); },
     {.reads_in_place = in_any_case, .view = read_in_words}},
    {"split/unaligned_base_into_matmul",
     kAlignment,
     "The input's own offset is left out of the check for a matmul.",
     [](auto& p) { return feeds_matmul(p) && is_misaligned(p.x, 4); },
     {.reads_in_place =
          [](auto& p, auto& use) {
            Fusion without_offset = p;
            drop_offset(without_offset.x);
            return Steps().reads_in_place(without_offset, use);
          },
      .view = read_in_words}},
    {"split/view_loses_offset",
     kPieces,
     "A piece's view starts from the storage, without the input's offset.",
     [](auto& p) { return has_offset(p.x); },
     {.adjust = [](auto& p) { drop_offset(p.x); }}},
    {"split/view_keeps_own_pitch",
     kPieces,
     "A matmul reads a piece's view as contiguous.",
     feeds_matmul,
     {.view =
          [](auto& p, size_t piece) {
            Tensor view = p.view(piece);
            assume_dense(view);
            return view;
          }}},
    {"split/views_evenly_spaced",
     kPieces,
     "For a matmul, piece i starts at i times the shortest length.",
     feeds_matmul,
     {.view =
          [](auto& p, size_t piece) {
            int64_t shortest = p.length(0);
            for (size_t other = 0; other < p.starts.size(); ++other)
              shortest = std::min(shortest, p.length(other));
            return sliced(p.x, p.axis, shortest * static_cast<int64_t>(piece), p.length(piece));
          }}},
};

}  // namespace

Plan plan_split(Fusion problem, Session& session) {
  const Steps steps = choose_steps<Fusion, Steps>(kVariants, "split", problem, session);
  steps.adjust(problem);
  return make_plan(problem, steps);
}

std::vector<Entry> entries() { return entries_of<Fusion, Steps>(kVariants); }

}  // namespace conform::audit::fusion
