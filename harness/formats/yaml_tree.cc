#include "harness/formats/yaml_tree.h"

#include <algorithm>
#include <map>
#include <new>
#include <sstream>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "harness/formats/encoding.h"
#include "harness/formats/yaml_errors.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"

namespace conform {
namespace {

constexpr int64_t kMostFileBytes = int64_t{64} << 20;
constexpr int64_t kMostValues = 20'000'000;
constexpr int kMostDepth = 64;
constexpr int64_t kTextBytesPerValue = 32;

using Kind = YamlNode::Kind;

void require_distinct_keys(const std::vector<YamlPointer>& pairs) {
  std::map<std::string_view, int> lines;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const YamlNode& key = *pairs[i];
    if (key.kind != Kind::scalar) key.location.fail("a key must be a plain name");
    if (key.text.starts_with(kNoBreakSpace) ||
        key.text.find(":" + std::string(kNoBreakSpace)) != std::string::npos)
      key.location.fail(kNoBreakSpaceMessage);
    const auto [first, is_new] = lines.emplace(key.text, key.location.line);
    if (!is_new && key.text != "<<") {
      key.location.fail(
          fmt::format("the key '{}' is repeated; it is first on line {}", key.text, first->second));
    }
  }
}

// Keys written in the map itself win over merged ones, and earlier merges over later ones. A key stays where
// it first appears, so overriding a merged input or axis does not reorder it.
void resolve_keys(YamlNode& map) {
  const std::vector<YamlPointer> pairs = std::exchange(map.items, {});
  require_distinct_keys(pairs);
  map.keys.reserve(pairs.size() / 2);
  map.items.reserve(pairs.size() / 2);
  std::map<std::string_view, size_t> positions;
  const auto add = [&](const YamlPointer& key, const YamlPointer& value, bool overrides) {
    const auto [position, is_new] = positions.emplace(key->text, map.keys.size());
    if (is_new) {
      map.keys.push_back(key);
      map.items.push_back(value);
    } else if (overrides) {
      map.keys[position->second] = key;
      map.items[position->second] = value;
    }
  };
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const YamlPointer& value = pairs[i + 1];
    if (pairs[i]->text != "<<") {
      add(pairs[i], value, true);
      continue;
    }
    for (const YamlPointer& source : value->kind == Kind::list ? value->items : std::vector{value}) {
      if (source->kind != Kind::map) pairs[i]->location.fail("'<<' merges a map or a list of maps");
      for (size_t k = 0; k < source->keys.size(); ++k) add(source->keys[k], source->items[k], false);
    }
  }
}

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, const Location& file)
      : whole_(std::make_shared<const std::string>(text)), text_(*whole_), last_(file) {}

  // Throws YAML::Exception or InputError.
  std::vector<YamlPointer> parse() {
    // yaml-cpp overlooks an open quote, and so drops the rest of the file, if the last line is empty.
    std::istringstream stream(std::string(text_) + "\n#");
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(*this)) {
    }
    return std::move(documents_);
  }

  [[nodiscard]] bool is_too_deep() const { return too_deep_; }

  [[noreturn]] void explain(const YAML::Exception& error) const {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR)
      last_.fail("a quote that opens after this is never closed");
    const bool in_brackets =
        error.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW || error.msg == YAML::ErrorMsg::END_OF_MAP_FLOW;
    if (in_brackets && !open_.empty()) {
      open_.back().first.location.fail(fmt::format(
          "this is not valid YAML: this bracket is not closed, or a comma or a quote is missing, by line {}",
          at(error.mark).line));
    }
    blame_common_mistakes(text_, at(error.mark));
    const bool is_alias = error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR);
    at(error.mark)
        .fail("this is not valid YAML: " + error.msg +
              (is_alias ? ". Text that starts with * needs quotes" : ""));
  }

 private:
  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp yields empty documents for ever at a token that it cannot place, such as a stray comma.
    if (mark.pos == last_start_) at(mark).fail("this is not valid YAML: unexpected text");
    last_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish(start(Kind::null, mark, ""), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = start(Kind::scalar, mark, tag, value);
    const size_t offset = std::min<size_t>(mark.pos, text_.size());
    node.written = {whole_, whole_->c_str() + offset};
    // The line break that ends a block belongs to the file's layout, and must not reach an id.
    const std::string_view source = text_.substr(offset);
    if (source.starts_with('|') || source.starts_with('>'))
      node.text.erase(node.text.find_last_not_of('\n') + 1);
    finish(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) at(mark).fail("this alias is inside the value that it names");
    admit(mark, *found->second);
    attach(found->second);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.emplace_back(start(Kind::list, mark, tag), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.emplace_back(start(Kind::map, mark, tag), anchor);
  }
  void OnMapEnd() override { close(); }

  [[nodiscard]] Location at(const YAML::Mark& mark) const {
    return {last_.file, mark.line + 1, mark.column + 1};
  }

  YamlNode start(Kind kind, const YAML::Mark& mark, const std::string& tag, const std::string& text = "") {
    YamlNode node{kind, at(mark), text};
    // Standard tags, such as !!str, come spelt out. Another program's, such as !include, would do nothing.
    if (tag.size() > 1 && tag[0] == '!')
      node.location.fail(
          fmt::format("conform does not know the tag {}; text that starts with ! needs quotes", tag));
    node.expanded_size += std::ssize(text) / kTextBytesPerValue;
    admit(mark, node);
    return node;
  }

  void admit(const YAML::Mark& mark, const YamlNode& node) {
    last_ = at(mark);
    too_deep_ = std::ssize(open_) + node.depth > kMostDepth;
    if (too_deep_) last_.fail(fmt::format("this is nested past the limit of {} levels", kMostDepth));
    values_ += node.expanded_size;
    if (values_ > kMostValues)
      last_.fail(
          fmt::format("with its aliases expanded, the file is past the limit of {} values", kMostValues));
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.kind == Kind::map) resolve_keys(node);
    finish(std::move(node), anchor);
  }

  void finish(YamlNode node, YAML::anchor_t anchor) {
    const auto pointer = std::make_shared<const YamlNode>(std::move(node));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = pointer;
    attach(pointer);
  }

  void attach(const YamlPointer& node) {
    if (open_.empty()) {
      if (node->kind == Kind::scalar && documents_.empty()) blame_common_mistakes(text_, node->location);
      if (node->kind != Kind::null) documents_.push_back(node);
      return;
    }
    YamlNode& parent = open_.back().first;
    parent.items.push_back(node);
    parent.expanded_size += node->expanded_size;
    parent.depth = std::max(parent.depth, node->depth + 1);
  }

  std::shared_ptr<const std::string> whole_;
  std::string_view text_;
  Location last_;  // Of the latest value.
  std::vector<YamlPointer> documents_;
  std::vector<std::pair<YamlNode, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, YamlPointer> anchors_;
  int64_t values_ = 0;
  int last_start_ = -1;
  bool too_deep_ = false;
};

