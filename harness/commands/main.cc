// The program: its commands, and the exit status of each kind of error.
#include <cstdio>
#include <system_error>

#include "harness/commands/commands.h"
#include "harness/commands/heap.h"
#include "harness/system/control_groups.h"
#include "harness/system/standard_streams.h"
#include "reports/text.h"

namespace conform {
namespace {

ExitStatus dispatch(int argc, char** argv) {
  const std::shared_ptr<void> thread_limit = limit_threads_to_quota();
  CommandLine line({argv, argv + argc});
  for (const auto add : {add_run_command, add_check_command, add_verify_command, add_capture_command,
                         add_report_command, add_diff_command, add_shrink_command, add_fuzz_command,
                         add_audit_command, add_export_command, add_list_command, add_describe_commands}) {
    add(line);
  }
  return line.run();
}

int complain(const std::exception& error, ExitStatus status) {
  std::fflush(stdout);
  std::fprintf(stderr, "conform: %s\n", terminal_safe(error.what()).c_str());
  return static_cast<int>(status);
}

}  // namespace
}  // namespace conform

int main(int argc, char** argv) {
  using conform::ExitStatus;
  conform::keep_freed_memory();
  try {
    conform::guard_standard_streams();
    const ExitStatus status = conform::dispatch(argc, argv);
    conform::flush_standard_output();
    return static_cast<int>(status);
  } catch (const conform::InputError& error) {
    return conform::complain(error, ExitStatus::bad_input);
  } catch (const conform::BackendUnavailable& error) {
    return conform::complain(error, ExitStatus::unavailable);
  } catch (const std::system_error& error) {
    // As in `conform list | head`: the reader has left, and wants no message.
    if (error.code() == std::errc::broken_pipe && std::ferror(stdout) != 0)
      return static_cast<int>(ExitStatus::broken);
    return conform::complain(error, ExitStatus::broken);
  } catch (const std::exception& error) {
    return conform::complain(error, ExitStatus::broken);
  }
}
