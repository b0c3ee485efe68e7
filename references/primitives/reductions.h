// Steps that work along axes. A reduction keeps its axes, with extent 1.
#pragma once

#include <span>
#include <vector>

#include "references/primitives/bounded.h"
#include "references/primitives/step.h"

namespace conform::primitive {

// In rising order, each once.
using Axes = std::vector<size_t>;

Axes all_axes(const Tensor& x);
int64_t count_along(const Tensor& x, const Axes& axes);

Tensor sum(const Tensor& x, const Axes& axes);
// The sum over a divisor, as one step.
Tensor mean(const Tensor& x, const Axes& axes, double divisor);
Tensor product(const Tensor& x, const Axes& axes);
// These two throw InvalidProblem if the axes are empty. Any of several equal elements may be the index.
Tensor extreme(const Tensor& x, const Axes& axes, bool is_largest);
Tensor index_of_extreme(const Tensor& x, size_t axis, bool is_largest);

Tensor cumulative_sum(const Tensor& x, size_t axis);
Tensor cumulative_product(const Tensor& x, size_t axis);
Tensor sorted(const Tensor& x, size_t axis);
Tensor sorting_indices(const Tensor& x, size_t axis);
// The indices of the k largest, with the largest first if `in_order`, and else in any order. Of the answers
// that the bounds allow, it is one that keeps as much as it can of `like`. Without that, ties are left in
// doubt.
Tensor top_indices(const Tensor& x, size_t axis, int64_t k, bool in_order, const Tensor& like = nullptr);
// NaN where every x is -inf.
Tensor softmax(const Tensor& x, size_t axis);

// For other steps that sum.

// Whole numbers add exactly, whatever floats they depend on.
Precision summing_precision(const Step& step);
Bounded sum_of_terms(std::span<const Bounded> terms, const Precision& precision);
int64_t sum_of_terms(std::span<const int64_t> terms);

}  // namespace conform::primitive
