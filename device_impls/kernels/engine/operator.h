// What an operator is, and what it is given.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "conform/backend.h"
#include "device_impls/kernels/engine/refusal.h"
#include "device_impls/kernels/engine/stream.h"
#include "device_impls/kernels/engine/tensor.h"

namespace conform::kernels {

// One node's inputs and attributes.
class Problem {
 public:
  // `inputs` are in signature order, with nullptr for an absent one, and must outlive the problem.
  Problem(const ConformNode& node, std::vector<const Tensor*> inputs);

  [[nodiscard]] const std::vector<const Tensor*>& inputs() const { return inputs_; }
  [[nodiscard]] const Tensor* optional_input(std::string_view name) const;
  [[nodiscard]] const Tensor& input(std::string_view name) const;
  // The device address of an f32 input's one element, or null.
  [[nodiscard]] float* optional_scalar(std::string_view name) const;

  // Invalid unless the input has this rank.
  [[nodiscard]] const Shape& shape_of(std::string_view name, size_t rank) const;
  // If the input is present: invalid unless it has this shape, and unsupported unless one of these dtypes.
  void expect_input(std::string_view name, const Shape& shape, std::initializer_list<DType> dtypes) const;

  [[nodiscard]] bool has(const char* attribute) const;
  [[nodiscard]] bool is_word(const char* attribute) const;

  // Invalid if the attribute is absent or of another kind.
  [[nodiscard]] int64_t integer(const char* attribute) const;
  [[nodiscard]] double real(const char* attribute) const;
  [[nodiscard]] bool flag(const char* attribute) const;
  [[nodiscard]] std::string_view word(const char* attribute) const;
  [[nodiscard]] Shape integers(const char* attribute) const;
  // The position of the attribute's word among these.
  [[nodiscard]] size_t choice(const char* attribute, std::initializer_list<std::string_view> words) const;
  // These two are unsupported outside f32's range, and for any other dtype.
  [[nodiscard]] float f32(const char* attribute) const;
  [[nodiscard]] DType dtype(const char* attribute, std::initializer_list<DType> dtypes) const;

  // The dtype of the named inputs. Invalid if it is no float, and unsupported if they differ or it is not
  // basic.
  [[nodiscard]] DType float_dtype(std::initializer_list<std::string_view> names) const;

 private:
  [[nodiscard]] ConformAttrKind kind_of(const char* attribute) const;
  [[nodiscard]] const ConformAttr& expect(const char* attribute, ConformAttrKind kind) const;

  const ConformNode* node_;
  std::vector<const Tensor*> inputs_;
};

using OutputTypes = std::vector<TensorType>;
using Outputs = std::vector<Tensor>;

struct Operator {
  std::string_view name;

  // Validates the problem. It may look at the inputs' dtypes and shapes, and at nothing else of them.
  OutputTypes (*infer)(const Problem& problem);

  // Called on a valid problem in which some output has an element.
  void (*run)(const Problem& problem, const Outputs& outputs, Stream& stream);

  // Whether `run` takes tiled matrices as they are. Every other tiled input is first copied to scratch.
  bool reads_tiled_matrices = false;

  // Whether `infer` decides on s64 and the dtypes of 8-bit floats and 4 bits. Otherwise they are unsupported.
  bool takes_any_dtype = false;
};

using Family = std::vector<Operator>;

// Unsupported if there is none.
const Operator& find_operator(std::string_view name);

#define CONFORM_FAMILY(name) Family name##_family();
#include "device_impls/kernels/ops/families.inc"
#undef CONFORM_FAMILY

}  // namespace conform::kernels
