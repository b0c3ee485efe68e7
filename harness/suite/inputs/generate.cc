#include "harness/suite/inputs/generate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "harness/suite/inputs/indices.h"
#include "harness/suite/inputs/random.h"
#include "references/tensor/convert.h"
#include "references/tensor/element_map.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

constexpr int64_t kFillStep = 2048;
constexpr Scaling kUnscaled{0, 1, -INFINITY, INFINITY};

// Makes dense runs of one fill.
class FillSource {
 public:
  FillSource(const Fill& fill, DType dtype, const Shape& shape, uint64_t key)
      : fill_(fill),
        dtype_(dtype),
        size_(static_cast<size_t>(size_of(dtype))),
        shape_(shape),
        key_(key),
        random_(shape) {
    choices_.resize(fill.choices.size() * size_);
    for (size_t i = 0; i < fill.choices.size(); ++i)
      store_number(dtype, fill.choices[i], &choices_[i * size_]);
  }

  // Precondition: count <= kFillStep.
  void make(int64_t first, int64_t count, std::byte* out) {
    random_.draw(key_, first, count, bits_.data());
    // A 64-bit element takes its low half from a second stream.
    if (size_ == 8) random_.draw(mix_bits(~key_), first, count, low_bits_.data());
    const uint64_t span = fill_.is_for_indices() ? static_cast<uint64_t>(fill_.second - fill_.first) : 0;
    switch (fill_.kind) {
      case Fill::Kind::normal:
        make_normal(count, out);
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
        if (dtype_ == DType::f8e8m0) {
          // It has no zero and no 3, so the exponent counts instead, from -15 to 15.
          for (int64_t i = 0; i < count; ++i) out[i] = static_cast<std::byte>(112 + (first + i) % 31);
        } else {
          store_whole(count, out, 0, [&](int64_t i) { return (first + i) % row_of(dtype_).index_period; });
        }
        break;
      case Fill::Kind::bits:
        make_bits(count, out);
        break;
      case Fill::Kind::every:
        std::iota(bits_.begin(), bits_.end(), static_cast<uint32_t>(first));
        low_bits_.fill(0);
        // These NaNs may come through a correct kernel, and would read as unwritten.
        for (const uint32_t poison : row_of(dtype_).poison) {
          for (uint32_t& bits : bits_)
            bits ^= size_ == 2 && is_float(dtype_) && (bits & 0xffff) == (poison & 0xffff) ? 1 : 0;
        }
        make_bits(count, out);
        break;
      case Fill::Kind::range:
        store_whole(count, out, fill_.first, [&](int64_t i) { return scale_bits(wide_bits(i), span); });
        break;
      case Fill::Kind::permutation: {
        const uint64_t size =
            fill_.permutes_positions() ? static_cast<uint64_t>(element_count(shape_)) : span;
        store_whole(count, out, fill_.first, [&](int64_t i) {
          return permute_position(key_, size, static_cast<uint64_t>(first + i) % size);
        });
        break;
      }
      case Fill::Kind::offsets: {
        const auto length = static_cast<uint64_t>(shape_.empty() ? 1 : shape_.back());
        store_whole(count, out, fill_.first, [&](int64_t i) {
          const auto position = static_cast<uint64_t>(first + i);
          return segment_offset(mix_bits(key_ + position / length), span, length - 1, position % length);
        });
        break;
      }
    }
    for (int64_t i = 0; i < count && is_packed(dtype_); ++i) out[i] &= std::byte{0xf};
  }

 private:
  // Element i's draw from [0, range).
  [[nodiscard]] uint64_t below(size_t i, uint64_t range) const { return (bits_[i] * range) >> 32; }

  [[nodiscard]] uint64_t wide_bits(int64_t i) const {
    const auto at = static_cast<size_t>(i);
    return uint64_t{bits_[at]} << 32 | (size_ == 8 ? low_bits_[at] : 0);
  }

  // Element i is `least` plus step(i).
  template <class Step>
  void store_whole(int64_t count, std::byte* out, Number least, const Step& step) {
    const auto base = static_cast<uint64_t>(static_cast<int64_t>(least));
    const auto value = [&](int64_t i) { return static_cast<int64_t>(base + static_cast<uint64_t>(step(i))); };
    if (dtype_ == DType::f64) {
      for (int64_t i = 0; i < count; ++i) reinterpret_cast<double*>(out)[i] = static_cast<double>(value(i));
    } else if (size_ == 8) {
      for (int64_t i = 0; i < count; ++i) reinterpret_cast<int64_t*>(out)[i] = value(i);
    } else if (is_float(dtype_)) {
      for (int64_t i = 0; i < count; ++i) floats_[static_cast<size_t>(i)] = static_cast<float>(value(i));
      store_floats(count, out);
    } else {
      for (int64_t i = 0; i < count; ++i) bits_[static_cast<size_t>(i)] = static_cast<uint32_t>(value(i));
      store_low_bytes(count, out);
    }
  }

