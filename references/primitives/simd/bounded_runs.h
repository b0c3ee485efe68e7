// The commonest rules of bounded.h, on runs of elements. Each returns false, with `out` clobbered, if an
// element is not finite or may overflow. The plain rule must then decide.
#pragma once

#include <cstdint>
#include <limits>

#include "references/tensor/dtype.h"

namespace conform {

inline constexpr double kLargestDouble = std::numeric_limits<double>::max();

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
  double largest = kLargestDouble;
};

bool round_run(const BoundedRun& x, int64_t count, const AddedError& added, const Planes<double>& out);
bool store_run(const BoundedRun& x, int64_t count, const FloatFormat& format, const Planes<double>& out);
// `sign` is -1 to subtract.
bool add_runs(const BoundedRun& a, const BoundedRun& b, double sign, int64_t count, const AddedError& added,
              const Planes<double>& out);
bool multiply_runs(const BoundedRun& a, const BoundedRun& b, int64_t count, const AddedError& added,
                   const Planes<double>& out);
// The same, where the second operand is exact.
bool scale_run(const BoundedRun& a, const double* factors, int64_t count, const AddedError& added,
               const Planes<double>& out);
// Adds an error of up to share |a / b| + tau |a|.
bool divide_runs(const BoundedRun& a, const BoundedRun& b, int64_t count, double share, double tau,
                 const Planes<double>& out);

// What starting an accumulator from a value may lose of it, as shares.
struct StartedSum {
  double worst;
  double independent;
};

// What a kernel may lose of a + b by adding in another order.
struct OtherOrders {
  double unit;  // Of the terms' sizes.
  bool has_more_terms;
  StartedSum first;  // If a is a sum that starts from b.
  StartedSum second;
};

// Adds that to `sum`.
bool add_other_orders(const BoundedRun& a, const BoundedRun& b, const double* sizes, int64_t count,
                      const OtherOrders& rule, const Planes<double>& sum);

// Adds share |value| to each error, and `floor` to those above zero. Not to kKeepsBits, nor where the value
// is not finite.
void widen_errors(const BoundedRun& x, int64_t count, double share, double floor, const Planes<double>& out);

// |a| + |b|
void add_sizes(const double* a, const double* b, int64_t count, double* out);

}  // namespace conform
