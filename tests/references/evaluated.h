// Runs the references on cases, for tests.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "harness/suite/case_inputs.h"
#include "harness/suite/load/load_suite.h"
#include "references/formula/evaluate_graph.h"
#include "references/tensor/convert.h"
#include "tests/references/plain_forms.h"

namespace conform {

// The reference's outputs for a case, whole.
class Evaluated : public OutputSink {
 public:
  static constexpr double kUnsent = 12345.6789;

  explicit Evaluated(const Case& problem) {
    const Problem made = problem_of(problem, 0, {});
    inputs = made.operands();
    for (const ValueId output : problem.graph.outputs) {
      const TensorDesc& desc = problem.inference.values[output].desc;
      dtypes.push_back(desc.dtype);
      outputs.push_back({std::vector<double>(desc.count(), kUnsent), std::vector<double>(desc.count())});
    }
    evaluate_graph(problem.graph, problem.inference, inputs, made.precision(), *this);
  }

  void bits(size_t output, int64_t first, int64_t count, const std::byte* elements) override {
    widen(dtypes[output], elements, count, outputs[output].values.data() + first);
  }
  void values(size_t output, int64_t first, std::span<const double> values,
              std::span<const double> bounds) override {
    std::ranges::copy(values, outputs[output].values.begin() + first);
    std::ranges::copy(bounds, outputs[output].bounds.begin() + first);
  }

  std::vector<Operand> inputs;
  std::vector<DType> dtypes;
  std::vector<Exact> outputs;
};

inline std::vector<Case> cases_of(const std::string& entries) {
  return parse_suite("version: 1\ncases:\n" + entries, "test.yaml");
}

inline void expect_close(const std::vector<double>& got, const std::vector<double>& expected) {
  ASSERT_EQ(got.size(), expected.size());
  for (size_t i = 0; i < got.size(); ++i) {
    if (got[i] == expected[i] || (std::isnan(got[i]) && std::isnan(expected[i]))) continue;
    ASSERT_NEAR(got[i], expected[i], 1e-12 * (1 + std::abs(expected[i]))) << "element " << i;
  }
}

}  // namespace conform
