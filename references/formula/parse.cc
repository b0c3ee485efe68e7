// From the grammar's tree to expressions and statements, with Python's precedence.
#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "references/formula/parse_grammar.h"
#include "references/formula/parse_text.h"
#include "references/formula/syntax.h"

namespace conform {
namespace {

using ParseNode = grammar::Node;
using grammar::Rule;

constexpr int kMostExpressionDepth = 200;
constexpr int64_t kMostTerms = 100'000;

// How tightly an operator binds.
enum Power : uint8_t {
  kIf,
  kOr,
  kAnd,
  kNot,
  kCompare,
  kBitOr,
  kXor,
  kBitAnd,
  kShift,
  kAdd,
  kTimes,
  kSign,
  kRaise
};

Power power_of(std::string_view infix) {
  static const std::map<std::string_view, Power> kPowers = {
      {"if", kIf},    {"else", kIf},  {"or", kOr},    {"and", kAnd}, {"|", kBitOr}, {"^", kXor},
      {"&", kBitAnd}, {"<<", kShift}, {">>", kShift}, {"+", kAdd},   {"-", kAdd},   {"*", kTimes},
      {"/", kTimes},  {"//", kTimes}, {"%", kTimes},  {"@", kTimes}, {"**", kRaise}};
  const auto found = kPowers.find(infix);
  return found == kPowers.end() ? kCompare : found->second;
}

// An expression with the bytes that it covers, its own brackets included.
struct Parsed {
  Expression expression;
  size_t begin = 0;
  size_t end = 0;
  int depth = 1;
  int64_t terms = 1;
};

template <class... Parts>
std::vector<Parsed> parts_of(Parts... parts) {
  std::vector<Parsed> all;
  (all.push_back(std::move(parts)), ...);
  return all;
}

class FormulaParser {
 public:
  explicit FormulaParser(const SourceText& source) : source_(source), text_(join_lines(source)) {}

  Expression lone_expression() { return run(parse(grammar::read_run)).expression; }

  std::vector<Statement> formula() {
    const std::vector<ParseNode> nodes = parse(grammar::read_statements);
    std::vector<Statement> statements;
    for (const auto& node : nodes) {
      if (!statements.empty() && !statements.back().target) fail(begin(node), "nothing may follow `return`");
      statements.push_back(statement(node));
    }
    if (statements.empty() || statements.back().target)
      fail(statements.empty() ? 0 : begin(nodes.back()), "the formula must end with `return`");
    return statements;
  }

 private:
  using Kind = Expression::Kind;

  // The unread part of a run of operands and operators.
  struct Cursor {
    const ParseNode& run;
    size_t next = 0;

    [[nodiscard]] std::string peek() const {
      return next < run.children.size() ? excerpt(run.children[next].text) : "";
    }
    const ParseNode& take() { return run.children[next++]; }
  };

  [[noreturn]] void fail(size_t offset, std::string_view message) const { fail_at(source_, offset, message); }
  static size_t begin(const ParseNode& node) { return node.offset; }
  static size_t end(const ParseNode& node) { return node.offset + node.text.size(); }

  template <class Tree>
  Tree parse(Tree (*read)(std::string_view)) const {
    try {
      return read(text_);
    } catch (const grammar::Mismatch& mismatch) {
      explain(mismatch);
    }
  }

  [[nodiscard]] std::string word_at(size_t offset) const {
    const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
    const std::string_view rest = std::string_view(text_).substr(offset);
    const auto length = static_cast<size_t>(std::ranges::find_if_not(rest, is_letter) - rest.begin());
    return excerpt(rest.substr(0, std::max<size_t>(length, 1)));
  }

