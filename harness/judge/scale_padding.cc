#include "harness/judge/scale_padding.h"

#include <algorithm>

#include <fmt/format.h>

#include "harness/judge/judgement.h"

namespace conform {

void check_scale_padding(Judgement& judgement, const TensorView& scales, const std::string& name) {
  if (scales.desc.layout != Layout::tiles_128x4) return;
  const NewTensor padded(scales.desc);
  copy_elements(scales, padded.view);
  const int64_t bytes = storage_count(scales.desc) * size_of(scales.desc.dtype);
  if (!std::equal(padded.data, padded.data + bytes, scales.data))
    fail(judgement, FailureKind::mismatch,
         fmt::format("the padding that completes the tiles of {} is not zero", name));
}

}  // namespace conform
