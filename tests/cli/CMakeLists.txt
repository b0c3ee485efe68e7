# Debian's pytest belongs to the system's Python, which need not be the first on PATH.
find_program(CONFORM_PYTEST NAMES pytest-3 pytest REQUIRED)

add_library(misbehaving MODULE plugins/misbehaving.cc plugins/eager_fusion.cc)
target_link_libraries(misbehaving PRIVATE conform::abi ${CMAKE_DL_LIBS})
target_include_directories(misbehaving PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(misbehaving PRIVATE
  SIM_PLUGIN="${PROJECT_BINARY_DIR}/${CONFORM_BACKEND_DIR}/sim.so")
set_target_properties(misbehaving PROPERTIES PREFIX "")

foreach(plugin in_place narrow)
  add_library(${plugin} MODULE plugins/${plugin}.c)
  target_link_libraries(${plugin} PRIVATE conform::abi)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
endforeach()

file(GLOB test_files CONFIGURE_DEPENDS test_*.py)
foreach(test_file IN LISTS test_files)
  get_filename_component(name "${test_file}" NAME_WE)
  string(REPLACE "test_" "cli_" name "${name}")
  add_test(NAME ${name} COMMAND "${CONFORM_PYTEST}" --quiet -rs -p no:cacheprovider "${test_file}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "CONFORM_BUILD_DIR=${PROJECT_BINARY_DIR}")
endforeach()

# test_sdk.py builds the example as a user would. This holds it to the project's warnings and lint.
add_library(example_plugin OBJECT "${PROJECT_SOURCE_DIR}/examples/c_plugin/shuffle.c")
target_link_libraries(example_plugin PRIVATE conform::abi)

if(TARGET conform_cublaslt)
  add_library(model_cublaslt MODULE plugins/model_cublaslt.cc $<TARGET_OBJECTS:conform_cublaslt>)
  target_include_directories(model_cublaslt SYSTEM PRIVATE "${CONFORM_CUBLASLT_INCLUDE_DIR}")
  target_link_libraries(model_cublaslt PRIVATE conform_adapter)
  set_target_properties(model_cublaslt PROPERTIES PREFIX "")
endif()

# Many of onednn's operators need a more recent library than the system may have.
set(CONFORM_TEST_ONEDNN "" CACHE PATH "The prefix of a recent oneDNN, to build and test onednn with it too")
if(CONFORM_TEST_ONEDNN)
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/device_impls/onednn/*.cc")
  add_library(recent_onednn MODULE ${sources})
  conform_optimise_lightly(recent_onednn g)
  target_compile_definitions(recent_onednn PRIVATE CONFORM_ONEDNN_IS_RECENT)
  target_include_directories(recent_onednn SYSTEM PRIVATE "${CONFORM_TEST_ONEDNN}/include")
  target_link_libraries(recent_onednn PRIVATE conform_adapter "${CONFORM_TEST_ONEDNN}/lib/libdnnl.so")
  set_target_properties(recent_onednn PROPERTIES PREFIX "")
endif()
