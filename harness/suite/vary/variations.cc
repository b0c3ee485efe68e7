#include "harness/suite/vary/variations.h"

#include <algorithm>
#include <set>

#include "harness/suite/derive/valid.h"
#include "harness/suite/vary/mixer.h"
#include "harness/suite/vary/oddities.h"
#include "harness/suite/vary/sizes.h"

namespace conform {
namespace {

constexpr int kLeastMixed = 30;
constexpr int kMixedPerOption = 3;

class VariationLister {
 public:
  explicit VariationLister(const TypicalCall& call) : call_(call), ragged_sizes_(sizes_off_tiles(call)) {
    for (size_t point = 0; point < call.points.size(); ++point)
      typical_.push_back(call.make(call.typical(point)));
  }

  // Ids follow from the order, so a new rule goes last.
  std::vector<Case> list() {
    add_at_every_point(call_.typical());
    add_options();
    add_sizes();
    add_oddities();
    add_sequences();
    add_mixed();
    add_unit_axes();
    add_first_input(call_.typical());
    for_each_option([&](const Variation& variation) { add_first_input(variation); });
    return std::move(cases_);
  }

 private:
  bool keep(std::optional<Case> problem) {
    if (problem && ids_.insert(problem->id).second) cases_.push_back(std::move(*problem));
    return problem.has_value();
  }

  bool add(const Variation& variation) {
    const Variation typical = call_.typical();
    const bool is_made = variation.sizes == typical.sizes && variation.options == typical.options;
    return keep(call_.case_of(variation, is_made ? &typical_[variation.point] : nullptr));
  }

  void add_at_every_point(Variation variation) {
    for (variation.point = 0; variation.point < call_.points.size(); ++variation.point) add(variation);
  }

  // Most faults need no particular dtype, so the points take turns.
  size_t next_point() { return turn_++ % call_.points.size(); }

  // Or at the first after it where the variation is valid and not skipped.
  void add_at_next_point(Variation variation) {
    for (size_t tries = 0; tries < call_.points.size(); ++tries) {
      variation.point = next_point();
      if (add(variation)) return;
    }
  }

  template <class Visit>
  void for_each_option(const Visit& visit) const {
    for (size_t option = 0; option < call_.options.size(); ++option) {
      Variation variation = call_.typical();
      while (++variation.options[option] < call_.options[option].size()) visit(variation);
    }
  }

  std::optional<Sized> add_size(Variation variation, size_t axis, const SizeClass& wanted) {
    variation.point = next_point();
    std::optional<Sized> sized = with_size(call_, variation, axis, wanted);
    if (sized && !keep(call_.case_of(sized->variation, &sized->made)) && wanted.tier != Tier::huge)
      add_at_next_point(sized->variation);
    return sized;
  }

  // Each also meets a long axis, where the work is split and an epilogue must be applied once.
  void add_options() {
    size_t turn = 0;
    for_each_option([&](const Variation& variation) {
      add_at_every_point(variation);
      add_at_every_point(ragged(variation));
      add_widened(variation);
      add_at_next_point(of_ones(variation));
      Variation strided = variation;
      strided.oddities = {all_strided()};
      add_at_every_point(strided);
      for (size_t axis = 0; axis < call_.sizes.size(); ++axis) {
        if (call_.sizes[axis].typical >= 16)
          add_size(variation, axis, {turn++ % 3 == 0 ? 2055 : 2048, kUsualWork});
      }
    });
  }

