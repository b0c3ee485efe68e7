#include "references/formula/signature.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "references/formula/formula.h"

namespace conform {
namespace formula {
namespace {

// One word of a shape, and the extents that it has to match.
struct Match {
  const InputSpec* input;
  Tensor tensor;
  const AxisPattern* pattern;
  Shape extents;
};

std::vector<Match> matches_of(const InputSpec& input, const Tensor& tensor) {
  if (!input.shape) return {};
  const std::vector<AxisPattern>& patterns = *input.shape;
  const bool has_many = std::ranges::count(patterns, AxisPattern::Kind::many, &AxisPattern::kind) > 0;
  const size_t named = patterns.size() - (has_many ? 1 : 0);
  require(has_many ? tensor->rank() >= named : tensor->rank() == named, "{} is {}, but \"{}\" has {}{} {}",
          input.name, to_string(tensor->shape), input.shape_text, has_many ? "at least " : "", named,
          named == 1 ? "axis" : "axes");
  std::vector<Match> matches;
  auto at = tensor->shape.begin();
  for (const AxisPattern& pattern : patterns) {
    const auto end =
        at + static_cast<int64_t>(pattern.kind == AxisPattern::Kind::many ? tensor->rank() - named : 1);
    if (pattern.extent.source != "_") matches.push_back({&input, tensor, &pattern, Shape(at, end)});
    at = end;
  }
  return matches;
}

class AxisBinder {
 public:
  explicit AxisBinder(Tracer& tracer) : tracer_(tracer), names_(tracer.names()) {}

  // Plain names come first, then what can be solved from them, and last what may broadcast.
  void bind(std::vector<Match> matches) {
    std::ranges::stable_sort(matches, {}, [](const Match& match) {
      return std::pair(match.pattern->broadcasts, match.pattern->broadcasts
                                                      ? match.extents == Shape{1}
                                                      : match.pattern->extent.kind != Expression::Kind::name);
    });
    while (!matches.empty()) {
      const auto next =
          std::ranges::find_if(matches, [&](const Match& match) { return unknowns_of(match).size() <= 1; });
      if (next == matches.end()) {
        throw FormulaError(
            tracer_.op().file, matches[0].pattern->extent.place,
            fmt::format("the shapes do not determine {}", fmt::join(unknowns_of(matches[0]), " and ")));
      }
      next->pattern->kind == AxisPattern::Kind::many ? bind_many(*next) : bind_one(*next);
      matches.erase(next);
    }
  }

 private:
  [[nodiscard]] std::vector<std::string> unknowns_of(const Match& match) const {
    std::vector<std::string> unknowns = names_in(match.pattern->extent);
    std::erase_if(unknowns, [&](const std::string& name) {
      return names_.contains(name) && !names_.at(name).is_none();
    });
    return unknowns;
  }

  [[noreturn]] static void fail(const Match& match, const std::string& reason) {
    const InputSpec& input = *match.input;
    throw InvalidProblem(fmt::format("{} is {}, but must have the shape \"{}\"{}, where {}", input.name,
                                     to_string(match.tensor->shape), input.shape_text,
                                     input.help.empty() ? "" : " (" + input.help + ")", reason));
  }

  void bind_many(const Match& match) {
    const std::string& name = match.pattern->extent.text;
    if (!unknowns_of(match).empty()) {
      names_[name] = match.extents;
      if (match.pattern->broadcasts) may_grow_.insert(name);
      return;
    }
    const Shape known = tracer_.plain(match.pattern->extent).integers();
    const std::optional<Shape> both =
        match.pattern->broadcasts ? broadcast_shapes(known, match.extents) : match.extents;
    if (!both || (*both != known && !may_grow_.contains(name)))
      fail(match, fmt::format("{} is {}", name, to_string(known)));
    names_[name] = *both;
  }

