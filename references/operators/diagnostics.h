// What was written by hand to explain the wrong results of stock operators.
#pragma once

#include "references/formula/operator.h"

namespace conform {

extern const Diagnostics kAttentionDiagnostics;
extern const Diagnostics kElementwiseDiagnostics;
extern const Diagnostics kInt8GemmDiagnostics;
extern const Diagnostics kMatmulDiagnostics;
extern const Diagnostics kPackDiagnostics;
extern const Diagnostics kUnpackDiagnostics;
extern const Diagnostics kPixelShuffleDiagnostics;
extern const Diagnostics kPixelUnshuffleDiagnostics;
extern const Diagnostics kPermuteDiagnostics;
extern const Diagnostics kRepeatInterleaveDiagnostics;
extern const Diagnostics kSoftmaxDiagnostics;
extern const Diagnostics kSplitDiagnostics;
extern const Diagnostics kCatDiagnostics;
extern const Diagnostics kWeightNormDiagnostics;

}  // namespace conform
