// Running operators and graphs for the host.
#pragma once

#include "device_impls/audit/core/family.h"

namespace conform::audit {

std::vector<Entry> catalogue();

// These give the outputs. They throw Invalid, Accepted, Unsupported, or another exception for a failure.
std::vector<Tensor> run_operator(const ConformNode& node, const ConformTensor* const* inputs,
                                 const ConformHost& host, Session& session);
std::vector<Tensor> run_graph(const ConformGraph& graph, const ConformHost& host, Session& session);

// Asks the host for an output.
Tensor host_output(const ConformHost& host, size_t index, const Tensor& description);

}  // namespace conform::audit
