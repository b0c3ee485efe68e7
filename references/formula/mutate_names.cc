// Mistakes in what a formula's names stand for: another value of an attribute, or another input.
#include "references/formula/mutator.h"

namespace conform::formula {
namespace {

// Each with the name of its form.
std::vector<std::pair<std::string, AttrValue>> other_values(const AttrSpec& attr, const AttrValue& right,
                                                            bool is_for_audit) {
  std::vector<std::pair<std::string, AttrValue>> others;
  if (!attr.required) others.emplace_back("default", attr.default_value);
  for (const std::string& word : attr.words) others.emplace_back(word, word);
  if (const bool* flag = std::get_if<bool>(&right)) others.emplace_back("not", !*flag);
  if (const int64_t* whole = std::get_if<int64_t>(&right);
      whole != nullptr && *whole > INT64_MIN && *whole < INT64_MAX)
    others.insert(others.end(), {{"-1", *whole - 1}, {"+1", *whole + 1}});
  const double* real = std::get_if<double>(&right);
  if (real != nullptr) others.insert(others.end(), {{"x10", *real * 10}, {"/10", *real / 10}});
  if (is_for_audit) return others;
  if (real != nullptr) others.insert(others.end(), {{"", *real * 2}, {"", *real / 2}, {"", 0.0}});
  // A small one is an epsilon, of which libraries have their own.
  for (const double epsilon : {1e-3, 1e-5, 1e-6, 1e-8, 1e-12}) {
    if (real != nullptr && *real >= 0 && *real < 1e-2) others.emplace_back("", epsilon);
  }
  std::erase_if(others, [&](const auto& other) { return other.second == right; });
  return others;
}

std::string shown(const AttrValue& value) {
  const double* real = std::get_if<double>(&value);
  return real != nullptr ? fmt::format("{:.12g}", *real) : Value(value).show();
}

void change_attribute(const Expression& at, const AttrSpec& attr, Mutator& mutator) {
  const AttrValue& right = mutator.call.attrs.at(attr.name);
  for (const auto& [form, other] : other_values(attr, right, mutator.is_for_audit)) {
    Attributes changed = mutator.call.attrs;
    changed.values[attr.name] = other;
    const auto keeps_sizes = [&] {
      const auto count = [](const OutputDesc& output) { return output.desc.count(); };
      require(std::ranges::equal(mutator.op.infer(mutator.call.inputs, changed), mutator.call.outputs, {},
                                 count, count),
              "the mistake changes the size of an output");
    };
    if (mutator.is_for_audit && !is_possible(keeps_sizes)) continue;
    const std::string what = fmt::format("uses {} for `{}` instead of {}", shown(other), attr.name,
                                         other == right ? "the given value" : shown(right));
    mutator.add_mistake(at, {"attribute:" + attr.name, form, what},
                        [&attr, other](MistakenCall& call) { call.attrs.values[attr.name] = other; });
  }
}

// Inputs of one shape and dtype, such as a gate and what it gates.
bool are_alike(const Value& a, const Value& b) {
  return a.is<Tensor>() && b.is<Tensor>() && a.tensor() != b.tensor() &&
         a.tensor()->shape == b.tensor()->shape && a.tensor()->dtype == b.tensor()->dtype;
}

}  // namespace

void mutate_names(Mutator& mutator) {
  std::map<std::string, const Expression*> first_uses;
  for (const auto& [at, whole] : mutator.expressions) {
    if (at->kind == Expression::Kind::name) first_uses.emplace(at->text, at);
  }
  for (const AttrSpec& attr : mutator.op.attrs) {
    if (first_uses.contains(attr.name)) change_attribute(*first_uses.at(attr.name), attr, mutator);
  }
  const std::vector<InputSpec>& inputs = mutator.op.inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string& name = inputs[i].name;
    if (!first_uses.contains(name)) continue;
    for (size_t j = i + 1; j < inputs.size(); ++j) {
      // Two that are written alike stay so on every problem, and two that only happen to fit do not.
      if (inputs[i].shape_text != inputs[j].shape_text ||
          !are_alike(mutator.right.names.at(name), mutator.right.names.at(inputs[j].name)))
        continue;
      mutator.add_mistake(
          *first_uses.at(name),
          {"swapped", inputs[j].name, fmt::format("swaps the inputs `{}` and `{}`", name, inputs[j].name)},
          [i, j](MistakenCall& call) { std::swap(call.inputs[i], call.inputs[j]); });
    }
    for (const auto& [at, whole] : mutator.expressions) {
      if (mutator.is_for_audit || at->kind != Expression::Kind::name || at->text == name ||
          whole == nullptr || !are_alike(mutator.right[*at], mutator.right.names.at(name)))
        continue;
      // Both factors of a square change together.
      const bool is_square =
          whole->kind == Expression::Kind::binary && whole->parts[0].source == whole->parts[1].source;
      if (is_square && at != whole->parts.data()) continue;
      const Change read_input = [&name](const Record& record) { return record.names.at(name); };
      Changes changes = {{at, read_input}};
      if (is_square) changes[&whole->parts[1]] = read_input;
      mutator.add(
          *at,
          {"wrong_input", "",
           fmt::format("reads the input `{}` instead of `{}` in `{}`", name, at->text, whole->source)},
          std::move(changes));
    }
  }
}

}  // namespace conform::formula
