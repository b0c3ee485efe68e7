#include "references/formula/parse_grammar.h"

#include <algorithm>
#include <utility>

namespace conform::grammar {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kWhiteSpace = " \t\n\r\v\f";
constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kNameStarts = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";

// A rule returns whether it matched, and reads nothing if it did not. Each choice is settled by the next
// token.
class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text) {}

  std::vector<Node> statements() {
    while (!is_at_end()) {
      skip(kBlanks);
      if (!result()) assignment();
      need(one_of("\n;") || is_at_end(), Wanted::end);
    }
    return std::move(nodes_);
  }

  Node lone_run() {
    skip(kWhiteSpace);
    need(run(), Wanted::value);
    skip(kWhiteSpace);
    need(is_at_end(), Wanted::end);
    return std::move(nodes_[0]);
  }

 private:
  // Precondition: a match that fails adds no node.
  template <class Match>
  bool attempt(const Match& match) {
    const size_t start = at_;
    if (match()) return true;
    at_ = start;
    return false;
  }

  // Makes a node of what matches, over the nodes that were made meanwhile.
  template <class Match>
  bool keep(Rule rule, const Match& match) {
    const size_t start = at_;
    std::vector<Node> inner = std::exchange(nodes_, {});
    const bool matched = attempt(match);
    std::swap(inner, nodes_);
    if (matched) nodes_.push_back({rule, start, text_.substr(start, at_ - start), std::move(inner)});
    return matched;
  }

  bool need(bool matched, Wanted wanted) const {
    if (!matched) throw Mismatch{at_, wanted};
    return true;
  }

  [[nodiscard]] bool is_at_end() const { return at_ == text_.size(); }
  [[nodiscard]] bool sees(std::string_view set) const {
    return !is_at_end() && set.find(text_[at_]) != std::string_view::npos;
  }
  void skip(std::string_view set) { at_ = std::min(text_.find_first_not_of(set, at_), text_.size()); }

  // Takes the blanks after a match.
  bool token(bool matched) {
    if (matched) skip(kBlanks);
    return matched;
  }

  bool one_of(std::string_view set) {
    if (!sees(set)) return false;
    ++at_;
    return true;
  }

  bool literal(std::string_view text) {
    if (!text_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  bool word(std::string_view text) {
    return attempt([&] { return literal(text) && !sees(kNameStarts) && !sees(kDigits); });
  }

  bool two_words(std::string_view first, std::string_view second) {
    return attempt([&] { return token(word(first)) && word(second); });
  }

  bool word_operator() {
    return word("and") || word("or") || word("if") || word("else") || word("in") || two_words("not", "in") ||
           two_words("is", "not") || word("is");
  }

  bool arithmetic() {
    return literal("**") || literal("//") || literal("<<") || literal(">>") || one_of("+-*/%@&|^");
  }

  bool comparison() {
    return literal("<=") || literal(">=") || literal("==") || literal("!=") || one_of("<>");
  }

  bool assign() {
    return attempt([&] {
      arithmetic();
      return one_of("=") && !sees("=");
    });
  }

  bool infix() {
    return keep(Rule::infix, [&] { return !assign() && (arithmetic() || comparison() || word_operator()); });
  }

  bool name() {
    return keep(Rule::name, [&] {
      if (!sees(kNameStarts)) return false;
      while (one_of(kNameStarts) || one_of(kDigits)) continue;
      return true;
    });
  }

  // Takes more than a number, so that a bad one is reported whole.
  bool number() {
    return keep(Rule::number, [&] {
      one_of(".");
      if (!sees(kDigits)) return false;
      const auto signed_exponent = [&] { return one_of("eE") && one_of("+-"); };
      while (attempt(signed_exponent) || one_of(kNameStarts) || one_of(kDigits) || one_of(".")) continue;
      return true;
    });
  }

  bool string() {
    return keep(Rule::string, [&] {
      const size_t close = sees("\"'") ? text_.find(text_[at_], at_ + 1) : std::string_view::npos;
      if (close == std::string_view::npos) return false;
      at_ = close + 1;
      return true;
    });
  }

  bool symbol(Rule rule, std::string_view text) {
    return keep(rule, [&] { return literal(text); });
  }

  // A comma may follow the last.
  bool list(bool (Reader::*element)()) {
    if (!(this->*element)()) return false;
    while (token(symbol(Rule::comma, ",")) && (this->*element)()) continue;
    return true;
  }

  bool bracketed(Rule rule, std::string_view open, std::string_view close) {
    return keep(rule, [&] {
      if (!token(literal(open))) return false;
      list(&Reader::item);
      return need(literal(close), Wanted::closing_bracket);
    });
  }

  bool brackets() { return bracketed(Rule::round, "(", ")") || bracketed(Rule::square, "[", "]"); }

  bool member() {
    return keep(Rule::member, [&] { return token(literal(".")) && need(name(), Wanted::name); });
  }

  bool primary() {
    return keep(Rule::primary, [&] {
      if (!token(number() || name() || string() || symbol(Rule::dots, "...") || brackets())) return false;
      while (token(brackets() || member())) continue;
      return true;
    });
  }

  bool operand() {
    bool has_prefix = false;
    while (token(keep(Rule::prefix, [&] { return one_of("-+~*") || word("not"); }))) has_prefix = true;
    return has_prefix ? need(primary(), Wanted::value) : primary();
  }

  bool run() {
    return keep(Rule::run, [&] {
      if (!operand()) return false;
      while (token(infix())) need(operand(), Wanted::value);
      return true;
    });
  }

  bool item() {
    return keep(Rule::item, [&] {
      if (token(keep(Rule::keyword, [&] { return token(name()) && one_of("=") && !sees("="); })))
        return need(run(), Wanted::value);
      run();
      while (token(symbol(Rule::colon, ":"))) run();
      return !nodes_.empty();
    });
  }

  bool bare() {
    return keep(Rule::bare, [&] { return list(&Reader::run); });
  }

  bool result() {
    return keep(Rule::result, [&] { return token(word("return")) && need(bare(), Wanted::value); });
  }

  bool assignment() {
    return keep(Rule::assignment, [&] {
      if (!bare()) return false;
      if (token(keep(Rule::assign, [&] { return assign(); }))) need(bare(), Wanted::value);
      return true;
    });
  }

  std::string_view text_;
  size_t at_ = 0;
  std::vector<Node> nodes_;  // The children so far of the node that is being read.
};

}  // namespace

std::vector<Node> read_statements(std::string_view text) { return Reader(text).statements(); }

Node read_run(std::string_view text) { return Reader(text).lone_run(); }

}  // namespace conform::grammar
