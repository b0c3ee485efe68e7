file(GLOB sources CONFIGURE_DEPENDS *.cc)
conform_add_unit_tests(references_test
  SOURCES ${sources}
  LIBRARIES conform_harness nlohmann_json::nlohmann_json)

# For scripts/test-aarch64 --quick: each file that Highway compiles for several instruction sets, and the tests
# that need little else. The linker drops the functions that need the rest of conform.
if(CMAKE_CROSSCOMPILING)
  file(GLOB_RECURSE candidates "${PROJECT_SOURCE_DIR}/references/*.cc" "${PROJECT_SOURCE_DIR}/harness/*.cc")
  get_target_property(sources conform_references SOURCES)
  list(FILTER sources INCLUDE REGEX "^tensor/|/simd/")
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/references/" REGEX "\\.cc$")
  foreach(source IN LISTS candidates)
    file(STRINGS "${source}" is_repeated REGEX "hwy/foreach_target.h")
    if(is_repeated)
      list(APPEND sources "${source}")
      set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  list(REMOVE_DUPLICATES sources)
  find_package(hwy REQUIRED)
  find_package(TBB REQUIRED)
  conform_add_unit_tests(simd_test
    SOURCES ${sources} bounded_runs_test.cc conversion_test.cc layout_test.cc parallel_test.cc simd_test.cc
    LIBRARIES conform_descriptions hwy::hwy TBB::tbb)
  target_compile_options(simd_test PRIVATE -ffunction-sections -fdata-sections)
  target_link_options(simd_test PRIVATE LINKER:--gc-sections)
endif()
