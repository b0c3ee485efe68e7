#include <algorithm>

#include "harness/search/shrink/edit.h"
#include "harness/search/shrink/passes.h"

namespace conform {
namespace {

// Which attributes speak of axes is unknown, so each reading is tried.
enum class ListEdit : uint8_t { none, erase_from_start, erase_from_end, erase_axis_number };

struct Removal {
  size_t axis;
  size_t rank;
};

void edit_list(Shape& list, ListEdit edit, const Removal& removal) {
  const int64_t size = std::ssize(list);
  const auto axis = static_cast<int64_t>(removal.axis);
  if (edit == ListEdit::erase_axis_number) {
    for (int64_t& entry : list) entry += entry < 0 ? size : 0;
    std::erase(list, axis);
    for (int64_t& entry : list) entry -= entry > axis ? 1 : 0;
  } else if (edit != ListEdit::none) {
    const int64_t at =
        edit == ListEdit::erase_from_start ? axis : axis + size - static_cast<int64_t>(removal.rank);
    if (at >= 0 && at < size) list.erase(list.begin() + at);
  }
}

// So that it names the same axis as before.
void renumber_axis(int64_t& number, const Removal& removal) {
  const auto axis = static_cast<int64_t>(removal.axis);
  if (number > axis) --number;
  if (number < axis - static_cast<int64_t>(removal.rank)) ++number;
}

void edit_attributes(Case& problem, const std::string& axis_name, ListEdit edit, const Removal& removal) {
  for (Node& node : problem.graph.nodes) {
    for (auto& [name, value] : node.attrs.values) {
      if (auto* list = std::get_if<Shape>(&value)) edit_list(*list, edit, removal);
      if (auto* number = std::get_if<int64_t>(&value); number != nullptr && name == axis_name)
        renumber_axis(*number, removal);
    }
  }
}

enum class OtherInputs : uint8_t { same_from_start, same_from_end, none };

// From this input, and from the others that have an extent of 1 there.
Case without_axis(Case problem, size_t input, const Removal& removal, OtherInputs others) {
  for (size_t other = 0; other < problem.inputs.size(); ++other) {
    const Shape& shape = problem.inputs[other].desc.shape;
    // Wraps past any rank if the other is too short.
    const size_t axis =
        others == OtherInputs::same_from_end ? removal.axis + shape.size() - removal.rank : removal.axis;
    if ((other == input || others != OtherInputs::none) && axis < shape.size() && shape[axis] == 1)
      remove_axis(problem.inputs[other], axis);
  }
  return problem;
}

bool attempt_removal(Search& search, size_t input, const Removal& removal) {
  std::set<std::string> axis_names = {""};
  std::vector<ListEdit> edits = {ListEdit::none};
  for (const Node& node : search.best().graph.nodes) {
    for (const auto& [name, value] : node.attrs.values) {
      if (std::holds_alternative<int64_t>(value)) axis_names.insert(name);
      if (std::holds_alternative<Shape>(value))
        edits = {ListEdit::erase_from_start, ListEdit::erase_from_end, ListEdit::erase_axis_number,
                 ListEdit::none};
    }
  }
  for (const OtherInputs others :
       {OtherInputs::same_from_end, OtherInputs::same_from_start, OtherInputs::none}) {
    const Case smaller = without_axis(search.best(), input, removal, others);
    for (const std::string& name : axis_names) {
      for (const ListEdit edit : edits) {
        Case candidate = smaller;
        edit_attributes(candidate, name, edit, removal);
        if (search.attempt(std::move(candidate))) return true;
      }
    }
  }
  return false;
}

// Neighbours become one entry: their sum if they are lengths of pieces, their product if they are extents.
void merge_entries(Node& node, const std::string& attr, size_t begin, size_t end, bool as_sum) {
  auto& list = std::get<Shape>(node.attrs.values[attr]);
  if (node.outputs.size() == list.size()) erase_range(node.outputs, begin + 1, end);
  for (size_t i = begin + 1; i < end; ++i)
    list[begin] = (as_sum ? checked_add : checked_multiply)(list[begin], list[i]);
  erase_range(list, begin + 1, end);
}

void shorten_list(Search& search, size_t node, const std::string& attr) {
  const auto joints = [&] {
    return std::max<size_t>(search.best().graph.nodes[node].attrs.get<Shape>(attr).size(), 1) - 1;
  };
  for_each_range(joints, [&](size_t begin, size_t end) {
    for (const bool as_sum : {true, false}) {
      const auto merge = [&](Case& problem) {
        merge_entries(problem.graph.nodes[node], attr, begin, end + 1, as_sum);
      };
      if (search.attempt_edit(merge)) return;
    }
  });
}

}  // namespace

void shrink_axes(Search& search) {
  // A problem that is invalid only by an axis of 1 is one that a correct library may accept.
  if (search.best().inference.refusal) return;
  for (size_t node = 0; node < search.best().graph.nodes.size(); ++node) {
    for (const auto& [name, value] : Attributes(search.best().graph.nodes[node].attrs).values) {
      if (std::holds_alternative<Shape>(value)) shorten_list(search, node, name);
    }
  }
  for (size_t input = 0; input < search.best().inputs.size(); ++input) {
    for (size_t axis = search.best().inputs[input].desc.rank(); axis-- > 0;) {
      const Shape& shape = search.best().inputs[input].desc.shape;
      if (shape[axis] == 1) attempt_removal(search, input, {axis, shape.size()});
    }
  }
}

}  // namespace conform
