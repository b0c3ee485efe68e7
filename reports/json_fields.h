// The keys of the results file, listed once for both its writer and its reader.
//
// `visit` is called with each key, its member, and when the key is present. `Of<T>` is T for the reader and
// const T for the writer.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "reports/results.h"

namespace conform::json_fields {

inline constexpr int kFormatVersion = 1;

enum class Key : uint8_t {
  required,  // Always written, and a file without it is rejected.
  always,    // Always written.
  if_set,    // Left out when empty, zero or false.
};

template <class Value, class Plain>
concept Of = std::same_as<std::remove_const_t<Value>, Plain>;

// Marks a member as a time, which is written to the microsecond to halve its digits.
template <class Number>
struct Duration {
  Number& seconds;
};
template <class Number>
Duration(Number&) -> Duration<Number>;

void fields(Of<Seconds> auto& seconds, auto& visit) {
  visit("generate", Duration{seconds.generate}, Key::always);
  visit("reference", Duration{seconds.reference}, Key::always);
  visit("backend", Duration{seconds.backend}, Key::always);
  visit("compare", Duration{seconds.compare}, Key::always);
}

void fields(Of<WrongElement> auto& element, auto& visit) {
  visit("index", element.index, Key::always);
  visit("expected", element.expected, Key::always);
  visit("actual", element.actual, Key::always);
  visit("allowed", element.allowed, Key::always);
  visit("expected_bits", element.expected_bits);
  visit("actual_bits", element.actual_bits);
  visit("unwritten", element.unwritten);
  visit("budget_used", element.budget_used);
}

void fields(Of<Discrepancy> auto& discrepancy, auto& visit) {
  visit("output", discrepancy.output, Key::always);
  visit("dtype", discrepancy.dtype, Key::always);
  visit("shape", discrepancy.shape, Key::always);
  visit("wrong", discrepancy.wrong, Key::always);
  visit("worst", discrepancy.worst, Key::always);
  visit("map", discrepancy.map);
}

void fields(Of<PlanNode> auto& node, auto& visit) {
  visit("name", node.name, Key::always);
  visit("op", node.op, Key::always);
  visit("inputs", node.inputs, Key::always);
  visit("outputs", node.outputs, Key::always);
  visit("launched", node.launched, Key::always);
  visit("scratch_bytes", node.scratch_bytes, Key::always);
  visit("expected_kept", node.expected_kept);
}

void fields(Of<Plan> auto& plan, auto& visit) {
  visit("nodes", plan.nodes, Key::always);
  visit("not_checked", plan.not_checked);
}

void fields(Of<BaselineMatch> auto& match, auto& visit) {
  visit("outcome", match.outcome, Key::required);
  visit("message", match.message);
  visit("source", match.source);
  visit("reason", match.reason);
  visit("link", match.link);
  visit("expires", match.expires);
}

void fields(Of<Result> auto& result, auto& visit) {
  visit("case", result.case_id, Key::required);
  visit("op", result.op, Key::required);
  visit("dtype", result.dtype, Key::always);
  visit("backend", result.backend, Key::required);
  visit("status", result.status, Key::required);
  visit("kind", result.kind);
  visit("message", result.message);
  visit("cause", result.cause);
  visit("cause_id", result.cause_id);
  visit("cause_line", result.cause_line);
  visit("baseline", result.baseline);
  visit("node", result.node);
  visit("model", result.model);
  visit("layer", result.layer);
  visit("about", result.about);
  visit("tags", result.tags);
  visit("source", result.source);
  visit("position", result.position, Key::always);
  visit("problem", result.problem);
  visit("traits", result.traits);
  visit("note", result.note);
  visit("log", result.log);
  visit("rerun", result.rerun);
  visit("yaml", result.yaml);
  visit("remarks", result.remarks);
  visit("tolerance_override", result.tolerance_override);
  visit("checks", result.checks, Key::always);
  visit("outputs_compared", result.outputs_compared, Key::always);
  visit("elements_compared", result.elements_compared, Key::always);
  visit("elements_unjudged", result.elements_unjudged);
  visit("digest", result.digest);
  visit("budget_used", result.budget_used);
  visit("sharpness", result.sharpness);
  visit("discrepancies", result.discrepancies);
  visit("plan", result.plan);
  visit("seconds", result.seconds, Key::always);
}

void fields(Of<BackendInfo> auto& backend, auto& visit) {
  visit("label", backend.label, Key::required);
  visit("name", backend.name, Key::always);
  visit("version", backend.version, Key::always);
  visit("device", backend.device, Key::always);
  visit("driver", backend.driver, Key::always);
  visit("options", backend.options, Key::always);
  visit("fusions", backend.fusions, Key::always);
  visit("exact_plan", backend.exact_plan, Key::always);
  visit("unavailable", backend.unavailable);
  visit("cases_selected", backend.cases_selected);
  visit("files", backend.files);
}

void fields(Of<Shard> auto& shard, auto& visit) {
  visit("index", shard.index, Key::required);
  visit("count", shard.count, Key::required);
  visit("cases_in_all", shard.cases_in_all, Key::required);
}

void fields(Of<Exclusion> auto& exclusion, auto& visit) {
  visit("op", exclusion.op, Key::required);
  visit("reason", exclusion.reason, Key::required);
  visit("tier", exclusion.tier, Key::always);
  visit("cases", exclusion.cases, Key::always);
  visit("varied_calls", exclusion.varied_calls);
}

void fields(Of<BaselineNote> auto& note, auto& visit) {
  visit("source", note.source, Key::always);
  visit("text", note.text, Key::always);
  visit("reason", note.reason);
  visit("link", note.link);
  visit("expires", note.expires);
}

void fields(Of<BaselineUse> auto& baseline, auto& visit) {
  visit("path", baseline.path, Key::always);
  visit("hash", baseline.hash, Key::always);
  visit("backends", baseline.backends, Key::always);
  visit("unmatched", baseline.unmatched, Key::always);
  visit("lost", baseline.lost);
  visit("expired", baseline.expired, Key::always);
  visit("unrecorded_backends", baseline.unrecorded_backends);
  visit("newly_supported", baseline.newly_supported, Key::always);
}

// All but the results, which are written and read one at a time: a tree of them all would take several
// times the memory of its text.
void fields(Of<Run> auto& run, auto& visit) {
  visit("conform_version", run.conform_version, Key::always);
  visit("command", run.command, Key::always);
  visit("started", run.started, Key::always);
  visit("seconds", Duration{run.seconds}, Key::always);
  visit("suite_hash", run.suite_hash, Key::always);
  visit("seed", run.seed, Key::always);
  visit("tier", run.tier, Key::always);
  visit("tolerance", run.tolerance, Key::always);
  visit("tolerances", run.tolerances, Key::always);
  visit("timeout", run.timeout_seconds, Key::always);
  visit("guard_bytes", run.guard_bytes, Key::always);
  visit("single_call", run.single_call, Key::always);
  visit("deterministic", run.deterministic, Key::always);
  visit("allow_inconclusive", run.allow_inconclusive);
  visit("shard", run.shard);
  visit("cases_selected", run.cases_selected, Key::required);
  visit("cases_excluded", run.cases_excluded, Key::always);
  visit("exclusions", run.exclusions);
  visit("base_commands", run.base_commands);
  visit("partly_selected", run.partly_selected);
  visit("excluded_names", run.excluded_names);
  visit("interrupted", run.interrupted, Key::always);
  visit("stopped_early", run.stopped_early);
  visit("backends", run.backends, Key::required);
  visit("baselines", run.baselines);
}

}  // namespace conform::json_fields
