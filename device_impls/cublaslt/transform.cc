#include "device_impls/cublaslt/transform.h"

#include "device_impls/adapter/answer.h"
#include "device_impls/cublaslt/matrix.h"

namespace conform::cublaslt {
namespace {

using adapter::cannot_ask;
using adapter::planned_output;
using adapter::View;

View in_layout(DLDataType dtype, const adapter::Dims& shape, const ConformNode& node) {
  if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0) cannot_ask("cuBLASLt transforms only matrices");
  return planned_output(dtype, shape, conform_attr(&node, "layout")->string);
}

// `output` is the memory of `to`, with the shape that the operator gives it.
void transform(const Library& library, const View& from, const View& to, const View& output,
               const ConformHost& host) {
  const auto from_layout = layout_of(matrix_of(from));
  const auto to_layout = layout_of(matrix_of(to));
  // The library multiplies each element by alpha in the scale type, and a float cannot hold every s32.
  const bool is_s32 = from.is(kDLInt, 32);
  const auto operation = create(cublasLtMatrixTransformDescCreate, cublasLtMatrixTransformDescDestroy,
                                is_s32 ? CUDA_R_32I : CUDA_R_32F);
  const int32_t integer_one = 1;
  const float one = 1;
  const int32_t zero = 0;  // In either type.
  check(cublasLtMatrixTransform(library.handle.get(), operation.get(),
                                is_s32 ? static_cast<const void*>(&integer_one) : &one, from.data,
                                from_layout.get(), &zero, nullptr, nullptr,
                                adapter::allocate_output(host, output), to_layout.get(), nullptr),
        "cublasLtMatrixTransform");
  host.note(&host, "cublasLtMatrixTransform");
}

}  // namespace

void pack(const Library& library, const ConformNode& node, const ConformTensor& x, const ConformHost& host) {
  const View from = adapter::view_of(x);
  const View to = in_layout(from.dtype, from.shape, node);
  transform(library, from, to, planned_output(from.dtype, {adapter::buffer_length(to)}), host);
}

void unpack(const Library& library, const ConformNode& node, const ConformTensor& x,
            const ConformHost& host) {
  const View buffer = adapter::view_of(x);
  const ConformAttr& shape = *conform_attr(&node, "shape");
  View from = in_layout(buffer.dtype, {shape.ints, shape.ints + shape.num_ints}, node);
  if (!buffer.is_dense_vector() || buffer.shape[0] != adapter::buffer_length(from))
    cannot_ask("cuBLASLt needs a contiguous buffer of exactly the packed length");
  from.data = buffer.data;
  const View to = planned_output(from.dtype, from.shape);
  transform(library, from, to, to, host);
}

void reorder(const Library& library, const ConformNode& node, const ConformTensor& x,
             const ConformHost& host) {
  const View from = adapter::view_of(x);
  const View to = in_layout(from.dtype, from.shape, node);
  transform(library, from, to, to, host);
}

}  // namespace conform::cublaslt
