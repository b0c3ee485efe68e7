// How a plain implementation and its variants fit together.
//
// A family has a Problem, which `read` makes from a call, and Steps: function pointers that default to the
// plain way of doing each part of `compute`. A variant replaces some steps on the problems that meet its
// condition. The first step, `adjust`, may change the problem itself, as a kernel that misreads it does.
#pragma once

#include "device_impls/audit/core/call.h"
#include "device_impls/audit/core/kinds.h"

namespace conform::audit {

template <class Problem, class Steps>
struct Variant {
  std::string_view name;  // OPERATOR/WHAT. It applies to that operator only.
  Kind kind;
  std::string_view sentence;
  bool (*when)(const Problem&) = nullptr;  // Null for OPERATOR/accepts_FLAW, which Call::reject_if knows.
  Steps steps;
};

inline constexpr auto kAlways = [](const auto& /*problem*/) { return true; };
inline constexpr auto kAsGiven = [](auto& /*problem*/) {};
inline constexpr auto kStoreAll = [](const auto& problem, Bits& bits) { store(problem.output(), bits); };

inline std::string_view operator_of(std::string_view name) { return name.substr(0, name.find('/')); }

template <class Problem, class Steps>
Steps choose_steps(std::span<const Variant<Problem, Steps>> variants, std::string_view op,
                   const Problem& problem, Session& session) {
  Steps steps;
  for (const auto& variant : variants) {
    const bool holds = variant.when != nullptr && operator_of(variant.name) == op && variant.when(problem);
    if (holds && session.reach(variant.name)) steps = variant.steps;
  }
  return steps;
}

struct Entry {
  std::string_view name;
  Kind kind;
  std::string_view sentence;
};

template <class Problem, class Steps>
std::vector<Entry> entries_of(std::span<const Variant<Problem, Steps>> variants) {
  std::vector<Entry> entries;
  for (const auto& variant : variants) entries.push_back({variant.name, variant.kind, variant.sentence});
  return entries;
}

struct Family {
  std::vector<std::string_view> operators;
  std::vector<Entry> entries;
  std::function<std::vector<Tensor>(Call&)> run;
};

template <class Problem, class Steps, size_t kCount>
Family make_family(std::vector<std::string_view> operators, Problem (*read)(Call&),
                   void (*compute)(const Problem&, const Steps&),
                   const Variant<Problem, Steps> (&table)[kCount]) {
  const std::span<const Variant<Problem, Steps>> variants = table;
  const auto run = [=](Call& call) {
    Problem problem = read(call);
    if (call.skipped_a_check) throw Accepted();
    problem.session = &call.session;
    const Steps steps = choose_steps(variants, call.op(), problem, call.session);
    steps.adjust(problem);
    if (allocate_outputs(call, problem)) compute(problem, steps);
    return problem.outputs;
  };
  return {std::move(operators), entries_of(variants), run};
}

Family attention_family();
Family cat_family();
Family elementwise_family();
Family int8_gemm_family();
Family matmul_family();
Family packing_family();
Family pixel_shuffle_family();
Family reshaping_family();
Family softmax_family();
Family split_family();
Family weight_norm_family();

}  // namespace conform::audit
