#pragma once

#include <algorithm>
#include <utility>

#include "device_impls/audit/core/family.h"

namespace conform::audit::split_cat {

struct Split : Problem {
  Tensor x;
  int64_t dim = 0;  // As it was given.
  size_t axis = 0;
  bool has_one_size = false;
  Shape starts;  // Of each piece. Its length is in its output.

  void cut(const Shape& lengths) {
    outputs.clear();
    starts.clear();
    int64_t start = 0;
    for (const int64_t length : lengths) {
      Shape shape = x.shape;
      shape[axis] = length;
      outputs.push_back(describe(x.dtype, shape));
      starts.push_back(std::exchange(start, start + length));
    }
  }
  [[nodiscard]] int64_t length(size_t piece) const { return outputs[piece].shape[axis]; }
  [[nodiscard]] Tensor view(size_t piece) const { return sliced(x, axis, starts[piece], length(piece)); }
};

struct SplitSteps {
  void (*adjust)(Split&) = kAsGiven;
  Bits (*load)(const Split&, size_t piece) = [](auto& p, size_t piece) { return load_bits(p.view(piece)); };
  void (*write)(const Tensor& output, size_t piece, const Bits&) = [](auto& output, size_t, auto& bits) {
    store(output, bits);
  };
};

inline Shape read_lengths(Call& call, int64_t extent) {
  call.reject_if(call.has("size") == call.has("sizes"), "both_or_neither_of_size_and_sizes");
  Shape lengths = call.integers("sizes");
  if (call.has("size")) {
    const int64_t size = call.integer("size");
    call.reject_if(size <= 0, "a_negative_size");
    if (size <= 0 || extent == 0) return {0};
    for (int64_t left = extent; left > 0; left -= size) lengths.push_back(std::min(size, left));
  }
  int64_t sum = 0;
  for (const int64_t length : lengths) {
    call.reject_if(length < 0, "negative_sizes");
    call.reject_if(__builtin_add_overflow(sum, length, &sum), "sizes_that_overflow");
  }
  call.reject_if(sum != extent, sum < extent ? "sizes_that_fall_short" : "sizes_that_run_over");
  return lengths;
}

inline Split read_split(Call& call) {
  Split p{{}, call.input(0), call.integer("dim")};
  p.axis = call.axis(p.dim, p.x.rank());
  p.has_one_size = call.has("size");
  const Shape lengths = read_lengths(call, p.x.shape[p.axis]);
  if (!call.skipped_a_check) p.cut(lengths);
  return p;
}

inline void compute_split(const Split& p, const SplitSteps& steps) {
  for (size_t piece = 0; piece < p.outputs.size(); ++piece)
    steps.write(p.outputs[piece], piece, steps.load(p, piece));
}

struct Cat : Problem {
  std::vector<Tensor> pieces;
  size_t axis = 0;
};

struct CatSteps {
  void (*adjust)(Cat&) = kAsGiven;
  Bits (*load)(const Cat&, size_t piece) = [](auto& p, size_t piece) { return load_bits(p.pieces[piece]); };
  // `place` is the piece's part of the result.
  void (*write)(Tensor& place, size_t piece, const Bits&) = [](auto& place, size_t, auto& bits) {
    store(place, bits);
  };
};

inline Cat read_cat(Call& call) {
  Cat p;
  for (size_t i = 0; i < call.inputs.size(); ++i) p.pieces.push_back(call.input(i));
  call.reject_if(p.pieces.empty(), "no_pieces");
  Shape shape = p.pieces[0].shape;
  p.axis = call.axis(call.integer("dim"), shape.size());
  shape[p.axis] = 0;
  for (const Tensor& piece : p.pieces) {
    call.reject_if(piece.rank() != shape.size(), "unequal_ranks");
    if (piece.rank() != shape.size()) continue;
    shape[p.axis] += piece.shape[p.axis];
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (axis == p.axis || piece.shape[axis] == shape[axis]) continue;
      call.reject_if(piece.count() == 0, "a_misshapen_empty_piece");
      call.reject_if(piece.count() > 0, axis < p.axis ? "unequal_outer_extents" : "unequal_inner_extents");
    }
  }
  p.outputs = {describe(p.pieces[0].dtype, shape)};
  return p;
}

inline void compute_cat(const Cat& p, const CatSteps& steps) {
  int64_t start = 0;
  for (size_t piece = 0; piece < p.pieces.size(); ++piece) {
    Tensor place = sliced(p.output(), p.axis, start, p.pieces[piece].shape[p.axis]);
    start += place.shape[p.axis];
    steps.write(place, piece, steps.load(p, piece));
  }
}

}  // namespace conform::audit::split_cat
