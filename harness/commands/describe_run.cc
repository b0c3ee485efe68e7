#include "harness/commands/describe_run.h"

#include <ctime>

#include <fmt/chrono.h>

#include "harness/gate/fingerprint.h"
#include "harness/system/errors.h"

namespace conform {

Run describe_run(const RunArguments& arguments, const LoadedSuite& suite) {
  const RunOptions& options = arguments.options;
  return {.conform_version = CONFORM_VERSION,
          .command = shell_line(arguments.command_line),
          .started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
          .seed = options.seed,
          .tier = std::string(tier_names()[static_cast<size_t>(arguments.suite.selection.tier)]),
          .tolerance = arguments.tolerance,
          .tolerances = options.tolerances.to_yaml(),
          .suite_hash = hash_of_suite(suite.cases),
          .timeout_seconds = options.timeout_seconds,
          .guard_bytes = options.guard_bytes,
          .single_call = options.single_call,
          .deterministic = options.deterministic,
          .cases_selected = std::ssize(suite.cases),
          .cases_excluded = suite.excluded.cases(),
          .exclusions = suite.excluded.list(),
          .partly_selected = suite.partly_selected,
          .excluded_names = std::vector(suite.excluded.names().begin(), suite.excluded.names().end())};
}

BackendInfo describe_backend(Backend& backend) {
  const BackendSpec& spec = backend.spec();
  try {
    const Capabilities& capabilities = backend.start();
    return {spec.label,          capabilities.name, capabilities.version, capabilities.device,
            capabilities.driver, spec.options,      capabilities.fusions, capabilities.exact_plan};
  } catch (const BackendUnavailable& error) {
    return {.label = spec.label, .options = spec.options, .unavailable = error.reason};
  }
}

}  // namespace conform
