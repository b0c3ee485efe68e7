// How split and cat go wrong, alone and fused: the order of the pieces, and where each starts.
#include "references/operators/diagnostics.h"

#include <algorithm>
#include <numeric>

#include "references/formula/mistakes.h"
#include "references/primitives/streaming.h"

namespace conform {
namespace {

size_t axis_of(const CallDesc& call) {
  return resolve_axis(call.attrs.get<int64_t>("dim"), call.shape(0).size());
}

struct Piece {
  int64_t index;
  int64_t start;  // On the axis.
  int64_t length;
  int64_t before;  // The elements of the earlier pieces.
  int64_t count;
};

// `cut` gives the elements of a piece, in any shape.
Mistake with_pieces(const char* id, std::string what, size_t axis,
                    const std::function<TensorView(const TensorView& x, const Piece&)>& cut) {
  return with_evaluator(id, std::move(what), [=](const Evaluation& evaluation) {
    Piece piece{};
    for (const OutputDesc& output : evaluation.outputs) {
      piece.length = output.desc.shape[axis];
      piece.count = output.desc.count();
      if (piece.count > 0)
        stream_bits(cut(evaluation.inputs[0]->view, piece), static_cast<size_t>(piece.index),
                    evaluation.sink);
      piece = {piece.index + 1, piece.start + piece.length, 0, piece.before + piece.count};
    }
  });
}

std::vector<Mistake> split_mistakes(const CallDesc& call) {
  const size_t axis = axis_of(call);
  const AxisSplit around = split_at(call.shape(0), axis);
  std::vector<Mistake> found;
  const auto add_start = [&](std::string what, const std::function<int64_t(const Piece&)>& start) {
    found.push_back(
        with_pieces("piece_start", std::move(what), axis, [=](const TensorView& x, const Piece& piece) {
          require(start(piece) + piece.length <= around.extent, "a piece runs past the end");
          return sliced(x, axis, start(piece), piece.length);
        }));
  };
  add_start("reads every piece from the start of the axis", [](const Piece& /*piece*/) { return 0; });
  add_start("starts piece i at i times its own length instead of after the earlier pieces",
            [](const Piece& piece) { return piece.index * piece.length; });
  const int64_t first_length = call.outputs[0].desc.shape[axis];
  add_start("starts piece i at i times the first length instead of after the earlier pieces",
            [=](const Piece& piece) { return piece.index * first_length; });
  for (const int64_t bytes : {4, 16}) {
    const int64_t step = bytes / std::gcd(bytes, around.inner * size_of(call.inputs[0]->dtype));
    add_start(fmt::format("rounds the start of each piece down to a multiple of {} bytes", bytes),
              [=](const Piece& piece) { return piece.start / step * step; });
  }
  if (around.outer == 1) return found;
  found.push_back(with_pieces("flat_pieces", "cuts x as one flat array instead of along dim", axis,
                              [=](const TensorView& x, const Piece& piece) {
                                return sliced(flattened(x), 0, piece.before, piece.count);
                              }));
  found.push_back(with_pieces("piece_strides", "reads each piece as contiguous, ignoring the strides of x",
                              axis, [=](const TensorView& x, const Piece& piece) {
                                return sliced(flattened(x), 0, piece.start * around.inner, piece.count);
                              }));
  return found;
}

Mistake in_order(const char* id, const char* what, std::vector<size_t> order) {
  return {id, what, [order = std::move(order)](MistakenCall& call) {
            const std::vector<std::optional<Operand>> given = call.inputs;
            for (size_t i = 0; i < order.size(); ++i) call.inputs[i] = given[order[i]];
          }};
}

std::vector<Mistake> cat_mistakes(const CallDesc& call) {
  std::vector<size_t> given(call.inputs.size());
  std::iota(given.begin(), given.end(), 0);
  std::vector<Mistake> found;
  std::vector<size_t> as_made = given;
  if (!call.made_at.empty()) std::ranges::stable_sort(as_made, {}, [&](size_t i) { return call.made_at[i]; });
  if (as_made != given)
    found.push_back(in_order("original_order",
                             "joins the pieces in the order they were produced instead of the order given",
                             as_made));
  // Reversing reversed pieces is no second mistake.
  const std::vector<size_t> reversed(given.rbegin(), given.rend());
  if (reversed != as_made)
    found.push_back(in_order("reversed", "joins the pieces in reverse order", reversed));
  if (split_at(call.shape(0), axis_of(call)).outer == 1) return found;
  found.push_back(
      {"flat_pieces", "joins the pieces as flat arrays instead of along dim", [](MistakenCall& mistaken) {
         mistaken.attrs.values["dim"] = int64_t{0};
         for (size_t i = 0; i < mistaken.inputs.size(); ++i) mistaken.rearrange_input(i, flattened);
       }});
  return found;
}

std::vector<Trait> traits_of(const CallDesc& call, const std::vector<int64_t>& lengths) {
  std::vector<Trait> found = {{"the number of pieces", std::to_string(lengths.size())}};
  if (axis_of(call) == 0) found.push_back({"dim", "the first axis"});
  if (axis_of(call) + 1 == call.shape(0).size()) found.push_back({"dim", "the last axis"});
  if (std::ranges::min(lengths) == 0) found.push_back({"a piece", "empty"});
  if (std::ranges::min(lengths) != std::ranges::max(lengths))
    found.push_back({"one piece", "longer than another"});
  return found;
}

std::vector<Trait> split_traits(const CallDesc& call) {
  std::vector<int64_t> lengths;
  for (const OutputDesc& piece : call.outputs) lengths.push_back(piece.desc.shape[axis_of(call)]);
  return traits_of(call, lengths);
}

std::vector<Trait> cat_traits(const CallDesc& call) {
  std::vector<int64_t> lengths;
  for (const TensorDesc* piece : call.inputs) lengths.push_back(piece->shape[axis_of(call)]);
  return traits_of(call, lengths);
}

}  // namespace

const Diagnostics kSplitDiagnostics = {split_mistakes, split_traits};
const Diagnostics kCatDiagnostics = {cat_mistakes, cat_traits};

}  // namespace conform
