#include "harness/suite/additions.h"

#include <gmock/gmock.h>

#include "harness/backends/make_call.h"
#include "harness/backends/undeclared.h"
#include "harness/gate/fingerprint.h"
#include "harness/suite/load/load_suite.h"

namespace conform {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

// `add` as a later release might have it.
class LaterAdd : public testing::Test {
 protected:
  LaterAdd() {
    op.inputs.push_back({.name = "c", .arity = Arity::optional, .dtypes = {DType::s64}});
    op.attrs.push_back({.name = "alpha", .type = AttrType::real, .default_value = 1.0});
    node().op = &op;
    node().inputs.emplace_back();
    node().attrs.values["alpha"] = 1.0;
  }

  Node& node() { return problem.graph.nodes[0]; }
  [[nodiscard]] CallNode sent() const {
    return make_call({{problem.graph, problem.inference}, problem, false}, false, 0).nodes[0];
  }
  [[nodiscard]] std::optional<std::string> undeclared(const Capabilities& backend) const {
    return first_undeclared(problem.graph, problem.inference, backend, {.kind = BackendSpec::Kind::plugin});
  }

  const Case released = parse_suite(
      "{version: 1, cases: [{name: n, op: add, dtype: f32, inputs: {a: {shape: []}, b: {shape: []}}}]}",
      "f")[0];
  Case problem = released;
  Operator op = *released.graph.nodes[0].op;
};

TEST_F(LaterAdd, KeywordsThatACaseDoesNotUseAreInNoNodeOrHash) {
  EXPECT_EQ(undeclared({}), std::nullopt);
  EXPECT_THAT(sent().input_names, ElementsAre("a", "b"));
  EXPECT_TRUE(sent().attrs.empty());
  EXPECT_EQ(describe(problem), describe(released));
  EXPECT_EQ(hash_of_suite({problem}), hash_of_suite({released}));
}

TEST_F(LaterAdd, AnAttributeThatIsUsedMustBeAskedFor) {
  node().attrs.values["alpha"] = 2.0;
  EXPECT_THAT(undeclared({}), Optional(HasSubstr(R"(list "add.alpha" in ConformBackend.keywords)")));
  EXPECT_EQ(undeclared({.keywords = {"add.alpha"}}), std::nullopt);
  EXPECT_EQ(sent().attrs.at(0).name, "alpha");
  EXPECT_NE(hash_of_suite({problem}), hash_of_suite({released}));
}

TEST_F(LaterAdd, AnInputBringsTheDtypeThatItsDefinitionNames) {
  node().inputs[2] = 0;
  node().inputs[0] = 1;
  problem.inference.values[0].desc.dtype = DType::s64;
  EXPECT_THAT(undeclared({}), Optional(HasSubstr("add.c")));
  EXPECT_EQ(undeclared({.keywords = {"add.c"}}), std::nullopt);
  EXPECT_THAT(sent().input_names, ElementsAre("a", "b", "c"));
}

TEST_F(LaterAdd, ANewStockOperatorMustBeListedAndIsSentWhole) {
  op.name = "axpy";
  op.needs_no_listing = false;
  EXPECT_THAT(undeclared({}), Optional(HasSubstr(R"(list "axpy" in ConformBackend.operators)")));
  EXPECT_EQ(undeclared({.operators = {"axpy"}}), std::nullopt);
  EXPECT_THAT(sent().input_names, ElementsAre("a", "b", "c"));
  problem.inference.values[0].desc.dtype = DType::f64;
  EXPECT_THAT(undeclared({.operators = {"axpy"}}), Optional(HasSubstr("the dtype f64")));
}

TEST_F(LaterAdd, ACaseFilesOwnOperatorNeedsNothing) {
  op.is_stock = false;
  node().attrs.values["alpha"] = 2.0;
  node().in_place = {{0, 0}};
  problem.inference.values[1].desc.dtype = DType::s64;
  EXPECT_EQ(undeclared({}), std::nullopt);
  EXPECT_THAT(sent().input_names, ElementsAre("a", "b", "c"));
}

}  // namespace
}  // namespace conform
