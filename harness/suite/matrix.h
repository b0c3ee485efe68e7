// The combinations of a case's matrix, and how each is written in an id.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/formats/yaml_field.h"
#include "harness/suite/crossing.h"

namespace conform {

class Matrix {
 public:
  // Reads the case's `dtype`, `matrix` and `cross`. The case must outlive the matrix.
  explicit Matrix(const Field& entry);

  // The number of points. With every combination, the last axis changes fastest.
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] Bindings bindings_at(size_t point) const;
  // "@dtype=f16,h=6", or nothing without axes. `bindings` are the point's, after the case was read.
  [[nodiscard]] std::string id_suffix(size_t point, Bindings& bindings) const;

 private:
  struct Axis {
    std::string name;
    const YamlNode* values;
  };

  void add_axis(const std::string& name, const Field& values);
  // One for each axis.
  [[nodiscard]] std::vector<const YamlNode*> values_at(size_t point) const;

  std::vector<Axis> axes_;
  size_t size_ = 1;
  Points chosen_;  // Empty if every combination is a point.
};

// Binds an axis's value by the axis's name, or a map's values by their keys. Both throw InputError if a name
// is taken.
void bind_axis(const std::string& name, const YamlNode& value, Bindings& bindings);
void bind_once(const std::string& name, const YamlNode& value, Bindings& bindings);

// "h=6,g=2". `bindings` are as for Matrix::id_suffix.
std::string id_part(const std::string& name, const YamlNode& value, Bindings& bindings);

}  // namespace conform
