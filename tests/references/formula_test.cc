// The page of functions, and the blocks in which steps are evaluated.
#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "references/formula/builtins.h"
#include "references/primitives/arithmetic.h"
#include "references/primitives/block_plan.h"
#include "references/primitives/functions.h"
#include "references/primitives/held_steps.h"
#include "references/primitives/indexing.h"
#include "references/primitives/matmul.h"
#include "references/primitives/moves.h"
#include "references/primitives/reductions.h"
#include "references/primitives/rounding.h"

namespace conform::primitive {
namespace {

TEST(FormulaPage, ListsEveryFunction) {
  std::stringstream page;
  page << std::ifstream(CONFORM_TEST_DATA "/../../docs/formulas.md").rdbuf();
  std::string table = "| Topic | Functions |\n|---|---|\n";
  for (const auto& [topic, builtins] : formula::builtin_topics()) {
    std::vector<std::string> signatures;
    for (const formula::Builtin& builtin : builtins) signatures.push_back(builtin.signature);
    table += fmt::format("| {} | `{}` |\n", topic, fmt::join(signatures, "`, `"));
  }
  EXPECT_TRUE(page.str().find(table + "\n") != std::string::npos) << "The page needs this table:\n" << table;
}

class Blocks : public testing::Test {
 protected:
  [[nodiscard]] Tensor given(const Shape& shape, DType dtype = DType::f16) const {
    return input(make_desc(dtype, shape), nullptr, rules_, DType::f32);
  }

  static BlockPlan plan_of(const Tensor& y) {
    return {*y, [](const Step& /*step*/) { return false; }};
  }

  // Of the steps that are computed once and kept.
  static std::vector<Shape> kept_by(const BlockPlan& plan) {
    std::vector<Shape> shapes;
    for (const BlockPlan::Entry& entry : plan.entries()) {
      if (entry.is_whole && !entry.step->is_view) shapes.push_back(entry.step->shape);
    }
    return shapes;
  }

  static Tensor normalised(const Tensor& x, size_t axis) {
    return multiply(x, apply_function("rsqrt", sum(multiply(x, x), {axis})));
  }

 private:
  PrecisionOf rules_ = default_precision;
};

TEST_F(Blocks, AreAFewRowsOfARowWiseFormula) {
  const Tensor y = multiply(normalised(given({16384, 4096}), 1), apply_function("exp", given({4096})));
  const BlockPlan plan = plan_of(y);
  EXPECT_EQ(shape_of(plan.block(0)), (Shape{8, 4096}));
  EXPECT_LE(plan.peak(), 4 * 8 * 4096);
  EXPECT_THAT(kept_by(plan), testing::ElementsAre(Shape{4096}));
}

TEST_F(Blocks, CoverEachElementOnce) {
  const Tensor y = normalised(given({73, 301, 53}), 1);
  const BlockPlan plan = plan_of(y);
  ASSERT_GT(plan.block_count(), 30);
  std::vector<int> visits(static_cast<size_t>(y->count()));
  for (int64_t index = 0; index < plan.block_count(); ++index) {
    const Box box = plan.block(index);
    for (int64_t i = box[0].begin; i < box[0].end; ++i) {
      for (int64_t j = box[1].begin; j < box[1].end; ++j) {
        for (int64_t k = box[2].begin; k < box[2].end; ++k)
          ++visits.at(static_cast<size_t>((i * 301 + j) * 53 + k));
      }
    }
  }
  EXPECT_EQ(std::ranges::count(visits, 1), y->count());
}

TEST_F(Blocks, StaySmallWhereAnIndexPicksFromEachRow) {
  const Tensor y = take_along_axis(softmax(given({4096, 32768}), 1), given({4096, 1}, DType::s64), 1);
  EXPECT_LE(plan_of(y).peak(), 4 * 32768);
  EXPECT_THAT(kept_by(plan_of(y)), testing::IsEmpty());
}

TEST_F(Blocks, StaySmallInEachPieceOfAConcatenation) {
  const Tensor edge = given({4096, 1});
  const Tensor y =
      concatenate({edge, edge, edge, sum(softmax(given({4096, 32768}), 1), {1}), edge, edge, edge}, 0);
  EXPECT_EQ(shape_of(plan_of(y).block(0)), (Shape{1, 1}));
  EXPECT_THAT(kept_by(plan_of(y)), testing::IsEmpty());
}

TEST_F(Blocks, NeverHoldAllTheScoresOfAttention) {
  const Tensor q = given({16384, 64});
  const Tensor y = matmul(softmax(matmul(q, move_axis(q, 0, 1)), 1), q);
  const BlockPlan plan = plan_of(y);
  EXPECT_LE(plan.peak(), 16384 * 16384 / 64);
  for (const Shape& shape : kept_by(plan)) EXPECT_LE(element_count(shape), q->count());
}

TEST_F(Blocks, LetGoOfAStepOnceItsReadersAreHeld) {
  std::vector<Tensor> chain = {given({4096, 4096})};
  for (int i = 0; i < 9; ++i) chain.push_back(multiply(chain.back(), chain[std::min(i, 1)]));
  HeldSteps held({&chain.back(), 1});
  for (const Tensor& x : std::span(chain).first(9)) held.add(*x, {});
  EXPECT_EQ(held.elements(), 2 * 4096 * 4096);
  EXPECT_NE(held.find(*chain[1]), nullptr);
  EXPECT_NE(held.find(*chain[8]), nullptr);
}

}  // namespace
}  // namespace conform::primitive
