// Joins the groups that one fault falls into when it shows differently from case to case.
#pragma once

#include <vector>

#include "reports/triggers/peers.h"

namespace conform::triggers {

// Failures with one cause, as indices into Run::results. The first is the best one to show.
using SameCause = std::vector<size_t>;

// The first speaks for the rest.
using OneFault = std::vector<SameCause>;

// Precondition: the failures are wrong values of one kind, and each list has one.
std::vector<OneFault> join_by_fault(std::vector<SameCause> causes, const Run& run, const Peers& peers);

// Not just a pattern in the errors.
bool names_a_mistake(const Result& result);

}  // namespace conform::triggers
