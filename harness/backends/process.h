// A worker's process, its socket and what it prints.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "harness/system/file_descriptor.h"

namespace conform {

// The worker died, hung or sent a garbled reply.
struct WorkerLost : std::runtime_error {
  WorkerLost(const std::string& what, bool timed_out) : std::runtime_error(what), timed_out(timed_out) {}
  bool timed_out;
};

// The process and its children die with conform, even if that is killed.
class WorkerProcess {
 public:
  // Throws WorkerLost if the program cannot be started. One that is attached is for a debugger: it shares
  // conform's streams and process group, takes Ctrl-C, and is waited for however long it takes.
  WorkerProcess(const std::vector<std::string>& command, int arena_file, bool is_attached);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  // Kills the worker, and every process that it started.
  ~WorkerProcess();

  // Sends a frame, and returns the payload of the reply. Throws WorkerLost or Interrupted.
  std::string exchange(std::string_view frame, double timeout_seconds);

  // Hangs up, and gives the worker a while to close its backend.
  void shut_down(double seconds);

  // The end of what the worker has printed since this was last called.
  std::string take_log();

  // The memory that the process has in use and shares with no other, or 0 if that is unknown.
  [[nodiscard]] int64_t private_bytes() const;

 private:
  void drain_log();
  // How the process ended, or nothing if it runs on.
  [[nodiscard]] std::string fate() const;
  // Waits until the socket is ready for `events`, or for a moment. Says whether it is.
  bool wait_for_socket(short events);
  [[noreturn]] void report_hang_up();

  bool is_attached_;
  struct sigaction on_interrupt_ = {};  // As it was before an attached process started.
  pid_t pid_ = -1;
  FileDescriptor socket_;
  FileDescriptor output_;
  FileDescriptor lifeline_;
  std::string log_;
};

}  // namespace conform
