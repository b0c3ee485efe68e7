// The C ABI of `cuda`, `hip`, `sim` and `sim64`.
#include <array>
#include <exception>
#include <memory>

#include "conform/backend.h"
#include "device_impls/kernels/engine/execute.h"
#include "device_impls/kernels/engine/options.h"
#include "device_impls/kernels/engine/refusal.h"
#include "device_impls/kernels/platform/runtime.h"

namespace conform::kernels {
namespace {

constexpr std::array<const char*, 4> kFusions{"split_into_cat", "cancel_pair", "split_into_matmul", nullptr};
constexpr std::array<const char*, 9> kOperators{
    "act_and_mul", "add_rms_norm", "cache_write", "paged_attention", "quantize", "rms_norm",
    "rope",        "scaled_mm",    nullptr};
// For the codes and scales of quantize, and for caches.
constexpr std::array<const char*, 8> kListedDTypes{"f8e4m3", "f8e4m3fnuz", "f8e5m2", "f8e5m2fnuz",
                                                   "f8e8m0", "f4e2m1",     "s4",     nullptr};
constexpr std::array<const char*, 5> kInPlace{"add_rms_norm", "paged_attention", "rms_norm", "rope", nullptr};

struct Plugin {
  std::unique_ptr<Device> device;
  bool fuse = true;
};

// No exception may cross the ABI. `listener` is the ConformHost or the ConformSetup.
template <class Listener, class Work>
ConformStatus answer(const Listener* listener, Work work) {
  try {
    work();
    return CONFORM_DONE;
  } catch (const Refusal& refusal) {
    listener->message(listener, refusal.what());
    return refusal.status();
  } catch (const std::exception& error) {
    listener->message(listener, error.what());
    return CONFORM_FAILED;
  }
}

ConformStatus answer_op(void* self, const ConformNode* node, const ConformTensor* const* inputs,
                        const ConformHost* host) {
  Stream stream(*static_cast<Plugin*>(self)->device, *host);
  return answer(host, [&] { run_operator(*node, inputs, stream); });
}

ConformStatus answer_graph(void* self, const ConformGraph* graph, const ConformHost* host) {
  const Plugin& plugin = *static_cast<Plugin*>(self);
  Stream stream(*plugin.device, *host);
  return answer(host, [&] { run_graph(*graph, plugin.fuse, stream); });
}

void close_plugin(void* self) { delete static_cast<Plugin*>(self); }

void open_plugin(const ConformSetup& setup, ConformBackend& backend) {
  auto plugin = std::make_unique<Plugin>();
  const bool graphs = choose_option(setup, "graphs", "on", "off") == "on";
  plugin->fuse = choose_option(setup, "fusion", "on", "off") == "on" && graphs;
  plugin->device = open_device(setup);

  plugin->device->describe(backend);
  backend.version = CONFORM_VERSION;
  backend.run_op = answer_op;
  if (graphs) backend.run_graph = answer_graph;
  if (plugin->fuse) {
    backend.fusions = kFusions.data();
    backend.exact_plan = 1;
  }
  backend.operators = kOperators.data();
  backend.dtypes = kListedDTypes.data();
  backend.in_place = kInPlace.data();
  backend.close = close_plugin;
  backend.self = plugin.release();
}

}  // namespace
}  // namespace conform::kernels

uint32_t conform_abi_version() { return CONFORM_ABI_VERSION; }

ConformStatus conform_open(const ConformSetup* setup, ConformBackend* backend) {
  return conform::kernels::answer(setup, [&] { conform::kernels::open_plugin(*setup, *backend); });
}
