// An input with the memory around it. This is the harness's own copy, which no backend can reach.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "harness/memory/allocation.h"
#include "references/primitives/operand.h"

namespace conform {

struct SharingTensor {
  TensorDesc desc;
  int64_t offset = 0;
  std::function<void(std::byte* first)> write;
};

class StagedTensor {
 public:
  // Fills the guard bytes and gaps with poison, and a tile's padding with zeros. `write` is then given the
  // address of the first element, and writes the elements.
  StagedTensor(const TensorDesc& desc, int64_t offset, int64_t guard_bytes,
               const std::function<void(std::byte* first)>& write);
  // A caller's tensor where it lies, with no guard bytes.
  explicit StagedTensor(const TensorView& view);
  // A backend's output as the input of a later node.
  static StagedTensor copy_of(const TensorView& output, int64_t guard_bytes);
  // Several in one allocation, written in order. Precondition: they have one dtype, which is not packed, and
  // none is tiled.
  static std::vector<StagedTensor> together(std::span<const SharingTensor> tensors, int64_t guard_bytes);
  // The same elements, strides and offset, in an allocation of its own.
  [[nodiscard]] StagedTensor apart(int64_t guard_bytes) const;

  // Whether the two lie in one allocation. Those that a caller placed are never known to.
  [[nodiscard]] bool shares_with(const StagedTensor& other) const {
    return is_shared_ && memory_ == other.memory_;
  }
  [[nodiscard]] bool is_shared() const { return is_shared_; }
  [[nodiscard]] const Operand& operand() const { return operand_; }
  [[nodiscard]] const TensorDesc& desc() const { return operand_.view.desc; }
  [[nodiscard]] int64_t offset() const;
  // In a backend's bytes. The operand of a packed dtype lies in an unpacked copy of all of it.
  [[nodiscard]] const Allocation& allocation() const { return allocation_; }

  // These take an allocation of the same plan in an arena, and touch only its live ranges.
  void copy_to(std::byte* memory) const;
  [[nodiscard]] std::optional<int64_t> first_difference(const std::byte* memory) const;
  // For an output in place: returns a copy of the elements that are there, and puts this tensor's back.
  [[nodiscard]] TensorView swap_out(std::byte* memory) const;

 private:
  StagedTensor() = default;

  [[nodiscard]] const std::byte* start() const { return memory_.get(); }

  Allocation allocation_;
  std::shared_ptr<const std::byte> memory_;
  Operand operand_;
  bool is_shared_ = false;
};

// The first of the tensors that lies in the same allocation as this one, which may be itself.
size_t first_in_allocation(std::span<const StagedTensor> tensors, size_t index);

}  // namespace conform
