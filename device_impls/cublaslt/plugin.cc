// The C ABI of `cublaslt`.
#include <array>
#include <string_view>

#include "device_impls/adapter/cuda_device.h"
#include "device_impls/adapter/options.h"
#include "device_impls/cublaslt/multiply.h"
#include "device_impls/cublaslt/scaled.h"
#include "device_impls/cublaslt/transform.h"

namespace conform::cublaslt {
namespace {

constexpr std::array<const char*, 3> kOperators{"gemm", "scaled_mm", nullptr};

struct Plugin {
  Library library;
  std::string version;
  adapter::CudaDevice device;
};

ConformStatus run_op(void* self, const ConformNode* node, const ConformTensor* const* inputs,
                     const ConformHost* host) {
  return adapter::answer(*host, [&] {
    const Library& library = static_cast<Plugin*>(self)->library;
    const std::string_view op = node->op;
    if (op == "pack") return pack(library, *node, *inputs[0], *host);
    if (op == "unpack") return unpack(library, *node, *inputs[0], *host);
    if (op == "reorder") return reorder(library, *node, *inputs[0], *host);
    if (op == "gemm") return multiply(library, adapter::gemm_of(*node, inputs), *host);
    if (op == "scaled_mm") return multiply_scaled(library, *node, inputs, *host);
    const std::optional<adapter::Product> product = adapter::product_of(*node, inputs);
    if (!product)
      adapter::cannot_ask("it supports only matmul, gemm, int8_gemm, scaled_mm, pack, unpack and reorder");
    multiply(library, *product, *host);
  });
}

void open(const ConformSetup& setup, ConformBackend& backend) {
  const int index = adapter::number_option(setup, "device");
  const bool narrow_reductions = adapter::choice_option(setup, "reduction", {"wide", "any"}) == "any";
  const bool fast_accumulation = adapter::flag_option(setup, "fast_accumulation");
  const adapter::CudaDevice device = adapter::use_cuda_device(backend, index);

  const size_t version = cublasLtGetVersion();
  auto plugin = std::make_unique<Plugin>(Plugin{.library = open_library(),
                                                .version = std::to_string(version / 10000) + "." +
                                                           std::to_string(version / 100 % 100) + "." +
                                                           std::to_string(version % 100),
                                                .device = device});
  plugin->library.narrow_reductions = narrow_reductions;
  plugin->library.fast_accumulation = fast_accumulation;

  backend.name = "cublaslt";
  backend.version = plugin->version.c_str();
  backend.device = plugin->device.name.c_str();
  backend.driver = plugin->device.driver.c_str();
  backend.run_op = run_op;
  backend.operators = kOperators.data();
  backend.close = [](void* self) { delete static_cast<Plugin*>(self); };
  backend.self = plugin.release();
}

}  // namespace
}  // namespace conform::cublaslt

uint32_t conform_abi_version() { return CONFORM_ABI_VERSION; }

ConformStatus conform_open(const ConformSetup* setup, ConformBackend* backend) {
  return conform::adapter::answer(*setup, [&] { conform::cublaslt::open(*setup, *backend); });
}
