// What arithmetic reads, and what is known of a result before it is computed.
#pragma once

#include <optional>

#include "references/tensor/tensor.h"

namespace conform {

struct Operand {
  TensorView view;  // In f64 if it was computed.
  // For a computed one: how far from `view` a kernel's may be before it rounds, and how far it usually is.
  std::optional<TensorView> error;
  std::optional<TensorView> typical;
  DType dtype = view.desc.dtype;  // As the backend sees it.
};

struct OutputDesc {
  TensorDesc desc;
  bool layout_is_fixed = false;  // Otherwise the backend chooses the layout.
  bool is_moved = false;         // Its elements are those of the operator's inputs.
};

}  // namespace conform
