// The values of a derived problem's inputs.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "harness/suite/inputs/fill.h"
#include "references/formula/operator.h"

namespace conform {

// For an input whose definition says nothing of its values.
struct NamedFill {
  std::string_view name;
  FillSpec of_floats;
  std::string_view about;  // What the input then holds, and why, if the fill is there to expose a fault.
  FillSpec of_integers = {"uniform", {0, 100}};  // The ends are cut to the dtype's range.
  Number outlier = 0;                            // If not 0, the first element of a float tensor.
};

// In the order to try them, for a formula whose domain is unknown. An integer may be an index, so none is
// negative.
inline const auto kPlainFills = std::to_array<NamedFill>({
    {"normal", "normal"},
    {"positive", {"uniform", {0.25, 2}}, "", {"uniform", {1, 3}}},
    {"fraction", {"uniform", {0.1, 0.9}}, "", {"uniform", {0, 1}}},
    {"above_one", {"uniform", {1.5, 3}}, "", {"constant", {1}}},
    {"narrow", {"normal", {0, 0.1}}, "", {"uniform", {0, 1}}},
    {"integers", {"exact", {3}}, "", {"constant", {0}}},
});

// For an operator that only moves its inputs' elements.
inline const NamedFill kBitsFill = {"bits", "bits", "", "bits"};

inline const auto kFloatFills = std::to_array<NamedFill>({
    {"normal", "normal", "values of both signs"},
    {"small", {"normal", {0, 1e-3}}, "values of about 1e-3, where a lost or misplaced epsilon shows"},
    {"tiny",
     {"normal", {0, 1e-6}},
     "values of about 1e-6, which are subnormal in f16 and show a tiny epsilon"},
    {"wide", {"normal", {0, 10}}, "values of about 10, which reach the tails of activation functions"},
    {"large", {"normal", {0, 300}}, "values of about 300, whose squares overflow f16 and exponentials f32"},
    {.name = "outlier",
     .of_floats = "normal",
     .about = "one value of 1,000 among ordinary ones, so that only one row can overflow",
     .outlier = 1000},
    {"shifted", {"normal", {10, 1}}, "values near 10, so that sums grow and a mean is far from 0"},
    {"far", {"normal", {1000, 1}}, "values near 1,000, where a variance computed as E[x^2] - E[x]^2 cancels"},
    {"negative", {"normal", {-200, 2}}, "values near -200, where a running maximum must not start from 0"},
    {"integers", {"exact", {3}}, "small whole numbers, so that sums are exact and a dropped term shows"},
    {"constant", {"constant", {0.7}}, "0.7 everywhere, which gives ties and a variance of 0"},
    {"zeros", {"constant", {0}}, "zeros, which expose a division by zero"},
});

inline const auto kIntegerFills = std::to_array<NamedFill>({
    {"signed",
     "normal",
     "integers of up to 100 either side of 0, as shifts and divisions round differently below 0",
     {"uniform", {-100, 100}}},
    {"thousands",
     "normal",
     "integers of up to 30,000, whose products need over 16 bits and are inexact in f32",
     {"uniform", {-30'000, 30'000}}},
    {"whole", "normal", "integers from the dtype's whole range, whose products overflow it", "uniform"},
    {"extreme", "normal", "0, 1 and the ends of the dtype's range, which expose overflow", "special"},
});

// For a formula that compares floats, where random ones come too close to be told apart.
inline const auto kSeparatedFills = std::to_array<NamedFill>({
    {"permutation", "permutation", "", {"uniform", {0, 1}}},
    {"index", "index", "", {"uniform", {0, 1}}},
});

// Whether the definition gives the input a `fill` or a `range`.
bool declares_values(const InputSpec& input);

// Gives the tensor that fill, for these axes and attributes. Throws InputError if it does not suit the
// tensor, and as evaluate_constant does. Precondition: declares_values(input).
void set_declared_fill(const Operator& op, const InputSpec& input, const Attributes& names,
                       TensorSpec& tensor);

void set_named_fill(const NamedFill& fill, TensorSpec& tensor);

// Whether all values that the tensor could hold are in the input's `range`. Throws as evaluate_constant does.
bool is_in_range(const Operator& op, const InputSpec& input, const Attributes& names,
                 const TensorSpec& tensor);

}  // namespace conform
