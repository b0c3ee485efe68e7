// Compares the kernels that a backend launched for a graph with the case's `expect.plan`.
#pragma once

#include "harness/backends/protocol.h"
#include "harness/suite/case.h"
#include "reports/results.h"

namespace conform {

// What was launched for each node, from the answer to a whole graph.
Plan plan_of(const Graph& graph, const Answer& answer);

// May fail the result. Marks in its plan what is expected of each node, and what could not be checked.
void check_fusion(const PlanExpectation& expected, const Capabilities& backend, Result& result);

}  // namespace conform
