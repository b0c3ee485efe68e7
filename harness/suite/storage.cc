#include "harness/suite/storage.h"

#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

namespace conform {
namespace {

// Past this many elements, tensors whose spans meet are taken to overlap.
constexpr int64_t kMostCompared = int64_t{1} << 22;

bool spans_meet(const TensorSpec& a, const TensorSpec& b) {
  return a.desc.count() > 0 && b.desc.count() > 0 && a.offset - b.offset < storage_count(b.desc) &&
         b.offset - a.offset < storage_count(a.desc);
}

bool is_same_view(const TensorSpec& a, const TensorSpec& b) {
  return a.offset == b.offset && a.desc.shape == b.desc.shape && a.desc.strides == b.desc.strides;
}

int64_t address_in_storage(const TensorSpec& spec, int64_t element) {
  return spec.offset + offset_of(spec.desc, coordinates_of(element, spec.desc.shape));
}

// Whether `differ(i, j)` holds for any element i of `a` and j of `b` at one address.
template <class Differ>
bool has_clash(const TensorSpec& a, const TensorSpec& b, const Differ& differ) {
  if (!spans_meet(a, b)) return false;
  if (std::max(a.desc.count(), b.desc.count()) > kMostCompared) return true;
  std::unordered_map<int64_t, int64_t> elements;
  for (int64_t i = 0; i < a.desc.count(); ++i) elements.emplace(address_in_storage(a, i), i);
  for (int64_t j = 0; j < b.desc.count(); ++j) {
    const auto found = elements.find(address_in_storage(b, j));
    if (found != elements.end() && differ(found->second, j)) return true;
  }
  return false;
}

bool have_common_element(const TensorSpec& a, const TensorSpec& b) {
  return has_clash(a, b, [](int64_t, int64_t) { return true; });
}

uint64_t literal_bits(const TensorSpec& spec, int64_t element) {
  return load_bits(spec.desc.dtype, spec.literal->data() + element * size_of(spec.desc.dtype));
}

// What `later` would overwrite of `earlier` that other values cannot stand in for. Empty if nothing.
std::string_view what_is_overwritten(const TensorSpec& earlier, const TensorSpec& later) {
  if (earlier.literal) {
    if (earlier.literal == later.literal && is_same_view(earlier, later)) return "";
    const auto differ = [&](int64_t i, int64_t j) {
      return !later.literal || literal_bits(earlier, i) != literal_bits(later, j);
    };
    return has_clash(earlier, later, differ) ? "given values" : "";
  }
  const Fill& fill = earlier.fill;
  if (!fill.is_for_indices()) return "";
  const bool is_alike = !later.literal && later.fill.kind == fill.kind && later.fill.first == fill.first &&
                        later.fill.second == fill.second &&
                        (fill.kind == Fill::Kind::range || is_same_view(earlier, later));
  return !is_alike && have_common_element(earlier, later) ? "indices" : "";
}

bool is_written(const Graph& graph, ValueId value) {
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    const auto is_it = [&](size_t input) {
      return input < node.inputs.size() && node.inputs[input] == value;
    };
    return std::ranges::any_of(node.op->updates, is_it) ||
           std::ranges::any_of(node.in_place, [&](const auto& pair) { return is_it(pair.second); });
  });
}

std::optional<std::string> member_fault(const Case& problem, size_t index, const TensorSpec& first) {
  const TensorSpec& input = problem.inputs[index];
  const DType dtype = input.desc.dtype;
  if (dtype != first.desc.dtype) {
    return fmt::format("it is {}, but '{}' is {}", name_of(dtype), first.name, name_of(first.desc.dtype));
  }
  if (is_packed(dtype)) return fmt::format("{} is packed two to a byte", name_of(dtype));
  if (is_tiled(input.desc.layout)) return fmt::format("its layout {} is tiled", name_of(input.desc.layout));
  if (is_written(problem.graph, index)) return "an output takes its memory";
  for (const TensorSpec& earlier : std::span(problem.inputs).first(index)) {
    if (earlier.storage != input.storage) continue;
    if (const std::string_view lost = what_is_overwritten(earlier, input); !lost.empty())
      return fmt::format("it would overwrite the {} of '{}', which comes before it", lost, earlier.name);
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::vector<size_t>> storages_of(const Case& problem) {
  std::vector<std::vector<size_t>> storages;
  std::map<std::string_view, size_t> places;
  for (size_t i = 0; i < problem.inputs.size(); ++i) {
    if (problem.inputs[i].storage.empty()) continue;
    const auto [place, is_new] = places.emplace(problem.inputs[i].storage, storages.size());
    if (is_new) storages.emplace_back();
    storages[place->second].push_back(i);
  }
  return storages;
}

std::optional<StorageFault> find_storage_fault(const Case& problem) {
  for (const std::vector<size_t>& members : storages_of(problem)) {
    const TensorSpec& first = problem.inputs[members[0]];
    if (members.size() == 1) {
      return StorageFault{
          members[0],
          fmt::format("only '{}' lies in the storage '{}'. Give that name to each input that shares it",
                      first.name, first.storage)};
    }
    for (const size_t index : members) {
      if (const std::optional<std::string> reason = member_fault(problem, index, first)) {
        return StorageFault{index, fmt::format("'{}' cannot lie in the storage '{}': {}",
                                               problem.inputs[index].name, first.storage, *reason)};
      }
    }
  }
  return std::nullopt;
}

std::string describe_sharing(const TensorSpec& a, const TensorSpec& b) {
  std::string_view how = "lie apart in one buffer";
  if (is_same_view(a, b)) {
    how = "are the same tensor";
  } else if (a.offset == b.offset) {
    how = a.desc.shape == b.desc.shape ? "start at the same address, with different strides"
                                       : "start at the same address, with different shapes";
  } else if (spans_meet(a, b)) {
    const bool is_known = std::max(a.desc.count(), b.desc.count()) <= kMostCompared;
    how = !is_known ? "span the same memory" : have_common_element(a, b) ? "overlap" : "are interleaved";
  }
  return fmt::format("{} and {} {}", a.name, b.name, how);
}

}  // namespace conform
