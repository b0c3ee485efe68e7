// How attention kernels go wrong: the head map, the causal diagonal, the mask, the scale and the tiles.
#include "references/operators/diagnostics.h"

#include <cmath>
#include <numbers>

#include "references/formula/mistakes.h"
#include "references/operators/attention/problem.h"

namespace conform {
namespace {

constexpr size_t kQ = 0;
constexpr size_t kK = 1;
constexpr size_t kV = 2;
constexpr size_t kMask = 3;
constexpr double kMasked = -std::numeric_limits<double>::infinity();

AttentionProblem attention_call(const CallDesc& call) {
  return attention_problem(call.shape(kQ), call.shape(kK), call.shape(kV), call.attrs);
}

Evaluate evaluator_of(const AttentionProblem& problem) {
  return [problem](const Evaluation& evaluation) { evaluate_attention(problem, evaluation); };
}

void add_head_maps(const AttentionProblem& p, std::vector<Mistake>& mistakes) {
  const int64_t heads = p.heads;
  const int64_t groups = p.kv_heads;
  if (groups == 1 || groups == heads) return;
  using HeadMap = std::function<int64_t(int64_t)>;
  const auto add = [&](const char* id, const char* rule, const char* scope, HeadMap of_k, HeadMap of_v) {
    mistakes.push_back(
        {id,
         fmt::format("maps query head h to KV head {} instead of h / (query_heads / kv_heads){}", rule,
                     scope),
         [=](MistakenCall& call) {
           call.rearrange_input(kK, [&](auto& k) { return taken(k, 1, heads, of_k); });
           call.rearrange_input(kV, [&](auto& v) { return taken(v, 1, heads, of_v); });
         }});
  };
  const HeadMap right = [=](int64_t h) { return h / (heads / groups); };
  const HeadMap modulo = [=](int64_t h) { return h % groups; };
  const HeadMap clamped = [=](int64_t h) { return std::min(h / groups, groups - 1); };
  const HeadMap wrapped = [=](int64_t h) { return h / groups % groups; };
  add("head_modulo", "h % kv_heads", "", modulo, modulo);
  add("head_modulo", "h % kv_heads", " for k", modulo, right);
  add("head_modulo", "h % kv_heads", " for v", right, modulo);
  add("head_divisor", "h / kv_heads", "", clamped, clamped);
  add("head_divisor", "h / kv_heads", "", wrapped, wrapped);
}

void add_first_slices(const AttentionProblem& p, std::vector<Mistake>& mistakes) {
  const auto add = [&](const char* id, const char* what, size_t axis) {
    mistakes.push_back(with_rearranged(id, what, {kK, kV}, [=](const TensorView& view) {
      return broadcast_to(sliced(view, axis, 0, 1), view.desc.shape);
    }));
  };
  if (p.batch > 1) add("first_batch", "reads k and v from batch 0 for every batch", 0);
  if (p.kv_heads > 1) add("first_head", "reads KV head 0 for every query head", 1);
}

void add_diagonals(const AttentionProblem& p, const std::string& causal, std::vector<Mistake>& mistakes) {
  const auto add = [&](const char* id, const char* what, int64_t shift) {
    AttentionProblem shifted = p;
    shifted.causal_shift = shift;
    if (shift != p.causal_shift) mistakes.push_back(with_evaluator(id, what, evaluator_of(shifted)));
  };
  if (causal == "none") return add("causal_added", "applies a causal mask although causal is none", 0);
  add("causal_anchor", "aligns the causal mask to the top left corner instead of the bottom right", 0);
  add("causal_anchor", "aligns the causal mask to the bottom right corner instead of the top left",
      p.keys - p.queries);
  add("causal_ignored", "does not apply the causal mask", p.keys);
  add("causal_off_by_one", "lets each query see one key past the causal diagonal", p.causal_shift + 1);
  add("causal_off_by_one", "masks out the key on the causal diagonal", p.causal_shift - 1);
}

void add_scales(const AttentionProblem& p, std::vector<Mistake>& mistakes) {
  std::vector<double> tried = {p.scale};
  const auto add = [&](const char* what, double scale) {
    if (std::ranges::count(tried, scale) > 0) return;
    tried.push_back(scale);
    mistakes.push_back(with_attribute(
        "scale", fmt::format("scales the scores by {:.4g} ({}) instead of {:.4g}", scale, what, p.scale),
        "scale", scale));
  };
  add("the default scale", 1 / std::sqrt(p.depth));
  add("no scaling", 1);
  add("1/sqrt of the head dim of v", 1 / std::sqrt(p.value_depth));
  add("1/head_dim, without the square root", 1 / static_cast<double>(p.depth));
  add("the scale applied twice", p.scale * p.scale);
  add("the absolute value of the scale", std::abs(p.scale));
  add("the square root of the scale", std::sqrt(std::abs(p.scale)));
  add("the reciprocal of the scale", 1 / p.scale);
  add("as when exp2 is used without log2(e)", p.scale * std::numbers::ln2);
  for (const int64_t tile : {8, 16, 32, 64, 128})
    add("the default scale of a padded head dim", 1 / std::sqrt(round_up(p.depth, tile)));
}

// The mask as numbers to add, with `hidden` in place of false or -inf.
void make_mask_additive(MistakenCall& call, double hidden) {
  if (!call.inputs[kMask]) return;
  const bool is_bool = call.inputs[kMask]->view.desc.dtype == DType::boolean;
  call.rearrange_input(kMask, widened);
  call.map_input(kMask, [=](double entry) {
    if (is_bool) return entry != 0 ? 0 : hidden;
    return entry == kMasked ? hidden : entry;
  });
}

// An axis of one element is stepped through like any other. What lies past the mask's end attends.
Mistake without_broadcast(const AttentionProblem& p, Shape shape, size_t axis) {
  const Shape strides = contiguous_strides(shape);
  shape[axis] = p.score_shape()[axis];
  return {"mask_not_broadcast",
          fmt::format("does not broadcast the mask over the {}, and reads past its end",
                      axis == 2 ? "queries" : "keys"),
          [=](MistakenCall& call) {
            const TensorDesc walk = make_strided_desc(DType::f64, shape, strides);
            const auto source = [&](int64_t i) { return offset_of(walk, coordinates_of(i, shape)); };
            make_mask_additive(call, kMasked);
            call.rearrange_input(kMask, [&](const TensorView& mask) {
              return reshaped(taken(flattened(mask), 0, walk.count(), source), shape);
            });
          }};
}

void add_masks(const AttentionProblem& p, const TensorDesc& mask, std::vector<Mistake>& mistakes) {
  for (const double hidden : {-1e4, -65504.0}) {
    mistakes.push_back({"finite_mask",
                        fmt::format("masks out a key by adding {:g} to its score instead of -inf", hidden),
                        [=](MistakenCall& call) { make_mask_additive(call, hidden); }});
  }
  if (mask.dtype != DType::boolean) {
    mistakes.push_back(with_values("mask_scaled", "adds the mask before scaling the scores instead of after",
                                   kMask,
                                   [=](double entry) { return entry == kMasked ? entry : entry * p.scale; }));
    return;
  }
  constexpr int64_t kLargestBroadcast = int64_t{1} << 22;
  Shape shape = mask.shape;
  shape.insert(shape.begin(), 4 - shape.size(), 1);
  for (const size_t axis : {2U, 3U}) {
    const int64_t extent = p.score_shape()[axis];
    if (shape[axis] < extent && mask.count() * extent <= kLargestBroadcast)
      mistakes.push_back(without_broadcast(p, shape, axis));
  }
  mistakes.push_back(with_values("mask_inverted", "inverts the bool mask, so that true masks out a key",
                                 kMask, [](double entry) { return entry != 0 ? 0 : 1; }));
  mistakes.push_back(
      with_rearranged("mask_added", "adds the bool mask to the scores as 0 and 1", {kMask}, widened));
}

// For each row of the output, whether it is fully masked.
std::vector<bool> empty_rows(const AttentionProblem& p, const Operand* mask) {
  std::vector<bool> empty(static_cast<size_t>(p.batch * p.heads * p.queries));
  std::optional<TensorReader> reader;
  if (mask != nullptr) reader.emplace(broadcast_to(mask->view, p.score_shape()));
  const double hidden = mask != nullptr && mask->view.desc.dtype == DType::boolean ? 0 : kMasked;
  std::vector<double> entries;
  for (int64_t row = 0; row < std::ssize(empty); ++row) {
    const int64_t visible = p.visible_keys(row % p.queries);
    if (reader) reader->block(row * p.keys, 1, visible, visible, entries);
    empty[static_cast<size_t>(row)] = reader ? std::ranges::count(entries, hidden) == visible : visible == 0;
  }
  return empty;
}

// The correct answer, except that fully masked rows get that of `open` with no mask.
Evaluate with_empty_rows_from(const AttentionProblem& p, const AttentionProblem& open) {
  return [=](const Evaluation& evaluation) {
    const std::vector<bool> empty = empty_rows(p, evaluation.inputs[kMask]);
    require(std::ranges::count(empty, true) > 0, "every row attends to something");
    const auto send_rows = [&](bool wanted) {
      return [&, wanted](int64_t first, std::span<const double> values, std::span<const double> bounds) {
        const auto length = static_cast<size_t>(p.value_depth);
        for (size_t done = 0; done < values.size(); done += length, first += p.value_depth) {
          if (empty[static_cast<size_t>(first / p.value_depth)] == wanted)
            evaluation.sink.values(0, first, values.subspan(done, length), bounds.subspan(done, length));
        }
      };
    };
    evaluate_blocks(evaluator_of(p), evaluation, send_rows(false));
    std::vector<const Operand*> unmasked(evaluation.inputs.begin(), evaluation.inputs.end());
    unmasked[kMask] = nullptr;
    evaluate_blocks(
        evaluator_of(open),
        {unmasked, evaluation.attrs, evaluation.outputs, evaluation.precision_of, evaluation.sink},
        send_rows(true));
  };
}

void add_empty_rows(const AttentionProblem& p, std::vector<Mistake>& mistakes) {
  mistakes.push_back({"empty_row_nan", "returns NaN instead of zeros for a fully masked row",
                      [=](MistakenCall& call) {
                        const auto empty = empty_rows(p, call.inputs[kMask] ? &*call.inputs[kMask] : nullptr);
                        call.map_output([=](int64_t position, double& value, double& /*bound*/) {
                          if (empty[static_cast<size_t>(position / p.value_depth)]) value = NAN;
                        });
                      },
                      true});
  AttentionProblem open = p;
  open.causal_shift = p.keys;
  mistakes.push_back(with_evaluator("finite_mask", "lets a fully masked row attend to every key",
                                    with_empty_rows_from(p, open)));
  open.scale = 0;
  mistakes.push_back(with_evaluator("finite_mask",
                                    "returns the mean of v instead of zeros for a fully masked row",
                                    with_empty_rows_from(p, open)));
}

// Key j of `count` is key first + j of the problem. One past the end is zeros, and no mask hides it.
void use_keys(MistakenCall& call, AttentionProblem p, int64_t first, int64_t count) {
  const auto source = [=](int64_t j) { return first + j; };
  for (const size_t input : {kK, kV})
    call.rearrange_input(input, [&](const TensorView& view) { return taken(view, 2, count, source); });
  make_mask_additive(call, kMasked);
  call.rearrange_input(kMask, [&](const TensorView& mask) {
    const bool has_keys = mask.desc.rank() > 0 && mask.desc.shape.back() > 1;
    return has_keys ? taken(mask, mask.desc.rank() - 1, count, source) : mask;
  });
  p.causal_shift = p.causal_shift == p.keys ? count : p.causal_shift - first;
  p.keys = count;
  call.evaluate = evaluator_of(p);
}

void add_tiles(const AttentionProblem& p, std::vector<Mistake>& mistakes) {
  for (const PartialSum& sum : partial_sums(p.keys, "keys")) {
    mistakes.push_back(
        {"keys_" + sum.id, sum.what, [=](MistakenCall& call) { use_keys(call, p, sum.first, sum.count); }});
  }
  for (int64_t tile = 4, last = p.keys; tile <= 256; tile *= 2) {
    const int64_t padded = round_up(p.keys, tile);
    if (std::exchange(last, padded) == padded) continue;
    mistakes.push_back(
        {"keys_padded",
         fmt::format("pads the {} keys to {} with zeros, and does not mask the padding", p.keys, padded),
         [=](MistakenCall& call) { use_keys(call, p, 0, padded); }});
  }
  for (const PartialSum& sum : partial_sums(p.depth, "head dim elements in each score")) {
    AttentionProblem narrow = p;
    narrow.depth = sum.count;
    mistakes.push_back({"depth_" + sum.id, sum.what, [=](MistakenCall& call) {
                          for (const size_t input : {kQ, kK})
                            call.rearrange_input(
                                input, [&](auto& view) { return sliced(view, 3, sum.first, sum.count); });
                          call.evaluate = evaluator_of(narrow);
                        }});
  }
}

std::vector<Mistake> attention_mistakes(const CallDesc& call) {
  const AttentionProblem p = attention_call(call);
  std::vector<Mistake> found;
  add_head_maps(p, found);
  add_first_slices(p, found);
  add_diagonals(p, call.attrs.get<std::string>("causal"), found);
  add_scales(p, found);
  if (call.inputs[kMask] != nullptr || p.visible_keys(0) == 0) add_empty_rows(p, found);
  if (call.inputs[kMask] != nullptr) add_masks(p, *call.inputs[kMask], found);
  add_tiles(p, found);
  return found;
}

std::vector<Trait> attention_traits(const CallDesc& call) {
  const AttentionProblem p = attention_call(call);
  std::vector<Trait> found = {{"the batch size", std::to_string(p.batch)},
                              {"the number of KV heads", std::to_string(p.kv_heads)},
                              {"the number of query heads per KV head", std::to_string(p.heads / p.kv_heads)},
                              {"the query length", std::to_string(p.queries)},
                              {"the key length", std::to_string(p.keys)},
                              {"the head dim", std::to_string(p.depth)}};
  if (p.kv_heads > 1 && p.kv_heads < p.heads) found.push_back({"the head layout", "GQA (not MHA or MQA)"});
  if (p.queries != p.keys) {
    found.push_back({"the query length", "different from the key length"});
    found.push_back({"the query length",
                     p.queries < p.keys ? "less than the key length" : "greater than the key length"});
  }
  if (p.value_depth != p.depth) found.push_back({"the head dim of v", "different from that of q and k"});
  if (call.inputs[kMask] == nullptr) return found;
  Shape mask = call.shape(kMask);
  found.push_back({"the mask's rank", std::to_string(mask.size())});
  mask.insert(mask.begin(), 4 - mask.size(), 1);
  if (mask[1] > 1) found.push_back({"the mask", "given for each query head"});
  if (mask[1] > p.kv_heads) found.push_back({"the mask", "given for more heads than k has"});
  if (mask[2] < p.queries) found.push_back({"the mask", "broadcast over the queries"});
  if (mask[3] < p.keys) found.push_back({"the mask", "broadcast over the keys"});
  return found;
}

std::vector<std::string_view> attention_axis_names(const CallDesc& /*call*/) {
  return {"batch", "head", "query", "channel"};
}

}  // namespace

const Diagnostics kAttentionDiagnostics = {attention_mistakes, attention_traits, attention_axis_names};

}  // namespace conform
