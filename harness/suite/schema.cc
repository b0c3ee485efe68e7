#include "harness/suite/schema.h"

#include <array>
#include <cctype>

#include <nlohmann/json.hpp>

#include "harness/suite/case.h"
#include "harness/suite/inputs/fill.h"
#include "harness/suite/read_call.h"
#include "harness/suite/stock_operators.h"
#include "harness/suite/views.h"

namespace conform {
namespace {

using Schema = nlohmann::ordered_json;

constexpr std::string_view kSkeleton =
#include "embedded/case_schema.inc"
    ;

Schema defined_as(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

Schema either(const Schema& first, const Schema& second) {
  return {{"anyOf", Schema::array({first, second})}};
}

Schema one_of_words(const std::vector<std::string_view>& words) {
  return either({{"enum", words}}, defined_as("open"));
}

// Editors offer the short names, and take the other spellings in either case.
Schema dtype_schema() {
  std::vector<std::string_view> names;
  std::string spellings;
  for (const DType dtype : kCaseDTypes) {
    names.push_back(name_of(dtype));
    for (const std::string_view spelling : spellings_of(dtype)) spellings.append("|").append(spelling);
  }
  std::string pattern;
  for (const char c : "^((torch|np|numpy)[.])?(" + spellings.substr(1) + ")$")
    pattern +=
        std::islower(c) != 0 ? std::string{'[', c, static_cast<char>(std::toupper(c)), ']'} : std::string{c};
  return either(one_of_words(names), {{"type", "string"}, {"pattern", pattern}});
}

Schema attribute_schema(const AttrSpec& attr) {
  constexpr std::array kByAttrType = {"integer", "real", "boolean", "open", "integers", "dtype"};
  Schema schema = defined_as(kByAttrType.at(static_cast<size_t>(attr.type)));
  if (!attr.words.empty()) schema = either({{"enum", attr.words}}, schema);
  schema["description"] = attr.help;
  return schema;
}

// What `op` demands of the `inputs` and `attrs` beside it, in a case or in a node.
Schema call_schema(const Operator& op) {
  Schema call;
  Schema& attrs = call["properties"]["attrs"] = {{"additionalProperties", false}};
  bool needs_attrs = false;
  for (const AttrSpec& attr : op.attrs) {
    attrs["properties"][std::string(attr.name)] = attribute_schema(attr);
    if (attr.required) attrs["required"].push_back(attr.name);
    needs_attrs |= attr.required;
  }
  if (needs_attrs) call["required"].push_back("attrs");
  if (!op.takes_list()) {
    Schema& inputs = call["properties"]["inputs"] = {{"additionalProperties", false}};
    for (const InputSpec& input : op.inputs) {
      inputs["properties"][std::string(input.name)]["description"] = input.help;
      if (input.arity == Arity::required) inputs["required"].push_back(input.name);
    }
  }
  Schema rule;
  rule["if"]["required"].push_back("op");
  rule["if"]["type"] = "object";
  rule["if"]["properties"]["op"]["const"] = op.name;
  rule["then"] = call;
  return rule;
}

}  // namespace

std::string case_file_schema() {
  Schema schema = Schema::parse(kSkeleton);
  Schema& definitions = schema["definitions"];
  std::vector<std::string_view> operators;
  for (const Operator* op : all_operators()) {
    operators.push_back(op->name);
    definitions["call"]["allOf"].push_back(call_schema(*op));
  }
  definitions["operator"] = one_of_words(operators);
  definitions["dtype"] = dtype_schema();
  definitions["attribute_type"] = one_of_words(attr_type_names());
  definitions["tier"] = one_of_words(tier_names());
  definitions["layout"] = one_of_words(layout_names());
  definitions["view"] = one_of_words(view_names());
  definitions["fill_name"] = one_of_words(names_of(fill_forms()));
  definitions["fusion"] = one_of_words(fusion_names());
  return schema.dump(2) + "\n";
}

}  // namespace conform
