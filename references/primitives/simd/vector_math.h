// Loops over arrays of doubles, on the best SIMD target of the machine.
#pragma once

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

// These resize `out`, which may be the vector behind `values`.
void absolutes_of(std::span<const double> values, std::vector<double>& out);
void squares_of(std::span<const double> values, std::vector<double>& out);

// lanes[i % lanes.size()] += values[i]
void add_in_lanes(std::span<const double> values, std::span<double> lanes);

// squares[i] += values[i]^2, and fourths[i] += values[i]^4.
void add_even_powers(std::span<const double> values, double* squares, double* fourths);

// Replaces x with exp(x), or with 0 where x < -700. Precondition: each x is at most 0, or is -inf.
void exponentiate(std::span<double> values);

bool all_whole_numbers(std::span<const double> values);

}  // namespace conform
