#include "harness/inputs/generate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "harness/inputs/random.h"
#include "references/core/element_map.h"
#include "references/core/parallel.h"
#include "references/simd/convert.h"

namespace conform {
namespace {

constexpr int64_t kStep = 2048;

// A prime, so that no power-of-two mistake in an index lands on an equal value.
int64_t index_period(DType dtype) {
  switch (dtype) {
    case DType::f16:
      return 2039;
    case DType::f32:
      return 16777213;
    case DType::s32:
      return 2147483647;
    case DType::s8:
      return 127;
    case DType::boolean:
      return 2;
    default:
      return 251;
  }
}

// Makes dense runs of one fill.
class FillSource {
 public:
  FillSource(const Fill& fill, DType dtype, const Shape& shape, uint64_t key)
      : fill_(fill), dtype_(dtype), size_(static_cast<size_t>(size_of(dtype))), shape_(shape), key_(key) {
    choices_.resize(fill.choices.size() * size_);
    for (size_t i = 0; i < fill.choices.size(); ++i)
      store_scalar(dtype, fill.choices[i], &choices_[i * size_]);
  }

  // Precondition: count <= kStep.
  void make(int64_t first, int64_t count, std::byte* out) {
    random_bits(key_, shape_, first, count, bits_.data());
    const auto largest = static_cast<float>(highest_of(dtype_));
    switch (fill_.kind) {
      case Fill::Kind::normal:
        bits_to_normal(bits_.data(), count,
                       {static_cast<float>(fill_.first), static_cast<float>(fill_.second), -largest, largest},
                       floats_.data());
        store_floats(count, out);
        break;
      case Fill::Kind::uniform:
        make_uniform(count, out);
        break;
      case Fill::Kind::choice:
        for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
          std::memcpy(out + i * size_, &choices_[below(i, fill_.choices.size()) * size_], size_);
        }
        break;
      case Fill::Kind::index:
        for (int64_t i = 0; i < count; ++i)
          bits_[static_cast<size_t>(i)] = static_cast<uint32_t>((first + i) % index_period(dtype_));
        store_whole_numbers(count, out);
        break;
      case Fill::Kind::bits:
        if (dtype_ == DType::boolean) std::ranges::for_each(bits_, [](uint32_t& bits) { bits &= 1U; });
        store_low_bytes(count, out);
        break;
    }
  }

 private:
  // Element i's draw from [0, range).
  [[nodiscard]] uint64_t below(size_t i, uint64_t range) const { return (bits_[i] * range) >> 32; }

  void make_uniform(int64_t count, std::byte* out) {
    if (is_float(dtype_)) {
      const Scaling scaling{static_cast<float>((fill_.first + fill_.second) / 2),
                            static_cast<float>((fill_.second - fill_.first) / 2),
                            static_cast<float>(fill_.first), static_cast<float>(fill_.second)};
      bits_to_uniform(bits_.data(), count, scaling, floats_.data());
      store_floats(count, out);
      return;
    }
    const auto range = static_cast<uint64_t>(fill_.second - fill_.first) + 1;
    const auto lowest = static_cast<uint32_t>(static_cast<int64_t>(fill_.first));
    if (size_ == 1) {
      bits_to_bytes(bits_.data(), count, lowest, static_cast<uint32_t>(range),
                    reinterpret_cast<uint8_t*>(out));
      return;
    }
    for (size_t i = 0; i < static_cast<size_t>(count); ++i)
      bits_[i] = lowest + static_cast<uint32_t>(below(i, range));
    store_low_bytes(count, out);
  }

  void store_floats(int64_t count, std::byte* out) {
    if (is_float(dtype_)) {
      narrow(dtype_, floats_.data(), count, out);
      return;
    }
    for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
      store_scalar(dtype_,
                   std::clamp<double>(std::nearbyint(floats_[i]), lowest_of(dtype_), highest_of(dtype_)),
                   out + i * size_);
    }
  }

  void store_whole_numbers(int64_t count, std::byte* out) {
    if (!is_float(dtype_)) {
      store_low_bytes(count, out);
      return;
    }
    std::copy_n(bits_.begin(), count, floats_.begin());
    store_floats(count, out);
  }

