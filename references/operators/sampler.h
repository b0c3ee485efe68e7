// The random choices that make up a problem, biased toward where kernels go wrong.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "references/operators/fill_spec.h"
#include "references/tensor/shape.h"

namespace conform {

// Uses only whole numbers, so one source of bits gives the same choices on every machine. For that to
// hold with every compiler, draw at most once in the arguments of a call or the operands of an expression.
class Sampler {
 public:
  Sampler(std::function<uint64_t()> bits, bool conventions)
      : bits_(std::move(bits)), conventions_(conventions) {}

  // Both ends included.
  int64_t between(int64_t least, int64_t most);
  size_t index(size_t count) { return static_cast<size_t>(between(0, static_cast<int64_t>(count) - 1)); }
  bool chance(int percent) { return between(1, 100) <= percent; }
  // Whether to ask for something on which correct libraries differ. Never, unless the user wants those.
  bool convention(int percent) { return chance(percent) && conventions_; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[index(choices.size())];
  }
  std::string word(std::initializer_list<const char*> choices) { return pick(choices); }
  FillSpec fill(std::initializer_list<FillSpec> choices) { return pick(choices); }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[index(i)]);
  }

  // At most max(most, 1): small, or on the edge of a tile, or anything, and now and then 0.
  int64_t extent(int64_t most);
  // Extents whose product is at most `most`.
  Shape shape(int64_t rank, int64_t most);
  // The same for a rank in this range, and the usual element_limit.
  Shape shape_of_rank(int64_t least, int64_t most);
  // M, N and K of a matrix product. Now and then all three fill several tiles.
  Shape product_extents();
  // How many elements a problem may have: mostly a few thousand, and now and then past 65,535.
  int64_t element_limit();
  // The axis as a case might spell it: from the start, or from the end.
  int64_t spelled_axis(size_t axis, size_t rank);
  // A shape that broadcasts to this one.
  Shape broadcastable_to(Shape shape);

  DType float_dtype() { return pick({DType::f16, DType::bf16, DType::f32}); }
  // Of the first release, so that a seed keeps its problems.
  DType any_dtype();

  // Finite, of moderate size, and almost never zero.
  FillSpec arithmetic_fill();
  // For an operator that only moves data.
  FillSpec moved_fill() { return fill({"uniform", "bits", "bits", "index"}); }

 private:
  std::function<uint64_t()> bits_;
  bool conventions_;
};

}  // namespace conform
