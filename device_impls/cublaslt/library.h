// cuBLASLt's handle, errors and descriptors.
#pragma once

#include <memory>
#include <type_traits>

#include <cublasLt.h>

namespace conform::cublaslt {

// Throws adapter::Stop unless the status is success, with what the library logged about it.
void check(cublasStatus_t status, const char* call);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cublasStatus_t (*)(Handle)>;

template <class Handle, class Create, class... Arguments>
Owned<Handle> create(Create make, cublasStatus_t (*destroy)(Handle), Arguments... arguments) {
  Handle handle = nullptr;
  check(make(&handle, arguments...), "creating a descriptor");
  return {handle, destroy};
}

template <class Setter, class Descriptor, class Attribute, class Value>
void set(Setter setter, const Descriptor& descriptor, Attribute attribute, const Value& value) {
  check(setter(descriptor.get(), attribute, &value, sizeof value), "setting an attribute");
}

struct Library {
  Owned<cublasLtHandle_t> handle;
  bool narrow_reductions = false;  // A split sum may be added up in the output's type.
  bool fast_accumulation = false;  // An fp8 product never moves its sum from the tensor cores into f32.
};

// Precondition: the device is chosen.
Library open_library();

}  // namespace conform::cublaslt
