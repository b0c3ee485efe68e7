// What the engine needs from a platform. gpu_runtime.cu or sim_runtime.cc supplies it to each plugin.
#pragma once

#include <memory>

#include "conform/backend.h"

namespace conform::kernels {

class Device {
 public:
  virtual ~Device() = default;

  // Fills in the backend's identity and memory functions.
  virtual void describe(ConformBackend& backend) const = 0;
  // Whether kernels may call tensor_cores.h.
  [[nodiscard]] virtual bool uses_tensor_cores() const = 0;
};

// Reads the platform's options. Throws Refusal: invalid if one is bad, unsupported if there is no device,
// and failed if there is one that cannot be used.
std::unique_ptr<Device> open_device(const ConformSetup& setup);

}  // namespace conform::kernels
