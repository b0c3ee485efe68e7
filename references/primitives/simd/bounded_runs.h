// The commonest rules of bounded.h, on runs of elements. Each returns false, with `out` clobbered, if an
// element is not finite or may overflow. The plain rule must then decide.
#pragma once

#include <cstdint>
#include <limits>

#include "references/tensor/dtype.h"

namespace conform {

// The members of consecutive Bounded elements. An error may be kKeepsBits.
template <class Number>
struct Planes {
  Number* value;
  Number* error;
  Number* typical;
};
using BoundedRun = Planes<const double>;

// Adds an error of up to share (|value| + of_error * error) + floor, unless the element is exact and `keeps`
// says that it stays so.
struct AddedError {
  enum class Keeps : uint8_t { zeros, whole_numbers, exact_elements, everything };

  double share = 0;
  double of_error = 0;
  double floor = 0;
  Keeps keeps = Keeps::whole_numbers;  // Those up to 1 / share.
  double largest = std::numeric_limits<double>::max();
};

bool round_run(const BoundedRun& x, int64_t count, const AddedError& added, const Planes<double>& out);
bool store_run(const BoundedRun& x, int64_t count, const FloatFormat& format, const Planes<double>& out);
// `sign` is -1 to subtract.
bool add_runs(const BoundedRun& a, const BoundedRun& b, double sign, int64_t count, const AddedError& added,
              const Planes<double>& out);
bool multiply_runs(const BoundedRun& a, const BoundedRun& b, int64_t count, const AddedError& added,
                   const Planes<double>& out);

}  // namespace conform
