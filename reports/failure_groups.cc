#include "reports/failure_groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <tuple>
#include <utility>

#include "reports/triggers/across_cases.h"
#include "reports/wording.h"

namespace conform {
namespace {

constexpr char kSeveralCauses = '|';
constexpr std::string_view kFirstIndexId = "/first_index:";

size_t end_of_token(std::string_view text, size_t begin) {
  if (text[begin] == '[' || (text[begin] == '\'' && (begin == 0 || text[begin - 1] == ' '))) {
    const size_t close = text.find(text[begin] == '[' ? ']' : '\'', begin + 1);
    if (close != std::string_view::npos) return close + 1;
  }
  const auto is_alphanumeric = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  size_t end = begin;
  while (is_alphanumeric(end) ||
         (is_alphanumeric(end + 1) && std::string_view(".,+-").find(text[end]) != std::string_view::npos)) {
    ++end;
  }
  return std::max(end, begin + 1);
}

// A backend's message is free text, so only its words can tell one error from another. This drops the words
// with a digit, the [lists] and the 'names'.
std::string without_details(std::string_view text) {
  std::string words;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = end_of_token(text, begin);
    const std::string_view token = text.substr(begin, end - begin);
    const bool is_detail =
        token.find_first_of(token.size() > 1 ? "0123456789['" : "0123456789") != token.npos;
    words += is_detail ? "\n" : token;
  }
  return words;
}

std::string_view headline(const Result& result) {
  const std::string_view text = result.cause.empty() ? result.message : result.cause;
  return text.substr(0, text.find('\n'));
}

// Failures of one operator and kind belong together if this is equal.
std::string signature_of(const Result& result) {
  if (!result.cause_id.empty()) return result.cause_id;
  if (result.cause.empty() && is_about_elements(result.kind)) return {};
  return without_details(headline(result));
}

std::string title_of(const Result& result) {
  if (!result.cause.empty()) return std::string(headline(result));
  if (result.kind == FailureKind::mismatch) return result.op + " gives wrong values, and no cause was found";
  if (result.kind == FailureKind::unwritten) return result.op + " leaves output elements unwritten";
  const bool is_change = !result.kind && result.status != Status::inconclusive && result.baseline;
  return fmt::format("{}: {}", result.op, is_change ? label_of(result.baseline->outcome) : headline(result));
}

// No convention excuses a crash or a write out of bounds.
bool is_convention(const Result& result) {
  return std::ranges::count(result.tags, "convention") > 0 &&
         (result.kind == FailureKind::mismatch || result.kind == FailureKind::rejected_valid ||
          result.kind == FailureKind::error);
}

struct GroupKey {
  std::string backend;
  std::string op;
  Status status;
  std::optional<FailureKind> kind;
  bool known;
  std::string signature;

