#include "harness/commands/operator_pages.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/suite/read_call.h"
#include "reports/markdown/syntax.h"
#include "reports/terminal/layout.h"

namespace conform {
namespace {

// The parts that an Operator keeps only as trees, as they were written.
struct Written {
  explicit Written(const Operator& op) {
    const YamlPointer node = parse_yaml(op.definition, op.file).at(0);
    const Field entry(*node);
    if (const auto field = entry.find("formula"))
      formula = field->text().substr(0, field->text().find_last_not_of(" \n") + 1);
    for (auto [key, texts] : {std::pair{"require", &requirements}, {"assume", &assumptions}}) {
      const std::optional<Field> list = entry.find(key);
      for (const Field& condition : list ? list->one_or_more() : std::vector<Field>())
        texts->push_back((condition.is_map() ? condition.at("that") : condition).text());
    }
  }

  std::string formula;
  std::vector<std::string> requirements;
  std::vector<std::string> assumptions;
};

std::string shape_text(const InputSpec& input) {
  return input.shape ? fmt::format("[{}]", input.shape_text) : "";
}

std::string kind_of(const Operator& op, size_t index) {
  const InputSpec& input = op.inputs[index];
  std::vector<std::string> parts;
  std::vector<std::string_view> dtypes;
  if (input.dtypes.empty()) dtypes.emplace_back(input.takes_any_dtype ? "any dtype" : "float");
  for (const DType dtype : input.listed_dtypes()) dtypes.push_back(name_of(dtype));
  parts.push_back(fmt::format("{}", fmt::join(dtypes, " or ")));
  if (input.unused) parts.push_back("unused where " + input.unused->source);
  if (!input.range.empty())
    parts.push_back(fmt::format("from {} up to {}", input.range[0].source, input.range[1].source));
  if (input.arity != Arity::required) parts.emplace_back(input.arity == Arity::list ? "a list" : "optional");
  if (std::ranges::count(op.updates, index) > 0) parts.emplace_back("updated in place");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string kind_of(const AttrSpec& attr) {
  std::vector<std::string> kinds = attr.words;
  if (attr.type != AttrType::word || kinds.empty())
    kinds.emplace(kinds.begin(), attr_type_names()[static_cast<size_t>(attr.type)]);
  return fmt::format("{}", fmt::join(kinds, ", "));
}

std::string listed_code(std::string_view opening, const std::vector<std::string>& texts) {
  if (texts.empty()) return "";
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), markdown::code);
  return fmt::format("{}\n\n{}", opening, markdown::list(items, SIZE_MAX));
}

std::string operator_section(const Operator& op) {
  std::string text =
      fmt::format("## {}\n\n{}\n\n", markdown::code(op.name), markdown::code(signature_of(op)));
  if (!op.summary.empty()) text += markdown::prose(op.summary) + "\n\n";
  std::vector<markdown::Row> rows;
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const InputSpec& input = op.inputs[i];
    rows.push_back({markdown::code(input.name), input.shape ? markdown::code(shape_text(input)) : "any",
                    markdown::prose(kind_of(op, i)), markdown::prose(input.help)});
  }
  for (const AttrSpec& attr : op.attrs)
    rows.push_back(
        {markdown::code(attr.name), "", markdown::prose(kind_of(attr)), markdown::prose(attr.help)});
  text += markdown::table({"Argument", "Shape", "Type", "Meaning"}, rows, SIZE_MAX, SIZE_MAX);
  const Written written(op);
  if (!written.formula.empty()) text += markdown::code_block(written.formula, kMostFormulaBytes);
  return text + listed_code("A backend must reject a call unless:", written.requirements) +
         listed_code("conform only makes calls in which:", written.assumptions);
}

}  // namespace

std::string operator_text(const Operator& op) {
  using terminal::indented;
  std::string text = indented(signature_of(op), 0) + indented(op.summary, 2);
  const auto add = [&](std::string_view name, const std::string& kind, const std::string& help) {
    text += indented(fmt::format("{:<15} {}{}{}", name, kind, help.empty() ? "" : ": ", help), 4);
  };
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const InputSpec& input = op.inputs[i];
    add(input.name, shape_text(input) + (input.shape ? " " : "") + kind_of(op, i), input.help);
  }
  for (const AttrSpec& attr : op.attrs) add(attr.name, kind_of(attr), attr.help);
  const Written written(op);
  for (const std::string& condition : written.requirements) text += indented("require " + condition, 2);
  for (const std::string& condition : written.assumptions) text += indented("assume " + condition, 2);
  if (!written.formula.empty()) text += "  formula\n" + indented(written.formula, 4);
  return text;
}

std::string operators_page(std::span<const Operator* const> operators) {
  std::string page =
      "# Operators' definitions\n\n`conform ops --markdown` made this page from the definitions.\n\n";
  for (const Operator* op : operators) page += operator_section(*op);
  page.pop_back();
  return page;
}

}  // namespace conform
