// Steps that only move elements. They keep bits, and carry errors along unchanged. Each throws InvalidProblem
// if its arguments do not fit.
#pragma once

#include <span>
#include <vector>

#include "references/primitives/step.h"

namespace conform::primitive {

// One extent may be -1.
Tensor reshape(const Tensor& x, const Shape& shape);
Tensor transpose(const Tensor& x, const Shape& axes);
Tensor move_axis(const Tensor& x, int64_t source, int64_t destination);
Tensor broadcast(const Tensor& x, const Shape& shape);
// Elements first, first + stride, ... of an axis. Precondition: they exist, and stride > 0.
Tensor slice(const Tensor& x, size_t axis, int64_t first, int64_t count, int64_t stride = 1);
Tensor concatenate(const std::vector<Tensor>& pieces, int64_t axis);
// Both branches pass where the bounds leave the condition open.
Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b);

// The axis counts the windows that fit in it, and a new last axis runs along each.
Tensor windows(const Tensor& x, size_t axis, int64_t size, int64_t stride, int64_t dilation);

// Between a tensor and the flat buffer that holds it in a layout, whose padding is zeros.
Tensor pack(const Tensor& x, Layout layout);
Tensor unpack(const Tensor& buffer, Layout layout, const Shape& shape);

// For other steps that move elements.

// The first `sources` operands give the elements, and any others say which.
Step moving_step(std::vector<Tensor> operands, size_t sources, Shape shape);
// Gives a function that does one move to the sources' values, and then to their errors.
using MovePlanes = std::function<TensorView(std::span<const TensorView> sources)>;
std::function<Operand(Operands parts, const MovePlanes& move)> plane_mover(const Step& step, size_t sources);

}  // namespace conform::primitive
