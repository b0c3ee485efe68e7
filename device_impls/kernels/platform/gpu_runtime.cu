// The `cuda` and `hip` platforms, whose runtime calls differ only in their prefix.
#include <dlfcn.h>

#include <memory>
#include <string>

#include "device_impls/kernels/engine/options.h"
#include "device_impls/kernels/engine/refusal.h"
#include "device_impls/kernels/platform/launch.h"
#include "device_impls/kernels/platform/runtime.h"

namespace conform::kernels {
namespace {

#ifdef CONFORM_PLATFORM_HIP
using DeviceProperties = hipDeviceProp_t;
constexpr const char* kBackendName = "hip";
#else
using DeviceProperties = cudaDeviceProp;
constexpr const char* kBackendName = "cuda";
#endif

#ifdef __NVCC__
constexpr const char* kVendor = "NVIDIA";
constexpr DLDeviceType kDeviceType = kDLCUDA;
#else
constexpr const char* kVendor = "AMD";
constexpr DLDeviceType kDeviceType = kDLROCM;
#endif

using GpuError = CONFORM_GPU_API(Error_t);

const char* error_text(GpuError error) {
  return error == CONFORM_GPU_API(Success) ? nullptr : CONFORM_GPU_API(GetErrorString)(error);
}

// For a GPU that is there. Only an absent one is unsupported, since a run may go on without that.
void require_usable(GpuError error, const std::string& problem, std::string remedy) {
  if (error == CONFORM_GPU_API(ErrorMemoryAllocation)) remedy = "free some of its memory";
  if (const char* text = error_text(error)) failed(problem + " (" + text + "): " + remedy);
}

void* allocate_on_gpu(void* /*self*/, size_t bytes) {
  void* memory = nullptr;
  // No bytes would give NULL, which means that the device is full.
  if (error_text(CONFORM_GPU_API(Malloc)(&memory, bytes == 0 ? 1 : bytes)) == nullptr) return memory;
  static_cast<void>(CONFORM_GPU_API(GetLastError)());  // Or the next launch would be blamed.
  return nullptr;
}

void release_on_gpu(void* /*self*/, void* memory) { static_cast<void>(CONFORM_GPU_API(Free)(memory)); }

const char* synchronize_gpu(void* /*self*/) { return error_text(CONFORM_GPU_API(DeviceSynchronize)()); }

const char* copy_to_gpu(void* self, void* to, const void* from, size_t bytes) {
  const char* error =
      error_text(CONFORM_GPU_API(Memcpy)(to, from, bytes, CONFORM_GPU_API(MemcpyHostToDevice)));
  // A copy from pageable memory may return once it is staged.
  return error != nullptr ? error : synchronize_gpu(self);
}

const char* copy_from_gpu(void* /*self*/, void* to, const void* from, size_t bytes) {
  return error_text(CONFORM_GPU_API(Memcpy)(to, from, bytes, CONFORM_GPU_API(MemcpyDeviceToHost)));
}

__global__ void probe_kernel() {}

// The build decides, since a later GPU also runs code that was compiled for an earlier one.
bool has_tensor_core_code() {
#ifdef __NVCC__
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, probe_kernel) == cudaSuccess && attributes.ptxVersion >= 80;
#else
  return false;
#endif
}

std::string driver_description() {
  int version = 0;
  require_usable(CONFORM_GPU_API(DriverGetVersion)(&version), "the GPU driver does not answer",
                 "reinstall it");
#ifdef __NVCC__
  return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
#else
  return "HIP " + std::to_string(version);
#endif
}

// CUDA's runtime has one error for a driver that is too old and for none, so the driver itself is asked.
bool driver_has_gpu() {
#ifdef __NVCC__
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  void* initialise = driver != nullptr ? dlsym(driver, "cuInit") : nullptr;
  return initialise != nullptr && reinterpret_cast<int (*)(unsigned)>(initialise)(0) == 0;
#else
  return false;
#endif
}

int count_gpus() {
  int count = 0;
  const GpuError error = CONFORM_GPU_API(GetDeviceCount)(&count);
  const char* text = error_text(error);
  if (text == nullptr && count > 0) return count;
  if (driver_has_gpu()) {
    require_usable(error, "this build cannot use the GPU's driver",
                   "update the driver, or build conform with a toolkit that is no newer than it");
  }
  const bool says_more = text != nullptr && error != CONFORM_GPU_API(ErrorInsufficientDriver);
  unsupported(std::string("no ") + kVendor + " GPU with a working driver was found" +
              (says_more ? std::string(" (") + text + ")" : ""));
}

std::string architecture_option(const DeviceProperties& properties) {
#ifdef __NVCC__
  return "-DCMAKE_CUDA_ARCHITECTURES=" + std::to_string(properties.major * 10 + properties.minor);
#else
  const std::string name = properties.gcnArchName;
  return "-DCONFORM_HIP_ARCHITECTURES=" + name.substr(0, name.find(':'));
#endif
}

class GpuDevice : public Device {
 public:
  GpuDevice(int index, bool allows_tensor_cores) : index_(index) {
    const int count = count_gpus();
    if (index >= count) {
      invalid("option device must be from 0 to " + std::to_string(count - 1) + " on this machine, not " +
              std::to_string(index));
    }
    const std::string unusable = "GPU " + std::to_string(index) + " cannot be used";
    const std::string remedy = "see what else is using it, or choose another with the option device=N";
    DeviceProperties properties{};
    require_usable(CONFORM_GPU_API(SetDevice)(index), unusable, remedy);
    require_usable(CONFORM_GPU_API(GetDeviceProperties)(&properties, index), unusable, remedy);
    name_ = properties.name;
    driver_ = driver_description();
    probe_kernel<<<1, 1>>>();
    require_usable(CONFORM_GPU_API(GetLastError)(), "this build's kernels do not run on the " + name_,
                   "build conform with " + architecture_option(properties));
    uses_tensor_cores_ = allows_tensor_cores && has_tensor_core_code();
  }

  [[nodiscard]] bool uses_tensor_cores() const override { return uses_tensor_cores_; }

  void describe(ConformBackend& backend) const override {
    backend.name = kBackendName;
    backend.device = name_.c_str();
    backend.driver = driver_.c_str();
    backend.dl_device = {kDeviceType, index_};
    backend.allocate = allocate_on_gpu;
    backend.release = release_on_gpu;
    backend.copy_to_device = copy_to_gpu;
    backend.copy_to_host = copy_from_gpu;
    backend.synchronize = synchronize_gpu;
  }

 private:
  int index_;
  bool uses_tensor_cores_ = false;
  std::string name_;
  std::string driver_;
};

}  // namespace

std::unique_ptr<Device> open_device(const ConformSetup& setup) {
  const int index = index_option(setup, "device");
  return std::make_unique<GpuDevice>(index, choose_option(setup, "tensor_cores", "on", "off") == "on");
}

void check_launch(const char* name) {
  if (const char* text = error_text(CONFORM_GPU_API(GetLastError)())) failed(std::string(name) + ": " + text);
}

}  // namespace conform::kernels
