#include "harness/suite/matrix.h"

#include <numeric>

#include <fmt/format.h>

#include "harness/formats/yaml_scalars.h"
#include "harness/suite/limits.h"

namespace conform {
namespace {

constexpr size_t kLongestId = 4096;

void require_short(const std::string& id, const Field& value) {
  if (id.size() <= kLongestId) return;
  value.fail(fmt::format("this value takes the id past the limit of {} bytes; put it in a map with a `label`",
                         kLongestId));
}

// One spelling per value, so that an id, and the inputs that it seeds, do not depend on how it was typed.
std::string spelling_of(const Field& value, const Bindings& bindings) {
  if (value.is_null()) return "none";
  if (value.is_scalar()) {
    const std::string& text = value.text();
    if (const auto found = bindings.spellings.find(&value.node()); found != bindings.spellings.end())
      return std::string(found->second);
    if (const auto real = parse_real(text)) {
      const auto whole = parse_integer(text);
      return whole && *whole != 0 ? fmt::format("{}", *whole) : fmt::format("{}", *real);
    }
    if (text == "True" || text == "TRUE" || text == "False" || text == "FALSE")
      return text[0] == 'T' ? "true" : "false";
    return text;
  }
  std::string spelling;
  const auto append = [&](std::string_view separator, const std::string& part) {
    spelling += spelling.empty() ? part : std::string(separator) + part;
    require_short(spelling, value);
  };
  if (value.is_list()) {
    for (const Field& item : value.items()) {
      const std::string part = spelling_of(item, bindings);
      append("x", item.is_list() ? "(" + part + ")" : part);
    }
    return spelling.empty() ? "[]" : spelling;
  }
  for (const auto& [key, item] : value.entries()) append("+", key.text() + ":" + spelling_of(item, bindings));
  return spelling;
}

}  // namespace

Matrix::Matrix(const Field& entry) {
  if (const auto dtypes = entry.find("dtype"); dtypes && dtypes->is_list()) add_axis("dtype", *dtypes);
  if (const auto matrix = entry.find("matrix")) {
    for (const auto& [name, values] : matrix->entries()) add_axis(name.text(), values);
  }
  std::vector<size_t> sizes;
  sizes.reserve(axes_.size());
  for (const Axis& axis : axes_) sizes.push_back(axis.values->items.size());
  const auto cross = entry.find("cross");
  const bool pairwise = cross && cross->one_of("way to cross", {"all", "pairwise"}) == 1;
  if (pairwise && sizes.size() > 2) {
    if (std::accumulate(sizes.begin(), sizes.end(), size_t{0}) > kMostPairwiseValues)
      cross->fail(
          fmt::format("the axes are past the limit of {} values in all for pairwise", kMostPairwiseValues));
    chosen_ = pairwise_points(sizes);
    size_ = chosen_.size();
  } else {
    for (const size_t size : sizes) size_ = std::min(size_ * size, kMostCases + 1);
  }
  if (size_ > kMostCases)
    entry.fail(fmt::format("this matrix is past the limit of {} combinations", kMostCases));
}

void Matrix::add_axis(const std::string& name, const Field& values) {
  if (values.items().empty())
    values.fail(fmt::format("the matrix axis '{}' is empty, so no case would run", name));
  if (axes_.size() == kMostMatrixAxes)
    values.fail(fmt::format("this matrix is past the limit of {} axes", kMostMatrixAxes));
  axes_.push_back({name, &values.node()});
}

std::vector<const YamlNode*> Matrix::values_at(size_t point) const {
  std::vector<const YamlNode*> values(axes_.size());
  for (size_t axis = axes_.size(), rest = point; axis-- > 0;) {
    const std::vector<YamlPointer>& items = axes_[axis].values->items;
    values[axis] = items[chosen_.empty() ? rest % items.size() : chosen_[point][axis]].get();
    rest /= items.size();
  }
  return values;
}

Bindings Matrix::bindings_at(size_t point) const {
  const std::vector<const YamlNode*> values = values_at(point);
  Bindings bindings;
  for (size_t i = 0; i < axes_.size(); ++i) bind_axis(axes_[i].name, *values[i], bindings);
  // An axis's own name stands for the whole map, as in `fill: [normal, {uniform: [0, 1]}]`.
  for (size_t i = 0; i < axes_.size(); ++i) bindings.values.emplace(axes_[i].name, values[i]);
  return bindings;
}

std::string Matrix::id_suffix(size_t point, Bindings& bindings) const {
  const std::vector<const YamlNode*> values = values_at(point);
  std::string suffix;
  for (size_t i = 0; i < axes_.size(); ++i) {
    const std::string part = id_part(axes_[i].name, *values[i], bindings);
    if (!part.empty()) suffix += (suffix.empty() ? "@" : ",") + part;
    require_short(suffix, Field(*values[i], &bindings));
  }
  return suffix;
}

void bind_once(const std::string& name, const YamlNode& value, Bindings& bindings) {
  if (!bindings.values.emplace(name, &value).second)
    value.location.fail(fmt::format("two axes of the matrix both give ${}", name));
}

void bind_axis(const std::string& name, const YamlNode& value, Bindings& bindings) {
  if (value.kind != YamlNode::Kind::map) bind_once(name, value, bindings);
  for (size_t k = 0; k < value.keys.size(); ++k) {
    if (value.keys[k]->text != "label") bind_once(value.keys[k]->text, *value.items[k], bindings);
  }
}

std::string id_part(const std::string& name, const YamlNode& value, Bindings& bindings) {
  const Field field(value, &bindings);
  if (!field.is_map()) return name + "=" + spelling_of(field, bindings);
  if (const auto label = field.find("label")) return name + "=" + spelling_of(*label, bindings);
  std::string part;
  for (const auto& [key, item] : field.entries()) {
    part += (part.empty() ? "" : ",") + key.text() + "=" + spelling_of(item, bindings);
    require_short(part, item);
  }
  return part;
}

}  // namespace conform
