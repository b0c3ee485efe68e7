#include "harness/suite/limits.h"

#include <algorithm>

#include "harness/memory/allocation.h"
#include "references/tensor/errors.h"

namespace conform {
namespace {

constexpr int64_t kMostDenseBytes = int64_t{64} << 30;
constexpr int64_t kMostSpanBytes = int64_t{256} << 30;
constexpr int64_t kLargestStride = int64_t{1} << 40;
constexpr int64_t kMostCaseValues = 20'000'000;
constexpr int64_t kMostSuiteValues = 100'000'000;
constexpr size_t kMostTensors = 5'000'000;

// An empty tensor, or an axis of extent 1, takes no memory whatever its numbers are. A backend still
// multiplies them.
void require_modest_numbers(const TensorDesc& desc) {
  int64_t product = 1;
  for (const int64_t extent : desc.shape) product = checked_multiply(product, std::max<int64_t>(extent, 1));
  if (product > kLargestStride) {
    throw TooLarge(
        fmt::format("the non-zero sizes in {} multiply past the limit of 2^40", to_string(desc.shape)));
  }
  int64_t stride = desc.ld;
  for (const int64_t other : desc.strides) stride = std::max(stride, other);
  require<TooLarge>(stride <= kLargestStride, "a stride or ld of {} is past the limit of 2^40", stride);
}

// A case takes from its matrix only the values that it names.
bool is_matrix(const YamlNode& entry, size_t i) { return entry.keys[i]->text == "matrix"; }

void require_few_values(const YamlNode& entry, int64_t values) {
  if (values <= kMostSuiteValues) return;
  entry.location.fail(
      fmt::format("with their matrices expanded, the cases up to here are past the limit of {} values",
                  kMostSuiteValues));
}

}  // namespace

void require_within_limits(const Case& problem) {
  if (problem.after) require_within_limits(*problem.after);
  try {
    const CaseSize size = size_of(problem);
    require<TooLarge>(size.dense <= kMostDenseBytes, "its tensors hold {} GiB, past the limit of {} GiB",
                      ceil_div(size.dense, 1 << 30), kMostDenseBytes >> 30);
    require<TooLarge>(size.span <= kMostSpanBytes,
                      "with their gaps its tensors span {} GiB, past the limit of {} GiB",
                      ceil_div(size.span, 1 << 30), kMostSpanBytes >> 30);
    for (const OutputDesc& value : problem.inference.values) require_modest_numbers(value.desc);
    // Only strides that overlap can scatter a tensor of this span into too many parts.
    for (const TensorSpec& input : problem.inputs) {
      if (may_overlap(input.desc)) plan_allocation(input.desc, input.offset, 0);
    }
  } catch (const TooLarge& error) {
    problem.location.fail(fmt::format("this case is too large: {}", error.what()));
  }
}

void SuiteLimits::announce(const YamlNode& entry, size_t cases) {
  cases_ += cases;
  if (cases_ > kMostCases)
    entry.location.fail(fmt::format("the cases up to here are past the limit of {} in one run", kMostCases));
  for (size_t i = 0; i < entry.keys.size(); ++i) {
    if (!is_matrix(entry, i))
      announced_values_ += entry.items[i]->expanded_size * static_cast<int64_t>(cases);
  }
  require_few_values(entry, announced_values_);
}

void SuiteLimits::count_values(const YamlNode& entry, const Bindings& bindings) {
  int64_t values = std::ssize(bindings.values);
  for (size_t i = 0; i < entry.keys.size(); ++i) {
    if (!is_matrix(entry, i))
      values += bindings.size_with_names_replaced(*entry.items[i], kMostCaseValues - values);
  }
  if (values > kMostCaseValues) {
    entry.location.fail(
        fmt::format("with each $name replaced, this case is past the limit of {} values", kMostCaseValues));
  }
  require_few_values(entry, values_ += values);
}

void SuiteLimits::count_tensors(const Case& problem) {
  tensors_ += problem.graph.value_names.size();
  if (problem.after) tensors_ += problem.after->graph.value_names.size();
  if (tensors_ > kMostTensors)
    problem.location.fail(fmt::format("the cases up to here are past the limit of {} tensors", kMostTensors));
}

}  // namespace conform
