// The C ABI of `onednn`.
#include <algorithm>
#include <array>
#include <memory>
#include <string_view>

#include <oneapi/dnnl/dnnl.h>

#include "device_impls/adapter/answer.h"
#include "device_impls/onednn/multiply.h"

namespace conform::onednn {
namespace {

using adapter::Stop;

struct InstructionSet {
  std::string_view name;
  dnnl_cpu_isa_t id;
};

constexpr std::array<InstructionSet, 8> kInstructionSets = {{
    {"sse41", dnnl_cpu_isa_sse41},
    {"avx", dnnl_cpu_isa_avx},
    {"avx2", dnnl_cpu_isa_avx2},
    {"avx2_vnni", dnnl_cpu_isa_avx2_vnni},
    {"avx512_core", dnnl_cpu_isa_avx512_core},
    {"avx512_core_vnni", dnnl_cpu_isa_avx512_core_vnni},
    {"avx512_core_bf16", dnnl_cpu_isa_avx512_core_bf16},
    {"avx512_core_amx", dnnl_cpu_isa_avx512_core_amx},
}};

struct Identity {
  std::string version;
  std::string device;
};

void cap_instruction_set(const std::string& name) {
  const auto* found = std::ranges::find(kInstructionSets, name, &InstructionSet::name);
  if (found == kInstructionSets.end()) {
    std::string names;
    for (const InstructionSet& set : kInstructionSets)
      names.append(names.empty() ? "" : ", ").append(set.name);
    throw Stop(CONFORM_INVALID, "option isa must be one of " + names + ", not '" + name + "'");
  }
  if (dnnl_set_max_cpu_isa(found->id) != dnnl_success)
    throw Stop(CONFORM_UNSUPPORTED, "this oneDNN cannot be capped at " + name);
}

ConformStatus run_op(void* /*self*/, const ConformNode* node, const ConformTensor* const* inputs,
                     const ConformHost* host) {
  return adapter::answer(*host, [&] {
    const std::optional<adapter::Product> product = adapter::product_of(*node, inputs);
    if (!product) adapter::cannot_ask("it supports only matmul and int8_gemm");
    multiply(*product, *host);
  });
}

void open(const ConformSetup& setup, ConformBackend& backend) {
  if (const char* isa = setup.option(&setup, "isa")) cap_instruction_set(isa);
  const dnnl_version_t& version = *dnnl_version();
  auto identity = std::make_unique<Identity>();
  identity->version = std::to_string(version.major) + "." + std::to_string(version.minor) + "." +
                      std::to_string(version.patch);
  const auto* used = std::ranges::find(kInstructionSets, dnnl_get_effective_cpu_isa(), &InstructionSet::id);
  identity->device = used == kInstructionSets.end() ? "CPU" : "CPU with " + std::string(used->name);

  backend.name = "onednn";
  backend.version = identity->version.c_str();
  backend.device = identity->device.c_str();
  backend.run_op = run_op;
  backend.close = [](void* self) { delete static_cast<Identity*>(self); };
  backend.self = identity.release();
}

}  // namespace
}  // namespace conform::onednn

uint32_t conform_abi_version() { return CONFORM_ABI_VERSION; }

ConformStatus conform_open(const ConformSetup* setup, ConformBackend* backend) {
  return conform::adapter::answer(*setup, [&] { conform::onednn::open(*setup, *backend); });
}