  void bind_one(const Match& match) {
    const Expression& extent = match.pattern->extent;
    const int64_t wanted = match.extents[0];
    const auto value = [&] {
      return at_place(tracer_.op(), extent, [&] { return tracer_.plain(extent).integer(); }).integer();
    };
    const std::vector<std::string> unknowns = unknowns_of(match);
    if (unknowns.empty()) {
      if (value() != wanted && !(match.pattern->broadcasts && wanted == 1))
        fail(match, fmt::format("{} is {}", extent.source, value()));
      return;
    }
    // The least value that reaches the extent, which rises with it.
    Value& unknown = names_[unknowns[0]];
    int64_t low = 0;
    unknown = wanted;
    if (extent.kind == Expression::Kind::name) return;
    int64_t high = 1;
    for (unknown = high; high < std::max<int64_t>(wanted, 1 << 30) && value() < wanted; unknown = high)
      high = checked_multiply(high, 2);
    while (low < high) {
      const int64_t middle = low + (high - low) / 2;
      unknown = middle;
      value() < wanted ? low = middle + 1 : high = middle;
    }
    unknown = low;
    if (value() != wanted)
      fail(match, fmt::format("no {} makes {} equal to {}", unknowns[0], extent.source, wanted));
  }

  Tracer& tracer_;
  Names& names_;
  std::set<std::string> may_grow_;
};

std::string complaint_of(const Condition& condition, Tracer& tracer) {
  std::string text = condition.message;
  size_t at = 0;
  for (const Expression& shown : condition.shown) {
    const std::string value = tracer.plain(shown).show();
    at = text.find("{}", at);
    text.replace(at, 2, value);
    at += value.size();
  }
  if (!text.empty()) return text;
  std::vector<std::string> values;
  for (const std::string& name : names_in(condition.holds)) {
    if (tracer.names().contains(name))
      values.push_back(fmt::format("{} is {}", name, tracer.names()[name].show()));
  }
  return fmt::format("`{}` is false{}{}", condition.holds.source, values.empty() ? "" : ": ",
                     fmt::join(values, ", "));
}

bool holds(const Condition& condition, Tracer& tracer) {
  return at_place(tracer.op(), condition.holds, [&] { return tracer.plain(condition.holds).truth(); })
      .truth();
}

// One that makes no sense for an invalid problem does not apply to it.
void check_assumptions(const Operator& op, Tracer& tracer, bool shapes_match) {
  for (const Condition& condition : op.assumptions) {
    try {
      if (!holds(condition, tracer)) throw BrokenAssumption(complaint_of(condition, tracer));
    } catch (const InvalidProblem&) {
      continue;
    } catch (const FormulaError&) {
      if (shapes_match) throw;
    }
  }
}

}  // namespace

std::vector<std::string> names_in(const Expression& expression) {
  if (expression.kind == Expression::Kind::name) return {expression.text};
  std::vector<std::string> names;
  const bool calls_name = expression.kind == Expression::Kind::call &&
                          (expression.parts[0].kind == Expression::Kind::name || calls_operator(expression));
  for (const Expression& part : std::span(expression.parts).subspan(calls_name ? 1 : 0)) {
    for (std::string& name : names_in(part)) {
      if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    }
  }
  return names;
}

std::vector<std::string> axis_names_of(const Operator& op) {
  std::vector<std::string> known = parameters_of(op);
  known.emplace_back("_");
  const auto given = std::ssize(known);
  for (const InputSpec& input : op.inputs) {
    for (const AxisPattern& pattern : input.shape.value_or(std::vector<AxisPattern>())) {
      for (std::string& name : names_in(pattern.extent)) {
        if (std::ranges::count(known, name) == 0) known.push_back(std::move(name));
      }
    }
  }
  return {known.begin() + given, known.end()};
}

void check_dtypes(const Operator& op, InputDescs inputs) {
  std::optional<DType> shared;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] == nullptr) continue;
    const InputSpec& input = op.inputs[op.takes_list() ? 0 : i];
    const DType dtype = inputs[i]->dtype;
    try {
      check_packable(*inputs[i]);
    } catch (const InvalidProblem& error) {
      throw BrokenAssumption(error.what());
    }
    require<BrokenAssumption>(
        inputs[i]->layout != Layout::tiles_128x4 || !op.is_stock || !op.needs_no_listing,
        "{} is in layout 128x4, which is for the scales of quantised operators", input.name);
    if (std::ranges::count(input.other_dtypes, dtype) > 0) continue;
    const bool is_float_of_case = input.dtypes.empty() && !input.takes_any_dtype;
    if (is_float_of_case || op.takes_list()) {
      shared = shared.value_or(dtype);
      require<BrokenAssumption>(dtype == shared, "the operands mix {} and {}", name_of(*shared),
                                name_of(dtype));
    }
    require<BrokenAssumption>(!is_float_of_case || is_float(dtype), "{} is {}, not a float", input.name,
                              name_of(dtype));
    require<BrokenAssumption>(!is_float_of_case || lowest_of(dtype) < 0, "{} is {}, which holds only scales",
                              input.name, name_of(dtype));
    std::vector<std::string_view> names(input.dtypes.size());
    std::ranges::transform(input.dtypes, names.begin(), [](DType each) { return name_of(each); });
    require<BrokenAssumption>(names.empty() || std::ranges::count(input.dtypes, dtype) > 0,
                              "{} is {}, not {}", input.name, name_of(dtype), fmt::join(names, " or "));
  }
}

