#include "device_impls/cublaslt/multiply.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include <cuda_runtime_api.h>

#include "device_impls/adapter/answer.h"
#include "device_impls/cublaslt/matrix.h"

namespace conform::cublaslt {
namespace {

using adapter::cannot_ask;
using adapter::Dims;
using adapter::Product;
using adapter::View;

constexpr uint64_t kMostWorkspaceBytes = uint64_t{32} << 20;
constexpr int64_t kFullAlignment = 256;

// A call takes one batch axis, and the adapter loops over the others. The library gets any axis on which
// there is something to decide, and else the longest. Without a batch this is an axis past the batch's end.
size_t library_axis(const Product& product) {
  const auto priority = [&](size_t axis) {
    const int64_t extent = product.c.shape[axis];
    const int64_t of_b = product.b.shape[axis];
    return std::tuple(of_b != 1 && of_b != extent, extent == 0, extent);
  };
  size_t best = 0;
  for (size_t axis = 1; axis + 2 < product.c.rank(); ++axis) {
    if (priority(axis) > priority(best)) best = axis;
  }
  return best;
}

struct Operand {
  Matrix matrix;  // Never in row order: the library's fast kernels take that as a transposed column order.
  bool transposed;
  char* data;
  Dims steps;  // In bytes, along each batch axis that is looped over.

  [[nodiscard]] uint32_t alignment() const {
    auto common = std::gcd(kFullAlignment, reinterpret_cast<int64_t>(data));
    for (const int64_t step : steps) common = std::gcd(common, step);
    return static_cast<uint32_t>(common);
  }

