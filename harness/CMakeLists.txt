find_package(Boost 1.71 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Iconv REQUIRED)
find_package(yaml-cpp REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
# yaml-cpp named its target without a namespace before 0.8.
if(TARGET yaml-cpp::yaml-cpp)
  set(yaml_target yaml-cpp::yaml-cpp)
else()
  set(yaml_target yaml-cpp)
endif()

# What both ends of the protocol need.
set(shared_sources memory/allocation.cc memory/arena.cc backends/protocol.cc)
add_library(conform_protocol STATIC ${shared_sources})
conform_compile_whole(conform_protocol)
target_link_libraries(conform_protocol PUBLIC conform_descriptions)

set(simd_sources judge/compare.cc judge/sharpness.cc memory/uncached.cc suite/inputs/random.cc)
add_library(conform_harness_simd OBJECT ${simd_sources})
conform_compile_simd_whole(conform_harness_simd)
target_link_libraries(conform_harness_simd PRIVATE conform_references)
# A fused multiply-add would make the inputs depend on the machine.
target_compile_options(conform_harness_simd PRIVATE -ffp-contract=off)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cc)
list(REMOVE_ITEM sources ${shared_sources} ${simd_sources} suite/schema.cc commands/heap.cc commands/main.cc)
list(FILTER sources EXCLUDE REGEX "^(backends/host|python)/")

# Moves the sources that match REGEX into an object library that is one file.
macro(conform_add_part target level regex)
  set(part ${sources})
  list(FILTER part INCLUDE REGEX "^(${regex})")
  list(FILTER part EXCLUDE REGEX "^(backends/digest|formats/packing|suite/inputs/)")
  list(REMOVE_ITEM sources ${part})
  add_library(${target} OBJECT ${part})
  conform_compile_whole(${target})
  conform_optimise_lightly(${target} ${level})
  list(APPEND sources $<TARGET_OBJECTS:${target}>)
endmacro()

conform_add_part(conform_control g "commands/|gate/|search/|backends/offline/")
conform_add_part(conform_cases 1 "suite/")
conform_add_part(conform_running g "run/|backends/|formats/|system/")
add_library(conform_harness STATIC ${sources} $<TARGET_OBJECTS:conform_harness_simd>)
conform_compile_whole(conform_harness)
foreach(target conform_control conform_cases conform_running conform_harness)
  target_link_libraries(${target} PUBLIC conform_protocol conform_references conform_reports
    PRIVATE Boost::headers CLI11::CLI11 Iconv::Iconv ${yaml_target} nlohmann_json::nlohmann_json Threads::Threads)
  target_include_directories(${target} SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
  target_compile_definitions(${target} PUBLIC CONFORM_VERSION="${PROJECT_VERSION}")
endforeach()

add_executable(conform commands/heap.cc commands/main.cc)
target_link_libraries(conform PRIVATE conform_harness)
# Parsing arguments takes no time, and optimising CLI11 does.
set_source_files_properties(commands/command_line.cc PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(conform PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
conform_set_run_path(conform "$ORIGIN/../${CONFORM_PRIVATE_DIR}")

add_library(conform_worker SHARED
  backends/host/abi_structs.cc backends/host/call_host.cc backends/host/device_mirror.cc backends/host/serve.cc
  backends/host/json_bridge.cc)
target_link_libraries(conform_worker PUBLIC conform::abi PRIVATE conform_protocol nlohmann_json::nlohmann_json)
target_include_directories(conform_worker PUBLIC "${PROJECT_SOURCE_DIR}")
conform_optimise_lightly(conform_worker g)
target_link_options(conform_worker PRIVATE LINKER:--as-needed LINKER:--no-undefined)

add_executable(conform-worker backends/host/plugin_main.cc)
target_link_libraries(conform-worker PRIVATE conform_worker ${CMAKE_DL_LIBS})
set_target_properties(conform_worker conform-worker PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CONFORM_PRIVATE_DIR}"
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CONFORM_PRIVATE_DIR}")
conform_set_run_path("conform_worker;conform-worker" "$ORIGIN")
add_dependencies(conform conform-worker)

include(EmbedText)
conform_embed_text(conform_control first_release_cases backends/offline/first_release_cases.txt)
file(GLOB stock_operators CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/references/operators/*.yaml")
conform_embed_text(conform_cases stock_operators ${stock_operators})
# So that an edit to a definition compiles little.
set_source_files_properties(suite/stock_operators.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(conform_schema OBJECT suite/schema.cc)
conform_embed_text(conform_schema case_schema suite/schema.json)
target_link_libraries(conform_schema PRIVATE conform_references nlohmann_json::nlohmann_json)
target_compile_options(conform_schema PRIVATE -O0)
target_sources(conform_harness PRIVATE $<TARGET_OBJECTS:conform_schema>)
if(NOT CMAKE_CROSSCOMPILING)
  set(schema "${PROJECT_BINARY_DIR}/${CONFORM_DATA_DIR}/cases.schema.json")
  add_custom_command(TARGET conform POST_BUILD COMMAND conform schema > "${schema}" VERBATIM)
  install(FILES "${schema}" DESTINATION ${CONFORM_DATA_DIR})
endif()

install(TARGETS conform RUNTIME DESTINATION bin)
install(TARGETS conform_worker conform-worker
  RUNTIME DESTINATION ${CONFORM_PRIVATE_DIR} LIBRARY DESTINATION ${CONFORM_PRIVATE_DIR})
