// conform-worker PLUGIN: loads a shared library and serves it as a backend.
#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <set>
#include <string>

#include "harness/backends/host/serve.h"

namespace {

// The ABI's `open` has no argument of the caller's own.
const char* plugin_path = "";

ConformStatus refuse(const ConformSetup* setup, const std::string& reason) {
  setup->message(setup, reason.c_str());
  return CONFORM_FAILED;
}

std::string explain_load_error(const std::string& error) {
  const size_t missing = error.find(": cannot open shared object file");
  if (missing != std::string::npos && !error.starts_with(plugin_path)) {
    return "it needs the library " + error.substr(0, missing) +
           ", which was not found; install it or set LD_LIBRARY_PATH";
  }
  return "it cannot be loaded: " + error;
}

ConformStatus open_plugin(const ConformSetup* setup, ConformBackend* backend) {
  void* library = dlopen(plugin_path, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    // As on a machine that has neither the device nor its runtime.
    setup->message(setup, explain_load_error(dlerror()).c_str());  // NOLINT(concurrency-mt-unsafe)
    return CONFORM_UNSUPPORTED;
  }
  for (const char* symbol : {"conform_abi_version", "conform_open"}) {
    if (dlsym(library, symbol) == nullptr) {
      return refuse(setup, std::string("it does not export the symbol ") + symbol +
                               ", which <conform/backend.h> declares");
    }
  }
  const uint32_t version =
      reinterpret_cast<decltype(&conform_abi_version)>(dlsym(library, "conform_abi_version"))();
  if (version < 1 || version > CONFORM_ABI_VERSION) {
    return refuse(setup, "it was built for ABI version " + std::to_string(version) +
                             ", and this conform has ABI version " + std::to_string(CONFORM_ABI_VERSION) +
                             "; rebuild it against this conform's header");
  }
  return reinterpret_cast<decltype(&conform_open)>(dlsym(library, "conform_open"))(setup, backend);
}

std::set<std::string> loaded_libraries() {
  std::set<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* found) {
        static_cast<std::set<std::string>*>(found)->emplace(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

// Such a library, like a driver, may differ between the machines of one run.
bool is_system_library(const std::string& path) {
  const auto folder = [](const std::filesystem::path& file) { return file.lexically_normal().parent_path(); };
  if (folder(path) == folder(plugin_path)) return false;
  return path.starts_with("/usr/") || path.starts_with("/lib") || path.starts_with("/opt/");
}

// The kernels may be in a library that the plugin links, or loads as it opens.
ConformStatus open_and_note_libraries(const ConformSetup* setup, ConformBackend* backend) {
  const std::set<std::string> own = loaded_libraries();
  const ConformStatus status = open_plugin(setup, backend);
  for (const std::string& path : loaded_libraries()) {
    if (own.contains(path)) continue;
    const std::string name = is_system_library(path) ? "" : path.substr(path.rfind('/') + 1);
    conform_worker_note_file(path.c_str(), name.c_str());
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) plugin_path = argv[1];
  return conform_worker_serve(open_and_note_libraries);
}
