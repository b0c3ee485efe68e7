// Mistakes in a formula's operators and constants.
#include "references/formula/mutator.h"
#include "references/primitives/narrow.h"

namespace conform::formula {
namespace {

constexpr auto kConfusedOperators = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"+", "-"},   {"-", "+"},   {"*", "/"},  {"/", "*"}, {"*", "+"},  {"+", "*"},   {"<", "<="},
     {"<=", "<"},  {">", ">="},  {">=", ">"}, {"<", ">"}, {">", "<"},  {"<=", ">="}, {">=", "<="},
     {"==", "!="}, {"!=", "=="}, {"&", "|"},  {"|", "&"}, {"//", "%"}, {"%", "//"}});

// A whole number may be negated, as in `axis=-1`. A call's axis and ddof have mutations of their own.
void change_constant(const Expression& at, const Expression* whole, Mutator& mutator) {
  // How a formula slices says nothing of a kernel, and one such change often does what another bug does.
  if (!mutator.is_for_audit && whole != nullptr && whole->kind == Expression::Kind::slice) return;
  const Value& right = mutator.right[at];
  const bool is_negated = whole != nullptr && whole->kind == Expression::Kind::unary;
  const Call* call = whole != nullptr ? mutator.right.call_at(*whole) : nullptr;
  Tuple others;
  if (right.is<int64_t>() && !is_negated && (call == nullptr || !call->arguments.contains("axis")) &&
      std::abs(right.real()) < 0x1p62)
    others = {right.integer() - 1, right.integer() + 1};
  if (right.is<double>() && right.real() != 0 && !is_negated)
    others = {right.real() * 2, right.real() / 2, right.real() * 10, right.real() / 10};
  // A small one is an epsilon, of which libraries have their own.
  for (const double epsilon : {1e-3, 1e-5, 1e-6, 1e-8, 1e-12}) {
    if (!mutator.is_for_audit && !others.empty() && right.real() > 0 && right.real() < 1e-2 &&
        right.real() != epsilon)
      others.emplace_back(epsilon);
  }
  for (const Value& other : others) {
    const std::string shown = other.is<double>() ? fmt::format("{:.12g}", other.real()) : other.show();
    mutator.add(at,
                {"constant", other.show(),
                 fmt::format("uses {} instead of {} in `{}`", shown, at.source,
                             whole != nullptr ? whole->source : at.source)},
                [other](const Record& /*record*/) { return other; });
  }
}

void keep_product_narrow(const Expression& at, bool is_square, Mutator& mutator) {
  const std::string what = fmt::format("the {} `{}`", is_square ? "square" : "product", at.source);
  add_narrow(at, {"narrow_step", "", "keeps " + what}, mutator,
             [&at](const Record& record, const FloatFormat& format) {
               return primitive::narrowed(record[at].tensor(), format);
             });
  if (mutator.is_for_audit) return;
  add_narrow(at, {"narrow_step", "", "computes " + what}, mutator,
             [&at](const Record& record, const FloatFormat& format) {
               Tuple operands = {record[at.parts[0]], record[at.parts[1]]};
               for (Value& operand : operands) {
                 if (is_float_tensor(operand)) operand = primitive::narrowed(operand.tensor(), format);
               }
               return primitive::narrowed(apply_binary(at.text, operands[0], operands[1]).tensor(), format);
             });
}

struct Root {
  const Expression* under;
  bool is_reciprocal;
};

std::optional<Root> root_at(const Expression& at, const Record& record) {
  if (const Call* call = record.call_at(at); call != nullptr && is_one_of(*call, {"sqrt", "rsqrt"}))
    return Root{&operand_of(at), is_one_of(*call, {"rsqrt"})};
  if (is_binary(at, "**") && record[at.parts[1]].is<double>() && std::abs(record[at.parts[1]].real()) == 0.5)
    return Root{at.parts.data(), record[at.parts[1]].real() < 0};
  return std::nullopt;
}

// Of a tensor plus a number: the tensor, and the number.
std::optional<std::pair<const Expression*, const Expression*>> terms_of(const Expression& sum,
                                                                        const Record& record) {
  if (!is_binary(sum, "+") || record[sum.parts[0]].is_number() == record[sum.parts[1]].is_number())
    return std::nullopt;
  const size_t number = record[sum.parts[0]].is_number() ? 0 : 1;
  return std::pair(&sum.parts[1 - number], &sum.parts[number]);
}

void move_out_of_root(const Expression& at, Mutator& mutator) {
  const std::optional<Root> root = root_at(at, mutator.right);
  if (!root || !mutator.right.has(*root->under)) return;
  const auto terms = terms_of(mutator.right.origin_of(*root->under), mutator.right);
  if (!terms) return;
  mutator.add(at,
              {"outside_root", "",
               fmt::format("adds `{}` outside the square root in `{}`", terms->second->source, at.source)},
              [terms = *terms, is_reciprocal = root->is_reciprocal](const Record& record) {
                const Value sum =
                    apply_binary("+", apply_binary("**", record[*terms.first], 0.5), record[*terms.second]);
                return is_reciprocal ? apply_binary("/", 1.0, sum) : sum;
              });
}

