#include "harness/commands/small_cases.h"

#include <cstdio>

#include "harness/backends/offline/files_backend.h"
#include "harness/formats/array_file.h"
#include "harness/suite/write_case.h"
#include "harness/suite/write_tensor.h"
#include "harness/system/destination.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace conform {

std::unique_ptr<Backend> open_live_backend(const std::string& text,
                                           const std::vector<const Operator*>& operators,
                                           const RunOptions& options) {
  if (text.starts_with(kFilesPrefix))
    throw InputError(fmt::format(
        "--backend {} only holds saved outputs of exported cases, so it cannot run new ones", text));
  return open_backend_for(text, operators, options)->clone();
}

std::string describe_failure(Case problem, const Result& result) {
  constexpr int64_t kMostShown = 8;
  for (TensorSpec& input : problem.inputs)
    input.origin = input.literal && input.desc.count() <= kMostShown ? yaml_values(literal_view(input)) : "";
  std::vector<std::string> lines = describe(problem);
  lines.push_back(fmt::format("{}: {}", name_of(result.kind.value_or(FailureKind::error)),
                              result.message.substr(0, result.message.find('\n'))));
  if (!result.cause.empty()) lines.push_back("cause: " + result.cause);
  std::string text;
  for (const std::string& line : lines) text += "    " + terminal_safe(line) + "\n";
  return text;
}

bool is_kept_file(const std::filesystem::path& path) {
  return destination_of(path).kind == Destination::Kind::file;
}

void save_cases(std::vector<Case> cases, const std::filesystem::path& path) {
  int files = 0;
  for (Case& problem : cases) {
    for (TensorSpec& input : problem.inputs) {
      input.file.clear();
      input.file_key.reset();
      if (!input.literal || is_spellable(literal_view(input)) || !is_kept_file(path)) continue;
      // An earlier output of this name may have left a tensor that the case reads.
      while (input.file.empty() || is_input(path.parent_path() / input.file))
        input.file =
            fmt::format("{}.{}{}", path.filename().string(), files++, extension_for(input.desc.dtype));
      write_array(path.parent_path() / input.file, literal_view(input));
    }
  }
  write_file(path, write_cases(cases));
}

void StatusLine::show(const std::string& text) {
  static const TerminalStyle kStyle = detect_style(stdout);
  if (since_shown_.elapsed() < (kStyle.interactive ? 0.1 : 30)) return;
  since_shown_.lap();
  on_screen_ = kStyle.interactive;
  if (on_screen_) fmt::print("\r{}\x1b[K", text.substr(0, static_cast<size_t>(kStyle.width - 1)));
  if (!on_screen_) fmt::print("{}\n", text);
  std::fflush(stdout);
}

void StatusLine::erase() {
  if (std::exchange(on_screen_, false)) fmt::print("\r\x1b[K");
}

}  // namespace conform
