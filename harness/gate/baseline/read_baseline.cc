// Reads a baseline file.
#include <algorithm>
#include <chrono>
#include <climits>

#include <fmt/format.h>

#include "harness/formats/encoding.h"
#include "harness/formats/yaml_field.h"
#include "harness/gate/baseline/baseline.h"
#include "harness/gate/baseline/comments.h"
#include "harness/gate/baseline/patterns.h"
#include "harness/gate/baseline/support.h"
#include "harness/system/files.h"

namespace conform {
namespace {

constexpr int64_t kMostBaselineBytes = int64_t{64} << 20;

int last_line_of(const YamlNode& node) {
  int line = node.location.line;
  for (const YamlPointer& item : node.items) line = std::max(line, last_line_of(*item));
  return line;
}

// An empty list or text would match everything or nothing, and neither is what its writer meant.
std::vector<Field> names_in(const Field& field) {
  std::vector<Field> names = field.one_or_more();
  if (names.empty()) field.fail("this list is empty");
  for (const Field& name : names) {
    if (name.text().empty()) name.fail("this is empty");
  }
  return names;
}

std::vector<std::string> read_texts(const std::optional<Field>& field) {
  std::vector<std::string> texts;
  if (!field) return texts;
  for (const Field& name : names_in(*field)) texts.push_back(name.text());
  return texts;
}

std::string read_date(const Field& field) {
  const std::string& text = field.text();
  constexpr std::string_view kForm = "0000-00-00";
  const auto fits = [](char letter, char form) {
    return form == '-' ? letter == '-' : letter >= '0' && letter <= '9';
  };
  const auto number = [&](size_t start) { return std::stoi(text.substr(start)); };
  if (!std::ranges::equal(text, kForm, fits) || !(std::chrono::year(number(0)) / number(5) / number(8)).ok())
    field.fail(fmt::format("expected a date as YYYY-MM-DD, but found '{}'", text));
  return text;
}

void read_kinds(const Field& field, KnownFailure& entry) {
  std::vector<std::string_view> names = names_like(FailureKind{});
  names.push_back(name_of(Status::inconclusive));
  for (const Field& kind : names_in(field)) {
    const size_t index = kind.one_of("kind", names);
    if (index + 1 == names.size()) {
      entry.inconclusive = true;
    } else {
      entry.kinds.push_back(static_cast<FailureKind>(index));
    }
  }
}

OutputErrors read_output_errors(const Field& output, const Field& field) {
  field.allow_keys({"wrong", "error", "nonfinite", "unwritten"});
  OutputErrors errors{.output = output.text()};
  if (const auto wrong = field.find("wrong")) errors.wrong = wrong->non_negative();
  if (const auto nonfinite = field.find("nonfinite")) errors.nonfinite = nonfinite->non_negative();
  if (const auto unwritten = field.find("unwritten")) errors.unwritten = unwritten->non_negative();
  if (const auto error = field.find("error")) {
    errors.error = error->real();
    if (!(errors.error > 0)) error->fail("'error' must be above 0; leave it out to allow any");
  }
  return errors;
}

// "ID: {OUTPUT: {wrong: 2, error: 64}}"
CasePattern read_case_with_severity(const Field& field) {
  const std::vector<std::pair<Field, Field>> cases = field.entries();
  if (cases.size() != 1) field.fail("each case is an item of its own, as in '- ID: {OUTPUT: {wrong: 2}}'");
  const auto& [id, outputs] = cases.front();
  if (id.text().empty()) id.fail("this is empty");
  CasePattern pattern{id.text(), id.location()};
  if (!outputs.is_map() || outputs.entries().empty())
    id.fail(
        "expected its wrong outputs, as in {OUTPUT: {wrong: 2}}; to allow any, give the case with no colon");
  for (const auto& [output, errors] : outputs.entries()) {
    if (!errors.is_map())
      output.fail("expected an output's name and its errors, as in OUTPUT: {wrong: 2}; \"*\" is any output");
    pattern.severity.push_back(read_output_errors(output, errors));
  }
  return pattern;
}

class BaselineReader {
 public:
  BaselineReader(const std::string& text, const std::string& file_name)
      : documents_(parse_yaml(text, file_name)), comments_(text, documents_) {}

  Baseline read() {
    for (const YamlPointer& document : documents_) read_document(Field(*document, nullptr, "the baseline"));
    baseline_.comments = comments_.take(0, INT_MAX);
    return std::move(baseline_);
  }

