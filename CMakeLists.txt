cmake_minimum_required(VERSION 3.22)
project(conform VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Differential correctness and conformance testbench for tensor kernels")

option(CONFORM_BUILD_TESTS "Build the tests (needs GoogleTest and pytest)" OFF)
option(CONFORM_BUILD_BENCH "Build the plugins of bench/run, as the tests do too" OFF)
option(CONFORM_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(BuildSettings)
include(UnityBuild)
include(Sanitizers)
include(TreeLayout)
include(Backends)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# All that `conform run` needs with no --backend.
add_custom_target(conform_defaults)
add_subdirectory(device_impls)
add_subdirectory(references)
add_subdirectory(reports)
add_subdirectory(harness)
add_subdirectory(python)
add_dependencies(conform_defaults conform)

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${CONFORM_DATA_DIR}")
foreach(folder cases suites)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/${CONFORM_DATA_DIR}/${folder}" SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION ${CONFORM_DATA_DIR})
endforeach()
include(Packaging)

if(CONFORM_BUILD_BENCH OR CONFORM_BUILD_TESTS)
  add_subdirectory(bench)
endif()
if(CONFORM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

conform_print_backend_summary()
