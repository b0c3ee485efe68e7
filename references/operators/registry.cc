#include "references/operators/registry.h"

#include <algorithm>

#include "references/operators/attention/problem.h"
#include "references/operators/diagnostics.h"
#include "references/operators/int8_gemm/problem.h"
#include "references/operators/weight_norm/problem.h"

namespace conform {

void attach_code(Operator& op) {
  struct Code {
    std::string_view name;
    const Diagnostics* diagnostics;
    void (*native)(const Evaluation&) = nullptr;
    size_t inputs = SIZE_MAX;
    size_t attrs = SIZE_MAX;
  };
  static constexpr auto kCode = std::to_array<Code>({
      {"weight_norm", &kWeightNormDiagnostics, evaluate_weight_norm},
      {"attention", &kAttentionDiagnostics, evaluate_attention, 4, 2},
      {"int8_gemm", &kInt8GemmDiagnostics, evaluate_int8_gemm},
      {"pixel_shuffle", &kPixelShuffleDiagnostics},
      {"pixel_unshuffle", &kPixelUnshuffleDiagnostics},
      {"split", &kSplitDiagnostics},
      {"cat", &kCatDiagnostics},
      {"matmul", &kMatmulDiagnostics},
      {"pack", &kPackDiagnostics},
      {"unpack", &kUnpackDiagnostics},
      {"permute", &kPermuteDiagnostics},
      {"repeat_interleave", &kRepeatInterleaveDiagnostics},
      {"add", &kElementwiseDiagnostics},
      {"mul", &kElementwiseDiagnostics},
      {"div", &kElementwiseDiagnostics},
      {"where", &kElementwiseDiagnostics},
      {"softmax", &kSoftmaxDiagnostics},
  });
  if (const auto* code = std::ranges::find(kCode, op.name, &Code::name); code != kCode.end()) {
    op.diagnostics = code->diagnostics;
    op.native = code->native;
    op.coded_inputs = code->inputs;
    op.coded_attrs = code->attrs;
  }
}

std::span<const ProblemSource> all_problem_sources() {
  static const std::vector<ProblemSource> kSources = [] {
    std::vector<ProblemSource> sources;
    // The order decides which graph a seed draws.
    for (const auto family :
         {weight_norm_problems, split_cat_problems, matmul_problems, attention_problems, int8_gemm_problems,
          packing_problems, reshaping_problems, elementwise_problems, softmax_problems, rewrite_problems})
      std::ranges::copy(family(), std::back_inserter(sources));
    return sources;
  }();
  return kSources;
}

}  // namespace conform
