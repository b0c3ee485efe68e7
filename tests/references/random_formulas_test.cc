// Correct kernels stay within the bounds of random formulas. CONFORM_FORMULAS=FIRST:COUNT picks the seeds.
#include <gtest/gtest.h>

#include <cstdlib>

#include "harness/judge/judge.h"
#include "harness/suite/read_definition.h"
#include "references/formula/formula.h"
#include "tests/references/float_kernel.h"

namespace conform {
namespace {

constexpr auto kStyles = std::to_array<KernelStyle>({{SumOrder::serial, StepRounding::never, false},
                                                     {SumOrder::pairwise, StepRounding::always, false},
                                                     {SumOrder::lanes, StepRounding::sometimes, true},
                                                     {SumOrder::blocks, StepRounding::never, true},
                                                     {SumOrder::backward, StepRounding::always, true}});

TensorView stored(const Matrix2& matrix, DType dtype, double factor = 1) {
  const NewTensor tensor(make_desc(dtype, {matrix.rows, matrix.columns}));
  for (int64_t i = 0; i < std::ssize(matrix.values); ++i)
    store_scalar(dtype, matrix.values[i] * factor, tensor.data + i * size_of(dtype));
  return tensor.view;
}

// Of each style, and then of the first one's output made 10% larger.
std::vector<Judgement> judge_styles(const RandomFormula& formula) {
  const std::shared_ptr<const Operator> op =
      read_definition(Field(*parse_yaml(formula.definition(), "random.yaml").at(0)), false, nullptr);
  check_definition(*op);
  Graph graph{.nodes = {{.name = "random", .op = op.get()}}};
  std::vector<StagedTensor> inputs;
  std::vector<TensorDesc> descs;
  for (const FormulaStep& step : formula.steps) {
    if (step.op != "input") continue;
    graph.nodes[0].inputs.emplace_back(inputs.size());
    graph.value_names.emplace_back("input");
    descs.push_back(inputs.emplace_back(stored(step.matrix, formula.dtype)).desc());
  }
  name_outputs(graph, descs);
  std::vector<Outputs> kernels;
  for (const KernelStyle& style : kStyles)
    kernels.push_back({{stored(run_float_kernel(formula, style), formula.dtype)}});
  kernels.push_back({{stored(run_float_kernel(formula, kStyles[0]), formula.dtype, 1.1)}});
  return judge(Problem{graph, infer_graph(graph, descs), inputs}, kernels, {.explain_seconds = 0});
}

TEST(RandomFormulas, CorrectKernelsPassAndMostVerdictsAreConclusive) {
  const char* given = std::getenv("CONFORM_FORMULAS");
  const std::string seeds = given != nullptr ? given : "0:600";
  const uint64_t first = std::stoull(seeds);
  const uint64_t count = std::stoull(seeds.substr(seeds.find(':') + 1));
  uint64_t conclusive = 0;
  uint64_t caught = 0;
  uint64_t blamed = 0;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    const RandomFormula formula(seed);
    const std::vector<Judgement> judgements = judge_styles(formula);
    conclusive += judgements[0].status == Status::inconclusive ? 0 : 1;
    caught += judgements.back().kind ? 1 : 0;
    for (size_t style = 0; style < kStyles.size(); ++style) {
      const Judgement& judgement = judgements[style];
      if (!judgement.kind) continue;
      std::string worst;
      for (const Discrepancy& discrepancy : judgement.discrepancies) {
        const WrongElement& element = discrepancy.worst.at(0);
        worst = fmt::format("{} for {}, with {} allowed", element.actual, element.expected, element.allowed);
      }
      ADD_FAILURE() << fmt::format("seed {}, style {}, {}, fills {}: {}; {}\n{}", seed, style,
                                   name_of(formula.dtype), formula.fills, judgement.message, worst,
                                   formula.definition());
      ++blamed;
      break;
    }
  }
  fmt::print("{} formulas: {} false alarms, {} conclusive, {} caught when 10% off\n", count, blamed,
             conclusive, caught);
  EXPECT_GE(10 * conclusive, 9 * count);
  EXPECT_GE(10 * caught, 8 * count);
}

}  // namespace
}  // namespace conform
