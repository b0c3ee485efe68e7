#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "reports/terminal.h"

namespace conform {
namespace {

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

TerminalStyle detect_style(std::FILE* stream, bool verbose) {
  TerminalStyle style{.verbose = verbose};
  const int descriptor = fileno(stream);
  if (isatty(descriptor) == 0 || environment_value("TERM") == "dumb") return style;
  style.interactive = true;
  style.color = environment_value("NO_COLOR").empty();
  winsize size{};
  style.width = ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  return style;
}

}  // namespace conform
