file(GLOB sources CONFIGURE_DEPENDS *.cc)
conform_add_unit_tests(references_test
  SOURCES ${sources}
  LIBRARIES conform_harness nlohmann_json::nlohmann_json)

# For scripts/test-aarch64 --quick: each file that Highway compiles for several instruction sets, and the tests
# that need little else. The linker drops the functions that need the rest of conform.
if(CMAKE_CROSSCOMPILING)
  set(sources element_map.cc parallel.cc tensor.cc transpose.cc)
  list(TRANSFORM sources PREPEND tensor/)
  list(APPEND sources primitives/line_patterns.cc primitives/pattern.cc)
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/references/")
  find_package(TBB REQUIRED)
  conform_add_unit_tests(simd_test
    SOURCES ${sources} $<TARGET_OBJECTS:conform_harness_simd> bounded_runs_test.cc conversion_test.cc layout_test.cc parallel_test.cc pattern_test.cc simd_test.cc
    LIBRARIES conform_simd TBB::tbb)
  target_compile_options(simd_test PRIVATE -ffunction-sections -fdata-sections)
  target_link_options(simd_test PRIVATE LINKER:--gc-sections)
endif()