  // Scales the floats in f64, with random digits past their own: a kernel that keeps only f32's must show.
  void store_wide(int64_t count, std::byte* out, double centre, double spread, double lowest,
                  double highest) {
    for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
      const auto x = std::bit_cast<double>(std::bit_cast<uint64_t>(double{floats_[i]}) | low_bits_[i] >> 3);
      const double value = std::clamp(centre + spread * x, lowest, highest);
      store_scalar(dtype_, is_float(dtype_) ? value : std::nearbyint(value), out + i * size_);
    }
  }

  void make_bits(int64_t count, std::byte* out) {
    if (dtype_ == DType::boolean) std::ranges::for_each(bits_, [](uint32_t& bits) { bits &= 1U; });
    if (size_ < 8) return store_low_bytes(count, out);
    for (int64_t i = 0; i < count; ++i) reinterpret_cast<uint64_t*>(out)[i] = wide_bits(i);
  }

  void make_normal(int64_t count, std::byte* out) {
    const auto mean = static_cast<double>(fill_.first);
    const auto deviation = static_cast<double>(fill_.second);
    if (size_ == 8) {
      bits_to_normal(bits_.data(), count, kUnscaled, floats_.data());
      store_wide(count, out, mean, deviation, lowest_of(dtype_), highest_of(dtype_));
      return;
    }
    const auto largest = static_cast<float>(highest_of(dtype_));
    const float lowest = is_float(dtype_) ? static_cast<float>(lowest_of(dtype_)) : -largest;
    bits_to_normal(bits_.data(), count,
                   {static_cast<float>(mean), static_cast<float>(deviation), lowest, largest},
                   floats_.data());
    store_floats(count, out);
  }

  void make_uniform(int64_t count, std::byte* out) {
    const auto low = static_cast<double>(fill_.first);
    const auto high = static_cast<double>(fill_.second);
    if (dtype_ == DType::f64) {
      bits_to_uniform(bits_.data(), count, kUnscaled, floats_.data());
      store_wide(count, out, low / 2 + high / 2, high / 2 - low / 2, low, high);
    } else if (is_float(dtype_)) {
      const Scaling scaling{static_cast<float>((low + high) / 2), static_cast<float>((high - low) / 2),
                            static_cast<float>(low), static_cast<float>(high)};
      bits_to_uniform(bits_.data(), count, scaling, floats_.data());
      store_floats(count, out);
    } else if (size_ == 1) {
      bits_to_bytes(bits_.data(), count, static_cast<uint32_t>(static_cast<int64_t>(low)),
                    static_cast<uint32_t>(high - low) + 1, reinterpret_cast<uint8_t*>(out));
    } else {
      const uint64_t range = static_cast<uint64_t>(fill_.second - fill_.first) + 1;
      store_whole(count, out, fill_.first, [&](int64_t i) { return scale_bits(wide_bits(i), range); });
    }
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
  RandomBits random_;
  std::vector<std::byte> choices_;
  alignas(64) std::array<uint32_t, kFillStep> bits_;
  alignas(64) std::array<uint32_t, kFillStep> low_bits_;
  alignas(64) std::array<float, kFillStep> floats_;
};

using Dense = std::array<std::byte, kFillStep * sizeof(double)>;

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

}  // namespace

TensorDesc without_repeats(TensorDesc desc) {
  for (size_t axis = 0; axis < desc.strides.size(); ++axis) {
    if (desc.strides[axis] == 0) desc.shape[axis] = std::min<int64_t>(desc.shape[axis], 1);
  }
  return desc;
}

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
        for (int64_t first = begin; first < begin + length; first += kFillStep) {
          const int64_t count = std::min(kFillStep, begin + length - first);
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
                        spec.fill.kind == Fill::Kind::every ||
                        (spec.fill.kind == Fill::Kind::choice && spec.fill.choices.size() == 1);
  return !is_fixed && spec.desc.count() > 0;
}

}  // namespace conform
