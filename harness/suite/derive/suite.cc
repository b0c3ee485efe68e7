#include "harness/suite/derive/suite.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/suite/derive/invalid.h"
#include "harness/suite/derive/valid.h"
#include "harness/suite/own_operators.h"
#include "harness/suite/strict_tags.h"
#include "harness/suite/vary/defined_call.h"
#include "harness/suite/vary/variations.h"
#include "harness/suite/views.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

constexpr int kMostRedraws = 8;
constexpr int64_t kRagged = 1031;

// Empty, one, two, whole blocks, past a block, ragged, a long row, and past 16 bits.
constexpr std::array<int64_t, 9> kEdgeExtents = {0, 1, 2, 64, 257, kRagged, 4096, 8199, 66'001};

std::vector<AttrValue> edge_values(const Variable& variable) {
  if (variable.kind == Variable::Kind::extent) return {kEdgeExtents.begin(), kEdgeExtents.end()};
  if (variable.kind == Variable::Kind::members) return {int64_t{1}, int64_t{2}, int64_t{33}, int64_t{130}};
  if (variable.kind != Variable::Kind::extents) return {};
  std::vector<AttrValue> values = {Shape{},   Shape{0},   Shape{1},       Shape{2, 0, 3}, Shape{3, 1, 2, 5},
                                   Shape{64}, Shape{257}, Shape{kRagged}, Shape{66'001}};
  if (variable.is_innermost)
    values.insert(values.end(), {Shape{3, kRagged}, Shape{kRagged, 3}, Shape{2, 4096}, Shape{65, 33}});
  return values;
}

// The choice, and then with each fill in place of the plain ones: for any domain, for no rounding, and for no
// ties.
std::vector<Choice> with_other_fills(const Choice& choice) {
  std::vector<Choice> choices = {choice};
  for (const NamedFill* fill :
       {&kPlainFills[1], &kPlainFills.back(), &kSeparatedFills.front(), &kSeparatedFills.back()}) {
    Choice filled = choice;
    bool differs = false;
    for (InputChoice& input : filled.inputs) {
      const auto is_its = [&](const NamedFill& each) { return &each == input.fill; };
      if (std::ranges::none_of(kFloatFills, is_its) && std::ranges::none_of(kIntegerFills, is_its))
        differs |= std::exchange(input.fill, fill) != fill;
    }
    if (differs) choices.push_back(std::move(filled));
  }
  return choices;
}

void redraw(Case& problem, bool is_finite, uint64_t seed) {
  for (int draw = 1; draw <= kMostRedraws && !is_conclusive(problem, is_finite, seed); ++draw)
    problem.stream = fmt::format("{}/{}", problem.id, draw);
}

std::string about_derived(const Case& problem, const Choice& choice, std::string_view topic,
                          const std::string& change) {
  const std::string& op = choice.op().name;
  if (problem.inference.refusal)
    return fmt::format("An invalid call of {}, which the backend must reject: {}.", op,
                       problem.inference.refusal->reason);
  for (const InputChoice& input : choice.inputs) {
    if (!input.fill->about.empty()) return fmt::format("{} ({}) on {}.", op, change, input.fill->about);
  }
  static const std::map<std::string_view, std::string_view> kChanged = {
      {"sizes", "at a size where kernels often go wrong"},
      {"options", "with other attributes, dtypes or optional inputs than usual"},
      {"broadcasts", "with an input that has to be broadcast from a smaller shape"},
      {"views", "with input that is not contiguous, or starts at an unaligned address"}};
  if (!kChanged.contains(topic))
    return fmt::format("A small, ordinary call of {} with contiguous inputs.", op);
  return fmt::format("{} {}: {}.", op, kChanged.at(topic), change);
}

// What is done to a problem's tensors once it is made.
using Placing = std::function<void(Case&)>;

class SuiteDeriver {
 public:
  explicit SuiteDeriver(const Selection& selection) : selection_(selection) {}

  void add_all(const Choice& plain) {
    add_plain(plain);
    add_sizes(plain);
    add_options(plain);
    add_broadcasts(plain);
    add_views(plain);
    add_values(plain, "");
    add_other_integer_dtypes(plain);
    add_nan_payloads(plain);
    // Sums go wrong in other ways once they are long.
    const auto inner = std::ranges::find_if(plain.variables->all, &Variable::is_innermost);
    if (inner == plain.variables->all.end()) return;
    const AttrValue ragged =
        inner->kind == Variable::Kind::extent ? AttrValue(kRagged) : AttrValue(Shape{3, kRagged});
    if (const auto longer = nearest_valid(plain.with(inner->name, ragged), inner->name))
      add_values(*longer, "," + label_of(*longer, inner->name));
  }

  void add_invalid(const Choice& plain) {
    for (auto& [change, problem] : invalid_variants(plain)) {
      set_identity(problem, plain, "invalid", change);
      problem.tags.emplace_back("invalid");
      problem.tier = Tier::smoke;
      if (is_new(problem)) cases_.push_back(std::move(problem));
    }
  }

  void absorb(SuiteDeriver& other) {
    left_out_.merge(other.left_out_);
    failures_.insert(failures_.end(), other.failures_.begin(), other.failures_.end());
    for (Case& problem : other.cases_) {
      if (std::ranges::count(names_, problem.name) == 0) names_.push_back(problem.name);
      if (is_new(problem)) cases_.push_back(std::move(problem));
    }
  }

  void note(const std::optional<FormulaFailure>& failure, bool is_guess = false) {
    if (!failure) return;
    // Libraries differ on empty problems, and a guessed number may be one that nobody would give.
    failures_.emplace_back(*failure).is_mistake &= !is_guess && !failure->is_empty;
  }

  // Throws InputError for a mistake in the formula.
  void add_warnings(const Operator& op, std::vector<std::string>& warnings) const {
    const Location location = location_of(op);
    for (const FormulaFailure& failure : failures_) {
      if (failure.is_mistake) location.fail(describe(op, failure));
    }
    if (!failures_.empty()) {
      // One that is not empty says more about the formula.
      const FormulaFailure shown = std::ranges::min(failures_, {}, &FormulaFailure::is_empty);
      warnings.push_back(fmt::format("{}: {}. Until then such calls are not tested", location.file_and_line(),
                                     describe(op, shown)));
    }
    std::map<DType, std::map<Conclusive, int>> counts;
    for (const auto& [id, left] : left_out_) {
      if (!ids_.contains(id)) ++counts[left.first][left.second];
    }
    std::vector<std::string> parts;
    for (const auto& [dtype, reasons] : counts) {
      for (const auto& [reason, count] : reasons) {
        parts.push_back(fmt::format("{} in {} ({})", count, name_of(dtype),
                                    reason == Conclusive::not_finite
                                        ? "the correct output has NaN or infinity"
                                        : "the error bound is too wide"));
      }
    }
    if (!parts.empty())
      warnings.push_back(
          fmt::format("some cases derived for {} are left out, since they could not test it: {}", op.name,
                      fmt::join(parts, ", ")));
  }

  std::vector<Case> finish() {
    std::ranges::stable_sort(cases_, {},
                             [&](const Case& problem) { return std::ranges::find(names_, problem.name); });
    return std::move(cases_);
  }

 private:
  static std::string label_of(const Choice& choice, const std::string& variable) {
    return fmt::format("{}={}", variable, id_text(choice.names.at(variable)));
  }

  static bool is_free_float(const Choice& choice, size_t index) {
    const InputSpec& input = choice.op().inputs[index];
    return choice.has(input) && !declares_values(input) && choice.inputs[index].fill != &kBitsFill &&
           (input.dtypes.empty() || std::ranges::all_of(input.dtypes, is_float));
  }

  static void set_identity(Case& problem, const Choice& choice, std::string_view topic, std::string label) {
    problem.about = about_derived(problem, choice, topic, label);
    if (std::ranges::any_of(choice.op().inputs, follows_case_dtype))
      label = fmt::format("dtype={}{}{}", name_of(choice.dtype), label.empty() ? "" : ",", label);
    if (choice.example > 0)
      label += fmt::format("{}example={}", label.empty() ? "" : ",", choice.example + 1);
    problem.name = fmt::format("{}/derived/{}", choice.op().name, topic);
    problem.id = problem.stream = problem.name + (label.empty() ? "" : "@" + label);
    problem.tags = {"derived"};
  }

  bool is_new(const Case& problem) {
    std::string text(is_tagged(problem, kNanPayloadTag) ? kNanPayloadTag : "");
    for (const std::string& line : describe(problem)) text += line + "\n";
    for (const TensorSpec& input : problem.inputs) text += to_string(input.desc) + describe_values(input);
    return !ids_.contains(problem.id) && texts_.insert(text).second && ids_.insert(problem.id).second;
  }

  // If the choice's own fills are not conclusive, the inputs that have plain ones try others.
  void add(const Choice& choice, std::string_view topic, const std::string& label,
           const Placing& place = {}) {
    if (const auto own = try_problem_of(choice); !own || own->inference.refusal)
      return note(formula_failure_of(choice), true);
    for (const Choice& filled : with_other_fills(choice)) {
      // A view may repeat elements, which a permutation does not survive.
      if (place && std::ranges::count(filled.inputs, kSeparatedFills.data(), &InputChoice::fill) > 0)
        continue;
      std::optional<Case> problem = try_problem_of(filled);
      if (!problem) continue;
      if (place) place(*problem);
      if ((place && !infer_again(*problem)) || problem->inference.refusal) return;
      set_identity(*problem, choice, topic, label);
      const auto is_empty = [](const TensorSpec& input) { return input.desc.count() == 0; };
      if (std::ranges::any_of(problem->inputs, is_empty)) problem->tags.emplace_back("empty");
      if (place) problem->tags.emplace_back("strided");
      if (topic == "plain" || topic == "options") problem->tier = Tier::smoke;
      const Conclusive conclusive =
          is_selected(selection_, *problem) ? conclusiveness_of(*problem, choice.is_finite) : Conclusive::yes;
      if (conclusive != Conclusive::yes) {
        left_out_.try_emplace(problem->id, problem->dtype, conclusive);
        continue;
      }
      left_out_.erase(problem->id);
      if (is_new(*problem)) cases_.push_back(std::move(*problem));
      return;
    }
  }

  void add_varied(const Choice& plain, std::string_view topic, const Variable& variable,
                  const AttrValue& value) {
    std::optional<FormulaFailure> failure;
    const std::optional<Choice> valid =
        nearest_valid(plain.with(variable.name, value), variable.name, &failure);
    note(failure, variable.kind == Variable::Kind::attribute && !std::holds_alternative<bool>(value) &&
                      plain.op().attrs[variable.index].words.empty());
    if (valid && valid->names.at(variable.name) != plain.names.at(variable.name))
      add(*valid, topic, label_of(*valid, variable.name));
  }

  // It comes first, and stays even if it is not conclusive.
  void add_plain(const Choice& plain) {
    add(plain, "plain", "");
    if (!cases_.empty()) return;
    Case problem = problem_of(plain);
    set_identity(problem, plain, "plain", "");
    problem.tier = Tier::smoke;
    redraw(problem, plain.is_finite, 0);
    if (is_new(problem)) cases_.push_back(std::move(problem));
  }

  // The other cases of random bits take any NaN for a NaN.
  void add_nan_payloads(const Choice& plain) {
    constexpr int64_t kBytesForSomeNans = 16384;
    const auto found = std::ranges::find_if(cases_, [](const Case& each) {
      return has_any_float_bits(each) && size_of(each).dense >= kBytesForSomeNans;
    });
    if (found == cases_.end()) return;
    Case problem = *found;
    set_identity(problem, plain, "values", "nan-payloads");
    problem.about = fmt::format("{} on random bits, whose NaNs must keep their payloads.", plain.op().name);
    problem.tags.emplace_back("convention");
    problem.tags.emplace_back(kNanPayloadTag);
    problem.tier = Tier::full;
    if (is_new(problem)) cases_.push_back(std::move(problem));
  }

  void add_sizes(const Choice& plain) {
    for (const Variable& variable : plain.variables->all) {
      for (const AttrValue& value : edge_values(variable)) add_varied(plain, "sizes", variable, value);
    }
    // A fast path may need every extent to be whole blocks.
    for (const int64_t extent : {1, 33, 128}) {
      Choice all = plain;
      for (const Variable& variable : plain.variables->all) {
        if (variable.kind == Variable::Kind::extent) all.names.values[variable.name] = extent;
        if (variable.kind == Variable::Kind::extents)
          all.names.values[variable.name] = Shape(variable.is_innermost ? 2 : 1, extent);
      }
      if (const auto valid = nearest_valid(all)) add(*valid, "sizes", fmt::format("all={}", extent));
    }
  }

  void add_options(const Choice& plain) {
    const Operator& op = plain.op();
    Choice bare = plain;
    for (const Variable& variable : plain.variables->all) {
      if (variable.kind == Variable::Kind::presence) {
        add_varied(plain, "options", variable, !plain.names.get<bool>(variable.name));
        bare.names.values[variable.name] = false;
      }
      if (variable.kind != Variable::Kind::attribute) continue;
      for (const AttrValue& value : likely_values(op, op.attrs[variable.index]))
        add_varied(plain, "options", variable, value);
    }
    add(bare, "options", "optional=none");
    for (const DTypeRow& row : kDTypeTable) add_dtype(plain, row);
  }

  // In each input that lists it, and then in all that take it.
  void add_dtype(const Choice& plain, const DTypeRow& row) {
    const std::string dtype(name_of(row.dtype));
    Choice all = plain;
    for (const InputSpec& input : plain.op().inputs) {
      const bool is_listed = (input.dtypes.size() > 1 || input.dtypes.empty()) &&
                             std::ranges::count(input.listed_dtypes(), row.dtype) > 0;
      if (is_listed)
        add(plain.with(dtype_variable(input), dtype), "options", dtype_variable(input) + "=" + dtype);
      if (is_listed || (input.takes_any_dtype && row.in_first_release))
        all.names.values[dtype_variable(input)] = dtype;
    }
    if (all.names.values != plain.names.values) add(all, "options", "all.dtype=" + dtype);
  }

  void add_broadcasts(const Choice& plain) {
    const Operator& op = plain.op();
    for (size_t i = 0; i < op.inputs.size(); ++i) {
      if (!plain.has(op.inputs[i]) ||
          std::ranges::none_of(pattern_of(op.inputs[i]), &AxisPattern::broadcasts))
        continue;
      for (const uint32_t axes : {1U, 2U, 4U, 8U, kDropsAxes - 2, ~1U, ~0U}) {
        Choice choice = plain;
        choice.inputs[i].broadcast = axes;
        add(choice, "broadcasts",
            fmt::format("{}={}", op.inputs[i].name,
                        id_text(shape_under(op, op.inputs[i], plain.names, axes))));
      }
    }
  }

  void add_views(const Choice& plain) {
    const Case sample = problem_of(plain);
    const Operator& op = plain.op();
    for (const std::string_view view :
         {"offset", "transposed", "interleaved", "padded", "pitched", "stepped", "broadcast_first"}) {
      const auto place = [view](TensorSpec& input) {
        // Repeats would break a permutation, or offsets that never fall.
        if (view == "broadcast_first" && input.fill.is_for_indices()) return;
        if (view == "offset") input.offset = 1;
        if (view != "offset")
          input.desc =
              make_strided_desc(input.desc.dtype, input.desc.shape, strides_of_view(view, input.desc.shape));
      };
      for (size_t i = 0; i < (op.takes_list() ? 1 : sample.inputs.size()); ++i)
        add(plain, "views", fmt::format("{}={}", sample.inputs[i].name, view),
            [&](Case& problem) { place(problem.inputs[i]); });
      add(plain, "views", fmt::format("all={}", view),
          [&](Case& problem) { std::ranges::for_each(problem.inputs, place); });
    }
  }

  // In one input, and then in all. With a `size`, only the first input and all.
  void add_values(const Choice& plain, const std::string& size) {
    add_fills(plain, size, kFloatFills, is_free_float);
    add_fills(plain, size, kIntegerFills, is_free_integer);
  }

  void add_other_integer_dtypes(const Choice& plain) {
    for (size_t i = 0; i < plain.inputs.size(); ++i) {
      const InputSpec& input = plain.op().inputs[i];
      if (input.dtypes.size() < 2) continue;
      for (const DType dtype : input.dtypes) {
        const Choice other = plain.with(dtype_variable(input), std::string(name_of(dtype)));
        if (is_free_integer(other, i))
          add_fills(other, "," + label_of(other, dtype_variable(input)), kIntegerFills, is_free_integer);
      }
    }
  }

  void add_fills(const Choice& plain, const std::string& size, std::span<const NamedFill> fills,
                 bool (*takes)(const Choice&, size_t)) {
    for (const NamedFill& fill : fills) {
      Choice all = plain;
      size_t count = 0;
      for (size_t i = 0; i < plain.inputs.size(); ++i) {
        if (!takes(plain, i)) continue;
        Choice one = plain;
        one.inputs[i].fill = all.inputs[i].fill = &fill;
        if (count++ == 0 || size.empty())
          add(one, "values", fmt::format("{}={}{}", plain.op().inputs[i].name, fill.name, size));
      }
      if (count > 1) add(all, "values", fmt::format("all={}{}", fill.name, size));
    }
  }

  const Selection& selection_;
  std::vector<Case> cases_;
  std::vector<std::string> names_;  // In the order to run them.
  std::set<std::string> ids_;
  std::set<std::string> texts_;
  std::map<std::string, std::pair<DType, Conclusive>> left_out_;  // By id.
  std::vector<FormulaFailure> failures_;
};

}  // namespace

std::vector<Case> derive_suite(const Operator& op, const Selection& selection,
                               std::vector<std::string>& warnings) {
  std::optional<FormulaFailure> failure;
  const std::vector<Choice> choices = plain_choices(op, &failure);
  SuiteDeriver deriver(selection);
  std::vector<SuiteDeriver> parts(choices.size(), deriver);
  parallel_chunks(std::ssize(parts), 1, [&](int64_t i, int64_t /*count*/) {
    parts[static_cast<size_t>(i)].add_all(choices[static_cast<size_t>(i)]);
  });
  parts.front().add_invalid(choices.front());
  deriver.note(failure);
  for (SuiteDeriver& part : parts) deriver.absorb(part);
  deriver.add_warnings(op, warnings);
  std::vector<Case> cases = deriver.finish();
  const std::optional<TypicalCall> call = typical_call_of(choices);
  if (call && may_select_variations(selection, call->name)) {
    std::vector<Case> varied = variations_of(*call);
    remove_inconclusive(varied, selection, choices.front().is_finite);
    std::ranges::move(varied, std::back_inserter(cases));
  }
  return cases;
}

void redraw_inconclusive(std::vector<Case>& cases, uint64_t seed) {
  if (seed == 0) return;
  parallel_chunks(std::ssize(cases), 1, [&](int64_t i, int64_t /*count*/) {
    Case& problem = cases[static_cast<size_t>(i)];
    if (!problem.is_derived || is_variation(problem) || problem.inference.refusal ||
        is_conclusive(problem, true, seed))
      return;
    redraw(problem, is_conclusive(problem, true), seed);
  });
}

std::vector<Case> drop_inconclusive(std::vector<Case>& cases, uint64_t seed,
                                    const ToleranceTable& tolerances) {
  const auto goes = [&](const Case& problem) {
    return problem.is_derived && !problem.inference.refusal && !problem.name.ends_with("/plain") &&
           !is_conclusive(problem, false, seed, tolerances);
  };
  std::vector<Case> dropped = take_out(cases, goes);
  if (cases.empty()) cases.swap(dropped);
  return dropped;
}

}  // namespace conform