 private:
  void read_document(const Field& file) {
    if (const auto version = file.find("version"); version && version->integer() != 1)
      version->fail("this conform reads baselines of version 1");
    file.allow_keys({"version", "failures", "supported"}, "baseline key");
    if (const auto failures = file.find("failures")) {
      for (const Field& entry : failures->items()) baseline_.failures.push_back(read_failure(entry));
    }
    if (const auto supported = file.find("supported")) {
      for (const auto& [backend, names] : supported->entries()) read_support(backend, names);
    }
  }

  Comments comments_on(const Field& field) {
    return comments_.take(field.location().line, field.location().line);
  }

  std::vector<CasePattern> read_patterns(const Field& field) {
    std::vector<CasePattern> patterns;
    for (const Field& name : names_in(field))
      patterns.push_back({name.text(), name.location(), comments_on(name)});
    return patterns;
  }

  std::vector<CasePattern> read_cases(const Field& field) {
    const std::vector<Field> items = field.one_or_more();
    if (items.empty()) field.fail("this list is empty");
    std::vector<CasePattern> patterns;
    for (const Field& item : items) {
      if (!item.is_map()) {
        patterns.push_back({item.text(), item.location(), comments_on(item)});
        if (item.text().empty()) item.fail("this is empty");
        continue;
      }
      patterns.push_back(read_case_with_severity(item));
      patterns.back().comments = comments_.take(item.location().line, last_line_of(item.node()));
    }
    return patterns;
  }

  KnownFailure read_failure(const Field& field) {
    field.allow_keys({"cases", "tags", "backend", "except", "kind", "may_pass", "reason", "link", "expires"});
    // A key with no value counts as left out, which here would widen the entry.
    for (const auto& [key, value] : field.entries()) {
      const std::string& name = key.text();
      if (value.is_null() && (name == "cases" || name == "tags" || name == "backend" || name == "kind"))
        key.fail(fmt::format("'{}' has no value", name));
    }
    KnownFailure entry{.tags = read_texts(field.find("tags")),
                       .backends = read_texts(field.find("backend")),
                       .location = field.location(),
                       .comments = comments_on(field)};
    if (const auto cases = field.find("cases")) entry.cases = read_cases(*cases);
    if (entry.cases.empty() && entry.tags.empty())
      field.fail("an entry needs 'cases' or 'tags'; for every case, write cases: \"*\"");
    if (const auto except = field.find("except")) read_exceptions(*except, entry);
    if (const auto kinds = field.find("kind")) read_kinds(*kinds, entry);
    if (const auto may_pass = field.find("may_pass")) entry.may_pass = may_pass->boolean();
    if (const auto reason = field.find("reason")) entry.reason = reason->text();
    if (const auto link = field.find("link")) entry.link = link->text();
    if (const auto expires = field.find("expires")) entry.expires = read_date(*expires);
    std::ranges::move(comments_.take(field.location().line, last_line_of(field.node())),
                      std::back_inserter(entry.comments));
    return entry;
  }

  void read_exceptions(const Field& field, KnownFailure& entry) {
    if (!field.is_map()) {
      entry.except["*"] = read_patterns(field);
      return;
    }
    for (const auto& [backend, cases] : field.entries()) entry.except[backend.text()] = read_patterns(cases);
  }

  void read_support(const Field& backend, const Field& names) {
    if (std::ranges::count(baseline_.supported, backend.text(), &SupportRecord::backend) > 0)
      backend.fail(fmt::format("the support of {} is recorded twice", backend.text()));
    SupportRecord record{.backend = backend.text(), .comments = comments_on(backend)};
    for (const auto& [name, rules] : names.entries()) {
      if (name.text().find('@') != std::string::npos)
        name.fail("a key under 'supported' is a case's name; the values after its @ go in a rule");
      const FixedStart plain = fixed_start_of(name.text());
      if (!plain.is_whole) name.fail("a key under 'supported' is a case's name, and cannot be a glob");
      SupportedCases& cases = record.names[plain.text];
      for (const Field& rule : names_in(rules)) {
        if (!is_support_rule(rule.text()))
          rule.fail(fmt::format(
              "expected 'all' or values such as 'dtype=f16,m=3', perhaps after 'not', but found '{}'",
              rule.text()));
        cases.rules.push_back(rule.text());
      }
      cases.location = name.location();
      cases.comments = comments_.take(name.location().line, last_line_of(rules.node()));
    }
    baseline_.supported.push_back(std::move(record));
  }

  std::vector<YamlPointer> documents_;
  CommentFinder comments_;
  Baseline baseline_;
};

}  // namespace

Baseline parse_baseline(const std::string& text, const std::string& file_name) {
  return BaselineReader(decode_text(text), file_name).read();
}

Baseline read_baseline(const std::string& path) {
  return parse_baseline(read_file(path, kMostBaselineBytes), path);
}

}  // namespace conform
