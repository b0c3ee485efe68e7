#include "references/primitives/elements.h"

#include <algorithm>

namespace conform::primitive {
namespace {

constexpr size_t kReadAtOnce = 512;

void read_member(const TensorReader& reader, int64_t first, std::span<Bounded> out,
                 double Bounded::* member) {
  std::array<double, kReadAtOnce> buffer;
  for (size_t done = 0; done < out.size(); done += kReadAtOnce) {
    const size_t count = std::min(kReadAtOnce, out.size() - done);
    reader.values(first + static_cast<int64_t>(done), static_cast<int64_t>(count), buffer.data());
    for (size_t i = 0; i < count; ++i) out[done + i].*member = buffer[i];
  }
}

}  // namespace

Operand rearranged(const Operand& operand, const std::function<TensorView(const TensorView&)>& rearrange) {
  Operand result{.view = rearrange(operand.view), .dtype = operand.dtype};
  if (operand.error) result.error = rearrange(*operand.error);
  if (operand.typical) result.typical = rearrange(*operand.typical);
  return result;
}

TensorView error_or_zero(const Operand& operand) {
  return operand.error ? *operand.error : broadcast_to(tensor_of({}, {0}), operand.view.desc.shape);
}

TensorView converted(const TensorView& view, DType dtype) {
  if (view.desc.dtype == dtype) return view;
  const TensorReader reader(view);
  const NewTensor result(make_desc(dtype, view.desc.shape));
  const int64_t size = size_of(dtype);
  parallel_chunks(view.desc.count(), kElementsPerTask, [&](int64_t first, int64_t count) {
    std::byte* out = result.data + first * size;
    if (dtype == DType::f64) {
      reader.values(first, count, reinterpret_cast<double*>(out));
    } else if (is_float(dtype)) {
      std::vector<double> values;
      reader.block(first, 1, count, count, values);
      for (int64_t i = 0; i < count; ++i) store_scalar(dtype, values[static_cast<size_t>(i)], out + i * size);
    } else {
      std::vector<int64_t> values(static_cast<size_t>(count));
      reader.integers(first, count, values.data());
      for (int64_t i = 0; i < count; ++i)
        store_integer(dtype, values[static_cast<size_t>(i)], out + i * size);
    }
  });
  return result.view;
}

ElementReader::ElementReader(const Operand& operand) : values_(operand.view) {
  if (operand.error) errors_.emplace(*operand.error);
  if (operand.typical) typicals_.emplace(*operand.typical);
}

void ElementReader::read(int64_t first, std::span<Bounded> out) const {
  read_member(values_, first, out, &Bounded::value);
  if (errors_) read_member(*errors_, first, out, &Bounded::error);
  if (typicals_) read_member(*typicals_, first, out, &Bounded::typical);
  for (Bounded& element : out) {
    element.error = errors_ ? std::abs(element.error) : 0;  // Drops kKeepsBits.
    if (!typicals_) element.typical = element.error;
  }
}

ElementWriter::ElementWriter(const Shape& shape, DType storage, bool is_exact) {
  const auto make = [&]<class T>(T*& data) {
    const auto owner = std::make_shared_for_overwrite<T[]>(static_cast<size_t>(element_count(shape)));
    data = owner.get();
    return TensorView{make_desc(storage, shape), reinterpret_cast<const std::byte*>(data), {owner, data}};
  };
  operand_ = Operand{storage == DType::s64 ? make(whole_numbers_) : make(planes_[0])};
  if (is_exact) return;
  operand_.error = make(planes_[1]);
  operand_.typical = make(planes_[2]);
}

}  // namespace conform::primitive
