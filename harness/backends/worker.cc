#include "harness/backends/worker.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "harness/system/files.h"
#include "harness/system/interrupts.h"

namespace conform {
namespace {

// Loading a framework can take longer than any one case should.
constexpr double kLeastStartSeconds = 20;
constexpr double kShutDownSeconds = 5;
constexpr int64_t kLargestGoodCall = int64_t{1} << 20;

// Where its part of the arena starts.
int64_t start_of(const Call& call) {
  return call.inputs.empty() ? call.free_position : call.inputs[0].position;
}

// python/conform/worker/debugging.py reads the variable.
std::vector<std::string> command_of(const BackendSpec& spec) {
  if (!spec.debugger) return spec.command;
  std::vector<std::string> command = {
      "/bin/sh", "-c", fmt::format(R"(export CONFORM_DEBUGGING=1; exec {} "$@")", *spec.debugger),
      "--debugger"};
  command.insert(command.end(), spec.command.begin(), spec.command.end());
  return command;
}

std::string with_log(const std::string& reason, const std::string& log) {
  const size_t end = log.find_last_not_of(" \n");
  return end == std::string::npos ? reason
                                  : fmt::format("{}. It printed:\n{}", reason, log.substr(0, end + 1));
}

}  // namespace

Worker::Worker(BackendSpec spec, double timeout_seconds)
    : spec_(std::move(spec)), timeout_seconds_(timeout_seconds) {}

Worker::~Worker() {
  if (process_ && !interrupt_requested()) process_->shut_down(kShutDownSeconds);
}

template <class Response, class Request>
Response Worker::ask(const Request& request, double timeout_seconds) {
  if (!process_) throw std::logic_error("the worker is not running");
  try {
    const std::string payload = process_->exchange(encode_frame(request), timeout_seconds);
    log_ = process_->take_log();
    try {
      auto response = decode_payload<Response>(payload);
      spec_.loaded->add(response.loaded);
      return response;
    } catch (const std::runtime_error&) {
      throw WorkerLost("sent a garbled reply", false);
    }
  } catch (...) {
    log_ += process_->take_log();
    process_.reset();
    throw;
  }
}

const Capabilities& Worker::start() {
  if (process_) return capabilities_;
  calls_answered_ = 0;
  // A worker that crashes while it loads reports nothing.
  for (const std::string& word : spec_.command) {
    if (word.starts_with('/')) note_input(word);
  }
  for (const auto& [name, value] : spec_.options) note_input(value);
  log_.clear();
  try {
    process_.emplace(command_of(spec_), arena_.file(), spec_.debugger.has_value());
    capabilities_ = ask<Capabilities>(Setup{spec_.options}, std::max(timeout_seconds_, kLeastStartSeconds));
  } catch (const WorkerLost& lost) {
    throw LoadFailed(spec_.label, with_log(fmt::format("while loading, its worker {}", lost.what()), log_));
  }
  if (capabilities_.reply == Reply::done) return capabilities_;
  process_.reset();
  const std::string reason = capabilities_.message.empty()
                                 ? with_log("conform_open failed with no message", log_)
                                 : capabilities_.message;
  if (capabilities_.reply == Reply::invalid)
    throw InputError(fmt::format("--backend {}: {}", spec_.label, reason));
  if (capabilities_.reply == Reply::failed) throw OpenFailed(spec_.label, reason);
  throw BackendUnavailable(spec_.label, reason);
}

// A device's error can be sticky, and a worker can probe only the devices that it knows. A call that worked
// before reaches any other.
bool Worker::still_works(Health health) {
  if (health == Health::lost || spec_.debugger) return false;
  if (!good_call_) return health == Health::working;
  const std::string log = log_;
  bool works = false;
  try {
    const auto& [call, inputs] = *good_call_;
    std::ranges::copy(inputs, arena_.at(start_of(call), std::ssize(inputs)));
    works = ask<Answer>(call, timeout_seconds_).reply == Reply::done;
  } catch (const WorkerLost&) {  // NOLINT(bugprone-empty-catch): it is restarted.
  }
  log_ = log;
  return works;
}

Answer Worker::call(const Call& call) {
  log_.clear();
  const int64_t start = start_of(call);
  const bool may_keep = !good_call_ && call.free_position - start <= kLargestGoodCall;
  std::vector<std::byte> inputs;
  if (may_keep) {
    const std::byte* arena = arena_.at(0, call.free_position);
    inputs.assign(arena + start, arena + call.free_position);
  }
  auto answer = ask<Answer>(call, timeout_seconds_);
  ++calls_answered_;
  if (may_keep && answer.reply == Reply::done && answer.denial == Denial::none &&
      answer.free_position - start <= kLargestGoodCall)
    good_call_ = {call, std::move(inputs)};
  if (answer.reply == Reply::failed && !still_works(answer.health)) process_.reset();
  return answer;
}

}  // namespace conform
