#include "reports/html.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <iterator>
#include <new>
#include <nlohmann/json.hpp>
#include <string_view>

#include "reports/failure_groups.h"
#include "reports/json.h"
#include "reports/tally.h"
#include "reports/text.h"
#include "reports/wording.h"

namespace conform {
namespace {

constexpr std::string_view kMarkup =
#include "embedded/page_markup.inc"
    ;
constexpr std::string_view kStyle =
#include "embedded/page_style.inc"
    ;
constexpr std::string_view kScript =
#include "embedded/page_script.inc"
    ;

// Results up to this size stay plain, so that grep finds a case in the file. Larger ones are compressed.
constexpr size_t kMostPlainBytes = size_t{2} << 20;
constexpr size_t kMostGroupsInSummary = 50;

// Empty if the text is.
std::string text_element(std::string_view tag, std::string_view text) {
  if (text.empty()) return "";
  return fmt::format("<{0}>{1}</{0}>", tag,
                     boost::property_tree::xml_parser::encode_char_entities(terminal_safe(text)));
}

std::string deflated(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string bytes(size, '\0');
  // With this much room, it can only lack memory.
  if (compress(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
               text.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  bytes.resize(size);
  return bytes;
}

// Without padding, which atob does not need.
std::string base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return {Digits(bytes.data()), Digits(bytes.data() + bytes.size())};
}

// reports/page/main.js reads both forms.
std::string results_element(const std::string& json) {
  const bool plain = json.size() <= kMostPlainBytes;
  // In JSON a "<" can only be inside a string. Without one, nothing can end the element or open a comment.
  return fmt::format(R"(<script id="results" type="application/{}">{}</script>)", plain ? "json" : "zlib",
                     plain ? boost::replace_all_copy(json, "<", "\\u003c") : base64(deflated(json)));
}

// The labels and sentences that the page shares with the other reports.
std::string words_for_page() {
  nlohmann::json words = {{"inconclusive", kWhatInconclusiveMeans},
                          {"convention", kWhatConventionMeans},
                          {"operators", kWhatOperatorsMean},
                          {"ratio", kWhatRatioMeans}};
  for (const auto& [field, labels] : {std::pair("status", labels_like(Status{})),
                                      {"kind", labels_like(FailureKind{})},
                                      {"outcome", labels_like(BaselineOutcome{})},
                                      {"check", check_labels()}}) {
    for (const Label& label : labels) words[field].push_back({label.name, label.text});
  }
  return words.dump();
}

// For CI servers that let an artifact run no script.
std::string summary_of_groups(const Run& run) {
  std::vector<FailureGroup> groups = group_failures(run);
  std::ranges::move(group_inconclusive(run), std::back_inserter(groups));
  std::ranges::stable_sort(groups, {}, &FailureGroup::known);
  std::string items;
  for (const FailureGroup& group : std::span(groups).first(std::min(groups.size(), kMostGroupsInSummary))) {
    items += "<li>" + text_element("h3", group.title) +
             text_element("p", describe(group) + (group.known ? " (known to the baseline)" : ""));
    for (const GroupNote& note : notes_of(group)) items += text_element("p", note.sentence());
    items += text_element("p", "Example: " + run.results[group.results.front()].case_id) +
             text_element("pre", run.results[group.results.front()].rerun) + "</li>\n";
  }
  if (groups.size() <= kMostGroupsInSummary) return items;
  const auto more = static_cast<int64_t>(groups.size() - kMostGroupsInSummary);
  return items + text_element("li", fmt::format("And {}.", counted(more, "more group")));
}

// One shard's success says nothing of the whole run.
std::string headline_of(const Run& run) {
  std::string headline(verdict_word(run.verdict.passed));
  if (!run.verdict.complete) return headline + ": incomplete run";
  return run.shard ? fmt::format("Shard {} of {} {}", run.shard->index, run.shard->count, headline)
                   : headline;
}

std::string_view colour_of(const Run& run) {
  if (!run.verdict.passed) return "fail";
  return run.shard && run.shard->count > 1 ? "partial" : "pass";
}

std::string list_items(const std::vector<std::string>& texts) {
  std::string items;
  for (const std::string& text : texts) items += text_element("li", text);
  return items;
}

}  // namespace

std::string render_html(const Run& run) {
  using fmt::arg;
  return fmt::format(fmt::runtime(kMarkup), arg("style", kStyle), arg("script", kScript),
                     arg("outcome", colour_of(run)), arg("headline", headline_of(run)),
                     arg("counts", describe(tally_of(run))), arg("reasons", list_items(run.verdict.reasons)),
                     arg("caveats", list_items(caveats_of(run))), arg("groups", summary_of_groups(run)),
                     arg("seed", run.seed), arg("words", words_for_page()),
                     arg("results", results_element(render_json(run))));
}

}  // namespace conform
