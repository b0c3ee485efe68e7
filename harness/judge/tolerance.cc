#include "harness/judge/tolerance.h"

#include <fmt/format.h>

namespace conform {
std::string to_string(const FixedTolerance& tolerance) {
  return fmt::format("atol: {}, rtol: {}", tolerance.atol, tolerance.rtol);
}

Precision Tolerance::precision(DType dtype) const {
  const FloatFormat& format = is_float(dtype) ? format_of(dtype) : kF32;
  return {format, *accumulator, intermediate != nullptr ? *intermediate : default_intermediate(dtype)};
}

std::string to_string(const Tolerance& tolerance, DType dtype) {
  if (tolerance.fixed) return to_string(*tolerance.fixed);
  if (!is_float(dtype)) return fmt::format("ulps: {}", tolerance.ulps);
  return fmt::format(
      "ulps: {}, accumulator: {}, intermediate: {}", tolerance.ulps, tolerance.accumulator->name,
      (tolerance.intermediate != nullptr ? *tolerance.intermediate : default_intermediate(dtype)).name);
}

ToleranceTable ToleranceTable::with(std::optional<RoundingRule> own) const {
  ToleranceTable table = *this;
  table.rounding = own.value_or(rounding);
  return table;
}

Tolerance ToleranceTable::at(std::string_view op, DType dtype) const {
  auto found = entries.find({std::string(op), dtype});
  if (found == entries.end()) found = entries.find({"", dtype});
  const int digits = is_float(dtype) ? format_of(dtype).digits : kF32.digits;
  Tolerance tolerance = found != entries.end()
                            ? found->second
                            : Tolerance{.accumulator = digits > kF32.digits ? &format_of(dtype) : &kF32};
  if (rounding == RoundingRule::as_written && digits < kF32.digits && !tolerance.fixed &&
      tolerance.intermediate == nullptr)
    tolerance.intermediate = &kF32;
  return tolerance;
}

std::string ToleranceTable::to_yaml() const {
  const auto line = [](DType dtype, const Tolerance& tolerance) {
    return fmt::format("{}: {{{}}}\n", name_of(dtype), to_string(tolerance, dtype));
  };
  std::string text = "version: 1\n";
  for (const DType dtype : kCaseDTypes) {
    // Stored results hold this text, so a later dtype is in it only if a file sets it.
    const bool is_shown = row_of(dtype).in_first_release || (is_from_file && entries.contains({"", dtype}));
    if (is_shown && dtype != DType::boolean) text += line(dtype, at("", dtype));
  }
  std::string last_op;
  for (const auto& [key, tolerance] : entries) {
    if (key.first.empty()) continue;
    if (last_op.empty()) text += "operators:\n";
    if (std::exchange(last_op, key.first) != key.first) text += fmt::format("  {}:\n", key.first);
    text += "    " + line(key.second, tolerance);
  }
  return text;
}

}  // namespace conform
