#include "harness/search/shrink/symptom.h"

#include <algorithm>
#include <cctype>

#include "harness/run/node_by_node.h"
#include "harness/run/recheck.h"
#include "references/tensor/dtype.h"

namespace conform {
namespace {

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

// What the backend or the system said, wherever in a graph that was.
std::string_view without_node(const Case& problem, const Result& result) {
  const auto node = std::ranges::find(problem.graph.nodes, result.node, &Node::name);
  const std::string prefix = node == problem.graph.nodes.end() ? "" : node_prefix(*node);
  return std::string_view(result.message).substr(result.message.starts_with(prefix) ? prefix.size() : 0);
}

std::set<std::string> causes_in(std::string_view cause_id) {
  std::set<std::string> causes;
  while (!cause_id.empty()) {
    const std::string_view cause = cause_id.substr(0, cause_id.find('|'));
    if (!cause.starts_with("pattern/") && !is_found_by_recheck(cause)) causes.emplace(cause);
    cause_id.remove_prefix(std::min(cause.size() + 1, cause_id.size()));
  }
  return causes;
}

}  // namespace

std::string gist_of(std::string_view message) {
  message = message.substr(0, message.find('\n'));
  std::string gist;
  while (!message.empty()) {
    const auto length =
        static_cast<size_t>(std::ranges::find_if_not(message, is_alphanumeric) - message.begin());
    const std::string_view word = message.substr(0, length);
    if (!word.empty() && std::ranges::none_of(word, is_digit) && !parse_dtype(word))
      gist.append(gist.empty() ? "" : " ").append(word);
    const size_t closing = message[0] == '\'' ? message.find('\'', 1) : std::string_view::npos;
    message.remove_prefix(closing != std::string_view::npos ? closing + 1 : std::max<size_t>(length, 1));
  }
  return gist;
}

Symptom symptom_of(const Case& problem, const Result& result) {
  const FailureKind kind = result.kind.value_or(FailureKind::error);
  Symptom symptom{kind, causes_in(result.cause_id)};
  if (kind == FailureKind::accepted_invalid)
    symptom.gist = gist_of(problem.inference.refusal.value_or(Refusal{}).reason);
  if (kind == FailureKind::error || kind == FailureKind::crash || kind == FailureKind::rejected_valid)
    symptom.gist = gist_of(without_node(problem, result));
  return symptom;
}

bool shows(const Case& problem, const Result& result, const Symptom& symptom) {
  if (result.status != Status::fail) return false;
  const Symptom shown = symptom_of(problem, result);
  const bool keeps_cause = !shown.causes.empty() && std::ranges::includes(symptom.causes, shown.causes);
  return shown.kind == symptom.kind && shown.gist == symptom.gist && (symptom.causes.empty() || keeps_cause);
}

}  // namespace conform
