// Valid problems, found by search: conditions are only ever evaluated, so any condition will do.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/suite/derive/choice.h"

namespace conform {

// The elements of all its tensors, or of its largest step, where a product counts for this fraction of one.
// Precondition: it is valid.
int64_t work_of(const Case& problem, int64_t products_per_element);

// The choice itself if its problem is valid and quick to check, else one near it. `kept` is the variable to
// change last. `failure` gets the first problem on the way that only the formula stood against.
std::optional<Choice> nearest_valid(Choice choice, const std::string& kept = "",
                                    std::optional<FormulaFailure>* failure = nullptr);

// Whether a pass on this problem, under this seed, would mean something. With `is_finite` its outputs must
// also be finite, since kernels differ on what follows from a value outside a function's domain.
// Precondition: it is valid.
bool is_conclusive(const Case& problem, bool is_finite, uint64_t seed = 0,
                   const ToleranceTable& tolerances = {});

// The same, with the reason.
enum class Conclusive : uint8_t { yes, inconclusive, not_finite };
Conclusive conclusiveness_of(const Case& problem, bool is_finite, uint64_t seed = 0,
                             const ToleranceTable& tolerances = {});

// One for each dtype that the operator takes: small, valid, and with fills that make it conclusive if any do.
// Throws InputError if there is none, or if the formula rejects the plainest problem that the declared shapes
// admit, or fails for want of an optional input. With a shape left open, a failure only goes to
// `failure`.
std::vector<Choice> plain_choices(const Operator& op, std::optional<FormulaFailure>* failure = nullptr);

}  // namespace conform
