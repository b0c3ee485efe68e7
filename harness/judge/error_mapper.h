// Builds an output's error map from its blocks.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "reports/error_map.h"

namespace conform {

// The level of a wrong element that is off by this many units. Infinity means that its bound was 0.
ErrorMap::Level level_of_error(double units);

// Takes no memory until it is given a block, and then a few kilobytes. The blocks may come from several
// threads, and the map depends neither on their order nor on where they begin and end.
class ErrorMapper {
 public:
  explicit ErrorMapper(std::vector<int64_t> shape) : shape_(std::move(shape)) {}

  // The levels of the elements from row-major position `first` on. An element never given passes.
  void add(int64_t first, std::span<const ErrorMap::Level> levels);

  // Needs at least one element to have been added, and no add to be running.
  [[nodiscard]] ErrorMap map(ErrorMap::Unit unit) const;

 private:
  void raise_cells(const std::vector<int64_t>& index, ErrorMap::Level level);
  void count(std::span<const ErrorMap::Level> levels);

  std::vector<int64_t> shape_;
  std::once_flag started_;
  ErrorMap map_;
};

}  // namespace conform