  void add_sizes() {
    for (size_t axis = 0; axis < call_.sizes.size(); ++axis) {
      const bool is_tiled = call_.sizes[axis].typical >= 16;
      for (const SizeClass& wanted : kSizeClasses) {
        // An axis such as a batch has no tiles, and only counts blocks.
        if (!is_tiled && wanted.size > 8 && wanted.size != 65 && wanted.size != 1031 && wanted.size != 65'600)
          continue;
        const std::optional<Sized> sized = add_size(call_.typical(), axis, wanted);
        if (!sized || !is_tiled) continue;
        if (sized->work <= kUsualWork) add_at_every_point(sized->variation);
        if (sized->work <= kUsualWork && wanted.size % 8 != 0) add_widened(sized->variation);
        if (wanted.size == 4104 || wanted.size == 32'777) add_hard_values(*sized, axis);
      }
    }
    add_at_every_point(squared());
    add_at_every_point(ragged(call_.typical()));
    add_at_every_point(of_ones(call_.typical()));
  }

  // In the inputs that have the long axis.
  void add_hard_values(const Sized& sized, size_t axis) {
    for (const Oddity& oddity : oddities_of(call_, sized.made)) {
      const auto input = std::ranges::find(sized.made.inputs, oddity.input, &TensorSpec::name);
      const bool is_hard = oddity.label.starts_with("masked") || oddity.label == "uneven";
      const bool is_summed = oddity.label == "shifted" || oddity.label == "extreme";
      if (oddity.kind != Oddity::Kind::values || !(is_hard || is_summed)) continue;
      if (input == sized.made.inputs.end() ? !is_summed : is_summed && sized.made.inputs.size() > 1) continue;
      if (input != sized.made.inputs.end() &&
          std::ranges::max(input->desc.shape) < sized.variation.sizes[axis])
        continue;
      Variation variation = sized.variation;
      variation.oddities = {oddity};
      if (oddity.label.starts_with("masked") || sized.variation.sizes[axis] < 8192)
        add_at_next_point(variation);
    }
  }

  // Equal sizes hide a mix-up of axes, but let one tensor be two operands.
  [[nodiscard]] Variation squared() const {
    Variation variation = call_.typical();
    std::ranges::replace_if(variation.sizes, [](int64_t size) { return size >= 16; }, 64);
    return variation;
  }

  // Every axis that can ends inside a tile.
  [[nodiscard]] Variation ragged(Variation variation) const {
    variation.sizes = ragged_sizes_;
    return variation;
  }

  static Variation of_ones(Variation variation) {
    std::ranges::fill(variation.sizes, 1);
    return variation;
  }

  void add_widened(Variation variation) {
    variation.oddities = {widening()};
    for (variation.point = call_.points.size(); variation.point-- > 0;) {
      if (typical_[variation.point].dtype == DType::f32 && add(variation)) return;
    }
  }

  void add_oddities() {
    for (auto& [variation, oddity] : oddities_with_options(call_)) {
      variation.oddities = {oddity};
      if (oddity.kind == Oddity::Kind::view && oddity.input != "all") {
        add_at_every_point(variation);
      } else if (oddity.kind == Oddity::Kind::far_offsets) {
        add(variation);
      } else {
        add_at_next_point(variation);
      }
      if (oddity.kind == Oddity::Kind::view) add_at_next_point(ragged(variation));
      variation.sizes = squared().sizes;
      if (oddity.kind == Oddity::Kind::storage) add_at_next_point(variation);
      if (oddity.label == "transposed" || oddity.label == "pitched") views_.push_back(oddity);
    }
  }

  void add_after(Variation variation, Variation earlier) {
    variation.point = earlier.point = next_point();
    variation.after = std::make_shared<Variation>(std::move(earlier));
    add(variation);
  }

  // Each pair has the same key in a cache that forgets one thing.
  void add_sequences() {
    const Variation typical = call_.typical();
    for (size_t axis = 0; axis < typical.sizes.size(); ++axis) {
      Variation other = typical;
      other.sizes[axis] *= 2;
      add_after(other, typical);
      add_after(typical, other);
      // The same number of elements.
      int64_t& next = other.sizes[(axis + 1) % typical.sizes.size()];
      next /= 2;
      if (next > 0 && other.sizes != typical.sizes) add_after(other, typical);
    }
    for_each_option([&](const Variation& variation) { add_after(variation, typical); });
    for (const Oddity& view : views_) {
      Variation other = typical;
      other.oddities = {view};
      if (view.input != "all") add_after(other, typical);
    }
    for (size_t point = 1; point < call_.points.size(); ++point) {
      Variation other = call_.typical(point);
      other.after = std::make_shared<Variation>(call_.typical(point - 1));
      add(other);
    }
  }

  void add_unit_axes() {
    for (size_t axis = 0; axis < call_.sizes.size(); ++axis) {
      Variation variation = call_.typical();
      variation.sizes[axis] = 1;
      variation.oddities = {odd_unit_strides()};
      add_at_every_point(variation);
    }
  }

  void add_first_input(Variation variation) {
    const std::optional<Case> made = call_.try_make(variation);
    if (!made) return;
    for (const Oddity& oddity : oddities_of_first(*made)) {
      variation.oddities = {oddity};
      add_at_next_point(variation);
    }
  }

  void add_mixed() {
    int count = kLeastMixed;
    for_each_option([&](const Variation& /*variation*/) { count += kMixedPerOption; });
    Mixer mixer(call_, /*is_fuzzing=*/false);
    Sampler rng = seeded_sampler(call_.name, false);
    for (; count > 0; --count) {
      if (std::optional<Mixer::Mixed> mixed = mixer.draw(rng)) keep(std::move(mixed->problem));
    }
  }

  const TypicalCall& call_;
  Shape ragged_sizes_;
  std::vector<Case> typical_;  // By point.
  std::vector<Oddity> views_;  // Those that sequences use.
  std::vector<Case> cases_;
  std::set<std::string> ids_;
  size_t turn_ = 0;
};

}  // namespace

std::vector<Case> variations_of(const TypicalCall& call) { return VariationLister(call).list(); }

std::vector<Case> remove_inconclusive(std::vector<Case>& cases, const Selection& selection, bool is_finite) {
  return take_out(cases, [&](const Case& problem) {
    return is_variation(problem) && is_selected(selection, problem) && !is_conclusive(problem, is_finite);
  });
}

bool may_select_variations(const Selection& selection, const std::string& name) {
  const auto may_match = [&](const std::string& glob) {
    const size_t wild = glob.find_first_of("*?[\\");
    const std::string start = glob.substr(0, wild);
    return glob == name || start.starts_with(name + "@") ||
           (wild != std::string::npos && name.starts_with(start));
  };
  const auto excludes = [&](const std::string& glob) { return glob_matches(glob, name); };
  return selection.tier > Tier::smoke && std::ranges::count(selection.excluded_tags, kVariedTag) == 0 &&
         std::ranges::none_of(selection.excludes, excludes) &&
         (selection.filters.empty() || std::ranges::any_of(selection.filters, may_match));
}

}  // namespace conform
