// What the kinds of mutation share.
#pragma once

#include <unordered_map>

#include "references/formula/call.h"
#include "references/formula/mistakes.h"

namespace conform::formula {

// What each expression came to in one run of a formula.
class Record {
 public:
  explicit Record(const TracedCall& call) : names(call.names()) {}

  Value evaluate(Tracer& tracer, const Expression& expression);

  [[nodiscard]] bool has(const Expression& expression) const { return values_.contains(&expression); }
  [[nodiscard]] const Value& operator[](const Expression& expression) const;
  // Null unless it is a call of a builtin.
  [[nodiscard]] const Call* call_at(const Expression& expression) const;
  // The expression that first gave a name's tensor, and else the expression itself.
  [[nodiscard]] const Expression& origin_of(const Expression& expression) const;

  const Names& names;  // As they were before the first line.

 private:
  std::unordered_map<const Expression*, Value> values_;
  std::unordered_map<const Expression*, Call> calls_;
  std::unordered_map<const primitive::Step*, const Expression*> origins_;
};

// Gives an expression's value in a kernel with the mistake, once it has been evaluated rightly. It may throw,
// to say that there is none.
using Change = std::function<Value(const Record&)>;
using Changes = std::unordered_map<const Expression*, Change>;

struct Mutation {
  std::string id;
  std::string form;      // Tells it from the others of its id and place.
  std::string what;      // As in Mistake, without the line: "skips the exp in `exp(x)`".
  bool is_rare = false;  // These three are as in Mistake.
  bool is_one_of_many = false;
  bool is_hint = false;
};

class Mutator {
 public:
  Mutator(const Operator& op, const CallDesc& call, bool is_for_audit);

  void add(const Expression& at, const Mutation& mutation, Change change);
  void add(const Expression& at, const Mutation& mutation, Changes changes);
  // For a call of a builtin, whose arguments `change` gets.
  void add_to_call(const Expression& at, const Mutation& mutation, std::function<Value(Call)> change);
  void add_mistake(const Expression& at, const Mutation& mutation, std::function<void(MistakenCall&)> make);

  // Moves one statement of the formula to just after a later one.
  void add_delayed(const Expression& at, const Mutation& mutation, size_t statement, size_t after);

  // The terms that a loop may be left with. `change` gets the first of them and their count.
  using PartialChange = std::function<Value(const Record&, int64_t first, int64_t count)>;
  void add_partial_sums(const Expression& at, int64_t length, const PartialChange& change);
  // For one loop that forms all the sums of a length. It follows every call of the above.
  void add_shared_loops();
  // What a kernel may round a length up to, by the name of the form.
  [[nodiscard]] std::map<std::string, int64_t> padded_lengths(int64_t length) const;

  const Operator& op;
  const CallDesc& call;
  const bool is_for_audit;
  TracedCall traced;
  Record right{traced};
  // Those that the problem reaches, inner ones first, each with the one that it is a part of, or null.
  std::vector<std::pair<const Expression*, const Expression*>> expressions;
  std::vector<Mistake> found;

 private:
  void collect(const Expression& expression, const Expression* whole);

  std::map<int64_t, std::vector<std::pair<const Expression*, PartialChange>>> sums_by_length_;
};

void mutate_arithmetic(const Expression& expression, const Expression* whole, Mutator& mutator);
void mutate_call(const Expression& expression, const Call& call, Mutator& mutator);
void mutate_reduction(const Expression& expression, const Call& call, Mutator& mutator);
// These look at the whole formula.
void mutate_pairs(Mutator& mutator);
void mutate_order(Mutator& mutator);
void mutate_names(Mutator& mutator);

// Adds the mistake of keeping `at` in each 16-bit format, which `narrow` makes.
void add_narrow(const Expression& at, const Mutation& mutation, Mutator& mutator,
                const std::function<Value(const Record&, const FloatFormat&)>& narrow);

// "line:column"
std::string site_of(const Expression& at);
// " (line 14 of ops.yaml)", or nothing for a stock operator.
std::string line_of(const Operator& op, const Expression& at);
// What a call's first argument was written as.
const Expression& operand_of(const Expression& call);
bool is_one_of(const Call& call, std::initializer_list<std::string_view> names);
inline bool is_binary(const Expression& expression, std::string_view symbol) {
  return expression.kind == Expression::Kind::binary && expression.text == symbol;
}
inline bool is_float_tensor(const Value& value) {
  return value.is<Tensor>() && is_float(value.tensor()->dtype);
}

}  // namespace conform::formula
