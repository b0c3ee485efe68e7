// reshape, permute, expand and repeat_interleave. Each is one copy from a view.
#include "device_impls/kernels/engine/operator.h"

#include <algorithm>
#include <string>
#include <vector>

#include "device_impls/kernels/common/moves.h"

namespace conform::kernels {
namespace {

bool has_negative(const Shape& shape) {
  return std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; });
}

OutputTypes infer_reshape(const Problem& problem) {
  const Tensor& x = problem.input("x");
  const int64_t elements = element_count(x.shape);
  Shape shape = problem.integers("shape");
  const auto inferred = std::ranges::find(shape, -1);
  if (inferred != shape.end()) *inferred = 1;
  if (has_negative(shape)) invalid("shape may have one -1, and no other negative size");
  if (inferred != shape.end()) {
    const int64_t known = element_count(shape);
    if (known == 0) invalid("-1 is ambiguous when another size is 0");
    *inferred = elements / known;
  }
  if (element_count(shape) != elements) {
    invalid(to_string(x.shape) + " cannot be reshaped to " + to_string(problem.integers("shape")));
  }
  return {{x.dtype, shape}};
}

void run_reshape(const Problem& problem, const Outputs& outputs, Stream& stream) {
  copy(stream, outputs[0], problem.input("x"));
}

std::vector<size_t> permutation(const Problem& problem) {
  const size_t rank = problem.input("x").rank();
  std::vector<size_t> order;
  for (const int64_t dim : problem.integers("dims")) {
    const size_t axis = resolve_axis(dim, rank);
    if (std::ranges::count(order, axis) > 0) invalid("dims repeats axis " + std::to_string(axis));
    order.push_back(axis);
  }
  if (order.size() != rank) invalid("dims must name each of the " + std::to_string(rank) + " axes");
  return order;
}

OutputTypes infer_permute(const Problem& problem) {
  const Tensor& x = problem.input("x");
  Shape shape;
  for (const size_t axis : permutation(problem)) shape.push_back(x.shape[axis]);
  return {{x.dtype, shape}};
}

void run_permute(const Problem& problem, const Outputs& outputs, Stream& stream) {
  copy(stream, outputs[0], permuted(problem.input("x"), permutation(problem)));
}

OutputTypes infer_expand(const Problem& problem) {
  const Tensor& x = problem.input("x");
  Shape shape = problem.integers("shape");
  for (size_t back = 1; back <= std::min(x.rank(), shape.size()); ++back) {
    int64_t& extent = shape[shape.size() - back];
    if (extent == -1) extent = x.shape[x.rank() - back];
  }
  if (has_negative(shape) || !broadcasts_to(x.shape, shape)) {
    invalid(to_string(x.shape) + " cannot be expanded to " + to_string(problem.integers("shape")));
  }
  return {{x.dtype, shape}};
}

void run_expand(const Problem& problem, const Outputs& outputs, Stream& stream) {
  copy(stream, outputs[0], broadcast(problem.input("x"), outputs[0].shape));
}

// Without a dim, the tensor is flattened first, as in PyTorch.
OutputTypes infer_repeat_interleave(const Problem& problem) {
  const Tensor& x = problem.input("x");
  const int64_t repeats = problem.integer("repeats");
  if (repeats < 0) invalid("repeats is negative");
  if (!problem.has("dim")) return {{x.dtype, {checked_product(element_count(x.shape), repeats)}}};
  Shape shape = x.shape;
  int64_t& extent = shape[resolve_axis(problem.integer("dim"), x.rank())];
  extent = checked_product(extent, repeats);
  return {{x.dtype, shape}};
}

void run_repeat_interleave(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& x = problem.input("x");
  const size_t after = problem.has("dim") ? resolve_axis(problem.integer("dim"), x.rank()) + 1 : x.rank();
  copy(stream, outputs[0], with_repeated_axis(x, after, problem.integer("repeats")));
}

}  // namespace

Family shapes_family() {
  return {{"reshape", infer_reshape, run_reshape},
          {"permute", infer_permute, run_permute},
          {"expand", infer_expand, run_expand},
          {"repeat_interleave", infer_repeat_interleave, run_repeat_interleave}};
}

}  // namespace conform::kernels
