// The grammar of a formula, once comments and the line breaks inside brackets are blanked out.
// It leaves an expression as a flat run of operands and operators, so only brackets recurse. Each choice is
// settled by the next token, so nothing is parsed twice.
#pragma once

#include <tao/pegtl.hpp>
#include <tao/pegtl/contrib/parse_tree.hpp>

namespace conform::grammar {

using namespace tao::pegtl;

enum class Wanted : uint8_t { value, name, closing_bracket, end };

struct Mismatch {
  size_t offset;
  Wanted wanted;
};

template <Wanted kWanted>
struct Fail : failure {
  template <class Input>
  static bool match(Input& input) {
    throw Mismatch{input.byte(), kWanted};
  }
};
template <class Rule, Wanted kWanted>
struct Need : sor<Rule, Fail<kWanted>> {};

struct Gap : star<blank> {};
template <class Rule>
struct Token : seq<Rule, Gap> {};

struct Not : keyword<'n', 'o', 't'> {};
struct In : keyword<'i', 'n'> {};
struct Is : keyword<'i', 's'> {};
struct WordOperator : sor<keyword<'a', 'n', 'd'>, keyword<'o', 'r'>, keyword<'i', 'f'>,
                          keyword<'e', 'l', 's', 'e'>, In, seq<Not, Gap, In>, seq<Is, opt<Gap, Not>>> {};
struct Arithmetic
    : sor<two<'*'>, two<'/'>, two<'<'>, two<'>'>, one<'+', '-', '*', '/', '%', '@', '&', '|', '^'>> {};
struct Comparison : sor<seq<one<'<', '>', '=', '!'>, one<'='>>, one<'<', '>'>> {};
struct Assign : seq<opt<Arithmetic>, one<'='>, not_at<one<'='>>> {};
struct Infix : seq<not_at<Assign>, sor<Arithmetic, Comparison, WordOperator>> {};
struct Prefix : sor<one<'-', '+', '~', '*'>, Not> {};

struct Name : identifier {};
// Takes more than a number, so that a bad one is reported whole.
struct Number
    : seq<opt<one<'.'>>, digit, star<sor<seq<one<'e', 'E'>, one<'+', '-'>>, identifier_other, one<'.'>>>> {};
template <char kQuote>
struct Quoted : seq<one<kQuote>, until<one<kQuote>>> {};
struct String : sor<Quoted<'"'>, Quoted<'\''>> {};
struct Dots : ellipsis {};

struct Items;
template <char kOpen, char kClose>
struct Bracketed : seq<Token<one<kOpen>>, opt<Items>, Need<one<kClose>, Wanted::closing_bracket>> {};
struct Round : Bracketed<'(', ')'> {};
struct Square : Bracketed<'[', ']'> {};
struct Member : seq<Token<one<'.'>>, Need<Name, Wanted::name>> {};
struct Primary
    : seq<Token<sor<Number, Name, String, Dots, Round, Square>>, star<Token<sor<Round, Square, Member>>>> {};
struct Operand : sor<seq<plus<Token<Prefix>>, Need<Primary, Wanted::value>>, Primary> {};
struct Run : seq<Operand, star<Token<Infix>, Need<Operand, Wanted::value>>> {};

struct Colon : one<':'> {};
struct Comma : one<','> {};
struct Keyword : seq<Token<Name>, one<'='>, not_at<one<'='>>> {};
struct SliceTail : seq<Token<Colon>, opt<Run>> {};
struct Item : sor<seq<Token<Keyword>, Need<Run, Wanted::value>>, seq<Run, star<SliceTail>>, plus<SliceTail>> {
};
struct Items : list_tail<Item, Token<Comma>> {};

// A tuple needs no brackets on either side of an assignment.
struct Bare : list_tail<Run, Token<Comma>> {};
struct Return : seq<Token<keyword<'r', 'e', 't', 'u', 'r', 'n'>>, Need<Bare, Wanted::value>> {};
struct Assignment : seq<Bare, opt<Token<Assign>, Need<Bare, Wanted::value>>> {};
struct Line : seq<Gap, opt<sor<Return, Assignment>>, Need<sor<one<'\n', ';'>, eof>, Wanted::end>> {};

struct Formula : until<eof, Line> {};
struct LoneExpression : seq<star<space>, Need<Run, Wanted::value>, star<space>, Need<eof, Wanted::end>> {};

template <class Rule>
using Kept =
    parse_tree::selector<Rule, parse_tree::store_content::on<Assign, Infix, Prefix, Name, Number, String,
                                                             Dots, Round, Square, Member, Primary, Run, Colon,
                                                             Comma, Keyword, Item, Bare, Return, Assignment>>;

}  // namespace conform::grammar
