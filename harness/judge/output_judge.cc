#include "harness/judge/output_judge.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <tuple>

#include <fmt/format.h>

#include "harness/judge/compare.h"
#include "harness/judge/judgement.h"
#include "references/tensor/convert.h"

namespace conform {
namespace {

constexpr size_t kMostWorst = 8;
constexpr size_t kMostOutputsShown = 4;
constexpr int64_t kStep = 2048;
constexpr std::string_view kOtherNans =
    "a NaN came back with another sign or payload, which fails only in a case with the tag nan_payload";

double distance_between(double a, double b) { return std::isnan(a - b) ? INFINITY : std::abs(a - b); }

// The error of a wrong element that has no error bound, in its dtype's own steps.
double steps_off(const WrongElement& element, DType dtype) {
  const double distance = std::abs(element.actual - element.expected);
  // Two s64 values may round to one double.
  return is_float(dtype) ? distance / format_of(dtype).ulp(std::abs(element.expected))
                         : std::max(distance, 1.0);
}

// `ratio` is the element's error/bound, in an output that has bounds.
ErrorMap::Level level_of(const WrongElement& element, DType dtype, std::optional<double> ratio) {
  if (element.unwritten) return ErrorMap::kUnwritten;
  if (!std::isfinite(element.actual) || !std::isfinite(element.expected)) return ErrorMap::kNotFinite;
  return level_of_error(ratio ? *ratio : steps_off(element, dtype));
}

ErrorMap::Unit unit_of(DType dtype, bool has_bounds) {
  if (has_bounds) return ErrorMap::Unit::budget;
  return is_float(dtype) ? ErrorMap::Unit::ulp : ErrorMap::Unit::integer;
}

}  // namespace

void OutputJudge::Tally::add_wrong(Wrong wrong) {
  const auto rank = [](const Wrong& x) { return std::tuple(-x.ratio, -x.distance, x.position); };
  if (worst.size() == kMostWorst && rank(wrong) > rank(worst.back())) return;
  const auto place = std::ranges::upper_bound(worst, rank(wrong), {}, rank);
  worst.insert(place, std::move(wrong));
  if (worst.size() > kMostWorst) worst.pop_back();
}

void OutputJudge::Tally::merge(const Tally& other) {
  seen += other.seen;
  wrong += other.wrong;
  unwritten += other.unwritten;
  unbounded += other.unbounded;
  other_nans += other.other_nans;
  has_bounds = has_bounds || other.has_bounds;
  ratio = std::max(ratio, other.ratio);
  for (const Wrong& element : other.worst) add_wrong(element);
}

OutputJudge::OutputJudge(std::string name, const TensorView& got, const OutputRule& rule,
                         std::optional<Poison> poison)
    : name_(std::move(name)),
      got_(got),
      dtype_(got.desc.dtype),
      rule_(rule),
      poison_(poison),
      mapper_(got.desc.shape) {}

void OutputJudge::allow(const WholeTensorTests& tests) {
  // The tests measure errors against correct rounding, which these tolerances give up.
  if (!rule_.tolerance.fixed && rule_.tolerance.ulps == 0 && rule_.tolerance.accumulator == &kF32)
    whole_.emplace(tests, dtype_);
}

bool OutputJudge::is_poison(const std::byte* element) const {
  return poison_ && load_bits(dtype_, element) == poison_bits(poison_pattern(*poison_, dtype_), dtype_);
}

void OutputJudge::commit(const Tally& tally) {
  const std::lock_guard lock(mutex_);
  total_.merge(tally);
}

void OutputJudge::bits(int64_t first, int64_t count, const std::byte* expected) {
  if (rule_.loosens_bits) {
    std::vector<double> exact(static_cast<size_t>(count));
    widen(dtype_, expected, count, exact.data());
    values(first, exact, std::vector<double>(exact.size()));
    return;
  }
  const int64_t size = size_of(dtype_);
  std::vector<std::byte> buffer;
  const std::byte* got = got_.bits(first, count, buffer);
  Tally tally{.seen = count};
  const bool all_equal = std::memcmp(got, expected, static_cast<size_t>(count * size)) == 0;
  std::vector<ErrorMap::Level> levels(all_equal ? 0 : static_cast<size_t>(count));
  for (int64_t i = 0; !all_equal && i < count; ++i, got += size, expected += size) {
    if (load_bits(dtype_, got) == load_bits(dtype_, expected)) continue;
    const WrongElement element{.expected = load_scalar(dtype_, expected),
                               .actual = load_scalar(dtype_, got),
                               .unwritten = is_poison(got)};
    // Making a signalling NaN quiet sets one bit, which may give the poison.
    const bool is_written =
        !element.unwritten || std::has_single_bit(load_bits(dtype_, got) ^ load_bits(dtype_, expected));
    if (!rule_.keeps_nan_payloads && std::isnan(element.expected) && std::isnan(element.actual) &&
        is_written) {
      ++tally.other_nans;
      continue;
    }
    ++tally.wrong;
    tally.unwritten += element.unwritten ? 1 : 0;
    tally.add_wrong({first + i, INFINITY, distance_between(element.actual, element.expected), element});
    levels[static_cast<size_t>(i)] = level_of(element, dtype_, std::nullopt);
  }
  if (tally.wrong > 0) mapper_.add(first, levels);
  for (Wrong& wrong : tally.worst) {
    // A double shows any other integer exactly.
    if (!is_float(dtype_) && dtype_ != DType::s64) break;
    const int64_t back = (first + count - wrong.position) * size;
    wrong.element.expected_bits = fmt::format("0x{:0{}x}", load_bits(dtype_, expected - back), 2 * size);
    wrong.element.actual_bits = fmt::format("0x{:0{}x}", load_bits(dtype_, got - back), 2 * size);
  }
  commit(tally);
}

void OutputJudge::judge_each(int64_t first, const double* got, std::span<const double> exact,
                             const double* bounds, Tally& tally) {
  std::vector<ErrorMap::Level> levels;  // Empty while all pass.
  std::vector<std::byte> buffer;
  const std::byte* bits = got_.bits(first, std::ssize(exact), buffer);
  for (size_t i = 0; i < exact.size(); ++i, bits += size_of(dtype_)) {
    const ElementVerdict verdict = judge_element(got[i], exact[i], bounds[i], dtype_, rule_.tolerance);
    // From 16 bits a float's poison is NaN, which would otherwise pass where NaN is right.
    const bool unwritten = is_poison(bits) && (!verdict.passes || (is_float(dtype_) && size_of(dtype_) > 1));
    if (verdict.passes && !unwritten) {
      tally.unbounded += std::isinf(bounds[i]) ? 1 : 0;
      tally.ratio = std::max(tally.ratio, verdict.ratio);
      continue;
    }
    const double ratio = unwritten ? INFINITY : verdict.ratio;
    ++tally.wrong;
    tally.unwritten += unwritten ? 1 : 0;
    tally.ratio = std::max(tally.ratio, ratio);
    const WrongElement element{
        .expected = exact[i], .actual = got[i], .allowed = verdict.allowed, .unwritten = unwritten};
    tally.add_wrong({first + static_cast<int64_t>(i), ratio, distance_between(got[i], exact[i]), element});
    levels.resize(exact.size());
    levels[i] = level_of(element, dtype_, tally.has_bounds ? std::optional(ratio) : std::nullopt);
  }
  mapper_.add(first, levels);
}

void OutputJudge::rows(const OutputRows& where, std::span<const double> exact,
                       std::span<const double> bounds) {
  const bool can_screen = !rule_.tolerance.fixed && rule_.tolerance.ulps == 0;
  Tally tally{.seen = std::ssize(exact), .has_bounds = is_float(dtype_) || !can_screen};
  Screen passed;
  alignas(64) std::array<double, kStep> got;
  for (int64_t done = 0, count = 0; done < std::ssize(exact); done += count) {
    const int64_t column = done % where.length;
    const int64_t at = where.first + done / where.length * where.pitch + column;
    count = std::min(kStep, where.length - column);
    const std::span part(exact.data() + done, static_cast<size_t>(count));
    got_.values(at, count, got.data());
    if (std::ssize(exact) == where.length) {
      got_.read_ahead_of(at, count);
    } else {
      got_.read_ahead(at + TensorReader::kRowsAhead * where.pitch, 1, count, 0);
    }
    const Screen screen = can_screen ? screen_block(got.data(), part, bounds.data() + done, dtype_,
                                                    whole_ && whole_->tests_rms(), passed.ratio)
                                     : Screen{};
    if (!screen.all_pass) {
      judge_each(at, got.data(), part, bounds.data() + done, tally);
      continue;
    }
    passed = {true, screen.ratio, passed.rms_sum + screen.rms_sum, passed.rms_count + screen.rms_count};
    if (whole_) whole_->add_bias(at, got.data(), part);
  }
  tally.ratio = std::max(tally.ratio, passed.ratio);
  if (whole_) whole_->add_rms(passed.rms_sum, passed.rms_count);
  commit(tally);
}

// One wrong byte in 256 equals the poison by chance, and one wrong half of a byte in 16.
bool OutputJudge::has_unwritten() const {
  return total_.unwritten > (size_of(dtype_) == 1 ? total_.wrong / (is_packed(dtype_) ? 2 : 32) : 0);
}

Discrepancy OutputJudge::discrepancy() const {
  const Shape& shape = got_.desc().shape;
  Discrepancy found{name_, std::string(name_of(dtype_)), shape, total_.wrong};
  for (const Wrong& wrong : total_.worst) {
    WrongElement& element = found.worst.emplace_back(wrong.element);
    element.index = coordinates_of(wrong.position, shape);
    element.unwritten = element.unwritten && has_unwritten();
    if (total_.has_bounds) element.budget_used = wrong.ratio;
  }
  found.map = mapper_.map(unit_of(dtype_, total_.has_bounds));
  return found;
}

std::string OutputJudge::describe_wrong() const {
  const auto some = [&](int64_t count, std::string_view one, std::string_view several) {
    return fmt::format("{} of {} elements of {} {}", count, total_.seen, name_, count == 1 ? one : several);
  };
  if (!has_unwritten()) return some(total_.wrong, "is wrong", "are wrong");
  const std::string text = some(total_.unwritten, "was never written", "were never written");
  const int64_t others = total_.wrong - total_.unwritten;
  return others == 0 ? text
                     : fmt::format("{}, and {} more {} wrong", text, others, others == 1 ? "is" : "are");
}

void OutputJudge::add_to(Judgement& judgement) const {
  if (total_.seen != got_.desc().count()) {
    throw std::logic_error(fmt::format("the reference gave {} of the {} elements of {}", total_.seen,
                                       got_.desc().count(), name_));
  }
  if (total_.seen > total_.unbounded || total_.seen == 0) ++judgement.outputs_compared;
  judgement.elements_compared += total_.seen - total_.unbounded;
  judgement.elements_unjudged += total_.unbounded;
  if (total_.has_bounds) judgement.budget_used = std::max(judgement.budget_used.value_or(0), total_.ratio);
  if (total_.seen > 0) add_check(judgement, total_.has_bounds ? "values" : "exact");

  if (total_.other_nans > 0 && std::ranges::count(judgement.remarks, kOtherNans) == 0)
    judgement.remarks.emplace_back(kOtherNans);

  const std::string message = total_.wrong > 0 ? describe_wrong() : whole_ ? whole_->test(judgement) : "";
  if (message.empty()) return;
  judgement.status = Status::fail;
  judgement.kind = has_unwritten() ? FailureKind::unwritten : judgement.kind.value_or(FailureKind::mismatch);
  if (judgement.discrepancies.size() >= kMostOutputsShown) return;
  judgement.message += judgement.message.empty() ? message : "; " + message;
  if (total_.wrong > 0) judgement.discrepancies.push_back(discrepancy());
}

}  // namespace conform
