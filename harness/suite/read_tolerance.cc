#include "harness/suite/read_tolerance.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include "harness/suite/read_call.h"
#include "harness/system/errors.h"
#include "references/tensor/suggest.h"

namespace conform {
namespace {

double read_allowance(const Field& map, std::string_view key, double otherwise) {
  const std::optional<Field> field = map.find(key);
  if (!field) return otherwise;
  if (!std::isfinite(field->real()) || field->real() < 0)
    field->fail(fmt::format("{} must be finite and not negative", key));
  return field->real();
}

const FloatFormat* read_format(const Field& field) {
  if (field.text() == "tf32" || field.text() == "TF32") return &kTf32;
  if (field.text() == "fp22" || field.text() == "FP22") return &kFp22;
  const std::optional<DType> dtype = parse_dtype(field.text());
  if (dtype && is_float(*dtype)) return &format_of(*dtype);
  std::vector<std::string_view> names = {kTf32.name, kFp22.name};
  for (const DType known : kCaseDTypes) {
    if (is_float(known)) names.push_back(name_of(known));
  }
  field.fail(unknown_name("float type", field.text(), names));
}

Tolerance read_tolerance(const Field& field, DType dtype, Tolerance tolerance) {
  field.allow_keys({"atol", "rtol", "ulps", "accumulator", "intermediate"});
  const bool is_fixed = field.find("atol") || field.find("rtol");
  const bool has_formats = field.find("accumulator") || field.find("intermediate");
  if (is_fixed && (has_formats || field.find("ulps"))) {
    field.fail(
        "atol and rtol replace the error bound, so they cannot go with ulps, accumulator or intermediate");
  }
  if (is_fixed)
    return {.fixed = FixedTolerance{read_allowance(field, "atol", 0), read_allowance(field, "rtol", 0)}};
  if (has_formats && !is_float(dtype)) field.fail("an integer dtype has no accumulator or intermediate type");
  tolerance.fixed.reset();
  tolerance.ulps = read_allowance(field, "ulps", tolerance.ulps);
  if (const auto format = field.find("accumulator")) tolerance.accumulator = read_format(*format);
  if (const auto format = field.find("intermediate")) {
    tolerance.intermediate = read_format(*format);
    if (tolerance.intermediate == &default_intermediate(dtype)) tolerance.intermediate = nullptr;
  }
  return tolerance;
}

void read_dtype_tolerances(const Field& map, const std::string& op, ToleranceTable& table) {
  for (const auto& [key, value] : map.entries()) {
    if (op.empty() && !parse_dtype(key.text())) {
      std::vector<std::string_view> keys = {"version", "operators"};
      for (const DType dtype : kCaseDTypes) {
        if (dtype != DType::boolean) keys.push_back(name_of(dtype));
      }
      (void)key.one_of("key", keys);
      continue;
    }
    const DType dtype = key.dtype();
    const Tolerance inherited = table.with(RoundingRule::anywhere).at("", dtype);
    if (!table.entries.emplace(std::pair(op, dtype), read_tolerance(value, dtype, inherited)).second)
      key.fail(fmt::format("{} is given twice", name_of(dtype)));
  }
}

}  // namespace

FixedTolerance read_fixed_tolerance(const Field& field) {
  field.allow_keys({"atol", "rtol"});
  if (!field.find("atol") && !field.find("rtol")) field.fail("a tolerance needs atol, rtol or both");
  return {read_allowance(field, "atol", 0), read_allowance(field, "rtol", 0)};
}

ToleranceTable read_tolerances(const std::string& name, RoundingRule rounding,
                               std::vector<std::string_view> own) {
  ToleranceTable table{.rounding = rounding};
  if (name == "budget") return table;
  if (name == "torch") {
    // The defaults of torch.testing.assert_close.
    for (const auto& [dtype, rtol] :
         std::map<DType, double>{{DType::f16, 1e-3}, {DType::bf16, 1.6e-2}, {DType::f32, 1.3e-6}}) {
      table.entries[{"", dtype}].fixed = {1e-5, rtol};
    }
    table.entries[{"", DType::f64}].fixed = {1e-7, 1e-7};
    return table;
  }
  if (std::error_code ignored; !std::filesystem::exists(name, ignored)) {
    throw InputError(fmt::format("--tolerance {}: this is not 'budget', 'torch' or an existing file", name));
  }
  const std::vector<YamlPointer> documents = read_yaml_file(name);
  if (documents.empty()) throw InputError(fmt::format("{}: the file is empty", name));
  return parse_tolerances(documents, rounding, std::move(own));
}

ToleranceTable parse_tolerances(const std::vector<YamlPointer>& documents, RoundingRule rounding,
                                std::vector<std::string_view> own) {
  ToleranceTable table{.rounding = rounding, .is_from_file = true};
  for (const std::string_view stock : operator_names(nullptr)) {
    if (std::ranges::count(own, stock) == 0) own.push_back(stock);
  }
  for (const YamlPointer& document : documents) {
    const Field file(*document, nullptr, "the tolerance file");
    if (const auto version = file.find("version"); version && version->integer() != 1) {
      version->fail("this conform reads tolerance files of version 1");
    }
    read_dtype_tolerances(file, "", table);
    if (const auto operators = file.find("operators")) {
      for (const auto& [op, dtypes] : operators->entries())
        read_dtype_tolerances(dtypes, std::string(own[op.one_of("operator", own)]), table);
    }
  }
  return table;
}

}  // namespace conform
