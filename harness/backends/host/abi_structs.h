// The protocol's messages as the structs of the C ABI, with the storage that they point into.
#pragma once

#include <conform/backend.h>

#include <cstddef>
#include <optional>
#include <vector>

#include "harness/backends/protocol.h"

namespace conform {

std::optional<DType> dtype_of(DLDataType type);

// Neither may move, since each points into itself.
class AbiTensor {
 public:
  // `memory` is the allocation as the backend addresses it.
  AbiTensor(TensorDesc desc, const Allocation& allocation, std::byte* memory, DLDevice device);
  AbiTensor(const AbiTensor&) = delete;
  AbiTensor& operator=(const AbiTensor&) = delete;

  [[nodiscard]] const ConformTensor* get() const { return &tensor_; }

 private:
  TensorDesc desc_;
  std::vector<ConformRange> live_;
  ConformTensor tensor_{};
};

class AbiNode {
 public:
  // The node must outlive this.
  AbiNode(const CallNode& node, bool in_graph);
  AbiNode(const AbiNode&) = delete;
  AbiNode& operator=(const AbiNode&) = delete;

  [[nodiscard]] const ConformNode* get() const { return &node_; }

 private:
  std::vector<const char*> input_names_;
  std::vector<ConformAttr> attrs_;
  std::vector<const ConformAttr*> attr_pointers_;
  std::vector<ConformInPlace> in_place_;
  std::vector<const ConformInPlace*> in_place_pointers_;
  ConformNode node_{};
};

// The strings must outlive the result.
std::vector<const char*> c_strings(const std::vector<std::string>& strings);

}  // namespace conform
