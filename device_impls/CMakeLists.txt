find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

add_library(conform_abi INTERFACE)
add_library(conform::abi ALIAS conform_abi)
target_include_directories(conform_abi INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_include_directories(conform_abi SYSTEM INTERFACE "${DLPACK_INCLUDE_DIR}")

add_subdirectory(sdk)
add_subdirectory(sim)
add_subdirectory(kernels)
add_subdirectory(adapter)
add_subdirectory(cublaslt)
add_subdirectory(onednn)
add_subdirectory(audit)
