#include "harness/suite/vary/oddities.h"

#include <algorithm>
#include <cmath>

#include "harness/formats/packing.h"
#include "harness/suite/derive/fills.h"
#include "harness/suite/derive/neighbours.h"
#include "harness/suite/vary/sharing.h"
#include "harness/suite/views.h"

namespace conform {
namespace {

using TensorChange = std::function<bool(TensorSpec&)>;
using NamedChanges = std::vector<std::pair<std::string, TensorChange>>;

// A view that gives each element the address that it has is no change.
bool restride(TensorSpec& input, const TensorDesc& desc) {
  if (is_tiled(input.desc.layout) || input.literal || !input.storage.empty()) return false;
  // Repeats would break a permutation, or lose an overwrite.
  if (may_overlap(desc) && (input.fill.is_for_indices() || !input.overwrites.empty())) return false;
  if (is_packed(desc.dtype) && (desc.strides.back() != 1 || desc.rank() != 2 || desc.strides[0] % 2 != 0))
    return false;
  bool differs = false;
  for (size_t axis = 0; axis < desc.rank(); ++axis)
    differs |= desc.shape[axis] > 1 && desc.strides[axis] != input.desc.strides[axis];
  if (differs) input.desc = desc;
  return differs;
}

bool set_strides(TensorSpec& input, const Shape& strides) {
  return restride(input, make_strided_desc(input.desc.dtype, input.desc.shape, strides));
}

bool misalign(TensorSpec& input, int64_t bytes) {
  const DType dtype = input.desc.dtype;
  if (input.offset != 0 || !input.storage.empty()) return false;
  input.offset = std::max<int64_t>(bytes / size_of(dtype), 1) * elements_per_byte(dtype);
  return true;
}

NamedChanges view_changes() {
  NamedChanges changes = {
      {"offset", [](TensorSpec& input) { return misalign(input, 1); }},
      {"offset_8_bytes", [](TensorSpec& input) { return input.desc.rank() > 1 && misalign(input, 8); }},
      {"channels_last", [](TensorSpec& input) {
         return input.desc.rank() == 4 &&
                restride(input, make_desc(input.desc.dtype, input.desc.shape, Layout::channels_last));
       }}};
  for (const std::string_view view : {"contiguous", "pitched", "padded", "transposed", "interleaved",
                                      "gapped", "stepped", "broadcast_first", "broadcast_last"}) {
    changes.emplace_back(view, [view](TensorSpec& input) {
      // For a vector these two are the same as two others.
      const size_t least_rank = view == "gapped" || view == "broadcast_last" ? 2 : 1;
      return input.desc.rank() >= least_rank && set_strides(input, strides_of_view(view, input.desc.shape));
    });
  }
  return changes;
}

// Its last row, or with many rows its last slice, starts past 2^32 elements.
bool spread_out(TensorSpec& input) {
  constexpr int64_t kMostParts = 1024;
  const Shape& shape = input.desc.shape;
  if (shape.size() < 2 || size_of(input.desc.dtype) > 4 || input.desc.count() == 0) return false;
  const size_t spread = input.desc.count() / shape.back() <= kMostParts ? shape.size() - 1 : 1;
  const int64_t parts = element_count(Shape(shape.begin(), shape.begin() + static_cast<ptrdiff_t>(spread)));
  if (parts < 2 || parts > kMostParts) return false;
  Shape strides = contiguous_strides(shape);
  int64_t stride = round_up(ceil_div(int64_t{1} << 32, parts - 1), 256);
  for (size_t axis = spread; axis-- > 0; stride *= shape[axis]) strides[axis] = stride;
  return set_strides(input, strides);
}

bool has_default_values(const TensorSpec& input) {
  const Fill usual = make_fill(default_fill(input.desc.dtype), input.desc);
  return !input.literal && input.overwrites.empty() && input.fill.kind == usual.kind &&
         input.fill.first == usual.first && input.fill.second == usual.second;
}

// Refills some eighths of the longest axis, in every line along it.
bool overwrite_eighths(TensorSpec& input, int64_t first, int64_t end, const FillSpec& fill) {
  const Shape& shape = input.desc.shape;
  if (shape.empty() || input.literal || may_overlap(input.desc) || !input.storage.empty()) return false;
  const auto axis =
      static_cast<size_t>(std::max_element(shape.rbegin(), shape.rend()).base() - shape.begin() - 1);
  if (shape[axis] < 8) return false;
  Overwrite& box =
      input.overwrites.emplace_back(Overwrite{Shape(shape.size()), shape, make_fill(fill, input.desc)});
  box.begin[axis] = shape[axis] * first / 8;
  box.end[axis] = shape[axis] * end / 8;
  return true;
}

// From one tile to the next, a running maximum then jumps in some rows and stays in others.
bool make_uneven(TensorSpec& input) {
  return overwrite_eighths(input, 2, 3, {"normal", {0, 4}}) &&
         overwrite_eighths(input, 4, 5, {"normal", {0, 16}}) &&
         overwrite_eighths(input, 7, 8, {"normal", {0, 16}});
}

bool is_free_wide_float(const TensorSpec& input) {
  return is_float(input.desc.dtype) && size_of(input.desc.dtype) > 1 && has_default_values(input);
}

NamedChanges value_changes() {
  NamedChanges changes = {
      {"uneven", [](TensorSpec& input) { return is_free_wide_float(input) && make_uneven(input); }},
      {"extreme", [](TensorSpec& input) {
         const DType dtype = input.desc.dtype;
         if (is_float(dtype) || dtype == DType::boolean || size_of(dtype) > 1 || !has_default_values(input))
           return false;
         set_fill(input, "extreme");
         return true;
       }}};
  for (const std::string_view name : {"small", "wide", "large", "shifted", "negative", "integers"}) {
    const NamedFill* fill = &*std::ranges::find(kFloatFills, name, &NamedFill::name);
    changes.emplace_back(name, [fill](TensorSpec& input) {
      if (!is_free_wide_float(input)) return false;
      set_named_fill(*fill, input);
      return true;
    });
  }
  return changes;
}

NamedChanges masking_changes() {
  const FillSpec masked = {"constant", {-INFINITY}};
  const auto mask = [masked](int64_t first, int64_t end) {
    return [=](TensorSpec& input) {
      if (!is_float(input.desc.dtype) || !overwrite_eighths(input, first, end, masked)) return false;
      // Only half of each other axis, so that no line along any axis is fully masked.
      Overwrite& box = input.overwrites.back();
      for (size_t axis = 0; axis < box.end.size(); ++axis) {
        if (box.end[axis] - box.begin[axis] == input.desc.shape[axis])
          box.end[axis] = ceil_div(box.end[axis], 2);
      }
      return true;
    };
  };
  return {{"masked_start", mask(0, 5)}, {"masked_end", mask(3, 8)}};
}

// For each of the inputs that it applies to, and with `together`, for all of those at once.
void add_oddities(Oddity::Kind kind, const NamedChanges& changes, const std::vector<TensorSpec>& inputs,
                  bool together, std::vector<Oddity>& oddities) {
  for (const auto& [label, change] : changes) {
    std::vector<std::string> names;
    for (TensorSpec input : inputs) {
      if (change(input)) names.push_back(input.name);
    }
    const auto on = [change = change](const std::vector<std::string>& chosen) {
      return [change, chosen](Case& problem) {
        size_t changed = 0;
        for (TensorSpec& input : problem.inputs)
          changed += std::ranges::count(chosen, input.name) > 0 && change(input) ? 1 : 0;
        return changed == chosen.size();
      };
    };
    for (const std::string& name : names) oddities.push_back({kind, name, label, on({name})});
    if (together && names.size() > 1) oddities.push_back({kind, "all", label, on(names)});
  }
}

// A user's operator is sent only the dtypes that its definition names.
bool widen(Case& problem) {
  if (!std::ranges::all_of(problem.graph.nodes, [](const Node& node) { return node.op->is_stock; }))
    return false;
  if (problem.dtype != DType::f32) return false;
  for (TensorSpec& input : problem.inputs) {
    if (input.desc.dtype == DType::f32 && !input.literal) input.desc.dtype = DType::f64;
  }
  problem.dtype = DType::f64;
  return true;
}

void add_graphs(const Case& problem, std::vector<Oddity>& oddities) {
  for (const Neighbour& neighbour : graphs_around(problem)) {
    const auto surround = [change = neighbour.change](Case& call) {
      std::vector<Neighbour> found = graphs_around(call);
      const auto same = std::ranges::find(found, change, &Neighbour::change);
      if (same != found.end()) call = std::move(same->problem);
      return same != found.end();
    };
    const size_t equals = neighbour.change.find('=');
    oddities.push_back({Oddity::Kind::graph, neighbour.change.substr(0, equals),
                        neighbour.change.substr(equals + 1), surround});
  }
}

}  // namespace

Oddity all_strided() {
  const auto apply = [](Case& problem) {
    bool has_changed = false;
    for (TensorSpec& input : problem.inputs) {
      const size_t rank = input.desc.rank();
      has_changed |=
          rank > 0 && set_strides(input, strides_of_view(rank > 1 ? "padded" : "stepped", input.desc.shape));
    }
    return has_changed;
  };
  return {Oddity::Kind::view, "all", "strided", apply};
}

Oddity odd_unit_strides() {
  const auto apply = [](Case& problem) {
    bool has_changed = false;
    for (TensorSpec& input : problem.inputs) {
      const TensorDesc& desc = input.desc;
      if (std::ranges::count(desc.shape, 1) == 0 || desc.layout != Layout::row || is_packed(desc.dtype) ||
          !input.storage.empty())
        continue;
      input.desc = make_strided_desc(desc.dtype, desc.shape, strides_of_view("unit_odd", desc.shape));
      has_changed = true;
    }
    return has_changed;
  };
  return {Oddity::Kind::view, "all", "unit_odd", apply};
}

std::vector<Oddity> oddities_of_first(const Case& problem) {
  const auto reverse = [](TensorSpec& input) {
    return input.desc.rank() > 2 && set_strides(input, strides_of_view("reversed", input.desc.shape));
  };
  const auto move_channels = [](TensorSpec& input) {
    Shape stored = input.desc.shape;
    if (stored.size() < 4) return false;
    std::rotate(stored.begin() + 1, stored.begin() + 2, stored.end());
    Shape strides = contiguous_strides(stored);
    std::rotate(strides.begin() + 1, strides.end() - 1, strides.end());
    return set_strides(input, strides);
  };
  NamedChanges large = value_changes();
  std::erase_if(large, [](const auto& change) { return change.first != "large"; });
  std::vector<Oddity> oddities;
  add_oddities(Oddity::Kind::view, {{"reversed", reverse}, {"channels_last", move_channels}},
               {problem.inputs[0]}, false, oddities);
  add_oddities(Oddity::Kind::values, large, {problem.inputs[0]}, false, oddities);
  return oddities;
}

Oddity widening() { return {Oddity::Kind::dtype, "f32", "f64", widen}; }

std::vector<Oddity> oddities_of(const TypicalCall& call, const Case& problem) {
  constexpr size_t kMostInputs = 8;
  std::vector<TensorSpec> inputs = problem.inputs;
  inputs.resize(std::min(inputs.size(), kMostInputs));
  std::vector<Oddity> oddities = {widening()};
  add_oddities(Oddity::Kind::view, view_changes(), inputs, true, oddities);
  add_oddities(Oddity::Kind::far_offsets, {{"far_rows", spread_out}}, inputs, false, oddities);
  add_oddities(Oddity::Kind::values, value_changes(), inputs, true, oddities);
  add_sharing(inputs, oddities);
  std::erase_if(inputs,
                [&](const TensorSpec& input) { return std::ranges::count(call.masked, input.name) == 0; });
  add_oddities(Oddity::Kind::values, masking_changes(), inputs, false, oddities);
  add_graphs(problem, oddities);
  return oddities;
}

}  // namespace conform
