#include "reports/junit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/property_tree/xml_parser.hpp>
#include <map>
#include <sstream>

#include "reports/failure_groups.h"
#include "reports/tally.h"
#include "reports/terminal.h"
#include "reports/terminal/layout.h"
#include "reports/text.h"

namespace conform {
namespace {

using Xml = boost::property_tree::ptree;

constexpr size_t kLongestMessage = 200;
constexpr size_t kLongestDetails = 16 << 10;
// GitLab reads no file of 30 MB. Past this many bytes of details, a failure has only its message.
constexpr size_t kMostDetails = 8 << 20;

// Leaves out the attributes that are empty.
Xml& add_element(Xml& parent, const std::string& tag,
                 std::initializer_list<std::pair<std::string, std::string>> attributes) {
  Xml& element = parent.add_child(tag, {});
  for (const auto& [name, value] : attributes) {
    if (!value.empty()) element.put("<xmlattr>." + name, terminal::one_line(value));
  }
  return element;
}

// Three decimals, as JUnit itself writes.
std::string junit_time(double seconds) { return fmt::format("{:.3f}", seconds); }

struct JunitTest {
  std::string class_name;
  std::string name;
  double seconds = 0;
  std::string outcome;  // "failure", "skipped", or empty for a pass.
  std::string type;
  std::string message;
  std::string details;
};

std::string failure_type(const Result& result) {
  if (result.kind) return std::string(name_of(*result.kind));
  if (result.status == Status::inconclusive) return "inconclusive";
  return result.status == Status::xpass ? "unexpected_pass" : "lost_support";
}

std::string failure_message(const Result& result) {
  const bool is_about_baseline = result.baseline && result.baseline->outcome != BaselineOutcome::new_failure;
  for (const std::string& text :
       {is_about_baseline ? result.baseline->message : "", result.cause, result.message}) {
    if (!text.empty()) return text;
  }
  return failure_type(result);
}

std::string skip_message(const Result& result) {
  if (result.status == Status::unsupported || is_new_inconclusive(result))
    return fmt::format("{}: {}", label_of(result.status), result.message);
  std::string message =
      result.kind ? fmt::format("known failure ({})", label_of(*result.kind)) : "known to be inconclusive";
  if (!result.baseline) return message;
  for (const std::string& part : {result.baseline->reason, result.baseline->link}) {
    if (!part.empty()) message += ": " + part;
  }
  return message;
}

// What the result's group adds to it.
std::string group_lines(const FailureGroup* group) {
  if (group == nullptr || group->results.size() < 2) return "";
  std::string lines =
      fmt::format("  one of {}, grouped as: {}\n", counted(std::ssize(group->results), "case"),
                  terminal::one_line(group->title));
  if (!group->in_common.empty()) lines += "  occurs: " + terminal::one_line(group->in_common) + "\n";
  return lines;
}

std::map<std::string, std::vector<JunitTest>> tests_by_backend(const Run& run) {
  const std::vector<FailureGroup> groups = group_failures(run);
  std::vector<const FailureGroup*> group_of(run.results.size());
  for (const FailureGroup& group : groups) {
    for (const size_t index : group.results) group_of[index] = &group;
  }
  std::map<std::string, std::vector<JunitTest>> tests;
  for (const BackendInfo& backend : run.backends) tests.try_emplace(backend.label);
  size_t details_bytes = 0;
  for (size_t i = 0; i < run.results.size(); ++i) {
    const Result& result = run.results[i];
    const Seconds& seconds = result.seconds;
    // GitLab keeps one test for each class and name, and Jenkins takes a class's last dot to end its package.
    JunitTest& test = tests[result.backend].emplace_back(
        JunitTest{result.backend + "." + result.op, result.case_id,
                  seconds.generate + seconds.reference + seconds.backend + seconds.compare});
    if (std::ranges::binary_search(run.verdict.failing_results, i)) {
      test.outcome = "failure";
      test.type = failure_type(result);
      test.message = failure_message(result);
      if (details_bytes < kMostDetails)
        test.details = clipped(render_result(result) + group_lines(group_of[i]), kLongestDetails);
      details_bytes += boost::property_tree::xml_parser::encode_char_entities(test.details).size();
    } else if (result.status != Status::pass) {
      test.outcome = "skipped";
      test.message = skip_message(result);
    }
  }
  return tests;
}

void add_properties(const Run& run, const BackendInfo& backend, Xml& suite) {
  Xml& properties = suite.add_child("properties", {});
  const auto add = [&](const std::string& name, const std::string& value) {
    if (!value.empty()) add_element(properties, "property", {{"name", name}, {"value", value}});
  };
  add("conform_version", run.conform_version);
  add("command", run.command);
  add("suite_hash", run.suite_hash);
  add("seed", std::to_string(run.seed));
  add("tolerance", run.tolerance);
  add("cases_excluded", std::to_string(run.cases_excluded));
  add("backend_version", backend.version);
  add("device", backend.device);
  add("driver", backend.driver);
  add("loosest_pass", describe_least_sensitive_pass(run, backend.label));
  for (const BaselineUse& baseline : run.baselines) {
    if (std::ranges::count(baseline.backends, backend.label) == 0) continue;
    add("baseline", baseline.path);
    add("baseline_unmatched", std::to_string(baseline.unmatched.size()));
    if (!baseline.lost.empty()) add("baseline_lost", std::to_string(baseline.lost.size()));
  }
}

void add_suite(const Run& run, const std::string& name, const std::vector<JunitTest>& tests, Xml& root) {
  Xml& suite = add_element(root, "testsuite", {{"name", name}, {"timestamp", run.started}});
  const auto backend = std::ranges::find(run.backends, name, &BackendInfo::label);
  if (backend != run.backends.end()) add_properties(run, *backend, suite);
  double seconds = 0;
  for (const JunitTest& test : tests) {
    seconds += test.seconds;
    Xml& element = add_element(
        suite, "testcase",
        {{"classname", test.class_name}, {"name", test.name}, {"time", junit_time(test.seconds)}});
    if (test.outcome.empty()) continue;
    // GitLab shows only the text, and others show the message first, so each stands alone.
    const std::string line = terminal::abridged(test.message, kLongestMessage);
    add_element(element, test.outcome, {{"message", line}, {"type", test.type}}).data() =
        test.details.empty() ? line : test.details;
  }
  suite.put("<xmlattr>.time", junit_time(seconds));
  const auto count = [&](const std::string& attribute, int64_t number) {
    const std::string path = "<xmlattr>." + attribute;
    suite.put(path, number);
    root.put(path, root.get<int64_t>(path, 0) + number);
  };
  count("tests", std::ssize(tests));
  count("failures", std::ranges::count(tests, "failure", &JunitTest::outcome));
  count("errors", 0);
  count("skipped", std::ranges::count(tests, "skipped", &JunitTest::outcome));
}

}  // namespace

std::string render_junit(const Run& run) {
  Xml document;
  Xml& root = add_element(document, "testsuites", {{"name", "conform"}});
  if (run.verdict.has_other_reasons) {
    const std::string reasons = fmt::format("{}", fmt::join(run.verdict.reasons, " "));
    const std::string details = clipped(render_summary(run, {}), kLongestDetails);
    add_suite(run, "conform run",
              {{"conform.run", "the run as a whole", 0, "failure", "gate", reasons, details}}, root);
  }
  for (const auto& [backend, tests] : tests_by_backend(run)) add_suite(run, backend, tests, root);
  root.put("<xmlattr>.time", junit_time(run.seconds));
  std::ostringstream text;
  write_xml(text, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2));
  return text.str();
}

}  // namespace conform
