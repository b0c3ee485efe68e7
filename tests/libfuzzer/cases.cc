// The case loader. Small cases are also staged and evaluated, so that AddressSanitizer sees any stride or
// offset that the loader let out of its allocation.
#include "harness/suite/case_inputs.h"
#include "harness/suite/load/load_suite.h"
#include "harness/system/errors.h"
#include "references/formula/evaluate_graph.h"
#include "tests/libfuzzer/target.h"

namespace conform {
namespace {

constexpr size_t kMostEvaluated = 2;
constexpr int64_t kMostBytesEvaluated = 32 << 10;

class IgnoringSink : public OutputSink {
  void bits(size_t /*output*/, int64_t /*first*/, int64_t /*count*/, const std::byte* /*elements*/) override {
  }
  void values(size_t /*output*/, int64_t /*first*/, std::span<const double> /*values*/,
              std::span<const double> /*bounds*/) override {}
};

// A mutated path must not reach the disk.
FileArray made_up_file(const std::filesystem::path& path, const TensorFiles::Key& /*key*/) {
  if (path.extension() != ".npy") throw ArrayError("it is not a .npy file");
  const std::vector<std::byte> elements(6 * sizeof(float), std::byte{0x3f});
  return {array_type(DType::f32), {2, 3}, std::make_shared<std::vector<std::byte>>(elements)};
}

void evaluate(const Case& problem) {
  const Problem staged = problem_of(problem, 0, {});
  if (problem.inference.refusal) return;
  IgnoringSink sink;
  try {
    evaluate_graph(problem.graph, problem.inference, staged.operands(), staged.precision(), sink);
  } catch (const OutsideContract& error) {  // An index that is out of range shows only in the data.
    require_property(*error.what() != '\0', "a refusal has a reason");
  }
}

}  // namespace

void try_input(const std::string& bytes) {
  std::vector<Case> cases;
  try {
    cases = parse_suite(bytes, "f.yaml", TensorFiles(made_up_file));
  } catch (const InputError& error) {
    require_property(std::string_view(error.what()).starts_with("f.yaml:"), "a refusal names the place");
    return;
  }
  require_property(!cases.empty(), "a file that loads has a case");
  size_t evaluated = 0;
  for (const Case& problem : cases) {
    describe(problem);
    const CaseSize size = size_of(problem);
    if (std::max(size.span, size.dense) <= kMostBytesEvaluated && ++evaluated <= kMostEvaluated)
      evaluate(problem);
  }
}

}  // namespace conform
