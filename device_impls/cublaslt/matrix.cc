#include "device_impls/cublaslt/matrix.h"

#include <algorithm>

#include "device_impls/adapter/answer.h"

namespace conform::cublaslt {
namespace {

using adapter::cannot_ask;

cudaDataType type_of(const adapter::View& view) {
  if (view.is(kDLFloat, 32)) return CUDA_R_32F;
  if (view.is(kDLFloat, 16)) return CUDA_R_16F;
  if (view.is(kDLBfloat, 16)) return CUDA_R_16BF;
  if (view.is(kDLInt, 32)) return CUDA_R_32I;
  if (view.is(kDLInt, 8)) return CUDA_R_8I;
  if (view.is(kDLUInt, 8)) return CUDA_R_8U;
  if (view.is(CONFORM_DL_F8E4M3, 8)) return CUDA_R_8F_E4M3;
  if (view.is(CONFORM_DL_F8E5M2, 8)) return CUDA_R_8F_E5M2;
  cannot_ask("cuBLASLt has no bool dtype");
}

cublasLtOrder_t tiled_order(const std::string& layout) {
  if (layout == "col32") return CUBLASLT_ORDER_COL32;
  if (layout == "col4_4r2_8c") return CUBLASLT_ORDER_COL4_4R2_8C;
  if (layout == "col32_2r_4r4") return CUBLASLT_ORDER_COL32_2R_4R4;
  cannot_ask("cuBLASLt has no layout " + layout);
}

}  // namespace

Matrix matrix_of(const adapter::View& view) {
  const size_t last = view.rank() - 1;
  const int64_t rows = view.shape[last - 1];
  const int64_t columns = view.shape[last];
  const auto in_order = [&](cublasLtOrder_t order, int64_t ld) {
    return Matrix{type_of(view), order, rows, columns, ld};
  };
  if (view.is_tiled()) return in_order(tiled_order(view.layout), view.ld);
  const int64_t down = view.strides[last - 1];
  const int64_t across = view.strides[last];
  // An output's ld is the problem's own, and so is for the library to judge.
  if (view.data == nullptr)
    return view.layout == "col" ? in_order(CUBLASLT_ORDER_COL, across) : in_order(CUBLASLT_ORDER_ROW, down);

  if (across == 1 && down >= columns) return in_order(CUBLASLT_ORDER_ROW, down);
  if (down == 1 && across >= rows) return in_order(CUBLASLT_ORDER_COL, across);
  // A stride that is never followed may be anything.
  if (rows == 0 || columns == 0 || (rows == 1 && (across == 1 || columns == 1)))
    return in_order(CUBLASLT_ORDER_ROW, std::max<int64_t>(columns, 1));
  if (columns == 1 && down > 0) return in_order(CUBLASLT_ORDER_ROW, down);
  if (rows == 1 && across > 0) return in_order(CUBLASLT_ORDER_COL, across);
  cannot_ask("cuBLASLt needs rows or columns that are contiguous and do not overlap");
}

Owned<cublasLtMatrixLayout_t> layout_of(const Matrix& matrix) {
  auto layout = create(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, matrix.type,
                       static_cast<uint64_t>(matrix.rows), static_cast<uint64_t>(matrix.columns), matrix.ld);
  set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_ORDER, matrix.order);
  set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, matrix.batch_count);
  set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
      matrix.batch_stride);
  return layout;
}

}  // namespace conform::cublaslt