void move_into_root(const Expression& at, Mutator& mutator) {
  const auto terms = terms_of(at, mutator.right);
  if (!terms) return;
  const Expression& outer = mutator.right.origin_of(*terms->first);
  const std::optional<Root> root = root_at(outer, mutator.right);
  const Call* call = mutator.right.call_at(outer);
  if (root ? root->is_reciprocal : call == nullptr || !is_one_of(*call, {"std"})) return;
  mutator.add(at,
              {"inside_root", "",
               fmt::format("adds `{}` inside the square root in `{}`", terms->second->source, outer.source)},
              [terms = *terms](const Record& record) {
                const Value square = apply_binary("**", record[*terms.first], 2.0);
                return apply_binary("**", apply_binary("+", square, record[*terms.second]), 0.5);
              });
}

void mutate_product(const Expression& at, Mutator& mutator) {
  mutator.add_partial_sums(
      at, mutator.right[at.parts[0]].tensor()->shape.back(),
      [&at](const Record& record, int64_t first, int64_t count) {
        const Slice kept{first, first + count};
        const Value& b = record[at.parts[1]];
        const Tuple rows = b.tensor()->rank() == 1 ? Tuple{kept} : Tuple{Ellipsis(), kept, Slice()};
        return apply_binary("@", subscript(record[at.parts[0]], {Ellipsis(), kept}), subscript(b, rows));
      });
}

void mutate_binary(const Expression& at, Mutator& mutator) {
  const std::string& symbol = at.text;
  const Value& result = mutator.right[at];
  if (symbol == "and" || symbol == "or" || symbol == "is" || symbol == "in" ||
      (!result.is<Tensor>() && !result.is<double>() && !result.is<int64_t>()))
    return;
  const Value& second = mutator.right[at.parts[1]];
  const auto add = [&](const Mutation& mutation,
                       const std::function<Value(const Value&, const Value&)>& change) {
    mutator.add(at, mutation, [&at, change](const Record& record) {
      return change(record[at.parts[0]], record[at.parts[1]]);
    });
  };
  const bool repeats = at.parts[0].source == at.parts[1].source;
  const bool commutes = symbol == "+" || symbol == "*" || symbol == "&" || symbol == "|";
  const bool compares = symbol == "<" || symbol == ">" || symbol.ends_with('=');
  for (size_t kept = 0; kept < (commutes && !repeats ? 2U : 1U) && !compares; ++kept) {
    // `1 + w` may be taken as `w`, but no kernel takes it as 1.
    if (mutator.right[at.parts[kept]].is<Tensor>() != result.is<Tensor>()) continue;
    add({"term_dropped", kept == 0 ? "right" : "left",
         fmt::format("leaves `{}` out of `{}`", at.parts[1 - kept].source, at.source)},
        [kept](const Value& a, const Value& b) { return kept == 0 ? a : b; });
  }
  for (const auto& [meant, used] : kConfusedOperators) {
    if (symbol != meant) continue;
    add({"operator", std::string(used), fmt::format("uses {} instead of {} in `{}`", used, meant, at.source)},
        [used](const Value& a, const Value& b) { return apply_binary(used, a, b); });
  }
  if (symbol == "-" || symbol == "/" || symbol == "@") {
    add({"swapped", "", fmt::format("swaps the operands of `{}`", at.source)},
        [&symbol](const Value& a, const Value& b) { return apply_binary(symbol, b, a); });
  }
  if (symbol == "/" && second.is<int64_t>() && at.parts[1].kind == Expression::Kind::name) {
    const std::string& n = at.parts[1].source;
    const auto divide_by = [&](const std::string& form, const std::string& text, double count) {
      add({"count", form, fmt::format("divides by {} instead of {} in `{}`", text, n, at.source)},
          [count](const Value& a, const Value& /*b*/) { return apply_binary("/", a, count); });
    };
    divide_by("n-1", n + " - 1", second.real() - 1);
    divide_by("n+1", n + " + 1", second.real() + 1);
    for (const auto& [form, length] :
         mutator.padded_lengths(std::clamp<int64_t>(second.integer(), 1, INT32_MAX)))
      divide_by(form, fmt::format("the padded length {}", length), static_cast<double>(length));
  }
  const bool is_square = symbol == "**" ? second.is_number() && second.real() == 2 : symbol == "*" && repeats;
  if ((symbol == "*" || is_square) && is_float_tensor(result)) keep_product_narrow(at, is_square, mutator);
  if (symbol == "@") mutate_product(at, mutator);
  move_into_root(at, mutator);
}

}  // namespace

void mutate_arithmetic(const Expression& expression, const Expression* whole, Mutator& mutator) {
  using Kind = Expression::Kind;
  if (expression.kind == Kind::constant) change_constant(expression, whole, mutator);
  if (expression.kind == Kind::binary) mutate_binary(expression, mutator);
  const Value& value = mutator.right[expression];
  if (expression.kind == Kind::unary && expression.text != "+" &&
      (value.is<Tensor>() || value.is<double>())) {
    mutator.add(
        expression,
        {"step_skipped", "", fmt::format("leaves out the {} in `{}`", expression.text, expression.source)},
        [&expression](const Record& record) { return record[expression.parts[0]]; });
  }
  move_out_of_root(expression, mutator);
}

}  // namespace conform::formula
