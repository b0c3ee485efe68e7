// A YAML file as an immutable tree that knows where each node came from.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace conform {

struct Location {
  std::shared_ptr<const std::string> file;
  int line = 0;  // These two count from 1.
  int column = 0;

  // Throws InputError.
  [[noreturn]] void fail(std::string_view message) const;
  // "file:line"
  [[nodiscard]] std::string file_and_line() const;
};

struct YamlNode;
using YamlPointer = std::shared_ptr<const YamlNode>;

// Aliases are resolved and merge keys applied.
struct YamlNode {
  enum class Kind : uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  Location location;
  std::string text;
  std::shared_ptr<const char> written;  // Of a scalar: the file's text from `location` on, ended by a NUL.
  std::vector<YamlPointer> keys;        // Of a map: distinct scalars, in file order.
  std::vector<YamlPointer> items;       // Of a list, or a map's values.
  // The values here and below, counting each use of an alias. A long text counts as several.
  int64_t expanded_size = 1;
  int depth = 1;
};

// The documents that are not empty, from text in any encoding that decode_text takes. Throws InputError.
std::vector<YamlPointer> parse_yaml(const std::string& text, const std::string& file_name);
std::vector<YamlPointer> read_yaml_file(const std::string& path);

}  // namespace conform