  void store_low_bytes(int64_t count, std::byte* out) {
    if (size_ == 1) std::copy_n(bits_.begin(), count, reinterpret_cast<uint8_t*>(out));
    if (size_ == 2) std::copy_n(bits_.begin(), count, reinterpret_cast<uint16_t*>(out));
    if (size_ == 4) std::copy_n(bits_.begin(), count, reinterpret_cast<uint32_t*>(out));
  }

  const Fill& fill_;
  DType dtype_;
  size_t size_;
  const Shape& shape_;
  uint64_t key_;
  std::vector<std::byte> choices_;
  alignas(64) std::array<uint32_t, kStep> bits_;
  alignas(64) std::array<float, kStep> floats_;
};

using Dense = std::array<std::byte, kStep * sizeof(float)>;

void apply_overwrite(const Overwrite& overwrite, const TensorDesc& desc, uint64_t key, int64_t first,
                     int64_t count, std::byte* dense) {
  const int64_t size = size_of(desc.dtype);
  alignas(64) Dense other;
  FillSource(overwrite.fill, desc.dtype, desc.shape, key).make(first, count, other.data());
  Shape at = coordinates_of(first, desc.shape);
  for (int64_t i = 0; i < count; ++i) {
    bool inside = true;
    for (size_t axis = 0; axis < at.size(); ++axis) {
      inside = inside && at[axis] >= overwrite.begin[axis] && at[axis] < overwrite.end[axis];
    }
    if (inside) std::memcpy(dense + i * size, other.data() + i * size, static_cast<size_t>(size));
    for (size_t axis = at.size(); axis-- > 0 && ++at[axis] == desc.shape[axis];) at[axis] = 0;
  }
}

// An axis of stride 0 holds one element, that of its first index.
TensorDesc without_repeats(TensorDesc desc) {
  for (size_t axis = 0; axis < desc.strides.size(); ++axis) {
    if (desc.strides[axis] == 0) desc.shape[axis] = std::min<int64_t>(desc.shape[axis], 1);
  }
  return desc;
}

}  // namespace

uint64_t stream_key(uint64_t seed, std::string_view stream) { return derive_key(seed, stream); }

void generate_elements(const TensorSpec& spec, uint64_t stream_key, std::byte* data) {
  if (spec.literal) {
    ElementMap(spec.desc).scatter(spec.literal->data(), 0, spec.desc.count(), data);
    return;
  }
  const TensorDesc desc = without_repeats(spec.desc);
  const ElementMap map(desc);
  const uint64_t key = derive_key(stream_key, spec.name);
  // Overlapping elements are written by one thread, so that the same one always wins.
  parallel_chunks(
      desc.count(), may_overlap(desc) ? desc.count() : kElementsPerTask, [&](int64_t begin, int64_t length) {
        FillSource source(spec.fill, desc.dtype, desc.shape, key);
        alignas(64) Dense buffer;
        for (int64_t first = begin; first < begin + length; first += kStep) {
          const int64_t count = std::min(kStep, begin + length - first);
          std::byte* dense = map.is_contiguous() ? data + first * size_of(desc.dtype) : buffer.data();
          source.make(first, count, dense);
          for (size_t i = 0; i < spec.overwrites.size(); ++i) {
            apply_overwrite(spec.overwrites[i], desc, mix_bits(key + i), first, count, dense);
          }
          if (!map.is_contiguous()) map.scatter(dense, first, count, data);
        }
      });
}

bool depends_on_key(const TensorSpec& spec) {
  const bool is_fixed = spec.literal || spec.fill.kind == Fill::Kind::index ||
                        (spec.fill.kind == Fill::Kind::choice && spec.fill.choices.size() == 1);
  return !is_fixed && spec.desc.count() > 0;
}

Draw draw_of(const TensorSpec& spec) {
  const Fill& fill = spec.fill;
  const bool is_normal = fill.kind == Fill::Kind::normal;
  if (spec.literal || !spec.overwrites.empty() || may_overlap(spec.desc) || !is_float(spec.desc.dtype) ||
      (!is_normal && fill.kind != Fill::Kind::uniform)) {
    return Draw::arbitrary;
  }
  const double mean = is_normal ? fill.first : (fill.first + fill.second) / 2;
  const double deviation = is_normal ? fill.second : (fill.second - fill.first) / std::sqrt(12.0);
  // A narrow distribution is nearly a constant, whose rounding errors add up.
  if (deviation <= std::abs(mean) / 16) return Draw::arbitrary;
  return mean == 0 ? Draw::zero_mean : Draw::random;
}

}  // namespace conform
