#include "device_impls/kernels/common/moves.h"
#include "device_impls/kernels/common/runs.h"
#include "device_impls/kernels/engine/layouts.h"

namespace conform::kernels {
namespace {

struct CopyParameters {
  View to;
  View from;  // Without data, it reads as zeros.
  int64_t elements;
};

template <class Word>
CONFORM_DEVICE void copy_kernel(const CopyParameters& p, int64_t block) {
  const RunSpan span = own_run(block, p.elements);
  if (span.count <= 0) return;
  Run<Word> run{};
  if (p.from.data != nullptr) run = load_run<Word>(p.from.data, p.from.map, span);
  store_run(p.to, span, run);
}

void launch_copy(Stream& stream, const char* name, const CopyParameters& p) {
  with_word_of(p.to.dtype,
               [&](auto word) { launch_runs<copy_kernel<decltype(word)>>(stream, name, p.elements, p); });
}

// The logical tensor is (N, C, H*W) for chw32 and chw4, and (1, rows, columns) for the matrix layouts.
struct RetileParameters {
  View strided;
  void* tiled;
  Layout layout;
  int64_t ld;
  Divisor middle;
  Divisor last;
  int64_t elements;
  int element_bytes;
  bool to_tiled;
};

CONFORM_DEVICE int64_t offset_in_tiles(const RetileParameters& p, int64_t index) {
  const Division last = divide(index, p.last);
  if (p.layout == Layout::kScaleTiles) return scale_tile_offset(p.ld, last.quotient, last.remainder);
  if (p.layout != Layout::kChw32 && p.layout != Layout::kChw4) {
    return tiled_offset(p.layout, p.ld, last.quotient, last.remainder);
  }
  const Division image = divide(last.quotient, p.middle);
  const int shift = p.layout == Layout::kChw32 ? 5 : 2;
  const int64_t mask = (1 << shift) - 1;
  const int64_t plane = (image.quotient * ((p.middle.value + mask) >> shift)) + (image.remainder >> shift);
  return (((plane * p.last.value) + last.remainder) << shift) + (image.remainder & mask);
}

CONFORM_DEVICE void retile_kernel(const RetileParameters& p, int64_t block) {
  const int64_t index = item_index(block);
  if (index >= p.elements) return;
  const int64_t tiled = offset_in_tiles(p, index);
  const int64_t strided = offset_of(p.strided.map, index);
  if (p.to_tiled) {
    move_element(p.element_bytes, p.tiled, tiled, p.strided.data, strided);
  } else {
    move_element(p.element_bytes, p.strided.data, strided, p.tiled, tiled);
  }
}

void retile(Stream& stream, const Tensor& tiled, const Tensor& strided, bool to_tiled) {
  const Shape& shape = tiled.shape;
  const bool image = shape.size() == 4;
  const RetileParameters p{.strided = view_of(strided),
                           .tiled = tiled.data,
                           .layout = tiled.layout,
                           .ld = tiled.layout == Layout::kScaleTiles ? scale_tiles_ld(shape) : tiled.ld,
                           .middle = make_divisor(image ? shape[1] : shape[0]),
                           .last = make_divisor(image ? shape[2] * shape[3] : shape[1]),
                           .elements = element_count(shape),
                           .element_bytes = bytes_of(tiled.dtype),
                           .to_tiled = to_tiled};
  launch_items<retile_kernel>(stream, to_tiled ? "tile" : "untile", p.elements, p);
}

}  // namespace

void copy(Stream& stream, const Tensor& to, const Tensor& from) {
  const int64_t elements = element_count(to.shape);
  if (elements == 0) return;
  if (is_tiled(to.layout)) {
    retile(stream, to, from, true);
  } else if (is_tiled(from.layout)) {
    retile(stream, from, to, false);
  } else {
    launch_copy(stream, "copy", {view_of(to), view_of(from), elements});
  }
}

void fill_with_zeros(Stream& stream, const Tensor& to) {
  launch_copy(stream, "zero", {view_of(to), {}, element_count(to.shape)});
}

}  // namespace conform::kernels
