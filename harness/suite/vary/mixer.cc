#include "harness/suite/vary/mixer.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "harness/suite/derive/valid.h"
#include "harness/suite/inputs/random.h"
#include "harness/suite/vary/oddities.h"
#include "harness/suite/vary/sizes.h"

namespace conform {
namespace {

constexpr int kCandidates = 8;
constexpr int kMostTries = 6;

// Of any magnitude, and with any alignment.
SizeClass random_size(Sampler& rng) {
  const int64_t bits = rng.chance(85) ? rng.between(1, 12) : rng.between(13, 21);
  const int64_t unit = rng.pick({1, 1, 2, 4, 8, 16, 32, 64, 128, 1024});
  const int64_t size =
      round_up(rng.between(int64_t{1} << (bits - 1), int64_t{1} << bits), std::min(unit, int64_t{1} << bits));
  return {size + (rng.chance(15) ? rng.pick({-1, 1}) : 0),
          std::max(rng.chance(70) ? kLongWork : 4 * kLongWork, 5 * size)};
}

SizeClass random_class(Sampler& rng) {
  const int64_t most = rng.chance(25) ? 200'000 : 2000;
  const auto count =
      std::ranges::lower_bound(kSizeClasses, most, {}, &SizeClass::size) - kSizeClasses.begin();
  return kSizeClasses.at(rng.index(static_cast<size_t>(count)));
}

// Sizes of one magnitude and alignment take the same path through most kernels.
std::string feature_of(const std::string& axis, int64_t size) {
  const auto bits = static_cast<uint64_t>(size);
  return fmt::format("{} {} {}", axis, (std::bit_width(bits) + 1) / 2,
                     std::min(std::countr_zero(bits), 6) / 3);
}

// The same call but for one thing that a cache's key might omit.
void add_earlier_call(const TypicalCall& call, Sampler& rng, Mixer::Mixed& mixed) {
  Variation earlier = mixed.variation;
  if (!earlier.oddities.empty() && rng.chance(50)) {
    earlier.oddities.clear();
  } else if (earlier.options != call.typical().options && rng.chance(50)) {
    earlier.options = call.typical().options;
  } else if (!earlier.sizes.empty()) {
    int64_t& one = earlier.sizes[rng.index(earlier.sizes.size())];
    int64_t& other = earlier.sizes[rng.index(earlier.sizes.size())];
    if (&one == &other) one = ceil_div(one, 2);
    std::swap(one, other);
  }
  const std::optional<Case> made = call.case_of(earlier);
  if (made && work_of(*made, kProductsPerWork) <= 4 * kLongWork)
    mixed.problem.after = std::make_shared<Case>(*made);
}

}  // namespace

Sampler seeded_sampler(const std::string& name, bool conventions) {
  return {[key = derive_key(0, name), drawn = uint64_t{0}]() mutable {
            return mix_bits(key + mix_bits(++drawn));
          },
          conventions};
}

struct Mixer::Plan {
  Variation variation;
  std::vector<std::pair<size_t, SizeClass>> sizes;  // Still to be set.
};

std::vector<std::pair<Variation, Oddity>> oddities_with_options(const TypicalCall& call) {
  std::vector<std::pair<Variation, Oddity>> found;
  std::set<std::string> inputs;
  const auto add = [&](const Variation& variation) {
    const std::optional<Case> made = call.try_make(variation);
    const auto is_known = [&](const TensorSpec& input) { return inputs.contains(input.name); };
    if (!made || std::ranges::all_of(made->inputs, is_known)) return;
    const bool is_first = inputs.empty();
    for (Oddity& oddity : oddities_of(call, *made)) {
      const bool is_of_input = std::ranges::count(made->inputs, oddity.input, &TensorSpec::name) > 0;
      if (is_first || (is_of_input && !inputs.contains(oddity.input)))
        found.emplace_back(variation, std::move(oddity));
    }
    for (const TensorSpec& input : made->inputs) inputs.insert(input.name);
  };
  add(call.typical());
  for (size_t option = 0; option < call.options.size(); ++option) {
    Variation variation = call.typical();
    while (++variation.options[option] < call.options[option].size()) add(variation);
  }
  return found;
}

Mixer::Mixer(const TypicalCall& call, bool is_fuzzing) : call_(call), is_fuzzing_(is_fuzzing) {
  for (auto& [variation, oddity] : oddities_with_options(call)) {
    if (oddity.kind != Oddity::Kind::far_offsets && (oddity.kind != Oddity::Kind::graph || is_fuzzing))
      oddities_.push_back(std::move(oddity));
  }
}

Mixer::Plan Mixer::random_plan(Sampler& rng, const Variation* start) const {
  Plan plan{start != nullptr ? *start : call_.typical(rng.index(call_.points.size()))};
  Variation& variation = plan.variation;
  variation.after.reset();
  // Most keep a fast path, and some test what is left when every condition fails.
  for (int changes = start != nullptr ? rng.pick({1, 2}) : rng.pick({2, 2, 3, 3, 4, 6}); changes > 0;
       --changes) {
    const int64_t kind = rng.between(1, 100);
    if (kind <= 30 && !call_.options.empty()) {
      const size_t option = rng.index(call_.options.size());
      variation.options[option] = rng.index(call_.options[option].size());
    } else if (kind <= 75 && !call_.sizes.empty()) {
      const size_t axis = rng.index(call_.sizes.size());
      plan.sizes.emplace_back(axis, is_fuzzing_ && rng.chance(70) ? random_size(rng) : random_class(rng));
    } else if (!oddities_.empty()) {
      const Oddity& oddity = oddities_[rng.index(oddities_.size())];
      // Two inputs' hard values multiply, and leave little to compare.
      std::erase_if(variation.oddities, [&](const Oddity& other) {
        return other.input == oddity.input || (other.kind == oddity.kind && other.kind != Oddity::Kind::view);
      });
      variation.oddities.push_back(oddity);
    }
  }
  std::ranges::stable_sort(variation.oddities, {}, &Oddity::kind);
  // The longest comes last, so that the others make room for it.
  std::ranges::stable_sort(plan.sizes, {}, [](const auto& size) { return size.second.size; });
  return plan;
}

std::optional<Mixer::Mixed> Mixer::carry_out(const Plan& plan) const {
  Variation variation = plan.variation;
  for (const auto& [axis, wanted] : plan.sizes) variation.sizes[axis] = wanted.size;
  std::optional<Sized> sized;
  if (!call_.sizes.empty()) {
    const auto [axis, wanted] = plan.sizes.empty()
                                    ? std::pair(size_t{0}, SizeClass{variation.sizes[0], 4 * kLongWork})
                                    : plan.sizes.back();
    sized = with_size(call_, variation, axis, wanted);
    if (!sized) return std::nullopt;
    variation = sized->variation;
  }
  std::optional<Case> problem = call_.case_of(variation, sized ? &sized->made : nullptr);
  if (!problem) return std::nullopt;
  return Mixed{std::move(variation), std::move(*problem)};
}

std::optional<Mixer::Mixed> Mixer::draw(Sampler& rng, const Variation* start, const std::string& path) {
  const auto pairs_of = [&](const Plan& plan) {
    Variation unsized = plan.variation;
    unsized.sizes = call_.typical().sizes;
    std::vector<std::string> features = call_.changes_of(unsized);
    features.insert(features.end(), {call_.points[unsized.point], path});
    for (const auto& [axis, wanted] : plan.sizes)
      features.push_back(feature_of(call_.sizes[axis].name, wanted.size));
    std::set<uint64_t> pairs;
    for (const std::string& first : features) {
      for (const std::string& second : features) pairs.insert(derive_key(0, first) + derive_key(0, second));
    }
    return pairs;
  };
  for (int tries = 0; tries < kMostTries; ++tries) {
    std::optional<Plan> best;
    int64_t best_share = -1;
    for (int candidate = 0; candidate < kCandidates; ++candidate) {
      Plan plan = random_plan(rng, start);
      const std::set<uint64_t> pairs = pairs_of(plan);
      // A count would always choose the plan with the most changes.
      const int64_t share =
          4 * std::ranges::count_if(pairs, [&](uint64_t pair) { return !met_.contains(pair); }) /
          std::ssize(pairs);
      if (share > best_share) best = std::move(plan);
      best_share = std::max(share, best_share);
    }
    if (std::optional<Mixed> mixed = carry_out(*best)) {
      met_.merge(pairs_of(*best));
      if (rng.chance(is_fuzzing_ ? 15 : 0)) add_earlier_call(call_, rng, *mixed);
      return mixed;
    }
  }
  return std::nullopt;
}

}  // namespace conform
