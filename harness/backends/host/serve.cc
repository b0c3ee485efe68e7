#include "harness/backends/host/serve.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <cstdio>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "harness/backends/host/call_host.h"
#include "references/tensor/suggest.h"

namespace conform {
namespace {

bool receive_exactly(std::string& buffer, size_t bytes) {
  buffer.resize(bytes);
  for (size_t done = 0; done < bytes;) {
    const ssize_t count = recv(kWorkerSocket, buffer.data() + done, bytes - done, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    done += static_cast<size_t>(count);
  }
  return true;
}

// Nothing once conform has hung up.
template <class Message>
std::optional<Message> receive() {
  std::string buffer;
  if (!receive_exactly(buffer, kFrameHeaderBytes) || !receive_exactly(buffer, payload_bytes(buffer)))
    return std::nullopt;
  return decode_payload<Message>(buffer);
}

// A backend may load a file on any thread, and the next message reports it.
std::mutex unreported_mutex;
std::vector<LoadedFile> unreported;

std::vector<LoadedFile> take_unreported() {
  const std::scoped_lock lock(unreported_mutex);
  return std::exchange(unreported, {});
}

template <class Message>
void send_message(Message message) {
  message.loaded = take_unreported();
  // What the backend printed belongs to the case that is being answered.
  std::fflush(nullptr);
  const std::string frame = encode_frame(message);
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t count = send(kWorkerSocket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    rest.remove_prefix(static_cast<size_t>(check_errno(count, "cannot answer conform")));
  }
}

struct Opening {
  const Setup& setup;
  std::set<std::string> asked;
  std::string message;
};

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

std::vector<std::string> names_in(const char* const* list) {
  std::vector<std::string> names;
  for (; list != nullptr && *list != nullptr; ++list) names.emplace_back(*list);
  return names;
}

// Why an opened backend cannot be used, if so.
std::optional<Capabilities> objection(const ConformBackend& backend, const Opening& opening) {
  for (const auto& [name, value] : opening.setup.options) {
    if (!opening.asked.contains(name)) {
      return Capabilities{Reply::invalid,
                          unknown_name("option", name, {opening.asked.begin(), opening.asked.end()})};
    }
  }
  if (backend.run_op == nullptr && backend.run_graph == nullptr) {
    return Capabilities{Reply::failed, "conform_open set neither run_op nor run_graph"};
  }
  const bool has_memory = backend.allocate != nullptr;
  if ((backend.release != nullptr) != has_memory || (backend.copy_to_device != nullptr) != has_memory ||
      (backend.copy_to_host != nullptr) != has_memory) {
    return Capabilities{
        Reply::failed,
        "conform_open must set all of allocate, release, copy_to_device and copy_to_host, or none"};
  }
  return std::nullopt;
}

Capabilities open_backend(ConformStatus (*open)(const ConformSetup*, ConformBackend*), const Setup& setup,
                          ConformBackend& backend) {
  Opening opening{setup};
  const ConformSetup callbacks{.context = &opening,
                               .option = [](const ConformSetup* self, const char* name) -> const char* {
                                 Opening& state = *static_cast<Opening*>(self->context);
                                 const auto found =
                                     state.setup.options.find(*state.asked.insert(text_or_empty(name)).first);
                                 return found == state.setup.options.end() ? nullptr : found->second.c_str();
                               },
                               .message =
                                   [](const ConformSetup* self, const char* text) {
                                     static_cast<Opening*>(self->context)->message = text_or_empty(text);
                                   }};
  const ConformStatus status = open(&callbacks, &backend);
  if (status == CONFORM_UNSUPPORTED) return {Reply::unsupported, opening.message};
  if (status != CONFORM_DONE)
    return {status == CONFORM_INVALID ? Reply::invalid : Reply::failed, opening.message};
  if (std::optional<Capabilities> refusal = objection(backend, opening)) return *std::move(refusal);

  return {.reply = Reply::done,
          .message = opening.message,
          .name = text_or_empty(backend.name),
          .version = text_or_empty(backend.version),
          .device = text_or_empty(backend.device),
          .driver = text_or_empty(backend.driver),
          .fusions = names_in(backend.fusions),
          .exact_plan = backend.exact_plan != 0,
          .takes_operators = backend.run_op != nullptr,
          .takes_graphs = backend.run_graph != nullptr,
          .operators = names_in(backend.operators),
          .keywords = names_in(backend.keywords),
          .dtypes = names_in(backend.dtypes),
          .in_place = names_in(backend.in_place)};
}

void answer_calls(const ConformBackend& backend) {
  const pid_t worker = getpid();
  Arena arena{FileDescriptor(kWorkerArena)};
  DeviceMirror mirror(backend);
  while (const std::optional<Call> call = receive<Call>()) {
    Answer answer = run_call(backend, *call, arena, mirror);
    // A backend's forked child that returns here must not answer as well.
    if (getpid() != worker) _exit(0);
    send_message(std::move(answer));
  }
}

}  // namespace
}  // namespace conform

void conform_worker_note_file(const char* path, const char* name) {
  const std::scoped_lock lock(conform::unreported_mutex);
  conform::unreported.push_back({path, name});
}

int conform_worker_serve(ConformStatus (*open)(const ConformSetup*, ConformBackend*)) {
  if (fcntl(conform::kWorkerSocket, F_SETFD, FD_CLOEXEC) != 0 ||
      fcntl(conform::kWorkerArena, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("This is a worker, which only conform itself can start.\n", stderr);
    return 2;
  }
  // What a backend printed just before it crashed is the most useful part.
  setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    const std::optional<conform::Setup> setup = conform::receive<conform::Setup>();
    if (!setup) return 1;
    ConformBackend backend{};
    const conform::Capabilities capabilities = conform::open_backend(open, *setup, backend);
    conform::send_message(capabilities);
    if (capabilities.reply != conform::Reply::done) return 1;
    conform::answer_calls(backend);
    if (backend.close != nullptr) backend.close(backend.self);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "uncaught exception: %s\n", error.what());
    return 1;
  }
}