  [[noreturn]] void explain(const grammar::Mismatch& mismatch) const {
    // The grammar takes any keyword for a name, and so stumbles only after one that starts a line.
    const size_t line = mismatch.offset == 0 ? 0 : text_.find_last_of("\n;", mismatch.offset - 1) + 1;
    const size_t first = std::min(text_.find_first_not_of(" \t", line), mismatch.offset);
    const std::string opening = word_at(first);
    if (const auto complaint = keyword_complaint(opening);
        complaint && opening != "return" && opening != "not")
      fail(first, *complaint);
    const std::string word = word_at(mismatch.offset);
    if (const auto complaint = keyword_complaint(word); complaint && word != "not")
      fail(mismatch.offset, *complaint);
    if (const size_t lambda = text_.find("lambda ", first); lambda < mismatch.offset)
      fail(lambda, keyword_complaint("lambda").value_or(""));
    constexpr std::array kWanted = {"a value", "a name", "an operator, a comma or a closing bracket",
                                    "an operator or the end of the line"};
    fail(mismatch.offset,
         fmt::format("expected {}, but found {}", kWanted[static_cast<size_t>(mismatch.wanted)],
                     word.empty() ? "the end of the line" : "'" + word + "'"));
  }

  void spend(int64_t terms, size_t offset) {
    terms_ += terms;
    if (terms_ > kMostTerms) fail(offset, fmt::format("this is past the limit of {} terms", kMostTerms));
  }

  void require_shallow(int depth, size_t offset) const {
    if (depth <= kMostExpressionDepth) return;
    fail(offset,
         fmt::format("this expression is past the limit of {} operations inside one another; assign a "
                     "part of it to a name",
                     kMostExpressionDepth));
  }

  Parsed make(Kind kind, std::string text, size_t first, size_t last, std::vector<Parsed> parts = {}) {
    Parsed made{{.kind = kind, .text = std::move(text)}, first, last};
    made.expression.place = source_.place_of(first);
    made.expression.source = excerpt(std::string_view(text_).substr(first, last - first));
    for (Parsed& part : parts) {
      made.depth = std::max(made.depth, part.depth + 1);
      made.terms += part.terms;
      made.expression.parts.push_back(std::move(part.expression));
    }
    spend(1, first);
    require_shallow(made.depth, first);
    return made;
  }

  Parsed constant(AttrValue value, size_t first, size_t last) {
    Parsed made = make(Kind::constant, "", first, last);
    made.expression.value = std::move(value);
    return made;
  }

  Parsed binary(const std::string& symbol, size_t at, Parsed left, Parsed right) {
    const size_t first = left.begin;
    const size_t last = right.end;
    const bool is_negated = symbol == "is not" || symbol == "not in";
    const std::string plain = !is_negated ? symbol : symbol == "is not" ? "is" : "in";
    Parsed made = make(Kind::binary, plain, first, last, parts_of(std::move(left), std::move(right)));
    made.expression.place = source_.place_of(at);
    if (!is_negated) return made;
    return make(Kind::unary, "not", first, last, parts_of(std::move(made)));
  }

  Parsed run(const ParseNode& node, bool may_be_starred = false) {
    Cursor cursor{node};
    const bool is_starred = may_be_starred && cursor.peek() == "*";
    if (is_starred) cursor.take();
    Parsed result = climb(cursor, kIf);
    if (!cursor.peek().empty()) fail(begin(cursor.take()), "this `else` has no `if`");
    if (!is_starred) return result;
    return make(Kind::starred, "", begin(node), end(node), parts_of(std::move(result)));
  }

  // Reads as far as the operators bind at least this tightly.
  Parsed climb(Cursor& cursor, int least) {
    require_shallow(++nesting_, begin(cursor.run.children[cursor.next]));
    Parsed left = operand(cursor, least);
    for (std::string symbol = cursor.peek(); !symbol.empty() && symbol != "else"; symbol = cursor.peek()) {
      const Power power = power_of(symbol);
      if (power < least) break;
      if (power == kIf) {
        left = conditional(cursor, std::move(left));
      } else if (power == kCompare) {
        left = comparisons(cursor, std::move(left));
      } else {
        const size_t at = begin(cursor.take());
        Parsed right = climb(cursor, power == kRaise ? kSign : power + 1);
        left = binary(symbol, at, std::move(left), std::move(right));
      }
    }
    --nesting_;
    return left;
  }

