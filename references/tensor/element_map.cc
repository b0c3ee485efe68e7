#include "references/tensor/element_map.h"

#include <algorithm>
#include <cstring>

#include "references/tensor/interleave.h"
#include "references/tensor/transpose.h"

namespace conform {
namespace {

TensorDesc merge_axes(const TensorDesc& desc) {
  TensorDesc merged{.dtype = desc.dtype, .layout = Layout::strided};
  for (size_t axis = 0; axis < desc.rank(); ++axis) {
    const int64_t extent = desc.shape[axis];
    const int64_t stride = desc.strides[axis];
    if (extent == 1) continue;
    if (!merged.shape.empty() && merged.strides.back() == stride * extent) {
      merged.shape.back() *= extent;
      merged.strides.back() = stride;
    } else {
      merged.shape.push_back(extent);
      merged.strides.push_back(stride);
    }
  }
  while (merged.rank() < 2) {
    merged.shape.insert(merged.shape.begin(), 1);
    merged.strides.insert(merged.strides.begin(), 1);
  }
  return merged;
}

// The columns from here on that a tiled matrix keeps together.
int64_t tile_run(Layout layout, int64_t column) {
  const int64_t width = layout == Layout::col32 || layout == Layout::col32_2r_4r4 ? 32 : 4;
  return width - column % width;
}

template <int64_t kSize>
void copy_line(const std::byte* from, int64_t from_step, int64_t count, std::byte* to, int64_t to_step) {
  if (from_step == 1 && to_step == 1) {
    std::memcpy(to, from, static_cast<size_t>(count * kSize));
    return;
  }
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * to_step * kSize, from + i * from_step * kSize, kSize);
  }
}

// Fills the rest of `bytes` with copies of its start, doubling each time.
void repeat_start(std::byte* bytes, int64_t start_length, int64_t length) {
  for (int64_t done = start_length; done < length; done *= 2)
    std::memcpy(bytes + done, bytes, static_cast<size_t>(std::min(done, length - done)));
}

using CopyLine = void (*)(const std::byte*, int64_t, int64_t, std::byte*, int64_t);

CopyLine line_copier(int64_t size) {
  if (size == 1) return copy_line<1>;
  if (size == 2) return copy_line<2>;
  return size == 4 ? copy_line<4> : copy_line<8>;
}

}  // namespace

void gather_patch(const std::byte* data, int64_t element_bytes, const Patch& patch, std::byte* dense) {
  const int64_t size = element_bytes;
  const CopyLine copy = line_copier(size);
  const std::byte* from = data + patch.offset * size;
  const int64_t row_bytes = patch.columns * size;
  if (patch.row_step == 0 && patch.rows > 1) {
    copy(from, patch.column_step, patch.columns, dense, 1);
    repeat_start(dense, row_bytes, patch.rows * row_bytes);
  } else if (patch.column_step == 0 && patch.columns >= 64) {
    copy(from, patch.row_step, patch.rows, dense, patch.columns);
    for (int64_t r = 0; r < patch.rows; ++r) repeat_start(dense + r * row_bytes, size, row_bytes);
  } else if (patch.columns < 8 && patch.rows > patch.columns) {
    // Short rows, as in a pixel shuffle, go quicker a column at a time.
    if (patch.row_step == 1 && interleave({from, size, patch.columns, patch.rows, patch.column_step}, dense))
      return;
    for (int64_t c = 0; c < patch.columns; ++c)
      copy(from + c * patch.column_step * size, patch.row_step, patch.rows, dense + c * size, patch.columns);
  } else if (patch.row_step == 1 && patch.column_step > 1 && patch.rows > 1) {
    copy_transposed({from, size, patch.columns, patch.rows, patch.column_step}, dense, patch.columns);
  } else {
    for (int64_t r = 0; r < patch.rows; ++r)
      copy(from + r * patch.row_step * size, patch.column_step, patch.columns, dense + r * row_bytes, 1);
  }
}

ElementMap::ElementMap(const TensorDesc& desc)
    : desc_(is_tiled(desc.layout) || desc.count() == 0 ? desc : merge_axes(desc)),
      contiguous_(desc.count() == 0 || (!is_tiled(desc.layout) && desc_.rank() == 2 && desc_.shape[0] == 1 &&
                                        desc_.strides[1] == 1)) {}

template <class Visit>
void ElementMap::for_each_patch(int64_t first, int64_t count, Visit visit) const {
  if (count == 0) return;
  const Shape& shape = desc_.shape;
  const size_t last = shape.size() - 1;
  // Many reads are too short to pay for an allocation.
  thread_local Shape coordinates;
  Shape& at = coordinates;
  at.resize(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; first /= shape[axis]) at[axis] = first % shape[axis];
  for (int64_t done = 0; done < count;) {
    Patch patch{offset_of(desc_, at), 1, 0, std::min(shape[last] - at[last], count - done), 1};
    if (!is_tiled(desc_.layout)) {
      patch.row_step = desc_.strides[last - 1];
      patch.column_step = desc_.strides[last];
      if (patch.columns == shape[last]) {
        patch.rows = std::min(shape[last - 1] - at[last - 1], (count - done) / patch.columns);
      }
    } else if (last == 1) {
      patch.columns = std::min(patch.columns, tile_run(desc_.layout, at[1]));
    } else {
      patch.column_step = desc_.layout == Layout::chw32 ? 32 : 4;
    }
    visit(patch, done);
    done += patch.rows * patch.columns;
    at[last - 1] += patch.rows - 1;
    at[last] += patch.columns;
    for (size_t axis = last; axis > 0 && at[axis] == shape[axis]; --axis) {
      at[axis] = 0;
      ++at[axis - 1];
    }
  }
}

void ElementMap::gather(const std::byte* data, int64_t first, int64_t count, std::byte* dense) const {
  const int64_t size = size_of(desc_.dtype);
  for_each_patch(first, count, [&](const Patch& patch, int64_t done) {
    gather_patch(data, size, patch, dense + done * size);
  });
}

void ElementMap::scatter(const std::byte* dense, int64_t first, int64_t count, std::byte* data) const {
  const int64_t size = size_of(desc_.dtype);
  const CopyLine copy = line_copier(size);
  for_each_patch(first, count, [&](const Patch& patch, int64_t done) {
    for (int64_t r = 0; r < patch.rows; ++r) {
      copy(dense + (done + r * patch.columns) * size, 1, patch.columns,
           data + (patch.offset + r * patch.row_step) * size, patch.column_step);
    }
  });
}

}  // namespace conform
