// Building up a Judgement.
#pragma once

#include <string>
#include <string_view>

#include "references/formula/graph.h"
#include "reports/results.h"

namespace conform {

// Unless it is there already.
void add_check(Judgement& judgement, std::string_view check);

void fail(Judgement& judgement, FailureKind kind, std::string message);

// Adds what a later stage or a later node found. Its status wins, unless it is a pass, or is inconclusive
// after something else that was no pass.
void add_part(Judgement& whole, const Judgement& part);

// The messages that the judge shares with the checks of a backend's reply.
std::string describe_accepted(const Refusal& refusal);
std::string describe_wrong_count(size_t got, size_t expected);
std::string describe_wrong_shape(std::string_view output, const TensorDesc& got, const TensorDesc& expected);

}  // namespace conform
