// The calls that the cublaslt adapter makes, done on the CPU in f32, fp8 and integers as cuBLASLt's manual
// describes them. Linked with the adapter, it tests the adapter's translation without a GPU.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <map>
#include <numeric>
#include <span>
#include <vector>

#include <cublasLt.h>
#include <cuda_runtime_api.h>

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
namespace {

cublasLtLoggerCallback_t logger = nullptr;

// For e4m3, with 3 bits of fraction, and e5m2.
double fp8_value(uint8_t code, int fraction_bits) {
  const int one = 1 << fraction_bits;
  const int field = (code & 0x7f) / one;
  const int bias = 63 / one;
  double size = std::ldexp(code % one + (field > 0 ? one : 0), std::max(field, 1) - bias - fraction_bits);
  if (fraction_bits == 2 && field == 31) size = code % one == 0 ? INFINITY : NAN;
  if ((code & 0x7f) == 0x7f) size = NAN;
  return code >= 0x80 ? -size : size;
}

struct Descriptor {
  cudaDataType type;  // Of the elements, or of alpha and beta.
  int64_t rows, columns, ld;
  std::map<int, int64_t> attributes;

  [[nodiscard]] int64_t batches() const { return attributes.at(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT); }
  [[nodiscard]] int64_t order() const { return attributes.at(CUBLASLT_MATRIX_LAYOUT_ORDER); }
  [[nodiscard]] bool is_modelled() const {
    return (type == CUDA_R_8I || type == CUDA_R_32I || type == CUDA_R_32F) && order() <= CUBLASLT_ORDER_COL32;
  }
  [[nodiscard]] bool is_fp8() const { return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2; }
  [[nodiscard]] int64_t offset(int64_t batch, int64_t row, int64_t column) const {
    const int64_t start = batch * attributes.at(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
    if (order() == CUBLASLT_ORDER_COL32) return start + column / 32 * ld + 32 * row + column % 32;
    return start + (order() == CUBLASLT_ORDER_ROW ? row * ld + column : column * ld + row);
  }
  [[nodiscard]] double load(const void* data, int64_t index) const {
    if (is_fp8()) return fp8_value(static_cast<const uint8_t*>(data)[index], type == CUDA_R_8F_E4M3 ? 3 : 2);
    if (type == CUDA_R_16BF) return std::bit_cast<float>(static_cast<const uint16_t*>(data)[index] << 16);
    if (type == CUDA_R_8I) return static_cast<const int8_t*>(data)[index];
    if (type == CUDA_R_32I) return static_cast<const int32_t*>(data)[index];
    return static_cast<const float*>(data)[index];
  }
  void store(void* data, int64_t index, double value) const {
    if (type == CUDA_R_8I)
      static_cast<int8_t*>(data)[index] = static_cast<int8_t>(std::clamp(std::rint(value), -128.0, 127.0));
    if (type == CUDA_R_32I)
      static_cast<int32_t*>(data)[index] = static_cast<int32_t>(static_cast<int64_t>(value));
    if (type == CUDA_R_32F) static_cast<float*>(data)[index] = static_cast<float>(value);
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(value));
    if (type == CUDA_R_16BF) static_cast<uint16_t*>(data)[index] = (bits + 0x7fff + (bits >> 16) % 2) >> 16;
  }
};

Descriptor& of(void* handle) { return *static_cast<Descriptor*>(handle); }

template <class Handle>
cublasStatus_t create(Handle* handle, const Descriptor& descriptor = {}) {
  *handle = reinterpret_cast<Handle>(new Descriptor(descriptor));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t destroy(void* handle) {
  delete &of(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set(void* handle, int attribute, const void* value, size_t bytes) {
  std::memcpy(&(of(handle).attributes[attribute] = 0), value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

// Hopper's fp8 tensor cores add 32 products at a time. They cut each, and the sum, to the 14 leading bits of
// the largest.
double truncating_sum(std::span<const double> products) {
  const auto unit_of = [](double largest) {
    return std::isnormal(largest) ? std::ldexp(1, std::ilogb(largest) - 13) : 1;
  };
  const auto cut = [](double value, double unit) { return std::trunc(value / unit) * unit; };
  double sum = 0;
  for (size_t first = 0; first < products.size(); first += 32) {
    const auto step = products.subspan(first, std::min<size_t>(32, products.size() - first));
    double largest = std::abs(sum);
    for (const double product : step) largest = std::max(largest, std::abs(product));
    const double unit = unit_of(largest);
    sum = cut(sum, unit);
    for (const double product : step) sum += cut(product, unit);
    sum = cut(sum, unit_of(sum));
  }
  return sum;
}

// Of element k of a row of op(a) or a column of op(b), of which there are `lines`. `side` is 0 for a.
double scale_of(Descriptor& operation, int side, [[maybe_unused]] int64_t line,
                [[maybe_unused]] int64_t lines, [[maybe_unused]] int64_t k, [[maybe_unused]] int64_t depth) {
  const auto* scales =
      reinterpret_cast<const float*>(operation.attributes[CUBLASLT_MATMUL_DESC_A_SCALE_POINTER + side]);
#if CUBLAS_VERSION >= 120900
  const int64_t mode = operation.attributes[CUBLASLT_MATMUL_DESC_A_SCALE_MODE + side];
  if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F) return scales[line];
  if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F) return scales[k / 128 * lines + line];
  if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F)
    return scales[line / 128 * ((depth + 511) / 512 * 4) + k / 128];
#endif
  return *scales;
}

// Unless accumulation is fast, the sum moves out of the tensor cores every 128 products.
double fp8_sum(Descriptor& operation, std::span<const double> products, const Descriptor& d, int64_t i,
               int64_t j) {
  const int64_t depth = std::ssize(products);
  const int64_t step = operation.attributes[CUBLASLT_MATMUL_DESC_FAST_ACCUM] != 0 ? depth : 128;
  double sum = 0;
  for (int64_t k = 0; k < depth; k += step) {
    sum += truncating_sum(products.subspan(k, std::min(step, depth - k))) *
           scale_of(operation, 0, i, d.rows, k, depth) * scale_of(operation, 1, j, d.columns, k, depth);
  }
  return sum;
}

double bias_of(Descriptor& operation, int64_t row) {
  if (operation.attributes[CUBLASLT_MATMUL_DESC_EPILOGUE] != CUBLASLT_EPILOGUE_BIAS) return 0;
  const Descriptor bias{static_cast<cudaDataType>(operation.attributes[CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE])};
  return bias.load(reinterpret_cast<const void*>(operation.attributes[CUBLASLT_MATMUL_DESC_BIAS_POINTER]),
                   row);
}

}  // namespace

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t, int,
                                              cublasLtMatmulHeuristicResult_t* results, int* found) {
  const auto extents = [&](void* matrix, int transpose) {
    const std::pair stored(of(matrix).rows, of(matrix).columns);
    return of(operation).attributes[transpose] == CUBLAS_OP_T ? std::pair(stored.second, stored.first)
                                                              : stored;
  };
  const auto [m, k] = extents(a, CUBLASLT_MATMUL_DESC_TRANSA);
  const auto [k_of_b, n] = extents(b, CUBLASLT_MATMUL_DESC_TRANSB);
  const bool is_fp8 = of(a).is_fp8() && of(b).is_fp8();
  if (of(a).type != of(b).type && !is_fp8) {
    logger(1, "cublasLtMatmulAlgoGetHeuristic", "Input matrices types mismatch");
    return CUBLAS_STATUS_INVALID_VALUE;
  }
#if CUBLAS_VERSION >= 120900
  const auto is_scalar = [&](int mode) {
    return of(operation).attributes[mode] == CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F;
  };
  if (is_scalar(CUBLASLT_MATMUL_DESC_A_SCALE_MODE) != is_scalar(CUBLASLT_MATMUL_DESC_B_SCALE_MODE)) {
    logger(1, "cublasLtMatmulAlgoGetHeuristic", "Unsupported combination of precisions");
    return CUBLAS_STATUS_INVALID_VALUE;
  }
#endif
  for (void* matrix : {a, b, c, d}) {
    const bool is_of_fp8 = is_fp8 && of(matrix).type != CUDA_R_16F;
    if (!of(matrix).is_modelled() && !is_of_fp8) return CUBLAS_STATUS_NOT_SUPPORTED;
    if (of(matrix).batches() != of(d).batches()) return CUBLAS_STATUS_INVALID_VALUE;
  }
  const int64_t least_ld = of(d).order() == CUBLASLT_ORDER_COL32 ? 32 * m : m;
  if (k != k_of_b || of(c).rows != m || of(d).rows != m || of(d).columns != n || of(d).ld < least_ld)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (of(d).type == CUDA_R_32I && of(operation).type != CUDA_R_32I) return CUBLAS_STATUS_NOT_SUPPORTED;
  results[0].workspaceSize = 100;
  *found = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t operation, const void* alpha,
                              const void* a_data, cublasLtMatrixLayout_t a, const void* b_data,
                              cublasLtMatrixLayout_t b, const void* beta, const void* c_data,
                              cublasLtMatrixLayout_t c, void* d_data, cublasLtMatrixLayout_t d,
                              const cublasLtMatmulAlgo_t*, void* workspace, size_t workspace_bytes,
                              cudaStream_t) {
  std::memset(workspace, 0, workspace_bytes);
  Descriptor& scales = of(operation);
  const bool a_is_transposed = scales.attributes[CUBLASLT_MATMUL_DESC_TRANSA] == CUBLAS_OP_T;
  const bool b_is_transposed = scales.attributes[CUBLASLT_MATMUL_DESC_TRANSB] == CUBLAS_OP_T;
  const bool per_row = scales.attributes[CUBLASLT_MATMUL_DESC_POINTER_MODE] != CUBLASLT_POINTER_MODE_HOST;
  const int64_t depth = a_is_transposed ? of(a).rows : of(a).columns;
  std::vector<double> products(depth);
  for (int64_t element = 0; element < of(d).batches() * of(d).rows * of(d).columns; ++element) {
    const int64_t i = element % of(d).rows;
    const int64_t j = element / of(d).rows % of(d).columns;
    const int64_t batch = element / of(d).rows / of(d).columns;
    for (int64_t k = 0; k < depth; ++k) {
      products[k] =
          of(a).load(a_data, a_is_transposed ? of(a).offset(batch, k, i) : of(a).offset(batch, i, k)) *
          of(b).load(b_data, b_is_transposed ? of(b).offset(batch, j, k) : of(b).offset(batch, k, j));
    }
    double sum = of(a).is_fp8() ? fp8_sum(scales, products, of(d), i, j)
                                : std::accumulate(products.begin(), products.end(), 0.0);
    sum = sum * scales.load(alpha, per_row ? i : 0) + bias_of(scales, i);
    if (scales.load(beta, 0) != 0)
      sum += scales.load(beta, 0) * of(c).load(c_data, of(c).offset(batch, i, j));
    of(d).store(d_data, of(d).offset(batch, i, j), sum);
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t, cublasLtMatrixTransformDesc_t operation,
                                       const void* alpha, const void* a_data, cublasLtMatrixLayout_t a,
                                       const void*, const void*, cublasLtMatrixLayout_t, void* c_data,
                                       cublasLtMatrixLayout_t c, cudaStream_t) {
  if (!of(a).is_modelled() || !of(c).is_modelled() || of(a).type == CUDA_R_32F)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  const int64_t padded =
      of(c).order() == CUBLASLT_ORDER_COL32 ? (of(c).columns + 31) / 32 * 32 : of(c).columns;
  for (int64_t i = 0; i < of(c).rows; ++i) {
    for (int64_t j = 0; j < padded; ++j) {
      const double value = j < of(c).columns ? of(a).load(a_data, of(a).offset(0, i, j)) : 0;
      of(c).store(c_data, of(c).offset(0, i, j), of(operation).load(alpha, 0) * value);
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) { return create(handle); }
cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* handle) { return create(handle); }
cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* handle, cublasComputeType_t,
                                        cudaDataType scale) {
  return create(handle, {scale});
}
cublasStatus_t cublasLtMatrixTransformDescCreate(cublasLtMatrixTransformDesc_t* handle, cudaDataType scale) {
  return create(handle, {scale});
}
cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* handle, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t ld) {
  return create(handle, {type, static_cast<int64_t>(rows), static_cast<int64_t>(columns), ld});
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy(handle); }
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t handle) { return destroy(handle); }
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t handle) { return destroy(handle); }
cublasStatus_t cublasLtMatrixTransformDescDestroy(cublasLtMatrixTransformDesc_t handle) {
  return destroy(handle);
}
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t handle) { return destroy(handle); }
cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t handle,
                                                cublasLtMatrixLayoutAttribute_t name, const void* value,
                                                size_t bytes) {
  return set(handle, name, value, bytes);
}
cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t handle,
                                              cublasLtMatmulDescAttributes_t name, const void* value,
                                              size_t bytes) {
  return set(handle, name, value, bytes);
}
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t handle,
                                                    cublasLtMatmulPreferenceAttributes_t name,
                                                    const void* value, size_t bytes) {
  return set(handle, name, value, bytes);
}
cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t*,
                                                    cublasLtMatmulAlgoConfigAttributes_t, void*, size_t,
                                                    size_t*) {
  return CUBLAS_STATUS_NOT_SUPPORTED;
}
cublasStatus_t cublasLtLoggerSetCallback(cublasLtLoggerCallback_t callback) {
  logger = callback;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtLoggerSetLevel(int) { return CUBLAS_STATUS_SUCCESS; }
const char* cublasLtGetStatusName(cublasStatus_t) { return "the model's status"; }
size_t cublasLtGetVersion() { return 0; }

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  return posix_memalign(memory, 256, bytes) == 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}
cudaError_t cudaFree(void* memory) {
  std::free(memory);
  return cudaSuccess;
}
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind) {
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}
cudaError_t cudaSetDevice(int) { return cudaSuccess; }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp*, int) { return cudaSuccess; }
cudaError_t cudaDriverGetVersion(int*) { return cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "the model's error"; }
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
