#include "harness/suite/read_definition.h"

#include <algorithm>

#include <fmt/format.h>

#include "harness/formats/yaml_emit.h"
#include "harness/formats/yaml_scalars.h"
#include "harness/formats/yaml_source.h"
#include "harness/suite/derive/variables.h"
#include "harness/suite/read_call.h"
#include "harness/suite/read_tensor.h"
#include "harness/system/errors.h"

namespace conform {
namespace {

constexpr size_t kMostEntries = 256;
constexpr size_t kLongestName = 100;

const std::string& read_identifier(const Field& field) {
  const std::string& name = field.text();
  if (name.size() > kLongestName)
    field.fail(fmt::format("this name is past the limit of {} characters", kLongestName));
  if (!is_name(name) || name == "_" || name == "ops") {
    field.fail(
        fmt::format("'{}' cannot be a name here: use letters, digits and _, with no digit first, and no "
                    "keyword of Python",
                    name));
  }
  return name;
}

Field within_limit(const Field& field) {
  if (field.node().items.size() > kMostEntries)
    field.fail(fmt::format("this is past the limit of {} entries", kMostEntries));
  return field;
}

bool says(const Field& map, std::string_view key) {
  const std::optional<Field> flag = map.find(key);
  return flag && flag->boolean();
}

std::string about_of(const Field& map) {
  const std::optional<Field> about = map.find("about");
  return about ? about->text() : "";
}

void read_pattern(const Field& shape, InputSpec& input) {
  if (!shape.is_scalar())
    shape.fail(R"(a shape is one quoted string of axes, such as "*rows n", or "" for none)");
  input.shape = parse_shape(source_text(shape));
  input.shape_text = shape.text();
}

// As YAML spells one, or an expression over the axes and attributes.
Expression read_number(const Field& field) {
  const std::string& text = field.text();
  Expression number{.place = {field.location().line, field.location().column}, .source = text};
  if (const auto whole = parse_integer(text)) {
    number.value = *whole;
  } else if (const auto real = parse_real(text)) {
    number.value = *real;
  } else if (text == "true" || text == "false") {
    number.value = text == "true";
  } else {
    return parse_expression(source_text(field));
  }
  return number;
}

void read_own_fill(const Field& fill, InputSpec& input) {
  input.fill = read_fill_form(fill).name;
  const std::optional<Field> argument = fill.is_map() ? fill.find(input.fill) : std::nullopt;
  for (const Field& number : argument ? within_limit(*argument).one_or_more() : std::vector<Field>())
    input.fill_arguments.push_back(read_number(number));
}

InputSpec read_input_spec(const Field& name, const Field& field) {
  InputSpec input{.name = read_identifier(name)};
  if (!field.is_map()) {
    read_pattern(field, input);
    return input;
  }
  field.allow_keys({"shape", "about", "optional", "list", "dtype", "also", "fill", "range", "unused"},
                   "key of an input");
  require_at_most_one(field, {"dtype", "also"});
  require_at_most_one(field, {"list", "also"});
  require_at_most_one(field, {"list", "unused"});
  require_at_most_one(field, {"optional", "list"});
  input.help = about_of(field);
  if (says(field, "optional")) input.arity = Arity::optional;
  if (says(field, "list")) input.arity = Arity::list;
  if (const auto shape = field.find("shape")) read_pattern(*shape, input);
  if (const auto dtypes = field.find("dtype")) {
    input.takes_any_dtype = dtypes->is_scalar() && dtypes->text() == "any";
    if (!input.takes_any_dtype) {
      for (const Field& dtype : within_limit(*dtypes).one_or_more()) input.dtypes.push_back(dtype.dtype());
      if (input.dtypes.empty()) dtypes->fail("the list of dtypes is empty");
    }
  }
  if (const auto others = field.find("also")) {
    for (const Field& dtype : within_limit(*others).one_or_more())
      input.other_dtypes.push_back(dtype.dtype());
  }
  if (const auto unused = field.find("unused")) input.unused = parse_expression(source_text(*unused));
  if (const auto fill = field.find("fill")) read_own_fill(*fill, input);
  if (const auto range = field.find("range")) {
    if (range->items().size() != 2) range->fail("a range is [begin, end], where end is excluded");
    for (const Field& end : range->items()) input.range.push_back(read_number(end));
  }
  return input;
}

// As Python would see it: 1 is an int, and 1.0 and 1e3 are floats.
AttrType type_of_default(const Field& value) {
  if (value.is_list()) return AttrType::integers;
  const std::string& text = value.text();
  if (parse_integer(text) && (text.starts_with("0x") || text.find_first_of(".eE") == std::string::npos))
    return AttrType::integer;
  if (parse_real(text)) return AttrType::real;
  if (text == "true" || text == "false" || text == "True" || text == "False") return AttrType::boolean;
  if (text == "int" || text == "float" || text == "ints" || text == "string")
    value.fail(fmt::format(
        "a value here is the attribute's default; to give only its type, write {{type: {}}}", text));
  if (text == "None")
    value.fail("write {type: float, optional: true} or the like for an attribute that may be None");
  const std::optional<DType> dtype = parse_dtype(text);
  return dtype && name_of(*dtype) == text ? AttrType::dtype : AttrType::word;
}

AttrSpec read_attr_spec(const Field& name, const Field& field) {
  AttrSpec attr{.name = read_identifier(name), .type = AttrType::word};
  if (field.is_null()) name.fail("an attribute needs a default, or a type as in {type: int}");
  if (!field.is_map()) {
    attr.type = type_of_default(field);
    attr.default_value = read_attribute(field, attr);
    return attr;
  }
  field.allow_keys({"type", "default", "choices", "optional", "about"}, "key of an attribute");
  attr.help = about_of(field);
  const std::optional<Field> given = field.find("default");
  const std::optional<Field> choices = field.find("choices");
  if (const auto type = field.find("type")) {
    attr.type = static_cast<AttrType>(type->one_of("type", attr_type_names()));
  } else if (given && (!choices || !given->is_scalar() || parse_real(given->text()))) {
    attr.type = type_of_default(*given);
  } else if (!choices) {
    field.fail("an attribute needs a `default`, a `type` or `choices`");
  }
  for (const Field& word : choices ? within_limit(*choices).items() : std::vector<Field>()) {
    if (attr.type != AttrType::word && parse_real(word.text()))
      word.fail(fmt::format(
          "`choices` takes only strings; restrict a number under `require`, as in \"{} in (1, 2)\"",
          attr.name));
    attr.words.push_back(word.text());
  }
  if (given && says(field, "optional"))
    given->fail("an optional attribute is None if left out, so it has no default");
  if (given) attr.default_value = read_attribute(*given, attr);
  attr.required = !given && !says(field, "optional");
  return attr;
}

void read_message(const SourceText& source, Condition& condition) {
  const std::string& text = source.text;
  size_t at = 0;
  for (size_t open; (open = text.find_first_of("{}", at)) != std::string::npos;) {
    const size_t close = text.find('}', open + 1);
    if (text[open] == '}' || close == std::string::npos)
      throw FormulaError(source.file, source.place_of(open), "this brace is unmatched");
    if (condition.shown.size() == kMostEntries)
      throw FormulaError(source.file, source.place_of(open), "this message shows too many values");
    condition.message += text.substr(at, open - at) + "{}";
    condition.shown.push_back(parse_expression(source.part(open + 1, close)));
    at = close + 1;
  }
  condition.message += text.substr(at);
}

std::vector<Condition> read_conditions(const std::optional<Field>& list) {
  std::vector<Condition> conditions;
  for (const Field& entry : list ? within_limit(*list).one_or_more() : std::vector<Field>()) {
    if (entry.is_map()) entry.allow_keys({"that", "else"}, "key of a condition");
    conditions.push_back({parse_expression(source_text(entry.is_map() ? entry.at("that") : entry))});
    if (const auto message = entry.is_map() ? entry.find("else") : std::nullopt)
      read_message(source_text(*message), conditions.back());
  }
  return conditions;
}

void read_signature(const Field& entry, Operator& op) {
  const Field inputs = entry.at("inputs");
  for (const auto& [name, field] : within_limit(inputs).entries()) {
    op.inputs.push_back(read_input_spec(name, field));
    if (op.inputs.back().arity == Arity::list && inputs.node().keys.size() > 1)
      name.fail("a list must be its operator's only input");
  }
  if (op.inputs.empty()) inputs.fail("an operator needs an input");
  if (const auto attrs = entry.find("attrs")) {
    for (const auto& [name, field] : within_limit(*attrs).entries()) {
      if (std::ranges::count(op.inputs, name.text(), &InputSpec::name) > 0)
        name.fail(fmt::format("'{}' is already an input", name.text()));
      op.attrs.push_back(read_attr_spec(name, field));
    }
  }
}

void read_updates(const Field& updates, Operator& op) {
  for (const Field& name : updates.one_or_more()) {
    const size_t index = name.one_of("input", names_of(op.inputs));
    if (std::ranges::count(op.updates, index) > 0)
      name.fail(fmt::format("'{}' is listed twice", name.text()));
    if (op.inputs[index].arity != Arity::required) name.fail("an optional input or a list cannot be updated");
    op.updates.push_back(index);
  }
}

Attributes read_example(const Field& example, const Operator& op) {
  const Variables variables(op);
  Attributes values;
  for (const auto& [name, field] : within_limit(example).entries()) {
    const Variable& variable =
        variables.all[name.one_of("axis, attribute or input's property", names_of(variables.all))];
    using Kind = Variable::Kind;
    const AttrType type = variable.kind == Kind::extents    ? AttrType::integers
                          : variable.kind == Kind::presence ? AttrType::boolean
                          : variable.kind == Kind::dtype    ? AttrType::dtype
                                                            : AttrType::integer;
    values.values[variable.name] = read_attribute(
        field, variable.kind == Kind::attribute ? op.attrs[variable.index] : AttrSpec{variable.name, type});
  }
  return values;
}

void add_callees(const Expression& expression, const Location& file, const FindCallee& find, Operator& op) {
  for (const Expression& part : expression.parts) add_callees(part, file, find, op);
  op.reads_returned |= expression.kind == Expression::Kind::call && expression.parts[0].source == "returned";
  if (expression.kind != Expression::Kind::member) return;
  const Expression& owner = expression.parts[0];
  if (owner.kind != Expression::Kind::name || owner.text != "ops") return;
  if (std::ranges::count(op.callees, expression.text, &Operator::name) == 0)
    op.callees.push_back(find(expression.text, {file.file, expression.place.line, expression.place.column}));
}

Operator read_entry(const Field& entry, bool is_stock, const std::optional<SourceText>& formula) {
  std::vector<std::string_view> keys = {"name",    "about", "inputs",  "attrs",    "require",    "assume",
                                        "updates", "eager", "formula", "examples", "conventions"};
  if (is_stock) keys.emplace_back("released");
  entry.allow_keys(keys, "key of an operator");
  Operator op;
  op.name = read_identifier(entry.at("name"));
  if (op.name == "graph")
    entry.at("name").fail("'graph' stands for a case with several nodes; choose another name");
  op.summary = about_of(entry);
  op.file = *entry.location().file;
  op.place = {entry.location().line, entry.location().column};
  op.definition = to_yaml(entry.node(), 2);
  op.is_stock = is_stock;
  op.needs_no_listing = !is_stock || says(entry, "released");
  read_signature(entry, op);
  op.requirements = read_conditions(entry.find("require"));
  op.assumptions = read_conditions(entry.find("assume"));
  op.conventions = read_conditions(entry.find("conventions"));
  if (const auto updates = entry.find("updates")) read_updates(*updates, op);
  op.is_eager = says(entry, "eager");
  op.formula = parse_formula(formula ? *formula : source_text(entry.at("formula")));
  if (const auto examples = entry.find("examples")) {
    for (const Field& example : within_limit(*examples).items())
      op.examples.push_back(read_example(example, op));
  }
  return op;
}

}  // namespace

std::shared_ptr<const Operator> read_definition(const Field& entry, bool is_stock,
                                                const FindCallee& find_callee,
                                                const std::optional<SourceText>& formula) {
  std::shared_ptr<Operator> op;
  try {
    op = std::make_shared<Operator>(read_entry(entry, is_stock, formula));
  } catch (const FormulaError& error) {
    throw InputError(error.what());
  }
  for (const Statement& statement : op->formula) {
    if (statement.target) add_callees(*statement.target, entry.location(), find_callee, *op);
    add_callees(statement.value, entry.location(), find_callee, *op);
  }
  for (const InputSpec& input : op->inputs) {
    if (input.unused) add_callees(*input.unused, entry.location(), find_callee, *op);
  }
  return op;
}

}  // namespace conform
