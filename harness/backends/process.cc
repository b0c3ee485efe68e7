#include "harness/backends/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include "harness/backends/protocol.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "harness/system/signal_name.h"
#include "harness/system/stopwatch.h"

namespace conform {
namespace {

constexpr size_t kLogBytes = 4096;
constexpr size_t kLongestReply = size_t{64} << 20;
constexpr int kPollMilliseconds = 20;
// The worker only has to keep this descriptor open.
constexpr int kWorkerLifeline = kWorkerArena + 1;

// A copy above the numbers that the child's descriptors take, so that placing one cannot close another.
FileDescriptor out_of_the_way(int file) {
  return FileDescriptor(
      check_errno(fcntl(file, F_DUPFD_CLOEXEC, kWorkerLifeline + 1), "cannot start a worker"));
}

struct ChildFiles {
  int output;
  int socket;
  int arena;
  int lifeline;
};

pid_t spawn(std::vector<std::string> command, const ChildFiles& files, bool is_attached) {
  const std::array sources = {out_of_the_way(files.output), out_of_the_way(files.socket),
                              out_of_the_way(files.arena), out_of_the_way(files.lifeline)};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!is_attached) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, sources[0].get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, sources[0].get(), STDERR_FILENO);
  }
  posix_spawn_file_actions_adddup2(&actions, sources[1].get(), kWorkerSocket);
  posix_spawn_file_actions_adddup2(&actions, sources[2].get(), kWorkerArena);
  posix_spawn_file_actions_adddup2(&actions, sources[3].get(), kWorkerLifeline);
  // In a group of its own, Ctrl-C does not reach it, and one signal reaches all of its children.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (!is_attached) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t pid = -1;
  const int error = posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw WorkerLost(
        fmt::format("could not be started: {}: {}", command[0], std::generic_category().message(error)),
        false);
  }
  return pid;
}

// The kernel itself signals when the pipe's other end closes, so no process has to be responsive. `target`
// is as for kill().
void kill_on_hang_up(int read_end, pid_t target) {
  fcntl(read_end, F_SETOWN, target);
  fcntl(read_end, F_SETSIG, SIGKILL);
  fcntl(read_end, F_SETFL, O_ASYNC);
}

bool would_block() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

WorkerProcess::WorkerProcess(const std::vector<std::string>& command, int arena_file, bool is_attached)
    : is_attached_(is_attached) {
  std::array<int, 2> ends{};
  check_errno(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "cannot start a worker");
  socket_ = FileDescriptor(ends[0]);
  const FileDescriptor child_socket(ends[1]);
  check_errno(pipe2(ends.data(), O_CLOEXEC), "cannot start a worker");
  output_ = FileDescriptor(ends[0]);
  const FileDescriptor child_output(ends[1]);
  fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  check_errno(pipe2(ends.data(), O_CLOEXEC), "cannot start a worker");
  const FileDescriptor child_lifeline(ends[0]);
  lifeline_ = FileDescriptor(ends[1]);
  pid_ =
      spawn(command, {child_output.get(), child_socket.get(), arena_file, child_lifeline.get()}, is_attached);
  kill_on_hang_up(child_lifeline.get(), is_attached ? pid_ : -pid_);
  if (!is_attached) return;
  struct sigaction ignore = {};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGINT, &ignore, &on_interrupt_);
}

WorkerProcess::~WorkerProcess() {
  if (is_attached_) {
    shut_down(0);
    sigaction(SIGINT, &on_interrupt_, nullptr);
  }
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  // A process stuck in a driver may never die, and must not take the run with it.
  for (const Stopwatch stopwatch; waitpid(pid_, nullptr, WNOHANG) == 0 && stopwatch.elapsed() < 10;)
    usleep(200);
}

void WorkerProcess::drain_log() {
  std::array<char, 65536> block;
  // A bounded amount, so that a flood cannot starve the timeout.
  for (int reads = 0; reads < 16 && output_.get() >= 0; ++reads) {
    const ssize_t count = read(output_.get(), block.data(), block.size());
    if (count == 0) output_ = {};
    if (count <= 0) break;
    log_.append(block.data(), static_cast<size_t>(count));
    if (log_.size() > kLogBytes) log_.erase(0, log_.size() - kLogBytes);
  }
}

std::string WorkerProcess::take_log() {
  drain_log();
  return std::exchange(log_, {});
}

int64_t WorkerProcess::private_bytes() const {
  std::ifstream pages(fmt::format("/proc/{}/statm", pid_));
  int64_t mapped = 0;
  int64_t resident = 0;
  int64_t shared = 0;
  pages >> mapped >> resident >> shared;
  return (resident - shared) * sysconf(_SC_PAGESIZE);
}

std::string WorkerProcess::fate() const {
  siginfo_t info = {};
  if (waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) return "ended";
  if (info.si_pid == 0) return "";
  if (info.si_code == CLD_EXITED) return fmt::format("exited with status {}", info.si_status);
  return "died of " + signal_name(info.si_status);
}

bool WorkerProcess::wait_for_socket(short events) {
  std::array<pollfd, 2> watched = {{{socket_.get(), events, 0}, {output_.get(), POLLIN, 0}}};
  poll(watched.data(), watched.size(), kPollMilliseconds);
  if (watched[1].revents != 0) drain_log();
  return watched[0].revents != 0;
}

void WorkerProcess::shut_down(double seconds) {
  socket_ = {};
  const Stopwatch stopwatch;
  while (fate().empty() && (is_attached_ ? !interrupt_requested() : stopwatch.elapsed() < seconds)) {
    drain_log();
    usleep(is_attached_ ? kPollMilliseconds * 1000 : 200);
  }
}

void WorkerProcess::report_hang_up() {
  shut_down(5);
  const std::string ending = fate();
  throw WorkerLost(ending.empty() ? "closed its connection to conform" : ending, false);
}

std::string WorkerProcess::exchange(std::string_view frame, double timeout_seconds) {
  const Stopwatch stopwatch;
  std::string reply;
  std::array<char, 16384> block;
  while (reply.size() < kFrameHeaderBytes || reply.size() < kFrameHeaderBytes + payload_bytes(reply)) {
    if (reply.size() >= kFrameHeaderBytes && payload_bytes(reply) > kLongestReply)
      throw WorkerLost("sent a garbled reply", false);
    if (!frame.empty()) {
      const ssize_t sent = send(socket_.get(), frame.data(), frame.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent < 0 && !would_block()) report_hang_up();
      frame.remove_prefix(static_cast<size_t>(std::max<ssize_t>(sent, 0)));
    }
    if (wait_for_socket(frame.empty() ? POLLIN : POLLIN | POLLOUT)) {
      const ssize_t count = recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT);
      if (count == 0 || (count < 0 && !would_block())) report_hang_up();
      reply.append(block.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
      continue;
    }
    // A child of the worker can hold the socket open after the worker itself has died.
    if (!fate().empty() && !wait_for_socket(POLLIN)) report_hang_up();
    if (interrupt_requested()) throw Interrupted();
    if (!is_attached_ && stopwatch.elapsed() > timeout_seconds)
      throw WorkerLost(fmt::format("did not respond within {:g} s", timeout_seconds), true);
  }
  return reply.substr(kFrameHeaderBytes);
}

}  // namespace conform
