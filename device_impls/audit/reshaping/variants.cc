#include "device_impls/audit/core/mistakes.h"
#include "device_impls/audit/reshaping/plain.h"

namespace conform::audit::reshaping {
namespace {

const Variant<Reshaping, Steps> kVariants[] = {
    {"reshape/view_of_strided",
     kStrides,
     "A strided input is given the new shape without the copy that it needs.",
     [](auto& p) { return !p.x.is_dense(); },
     {.adjust = [](auto& p) { assume_dense(p.view); }}},
    {"reshape/zero_keeps_extent",
     kEmpty,
     "A 0 in the shape keeps the input's size, as in ONNX.",
     [](auto& p) { return p.x.count() == 0; },
     {.adjust =
          [](auto& p) {
            Shape shape = p.output().shape;
            for (size_t i = 0; i < std::min(shape.size(), p.x.rank()); ++i)
              shape[i] = shape[i] == 0 ? p.x.shape[i] : shape[i];
            p.outputs = {describe(p.dtype(), shape)};
          }}},
    {"reshape/accepts_another_count", kValidation, "The element counts are not compared."},
    {"permute/inverse",
     kAxis,
     "The strides are permuted by the inverse.",
     [](auto& p) { return p.x.rank() > 2; },
     {.adjust =
          [](auto& p) {
            for (size_t i = 0; i < p.axes.size(); ++i) p.view.strides[p.axes[i]] = p.x.strides[i];
          }}},
    {"permute/source_is_dense",
     kStrides,
     "The input is assumed to be contiguous.",
     [](auto& p) { return !p.x.is_dense(); },
     {.adjust =
          [](auto& p) {
            for (size_t i = 0; i < p.axes.size(); ++i)
              p.view.strides[i] = dense_strides(p.x.shape)[p.axes[i]];
          }}},
    {"permute/ragged_transpose_tile",
     kTail,
     "Past 32 x 32, a transpose skips its last partial tile of columns.",
     [](auto& p) { return has_inner_stride(p.view) && p.view.extent(-1) > 32 && p.x.extent(-1) > 32; },
     {.write =
          [](auto& p, Bits& y) {
            const int64_t columns = p.view.extent(-1);
            store_except(p.output(), y, [&](int64_t i) { return i % columns >= columns / 32 * 32; });
          }}},
    {"permute/accepts_a_repeated_axis", kValidation, "A permutation that names an axis twice is accepted."},
    {"expand/unit_stride_trusted",
     kUnitStride,
     "An expanded last axis keeps its own stride.",
     [](auto& p) { return p.x.rank() > 0 && p.x.extent(-1) == 1; },
     {.adjust = [](auto& p) { p.view.strides.back() = p.x.stride(-1); }}},
    {"expand/tiles_the_whole",
     kBroadcast,
     "The input is indexed modulo its element count, whichever axes have size 1.",
     [](auto& p) { return p.x.count() > 1; },
     {.adjust =
          [](auto& p) {
            p.view = expanded(p.x, padded_to_rank(p.x.shape, p.x.rank() + 1));
            p.view.shape[0] = p.output().count() / p.x.count();
          }}},
    {"expand/accepts_an_extent_other_than_1", kValidation,
     "Expanding an axis whose size is not 1 is accepted."},
    {"repeat_interleave/tiles",
     kHeadMap,
     "The axis repeats as a whole, not index by index.",
     kAlways,
     {.adjust =
          [](auto& p) {
            std::swap(p.view.shape[p.axes[0]], p.view.shape[p.axes[0] + 1]);
            std::swap(p.view.strides[p.axes[0]], p.view.strides[p.axes[0] + 1]);
          }}},
    {"repeat_interleave/offset_dropped",
     kFormat,
     "The storage offset is dropped.",
     [](auto& p) { return has_offset(p.x); },
     {.adjust = [](auto& p) { drop_offset(p.view); }}},
    {"repeat_interleave/accepts_negative_repeats", kValidation, "Negative repeats give an empty result."},
};

}  // namespace
}  // namespace conform::audit::reshaping

conform::audit::Family conform::audit::reshaping_family() {
  return make_family({"reshape", "permute", "expand", "repeat_interleave"}, reshaping::read,
                     reshaping::compute, reshaping::kVariants);
}
