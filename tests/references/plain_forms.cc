#include "tests/references/plain_forms.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace conform {
namespace {

using Terms = std::vector<double>;

constexpr double kU = 0x1p-24;

double at(const Operand& x, const Shape& index) {
  return load_scalar(x.view.desc.dtype,
                     x.view.data + offset_of(x.view.desc, index) * size_of(x.view.desc.dtype));
}

Terms terms(int64_t n, const std::function<double(int64_t)>& term) {
  Terms result;
  for (int64_t i = 0; i < n; ++i) result.push_back(term(i));
  return result;
}

double sum(const Terms& t, double (*of)(double) = [](double x) { return x; }) {
  double total = 0;
  for (const double x : t) total += of(x);
  return total;
}

double absolute(const Terms& t) {
  return sum(t, [](double x) { return std::abs(x); });
}
double rss(const Terms& t) {
  return std::sqrt(sum(t, [](double x) { return x * x; }));
}

struct Rule {
  explicit Rule(const Operand& x)
      : h(x.view.desc.dtype == DType::f32 ? 0 : format_of(x.view.desc.dtype).unit_roundoff()),
        tau(format_of(x.view.desc.dtype).smallest_subnormal() / 2) {}

  [[nodiscard]] double c(double n) const {
    return kU * (8 + 4 * std::sqrt(n) + (h > 0 ? n / 2 : 0)) + 0.1 * std::pow(n * kU, 1.5);
  }
  [[nodiscard]] double error(const Terms& t) const {
    const auto n = static_cast<double>(t.size());
    const double worst = kU * (4 + 2 * n) * absolute(t);
    return std::min(worst, c(n) * (std::abs(sum(t)) + rss(t)));
  }