  Parsed operand(Cursor& cursor, int least) {
    const ParseNode& node = cursor.take();
    if (node.rule == Rule::primary) return primary(node);
    const std::string symbol(node.text);
    if (symbol == "*") fail(begin(node), "a * unpacks only inside a tuple, as in (*rows, n)");
    if (symbol == "not" && least > kNot) fail(begin(node), "this `not` needs brackets around it");
    Parsed inner = climb(cursor, symbol == "not" ? kNot : kSign);
    const size_t last = inner.end;
    return make(Kind::unary, symbol, begin(node), last, parts_of(std::move(inner)));
  }

  Parsed conditional(Cursor& cursor, Parsed chosen) {
    const size_t at = begin(cursor.take());
    Parsed condition = climb(cursor, kOr);
    if (cursor.peek() != "else") fail(at, "this `if` has no `else`");
    cursor.take();
    Parsed other = climb(cursor, kIf);
    const size_t first = chosen.begin;
    const size_t last = other.end;
    return make(Kind::conditional, "", first, last,
                parts_of(std::move(chosen), std::move(condition), std::move(other)));
  }

  Parsed comparisons(Cursor& cursor, Parsed left) {
    const std::string symbol = cursor.peek();
    const size_t at = begin(cursor.take());
    Parsed right = climb(cursor, kCompare + 1);
    const std::string next = cursor.peek();
    if (next.empty() || power_of(next) != kCompare)
      return binary(symbol, at, std::move(left), std::move(right));
    // The middle operand is copied, which would double at each level of brackets.
    spend(right.terms, at);
    require_shallow(++nesting_, at);
    Parsed first = binary(symbol, at, std::move(left), right);
    Parsed rest = comparisons(cursor, std::move(right));
    --nesting_;
    return binary("and", at, std::move(first), std::move(rest));
  }

  Parsed primary(const ParseNode& node) {
    Parsed result = atom(node.children[0]);
    for (size_t i = 1; i < node.children.size(); ++i) {
      const ParseNode& trailer = node.children[i];
      std::vector<Parsed> parts = parts_of(std::move(result));
      if (trailer.rule == Rule::member) {
        const ParseNode& name = trailer.children[0];
        result = make(Kind::member, std::string(name.text), begin(node), end(trailer), std::move(parts));
        result.expression.place = source_.place_of(begin(name));
      } else if (trailer.rule == Rule::round) {
        std::vector<std::string> keywords = arguments(trailer, parts);
        result = make(Kind::call, "", begin(node), end(trailer), std::move(parts));
        result.expression.keywords = std::move(keywords);
      } else {
        if (trailer.children.empty()) fail(begin(trailer), "these brackets need an index or a slice");
        for (const auto& item : trailer.children) {
          if (item.rule == Rule::item) parts.push_back(index(item));
        }
        result = make(Kind::subscript, "", begin(node), end(trailer), std::move(parts));
      }
    }
    return result;
  }

  Parsed atom(const ParseNode& node) {
    const size_t first = begin(node);
    const size_t last = end(node);
    if (node.rule == Rule::round || node.rule == Rule::square) return tuple(node);
    if (node.rule == Rule::dots) return make(Kind::ellipsis, "", first, last);
    const std::string text(node.text);
    if (node.rule == Rule::string) {
      if (text.find('\\') != std::string::npos) fail(first, "a string in a formula takes no backslash");
      return constant(text.substr(1, text.size() - 2), first, last);
    }
    if (node.rule == Rule::number) {
      const std::optional<AttrValue> value = parse_number(text);
      if (!value) fail(first, fmt::format("'{}' is not a number that fits in 64 bits", excerpt(text)));
      return constant(*value, first, last);
    }
    if (text == "True" || text == "False") return constant(text == "True", first, last);
    if (text == "None") return constant({}, first, last);
    if (const auto complaint = keyword_complaint(text)) fail(first, *complaint);
    return make(Kind::name, text, first, last);
  }

