// sim with one fault, chosen by the option `fault`. A fault of single operators strikes only where the first
// input has 7 columns, so that other cases show that the run goes on. With `memory=device` the plugin
// claims memory of its own, as a GPU backend does.
#include <conform/backend.h>
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "tests/cli/plugins/eager_fusion.h"

namespace {

struct Plugin {
  ConformBackend sim{};
  std::string fault;
  const ConformHost* host = nullptr;
  const ConformTensor* output = nullptr;
  std::vector<char> poison;  // The first output, before sim wrote it.
  std::map<void*, std::vector<char>> cache;
  int calls = 0;
};

Plugin plugin;

int64_t bytes_of(const DLTensor& tensor) {
  int64_t bytes = tensor.dtype.bits / 8;
  for (int axis = 0; axis < tensor.ndim; ++axis) bytes *= tensor.shape[axis];
  return bytes;
}

const ConformTensor* watch_output(const ConformHost* /*host*/, size_t index, DLDataType dtype, int32_t rank,
                                  const int64_t* shape, const char* layout, int64_t ld) {
  plugin.output = plugin.host->output(plugin.host, index, dtype, rank, shape, layout, ld);
  const char* data = static_cast<char*>(conform_data(plugin.output));
  plugin.poison.assign(data, data + bytes_of(plugin.output->dl));
  return plugin.output;
}

// Faults that replace the call.
ConformStatus misbehave_at_once(const std::string& fault, const DLTensor& x, const ConformHost* host) {
  if (fault == "crash") std::puts("last words");
  if (fault == "crash") std::raise(SIGSEGV);
  if (fault == "exit") std::exit(0);
  if (fault == "orphan" && fork() != 0) std::abort();
  if (fault == "forks_and_hangs") fork();
  while (fault == "hang" || fault == "orphan" || fault == "forks_and_hangs") pause();
  while (fault == "flood") std::puts("the same line again");
  std::vector<int64_t> shape(x.shape, x.shape + x.ndim);
  if (fault == "wrong_shape") ++shape[0];
  if (fault == "huge_shape") shape[0] = int64_t{1} << 40;
  if (fault.ends_with("_shape") || fault == "accepts_invalid" || fault == "wrong_dtype") {
    const DLDataType dtype = fault == "wrong_dtype" ? DLDataType{kDLInt, 32, 1} : x.dtype;
    return host->output(host, 0, dtype, x.ndim, shape.data(), nullptr, 0) != nullptr ? CONFORM_DONE
                                                                                     : CONFORM_FAILED;
  }
  host->message(host, "the plugin's own words");
  if (fault == "refuses") return CONFORM_INVALID;
  if (fault == "declines") return CONFORM_UNSUPPORTED;
  return fault == "no_output" ? CONFORM_DONE : CONFORM_FAILED;
}

// Faults that corrupt a right answer. False if the fault is not one of them.
bool corrupt(const std::string& fault, const ConformTensor& input, const ConformHost* host) {
  char* out = static_cast<char*>(conform_data(plugin.output));
  char* in = static_cast<char*>(conform_data(&input));
  const int64_t size = plugin.output->dl.dtype.bits / 8;
  const int64_t bytes = bytes_of(plugin.output->dl);
  if (fault == "zeros" || (fault == "sometimes_zeros" && plugin.calls % 3 == 0)) {
    memset(out, 0, bytes);
  } else if (fault == "unwritten") {
    memcpy(out + bytes - size, plugin.poison.data() + bytes - size, size);
  } else if (fault == "accumulates") {
    const auto* old = reinterpret_cast<const float*>(plugin.poison.data());
    for (int64_t i = 0; i < bytes / size; ++i) reinterpret_cast<float*>(out)[i] += old[i];
  } else if (fault == "before" || fault == "after") {
    memset(fault == "before" ? out - size : out + bytes, 0, size);
  } else if (fault == "in_gap") {
    memset(out + plugin.output->dl.shape[1] * size, 0, size);
  } else if (fault == "copies_guard") {
    memcpy(out + bytes, in + bytes_of(input.dl), size);
  } else if (fault == "modifies_input" || fault == "before_input") {
    memset(fault == "before_input" ? in - size : in + 2 * size, 0, size);
  } else if (fault == "after_scratch") {
    static_cast<char*>(host->scratch(host, 0, 100))[100] = 0;
  } else if (fault == "stale") {
    memcpy(out, plugin.cache.try_emplace(in, out, out + bytes).first->second.data(), bytes);
  } else if (fault == "jitter") {
    out[0] = static_cast<char>((out[0] & ~1) | (plugin.calls % 2));
  } else {
    return fault == "sometimes_zeros";
  }
  return true;
}

// Crashes on one length in 40, and hangs on another.
void strike_at_random(int64_t length) {
  const uint32_t lot = (static_cast<uint32_t>(length) * 2654435761U >> 16U) % 40;
  if (lot == 0) std::raise(SIGSEGV);
  if (lot == 1) pause();
}

ConformStatus run_op(void* /*self*/, const ConformNode* node, const ConformTensor* const* inputs,
                     const ConformHost* host) {
  const DLTensor& x = inputs[0]->dl;
  if (plugin.fault == "delayed_crash" && x.shape[x.ndim - 1] == 7) ++plugin.calls;
  if (plugin.fault == "delayed_crash" && x.shape[x.ndim - 1] == 8 && plugin.calls > 0) std::abort();
  if (plugin.fault == "unlucky") strike_at_random(x.shape[x.ndim - 1]);
  if (plugin.fault == "none" || plugin.fault == "delayed_crash" || plugin.fault == "unlucky" ||
      x.shape[x.ndim - 1] != 7)
    return plugin.sim.run_op(plugin.sim.self, node, inputs, host);
  ++plugin.calls;
  for (const char* at_once :
       {"crash", "exit", "orphan", "forks_and_hangs", "hang", "flood", "wrong_shape", "huge_shape",
        "wrong_dtype", "accepts_invalid", "refuses", "declines", "no_output", "error"}) {
    if (plugin.fault == at_once) return misbehave_at_once(plugin.fault, x, host);
  }
  plugin.host = host;
  ConformHost watching = *host;
  watching.output = watch_output;
  const ConformStatus status = plugin.sim.run_op(plugin.sim.self, node, inputs, &watching);
  if (status == CONFORM_DONE && !corrupt(plugin.fault, *inputs[0], host)) std::abort();
  return status;
}

ConformStatus run_graph(void* /*self*/, const ConformGraph* graph, const ConformHost* host) {
  if (!plugin.fault.ends_with("skips_fusion"))
    return run_with_eager_fusion(plugin.sim, *graph, *host, plugin.fault);
  plugin.host = host;
  ConformHost hiding = *host;
  hiding.launched = [](const ConformHost* /*host*/, size_t node) {
    if (node > 0) plugin.host->launched(plugin.host, node);
  };
  return plugin.sim.run_graph(plugin.sim.self, graph,
                              plugin.fault == "quietly_skips_fusion" ? &hiding : host);
}

void claim_device_memory(ConformBackend& backend) {
  backend.dl_device = {kDLExtDev, 0};
  backend.allocate = [](void* /*self*/, size_t bytes) {
    return std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  };
  backend.release = [](void* /*self*/, void* memory) { std::free(memory); };
  backend.copy_to_device =
      backend.copy_to_host = [](void* /*self*/, void* to, const void* from, size_t bytes) -> const char* {
    memcpy(to, from, bytes);
    return nullptr;
  };
}

}  // namespace