  double h;
  double tau;
};

Exact weight_norm(const Operand& v, const Operand& g, size_t dim) {
  const Rule rule(v);
  const Shape& shape = v.view.desc.shape;
  std::vector<Terms> squares(shape[dim]);
  for (int64_t i = 0; i < element_count(shape); ++i) {
    squares[coordinates_of(i, shape)[dim]].push_back(std::pow(at(v, coordinates_of(i, shape)), 2));
  }
  const Terms norms = terms(shape[dim], [&](int64_t s) { return std::sqrt(sum(squares[s])); });
  const Terms errors = terms(shape[dim], [&](int64_t s) { return rule.error(squares[s]); });
  Exact exact;
  for (int64_t i = 0; i < element_count(shape); ++i) {
    const Shape index = coordinates_of(i, shape);
    const double norm = norms[index[dim]];
    const double gain = at(g, {index[dim]});
    const double w = gain * at(v, index) / norm;
    exact.values.push_back(w);
    exact.bounds.push_back(std::abs(w) * (errors[index[dim]] / (2 * norm * norm) + 6 * kU + 3 * rule.h) +
                           2 * rule.tau * (std::abs(w) / norm + std::abs(at(v, index)) + std::abs(gain)));
  }
  return exact;
}

Exact matmul(const Operand& a, const Operand& b, bool transpose_b) {
  const Shape& left = a.view.desc.shape;
  const Shape& right = b.view.desc.shape;
  const Shape shape = {left[0], left[1], right[transpose_b ? 1 : 2]};
  Exact exact;
  for (int64_t i = 0; i < element_count(shape); ++i) {
    const Shape x = coordinates_of(i, shape);
    const int64_t group = x[0] / (left[0] / right[0]);
    const Terms t = terms(left[2], [&](int64_t k) {
      return at(a, {x[0], x[1], k}) * at(b, transpose_b ? Shape{group, x[2], k} : Shape{group, k, x[2]});
    });
    exact.values.push_back(sum(t));
    exact.bounds.push_back(Rule(a).error(t));
  }
  return exact;
}

void attention_row(const std::vector<Operand>& in, const Shape& row, int64_t visible, double scale,
                   Exact& exact) {
  const Rule rule(in[0]);
  const Shape& v_shape = in[2].view.desc.shape;
  const int64_t group = row[1] / (in[0].view.desc.shape[1] / v_shape[1]);
  const auto qk = [&](int64_t j) {
    return terms(in[0].view.desc.shape[3], [&](int64_t d) {
      return at(in[0], {row[0], row[1], row[2], d}) * at(in[1], {row[0], group, j, d});
    });
  };
  const auto per_key = [&](const std::function<double(int64_t)>& term) { return terms(visible, term); };
  const Terms mask = per_key([&](int64_t j) { return in.size() > 3 ? at(in[3], {row[2], j}) : 0; });
  const Terms s = per_key([&](int64_t j) { return scale * sum(qk(j)) + mask[j]; });
  const double top = s.empty() ? 0 : std::ranges::max(s);
  const double total = sum(per_key([&](int64_t j) { return std::exp(s[j] - top); }));
  const Terms p = per_key([&](int64_t j) { return std::exp(s[j] - top) / total; });
  const auto moved = [&](const std::function<double(int64_t)>& error) {
    const Terms d = per_key(error);
    const double least = sum(per_key([&](int64_t j) { return p[j] * std::exp(-d[j]); }));
    return per_key([&](int64_t j) { return std::min(1.0, p[j] * std::expm1(d[j]) / least); });
  };
  const Terms accumulated = moved([&](int64_t j) {
    return std::abs(scale) * rule.error(qk(j)) + 4 * kU * (1 + std::abs(mask[j]) + top - s[j]);
  });
  const Terms worst = moved([&](int64_t j) { return 2 * rule.h * std::abs(scale) * absolute(qk(j)); });
  const Terms likely = moved([&](int64_t j) { return rule.h * std::abs(scale) * rss(qk(j)); });

  const auto keys = static_cast<double>(v_shape[2]);
  for (int64_t column = 0; column < v_shape[3]; ++column) {
    const Terms v = per_key([&](int64_t j) { return at(in[2], {row[0], group, j, column}); });
    const Terms pv = per_key([&](int64_t j) { return p[j] * v[j]; });
    const double o = sum(pv);
    const auto a = [&](const Terms& weights) {
      return per_key([&](int64_t j) { return weights[j] * std::abs(v[j] - o); });
    };
    double x = sum(a(worst)) + (rule.h + kU * (4 + 2 * keys)) * (absolute(pv) + std::abs(o));
    x = std::min(x, 4 * rss(a(likely)) + (3 * rule.h + 2 * rule.c(keys)) * (std::abs(o) + rss(pv)));
    const double lost =
        sum(per_key([&](int64_t j) { return std::min(p[j], rule.tau) * (std::abs(v[j]) + std::abs(o)); }));
    exact.values.push_back(o);
    exact.bounds.push_back(sum(a(accumulated)) + 2 * lost + x);
  }
}

Exact attention(const std::vector<Operand>& in, const Attributes& attrs) {
  const Shape& q = in[0].view.desc.shape;
  const int64_t keys = in[1].view.desc.shape[2];
  const auto& causal = attrs.get<std::string>("causal");
  const Shape rows = {q[0], q[1], q[2]};
  Exact exact;
  for (int64_t i = 0; i < element_count(rows); ++i) {
    const Shape row = coordinates_of(i, rows);
    const int64_t last = causal == "none" ? keys : row[2] + (causal == "bottom_right" ? keys - q[2] : 0);
    attention_row(in, row, std::clamp<int64_t>(last + 1, 0, keys),
                  attrs.find<double>("scale").value_or(1 / std::sqrt(q[3])), exact);
  }
  return exact;
}

Exact int8_gemm(const std::vector<Operand>& in) {
  const auto whole = [&](size_t input, const Shape& index) {
    return static_cast<uint32_t>(static_cast<int64_t>(at(in[input], index)));
  };
  Exact exact;
  for (int64_t m = 0; m < in[0].view.desc.shape[0]; ++m) {
    for (int64_t n = 0; n < in[1].view.desc.shape[0]; ++n) {
      uint32_t acc = whole(4, {n});
      for (int64_t k = 0; k < in[0].view.desc.shape[1]; ++k)
        acc += (whole(0, {m, k}) - whole(2, {m})) * (whole(1, {n, k}) - whole(3, {n}));
      exact.values.push_back(static_cast<int32_t>(acc));
      exact.bounds.push_back(0);
    }
  }
  return exact;
}

}  // namespace

Exact plain_form(std::string_view op, const std::vector<Operand>& inputs, const Attributes& attrs) {
  if (op == "weight_norm") return weight_norm(inputs[0], inputs[1], attrs.get<int64_t>("dim"));
  if (op == "matmul") return matmul(inputs[0], inputs[1], attrs.get<bool>("transpose_b"));
  return op == "attention" ? attention(inputs, attrs) : int8_gemm(inputs);
}

}  // namespace conform
