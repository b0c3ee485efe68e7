#include "references/tensor/tensor.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>
#include <utility>

#include "references/tensor/convert.h"
#include "references/tensor/pages.h"
#include "references/tensor/parallel.h"
#include "references/tensor/read_ahead.h"

namespace conform {
namespace {

TensorView with_strides(const TensorView& view) {
  return is_tiled(view.desc.layout) ? contiguous(view) : view;
}

TensorView redescribed(const TensorView& view, Shape shape, Shape strides) {
  return {make_strided_desc(view.desc.dtype, std::move(shape), std::move(strides)), view.data, view.owner};
}

void prefetch_bytes(const std::byte* first, int64_t count) {
  for (int64_t at = 0; at < count; at += kCacheLine) __builtin_prefetch(first + at, 0, 2);
}

}  // namespace

NewTensor::NewTensor(const TensorDesc& desc, bool clears) {
  const auto bytes =
      static_cast<size_t>(checked_multiply(std::max<int64_t>(storage_count(desc), 1), size_of(desc.dtype)));
  // memalign would not reuse a freed block of the same size.
  const size_t alignment = bytes < kLeastAlignedBytes ? 1 : kCacheLine;
  size_t room = bytes + alignment - 1;
  // calloc leaves large blocks to the kernel's zero pages.
  void* block = clears ? std::calloc(room, 1) : std::malloc(room);
  if (block == nullptr) throw std::bad_alloc();
  std::shared_ptr<void> owner(block, [](void* memory) { std::free(memory); });
  data = static_cast<std::byte*>(std::align(alignment, bytes, block, room));
  view = {desc, data, std::move(owner)};
  prefer_huge_pages(data, static_cast<int64_t>(bytes));
}

TensorView tensor_of(Shape shape, std::vector<double> values) {
  const auto owner = std::make_shared<std::vector<double>>(std::move(values));
  return {make_desc(DType::f64, std::move(shape)), reinterpret_cast<const std::byte*>(owner->data()), owner};
}

TensorView contiguous(const TensorView& view) {
  const TensorDesc desc = make_desc(view.desc.dtype, view.desc.shape);
  const ElementMap map(view.desc);
  if (map.is_contiguous()) return {desc, view.data, view.owner};
  const NewTensor copy = NewTensor::uncleared(desc);
  parallel_chunks(desc.count(), kElementsPerTask, [&](int64_t first, int64_t count) {
    map.gather(view.data, first, count, copy.data + first * size_of(desc.dtype));
  });
  return copy.view;
}

TensorView widened(const TensorView& view) {
  return view.desc.dtype == DType::f64 ? view : tensor_of(view.desc.shape, TensorReader(view).all_values());
}

TensorView reshaped(const TensorView& view, Shape shape) {
  TensorView result = contiguous(view);
  result.desc = make_desc(view.desc.dtype, std::move(shape));
  return result;
}

TensorView permuted(const TensorView& view, std::span<const size_t> axes) {
  const TensorView source = with_strides(view);
  Shape shape;
  Shape strides;
  for (const size_t axis : axes) {
    shape.push_back(source.desc.shape[axis]);
    strides.push_back(source.desc.strides[axis]);
  }
  return redescribed(source, std::move(shape), std::move(strides));
}

TensorView broadcast_to(const TensorView& view, const Shape& shape) {
  if (view.desc.shape == shape) return view;
  const TensorView source = with_strides(view);
  Shape strides(shape.size(), 0);
  const size_t added = shape.size() - source.desc.rank();
  for (size_t axis = 0; axis < source.desc.rank(); ++axis) {
    if (source.desc.shape[axis] != 1) strides[added + axis] = source.desc.strides[axis];
  }
  return redescribed(source, shape, std::move(strides));
}

TensorView sliced(const TensorView& view, size_t axis, int64_t first, int64_t count) {
  const TensorView source = with_strides(view);
  Shape shape = source.desc.shape;
  shape[axis] = count;
  TensorView result = redescribed(source, std::move(shape), source.desc.strides);
  if (result.desc.count() > 0) result.data += first * source.desc.strides[axis] * size_of(view.desc.dtype);
  return result;
}

void copy_elements(const TensorView& from, const TensorView& to) {
  const TensorReader reader(from);
  const ElementMap map(to.desc);
  parallel_chunks(from.desc.count(), kElementsPerTask, [&](int64_t first, int64_t count) {
    std::vector<std::byte> buffer;
    map.scatter(reader.bits(first, count, buffer), first, count, const_cast<std::byte*>(to.data));
  });
}

void TensorReader::prefetch(int64_t first, int64_t count) const {
  const int64_t size = size_of(map_.dtype());
  if (map_.is_contiguous()) prefetch_bytes(view_.data + first * size, count * size);
}

void TensorReader::read_ahead(int64_t first, int64_t rows, int64_t columns, int64_t pitch) const {
  if (!map_.is_contiguous() && rows <= 1) return;
  const std::optional<Patch> patch = patch_of(first, rows, columns, pitch);
  if (!patch || patch->column_step != 1) return;
  const int64_t size = size_of(map_.dtype());
  ReadAhead::of_thread().add({reinterpret_cast<uintptr_t>(view_.data) + patch->offset * size, rows,
                              columns * size, patch->row_step * size});
}

void TensorReader::copy_bits(int64_t first, int64_t count, std::byte* out) const {
  map_.gather(view_.data, first, count, out);
}

const std::byte* TensorReader::bits(int64_t first, int64_t count, std::vector<std::byte>& buffer) const {
  const int64_t size = size_of(map_.dtype());
  if (map_.is_contiguous()) return view_.data + first * size;
  buffer.resize(static_cast<size_t>(count * size));
  copy_bits(first, count, buffer.data());
  return buffer.data();
}

template <class Real>
void TensorReader::values(int64_t first, int64_t count, Real* out) const {
  const DType dtype = map_.dtype();
  if (dtype == (sizeof(Real) == sizeof(double) ? DType::f64 : DType::f32)) {
    copy_bits(first, count, reinterpret_cast<std::byte*>(out));
  } else if (map_.is_contiguous()) {
    widen(dtype, view_.data + first * size_of(dtype), count, out);
  } else {
    // Enough for several rows of a transposed matrix.
    alignas(64) std::array<std::byte, 65536> dense;
    const int64_t most = std::ssize(dense) / size_of(dtype);
    for (int64_t done = 0; done < count; done += most) {
      const int64_t step = std::min(most, count - done);
      copy_bits(first + done, step, dense.data());
      widen(dtype, dense.data(), step, out + done);
    }
  }
}

template void TensorReader::values(int64_t, int64_t, double*) const;
template void TensorReader::values(int64_t, int64_t, float*) const;

std::optional<Patch> TensorReader::patch_of(int64_t first, int64_t rows, int64_t columns,
                                            int64_t pitch) const {
  if (map_.is_contiguous()) return Patch{first, rows, pitch, columns, 1};
  const TensorDesc& desc = view_.desc;
  const size_t last = desc.rank() - 1;
  if (is_tiled(desc.layout) || last == 0 || desc.shape[last] != pitch) return std::nullopt;
  const Shape at = coordinates_of(first, desc.shape);
  if (at[last] + columns > pitch || at[last - 1] + rows > desc.shape[last - 1]) return std::nullopt;
  return Patch{offset_of(desc, at), rows, desc.strides[last - 1], columns, desc.strides[last]};
}

template <class Real>
void TensorReader::block(int64_t first, int64_t rows, int64_t columns, int64_t pitch,
                         std::vector<Real>& out) const {
  constexpr int64_t kShortestRow = 32;
  out.resize(static_cast<size_t>(rows * columns));
  const bool is_one_range = rows == 1 || columns == pitch;
  const std::optional<Patch> patch = out.empty() || rows == 1 || (is_one_range && map_.is_contiguous())
                                         ? std::nullopt
                                         : patch_of(first, rows, columns, pitch);
  const DType dtype = map_.dtype();
  const int64_t size = size_of(dtype);
  if (!patch) {
    if (is_one_range) return values(first, rows * columns, out.data());
    for (int64_t row = 0; row < rows; ++row) values(first + row * pitch, columns, out.data() + row * columns);
  } else if (dtype == (sizeof(Real) == sizeof(double) ? DType::f64 : DType::f32) && patch->column_step != 1) {
    gather_patch(view_.data, size, *patch, reinterpret_cast<std::byte*>(out.data()));
  } else if (patch->column_step != 1 || columns < kShortestRow) {
    thread_local std::vector<std::byte> dense;
    dense.resize(std::max(dense.size(), out.size() * static_cast<size_t>(size)));
    gather_patch(view_.data, size, *patch, dense.data());
    widen(dtype, dense.data(), rows * columns, out.data());
  } else {
    for (int64_t row = 0; row < rows; ++row) {
      const std::byte* from = view_.data + (patch->offset + row * patch->row_step) * size;
      if (row + kRowsAhead < rows) prefetch_bytes(from + kRowsAhead * patch->row_step * size, columns * size);
      widen(dtype, from, columns, out.data() + row * columns);
    }
  }
}

template void TensorReader::block(int64_t, int64_t, int64_t, int64_t, std::vector<double>&) const;
template void TensorReader::block(int64_t, int64_t, int64_t, int64_t, std::vector<float>&) const;

const double* TensorReader::values_in_place(int64_t first, int64_t count, double* buffer) const {
  if (has_doubles_in_place()) return reinterpret_cast<const double*>(view_.data) + first;
  values(first, count, buffer);
  return buffer;
}

void TensorReader::values_at(std::span<const int64_t> positions, double* out) const {
  const int64_t size = size_of(map_.dtype());
  for (const int64_t position : positions) prefetch(position, 1);
  std::vector<std::byte> dense(positions.size() * static_cast<size_t>(size));
  std::vector<std::byte> buffer;
  for (std::byte* next = dense.data(); const int64_t position : positions)
    next = std::copy_n(bits(position, 1, buffer), size, next);
  widen(map_.dtype(), dense.data(), std::ssize(positions), out);
}

void TensorReader::integers(int64_t first, int64_t count, int64_t* out) const {
  const DType dtype = map_.dtype();
  if (dtype == DType::s64) {
    copy_bits(first, count, reinterpret_cast<std::byte*>(out));
    return;
  }
  // The narrower ones are exact in a double.
  constexpr int64_t kStep = 1024;
  alignas(64) std::array<double, kStep> wide;
  for (int64_t done = 0; done < count; done += kStep) {
    const int64_t step = std::min(kStep, count - done);
    values(first + done, step, wide.data());
    std::transform(wide.begin(), wide.begin() + step, out + done,
                   [](double value) { return static_cast<int64_t>(value); });
  }
}

std::vector<double> TensorReader::all_values() const {
  std::vector<double> out(static_cast<size_t>(desc().count()));
  values(0, desc().count(), out.data());
  return out;
}

}  // namespace conform
