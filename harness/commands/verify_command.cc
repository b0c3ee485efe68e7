// conform verify: python/conform/verify does the work, and this gives its results as `run` would.
#include <sys/mman.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "harness/commands/commands.h"
#include "harness/commands/in_python.h"
#include "harness/commands/publish.h"
#include "harness/commands/shared_options.h"
#include "harness/gate/results_file.h"
#include "harness/system/file_descriptor.h"
#include "harness/system/files.h"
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

// The Python process reads these.
void note_sources(const std::string& path) {
  note_input(path);
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(path, error), end; entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == ".py") note_input(entry->path());
  }
}

ExitStatus verify_command(const VerifyCommand& command) {
  if (command.paths.size() != 2)
    throw InputError("verify takes a reference and a solution: two files, or two folders");
  const Publisher publisher(command.publish);
  for (const std::string& path : command.paths) note_sources(path);
  if (command.tolerance != "budget" && command.tolerance != "torch") note_input(command.tolerance);
  publisher.require_unread();
  const FileDescriptor results(memfd_create("results", MFD_CLOEXEC));
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), results.get());
  const nlohmann::json request = {{"reference", command.paths[0]},      {"solution", command.paths[1]},
                                  {"device", command.device},           {"dtype", command.dtype},
                                  {"tolerance", command.tolerance},     {"seed", command.seed},
                                  {"timeout", command.timeout_seconds}, {"results", path}};
  if (const std::optional<ExitStatus> refusal = run_in_python("verify", request)) return *refusal;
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