Names bind_signature(const Operator& op, Names names, Trace& trace) {
  Tracer tracer(op, std::move(names), trace);
  try {
    std::vector<Match> matches;
    for (const InputSpec& input : op.inputs) {
      const Value& given = tracer.names().at(input.name);
      for (const Value& each : given.is_tuple() ? given.tuple() : Tuple{given}) {
        if (!each.is_none()) std::ranges::move(matches_of(input, each.tensor()), std::back_inserter(matches));
      }
    }
    AxisBinder(tracer).bind(std::move(matches));
  } catch (const InvalidProblem&) {
    check_assumptions(op, tracer, false);
    throw;
  }
  for (const std::string& name : axis_names_of(op)) tracer.names().try_emplace(name);
  check_assumptions(op, tracer, true);
  for (const Condition& condition : op.requirements) {
    if (!holds(condition, tracer)) throw InvalidProblem(complaint_of(condition, tracer));
  }
  return std::move(tracer.names());
}

}  // namespace formula

// An input of the output's shape names all its axes. Failing that, an extent that has only one name does.
std::vector<std::string_view> axis_names_from_shapes(const Operator& op, InputDescs inputs,
                                                     const Shape& output) {
  std::map<int64_t, std::set<std::string_view>> by_extent;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::optional<std::vector<AxisPattern>>& patterns = op.inputs[op.takes_list() ? 0 : i].shape;
    if (inputs[i] == nullptr || !patterns) continue;
    std::vector<std::string_view> names;
    for (const AxisPattern& pattern : *patterns) {
      const bool is_one = pattern.kind == AxisPattern::Kind::one;
      const bool is_named =
          is_one && pattern.extent.kind == Expression::Kind::name && pattern.extent.text != "_";
      names.insert(names.end(), is_one ? 1 : inputs[i]->rank() + 1 - patterns->size(),
                   is_named ? std::string_view(pattern.extent.text) : "");
    }
    if (inputs[i]->shape == output) return names;
    for (size_t axis = 0; axis < names.size(); ++axis) by_extent[inputs[i]->shape[axis]].insert(names[axis]);
  }
  std::vector<std::string_view> names;
  for (const int64_t extent : output)
    names.push_back(by_extent[extent].size() == 1 ? *by_extent[extent].begin() : "");
  return names;
}

}  // namespace conform