  [[nodiscard]] auto peers() const { return std::tie(backend, op, status, kind, known); }
  auto operator<=>(const GroupKey&) const = default;
};

std::vector<std::string_view> causes_of(std::string_view ids) {
  std::vector<std::string_view> causes;
  for (size_t begin = 0, end = 0; begin < ids.size(); begin = end + 1) {
    end = std::min(ids.find(kSeveralCauses, begin), ids.size());
    causes.push_back(ids.substr(begin, end - begin));
  }
  std::ranges::sort(causes);
  return causes;
}

// A failure that fits several causes joins the failures that fit the fewest of them, if just one group does.
void join_undecided(std::map<GroupKey, std::vector<size_t>>& members, const Run& run) {
  for (auto& [key, results] : members) {
    const std::vector<std::string_view> causes = causes_of(run.results[results.front()].cause_id);
    if (causes.size() < 2) continue;
    std::map<size_t, std::vector<std::vector<size_t>*>> homes;  // By how many causes they fit.
    GroupKey first = key;
    first.signature.clear();
    for (auto other = members.upper_bound(first);
         other != members.end() && other->first.peers() == key.peers(); ++other) {
      const std::vector<std::string_view> fewer = causes_of(other->first.signature);
      if (fewer.size() < causes.size() && std::ranges::includes(causes, fewer))
        homes[fewer.size()].push_back(&other->second);
    }
    if (homes.empty() || homes.begin()->second.size() != 1) continue;
    std::vector<size_t>& home = *homes.begin()->second.front();
    home.insert(home.end(), results.begin(), results.end());
    results.clear();
  }
}

// To read only index 0 is what a wrong index or stride comes to in some cases.
void join_special_cases(std::map<GroupKey, std::vector<size_t>>& members) {
  for (auto& [key, results] : members) {
    const size_t at = key.signature.find(kFirstIndexId);
    if (at == std::string::npos) continue;
    for (const char* general : {"/index:", "/strides:"}) {
      GroupKey other = key;
      other.signature.replace(at, kFirstIndexId.size(), general);
      const auto home = members.find(other);
      if (home == members.end() || home->second.empty()) continue;
      home->second.insert(home->second.end(), results.begin(), results.end());
      results.clear();
    }
  }
}

void put_best_first(std::vector<size_t>& results, const Run& run) {
  std::ranges::sort(results);
  const auto best = std::ranges::min_element(results, {}, [&](size_t index) {
    const Result& result = run.results[index];
    return std::tuple(std::ranges::count(result.cause_id, kSeveralCauses),
                      result.cause_id.find(kFirstIndexId) != std::string::npos, result.elements_compared);
  });
  std::rotate(results.begin(), best, best + 1);
}

std::vector<FailureGroup> groups_by_cause(const Run& run, bool (*belongs)(const Result&)) {
  std::map<GroupKey, std::vector<size_t>> members;
  for (size_t i = 0; i < run.results.size(); ++i) {
    const Result& result = run.results[i];
    if (!belongs(result)) continue;
    const bool known = !is_unexpected(result) && !is_new_inconclusive(result);
    const bool has_message = has_failed(result) || result.status == Status::inconclusive;
    members[{result.backend, result.op, result.status, result.kind, known,
             has_message ? signature_of(result) : ""}]
        .push_back(i);
  }
  join_undecided(members, run);
  join_special_cases(members);
  std::vector<FailureGroup> groups;
  for (auto& [key, results] : members) {
    if (results.empty()) continue;
    put_best_first(results, run);
    const bool convention =
        std::ranges::all_of(results, [&](size_t i) { return is_convention(run.results[i]); });
    groups.push_back({key.backend, key.op, key.status, key.kind, key.known, convention,
                      title_of(run.results[results.front()]), results});
  }
  return groups;
}

std::vector<FailureGroup> largest_first(std::vector<FailureGroup> groups) {
  std::ranges::sort(groups, {}, [](const FailureGroup& group) {
    return std::tuple(group.known, -std::ssize(group.results), group.results.front());
  });
  return groups;
}

}  // namespace

std::vector<FailureGroup> group_failures(const Run& run) {
  return largest_first(triggers::compare_across_cases(groups_by_cause(run, has_failed), run));
}

std::vector<FailureGroup> group_inconclusive(const Run& run) {
  return largest_first(
      groups_by_cause(run, [](const Result& result) { return result.status == Status::inconclusive; }));
}

std::vector<FailureGroup> group_baseline_changes(const Run& run) {
  return largest_first(groups_by_cause(
      run, [](const Result& result) { return is_unexpected(result) && !has_failed(result); }));
}

std::string GroupNote::sentence() const {
  std::string line = fmt::format("{}: {}", label, text);
  line.front() = static_cast<char>(std::toupper(line.front()));
  std::ranges::replace(line, '\n', ' ');
  return line;
}

std::vector<GroupNote> notes_of(const FailureGroup& group) {
  std::vector<GroupNote> notes = {{"occurs", group.in_common},
                                  {"this run cannot tell", group.undecided},
                                  {"also seen", group.other_symptoms},
                                  {"only a convention", group.convention ? kWhatConventionMeans : ""},
                                  {"passes", group.near_passes}};
  std::erase_if(notes, [](const GroupNote& note) { return note.text.empty(); });
  return notes;
}

std::string describe(const FailureGroup& group) {
  return fmt::format("{} of {} on {}: {}", counted(std::ssize(group.results), "case"), group.op,
                     group.backend, group.kind ? label_of(*group.kind) : label_of(group.status));
}

}  // namespace conform
