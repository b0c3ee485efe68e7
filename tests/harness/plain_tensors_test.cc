// The judge on arrays made here, with no case, backend or file.
#include <gmock/gmock.h>

#include <array>

#include "harness/judge/judge.h"
#include "references/formula/formula.h"

namespace conform {
namespace {

using testing::HasSubstr;

class PlainTensors : public testing::Test {
 protected:
  PlainTensors() {
    for (size_t i = 0; i < x.size(); ++i) {
      x[i] = static_cast<float>(i * i % 61 + 1) / 7;
      tripled[i] = 3 * x[i];
    }
  }

  static Operator defined_by(const std::string& formula) {
    const auto source = [](const std::string& text) {
      return SourceText{text, "scale.py", [](size_t /*offset*/) { return Place{1, 1}; }};
    };
    Operator op{.name = "scale",
                .inputs = {{.name = "x", .shape = parse_shape(source("m n"))},
                           {.name = "bias", .arity = Arity::optional, .shape = parse_shape(source("n"))}},
                .attrs = {{.name = "by", .type = AttrType::real, .default_value = 3.0}},
                .formula = parse_formula(source(formula)),
                .file = "scale.py",
                .is_stock = false};
    check_definition(op);
    return op;
  }

  static TensorView view(const std::array<float, 32>& elements,
                         const TensorDesc& desc = make_desc(DType::f32, {4, 8})) {
    return {desc, reinterpret_cast<const std::byte*>(elements.data())};
  }

  const Operator scale = defined_by("return x * by if bias is None else x * by + bias");
  std::array<float, 32> x{};
  std::array<float, 32> tripled{};
};

TEST_F(PlainTensors, RightOutputPasses) {
  const Judgement found = judge(scale, {}, {view(x)}, {view(tripled)});
  EXPECT_EQ(found.status, Status::pass) << found.message;
  EXPECT_EQ(found.elements_compared, 32);
  EXPECT_THAT(found.budget_used, testing::Optional(testing::Le(1)));
  EXPECT_THAT(found.sharpness, testing::Optional(testing::Lt(1e-5)));
  EXPECT_EQ(judge(scale, {{{"by", 2.0}}}, {view(x)}, {view(tripled)}).status, Status::fail);
}

TEST_F(PlainTensors, WrongOutputFailsWithItsElementsAndCause) {
  const TensorView every_other = view(x, make_strided_desc(DType::f32, {4, 4}, {8, 2}));
  const Judgement found = judge(scale, {}, {every_other}, {view(tripled, make_desc(DType::f32, {4, 4}))});
  EXPECT_EQ(found.kind, FailureKind::mismatch);
  EXPECT_EQ(found.message, "15 of 16 elements of output are wrong");
  EXPECT_EQ(found.cause_id, "scale/strides:x") << found.cause;
  EXPECT_GT(found.budget_used, 1);
  ASSERT_EQ(found.discrepancies.size(), 1);
  EXPECT_EQ(found.discrepancies[0].wrong, 15);
}

TEST_F(PlainTensors, ToleranceReplacesTheBound) {
  tripled[5] += 0.01F;
  ToleranceTable loose;
  loose.entries[{"", DType::f32}].fixed = {.atol = 0.02};
  EXPECT_EQ(judge(scale, {}, {view(x)}, {view(tripled)}).status, Status::fail);
  EXPECT_EQ(judge(scale, {}, {view(x)}, {view(tripled)}, loose).status, Status::pass);
}

TEST_F(PlainTensors, CancellationIsInconclusiveAndNamesItsLine) {
  const Operator cancels = defined_by("y = (x + 1e9) - 1e9\nreturn y * by");
  const Judgement found = judge(cancels, {}, {view(x)}, {view(tripled)});
  EXPECT_EQ(found.status, Status::inconclusive);
  EXPECT_THAT(found.message, HasSubstr("`y = (x + 1e9) - 1e9`"));
}

TEST_F(PlainTensors, WrongShapeDtypeOrNumberOfOutputsFails) {
  const auto message_for = [&](const std::vector<TensorView>& outputs) {
    const Judgement found = judge(scale, {}, {view(x)}, outputs);
    EXPECT_EQ(found.kind, FailureKind::shape);
    return found.message;
  };
  EXPECT_EQ(message_for({view(tripled, make_desc(DType::f32, {8, 4}))}),
            "output is f32 [8, 4], but should be f32 [4, 8]");
  EXPECT_THAT(message_for({view(tripled, make_desc(DType::f16, {4, 8}))}), HasSubstr("is f16 [4, 8]"));
  EXPECT_THAT(message_for({}), HasSubstr("returned 0 outputs"));
}

TEST_F(PlainTensors, OutputOfAnInvalidCallFails) {
  const Judgement found = judge(scale, {}, {view(x), view(x, make_desc(DType::f32, {5}))}, {view(tripled)});
  EXPECT_EQ(found.kind, FailureKind::accepted_invalid);
}

TEST_F(PlainTensors, ArgumentsMustFitTheSignature) {
  EXPECT_THROW(judge(scale, {}, {}, {}), std::invalid_argument);
  EXPECT_THROW(judge(scale, {}, {view(x), view(x), view(x)}, {}), std::invalid_argument);
  EXPECT_THROW(judge(scale, {{{"times", 2.0}}}, {view(x)}, {}), std::invalid_argument);
}

TEST_F(PlainTensors, GraphIsJudgedByItsOutputs) {
  const auto node = [&](ValueId input, double by) {
    return Node{.name = "n",
                .op = &scale,
                .inputs = {input, std::nullopt},
                .outputs = {input + 1},
                .attrs = {{{"by", by}}}};
  };
  const Graph graph{{"x", "doubled", "y"}, {node(0, 2), node(1, 1.5)}, {2}};
  EXPECT_EQ(judge(graph, {view(x)}, {view(tripled)}).status, Status::pass);
  EXPECT_THAT(judge(graph, {view(x)}, {view(x)}).message, HasSubstr("elements of y are wrong"));
  EXPECT_THROW(judge(graph, {}, {view(tripled)}), std::invalid_argument);
}

}  // namespace
}  // namespace conform
