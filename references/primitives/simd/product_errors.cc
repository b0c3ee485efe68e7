#include "references/primitives/simd/product_errors.h"

#include "references/primitives/bounded.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/primitives/simd/product_errors.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

template <class Real>
void bound_row(ProductRow<Real> row, const ColumnPatterns& columns, SumRules rules, Planes<double> out) {
  const double* alike = columns.alike.data();
  const double* order = columns.order.data();
  const double* mean = columns.mean.data();
  const double* lost = columns.lost.data();
  const double* rms = columns.rms.data();
  const double* spread = columns.spread.data();
  const double row_norm = row.pattern.rms * std::sqrt(rules.n);
  const double row_doubt = row.pattern.rms * row.pattern.spread;
  const double row_alike = alike_share(row.pattern);
  const double root_margin = std::sqrt(row.margin) * (1 + 0x1p-23);
  for_each_vector<double>(std::ssize(columns.alike), [=](auto d, int64_t i) HWY_ATTR {
    // As pattern_of_products, and then SumError::with.
    const auto one = hn::Set(d, 1.0);
    auto likely =
        hn::MulAdd(hn::Set(d, rules.of_alike), hn::Min(hn::LoadU(d, alike + i), hn::Set(d, row_alike)),
                   hn::Set(d, rules.independent));
    likely = hn::Add(likely, hn::Min(hn::Add(hn::LoadU(d, lost + i), hn::Set(d, row.pattern.lost)), one));
    const auto ordered = hn::MulAdd(hn::LoadU(d, order + i), hn::Set(d, row.pattern.order + row.pattern.mean),
                                    hn::Mul(hn::LoadU(d, mean + i), hn::Set(d, row.pattern.order)));
    const hn::Rebind<float, decltype(d)> floats;
    // The estimate is two deviations over what unrelated lines give on average.
    const auto rss =
        row.squares != nullptr
            ? hn::Mul(hn::PromoteTo(d, hn::Sqrt(hn::LoadU(floats, row.squares + i))), hn::Set(d, root_margin))
            : hn::Mul(hn::LoadU(d, rms + i),
                      hn::MulAdd(hn::LoadU(d, spread + i), hn::Set(d, row_doubt), hn::Set(d, row_norm)));
    auto reach = rss;
    if (!hn::AllTrue(d, hn::Eq(ordered, hn::Zero(d))))
      reach = hn::MulAdd(rss, hn::Sqrt(hn::Mul(ordered, hn::Set(d, rules.n / 4))), rss);

    const auto sum = load_doubles(d, row.sum + i);
    const auto size = hn::Abs(sum);
    auto error = hn::Mul(likely, hn::Max(hn::Add(size, reach), load_doubles(d, row.largest_partial + i)));
    error = hn::MulAdd(hn::Set(d, 2 * rules.operand_error), hn::Add(size, hn::Add(rss, rss)), error);
    if (row.absolute != nullptr)
      error =
          hn::Min(error, hn::Mul(load_doubles(d, row.absolute + i), hn::Set(d, rules.worst * row.margin)));
    error = hn::IfThenElseZero(hn::Gt(rss, hn::Zero(d)), hn::Add(error, hn::Set(d, rules.underflow)));
    hn::StoreU(sum, d, out.value + i);
    hn::StoreU(error, d, out.error + i);
    hn::StoreU(hn::Mul(error, hn::Set(d, 1 / kDeviations)), d, out.typical + i);
  });
}

template <class Real>
void keep_largest(const Real* sums, int64_t count, Real* largest) {
  for_each_vector<Real>(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto size = hn::Abs(hn::LoadU(d, sums + i));
    const auto so_far = hn::LoadU(d, largest + i);
    hn::StoreU(hn::IfThenElse(hn::Gt(size, so_far), size, so_far), d, largest + i);
  });
}

}  // namespace

void bound_f64_row(const ProductRow<double>& row, const ColumnPatterns& columns, const SumRules& rules,
                   const Planes<double>& out) {
  bound_row(row, columns, rules, out);
}
void bound_f32_row(const ProductRow<float>& row, const ColumnPatterns& columns, const SumRules& rules,
                   const Planes<double>& out) {
  bound_row(row, columns, rules, out);
}

void keep_largest_f64(const double* sums, int64_t count, double* largest) {
  keep_largest(sums, count, largest);
}
void keep_largest_f32(const float* sums, int64_t count, float* largest) {
  keep_largest(sums, count, largest);
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(bound_f64_row);
HWY_EXPORT(bound_f32_row);
HWY_EXPORT(keep_largest_f64);
HWY_EXPORT(keep_largest_f32);

ColumnPatterns::ColumnPatterns(std::span<const Pattern> patterns)
    : alike(patterns.size()),
      order(patterns.size()),
      mean(patterns.size()),
      lost(patterns.size()),
      rms(patterns.size()),
      spread(patterns.size()) {
  for (size_t i = 0; i < patterns.size(); ++i) {
    alike[i] = alike_share(patterns[i]);
    order[i] = patterns[i].order;
    mean[i] = patterns[i].mean;
    lost[i] = patterns[i].lost;
    rms[i] = patterns[i].rms;
    spread[i] = patterns[i].spread;
  }
}

void bound_products(const ProductRow<double>& row, const ColumnPatterns& columns, const SumRules& rules,
                    const Planes<double>& out) {
  HWY_DYNAMIC_DISPATCH(bound_f64_row)(row, columns, rules, out);
}
void bound_products(const ProductRow<float>& row, const ColumnPatterns& columns, const SumRules& rules,
                    const Planes<double>& out) {
  HWY_DYNAMIC_DISPATCH(bound_f32_row)(row, columns, rules, out);
}

void keep_largest_sizes(const double* sums, int64_t count, double* largest) {
  HWY_DYNAMIC_DISPATCH(keep_largest_f64)(sums, count, largest);
}
void keep_largest_sizes(const float* sums, int64_t count, float* largest) {
  HWY_DYNAMIC_DISPATCH(keep_largest_f32)(sums, count, largest);
}

}  // namespace conform
#endif
