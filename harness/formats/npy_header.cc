#include "harness/formats/npy_header.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "references/tensor/errors.h"

namespace conform {
namespace {

// Reads the little of Python's syntax that a header needs.
class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  NpyHeader dictionary() {
    NpyHeader header;
    std::set<std::string> keys;
    expect("{");
    each_until("}", [&] {
      const std::string key = string();
      require<ArrayError>(keys.insert(key).second, "its header has the key '{}' twice", key);
      expect(":");
      read_value(key, header);
    });
    if (!at_end()) fail("its end");
    for (const char* key : {"descr", "fortran_order", "shape"})
      require<ArrayError>(keys.contains(key), "its header lacks the key '{}'", key);
    return header;
  }

 private:
  void read_value(const std::string& key, NpyHeader& header) {
    if (key == "descr") {
      require<ArrayError>(!take("["), "it holds records, and a tensor holds plain numbers");
      header.descr = string();
    } else if (key == "fortran_order") {
      header.fortran_order = take("True");
      if (!header.fortran_order && !take("False")) fail("True or False");
    } else if (key == "shape") {
      expect("(");
      each_until(")", [&] { header.shape.push_back(extent()); });
    } else {
      throw ArrayError(fmt::format("its header has the unknown key '{}'", key.substr(0, 40)));
    }
  }

  template <class ReadItem>
  void each_until(std::string_view closer, const ReadItem& read_item) {
    while (!take(closer)) {
      read_item();
      if (!take(",")) return expect(closer);
    }
  }

  std::string string() {
    const char quote = take("'") ? '\'' : '"';
    if (quote == '"' && !take("\"")) fail("a string");
    const size_t end = rest_.find(quote);
    if (end == std::string_view::npos) fail("a closed string");
    std::string text(rest_.substr(0, end));
    rest_.remove_prefix(end + 1);
    return text;
  }

  int64_t extent() {
    skip_space();
    int64_t value = -1;
    const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr;
    if (value < 0) fail("an extent");
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    take("L");  // Python 2 wrote this after a long.
    return value;
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool at_end() {
    skip_space();
    return rest_.empty();
  }

  bool take(std::string_view token) {
    if (at_end() || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("'{}'", token));
  }

  [[noreturn]] void fail(std::string_view expected) const {
    throw ArrayError(fmt::format("its header is malformed: expected {} before \"{}\"", expected,
                                 rest_.substr(0, std::min<size_t>(rest_.find_last_not_of(" \n") + 1, 24))));
  }

  std::string_view rest_;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view text) { return Parser(text).dictionary(); }

}  // namespace conform
