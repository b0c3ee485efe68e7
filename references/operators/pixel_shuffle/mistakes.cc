// How pixel shuffles go wrong: the order of a channel's three parts.
#include "references/operators/diagnostics.h"

#include <array>

#include "references/formula/mistakes.h"

namespace conform {
namespace {

// Deals the r * r patches of each plane out to every r-th pixel.
TensorView interleaved(const TensorView& image, int64_t r) {
  const Shape& shape = image.desc.shape;
  const int64_t h = shape[shape.size() - 2] / r;
  const int64_t w = shape.back() / r;
  const int64_t planes = image.desc.count() / (h * w * r * r);
  const Shape parts = {planes, r, h, r, w};
  return reshaped(permuted(reshaped(image, parts), std::array<size_t, 5>{0, 2, 1, 4, 3}), shape);
}

// x is made of five `parts`, of which the second and the fourth are the row and the column within a block.
std::vector<Mistake> common_mistakes(const CallDesc& call, const Shape& parts) {
  const bool is_crd = call.attrs.get<std::string>("order") == "crd";
  return {
      with_attribute("order",
                     is_crd ? "takes the channels in DCR order (as in ONNX) instead of CRD (as in PyTorch)"
                            : "takes the channels in CRD order (as in PyTorch) instead of DCR (as in ONNX)",
                     "order", is_crd ? "dcr" : "crd"),
      with_rearranged("block_transposed", "swaps the rows and columns within each block of pixels", {0},
                      [=](const TensorView& x) {
                        return reshaped(permuted(reshaped(x, parts), std::array<size_t, 5>{0, 3, 2, 1, 4}),
                                        x.desc.shape);
                      })};
}

std::vector<Mistake> shuffle_mistakes(const CallDesc& call) {
  const int64_t r = call.attrs.get<int64_t>("factor");
  const Shape& x = call.shape(0);
  const bool is_crd = call.attrs.get<std::string>("order") == "crd";
  const int64_t inner = x.back() * x[x.size() - 2] * (is_crd ? 1 : x[x.size() - 3] / (r * r));
  return common_mistakes(call, {element_count(x) / (r * r * inner), r, 1, r, inner});
}

std::vector<Mistake> unshuffle_mistakes(const CallDesc& call) {
  const int64_t r = call.attrs.get<int64_t>("factor");
  const int64_t width = call.shape(0).back();
  std::vector<Mistake> found =
      common_mistakes(call, {element_count(call.shape(0)) / (r * width), r, width / r, r, 1});
  found.push_back(with_rearranged(
      "not_interleaved",
      "fills each channel from a contiguous patch of the image instead of from strided pixels", {0},
      [=](const TensorView& x) { return interleaved(x, r); }));
  return found;
}

std::vector<std::string_view> pixel_shuffle_axis_names(const CallDesc& /*call*/) {
  return {"batch", "channel", "row", "column"};
}

}  // namespace

const Diagnostics kPixelShuffleDiagnostics = {shuffle_mistakes, nullptr, pixel_shuffle_axis_names};
const Diagnostics kPixelUnshuffleDiagnostics = {unshuffle_mistakes, nullptr, pixel_shuffle_axis_names};

}  // namespace conform
