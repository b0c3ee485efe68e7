// How to make one input tensor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "references/tensor/layout.h"

namespace conform {

struct Fill {
  enum class Kind : uint8_t {
    normal,   // `first` is the mean and `second` the standard deviation.
    uniform,  // From `first` to `second`, both included.
    choice,   // One of `choices`, each as likely.
    index,    // The element's row-major position, wrapped to stay exact in the dtype.
    bits,     // Any bit pattern.
    range,    // Whole numbers from `first` up to `second`, which is left out.
    // The same, and no two alike. If `first` and `second` are both 0, up to the number of elements.
    permutation,
    offsets,  // Whole numbers from `first` to `second` along the last axis, never falling.
    every,    // The bits are the element's row-major position, as far as they go.
  };

  Kind kind = Kind::normal;
  Number first = 0;
  Number second = 1;
  std::vector<Number> choices;

  [[nodiscard]] bool is_for_indices() const { return kind >= Kind::range && kind <= Kind::offsets; }
  [[nodiscard]] bool permutes_positions() const { return kind == Kind::permutation && first == second; }
};

// Another fill for a box of the tensor.
struct Overwrite {
  Shape begin;  // One entry per axis.
  Shape end;
  Fill fill;
};

struct TensorSpec {
  std::string name;
  TensorDesc desc;
  int64_t offset = 0;  // In elements, from an aligned address to the first element.
  Fill fill;
  std::vector<Overwrite> overwrites;
  // If set, the elements in the dtype and in row-major order, in place of any fill.
  std::shared_ptr<const std::vector<std::byte>> literal;
  std::string origin;  // Of `literal`, for people. May be empty.
  std::string file;    // The file that `literal` came from, as another case file should name it.
  std::optional<std::string> file_key;  // Its name in that file.
  // Inputs with the same name here lie in one allocation, each at its offset. Empty for one of its own.
  std::string storage;
};

}  // namespace conform