uint32_t conform_abi_version() { return CONFORM_ABI_VERSION; }

ConformStatus conform_open(const ConformSetup* setup, ConformBackend* backend) {
  plugin.fault = setup->option(setup, "fault");
  if (plugin.fault == "crashes_on_load") std::abort();
  if (plugin.fault == "hangs_on_load") pause();
  const char* device = setup->option(setup, "device");
  if (device != nullptr && std::string(device) == "absent") return CONFORM_FAILED;
  // With `once=FOLDER`, only the worker that makes the folder loads.
  const char* once = setup->option(setup, "once");
  if (once != nullptr && mkdir(once, S_IRWXU) != 0) std::abort();
  ConformSetup unfused = *setup;
  unfused.option = [](const ConformSetup* /*setup*/, const char* name) {
    return strcmp(name, "fusion") == 0 ? "off" : nullptr;
  };
  const auto open_sim =
      reinterpret_cast<decltype(&conform_open)>(dlsym(dlopen(SIM_PLUGIN, RTLD_NOW), "conform_open"));
  if (open_sim(&unfused, &plugin.sim) != CONFORM_DONE) return CONFORM_FAILED;

  backend->name = "misbehaving";
  backend->run_op = run_op;
  backend->synchronize = plugin.sim.synchronize;
  backend->self = plugin.sim.self;
  if (setup->option(setup, "memory") != nullptr) claim_device_memory(*backend);
  for (const char* of_graphs : {"skips_fusion", "quietly_skips_fusion", "fuses_more", "ignores_alignment",
                                "cancels_any_pair", "drops_output_piece"}) {
    if (plugin.fault != of_graphs) continue;
    static const std::vector<const char*> kFusions = {"split_into_cat", "split_into_matmul", nullptr};
    backend->run_graph = run_graph;
    backend->fusions = kFusions.data();
    backend->exact_plan = plugin.fault == "ignores_alignment" ? 1 : 0;
  }
  return CONFORM_DONE;
}
