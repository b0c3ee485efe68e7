// Where an output's errors lie, and how large they are, in a few kilobytes.
#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <vector>

namespace conform {

struct ErrorMap {
  // What errors are measured in. `budget` is the error bound. An output with none has its dtype's own steps.
  enum class Unit { budget, ulp, integer };

  // How wrong an element is, in rising order. A level L from 1 to kLargest is an error of 2^(L-1) to 2^L
  // units, and kLargest has no upper end.
  using Level = uint8_t;
  static constexpr Level kPasses = 0;
  static constexpr Level kLargest = 26;
  static constexpr Level kNoBudget = 27;   // It had to be exact, though others of the output need not be.
  static constexpr Level kNotFinite = 28;  // The expected or the actual value is NaN or infinite.
  static constexpr Level kUnwritten = 29;

  // The output seen along all its other axes. Each cell has the highest level of the elements behind it.
  struct Plane {
    std::vector<size_t> axes;   // Two, unless the output has fewer that are longer than 1.
    std::vector<Level> levels;  // Row-major.

    bool operator==(const Plane&) const = default;
  };

  Unit unit = Unit::budget;
  std::vector<int64_t> steps;                       // By axis, the indices in one cell: a power of two.
  std::vector<int64_t> cells;                       // By axis.
  std::vector<Plane> planes;                        // One for each pair of axes with more than one cell.
  std::array<int64_t, kUnwritten + 1> histogram{};  // Elements by level.

  bool operator==(const ErrorMap&) const = default;
};

// A map of an output that is not empty, with no error in any cell and nothing in its histogram.
ErrorMap blank_error_map(const std::vector<int64_t>& shape);

nlohmann::ordered_json encode_error_map(const ErrorMap& map);
// Throws std::exception for anything that the encoder could not have written.
ErrorMap decode_error_map(const nlohmann::ordered_json& json);

}  // namespace conform