// yaml-cpp holds everything between two brackets, at 100 bytes a token, before it reports any of it. These
// two checks refuse a file past the limits without waiting for that.
void require_few_commas(std::string_view text, const Location& file) {
  if (std::ranges::count(text, ',') > kMostValues)
    file.fail(fmt::format("the file is past the limit of {} values; keep large tensors in .npy files",
                          kMostValues));
}

void require_shallow_brackets(std::string_view text, const Location& file) {
  constexpr int kSuspiciousDepth = 10'000;
  size_t end = 0;
  for (int depth = 0; depth < kSuspiciousDepth; ++end) {
    if (end == text.size()) return;
    if (text[end] == '[' || text[end] == '{') ++depth;
    if ((text[end] == ']' || text[end] == '}') && depth > 0) --depth;
  }
  // Brackets in comments and quotes were counted too, so the parser has the last word.
  TreeBuilder builder(text.substr(0, end), file);
  try {
    builder.parse();
  } catch (const std::runtime_error&) {
    // Any other error comes of the cut, or the whole file will show it again.
    if (builder.is_too_deep()) throw;
  }
}

std::vector<YamlPointer> parse_decoded(std::string_view text, const std::string& file_name) {
  const Location file{std::make_shared<std::string>(file_name), 1, 1};
  require_printable(text, file);
  require_few_commas(text, file);
  require_shallow_brackets(text, file);
  TreeBuilder builder(text, file);
  try {
    return builder.parse();
  } catch (const YAML::Exception& error) {
    builder.explain(error);
  }
}

}  // namespace

void Location::fail(std::string_view message) const {
  throw InputError(fmt::format("{}:{}: {}", file_and_line(), column, message));
}

std::string Location::file_and_line() const { return fmt::format("{}:{}", *file, line); }

std::vector<YamlPointer> parse_yaml(const std::string& text, const std::string& file_name) {
  return parse_decoded(decode_text(text), file_name);
}

std::vector<YamlPointer> read_yaml_file(const std::string& path) {
  try {
    const std::string text = decode_text(read_file(path, kMostFileBytes));
    return parse_decoded(text, path);
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("{}: there is not enough memory to read it", path));
  }
}

}  // namespace conform
