#include "harness/formats/yaml_source.h"

#include <algorithm>
#include <cctype>
#include <memory>
#include <vector>

namespace conform {
namespace {

bool is_white(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }

// Follows a scalar as it is written. YAML changes only its white space and its escapes.
class WrittenScalar {
 public:
  WrittenScalar(const char* text, Place place) : next_(text), place_(place) {
    while (*next_ == '&' || *next_ == '!') {
      while (*next_ != '\0' && !is_white(*next_)) advance();
      while (is_white(*next_)) advance();
    }
    style_ = *next_;
    if (style_ == '"' || style_ == '\'') advance();
    if (style_ != '|' && style_ != '>') return;
    while (*next_ != '\0' && *next_ != '\n') advance();
  }

  [[nodiscard]] Place place() const { return place_; }

  // Where the scalar's next character that is not white space is written.
  Place take() {
    while (is_white(*next_) ||
           (is_escape() && std::string_view("nrt \n").find(next_[1]) != std::string::npos))
      advance(is_escape() ? 2 : 1);
    const Place found = place_;
    if (is_escape()) {
      advance(next_[1] == 'x' ? 4 : next_[1] == 'u' ? 6 : 2);
    } else {
      advance(style_ == '\'' && *next_ == '\'' ? 2 : 1);
    }
    return found;
  }

 private:
  [[nodiscard]] bool is_escape() const { return style_ == '"' && *next_ == '\\'; }

  void advance(int count = 1) {
    for (; count > 0 && *next_ != '\0'; --count, ++next_)
      place_ = *next_ == '\n' ? Place{place_.line + 1, 1} : Place{place_.line, place_.column + 1};
  }

  const char* next_;
  Place place_;
  char style_ = 0;
};

}  // namespace

SourceText source_text(const Field& field) {
  const std::string& text = field.text();
  const Location& start = field.location();
  WrittenScalar written(field.node().written.get(), {start.line, start.column});
  auto places = std::make_shared<std::vector<Place>>();
  for (const char c : std::string_view(text).substr(0, kMostFormulaBytes))
    places->push_back(is_white(c) ? written.place() : written.take());
  places->push_back(written.place());
  return {text, *start.file,
          [places](size_t offset) { return (*places)[std::min(offset, places->size() - 1)]; }};
}

}  // namespace conform
