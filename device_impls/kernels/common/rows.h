// Runs along a tensor's last axis. A kernel that uses them is compiled twice, and gives the same bits both
// ways. With kVectors, all its rows pass has_vectors(), and a run is one instruction. Without, it calls the
// outlined functions here, which take any dtype and stride, and still move a vector where they can.
#pragma once

#include <cstdint>
#include <type_traits>

#include "device_impls/kernels/common/minifloats.h"
#include "device_impls/kernels/common/runs.h"

namespace conform::kernels {

// Whether each row is dense, and starts at a multiple of 16 bytes.
inline bool is_aligned(const Rows& rows) {
  for (int axis = 0; axis < rows.map.rank; ++axis) {
    if (rows.map.axes[axis].stride * rows.bits % 128 != 0) return false;
  }
  return rows.stride == 1 && reinterpret_cast<uintptr_t>(rows.data) % 16 == 0;
}

// Whether rows of this length are whole, aligned runs of 16-bit elements. Absent ones count as such.
template <class... Each>
bool has_vectors(int64_t length, const Each&... rows) {
  return length % kRunLength == 0 && ((rows.data == nullptr || (rows.bits == 16 && is_aligned(rows))) && ...);
}

struct Row {
  void* data;
  int64_t stride;
  DType dtype;
};

CONFORM_DEVICE Row row_at(const Rows& rows, int64_t offset) {
  return {static_cast<char*>(rows.data) + ((offset * rows.bits) >> 3), rows.stride, rows.dtype};
}

CONFORM_DEVICE Row row_of(const Rows& rows, int64_t index) {
  return row_at(rows, offset_of(rows.map, index));
}

// The run from `first` in a row that stops at `end`. Past that, its count is not positive.
CONFORM_DEVICE RunSpan run_from(int64_t first, int64_t end) {
  return {first, live_part(end - first, kRunLength)};
}

// For s32 and s64.
CONFORM_DEVICE int64_t load_index(const View& view, int64_t index) {
  const int64_t offset = offset_of(view.map, index);
  return view.dtype == DType::kS32 ? element<int32_t>(view.data, offset)
                                   : element<int64_t>(view.data, offset);
}

CONFORM_DEVICE bool is_half(DType dtype) { return dtype == DType::kF16 || dtype == DType::kBf16; }

// For s8 and every float.
CONFORM_OUTLINED float load_value(Row row, int64_t column) {
  const int64_t offset = column * row.stride;
  if (row.dtype == DType::kF32 || is_half(row.dtype)) return load_float(row.data, row.dtype, offset);
  if (row.dtype == DType::kS8) return element<int8_t>(row.data, offset);
  if (row.dtype == DType::kF8E8M0) return decode_e8m0(element<uint8_t>(row.data, offset));
  const uint32_t code = row.dtype == DType::kF4E2M1
                            ? (element<uint8_t>(row.data, offset >> 1) >> (4 * (offset & 1))) & 0xf
                            : element<uint8_t>(row.data, offset);
  return decode(minifloat_of(row.dtype), code);
}

// The run's address if it can move as a vector of T, or else null.
template <class T>
CONFORM_DEVICE T* vector_at(Row row, RunSpan span) {
  T* first = &element<T>(row.data, span.first);
  return row.stride == 1 && span.count == kRunLength && is_aligned_run(first) ? first : nullptr;
}

// The elements past a short run's end are zero.
CONFORM_OUTLINED Run<float> load_values(Row row, RunSpan span) {
  Run<float> run{};
  if (span.count <= 0) return run;
  if (row.dtype == DType::kF32) {
    if (auto* first = vector_at<float>(row, span)) return load_vector(first);
  } else if (is_half(row.dtype)) {
    if (auto* first = vector_at<uint16_t>(row, span)) return widen_run(row.dtype, load_vector(first));
  } else if (row.dtype >= DType::kF8E4M3 && row.dtype <= DType::kF8E5M2Fnuz) {
    if (auto* first = vector_at<uint8_t>(row, span)) {
      const Run<uint8_t> codes = load_vector(first);
      const Minifloat format = minifloat_of(row.dtype);
      CONFORM_UNROLL
      for (int i = 0; i < kRunLength; ++i) run.at[i] = decode(format, codes.at[i]);
      return run;
    }
  }
  CONFORM_UNROLL
  for (int i = 0; i < kRunLength; ++i) run.at[i] = i < span.count ? load_value(row, span.first + i) : 0;
  return run;
}

// For f16, bf16 and f32.
CONFORM_OUTLINED void store_values(Row row, RunSpan span, Run<float> run) {
  if (row.dtype == DType::kF32) {
    if (auto* first = vector_at<float>(row, span)) return store_vector(first, run);
  } else if (auto* first = vector_at<uint16_t>(row, span)) {
    return store_vector(first, narrow_run(row.dtype, run));
  }
  CONFORM_UNROLL
  for (int i = 0; i < kRunLength; ++i) {
    if (i < span.count) store_float(row.data, row.dtype, (span.first + i) * row.stride, run.at[i]);
  }
}

// Starts loading a run, which widen_run() then waits for. So a thread can have several on their way.
template <bool kVectors>
CONFORM_DEVICE auto fetch_run(Row row, RunSpan span) {
  if constexpr (kVectors) {
    RunWords<uint16_t> words{};
    if (span.count > 0) words = aligned_as<RunWords<uint16_t>>(&element<uint16_t>(row.data, span.first));
    return words;
  } else {
    return load_values(row, span);
  }
}

template <bool kVectors>
using Fetched = std::conditional_t<kVectors, RunWords<uint16_t>, Run<float>>;

CONFORM_DEVICE Run<float> widen_run(DType dtype, const RunWords<uint16_t>& words) {
  return widen_run(dtype, bits_as<Run<uint16_t>>(words));
}

// For a run that has an element.
template <bool kVectors>
CONFORM_DEVICE void put_run(Row row, RunSpan span, const Run<float>& run) {
  if constexpr (kVectors) {
    store_vector(&element<uint16_t>(row.data, span.first), narrow_run(row.dtype, run));
  } else {
    store_values(row, span, run);
  }
}

// Copies the bits of a span of any length, one element at a time.
CONFORM_OUTLINED void move_elements(int bytes, Row to, Row from, RunSpan span) {
  CONFORM_NO_UNROLL
  for (int64_t i = span.first; i < span.first + span.count; ++i) {
    move_element(bytes, to.data, i * to.stride, from.data, i * from.stride);
  }
}

}  // namespace conform::kernels
