#pragma once

#include "device_impls/audit/core/family.h"

namespace conform::audit::pixel_shuffle {

// Between `images` of (channels * r * r, height, width) and of (channels, height * r, width * r).
struct Shuffle : Problem {
  Tensor x;
  bool is_inverse = false;
  bool is_dcr = false;
  int64_t r = 0;
  int64_t images = 0;
  int64_t channels = 0;
  int64_t height = 0;
  int64_t width = 0;
};

// The deep tensor's channel for row i and column j of a block in channel c.
inline int64_t deep_channel(const Shuffle& p, int64_t c, int64_t i, int64_t j) {
  return p.is_dcr ? (i * p.r + j) * p.channels + c : (c * p.r + i) * p.r + j;
}

struct Steps {
  void (*adjust)(Shuffle&) = kAsGiven;
  int64_t (*channel)(const Shuffle&, int64_t c, int64_t i, int64_t j) = deep_channel;
  int64_t (*pixel)(const Shuffle&, int64_t h, int64_t w) = [](auto& p, int64_t h, int64_t w) {
    return h * p.width + w;
  };
  void (*write)(const Shuffle&, Bits&) = kStoreAll;
};

inline Shuffle read(Call& call) {
  Shuffle p{
      {}, call.input(0), call.op() == "pixel_unshuffle", call.word("order") == "dcr", call.integer("factor")};
  call.reject_if(p.x.rank() < 3, "rank_under_3");
  call.reject_if(p.r == 0, "factor_0");
  call.reject_if(p.r < 0, "a_negative_factor");
  int64_t block = 0;
  call.reject_if(__builtin_mul_overflow(p.r, p.r, &block), "a_factor_that_overflows");
  if (call.skipped_a_check) return p;
  Shape shape = p.x.shape;
  const std::span image = std::span(shape).last(3);
  p.images = product(std::span(shape).first(shape.size() - 3));
  call.reject_if(!p.is_inverse && image[0] % block != 0,
                 image[0] % p.r == 0 ? "channels_divisible_once" : "ragged_channels");
  call.reject_if(p.is_inverse && image[1] % p.r != 0, "ragged_height");
  call.reject_if(p.is_inverse && image[2] % p.r != 0, "ragged_width");
  p.channels = p.is_inverse ? image[0] : image[0] / block;
  p.height = p.is_inverse ? image[1] / p.r : image[1];
  p.width = p.is_inverse ? image[2] / p.r : image[2];
  image[0] = p.is_inverse ? product(Shape{p.channels, block}) : p.channels;
  image[1] = p.is_inverse ? p.height : product(Shape{p.height, p.r});
  image[2] = p.is_inverse ? p.width : product(Shape{p.width, p.r});
  p.outputs = {describe(p.x.dtype, shape)};
  return p;
}

inline void compute(const Shuffle& p, const Steps& steps) {
  const Bits x = load_bits(p.x);
  Bits y(x.size());
  size_t wide = 0;
  for (int64_t plane = 0; plane < p.images * p.channels; ++plane) {
    const int64_t first_channel = plane / p.channels * p.channels * p.r * p.r;
    for (int64_t row = 0; row < p.height * p.r; ++row) {
      for (int64_t column = 0; column < p.width * p.r; ++column, ++wide) {
        const int64_t channel = first_channel + steps.channel(p, plane % p.channels, row % p.r, column % p.r);
        const size_t deep = channel * p.height * p.width + steps.pixel(p, row / p.r, column / p.r);
        y.at(p.is_inverse ? deep : wide) = x.at(p.is_inverse ? wide : deep);
      }
    }
  }
  steps.write(p, y);
}

}  // namespace conform::audit::pixel_shuffle
