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
  log_.clear();
  try {
    process_.emplace(spec_.command, arena_.file());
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
  throw BackendUnavailable(spec_.label, reason);
}

Answer Worker::call(const Call& call) {
  log_.clear();
  auto answer = ask<Answer>(call, timeout_seconds_);
  ++calls_answered_;
  // A GPU error can be sticky.
  if (answer.reply == Reply::failed) process_.reset();
  return answer;
}

}  // namespace conform
