// The C ABI of `cublaslt`.
#include <array>
#include <charconv>
#include <string_view>

#include <cuda_runtime_api.h>

#include "device_impls/adapter/answer.h"
#include "device_impls/cublaslt/multiply.h"
#include "device_impls/cublaslt/scaled.h"
#include "device_impls/cublaslt/transform.h"

namespace conform::cublaslt {
namespace {

using adapter::Stop;

constexpr std::array<const char*, 2> kOperators{"scaled_mm", nullptr};

struct Plugin {
  Library library;
  std::string version;
  std::string device;
  std::string driver;
};

const char* text_of(cudaError_t error) { return error == cudaSuccess ? nullptr : cudaGetErrorString(error); }

ConformStatus run_op(void* self, const ConformNode* node, const ConformTensor* const* inputs,
                     const ConformHost* host) {
  return adapter::answer(*host, [&] {
    const Library& library = static_cast<Plugin*>(self)->library;
    const std::string_view op = node->op;
    if (op == "pack") return pack(library, *node, *inputs[0], *host);
    if (op == "unpack") return unpack(library, *node, *inputs[0], *host);
    if (op == "reorder") return reorder(library, *node, *inputs[0], *host);
    if (op == "scaled_mm") return multiply_scaled(library, *node, inputs, *host);
    const std::optional<adapter::Product> product = adapter::product_of(*node, inputs);
    if (!product)
      adapter::cannot_ask("it supports only matmul, int8_gemm, scaled_mm, pack, unpack and reorder");
    multiply(library, *product, *host);
  });
}

void use_device_memory(ConformBackend& backend, int device) {
  backend.dl_device = {kDLCUDA, device};
  backend.allocate = [](void* /*self*/, size_t bytes) {
    void* memory = nullptr;
    if (cudaMalloc(&memory, bytes) != cudaSuccess) cudaGetLastError();
    return memory;
  };
  backend.release = [](void* /*self*/, void* memory) { cudaFree(memory); };
  backend.copy_to_device = [](void* /*self*/, void* to, const void* from, size_t bytes) {
    // The copy may return once it is staged.
    const cudaError_t error = cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice);
    return text_of(error != cudaSuccess ? error : cudaDeviceSynchronize());
  };
  backend.copy_to_host = [](void* /*self*/, void* to, const void* from, size_t bytes) {
    return text_of(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost));
  };
  backend.synchronize = [](void* /*self*/) { return text_of(cudaDeviceSynchronize()); };
}

std::string option(const ConformSetup& setup, const char* name, const char* otherwise) {
  const char* value = setup.option(&setup, name);
  return value != nullptr ? value : otherwise;
}

int device_option(const ConformSetup& setup) {
  const std::string text = option(setup, "device", "0");
  int device = -1;
  if (std::from_chars(text.data(), text.data() + text.size(), device).ptr != text.data() + text.size() ||
      device < 0)
    throw Stop(CONFORM_INVALID, "option device must be a number from 0, not '" + text + "'");
  return device;
}

void open(const ConformSetup& setup, ConformBackend& backend) {
  const int device = device_option(setup);
  const std::string reduction = option(setup, "reduction", "wide");
  if (reduction != "wide" && reduction != "any")
    throw Stop(CONFORM_INVALID, "option reduction must be wide or any, not '" + reduction + "'");
  const std::string fast = option(setup, "fast_accumulation", "false");
  if (fast != "true" && fast != "false")
    throw Stop(CONFORM_INVALID, "option fast_accumulation must be true or false, not '" + fast + "'");

  const auto require_device = [&](cudaError_t error) {
    if (error == cudaSuccess) return;
    throw Stop(CONFORM_UNSUPPORTED,
               "NVIDIA GPU " + std::to_string(device) + " cannot be used (" + text_of(error) + ")");
  };
  cudaDeviceProp properties{};
  int driver = 0;
  require_device(cudaSetDevice(device));
  require_device(cudaGetDeviceProperties(&properties, device));
  require_device(cudaDriverGetVersion(&driver));

  const size_t version = cublasLtGetVersion();
  auto plugin = std::make_unique<Plugin>(
      Plugin{.library = open_library(),
             .version = std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100) + "." +
                        std::to_string(version % 100),
             .device = properties.name,
             .driver = "CUDA " + std::to_string(driver / 1000) + "." + std::to_string(driver % 1000 / 10)});
  plugin->library.narrow_reductions = reduction == "any";
  plugin->library.fast_accumulation = fast == "true";

  backend.name = "cublaslt";
  backend.version = plugin->version.c_str();
  backend.device = plugin->device.c_str();
  backend.driver = plugin->driver.c_str();
  backend.run_op = run_op;
  backend.operators = kOperators.data();
  use_device_memory(backend, device);
  backend.close = [](void* self) { delete static_cast<Plugin*>(self); };
  backend.self = plugin.release();
}

}  // namespace
}  // namespace conform::cublaslt

uint32_t conform_abi_version() { return CONFORM_ABI_VERSION; }

ConformStatus conform_open(const ConformSetup* setup, ConformBackend* backend) {
  return conform::adapter::answer(*setup, [&] { conform::cublaslt::open(*setup, *backend); });
}
