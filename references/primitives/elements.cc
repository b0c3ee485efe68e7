#include "references/primitives/elements.h"

#include <algorithm>

#include "references/primitives/fused_steps.h"
#include "references/primitives/simd/vector_math.h"

namespace conform::primitive {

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
  const NewTensor result = NewTensor::uncleared(make_desc(dtype, view.desc.shape));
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

bool ElementReader::is_constant(Range range) const {
  const auto holds = [&](const TensorReader& plane) { return plane.is_constant(range.begin, range.size()); };
  return holds(values_) && (!errors_ || holds(*errors_)) && (!typicals_ || holds(*typicals_));
}

Line ElementReader::line(int64_t first, int64_t count, std::vector<double>& buffer) const {
  const auto some = [&](const TensorReader& plane, int64_t taken) {
    if (!plane.has_doubles_in_place() && std::ssize(buffer) < taken)
      buffer.resize(static_cast<size_t>(taken));
    return std::span(plane.values_in_place(first, taken, buffer.data()), static_cast<size_t>(taken));
  };
  const auto total = [&](const TensorReader& plane) {
    return plane.is_constant(first, count) ? static_cast<double>(count) * sum_of_sizes(some(plane, 1))
                                           : sum_of_sizes(some(plane, count));
  };
  const double errors = errors_ ? total(*errors_) : 0;
  const double typical_errors = typicals_ ? total(*typicals_) : errors;
  return {some(values_, count), errors, typical_errors};
}

BoundedRun ElementReader::run(int64_t first, int64_t count, Buffer& buffer) const {
  const double* values = values_.values_in_place(first, count, buffer[0].data());
  const double* errors =
      errors_ ? errors_->values_in_place(first, count, buffer[1].data()) : kNoErrors.data();
  return {values, errors, typicals_ ? typicals_->values_in_place(first, count, buffer[2].data()) : errors};
}

void ElementReader::read(int64_t first, std::span<Bounded> out) const {
  Buffer buffer;
  for (int64_t done = 0; done < std::ssize(out); done += kLongestRun) {
    const int64_t count = std::min(kLongestRun, std::ssize(out) - done);
    const BoundedRun some = run(first + done, count, buffer);
    for (int64_t i = 0; i < count; ++i) out[static_cast<size_t>(done + i)] = element_of(some, i);
  }
}

Tensor elementwise_in_runs(Step step, RunRule rule, QuickRule quick) {
  step.on_runs = [rule = std::move(rule), quick = std::move(quick)](const BoundedRun* runs, int64_t count,
                                                                    const Planes<double>& out) {
    if (!quick || !quick(runs, count, out)) rule(runs, count, out);
  };
  step.compute = [rule = step.on_runs, is_exact = step.is_exact](Operands parts, const Box& box) {
    FusedSteps alone(shape_of(box));
    std::vector<size_t> operands;
    for (const Operand& part : parts) operands.push_back(alone.add_operand(part));
    alone.add_step(rule, is_exact, std::move(operands));
    return alone.compute();
  };
  return tensor_from(std::move(step));
}

ElementWriter::ElementWriter(const Shape& shape, DType storage, bool is_exact) {
  const auto make = [&]<class T>(T*& data) {
    NewTensor plane = NewTensor::uncleared(make_desc(storage, shape));
    data = reinterpret_cast<T*>(plane.data);
    return std::move(plane.view);
  };
  operand_ = Operand{storage == DType::s64 ? make(whole_numbers_) : make(planes_[0])};
  if (is_exact) return;
  operand_.error = make(planes_[1]);
  operand_.typical = make(planes_[2]);
}

}  // namespace conform::primitive
