#include "harness/commands/command_line.h"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "harness/formats/yaml_scalars.h"
#include "references/tensor/suggest.h"

namespace conform {
namespace {

constexpr std::string_view kExitStatuses =
    "Exit status: 0 passed; 1 failed; 2 wrong usage or a bad file; 3 a backend is unavailable;\n"
    "4 the run was interrupted, or conform itself failed.";

// CLI11 reports a misspelt command or option as a stray argument.
void reject_unknown_words(const CLI::App& app) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  const std::vector<std::string> unknown = app.remaining(true);
  if (unknown.empty()) return;
  std::vector<std::string> names;
  const bool is_option = unknown[0].starts_with('-');
  for (const CLI::Option* option : command.get_options()) {
    if (is_option && !option->get_lnames().empty()) names.push_back("--" + option->get_lnames()[0]);
  }
  for (const CLI::App* subcommand : command.get_subcommands({})) {
    if (!is_option) names.push_back(subcommand->get_name());
  }
  if (names.empty())
    throw InputError(fmt::format("{} takes no argument '{}'", command.get_name(), unknown[0]));
  throw InputError(unknown_name(is_option ? "option" : "command", unknown[0], {names.begin(), names.end()}));
}

}  // namespace

void Command::add_arguments(const std::string& name, const std::string& help,
                            std::vector<std::string>& values, Presence presence) const {
  app_->add_option(name, values, help)->type_name("")->required(presence == Presence::required);
}

void Command::add_flag(const std::string& name, const std::string& help, bool& value) const {
  app_->add_flag(name, value, help);
}

void Command::add_text(const OptionHelp& help, std::string& value, Presence presence) const {
  // An unset variable in a script must not switch an option off.
  const auto reject_empty = [help](const std::string& text) {
    if (text.empty())
      throw InputError(fmt::format("{} takes {}, but its value is empty", help.name, help.value));
  };
  app_->add_option(help.name, value, help.text)
      ->each(reject_empty)
      ->type_name(help.value)
      ->capture_default_str()
      ->required(presence == Presence::required);
}

void Command::add_repeatable(const OptionHelp& help, std::vector<std::string>& values) const {
  app_->add_option_function<std::string>(
          help.name, [&values](const std::string& value) { values.push_back(value); },
          help.text + " (repeatable)")
      ->type_name(help.value)
      ->trigger_on_parse();
}

void Command::add_parsed(const OptionHelp& help, const std::string& shown_default,
                         const std::function<void(const std::string&)>& read) const {
  app_->add_option_function<std::string>(help.name, read, help.text)
      ->type_name(help.value)
      ->default_str(shown_default);
}

void Command::add_seconds(const std::string& name, const std::string& help, double& value) const {
  add_parsed({name, "SECONDS", help}, fmt::format("{}", value), [&value, name](const std::string& text) {
    value = parse_real(text).value_or(NAN);
    if (!(value > 0))
      throw InputError(fmt::format("{} takes a positive number of seconds, not '{}'", name, text));
  });
}

int64_t Command::read_whole_number(const std::string& name, const std::string& text, int64_t least,
                                   int64_t most) {
  const std::optional<int64_t> number = parse_integer(text);
  if (!number || *number < least || *number > most)
    throw InputError(fmt::format("{} takes a whole number from {} to {}, not '{}'", name, least, most, text));
  return *number;
}

CommandLine::CommandLine(std::vector<std::string> words)
    : words_(std::move(words)),
      app_(std::make_unique<CLI::App>("Checks tensor kernels against exact references.", "conform")) {
  app_->set_version_flag("--version", "conform " CONFORM_VERSION);
  app_->require_subcommand(0, 1);
  app_->footer(
      fmt::format("`conform COMMAND --help` gives a command's options and examples.\n\n{}", kExitStatuses));
}

CommandLine::~CommandLine() = default;

Command CommandLine::add(const CommandHelp& help, const std::function<ExitStatus()>& action) {
  CLI::App* command = app_->add_subcommand(help.name, help.summary);
  command->footer(fmt::format("Examples:\n  {}\n\n{}", fmt::join(help.examples, "\n  "), kExitStatuses));
  command->callback([this, action] { chosen_ = action; });
  return Command(*command);
}

ExitStatus CommandLine::run() {
  std::vector<const char*> argv;
  argv.reserve(words_.size());
  for (const std::string& word : words_) argv.push_back(word.c_str());
  try {
    app_->parse(static_cast<int>(argv.size()), argv.data());
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return ExitStatus::passed;
  } catch (const CLI::ParseError& error) {
    reject_unknown_words(*app_);
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  if (chosen_) return chosen_();
  fmt::print(stderr, "{}", app_->help());
  return ExitStatus::bad_input;
}

}  // namespace conform
