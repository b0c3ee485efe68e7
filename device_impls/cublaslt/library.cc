#include "device_impls/cublaslt/library.h"

#include <string>
#include <utility>

#include "device_impls/adapter/answer.h"

namespace conform::cublaslt {
namespace {

constexpr int kLogErrors = 1;

// The library explains a status only to its logger, whose callback has no argument of the caller's own.
std::string& logged_error() {
  thread_local std::string text;
  return text;
}

ConformStatus sort_status(cublasStatus_t status, const std::string& explanation) {
  // It calls types or scales that it has no kernel for, such as u8 with s8, an invalid value.
  for (const char* words : {"Input matrices types mismatch", "Unsupported combination of precisions"}) {
    if (explanation.find(words) != std::string::npos) return CONFORM_UNSUPPORTED;
  }
  if (status == CUBLAS_STATUS_INVALID_VALUE) return CONFORM_INVALID;
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH)
    return CONFORM_UNSUPPORTED;
  return CONFORM_FAILED;
}

}  // namespace

void check(cublasStatus_t status, const char* call) {
  const std::string explanation = std::exchange(logged_error(), "");
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw adapter::Stop(sort_status(status, explanation), std::string("cuBLASLt: ") + call + " gave " +
                                                            cublasLtGetStatusName(status) +
                                                            (explanation.empty() ? "" : ": " + explanation));
}

Library open_library() {
  cublasLtLoggerSetCallback([](int level, const char* /*function*/, const char* message) {
    if (level == kLogErrors && logged_error().empty()) logged_error() = message;
  });
  cublasLtLoggerSetLevel(kLogErrors);
  cublasLtHandle_t handle = nullptr;
  check(cublasLtCreate(&handle), "cublasLtCreate");
  return {{handle, cublasLtDestroy}};
}

}  // namespace conform::cublaslt
