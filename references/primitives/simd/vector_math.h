// Loops over arrays of doubles, on the best SIMD target of the machine.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace conform {

// As assign(count, 0), which g++ does an element at a time.
template <class T>
void assign_zeros(std::vector<T>& values, int64_t count) {
  values.clear();
  values.resize(static_cast<size_t>(count));
}

double sum_of(std::span<const double> values);
double sum_of_sizes(std::span<const double> values);
double sum_of_squares(std::span<const double> values);

// These resize their results. This one may be the vector behind `values`.
void squares_of(std::span<const double> values, std::vector<double>& out);
// True if the sizes add up to under `most`.
bool sizes_and_squares_of(std::span<const double> values, double most, std::vector<double>& sizes,
                          std::vector<double>& squares);
// out[i] = min(|values[i]| + errors[i], most), which is `most` for NaN. `errors` may be null, or out's own.
void reaches_of(std::span<const double> values, const double* errors, double most, std::vector<double>& out);

// The largest of sign * values[i]. Precondition: none is NaN.
double largest_of(std::span<const double> values, double sign);

// squares[i] += values[i]^2, and fourths[i] += values[i]^4.
void add_even_powers(std::span<const double> values, double* squares, double* fourths);

// Replaces x with exp(x), or with 0 where x < -700. Precondition: each x is at most 0, or is -inf.
void exponentiate(std::span<double> values);

template <class Values>
bool all_whole_numbers(const Values& values) {
  return std::ranges::all_of(values, [](auto value) { return value == std::trunc(value); });
}

}  // namespace conform