  // The run of an item that may be no slice, and may have no keyword.
  [[nodiscard]] const ParseNode& plain_run(const ParseNode& item) const {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the parse tree owns every node.
    if (item.rule == Rule::run) return item;
    for (const auto& part : item.children) {
      if (part.rule == Rule::colon) fail(begin(part), "a slice belongs in a subscript, as in x[a:b]");
      if (part.rule == Rule::keyword) fail(begin(part), "name=value belongs in a call; == compares");
    }
    return item.children[0];
  }

  // Or one expression in round brackets or in none.
  Parsed tuple(const ParseNode& node) {
    if (node.children.size() == 1 && node.rule != Rule::square) {
      Parsed inner = run(plain_run(node.children[0]));
      inner.begin = begin(node);
      inner.end = end(node);
      return inner;
    }
    std::vector<Parsed> parts;
    for (const auto& item : node.children) {
      if (item.rule != Rule::comma) parts.push_back(run(plain_run(item), true));
    }
    return make(Kind::tuple, "", begin(node), end(node), std::move(parts));
  }

  // Appends them to `parts`, and returns the keywords.
  std::vector<std::string> arguments(const ParseNode& call, std::vector<Parsed>& parts) {
    std::vector<std::string> keywords;
    for (const auto& item : call.children) {
      if (item.rule == Rule::comma) continue;
      if (item.children[0].rule != Rule::keyword) {
        if (!keywords.empty()) fail(begin(item), "an argument without a name cannot follow one with a name");
        parts.push_back(run(plain_run(item)));
        continue;
      }
      std::string keyword(item.children[0].children[0].text);
      if (std::ranges::count(keywords, keyword) > 0)
        fail(begin(item), fmt::format("the argument '{}' is given twice", excerpt(keyword)));
      keywords.push_back(std::move(keyword));
      parts.push_back(run(item.children[1]));
    }
    return keywords;
  }

  Parsed index(const ParseNode& item) {
    const auto is_colon = [](const auto& part) { return part.rule == Rule::colon; };
    if (std::ranges::none_of(item.children, is_colon)) return run(plain_run(item));
    std::vector<Parsed> parts(3, constant({}, begin(item), begin(item)));
    size_t colons = 0;
    for (const auto& part : item.children) {
      if (!is_colon(part)) {
        parts[colons] = run(part);
      } else if (++colons == parts.size()) {
        fail(begin(part), "a slice is start:stop:step, with no more colons");
      }
    }
    return make(Kind::slice, "", begin(item), end(item), std::move(parts));
  }

  void require_target(const Expression& target, bool may_be_tuple) const {
    const auto is_plain_name = [](const Expression& part) { return part.kind == Kind::name; };
    if (is_plain_name(target) || (target.kind == Kind::subscript && is_plain_name(target.parts[0]))) return;
    if (may_be_tuple && target.kind == Kind::tuple && !target.parts.empty() &&
        std::ranges::all_of(target.parts, is_plain_name))
      return;
    throw FormulaError(
        source_.file, target.place,
        fmt::format("cannot assign to `{}`; the left side is a name, x[...], or with a plain = "
                    "several names",
                    target.source));
  }

  Statement statement(const ParseNode& node) {
    Statement result{.place = source_.place_of(begin(node)), .source = excerpt(node.text)};
    Parsed first = tuple(node.children[0]);
    if (node.rule == Rule::result) {
      result.value = std::move(first.expression);
      return result;
    }
    if (node.children.size() == 1)
      fail(begin(node), "this value is not used; assign it to a name, or return it");
    std::string symbol(node.children[1].text);
    symbol.pop_back();
    require_target(first.expression, symbol.empty());
    result.target = first.expression;
    Parsed value = tuple(node.children[2]);
    if (!symbol.empty()) value = binary(symbol, begin(node.children[1]), std::move(first), std::move(value));
    result.value = std::move(value.expression);
    return result;
  }

  const SourceText& source_;
  std::string text_;
  int64_t terms_ = 0;
  int nesting_ = 0;
};

}  // namespace

std::vector<Statement> parse_formula(const SourceText& source) { return FormulaParser(source).formula(); }

Expression parse_expression(const SourceText& source) { return FormulaParser(source).lone_expression(); }

}  // namespace conform
