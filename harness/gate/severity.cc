#include "harness/gate/severity.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "references/tensor/dtype.h"
#include "reports/failure_groups.h"
#include "reports/wording.h"

namespace conform {
namespace {

// Elements near their bound come and go with the order of a sum, and a small count varies the most.
constexpr double kCountFactor = 2;
constexpr double kCountSlack = 4;
// Errors are rounded up to a power of two, so these allow two steps and four. The largest of a few errors may
// be small by chance.
constexpr double kErrorFactor = 5;
constexpr double kErrorFactorOfFew = 20;
constexpr int64_t kFewErrors = 8;
constexpr double kOffTheMap = 1 << ErrorMap::kLargest;

// To a power of two, or to two digits where that would be long.
double error_rounded_up(double error) {
  if (error <= kOffTheMap) return std::exp2(std::ceil(std::log2(std::max(error, 1.0))));
  return std::strtod(fmt::format("{:.2g}", 1.05 * error).c_str(), nullptr);
}

// The map's last level has no upper end, but the worst elements may give one.
double error_beyond_the_map(const Discrepancy& discrepancy) {
  double largest = kOffTheMap;
  for (const WrongElement& element : discrepancy.worst) {
    const double ratio = std::abs(element.actual - element.expected) / element.allowed;
    if (std::isfinite(ratio)) largest = std::max(largest, ratio);
  }
  return error_rounded_up(largest);
}

// The map gives no size for elements that have no bound, as in a sum that must be correctly rounded. One ulp
// serves for them all, since the smallest value's would vary the most.
double ulps_without_bound(const Discrepancy& discrepancy) {
  double distance = 0;
  double size = 0;
  for (const WrongElement& element : discrepancy.worst) {
    if (element.allowed != 0 || element.unwritten || !std::isfinite(element.actual - element.expected))
      continue;
    distance = std::max(distance, std::abs(element.actual - element.expected));
    size = std::max(size, std::abs(element.expected));
  }
  if (const std::optional<DType> dtype = parse_dtype(discrepancy.dtype); dtype && is_float(*dtype))
    distance /= format_of(*dtype).ulp(size > 0 ? size : 1);
  return distance;
}

bool has_finite_errors(const OutputErrors& errors) {
  return errors.wrong - errors.nonfinite > errors.unwritten;
}

OutputErrors errors_in(const Discrepancy& discrepancy, bool has_unwritten) {
  const double elements =
      std::accumulate(discrepancy.shape.begin(), discrepancy.shape.end(), 1.0, std::multiplies());
  OutputErrors errors{.output = discrepancy.output,
                      .wrong = discrepancy.wrong,
                      .elements = static_cast<int64_t>(std::clamp(elements, 0.0, 0x1p62))};
  if (!discrepancy.map) return errors;
  const auto& histogram = discrepancy.map->histogram;
  errors.unit = discrepancy.map->unit;
  errors.nonfinite = histogram[ErrorMap::kNotFinite];
  // A wrong byte may equal the poison by chance.
  errors.unwritten = has_unwritten ? histogram[ErrorMap::kUnwritten] : 0;
  if (!has_finite_errors(errors)) return errors;
  ErrorMap::Level level = ErrorMap::kLargest;
  while (level > ErrorMap::kPasses && histogram.at(level) == 0) --level;
  errors.error = level == ErrorMap::kLargest ? error_beyond_the_map(discrepancy) : std::ldexp(1.0, level);
  if (histogram[ErrorMap::kNoBudget] == 0) return errors;
  if (const double ulps = error_rounded_up(ulps_without_bound(discrepancy)); ulps >= errors.error) {
    errors.error = ulps;
    errors.unit = ErrorMap::Unit::ulp;
  }
  return errors;
}

const OutputErrors* errors_of_output(const Severity& severity, std::string_view output) {
  for (const std::string_view name : {output, kOtherOutputs}) {
    const auto found = std::ranges::find(severity, name, &OutputErrors::output);
    if (found != severity.end()) return &*found;
  }
  return nullptr;
}

double valueless(const OutputErrors& errors) {
  return static_cast<double>(errors.nonfinite) + static_cast<double>(errors.unwritten);
}

bool is_clearly_worse(const OutputErrors& was, const OutputErrors& is) {
  const auto is_many_more = [&](double before, double after) {
    const bool is_all = is.elements > 0 && after >= static_cast<double>(is.elements);
    return after > kCountFactor * before + (is_all ? 0 : kCountSlack);
  };
  const auto is_new_or_many_more = [&](double before, double after) {
    return (before == 0 && after > 0) || is_many_more(before, after);
  };
  // A NaN that became a number is no worse, however wrong the number.
  const bool errors_compare =
      has_finite_errors(is) && (was.wrong == 0 || has_finite_errors(was)) && valueless(is) >= valueless(was);
  return is_many_more(static_cast<double>(was.wrong), static_cast<double>(is.wrong)) ||
         is_new_or_many_more(valueless(was), valueless(is)) ||
         is_new_or_many_more(static_cast<double>(was.unwritten), static_cast<double>(is.unwritten)) ||
         (errors_compare &&
          is.error > (was.wrong < kFewErrors ? kErrorFactorOfFew : kErrorFactor) * was.error);
}

std::string largest_error_text(double error, ErrorMap::Unit unit) {
  if (std::isinf(error)) return "errors of any size";
  const bool is_whole = error < 1e9 && error == std::floor(error);
  std::string size =
      "up to " + (is_whole ? with_commas(static_cast<int64_t>(error)) : fmt::format("{:g}", error));
  if (error == kOffTheMap) size = "over " + with_commas(static_cast<int64_t>(kOffTheMap / 2));
  if (unit == ErrorMap::Unit::budget) return "error/bound " + size;
  return fmt::format("off by {}{}", size, unit == ErrorMap::Unit::ulp ? " ulp" : "");
}

// " (error/bound up to 64, 3 unwritten)"
std::string details_of_errors(const OutputErrors* errors, ErrorMap::Unit unit) {
  if (errors == nullptr || errors->wrong == 0) return "";
  std::vector<std::string> parts;
  if (has_finite_errors(*errors)) parts.push_back(largest_error_text(errors->error, unit));
  if (errors->nonfinite > 0) parts.push_back(with_commas(errors->nonfinite) + " NaN or infinite");
  if (errors->unwritten > 0) parts.push_back(with_commas(errors->unwritten) + " unwritten");
  return fmt::format(" ({})", fmt::join(parts, ", "));
}

std::string contrast_output(const std::string& output, const OutputErrors* was, const OutputErrors* is) {
  ErrorMap::Unit unit = ErrorMap::Unit::budget;
  for (const OutputErrors* errors : {was, is}) {
    if (errors != nullptr) unit = errors->unit.value_or(unit);
  }
  std::string before = "no wrong elements";
  if (was != nullptr && was->wrong > 0)
    before = was->wrong == kAnyCount ? "wrong elements" : counted(was->wrong, "wrong element");
  const std::string after = is == nullptr || is->wrong == 0
                                ? "none"
                                : fmt::format("{} of {}", with_commas(is->wrong), with_commas(is->elements));
  return fmt::format("{} had {}{}, and now has {}{}", output, before, details_of_errors(was, unit), after,
                     details_of_errors(is, unit));
}

}  // namespace

Severity severity_of(const Result& result) {
  Severity severity;
  for (const Discrepancy& discrepancy : result.discrepancies)
    severity.push_back(errors_in(discrepancy, result.kind == FailureKind::unwritten));
  // A test of a whole output failed, with every element in its bound.
  if (severity.empty() && is_about_elements(result.kind) && result.elements_compared > 0)
    severity.push_back({.output = std::string(kOtherOutputs), .wrong = 0, .error = 1});
  return severity;
}

std::vector<std::string> worse_outputs(const Severity& before, const Severity& after) {
  std::vector<std::string> outputs;
  if (before.empty()) return outputs;
  for (const OutputErrors& is : after) {
    const OutputErrors* was = errors_of_output(before, is.output);
    if (was == nullptr ? is.wrong > 0 : is_clearly_worse(*was, is)) outputs.push_back(is.output);
  }
  return outputs;
}

std::string contrast_outputs(const Severity& before, const Severity& after,
                             const std::vector<std::string>& outputs) {
  std::vector<std::string> parts;
  parts.reserve(outputs.size());
  for (const std::string& output : outputs)
    parts.push_back(
        contrast_output(output, errors_of_output(before, output), errors_of_output(after, output)));
  return fmt::format("{}", fmt::join(parts, "; "));
}

Severity raised_to(Severity before, const Severity& after) {
  for (const std::string& output : worse_outputs(before, after)) {
    OutputErrors raised = *std::ranges::find(after, output, &OutputErrors::output);
    if (const OutputErrors* was = errors_of_output(before, output)) {
      if (has_finite_errors(*was))
        raised.error = has_finite_errors(raised) ? std::max(raised.error, was->error) : was->error;
      for (const auto count : {&OutputErrors::wrong, &OutputErrors::nonfinite, &OutputErrors::unwritten})
        raised.*count = std::max(raised.*count, was->*count);
    }
    const auto own = std::ranges::find(before, output, &OutputErrors::output);
    (own == before.end() ? before.emplace_back() : *own) = std::move(raised);
  }
  return before;
}

}  // namespace conform
