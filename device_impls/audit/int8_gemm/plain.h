#pragma once

#include <algorithm>

#include "device_impls/audit/core/family.h"

namespace conform::audit::int8_gemm {

using Integers = std::span<const int32_t>;

struct Int8Gemm : Problem {
  Tensor a;
  Tensor b;
  // One that is left out is a scalar that changes nothing.
  Tensor a_zero_point;
  Tensor b_zero_point;
  Tensor bias;
  Tensor scale;
  int64_t out_zero_point = 0;
  int64_t m = 0;  // Of the whole batch.
  int64_t n = 0;
  int64_t k = 0;

  [[nodiscard]] bool requantises() const { return bytes_of(dtype()) == 1; }
};

// These wrap at 32 bits.
struct Terms {
  uint32_t products;
  uint32_t a_sum;
  uint32_t b_sum;
  uint32_t a_zero_point;
  uint32_t b_zero_point;
  uint32_t bias;
};

inline uint32_t sum_of_products(Integers a, Integers b) {
  uint32_t sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

inline uint32_t combine(const Int8Gemm& p, const Terms& t) {
  return t.products - t.a_zero_point * t.b_sum - t.b_zero_point * t.a_sum +
         static_cast<uint32_t>(p.k) * t.a_zero_point * t.b_zero_point + t.bias;
}

inline double saturate(const Int8Gemm& p, double value) {
  return p.dtype() == DType::s8 ? std::clamp(value, -128.0, 127.0) : std::clamp(value, 0.0, 255.0);
}

inline double add_zero_point(const Int8Gemm& p, double rounded) {
  return saturate(p, rounded + static_cast<double>(p.out_zero_point));
}

struct Steps {
  void (*adjust)(Int8Gemm&) = kAsGiven;
  uint32_t (*dot)(Integers a, Integers b) = sum_of_products;
  // Which element of a vector of zero points, biases or scales goes with an element of the result.
  int64_t (*row_index)(const Int8Gemm&, int64_t row, int64_t column) = [](auto&, int64_t i, int64_t) {
    return i;
  };
  int64_t (*column_index)(const Int8Gemm&, int64_t row, int64_t column) = [](auto&, int64_t, int64_t j) {
    return j;
  };
  uint32_t (*accumulator)(const Int8Gemm&, const Terms&) = combine;
  double (*scale)(int32_t sum, float scale) = [](int32_t sum, float scale) -> double {
    return static_cast<float>(sum) * scale;
  };
  double (*quantise)(const Int8Gemm&, double) = [](auto& p, double x) {
    return add_zero_point(p, std::rint(x));
  };
  uint32_t (*round)(DType, float) = encode;
  void (*write)(const Int8Gemm&, Bits&) = kStoreAll;
};

inline Tensor read_vector(Call& call, size_t index, DType dtype, int64_t length, uint32_t absent) {
  const std::optional<Tensor> vector = call.optional_input(index);
  if (!vector) return tensor_of(dtype, {}, {absent});
  const std::string name = call.node.input_names[index];
  call.reject_if(vector->dtype != dtype, name + "_of_another_dtype");
  call.reject_if(vector->shape != Shape{length} && (vector->rank() > 0 || name == "bias"),
                 "misshapen_" + name);
  return *vector;
}

inline DType dtype_named(std::string_view name) {
  const std::vector<std::string_view> names = {"f16", "bf16", "f32", "s8", "u8", "s32"};
  return static_cast<DType>(std::ranges::find(names, name) - names.begin());
}

inline Int8Gemm read(Call& call) {
  Int8Gemm p{{}, call.in_own_layout(0), call.in_own_layout(1)};
  for (const DType dtype : {p.a.dtype, p.b.dtype})
    call.reject_if(dtype != DType::s8 && dtype != DType::u8, "other_dtypes");
  call.reject_if(p.a.rank() < 2 || p.b.rank() != 2, "other_ranks");
  Shape shape = p.a.shape;
  p.m = product(std::span(shape).first(shape.size() - 1));
  p.n = shape.back() = p.b.shape[0];
  p.k = p.a.extent(-1);
  call.reject_if(p.b.shape[1] != p.k, "unequal_k");
  p.a_zero_point = read_vector(call, 2, DType::s32, p.m, 0);
  p.b_zero_point = read_vector(call, 3, DType::s32, p.n, 0);
  p.bias = read_vector(call, 4, DType::s32, p.n, 0);
  p.scale = read_vector(call, 5, DType::f32, p.n, encode(DType::f32, 1));
  call.reject_if(p.a.rank() > 2 && p.a_zero_point.rank() > 0, "row_zero_points_in_a_batch");

  const DType dtype = dtype_named(call.word("out_dtype"));
  const std::string_view layout = call.word("out_layout");
  call.reject_if(dtype == DType::boolean, "a_bool_result");
  call.reject_if(dtype == DType::s32 && call.inputs[5], "a_scale_for_s32");
  call.reject_if(p.a.rank() > 2 && layout != "row", "a_batch_in_another_layout");
  p.outputs = {describe(dtype, shape, layout)};
  if (call.has("out_ld")) {
    call.reject_if(call.integer("out_ld") < p.output().ld, "a_short_out_ld");
    p.outputs = {describe(dtype, shape, layout, std::max(call.integer("out_ld"), p.output().ld))};
  }
  p.out_zero_point = call.integer("out_zero_point");
  p.multiplications = p.m * p.n * p.k;
  return p;
}

inline std::vector<int32_t> load_integers(const Tensor& tensor) {
  std::vector<int32_t> integers;
  for (const uint32_t bits : load_bits(tensor)) integers.push_back(decode_integer(tensor.dtype, bits));
  return integers;
}

inline Bits row_sums(const std::vector<int32_t>& matrix, int64_t rows, int64_t k) {
  Bits sums(rows);
  for (int64_t row = 0; row < rows; ++row) {
    for (const int32_t element : row_of(matrix, row, k)) sums[row] += element;
  }
  return sums;
}

inline uint32_t finish(const Int8Gemm& p, const Steps& steps, uint32_t sum, float scale) {
  if (p.dtype() == DType::s32) return sum;
  const double scaled = steps.scale(static_cast<int32_t>(sum), scale);
  if (!p.requantises()) return steps.round(p.dtype(), static_cast<float>(scaled));
  return std::isnan(scaled) ? 0 : static_cast<int32_t>(steps.quantise(p, scaled));
}

inline void compute(const Int8Gemm& p, const Steps& steps) {
  const std::vector<int32_t> a = load_integers(p.a);
  const std::vector<int32_t> b = load_integers(p.b);
  const Bits a_sums = row_sums(a, p.m, p.k);
  const Bits b_sums = row_sums(b, p.n, p.k);
  const Bits a_zero_points = load_bits(expanded(p.a_zero_point, {p.m}));
  const Bits b_zero_points = load_bits(expanded(p.b_zero_point, {p.n}));
  const Bits biases = load_bits(expanded(p.bias, {p.n}));
  const Floats scales = load_floats(expanded(p.scale, {p.n}));
  Bits c;
  for (int64_t i = 0; i < p.m; ++i) {
    for (int64_t j = 0; j < p.n; ++j) {
      const int64_t column = steps.column_index(p, i, j);
      const Terms terms{.products = steps.dot(row_of(a, i, p.k), row_of(b, j, p.k)),
                        .a_sum = a_sums[i],
                        .b_sum = b_sums[j],
                        .a_zero_point = a_zero_points[steps.row_index(p, i, j)],
                        .b_zero_point = b_zero_points[column],
                        .bias = biases[column]};
      c.push_back(finish(p, steps, steps.accumulator(p, terms), scales[column]));
    }
  }
  steps.write(p, c);
}

}  // namespace conform::audit::int8_gemm