  [[nodiscard]] char* at(const Dims& index) const {
    return data + std::inner_product(index.begin(), index.end(), steps.begin(), int64_t{0});
  }
};

Operand operand_of(const View& view, const Product& product) {
  Operand operand{matrix_of(view), false, static_cast<char*>(view.data)};
  Matrix& matrix = operand.matrix;
  if (matrix.order == CUBLASLT_ORDER_ROW) {
    matrix.order = CUBLASLT_ORDER_COL;
    std::swap(matrix.rows, matrix.columns);
    operand.transposed = true;
  }
  for (size_t axis = 0; axis + 2 < view.rank(); ++axis) {
    const bool broadcasts = view.shape[axis] == 1;
    const int64_t stride = broadcasts ? 0 : view.strides[axis];
    if (axis != library_axis(product)) {
      operand.steps.push_back(stride * (view.dtype.bits / 8));
      continue;
    }
    const int64_t count = broadcasts ? product.c.shape[axis] : view.shape[axis];
    if (!std::in_range<int32_t>(count)) cannot_ask("cuBLASLt's batch count is limited to 32 bits");
    matrix.batch_count = static_cast<int32_t>(count);
    matrix.batch_stride = stride;
  }
  return operand;
}

Dims looped_extents(const Product& product) {
  Dims extents(product.c.shape.begin(), product.c.shape.end() - 2);
  if (!extents.empty()) extents.erase(extents.begin() + static_cast<ptrdiff_t>(library_axis(product)));
  return extents;
}

// False after the last index.
bool advance(Dims& index, const Dims& extents) {
  for (size_t axis = 0; axis < index.size(); ++axis) {
    if (++index[axis] < extents[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

// d = alpha * op(a) * op(b) + beta * c
class Gemm {
 public:
  Gemm(const Library& library, const Product& product, const std::optional<Fp8Inputs>& fp8)
      : library_(library),
        product_(product),
        fp8_(fp8),
        a_(operand_of(product.a, product)),
        b_(operand_of(product.b, product)),
        d_(operand_of(product.c, product)),
        c_(d_),
        scales_by_integers_(product.is_int8 && product.c.is(kDLInt, 32) && !product.scale),
        alpha_(scales_by_integers_ ? 1 : std::bit_cast<int32_t>(product.alpha)),
        beta_(std::bit_cast<int32_t>(product.beta)) {
    if (product.a_zero_point || product.b_zero_point || product.out_zero_point != 0)
      cannot_ask("cuBLASLt has no zero points");
    b_.transposed = b_.transposed != product.b_is_transposed;
    // An output cannot be transposed, so a row-major one is the product of the transposes in reverse.
    if (d_.transposed) {
      std::swap(a_, b_);
      if (fp8_) std::swap(fp8_->a, fp8_->b);
      a_.transposed = !a_.transposed;
      b_.transposed = !b_.transposed;
    }
    if (product.bias) add_bias(*product.bias);
    if (product.scale) add_scale(*product.scale);
  }

  void run(const ConformHost& host) {
    const auto operation = describe_operation();
    const auto a = layout_of(a_.matrix);
    const auto b = layout_of(b_.matrix);
    const auto c = layout_of(c_.matrix);
    const auto d = layout_of(d_.matrix);
    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    check(cublasLtMatmulAlgoGetHeuristic(library_.handle.get(), operation.get(), a.get(), b.get(), c.get(),
                                         d.get(), describe_preference().get(), 1, &best, &found),
          "cublasLtMatmulAlgoGetHeuristic");
    if (found == 0)
      throw adapter::Stop(CONFORM_UNSUPPORTED, "cuBLASLt's heuristic finds no algorithm for this call");
    host.note(&host, describe_algorithm(best.algo).c_str());

    void* workspace = adapter::allocate_scratch(host, best.workspaceSize);
    d_.data = static_cast<char*>(adapter::allocate_output(host, product_.output));
    if (!product_.bias) c_.data = d_.data;
    const Dims extents = looped_extents(product_);
    if (std::ranges::count(extents, 0) > 0) return;
    Dims index(extents.size());
    do {
      check(cublasLtMatmul(library_.handle.get(), operation.get(), alphas_ != nullptr ? alphas_ : &alpha_,
                           a_.at(index), a.get(), b_.at(index), b.get(), &beta_, c_.at(index), c.get(),
                           d_.at(index), d.get(), &best.algo, workspace, best.workspaceSize, nullptr),
            "cublasLtMatmul");
    } while (advance(index, extents));
  }

 private:
  // The bias epilogue adds after scaling, and in floats. A c whose ld is 0 adds exactly.
  void add_bias(const View& bias) {
    if (!scales_by_integers_ || !d_.transposed || !bias.is_dense_vector())
      cannot_ask("cuBLASLt adds an integer bias only as a dense vector, to a row-major s32 output");
    View row = bias;
    adapter::insert_axis(row, 0);
    c_.matrix.type = matrix_of(row).type;
    c_.matrix.rows = bias.shape[0];
    c_.matrix.ld = c_.matrix.batch_stride = 0;
    c_.data = static_cast<char*>(bias.data);
    std::ranges::fill(c_.steps, 0);
    beta_ = 1;
  }

  void add_scale(const View& scale) {
    if (scale.is(kDLFloat, 32) && scale.rank() == 0) {
      if (const cudaError_t error = cudaMemcpy(&alpha_, scale.data, sizeof alpha_, cudaMemcpyDeviceToHost))
        throw std::runtime_error(cudaGetErrorString(error));
      return;
    }
    if (!scale.is(kDLFloat, 32) || !scale.is_dense_vector() || scale.shape[0] != d_.matrix.rows ||
        !d_.transposed)
      cannot_ask(
          "cuBLASLt takes scales only as a dense vector with one float per column of a row-major output");
    alphas_ = scale.data;
  }

  [[nodiscard]] Owned<cublasLtMatmulDesc_t> describe_operation() const {
    auto operation = create(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy,
                            product_.is_int8 ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F,
                            scales_by_integers_ ? CUDA_R_32I : CUDA_R_32F);
    const auto put = [&](auto attribute, auto value) {
      set(cublasLtMatmulDescSetAttribute, operation, attribute, value);
    };
    put(CUBLASLT_MATMUL_DESC_TRANSA, a_.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
    put(CUBLASLT_MATMUL_DESC_TRANSB, b_.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
    if (alphas_ != nullptr)
      put(CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST);
    if (fp8_) describe_fp8(*fp8_, put);
    return operation;
  }

  template <class Put>
  void describe_fp8(const Fp8Inputs& fp8, const Put& put) const {
    put(CUBLASLT_MATMUL_DESC_FAST_ACCUM, static_cast<int8_t>(library_.fast_accumulation));
    put(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, fp8.a.data);
    put(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, fp8.b.data);
#if CUBLAS_VERSION >= 120900
    put(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, fp8.a.mode);
    put(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, fp8.b.mode);
#endif
    if (fp8.bias == nullptr) return;
    put(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
    put(CUBLASLT_MATMUL_DESC_BIAS_POINTER, fp8.bias);
    put(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, fp8.bias_type);
  }

  [[nodiscard]] Owned<cublasLtMatmulPreference_t> describe_preference() const {
    auto preference = create(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);
    const auto put = [&](auto attribute, auto value) {
      set(cublasLtMatmulPreferenceSetAttribute, preference, attribute, value);
    };
    put(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kMostWorkspaceBytes);
    put(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, a_.alignment());
    put(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, b_.alignment());
    put(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, c_.alignment());
    put(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, d_.alignment());
    if (!library_.narrow_reductions)
      put(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
    return preference;
  }

  static std::string describe_algorithm(const cublasLtMatmulAlgo_t& algorithm) {
    const auto get = [&](cublasLtMatmulAlgoConfigAttributes_t attribute) {
      int32_t value = 0;
      size_t written = 0;
      const cublasStatus_t status =
          cublasLtMatmulAlgoConfigGetAttribute(&algorithm, attribute, &value, sizeof value, &written);
      return status == CUBLAS_STATUS_SUCCESS ? std::to_string(value) : "unknown";
    };
    return "algorithm " + get(CUBLASLT_ALGO_CONFIG_ID) + ", tile " + get(CUBLASLT_ALGO_CONFIG_TILE_ID) +
           ", split-K " + get(CUBLASLT_ALGO_CONFIG_SPLITK_NUM);
  }

  const Library& library_;
  const Product& product_;
  std::optional<Fp8Inputs> fp8_;
  Operand a_;
  Operand b_;
  Operand d_;
  Operand c_;
  bool scales_by_integers_;
  int32_t alpha_;  // These two hold the bits of a float, unless the scales are integers.
  int32_t beta_;
  const void* alphas_ = nullptr;  // On the device, in place of alpha.
};

}  // namespace

void multiply(const Library& library, const Product& product, const ConformHost& host,
              const std::optional<Fp8Inputs>& fp8) {
  Gemm(library, product, fp8).run(host);
}

}  // namespace conform::cublaslt
