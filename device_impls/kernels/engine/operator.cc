#include "device_impls/kernels/engine/operator.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

namespace conform::kernels {

Problem::Problem(const ConformNode& node, std::vector<const Tensor*> inputs)
    : node_(&node), inputs_(std::move(inputs)) {}

const Tensor* Problem::optional_input(std::string_view name) const {
  for (size_t index = 0; index < inputs_.size(); ++index) {
    if (node_->input_names[index] == name) return inputs_[index];
  }
  return nullptr;
}

const Tensor& Problem::input(std::string_view name) const {
  const Tensor* tensor = optional_input(name);
  if (tensor == nullptr) invalid("input " + std::string(name) + " is missing");
  return *tensor;
}

float* Problem::optional_scalar(std::string_view name) const {
  const Tensor* tensor = optional_input(name);
  return tensor != nullptr ? static_cast<float*>(tensor->data) : nullptr;
}

const Shape& Problem::shape_of(std::string_view name, size_t rank) const {
  const Shape& shape = input(name).shape;
  if (shape.size() != rank) {
    invalid(std::string(name) + " must have rank " + std::to_string(rank) + ", not shape " +
            to_string(shape));
  }
  return shape;
}

void Problem::expect_input(std::string_view name, const Shape& shape,
                           std::initializer_list<DType> dtypes) const {
  const Tensor* tensor = optional_input(name);
  if (tensor == nullptr) return;
  if (tensor->shape != shape) {
    invalid(std::string(name) + " must have shape " + to_string(shape) + ", not " + to_string(tensor->shape));
  }
  if (std::ranges::count(dtypes, tensor->dtype) == 0)
    unsupported("no kernel takes this dtype of " + std::string(name));
}

ConformAttrKind Problem::kind_of(const char* attribute) const {
  const ConformAttr* found = conform_attr(node_, attribute);
  return found == nullptr ? CONFORM_ATTR_NONE : found->kind;
}

const ConformAttr& Problem::expect(const char* attribute, ConformAttrKind kind) const {
  if (kind_of(attribute) != kind) {
    invalid(std::string("attribute ") + attribute + (has(attribute) ? " has the wrong type" : " is missing"));
  }
  return *conform_attr(node_, attribute);
}

bool Problem::has(const char* attribute) const { return kind_of(attribute) != CONFORM_ATTR_NONE; }

bool Problem::is_word(const char* attribute) const { return kind_of(attribute) == CONFORM_ATTR_STRING; }

int64_t Problem::integer(const char* attribute) const { return expect(attribute, CONFORM_ATTR_INT).integer; }

double Problem::real(const char* attribute) const {
  if (kind_of(attribute) == CONFORM_ATTR_INT) return static_cast<double>(integer(attribute));
  return expect(attribute, CONFORM_ATTR_FLOAT).real;
}

bool Problem::flag(const char* attribute) const { return expect(attribute, CONFORM_ATTR_BOOL).integer != 0; }

std::string_view Problem::word(const char* attribute) const {
  return expect(attribute, CONFORM_ATTR_STRING).string;
}

Shape Problem::integers(const char* attribute) const {
  const ConformAttr& found = expect(attribute, CONFORM_ATTR_INTS);
  return {found.ints, found.ints + found.num_ints};
}

size_t Problem::choice(const char* attribute, std::initializer_list<std::string_view> words) const {
  const auto* found = std::ranges::find(words, word(attribute));
  if (found == words.end()) invalid(std::string(attribute) + " cannot be " + std::string(word(attribute)));
  return found - words.begin();
}

float Problem::f32(const char* attribute) const {
  const double value = real(attribute);
  if (std::isnan(value) || std::fabs(value) > std::numeric_limits<float>::max()) {
    unsupported(std::string(attribute) + " is not finite in f32");
  }
  return static_cast<float>(value);
}

DType Problem::dtype(const char* attribute, std::initializer_list<DType> dtypes) const {
  const DType dtype = parse_dtype(word(attribute));
  if (std::ranges::count(dtypes, dtype) == 0) unsupported(std::string("no kernel takes this ") + attribute);
  return dtype;
}

DType Problem::float_dtype(std::initializer_list<std::string_view> names) const {
  const DType dtype = input(*names.begin()).dtype;
  for (const std::string_view name : names) {
    if (input(name).dtype != dtype) unsupported("the operands have different dtypes");
  }
  if (!is_basic(dtype)) unsupported("no kernel takes operands of this dtype");
  if (!is_float(dtype)) invalid("the operands must be f16, bf16 or f32");
  return dtype;
}

const Operator& find_operator(std::string_view name) {
  static const std::vector<Family> kFamilies{
#define CONFORM_FAMILY(family) family##_family(),
#include "device_impls/kernels/ops/families.inc"
#undef CONFORM_FAMILY
  };
  for (const Family& family : kFamilies) {
    for (const Operator& candidate : family) {
      if (candidate.name == name) return candidate;
    }
  }
  unsupported("there is no kernel for " + std::string(name));
}

}  // namespace conform::kernels
