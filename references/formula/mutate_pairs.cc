// Mistakes in how the last axis is cut in two, as in RoPE and in gated activations.
#include "references/formula/mutator.h"
#include "references/primitives/moves.h"

namespace conform::formula {
namespace {

struct Cut {
  const Expression* at;
  const Expression* whole;
  bool interleaves;
  std::optional<bool> is_second;  // Nothing for a split, which gives both.
};

std::optional<Cut> cut_at(const Expression& at, const Record& record) {
  if (const Call* call = record.call_at(at)) {
    if (!is_one_of(*call, {"split"}) || call->axis() + 1 != call->x()->rank() || !record.has(operand_of(at)))
      return std::nullopt;
    const Tuple& pieces = record[at].tuple();
    if (pieces.size() != 2 || pieces[0].tensor()->shape != pieces[1].tensor()->shape) return std::nullopt;
    return Cut{&at, &operand_of(at), false, std::nullopt};
  }
  if (at.kind != Expression::Kind::subscript || !record[at].is<Tensor>() ||
      !record[at.parts[0]].is<Tensor>() || !record[at.parts.back()].is<Slice>() ||
      record[at].tensor()->count() == 0 || record[at].tensor()->rank() == 0)
    return std::nullopt;
  Shape doubled = record[at].tensor()->shape;
  doubled.back() *= 2;
  if (doubled != record[at.parts[0]].tensor()->shape) return std::nullopt;
  const Slice slice = std::get<Slice>(record[at.parts.back()].held);
  return Cut{&at, at.parts.data(), slice.step == 2, slice.start.value_or(0) != 0};
}

Change recut(const Cut& cut, bool interleaves, bool swaps) {
  return [=](const Record& record) {
    const Tensor& x = record[*cut.whole].tensor();
    const int64_t half = x->shape.back() / 2;
    const auto piece = [&](bool is_second) -> Value {
      const int64_t first = is_second == swaps ? 0 : (interleaves ? 1 : half);
      return primitive::slice(x, x->rank() - 1, first, half, interleaves ? 2 : 1);
    };
    return cut.is_second ? piece(*cut.is_second) : Value(Tuple{piece(false), piece(true)});
  };
}

bool joins_halves(const Call& call, const Value& result) {
  if (!is_one_of(call, {"concatenate", "stack"})) return false;
  const Tuple& pieces = call["arrays"].tuple();
  const size_t rank = result.tensor()->rank();
  return pieces.size() == 2 && pieces[0].is<Tensor>() && pieces[1].is<Tensor>() &&
         pieces[0].tensor()->shape == pieces[1].tensor()->shape &&
         resolve_axis(call["axis"].integer(), rank) + 1 == rank;
}

Change rejoin(const Expression& at) {
  return [&at](const Record& record) {
    Call call = *record.call_at(at);
    call.builtin = &builtin_named(is_one_of(call, {"stack"}) ? "concatenate" : "stack");
    call.arguments["axis"] = int64_t{-1};
    return primitive::reshape(call.run().tensor(), record[at].tensor()->shape);
  };
}

}  // namespace

void mutate_pairs(Mutator& mutator) {
  std::optional<Cut> first;
  Changes repaired;
  Changes swapped;
  for (const auto& [at, whole] : mutator.expressions) {
    if (const std::optional<Cut> cut = cut_at(*at, mutator.right)) {
      if (!first) first = cut;
      repaired[at] = recut(*cut, !cut->interleaves, false);
      swapped[at] = recut(*cut, cut->interleaves, true);
    }
    if (const Call* call = mutator.right.call_at(*at);
        call != nullptr && joins_halves(*call, mutator.right[*at]))
      repaired[at] = rejoin(*at);
  }
  if (!first) return;
  const std::string& x = first->whole->source;
  const std::array<std::string_view, 2> ways = {"two halves", "even and odd elements"};
  const std::string_view meant = ways[first->interleaves ? 1 : 0];
  mutator.add(*first->at,
              {"pairing", "",
               fmt::format("splits the last axis of `{}` into {} instead of {}", x,
                           ways[first->interleaves ? 0 : 1], meant)},
              std::move(repaired));
  mutator.add(*first->at, {"swapped", "halves", fmt::format("swaps the {} of `{}`", meant, x)},
              std::move(swapped));
}

}  // namespace conform::formula
