// The syntax of formulas, and the keys of a definition.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "harness/suite/read_definition.h"
#include "harness/system/errors.h"

namespace conform {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

SourceText one_line(const std::string& text) {
  return {text, "f", [](size_t offset) { return Place{1, static_cast<int>(offset) + 1}; }};
}

// In prefix form, with every bracket.
std::string tree_of(const Expression& expression) {
  using Kind = Expression::Kind;
  if (expression.kind == Kind::constant) return to_string(expression.value);
  if (expression.kind == Kind::name) return expression.text;
  constexpr std::array kMarks = {"", "...", "", ".", "call", "tuple", "star", "at", "slice", "", "", "if"};
  std::string text = kMarks[static_cast<size_t>(expression.kind)] + expression.text;
  for (const Expression& part : expression.parts) text += " " + tree_of(part);
  for (const std::string& keyword : expression.keywords) text += " =" + keyword;
  return "(" + text + ")";
}

std::shared_ptr<const Operator> definition_of(const std::string& yaml) {
  const auto any_callee = [](const std::string& name, const Location&) {
    auto callee = std::make_shared<Operator>();
    callee->name = name;
    return callee;
  };
  return read_definition(Field(*parse_yaml(yaml, "f")[0]), false, any_callee);
}

template <class Error, class Action>
std::string complaint_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string times(const std::string& text, int count) {
  return fmt::format("{}", fmt::join(std::vector(count, text), ""));
}

TEST(FormulaSyntax, HasPythonsPrecedence) {
  const std::pair<std::string, std::string> samples[] = {
      {"a - b - c * d", "(- (- a b) (* c d))"},
      {"-a ** -b ** c * d", "(* (- (** a (- (** b c)))) d)"},
      {"a | b ^ c & d << 1 + e @ f", "(| a (^ b (& c (<< d (+ 1 (@ e f))))))"},
      {"not a == b and c or d", "(or (and (not (== a b)) c) d)"},
      {"a if b else c if d else e", "(if a b (if c d e))"},
      {"0 <= a < n", "(and (<= 0 a) (< a n))"},
      {"a is not None and b not  in (1, 'x')", "(and (not (is a none)) (not (in b (tuple 1 x))))"},
      {"x[..., None, 1:, ::2, a:b]",
       "(at x (...) none (slice 1 none none) (slice none none 2) (slice a b none))"},
      {"ops.f(a == 1, axis=-1,).T", "(.T (call (.f ops) (== a 1) (- 1) =axis))"},
      {"((*rows, n), (a,), [b], ())", "(tuple (tuple (star rows) n) (tuple a) (tuple b) (tuple))"},
      {"1e-3 + .5 + 0xF + 1_000 + notes // True", "(+ (+ (+ (+ 0.001 0.5) 15) 1000) (// notes true))"},
  };
  for (const auto& [text, tree] : samples) EXPECT_EQ(tree_of(parse_expression(one_line(text))), tree);
}

TEST(FormulaSyntax, ReadsStatements) {
  const auto formula = parse_formula(one_line(
      "# it's (\na, b = f(x,  # why\n  y)\n\nx[i] //= (a + b) * \\\n 2; returned = 1\nreturn a, b\n"));
  ASSERT_EQ(formula.size(), 4);
  EXPECT_EQ(formula[0].source, "a, b = f(x, y)");
  EXPECT_EQ(tree_of(formula[1].value), "(// (at x i) (* (+ a b) 2))");
  EXPECT_EQ(formula[1].value.parts[1].source, "(a + b) * 2");
  EXPECT_FALSE(formula[3].target);
  EXPECT_EQ(tree_of(formula[3].value), "(tuple a b)");
}

TEST(FormulaSyntax, SaysWhatIsWrong) {
  const std::pair<std::string, std::string> samples[] = {
      {"for i in x:\n y = 1", "1:1: a formula has no loops"},
      {"return [a for a in x]", "1:11: a formula has no loops"},
      {"y = 1\nif a:\n y = 2", "1:7: a formula has no `if`"},
      {"def f(x):", "defines no functions"},
      {"f = lambda x: x", "1:5: a formula defines no functions"},
      {"y = x return y", "formula: |"},
      {"y = x +\nreturn y", "1:8: expected a value, but found the end"},
      {"return f(a b)", "1:12: expected an operator, a comma"},
      {"return (a]", "does not match"},
      {"return f(a", "1:9: this '(' is never closed"},
      {"return 'a", "quote is never closed"},
      {"return a if b", "no `else`"},
      {"return a else b", "no `if`"},
      {"return f(a=1, 2)", "cannot follow"},
      {"return f(a=1, a=2)", "given twice"},
      {"return 1.0f", "not a number"},
      {"return 9223372036854775808", "not a number"},
      {"return x[1:2:3:4]", "no more colons"},
      {"f(x) = 1", "cannot assign"},
      {"f(x)", "not used"},
      {"y = 1", "must end with `return`"},
      {"", "must end with `return`"},
      {"return x\ny = 1", "nothing may follow"},
      {"return a" + times("+a", 200), "limit of 200"},
      {"return " + times("-", 50'000) + "a", "limit of 200"},
      {"return a" + times("<a", 20'000), "limit of 200"},
      {"return " + times("(", 51), "limit of 50"},
      {"return " + times("(a<", 40) + "a" + times("<a)", 40), "limit of 100000 terms"},
      {times("y = 1\n", 50'000), "limit of 262144 bytes"},
  };
  for (const auto& sample : samples)
    EXPECT_THAT(complaint_of<FormulaError>([&] { parse_formula(one_line(sample.first)); }),
                HasSubstr(sample.second));
  EXPECT_NO_THROW(parse_formula(one_line("return " + times("f(", 50) + "a" + times(")", 50))));
}

TEST(FormulaSyntax, ReadsShapes) {
  std::vector<std::string> axes;
  for (const AxisPattern& axis : parse_shape(one_line(" *#batch #n 2*d (a + 1) _ 3")))
    axes.push_back(fmt::format("{:d}{:d}{}", axis.kind == AxisPattern::Kind::many, axis.broadcasts,
                               tree_of(axis.extent)));
  EXPECT_THAT(axes, ElementsAre("11batch", "01n", "00(* 2 d)", "00(+ a 1)", "00_", "003"));
  EXPECT_EQ(parse_shape(one_line("..."))[0].extent.text, "_");
  EXPECT_TRUE(parse_shape(one_line("")).empty());
  for (const char* bad : {"m, n", "2 * n", "*a *b", "*2", "1.5", "n#"})
    EXPECT_THROW(parse_shape(one_line(bad)), FormulaError) << bad;
}

TEST(Definition, ErrorsPointIntoTheFile) {
  const std::pair<std::string, std::string> samples[] = {
      {"formula: |  # note\n\n    y = x\n    return y $ 2\n", "f:6:14: "},
      {"formula: >-\n  return x +\n  $\n", "f:5:3: "},
      {"formula: return x\n  + $\n", "f:4:5: "},
      {"formula: 'return f(''a'') $'\n", "f:3:27: "},
      {"formula: &a \"y = \\\"a\\\"\\nreturn $\"\n", "f:3:32: "},
      {"require: [{that: n > 0, else: 'n is {n $}'}]\n", "f:3:40: "},
      {"attrs: {x: 1}\n", "f:3:9: 'x' is already an input"},
      {"attrs: {lambda: 1}\n", "f:3:9: 'lambda' cannot be a name"},
      {"attrs: {g: int}\n", "{type: int}"},
      {"updates: [y]\n", "did you mean 'x'"},
      {"released: true\n", "unknown key"},
  };
  for (const auto& sample : samples) {
    EXPECT_THAT(complaint_of<InputError>([&] { definition_of("name: f\ninputs: {x: n}\n" + sample.first); }),
                HasSubstr(sample.second));
  }
}

TEST(Definition, ReadsEveryKeyAndItsOwnText) {
  const auto first = definition_of(R"yaml(
name: f
inputs:
  x: "*rows n"
  at: {shape: "", dtype: [s32, u8], range: [0, n], optional: true}
  w: {dtype: any, fill: {uniform: [1, 2*n]}}
attrs:
  eps: 1e3
  dim: {default: 0, choices: [all]}
  style: half
  out: f32
  sizes: [1, 2]
  scale: {type: float, optional: true}
  groups: {type: int}
require: [eps >= 0, {that: "n in (1, 2)", else: "n is {n}, not {[1, 2][0]}"}]
updates: w
formula: |
  w = ops.g(x) + ops.g(ops.h(w))  # "why"
  return w
)yaml");
  for (const auto& op : {first, definition_of(first->definition)}) {
    EXPECT_EQ(signature_of(*op),
              "f(x, at?, w; eps=1000, dim=0, style=half, out=f32, sizes=[1, 2], scale?, groups)");
    std::vector<AttrType> types;
    for (const AttrSpec& attr : op->attrs) types.push_back(attr.type);
    using enum AttrType;
    EXPECT_THAT(types, ElementsAre(real, integer, word, dtype, integers, real, integer));
    EXPECT_EQ(op->inputs[1].range[1].text, "n");
    EXPECT_TRUE(op->inputs[1].shape && !op->inputs[2].shape && op->inputs[2].takes_any_dtype);
    EXPECT_EQ(op->inputs[2].fill, "uniform");
    EXPECT_EQ(tree_of(op->inputs[2].fill_arguments.at(1)), "(* 2 n)");
    EXPECT_EQ(op->requirements[1].message, "n is {}, not {}");
    EXPECT_THAT(op->updates, ElementsAre(2));
    EXPECT_EQ(op->callees.size(), 2);
    EXPECT_EQ(op->definition, first->definition);
  }
}

}  // namespace
}  // namespace conform
