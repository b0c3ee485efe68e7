#include "harness/search/fuzz/steering.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "harness/suite/write_case.h"

namespace conform {
namespace {

constexpr int64_t kSteeredBatch = 160;

bool is_column_major(const Case& problem) {
  const TensorDesc& desc = problem.inputs[0].desc;
  return desc.rank() == 2 && desc.strides.size() == 2 && desc.strides[0] == 1 && desc.strides[1] > 1;
}

// After a first batch on a backend that may name a kernel for column-major inputs.
std::vector<Case> second_batch(bool has_notes, bool ends_in_reverse) {
  const ProblemGenerator generator({"pack"}, 1, false);
  Steering steering(generator, CONFORM_TEST_DATA "/../../cases/typical");
  const std::vector<Case> first = steering.draw(0, kSteeredBatch);
  for (size_t i = 0; i < first.size(); ++i) {
    const size_t index = ends_in_reverse ? first.size() - 1 - i : i;
    Result result;
    result.status = Status::pass;
    if (has_notes) result.note = is_column_major(first[index]) ? "columns" : "rows";
    steering.observe(static_cast<int64_t>(index), result);
  }
  return steering.draw(kSteeredBatch, kSteeredBatch);
}

TEST(Steering, DrawsMoreForAKernelThatSeldomRuns) {
  const auto varied = [](const Case& problem) {
    return std::ranges::count(problem.tags, kVariedTag) > 0 && is_column_major(problem);
  };
  const std::vector<Case> steered = second_batch(true, false);
  EXPECT_GT(std::ranges::count_if(steered, varied),
            2 * std::ranges::count_if(second_batch(false, false), varied));
  EXPECT_EQ(write_cases(steered), write_cases(second_batch(true, true)));
}

}  // namespace
}  // namespace conform
