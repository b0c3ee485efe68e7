#include "references/formula/mutator.h"

#include <algorithm>
#include <bit>

#include "references/primitives/blocks.h"
#include "references/primitives/moves.h"

namespace conform::formula {
namespace {

// Two calls of methods may start at one character.
Place place_of(const Expression& at) {
  return at.kind == Expression::Kind::call ? at.parts[0].place : at.place;
}

// Throws as Operator::infer does, if the changes leave no problem with outputs of the same sizes.
std::vector<Tensor> changed_outputs(TracedCall& call, const Changes& changes,
                                    std::span<const OutputDesc> wanted) {
  Record record(call);
  const std::vector<Tensor> outputs = call.outputs([&](Tracer& tracer, const Expression& expression) {
    Value right = record.evaluate(tracer, expression);
    const auto change = changes.find(&expression);
    if (change == changes.end()) return right;
    const Value changed = change->second(record);
    // What is left when a term is dropped may have fewer axes.
    const bool is_smaller =
        right.is<Tensor>() && changed.is<Tensor>() &&
        broadcast_shapes(changed.tensor()->shape, right.tensor()->shape) == right.tensor()->shape;
    return is_smaller ? Value(primitive::broadcast(changed.tensor(), right.tensor()->shape)) : changed;
  });
  require(std::ranges::equal(outputs, wanted,
                             [](const Tensor& y, const OutputDesc& output) {
                               return y->count() == output.desc.count() && y->dtype == output.desc.dtype;
                             }),
          "the mistake changes the size of an output");
  return outputs;
}

void evaluate_changed(const Operator& op, const Changes& changes, const Evaluation& evaluation) {
  TracedCall call(op, evaluation);
  const std::vector<Tensor> outputs = changed_outputs(call, changes, evaluation.outputs);
  double elements = 0;
  for (const Operand* input : evaluation.inputs)
    elements += input != nullptr ? static_cast<double>(input->view.desc.count()) : 0;
  for (const Tensor& output : outputs) elements += static_cast<double>(output->count());
  primitive::check_cost(outputs, elements);
  primitive::stream_outputs(outputs, evaluation.sink);
}

}  // namespace

std::string site_of(const Expression& at) {
  return fmt::format("{}:{}", place_of(at).line, place_of(at).column);
}

std::string line_of(const Operator& op, const Expression& at) {
  if (op.is_stock) return "";
  return fmt::format(" ({})", op.source_of(place_of(at).line).place);
}

Value Record::evaluate(Tracer& tracer, const Expression& expression) {
  const bool is_builtin = expression.kind == Expression::Kind::call && !calls_operator(expression);
  const Value value =
      is_builtin ? calls_.insert_or_assign(&expression, tracer.call_of(expression)).first->second.run()
                 : tracer.plain(expression);
  if (value.is<Tensor>()) origins_.emplace(value.tensor().get(), &expression);
  return values_[&expression] = value;
}

const Value& Record::operator[](const Expression& expression) const {
  require<OutsideContract>(has(expression), "`{}` is not reached", expression.source);
  return values_.at(&expression);
}

const Call* Record::call_at(const Expression& expression) const {
  const auto call = calls_.find(&expression);
  return call == calls_.end() ? nullptr : &call->second;
}

const Expression& Record::origin_of(const Expression& expression) const {
  const Value& value = (*this)[expression];
  return value.is<Tensor>() ? *origins_.at(value.tensor().get()) : expression;
}

Mutator::Mutator(const Operator& op, const CallDesc& call, bool is_for_audit)
    : op(op), call(call), is_for_audit(is_for_audit), traced(op, call.inputs, call.attrs) {
  traced.outputs(
      [this](Tracer& tracer, const Expression& expression) { return right.evaluate(tracer, expression); });
  for (const Statement& statement : op.formula) {
    if (statement.target) collect(*statement.target, nullptr);
    collect(statement.value, nullptr);
  }
}

void Mutator::collect(const Expression& expression, const Expression* whole) {
  for (const Expression& part : expression.parts) collect(part, &expression);
  if (right.has(expression)) expressions.emplace_back(&expression, whole);
}

void Mutator::add_mistake(const Expression& at, const Mutation& mutation,
                          std::function<void(MistakenCall&)> make) {
  const std::string fault =
      fmt::format("{}@{}{}{}", mutation.id, site_of(at), mutation.form.empty() ? "" : "=", mutation.form);
  found.push_back({.id = is_for_audit ? fault : mutation.id,
                   .what = mutation.what + line_of(op, at),
                   .make = std::move(make),
                   .is_rare = mutation.is_rare,
                   .site = site_of(at),
                   .is_one_of_many = mutation.is_rare || mutation.is_one_of_many,
                   .is_hint = mutation.is_hint,
                   .source = op.source_of(place_of(at).line).text});
}

void Mutator::add(const Expression& at, const Mutation& mutation, Changes changes) {
  if (is_for_audit && !is_possible([&] { changed_outputs(traced, changes, call.outputs); })) return;
  add_mistake(at, mutation, [&op = op, changes = std::move(changes)](MistakenCall& mistaken) {
    mistaken.evaluate = [&op, changes](const Evaluation& given) { evaluate_changed(op, changes, given); };
  });
}

void Mutator::add(const Expression& at, const Mutation& mutation, Change change) {
  add(at, mutation, Changes{{&at, std::move(change)}});
}

void Mutator::add_to_call(const Expression& at, const Mutation& mutation, std::function<Value(Call)> change) {
  add(at, mutation,
      [&at, change = std::move(change)](const Record& record) { return change(*record.call_at(at)); });
}

void Mutator::add_delayed(const Expression& at, const Mutation& mutation, size_t statement, size_t after) {
  add_mistake(at, mutation, [&op = op, statement, after](MistakenCall& mistaken) {
    mistaken.evaluate = [&op, statement, after](const Evaluation& given) {
      Operator changed = op;
      const std::span moved = std::span(changed.formula).subspan(statement, after - statement + 1);
      std::ranges::rotate(moved, moved.begin() + 1);
      evaluate_changed(changed, {}, given);
    };
  });
}

void Mutator::add_shared_loops() {
  for (const auto& [length, sums] : sums_by_length_) {
    if (sums.size() < 2) continue;
    for (const PartialSum& part : partial_sums(length, "terms")) {
      if (part.first > 0) continue;
      Changes changes;
      for (const auto& [at, change] : sums)
        changes[at] = [change, count = part.count](const Record& record) { return change(record, 0, count); };
      const Expression& first = *sums.front().first;
      const std::string what =
          fmt::format("{} in each sum of that length, such as `{}`", part.what, first.source);
      add(first, {part.id, "", what, false, true}, std::move(changes));
    }
  }
}

void Mutator::add_partial_sums(const Expression& at, int64_t length, const PartialChange& change) {
  const auto add_part = [&](const PartialSum& part, const std::string& form) {
    add(at, {part.id, form, fmt::format("{} in `{}`", part.what, at.source), false, true},
        [change, first = part.first, count = part.count](const Record& record) {
          return change(record, first, count);
        });
  };
  if (!is_for_audit) {
    for (const PartialSum& part : partial_sums(length, "terms")) add_part(part, "");
    auto& sums = sums_by_length_[length];
    if (sums.empty() || sums.back().first != &at) sums.emplace_back(&at, change);
    return;
  }
  if (length == 0) return;
  for (const int64_t tile : {4, 128}) {
    add_part({0, length < tile ? length : length / tile * tile, "tail_dropped",
              fmt::format("skips the terms after the last whole tile of {}", tile)},
             fmt::format("tile{}", tile));
  }
  add_part({0, std::min<int64_t>(length, 1024), "tail_dropped", "uses only the first 1024 terms"}, "1024");
  if (length == 1) return;
  add_part({0, length - 1, "tail_dropped", "skips the last term"}, "last");
  add_part({1, length - 1, "start_dropped", "skips the first term"}, "");
}

std::map<std::string, int64_t> Mutator::padded_lengths(int64_t length) const {
  const auto power = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length)));
  if (is_for_audit) return {{"padded", power}};
  std::map<std::string, int64_t> lengths;
  for (int64_t tile = 4; tile <= std::max<int64_t>(power, 4096); tile *= 2) {
    if (length % tile != 0) lengths[std::to_string(round_up(length, tile))] = round_up(length, tile);
  }
  return lengths;
}

void add_narrow(const Expression& at, const Mutation& mutation, Mutator& mutator,
                const std::function<Value(const Record&, const FloatFormat&)>& narrow) {
  for (const FloatFormat* format : {&kF16, &kBf16}) {
    // A step of a bf16 or fp8 problem may be rounded to bf16. In f16 it also loses range, which it may not.
    if (mutator.is_for_audit && mutation.id == "narrow_step" && format == &kBf16 &&
        default_intermediate(mutator.right[at].tensor()->narrowest).digits == kBf16.digits)
      continue;
    mutator.add(at,
                {mutation.id, fmt::format("{}{}", mutation.form, format->name),
                 fmt::format("{} in {}", mutation.what, format->name), true},
                [narrow, format](const Record& record) { return narrow(record, *format); });
  }
}

const Expression& operand_of(const Expression& call) {
  if (call.parts[0].kind == Expression::Kind::member) return call.parts[0].parts[0];
  const auto named = std::ranges::find(call.keywords, "x");
  return named == call.keywords.end() ? call.parts[1] : *(call.parts.end() - (call.keywords.end() - named));
}

bool is_one_of(const Call& call, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, call.builtin->name) > 0;
}

}  // namespace conform::formula
