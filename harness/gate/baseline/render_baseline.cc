// Writes a baseline file.
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/gate/baseline/baseline.h"
#include "harness/gate/baseline/matcher.h"
#include "harness/gate/baseline/patterns.h"
#include "harness/suite/write_tensor.h"

namespace conform {
namespace {

// YAML allows 1,024 characters in a key that no "?" marks.
constexpr size_t kLongestPlainKey = 1000;

std::string severity_yaml(const Severity& severity) {
  std::vector<std::string> outputs;
  for (const OutputErrors& errors : severity) {
    std::vector<std::string> keys;
    if (errors.wrong != kAnyCount) keys.push_back(fmt::format("wrong: {}", errors.wrong));
    if (std::isfinite(errors.error)) keys.push_back("error: " + yaml_number(errors.error));
    if (errors.nonfinite > 0) keys.push_back(fmt::format("nonfinite: {}", errors.nonfinite));
    if (errors.unwritten > 0) keys.push_back(fmt::format("unwritten: {}", errors.unwritten));
    outputs.push_back(fmt::format("{}: {{{}}}", yaml_text(errors.output), fmt::join(keys, ", ")));
  }
  return fmt::format("{{{}}}", fmt::join(outputs, ", "));
}

std::string one_or_list(const std::vector<std::string>& texts) {
  std::vector<std::string> spelt;
  spelt.reserve(texts.size());
  for (const std::string& text : texts) spelt.push_back(yaml_text(text));
  return spelt.size() == 1 ? spelt.front() : fmt::format("[{}]", fmt::join(spelt, ", "));
}

class BaselineWriter {
 public:
  explicit BaselineWriter(WithComments comments) : with_comments_(comments) {}

  std::string write(const Baseline& baseline) {
    add_comments(0, baseline.comments);
    text_ += "version: 1\n\n";
    text_ += baseline.failures.empty() ? "failures: []\n\n" : "failures:\n";
    for (const KnownFailure& entry : baseline.failures) add_failure(entry);
    text_ += baseline.supported.empty() ? "supported: {}\n" : "supported:\n";
    for (const SupportRecord& record : baseline.supported) add_support(record);
    return std::move(text_);
  }

 private:
  void add_line(size_t indent, std::string_view line) { text_.append(indent, ' ').append(line).append("\n"); }

  void add_comments(size_t indent, const Comments& comments) {
    if (with_comments_ == WithComments::no) return;
    for (const std::string& comment : comments) add_line(indent, comment);
  }

  void add_patterns(size_t indent, const std::vector<CasePattern>& patterns) {
    for (const CasePattern& pattern : patterns) {
      add_comments(indent, pattern.comments);
      const std::string text = yaml_text(pattern.text);
      if (pattern.severity.empty()) {
        add_line(indent, "- " + text);
      } else if (text.size() <= kLongestPlainKey) {
        add_line(indent, fmt::format("- {}: {}", text, severity_yaml(pattern.severity)));
      } else {
        add_line(indent, "- ? " + text);
        add_line(indent, "  : " + severity_yaml(pattern.severity));
      }
    }
  }

  void add_failure(const KnownFailure& entry) {
    add_comments(2, entry.comments);
    std::string_view lead = "- ";
    const auto add = [&](bool needed, std::string_view key, const std::string& value) {
      if (needed)
        add_line(2,
                 fmt::format("{}{}:{}{}", std::exchange(lead, "  "), key, value.empty() ? "" : " ", value));
    };
    const std::vector<std::string> kinds = kind_names(entry);
    add(!entry.backends.empty(), "backend", one_or_list(entry.backends));
    add(!kinds.empty(), "kind", one_or_list(kinds));
    add(!entry.reason.empty(), "reason", yaml_text(entry.reason));
    add(!entry.link.empty(), "link", yaml_text(entry.link));
    add(!entry.expires.empty(), "expires", entry.expires);
    add(entry.may_pass, "may_pass", "true");
    add(!entry.tags.empty(), "tags", one_or_list(entry.tags));
    add(!entry.cases.empty(), "cases", "");
    add_patterns(6, entry.cases);
    add(!entry.except.empty(), "except", "");
    for (const auto& [backend, patterns] : entry.except) {
      const bool is_plain_list = backend == "*" && entry.except.size() == 1;
      if (!is_plain_list) add_line(6, yaml_text(backend) + ":");
      add_patterns(is_plain_list ? 6 : 8, patterns);
    }
    text_ += "\n";
  }

  void add_support(const SupportRecord& record) {
    add_comments(2, record.comments);
    add_line(2, yaml_text(record.backend) + (record.names.empty() ? ": {}" : ":"));
    for (const auto& [name, cases] : record.names) {
      add_comments(4, cases.comments);
      const std::string key = yaml_text(pattern_for(name)) + ":";
      if (cases.rules.size() == 1) {
        add_line(4, key + " " + yaml_text(cases.rules.front()));
        continue;
      }
      add_line(4, key);
      for (const std::string& rule : cases.rules) add_line(6, "- " + yaml_text(rule));
    }
  }

  WithComments with_comments_;
  std::string text_;
};

}  // namespace

std::string render_baseline(const Baseline& baseline, WithComments comments) {
  return BaselineWriter(comments).write(baseline);
}

}  // namespace conform
