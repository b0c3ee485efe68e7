// The reference for a whole graph: node by node, unfused, with error bounds carried along.
#pragma once

#include <functional>
#include <span>

#include "references/formula/graph.h"

namespace conform {

// The arithmetic allowed to an operator's steps that depend on this dtype.
using OperatorPrecision = std::function<Precision(const Operator& op, DType dtype)>;

// Sees each node just before it runs.
using NodeObserver = std::function<void(const Node& node, const Evaluation& evaluation)>;

// Sends the graph's outputs to the sink, numbered as in graph.outputs. `returned` is a kernel's answer for
// them, or empty. Precondition: `inference` is this graph's, for these inputs, and has no refusal.
void evaluate_graph(const Graph& graph, const Inference& inference, std::span<const Operand> inputs,
                    const OperatorPrecision& precision, OutputSink& sink,
                    std::span<const TensorView> returned = {}, const NodeObserver& observe = nullptr);

// Whether the reference depends on `returned`, so that each kernel needs a pass of its own.
bool reads_returned(const Graph& graph);

}  // namespace conform
