#include "harness/formats/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>
#include <system_error>

#include <boost/algorithm/string/replace.hpp>

namespace conform {
namespace {

// The table of YAML 1.2, section 5.2: a file starts with a byte-order mark or an ASCII character.
const char* encoding_of(std::string_view bytes) {
  using std::operator""sv;
  if (bytes.starts_with("\0\0"sv)) return "UTF-32BE";
  if (bytes.size() >= 4 && bytes.substr(2, 2) == "\0\0"sv) return "UTF-32LE";
  if (bytes.starts_with("\xfe\xff") || bytes.starts_with('\0')) return "UTF-16BE";
  if (bytes.starts_with("\xff\xfe") || (bytes.size() >= 2 && bytes[1] == '\0')) return "UTF-16LE";
  return "UTF-8";
}

class Converter {
 public:
  explicit Converter(const char* encoding) : iconv_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<intptr_t>(iconv_) == -1)
      throw std::system_error(errno, std::generic_category(), std::string("iconv cannot read ") + encoding);
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { iconv_close(iconv_); }

  // Returns how many of the bytes were valid, and were appended.
  size_t append(std::string_view bytes, std::string& text) const {
    char* in = const_cast<char*>(bytes.data());  // NOLINT(cppcoreguidelines-pro-type-const-cast): only read.
    size_t left = bytes.size();
    for (bool is_full = true; is_full;) {
      std::array<char, 4096> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
      char* out = buffer.data();
      size_t room = buffer.size();
      is_full = iconv(iconv_, &in, &left, &out, &room) == static_cast<size_t>(-1) && errno == E2BIG;
      text.append(buffer.data(), out);
    }
    return bytes.size() - left;
  }

 private:
  iconv_t iconv_;
};

}  // namespace

std::string decode_text(std::string_view bytes) {
  const char* encoding = encoding_of(bytes);
  const Converter converter(encoding);
  std::optional<Converter> windows;
  std::string text = "\n";
  while (bytes.remove_prefix(converter.append(bytes, text)), !bytes.empty()) {
    if (encoding != std::string_view("UTF-8")) {
      text += '\0';
      break;
    }
    // Format 1 reads such a byte as Windows-1252, and case ids depend on that. Five of them stand for
    // themselves.
    if (!windows) windows.emplace("WINDOWS-1252");
    if (windows->append(bytes.substr(0, 1), text) == 0) text += {'\xc2', bytes[0]};
    bytes.remove_prefix(1);
  }
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  // Files that were joined have a mark at the start of each, and DOS ends one with Ctrl-Z.
  boost::replace_all(text, "\n\ufeff", "\n");
  if (text.ends_with('\x1a')) text.pop_back();
  return text.erase(0, 1);
}

}  // namespace conform
