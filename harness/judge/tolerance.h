// The table of what a correct kernel is allowed, per dtype and optionally per operator.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "references/primitives/precision.h"

namespace conform {

// |got - expected| <= atol + rtol |expected|, with the expected value rounded to the dtype.
struct FixedTolerance {
  double atol = 0;
  double rtol = 0;

  bool operator==(const FixedTolerance&) const = default;
};

std::string to_string(const FixedTolerance& tolerance);

struct Tolerance {
  double ulps = 0;  // On the output, beyond correct rounding.
  const FloatFormat* accumulator = &kF32;
  const FloatFormat* intermediate = nullptr;  // Null for default_intermediate.
  std::optional<FixedTolerance> fixed;        // In place of the error bound.

  bool operator==(const Tolerance&) const = default;
  [[nodiscard]] Precision precision(DType dtype) const;
};

// As the keys of a tolerance file: "ulps: 0, accumulator: f32, intermediate: f16".
std::string to_string(const Tolerance& tolerance, DType dtype);

// Where a correct kernel may round to 16 bits: at any step, or only at a formula's casts and a graph's
// tensors.
enum class RoundingRule : uint8_t { anywhere, as_written };
inline std::vector<std::string_view> rounding_names() { return {"anywhere", "as_written"}; }

// As constructed, it gives every operator its default error bound.
struct ToleranceTable {
  // With a case's own rule in place of the run's, if it has one.
  [[nodiscard]] ToleranceTable with(std::optional<RoundingRule> own) const;

  [[nodiscard]] Tolerance at(std::string_view op, DType dtype) const;
  // A tolerance file that gives this table.
  [[nodiscard]] std::string to_yaml() const;

  // An empty operator name stands for all the others.
  std::map<std::pair<std::string, DType>, Tolerance> entries;
  RoundingRule rounding = RoundingRule::anywhere;
  bool is_from_file = false;
  bool keeps_nan_payloads = false;  // Otherwise any NaN will do for a NaN that is only moved.
};

}  // namespace conform
