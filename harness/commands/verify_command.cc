// conform verify: python/conform/verify does the work, and this gives its results as `run` would.
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "harness/backends/backend_spec.h"
#include "harness/commands/commands.h"
#include "harness/commands/publish.h"
#include "harness/commands/shared_options.h"
#include "harness/gate/results_file.h"
#include "harness/system/file_descriptor.h"
#include "harness/system/interrupts.h"
#include "references/tensor/dtype.h"
#include "references/tensor/suggest.h"
#include "reports/text.h"

namespace conform {
namespace {

struct VerifyCommand {
  std::vector<std::string> command_line;
  std::vector<std::string> paths;
  std::string device;
  std::string dtype;
  std::string tolerance = "budget";
  int64_t seed = 0;
  double timeout_seconds = 600;
  PublishOptions publish;
};

// It shares the terminal, for its progress. Returns its exit status, or -1 after a signal.
int run_to_end(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ))
    throw std::system_error(error, std::generic_category(), command[0]);
  int status = 0;
  bool was_told = false;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (interrupt_requested() && !std::exchange(was_told, true)) kill(child, SIGTERM);
    usleep(20'000);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

ExitStatus verify_command(const VerifyCommand& command) {
  if (command.paths.size() != 2)
    throw InputError("verify takes a reference and a solution: two files, or two folders");
  const Publisher publisher(command.publish);
  const FileDescriptor results(memfd_create("results", MFD_CLOEXEC));
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), results.get());
  const nlohmann::json request = {{"reference", command.paths[0]},      {"solution", command.paths[1]},
                                  {"device", command.device},           {"dtype", command.dtype},
                                  {"tolerance", command.tolerance},     {"seed", command.seed},
                                  {"timeout", command.timeout_seconds}, {"results", path}};
  catch_interrupts();
  const int status = run_to_end(python_command(
      "verify", request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), {.label = "verify"}));
  // It has said why.
  for (const ExitStatus said : {ExitStatus::bad_input, ExitStatus::unavailable}) {
    if (status == static_cast<int>(said)) return said;
  }
  if (status != 0) throw std::runtime_error("the process that judges the solutions ended with no results");
  Run run = read_results_file(path);
  run.command = shell_line(command.command_line);
  for (Result& result : run.results) publisher.apply_baseline(result);
  return publisher.publish(run);
}

}  // namespace

void add_verify_command(CommandLine& line) {
  VerifyCommand& given = line.keep(VerifyCommand{.command_line = line.words()});
  const Command command =
      line.add({"verify",
                "Check a KernelBench solution against its problem. It runs both files, and is no sandbox",
                {"conform verify 19_ReLU.py solution.py --device cuda --dtype bf16",
                 "conform verify KernelBench/level1 solutions --html report.html"}},
               [&given] { return verify_command(given); });
  command.add_arguments("PATHS",
                        "REFERENCE.py and SOLUTION.py, or two folders whose files have the same names",
                        given.paths, Presence::required);
  command.add_text({"--device", "D", "The PyTorch device (default: cuda if there is one, else cpu)"},
                   given.device);
  command.add_parsed({"--dtype", "T", "Convert the models and the float inputs to this dtype"}, "",
                     [&given](const std::string& text) {
                       const std::optional<DType> dtype = parse_dtype(text);
                       if (!dtype || !is_float(*dtype))
                         throw InputError(unknown_name("float dtype", text, {"f16", "bf16", "f32", "f64"}));
                       given.dtype = name_of(*dtype);
                     });
  command.add_text({"--tolerance", "FILE", "A tolerance file, such as one that allows TF32"},
                   given.tolerance);
  command.add_whole_number("--seed", "Seeds the models' weights and the inputs", given.seed, 0, INT64_MAX);
  command.add_seconds("--timeout", "The most time for loading a solution, or for one call of it",
                      given.timeout_seconds);
  add_publish_options(command, given.publish);
}

}  // namespace conform
