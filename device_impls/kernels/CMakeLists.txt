# The project's kernels, as the backends sim, sim64, cuda and hip. The .cc files are host code, compiled once
# for all four. The .cu files are compiled for each platform.
include(GpuToolchains)
set(CUDA_DEVICES "/dev/nvidia[0-9]* CUDA_VISIBLE_DEVICES")
set(HIP_DEVICES "/dev/kfd HIP_VISIBLE_DEVICES")
foreach(platform CUDA HIP)
  # Many a laptop has a GPU and no toolkit, and its owner expects the simulator.
  if(CONFORM_${platform}_MISSING MATCHES " (not found|is OFF)$")
    set(${platform}_DEVICES "")
  endif()
endforeach()
conform_default_backends("cuda ${CUDA_DEVICES}" "hip ${HIP_DEVICES}" sim)

file(GLOB host_sources CONFIGURE_DEPENDS common/*.cc engine/*.cc ops/*/*.cc)
file(GLOB kernel_sources CONFIGURE_DEPENDS common/*.cu ops/*/*.cu)

add_library(conform_kernel_host OBJECT ${host_sources})
conform_compile_whole(conform_kernel_host)
conform_optimise_lightly(conform_kernel_host 1)
target_include_directories(conform_kernel_host PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(conform_kernel_host PUBLIC conform::abi)
set_source_files_properties(engine/plugin.cc PROPERTIES COMPILE_DEFINITIONS CONFORM_VERSION="${PROJECT_VERSION}")

function(conform_add_kernel_backend name)
  add_library(conform_${name} MODULE ${ARGN})
  target_link_libraries(conform_${name} PRIVATE conform_kernel_host)
  conform_install_backend(conform_${name} ${name})
  if(NOT name STREQUAL sim64)
    add_dependencies(conform_defaults conform_${name})
  endif()
endfunction()

# The wave size is a run-time value in the executor, so sim and sim64 share the kernels' objects.
function(conform_add_sim_backend name wave_size)
  conform_add_kernel_backend(${name} platform/sim_runtime.cc)
  target_link_libraries(conform_${name} PRIVATE conform_sim_kernels conform_executor)
  target_compile_definitions(conform_${name} PRIVATE CONFORM_SIM_NAME="${name}" CONFORM_SIM_WAVE_SIZE=${wave_size})
endfunction()

if(TARGET conform_executor)
  add_library(conform_sim_kernels OBJECT ${kernel_sources})
  set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CXX)
  target_link_libraries(conform_sim_kernels PRIVATE conform_kernel_host)
  conform_compile_whole(conform_sim_kernels)
  # Kernels read elements as vectors, as GPU code does.
  target_compile_options(conform_sim_kernels PRIVATE -fno-strict-aliasing)
  conform_add_sim_backend(sim 32)
  conform_add_sim_backend(sim64 64)
else()
  conform_skip_backend(sim "Boost.Context was not found")
  conform_skip_backend(sim64 "Boost.Context was not found")
endif()

# A GPU compiler spends seconds on its own headers for each file and architecture, so it gets one file.
set(gpu_source "${CMAKE_CURRENT_BINARY_DIR}/all_kernels.cu")
set(includes ${kernel_sources} "${CMAKE_CURRENT_SOURCE_DIR}/platform/gpu_runtime.cu")
list(TRANSFORM includes REPLACE "(.+)" "#include \"\\1\"\n")
list(JOIN includes "" includes)
file(CONFIGURE OUTPUT "${gpu_source}" CONTENT "@includes@" @ONLY)

function(conform_use_nvcc target)
  set_target_properties(${target} PROPERTIES
    CUDA_STANDARD 20 CUDA_EXTENSIONS OFF CUDA_RUNTIME_LIBRARY Static CUDA_VISIBILITY_PRESET hidden)
  # Line numbers are for compute-sanitizer's reports.
  target_compile_options(${target} PRIVATE -lineinfo $<$<BOOL:${CONFORM_WERROR}>:--Werror=all-warnings>)
endfunction()

if(CONFORM_CUDA_MISSING)
  conform_skip_backend(cuda "${CONFORM_CUDA_MISSING}")
else()
  conform_add_kernel_backend(cuda "${gpu_source}")
  conform_use_nvcc(conform_cuda)
  target_compile_definitions(conform_cuda PRIVATE CONFORM_PLATFORM_CUDA)
endif()

if(CMAKE_CUDA_COMPILER_LOADED)
  add_library(conform_sanitizer_canary MODULE platform/sanitizer_canary.cu)
  conform_use_nvcc(conform_sanitizer_canary)
  target_link_libraries(conform_sanitizer_canary PRIVATE conform::abi)
  set_target_properties(conform_sanitizer_canary PROPERTIES
    PREFIX "" OUTPUT_NAME sanitizer-canary LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CONFORM_PRIVATE_DIR}")
  install(TARGETS conform_sanitizer_canary LIBRARY DESTINATION ${CONFORM_PRIVATE_DIR})
endif()

if(CONFORM_HIP_MISSING)
  conform_skip_backend(hip "${CONFORM_HIP_MISSING}")
elseif(CONFORM_HIP_PLATFORM STREQUAL nvidia)
  conform_add_kernel_backend(hip "${gpu_source}")
  conform_use_nvcc(conform_hip)
  target_compile_definitions(conform_hip PRIVATE CONFORM_PLATFORM_HIP __HIP_PLATFORM_NVIDIA__)
  target_include_directories(conform_hip SYSTEM PRIVATE "${CONFORM_HIP_INCLUDE_DIR}")
  target_compile_options(conform_hip PRIVATE ${CONFORM_HIP_NVCC_OPTIONS})
else()
  set(object "${CMAKE_CURRENT_BINARY_DIR}/all_kernels.hip.o")
  add_custom_command(
    OUTPUT "${object}"
    COMMAND ${CONFORM_HIPCC_COMMAND} -std=c++20 -O2 -fPIC -fvisibility=hidden -DCONFORM_PLATFORM_HIP
            -Wall -Wextra $<$<BOOL:${CONFORM_WERROR}>:-Werror>
            "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_SOURCE_DIR}/device_impls/include" -idirafter "${DLPACK_INCLUDE_DIR}"
            -MD -MF "${object}.d" -c "${gpu_source}" -o "${object}"
    DEPENDS "${gpu_source}"
    DEPFILE "${object}.d"
    COMMENT "Building HIP object all_kernels.hip.o"
    COMMAND_EXPAND_LISTS VERBATIM)
  conform_add_kernel_backend(hip "${object}")
  target_link_libraries(conform_hip PRIVATE "${CONFORM_HIP_LIBRARY}")
endif()
